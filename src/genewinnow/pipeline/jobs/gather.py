from pathlib import Path

import pandas as pd

from genewinnow.evaluate.cross_validation import stability
from genewinnow.evaluate.scores import ScoreFiles, Scores
from genewinnow.evaluate.trial_plots import fold_stability_figure
from genewinnow.figures import save_figure
from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.jobs.inputs import Genes, Table
from genewinnow.search.model_file import load_signature


def gather_folds(
    folds: Table,
    tables: list[Path],
    curves: list[Path],
    chosen: Table,
    fold_random: Table,
    compact: Path,
    genes: Genes,
    horizons: list[float],
    repeats: int,
    simulated: bool,
    out_of_fold: Path,
    random: Path,
    features: Path,
    figure: list[Path],
) -> None:
    parts = [
        Scores.open(ScoreFiles(*files))
        .predictions(horizons)
        .assign(repeat=1 + place * repeats // len(tables))
        for place, files in enumerate(zip(tables, curves, strict=True))
    ]
    write_tsv(
        folds[["sample", "repeat", "fold"]].merge(pd.concat(parts), on=["sample", "repeat"]), out_of_fold
    )
    write_tsv(fold_random.groupby("signature").mean(), random)
    write_tsv(table := stability(chosen, len(tables), load_signature(compact), genes), features)
    save_figure(fold_stability_figure(table, len(tables)), *figure, simulated=simulated)
