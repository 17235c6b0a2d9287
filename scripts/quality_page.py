from pathlib import Path

from genewinnow.figures import save_figure
from genewinnow.formats.folder import Folder
from genewinnow.pipeline.inputs import Json, Matrix, OwnCohort, Table
from genewinnow.pipeline.job import job
from genewinnow.quality import plots
from genewinnow.quality.batches import shown_factors
from genewinnow.quality.outliers import relative_log_expression
from genewinnow.report.target_page import write_page


@job
def quality_page(
    cohort: OwnCohort,
    features: Matrix,
    samples: Table,
    summary: Json,
    simulated: bool,
    page: Path,
    components: Path,
    distances: Path,
    expression: Path,
) -> None:
    samples, relative = samples.set_index("sample"), relative_log_expression(features)
    factors = shown_factors(cohort, samples, [effect["factor"] for effect in summary["factors"]])
    figures = {
        components: plots.components_figure(samples, factors, summary["variance_shares"]),
        distances: plots.distances_figure(relative, samples, factors),
        expression: plots.expression_figure(relative, samples, factors),
    }
    for path, figure in figures.items():
        save_figure(figure, path, simulated=simulated)
    sections = {"outliers": "Outliers", "between": "Between samples"}
    sections |= {"chips": "Chips"} if cohort.kind == "chips" else {}
    run = Folder(page.parents[1])
    write_page(run, "qc", "Quality control", sections | {"samples": "All samples"}, page, simulated=simulated)
