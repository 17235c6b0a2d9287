from pathlib import Path

from genewinnow.figures import save_figure
from genewinnow.model.file import load_model
from genewinnow.pipeline.inputs import Genes
from genewinnow.pipeline.job import job
from genewinnow.report.figures.formula import model_figure


@job
def draw_models(models: list[Path], genes: Genes, simulated: bool, png: list[Path], svg: list[Path]) -> None:
    for model, *pictures in zip(models, png, svg, strict=True):
        save_figure(model_figure(load_model(model), genes), *pictures, simulated=simulated)
