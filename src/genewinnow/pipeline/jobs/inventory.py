from genewinnow.config.cohort import Source
from genewinnow.data.files import CohortFiles
from genewinnow.data.inventory import take_inventory
from genewinnow.pipeline.jobs.inputs import Json


def inventory(source: Source, downloads: Json, cohort: CohortFiles, threads: int) -> None:
    take_inventory(source, downloads, cohort, threads)
