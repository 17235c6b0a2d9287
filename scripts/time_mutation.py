from pathlib import Path

from genewinnow.figures import save_figure
from genewinnow.formats.output import write_tsv
from genewinnow.papers.fujiyama import plots
from genewinnow.papers.fujiyama.mutation_speed import time_mutations
from genewinnow.pipeline.job import job


@job
def time_mutation(table: Path, figure: list[Path]) -> None:
    write_tsv(times := time_mutations(), table)
    save_figure(plots.mutation_speed(times), *figure)
