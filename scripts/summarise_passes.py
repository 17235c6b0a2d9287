from pathlib import Path

from genewinnow.figures import save_figure
from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.inputs import Matrix, Table
from genewinnow.pipeline.job import job
from genewinnow.report.figures.usage import usage_figure
from genewinnow.search import passes


@job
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
    by_pass, *others = passes.summarise_passes(counts, training.features, annotation)
    for table, file in zip([*by_pass.values(), *others], [*usage, kept, funnel], strict=True):
        write_tsv(table, file)
    save_figure(usage_figure(counts), *figure, simulated=simulated)
