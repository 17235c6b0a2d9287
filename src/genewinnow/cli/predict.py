"""Score new samples with a saved model. Prints a TSV of sample, score (higher is worse), risk and warning."""

import argparse
import gc
import math
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from genewinnow.errors import GenewinnowError

PAIRING = (
    "A patient's chips of different types are paired by their names, as in P1_A.CEL and P1_B.CEL. If the "
    "names do not tell, give one patient's chips at a time, or a table with the columns sample and file."
)
SCALE = (
    "for a matrix: `frozen` (default) scores each sample alone, on the training scale; `match` brings each "
    "input to its training mean and standard deviation; `auto` matches if the scale differs"
)


def years(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a time in years above 0")
    return float(text)


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="genewinnow predict", description=__doc__, epilog=PAIRING)
    parser.add_argument("model", metavar="MODEL", type=Path, help="such as results/run/model/compact.json")
    files = "CEL files, folders or lists of them; or a matrix in either orientation"
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help=files)
    horizons = "add the chance of surviving so many years, as the columns survival_YEARS"
    parser.add_argument("--at", metavar="YEARS", type=years, nargs="+", default=[], help=horizons)
    clinical = "for combined.json: a table with the samples' ids and the model's clinical columns"
    parser.add_argument("--clinical", metavar="FILE", type=Path, help=clinical)
    reference = "for chips: the run's folder `reference`, if it is not beside the model's folder"
    parser.add_argument("--reference", metavar="FOLDER", type=Path, help=reference)
    parser.add_argument("--scale", choices=("frozen", "match", "auto"), default="frozen", help=SCALE)
    sides = "for a matrix: where its samples are, if the inputs' names do not tell"
    parser.add_argument("--samples-in", choices=("columns", "rows"), help=sides)
    study = "for a model of several studies: the one whose platform the samples share, to score each alone"
    parser.add_argument("--study", metavar="NAME", help=study)
    hgnc = "HGNC's table, for former symbols and ids that the model does not know"
    parser.add_argument("--genes", metavar="FILE", type=Path, help=hgnc)
    annotation = "a table of the genes of the matrix's probe sets or transcripts"
    parser.add_argument("--annotation", metavar="FILE", type=Path, help=annotation)
    threads = min(os.cpu_count() or 1, 4)
    parser.add_argument(
        "--threads", type=int, default=threads, help="chips read at once (default %(default)s)"
    )
    options = parser.parse_intermixed_args(arguments)

    # --help needs no pandas. The imports leave no garbage, and sweeping them takes a fifth of the time.
    gc.disable()
    from genewinnow.model.file import load_model
    from genewinnow.model.gene_names import NameSources
    from genewinnow.model.scoring import predict

    gc.freeze()
    gc.enable()
    table = predict(
        load_model(options.model, options.reference),
        options.files,
        options.scale,
        max(options.threads, 1),
        options.samples_in,
        options.at,
        options.study,
        options.clinical,
        NameSources.read(options.genes, options.annotation),
    )
    sys.stdout.buffer.write(table.to_csv(sep="\t", index=False, lineterminator="\n").encode())  # always UTF-8
    if table["score"].isna().all():
        raise GenewinnowError(f"No sample has a score. {table['sample'].iloc[0]}: {table['warning'].iloc[0]}")
    return 0
