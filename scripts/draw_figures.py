from pathlib import Path

from genewinnow.pipeline.job import job
from genewinnow.pipeline.results import SoFar
from genewinnow.report.figures.catalogue import drawings


@job
def draw_figures(run: SoFar, outputs: list[Path]) -> None:
    """Those that the rule names as its outputs, or that lie in a folder of them."""
    for drawing in drawings(run.result).values():
        file = run.outdir / f"{drawing.stem}.svg"
        if file in outputs or file.parent in outputs:
            drawing.save(run.outdir, run.settings.simulated)
