"""Judge a saved model on another cohort, with no run. Writes a report, tables and a recalibrated model."""

import argparse
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from genewinnow.cli.cohort_options import add_cohort_options, cohort_keys, pair, with_options
from genewinnow.cli.predict import SCALE, years
from genewinnow.errors import GenewinnowError


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)
    keys = cohort_keys(options)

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
            source = read_settings({"cohort": keys}).cohort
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
    add_cohort_options(parser, required=True)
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
    add("--reference", metavar="FOLDER", type=Path, help="for a model of chips, as `predict` takes it")
    add("--name", help="what the report calls the cohort; by default the name of its file")
    add("--seed", type=int, default=1, help="of the bootstrap intervals (default 1)")
    for name in ("event-within", "event-free-for"):
        add(f"--{name}", metavar="YEARS", help="as the key of this name in a config's `outcome`")
    return parser


def _with_options(message: str) -> str:
    return re.sub(
        r"--map \(`clinical` in Python\)(?: to \{(.*?)\})?",
        lambda found: " ".join(
            [
                "--map",
                *(shlex.quote(own.replace(": ", "=", 1)) for own in (found[1] or "").split(", ") if own),
            ]
        ),
        with_options(message),
    )
