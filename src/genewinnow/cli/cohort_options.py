"""A cohort that is named on the command line, in place of a config's section."""

import argparse
import re
from typing import Any

from genewinnow.errors import GenewinnowError

SOURCES = {
    "matrix": "an expression matrix in either orientation",
    "counts": "raw RNA-seq counts: a table, or a folder with a file for each sample",
    "chips": "a folder of CEL files, or a table with the columns sample and file",
    "cbioportal": "a cBioPortal study",
}
COLUMNS = {
    "time": "the time to the event or to the last follow-up",
    "event": "whether the event happened",
    "label": "the class, in place of a time and an event",
    "sample": "the patient's id; by default it is found",
    "age": "the age, which joins the Cox table",
    "follow_up": "the time of patients who have none in --time",
    "start": "the date that time is counted from",
    "entry": "when patients came under observation, or `none`",
    "batch": "the batch or centre, or `none`; by default one that goes with the outcome is found",
    "patient": "the patient, in a table with a row for each sample",
    "tissue": "the kind of sample",
}
# The keys of the config's section `cohort` that take one word, and those that take several.
WORDS = [
    "time_unit",
    "endpoint",
    "samples_in",
    "date_order",
    "negative_times",
    "missing_times",
    "longest_time",
    "id_pattern",
    "profile",
    "incomplete",
]
LISTS = (
    "event_value",
    "competing_value",
    "censored_value",
    "unknown_value",
    "poor_label",
    "good_label",
    "exclude",
)


def pair(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not (name and sign):
        raise argparse.ArgumentTypeError(f"{text} is not of the form NAME=VALUE")
    return name, value


def add_cohort_options(parser: argparse.ArgumentParser, required: bool) -> None:
    add = parser.add_argument
    sources = parser.add_mutually_exclusive_group(required=required)
    for name, about in SOURCES.items():
        sources.add_argument(f"--{name}", metavar="FILE", help=about)
    add("--clinical", metavar="FILE", help="the clinical table")
    add("--annotation", metavar="FILE", help="a table of the genes of the probe sets or transcripts")
    add("--layouts", metavar="TYPE=FILE", type=pair, nargs="+", default=[], help="the CDF of each chip type")
    add = parser.add_argument_group("columns of the clinical table").add_argument
    for name, about in COLUMNS.items():
        add(_option(name), metavar="COLUMN", help=about)
    add = parser.add_argument_group("as the keys of these names in a config's `cohort`").add_argument
    for name in WORDS:
        add(_option(name), metavar="VALUE")
    for name in LISTS:
        add(_option(name), metavar="VALUE", nargs="+")
    add("--subset", metavar="COLUMN=VALUE", type=pair, nargs="+", default=[])


def cohort_keys(options: argparse.Namespace) -> dict[str, Any]:
    if not (options.clinical or options.cbioportal):
        raise GenewinnowError("Give the table of the patients' outcomes with --clinical.")
    if not (options.label or (options.time and options.event)):
        raise GenewinnowError("Name the outcome: --time and --event, or --label for two classes.")
    given = {name: value for name, value in vars(options).items() if value is not None}
    keys = {
        name: given[name] for name in (*SOURCES, *WORDS, *LISTS, "clinical", "annotation") if name in given
    }
    subset = {name: [value for own, value in options.subset if own == name] for name, _ in options.subset}
    columns = {name: given[name] for name in COLUMNS if name in given}
    return keys | {"columns": columns, "subset": subset, "layouts": dict(options.layouts)}


def _option(key: str) -> str:
    return "--" + key.replace("_", "-")


def with_options(message: str) -> str:
    """The readers name a config's keys, and here there is no config."""
    keys = "|".join([*SOURCES, *COLUMNS, *WORDS, *LISTS, "clinical", "annotation", "subset", "layouts"])
    return re.sub(
        rf"\b(?:cohort\.(?:columns\.)?|columns\.|its (?=time_unit))({keys})\b(?!\.\w)",
        lambda found: _option(found[1]),
        message,
    )
