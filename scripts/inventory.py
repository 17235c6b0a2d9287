from genewinnow.config.cohort import Source
from genewinnow.data.files import CohortFiles
from genewinnow.data.inventory import take_inventory
from genewinnow.pipeline.inputs import Hgnc, Json
from genewinnow.pipeline.job import job
from genewinnow.prepare.cohorts.inventory import take_inventories


@job
def inventory(
    source: Source,
    studies: dict[str, Source],
    downloads: Json,
    table: Hgnc,
    cohort: CohortFiles,
    threads: int,
) -> None:
    if studies:
        take_inventories(studies, downloads, cohort, threads, table)
    else:
        take_inventory(source, downloads, cohort, threads)
