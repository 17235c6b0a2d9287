"""A cohort's one step on the network: it brings a GEO series into the cache and lists the files."""

import logging
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from genewinnow.config.cohort import Source
from genewinnow.data.geo.patients import series_patients
from genewinnow.data.geo.series import Mirror, fetch_chips, fetch_family, fetch_matrix
from genewinnow.data.geo.transfer import NotFoundError
from genewinnow.errors import GenewinnowError
from genewinnow.formats.geo.series_matrix import is_series_matrix, read_description
from genewinnow.formats.geo.soft import Series, read_family
from genewinnow.formats.tables.reader import listed

log = logging.getLogger(__name__)


def download_series(cohort: Source, cache: Path) -> dict[str, Any]:
    """The cached files: `description`, and `chips` by GSM accession, `matrix`, or `matrices` by platform."""
    accession, mirror = str(cohort.geo), Mirror(cohort.mirror, cache)
    description = fetch_description(cohort, cache)
    series = read_series(description, cohort)
    series_patients(series, cohort)  # a wrong column should not wait for gigabytes of chips
    if cohort.supplement:
        return {"description": description, "matrix": fetch_supplement(series, cohort, cache)}
    if cohort.use != "matrix":
        if chips := fetch_chips(mirror, accession, series):
            return {"description": description, "chips": chips}
        if cohort.use == "chips":
            raise GenewinnowError(
                f"The series {accession} has no CEL files at {mirror.root}. Set `use: matrix` under cohort "
                "to take its series matrix."
            )
        log.warning("The series %s has no CEL files at %s; using its series matrix", accession, mirror.root)
    require_values(series, cohort)
    platforms = sorted(set(sample_platforms(series).values()))
    matrices = {name: mirror.insist(partial(fetch_matrix, mirror, accession, name)) for name in platforms}
    if len(matrices) > 1:
        return {"description": description, "matrices": matrices}
    return {"description": description, "matrix": matrices[platforms[0]]}


def fetch_description(cohort: Source, cache: Path) -> Path:
    """The SOFT family file; failing that, the series matrix, which describes the samples too."""
    mirror = Mirror(cohort.mirror, cache)
    try:
        return fetch_family(mirror, str(cohort.geo))
    except NotFoundError as absence:
        try:
            return fetch_matrix(mirror, str(cohort.geo), next(iter(cohort.platforms or []), None))
        except NotFoundError:
            raise absence from None


def fetch_supplement(series: Series, cohort: Source, cache: Path) -> Path:
    if cohort.supplement not in (names := supplements(series)):
        raise GenewinnowError(
            f"The series {cohort.geo} has no supplementary file '{cohort.supplement}'. Set cohort.supplement "
            f"to one of: {listed(names) or 'none'}."
        )
    mirror = Mirror(cohort.mirror, cache)
    return mirror.insist(partial(mirror.fetch, str(cohort.geo), "suppl", str(cohort.supplement)))


def supplements(series: Series) -> list[str]:
    return [unquote(address).rpartition("/")[2] for address in series.metadata.get("supplementary_file", [])]


def count_tables(series: Series) -> list[str]:
    """The supplementary files that may be tables of raw counts, by their names."""
    tables = [
        name for name in supplements(series) if re.search(r"\.(csv|tsv|txt|tab|xlsx)(\.gz)?$", name, re.I)
    ]
    raw = [
        name for name in tables if not re.search(r"(?<!un)(?<!non.)norm|[fr]pkm|[tc]pm|log2|vst", name, re.I)
    ]
    return [name for name in raw if re.search("count|raw|htseq", name, re.I)]


def lacks_values(series: Series) -> bool:
    """As a sequencing series does."""
    return all(entry.get("data_row_count") == ["0"] for entry in series.samples.values())


def require_values(series: Series, cohort: Source) -> None:
    if not lacks_values(series):
        return
    accession = series.metadata.get("geo_accession", ["ACCESSION"])[0]
    if counts := count_tables(series):
        source = "" if cohort.geo else f"`geo: {accession}` in place of `matrix`, and "
        remedy = f"It has counts in {listed(counts)}: set {source}`supplement: {counts[0]}` under cohort"
    else:
        files = listed(supplements(series)) or "its samples' own"
        remedy = f"Give the values in its supplementary files ({files}) as cohort.counts or cohort.matrix"
    raise GenewinnowError(
        f"{series.source}: the table of expression values is empty, as is usual for sequencing series. "
        f"{remedy}."
    )


def read_series(path: Path, cohort: Source) -> Series:
    """The series with just the samples of `cohort.platforms`."""
    series = read_description(path) if is_series_matrix(path) else read_family(path)
    platforms = sample_platforms(series)
    wanted = cohort.platforms or platforms.values()
    if absent := sorted(set(wanted) - set(platforms.values())):
        raise GenewinnowError(
            f"{path} has no sample on {listed(absent)}. Set cohort.platforms to some of "
            f"{listed(sorted(set(platforms.values())))}."
        )
    kept = set(wanted)
    return replace(
        series, samples={gsm: entry for gsm, entry in series.samples.items() if platforms[gsm] in kept}
    )


def sample_platforms(series: Series) -> dict[str, str]:
    return {gsm: entry.get("platform_id", [""])[0] for gsm, entry in series.samples.items()}
