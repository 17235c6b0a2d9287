"""Judge a saved model on another cohort, with no run. Writes a report, tables and a recalibrated model."""

import argparse
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from genewinnow.cli.predict import SCALE, years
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


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)
    if not (options.clinical or options.cbioportal):
        raise GenewinnowError("Give the table of the patients' outcomes with --clinical.")
    if not (options.label or (options.time and options.event)):
        raise GenewinnowError("Name the outcome: --time and --event, or --label for two classes.")

    # --help needs no pandas
    from genewinnow.config.settings import read_settings
    from genewinnow.data.geo.studies import download_study
    from genewinnow.data.sources.own_files import study_files
    from genewinnow.model.file import load_model
    from genewinnow.prepare.cohorts.study import read_study
    from genewinnow.report.validation import require_replaceable, validate

    require_replaceable(options.output)
    model = load_model(options.model, options.reference)
    model.require_risk("`validate`")
    with TemporaryDirectory() as scratch:
        try:
            source = read_settings({"cohort": _cohort_keys(options)}).cohort
            study_files(source)  # stops at a path that does not exist
            cohort = read_study(source, download_study(source, Path(scratch)), Path(scratch, "cohort"), 1)
            cohort.source = source
            found = validate(
                model,
                cohort,
                options.at,
                covariates=options.covariates,
                clinical={ours: None if own in ("", "null") else own for ours, own in options.map},
                outcome={
                    key: own for key in ("event_within", "event_free_for") if (own := vars(options)[key])
                },
                **{key: vars(options)[key] for key in ("scale", "study", "genes", "name", "seed")},
            )
        except GenewinnowError as error:
            raise GenewinnowError(_with_options(str(error))) from None
        found.save(options.output)
    print(f"{found}\nThe report is {options.output / 'report.html'}.")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="genewinnow validate",
        usage="%(prog)s MODEL --matrix FILE --clinical FILE --time COLUMN --event COLUMN "
        "--output FOLDER [OPTION ...]",
        description=__doc__,
    )
    add = parser.add_argument
    add("model", metavar="MODEL", type=Path, help="such as results/run/model/compact.json")
    add("--output", metavar="FOLDER", type=Path, required=True, help="a new one, or an earlier validation's")
    sources = parser.add_mutually_exclusive_group(required=True)
    for name, about in SOURCES.items():
        sources.add_argument(f"--{name}", metavar="FILE", help=about)
    add("--clinical", metavar="FILE", help="the clinical table")
    add(
        "--at",
        metavar="YEARS",
        type=years,
        nargs="+",
        default=[],
        help="the horizons; by default 5, or less with a short follow-up",
    )
    add(
        "--covariates",
        metavar="COLUMN",
        nargs="+",
        default=[],
        help="for the patients' table and the Cox table",
    )
    add(
        "--map",
        metavar="OURS=THEIRS",
        type=pair,
        nargs="+",
        action="extend",
        default=[],
        help="the table's name for a clinical column of the model, or `null` for one that it lacks",
    )
    add(
        "--scale",
        choices=("auto", "frozen", "match"),
        default="auto",
        help=SCALE.replace(" (default)", "").replace("`auto`", "`auto` (default)"),
    )
    add("--study", metavar="NAME", help="for a model of several studies: the one of the cohort's platform")
    add("--genes", metavar="FILE", type=Path, help="HGNC's table, for former symbols and other ids")
    add("--annotation", metavar="FILE", help="a table of the genes of the probe sets or transcripts")
    add("--layouts", metavar="TYPE=FILE", type=pair, nargs="+", default=[], help="for chips of another type")
    add("--reference", metavar="FOLDER", type=Path, help="for a model of chips, as `predict` takes it")
    add("--name", help="what the report calls the cohort; by default the name of its file")
    add("--seed", type=int, default=1, help="of the bootstrap intervals (default 1)")
    add = parser.add_argument_group("columns of the clinical table").add_argument
    for name, about in COLUMNS.items():
        add(_option(name), metavar="COLUMN", help=about)
    add = parser.add_argument_group(
        "as the keys of these names in a config's `cohort` and `outcome`"
    ).add_argument
    for name in (*WORDS, "event_within", "event_free_for"):
        add(_option(name), metavar="VALUE")
    for name in LISTS:
        add(_option(name), metavar="VALUE", nargs="+")
    add("--subset", metavar="COLUMN=VALUE", type=pair, nargs="+", default=[])
    return parser


def _cohort_keys(options: argparse.Namespace) -> dict[str, Any]:
    given = {name: value for name, value in vars(options).items() if value is not None}
    keys = {
        name: given[name] for name in (*SOURCES, *WORDS, *LISTS, "clinical", "annotation") if name in given
    }
    subset = {name: [value for own, value in options.subset if own == name] for name, _ in options.subset}
    columns = {name: given[name] for name in COLUMNS if name in given}
    return keys | {"columns": columns, "subset": subset, "layouts": dict(options.layouts)}


def _option(key: str) -> str:
    return "--" + key.replace("_", "-")


def _with_options(message: str) -> str:
    """The readers name a config's keys, and here there is no config."""
    keys = "|".join([*SOURCES, *COLUMNS, *WORDS, *LISTS, "clinical", "annotation", "subset", "layouts"])
    message = re.sub(
        rf"\b(?:cohort\.(?:columns\.)?|columns\.|its (?=time_unit))({keys})\b(?!\.\w)",
        lambda found: _option(found[1]),
        message,
    )
    return re.sub(
        r"--map \(`clinical` in Python\)(?: to \{(.*?)\})?",
        lambda found: " ".join(
            [
                "--map",
                *(shlex.quote(own.replace(": ", "=", 1)) for own in (found[1] or "").split(", ") if own),
            ]
        ),
        message,
    )
