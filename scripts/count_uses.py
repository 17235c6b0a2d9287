from pathlib import Path

from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.inputs import Table
from genewinnow.pipeline.job import job
from genewinnow.search import passes
from genewinnow.search.stages import Stage


@job
def count_uses(winners: Table, step: Stage, counts: Path) -> None:
    write_tsv(passes.count_uses(winners, step), counts)
