from genewinnow.association.plan import check_names
from genewinnow.config.association import Scan
from genewinnow.pipeline.job import job
from genewinnow.pipeline.scanned import Scanned


@job
def la_check(data: Scanned, settings: Scan) -> None:
    check_names(settings, data.open())
