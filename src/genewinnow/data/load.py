"""A cohort's files from its settings in one call, for callers outside the workflow's own two rules."""

from pathlib import Path

from genewinnow.config.cohort import Source
from genewinnow.data.acquire import download_series
from genewinnow.data.cohort import Cohort
from genewinnow.data.inventory import take_inventory


def load_cohort(source: Source, folder: Path, cache: Path, threads: int = 1) -> Cohort:
    """Its files are written into `folder`."""
    source.require_one()
    cohort = Cohort.under(folder)
    take_inventory(source, download_series(source, cache) if source.geo else None, cohort.files, threads)
    return cohort
