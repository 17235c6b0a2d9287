"""`genewinnow drawla`: plots any triplet, or the score along a list of x."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from genewinnow.association.plots import draw_profile, draw_triplet
from genewinnow.association.source import Source, open_matrix, open_results
from genewinnow.association.table import profile_table
from genewinnow.config.association import ROLES
from genewinnow.data.cohort import StoredCohort
from genewinnow.errors import GenewinnowError
from genewinnow.figures import save_figure
from genewinnow.pipeline.association import scanned_files

FORMATS = (".png", ".svg", ".pdf")


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_args(arguments)
    if options.output.suffix not in FORMATS:
        raise GenewinnowError(f"{options.output}: --output must end in {', '.join(FORMATS)}")
    source = _open(options)
    *along, y, z = (source.variables.find(name) for name in (*options.x, options.y, options.z))
    if y == z or y in along or z in along:
        raise GenewinnowError("A triplet needs three different members.")
    if options.as_z != "z" and len(along) > 1:
        raise GenewinnowError("--as-z is for one triplet; give one X.")
    if options.as_z == "x":
        along, z = [z], along[0]
    elif options.as_z == "y":
        y, z = z, y
    table = profile_table(source, along, y, z)
    figure = (
        draw_profile(table, source.who)
        if len(along) > 1
        else draw_triplet(source, np.array([*along, y, z]), options.thirds)
    )
    save_figure(figure, options.output, simulated=(options.data / "simulated/truth.json").exists())
    table.to_csv(sys.stdout, sep="\t", index=False)
    print(f"Drew {options.output}", file=sys.stderr)
    return 0


def _open(options: argparse.Namespace) -> Source:
    if not options.data.is_dir():
        return open_matrix(options.data, options.clinical, options.samples_in, options.sample_column)
    if options.clinical or options.samples_in:
        raise GenewinnowError(
            f"{options.data} is a folder; --clinical and --samples-in go with a matrix file."
        )
    if not (options.data / "cohort/cohort.json").exists():
        raise GenewinnowError(
            f"{options.data} has no cohort/cohort.json. Give the `outdir` of a finished run."
        )
    files = scanned_files(
        options.data, options.patients == "training" and (options.data / "split/split.tsv").exists()
    )
    return open_results(StoredCohort(files.pop("cohort")), **files)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="genewinnow drawla",
        description="Plot Y against X for low, middle and high Z, and print the triplet's score. "
        "With several X, plot the score along them in the order given.",
    )
    parser.add_argument("data", type=Path, metavar="DATA", help="a results folder, or a matrix file")
    parser.add_argument("x", metavar="X", nargs="+", help="a feature or a numeric clinical column")
    parser.add_argument("y", metavar="Y", help="likewise")
    parser.add_argument("z", metavar="Z", help="likewise, or survival")
    parser.add_argument("--as-z", choices=ROLES, default="z", help="let this member change places with Z")
    parser.add_argument("--thirds", action="store_true", help="cut Z into equal thirds, not at fitted places")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("drawla.png"), help="PNG, SVG or PDF (default: drawla.png)"
    )
    parser.add_argument("--clinical", type=Path, help="for a matrix: a table with a row for each sample")
    parser.add_argument("--sample-column", help="that table's column of ids (default: the first)")
    parser.add_argument("--samples-in", choices=["columns", "rows"], help="for a matrix: its orientation")
    parser.add_argument(
        "--patients",
        choices=["training", "all"],
        default="training",
        help="for results with a split: training beside held-out patients (default), or all together",
    )
    return parser
