"""A cohort in one call, for callers outside the workflow's own two rules."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from genewinnow.config.cohort import SOURCES, Source
from genewinnow.config.settings import read_settings
from genewinnow.data.cohort import Cohort, StoredCohort
from genewinnow.data.geo.acquire import download_series
from genewinnow.data.inventory import cohort_of, read_cohort, take_inventory
from genewinnow.data.sources.frames import EXPRESSION, given_frames
from genewinnow.data.sources.own_files import cohort_files
from genewinnow.data.sources.reader import join_given
from genewinnow.errors import GenewinnowError
from genewinnow.memory import plain_memory_errors


def load_cohort(source: Source, folder: Path, cache: Path, threads: int = 1) -> StoredCohort:
    """Its files are written into `folder`."""
    source.require_one()
    cohort = StoredCohort.under(folder)
    take_inventory(source, download_series(source, cache) if source.geo else None, cohort.files, threads)
    return cohort


@plain_memory_errors()
def cohort_of_files(keys: Mapping[str, Any], cache: Path) -> Cohort:
    given = {name: str(value) if isinstance(value, Path) else value for name, value in keys.items()}
    source = read_settings({"cohort": given}).cohort
    source.require_one()
    if source.chips or source.simulate or (source.geo and source.use != "matrix" and not source.supplement):
        raise GenewinnowError(
            "Chips need a folder for their reference, so run the workflow on them, and open its results with "
            "Result.load. For a GEO series' matrix, add use='matrix'."
        )
    cohort_files(source)  # stops at a path that does not exist
    return read_cohort(source, download_series(source, cache) if source.geo else None)


@plain_memory_errors()
def cohort_of_frames(
    expression: pd.DataFrame, clinical: pd.DataFrame, are_counts: bool, keys: Mapping[str, Any]
) -> Cohort:
    for name in keys.keys() & {*SOURCES, "clinical"}:
        raise GenewinnowError(
            f"The data frames take the place of `{name}`. For files, use Cohort.from_files."
        )
    others = {name: value for name, value in keys.items() if name in Source.model_fields}
    columns = {name: value for name, value in keys.items() if name not in others and value is not None}
    given = others | {"columns": others.get("columns", {}) | columns}
    source = read_settings({"cohort": given | {"counts" if are_counts else "matrix": EXPRESSION}}).cohort
    return cohort_of(join_given(given_frames(expression, clinical, source), source), source)
