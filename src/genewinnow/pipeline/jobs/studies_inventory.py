from genewinnow.config.cohort import Source
from genewinnow.data.files import CohortFiles
from genewinnow.evaluate.studies import take_inventories
from genewinnow.pipeline.jobs.inputs import Json


def inventory(source: dict[str, Source], downloads: Json, cohort: CohortFiles, threads: int) -> None:
    take_inventories(source, downloads, cohort, threads)
