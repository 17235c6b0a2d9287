from pathlib import Path

import pandas as pd

from genewinnow.figures import save_figure
from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.jobs.inputs import Genes, Matrix, Table
from genewinnow.search.model_file import load_signature
from genewinnow.search.passes import kept_features
from genewinnow.search.picture import model_figure
from genewinnow.search.summary import funnel_table, usage_figure


def summarise_passes(
    counts: list[Table],
    training: Matrix,
    annotation: Table,
    simulated: bool,
    usage: list[Path],
    kept: Path,
    funnel: Path,
    figure: list[Path],
) -> None:
    for table, file in zip(counts, usage, strict=True):
        write_tsv(table.merge(annotation, how="left", on="feature"), file)
    write_tsv(pd.DataFrame({"feature": kept_features(counts[-1]) if counts else training.features}), kept)
    write_tsv(funnel_table(len(training.features), counts), funnel)
    save_figure(usage_figure(counts), *figure, simulated=simulated)


def draw_models(models: list[Path], genes: Genes, simulated: bool, png: list[Path], svg: list[Path]) -> None:
    for model, *pictures in zip(models, png, svg, strict=True):
        save_figure(model_figure(load_signature(model), genes), *pictures, simulated=simulated)
