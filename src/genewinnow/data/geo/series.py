"""A series' files in GEO's tree: the SOFT family, each sample's CEL file, and the series matrix."""

import logging
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote, unquote

from genewinnow.data.geo.download import fetch, fetch_copy, is_url, retried
from genewinnow.data.geo.raw_tar import is_cel_name, unpack_chips, unpacked_folder
from genewinnow.data.geo.transfer import NotFoundError
from genewinnow.errors import GenewinnowError
from genewinnow.formats.geo.soft import Metadata, Series, read_family
from genewinnow.formats.tables.reader import listed
from genewinnow.progress import progress

log = logging.getLogger(__name__)

Result = TypeVar("Result")

CONNECTIONS = 3  # NCBI turns away clients that open many


@dataclass(frozen=True)
class Mirror:
    root: str  # a server or a folder
    cache: Path

    def address(self, accession: str, folder: str, name: str) -> str:
        """GSE3494 is under series/GSE3nnn, and GPL96 under platforms/GPLnnn."""
        parts = re.fullmatch(r"(GSE|GSM|GPL)(\d*?)\d{1,3}", accession)
        if not parts:
            raise GenewinnowError(f"'{accession}' is not a GEO accession. A series is named like GSE3494.")
        kind = {"GSE": "series", "GSM": "samples", "GPL": "platforms"}[parts[1]]
        name = quote(name) if is_url(self.root) else name
        return f"{self.root.rstrip('/')}/{kind}/{parts[1]}{parts[2]}nnn/{accession}/{folder}/{name}"

    def fetch(self, accession: str, folder: str, name: str) -> Path:
        address = self.address(accession, folder, name)
        return fetch(address, self.cache) if is_url(address) else fetch_copy(address, self.cache)

    def insist(self, work: Callable[[], Result]) -> Result:
        """For files that a series lists, as GEO's server sometimes answers 404 for one."""
        return retried(work, NotFoundError) if is_url(self.root) else work()


def download_chips(accession: str, mirror: Path | str, cache: Path | str) -> list[Path]:
    """Every CEL file of a series."""
    source = Mirror(str(mirror), Path(cache))
    files = fetch_chips(source, accession, read_family(fetch_family(source, accession)))
    if not files:
        raise GenewinnowError(f"The series {accession} has no CEL files at {mirror}. Choose another series.")
    return list(files.values())


def fetch_annotation(platform: str, mirror: Path | str, cache: Path | str) -> Path:
    return Mirror(str(mirror), Path(cache)).fetch(platform, "annot", f"{platform}.annot.gz")


def fetch_family(mirror: Mirror, accession: str) -> Path:
    try:
        return mirror.fetch(accession, "soft", f"{accession}_family.soft.gz")
    except NotFoundError:
        raise NotFoundError(
            f"The series {accession} was not found: there is no "
            f"{mirror.address(accession, 'soft', f'{accession}_family.soft.gz')}. Check the accession, that "
            "the series is public, and cohort.mirror."
        ) from None


def fetch_matrix(mirror: Mirror, accession: str, platform: str | None) -> Path:
    """The name holds the platform only if the series has several."""
    names = [f"{accession}_series_matrix.txt.gz", f"{accession}-{platform}_series_matrix.txt.gz"]
    for name in reversed(names) if platform else names[:1]:
        try:
            return mirror.fetch(accession, "matrix", name)
        except NotFoundError:
            continue
    raise NotFoundError(
        f"The series {accession} has no series matrix at {mirror.root}. Give its values as cohort.matrix, or "
        "its chips as cohort.chips."
    )


def fetch_chips(mirror: Mirror, accession: str, series: Series) -> dict[str, Path]:
    """The CEL file of each sample that has one: from the sample's own folder, else from the RAW tar."""
    names = {sample: name for sample, entry in series.samples.items() if (name := cel_name(sample, entry))}
    tar = mirror.address(accession, "suppl", f"{accession}_RAW.tar")
    files: dict[str, Path] = {}
    from_folders = partial(_add_from_sample_folders, files, mirror, names)
    if not unpacked_folder(tar, mirror.cache).exists():  # else these chips came in the tar before
        with suppress(NotFoundError):
            from_folders()
    if has_folders := bool(files):  # asking again is cheaper than the whole tar
        with suppress(NotFoundError):
            mirror.insist(from_folders)
    # Samples that list files, none a CEL, show that the tar holds none either.
    if len(files) < len(names) or not (names or any(map(_supplements, series.samples.values()))):
        wanted = {sample: names.get(sample) for sample in series.samples if sample not in files}
        from_tar = partial(unpack_chips, tar, mirror.cache, wanted)
        is_listed = any(name.endswith("_RAW.tar") for name in _supplements(series.metadata))
        try:
            files |= mirror.insist(from_tar) if is_listed else from_tar()
        except NotFoundError:
            log.info("There is no %s", tar)
    if not has_folders:
        with suppress(NotFoundError):
            mirror.insist(from_folders)
    if files and (absent := [name for sample, name in names.items() if sample not in files]):
        log.warning("%s lists CEL files that %s lacks: %s", accession, mirror.root, listed(absent))
    return {sample: files[sample] for sample in series.samples if sample in files}


def cel_name(sample: str, metadata: Metadata) -> str | None:
    """Only the name is taken: the listed addresses are ftp://, and some are in a retired layout."""
    names = [re.split(r"[/\\]", unquote(address))[-1] for address in _supplements(metadata)]
    chips = list(dict.fromkeys(filter(is_cel_name, names)))
    if len(chips) > 1:
        log.warning("%s lists several CEL files, %s; using the first", sample, listed(chips))
    return chips[0] if chips else None


def _supplements(metadata: Metadata) -> list[str]:
    lists = (values for key, values in metadata.items() if key.startswith("supplementary_file"))
    return [value for values in lists for value in values if value.upper() not in ("", "NONE")]


def _add_from_sample_folders(files: dict[str, Path], mirror: Mirror, names: dict[str, str]) -> None:
    """One round over the samples that `files` lacks, so that many absent ones share each pause."""

    def add(sample: str) -> None:
        with suppress(NotFoundError):
            files[sample] = mirror.fetch(sample, "suppl", names[sample])

    if wanted := [sample for sample in names if sample not in files]:
        pool = ThreadPoolExecutor(CONNECTIONS)
        try:
            list(progress(pool.map(add, wanted), "Fetching", "chips", len(wanted)))
        finally:
            pool.shutdown(cancel_futures=True)  # one failure ends the rest
    if absent := [names[sample] for sample in wanted if sample not in files]:
        raise NotFoundError(f"{mirror.root} did not have {listed(absent)}.")
