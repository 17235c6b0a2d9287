"""Brings the layouts and gene annotation to hand. What only names features may be missing, with a warning."""

import logging
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from genewinnow.config.cohort import Layout
from genewinnow.data.geo.download import fetch
from genewinnow.data.geo.series import fetch_annotation
from genewinnow.formats.output import atomic
from genewinnow.prepare.annotation import only_warn
from genewinnow.prepare.chips.frozen_rma import read_probe_sets

log = logging.getLogger("genewinnow")

RETRY = "To try again, add `--forcerun fetch_annotation`."


def fetch_sources(
    cohort: Mapping[str, Any],
    layouts: Mapping[str, str | Layout],
    annotation: Any,
    mirror: str | None,
    cache: Path,
) -> dict[str, Any]:
    """For each chip type, or for "matrix": the local file of its `layouts`, and the files of its `genes`.

    `cohort` is the content of cohort.json. `layouts` and `annotation` are the config's. Without a `mirror`,
    as for a cohort of local files, only what they name is fetched.
    """
    sources: dict[str, Any] = {"layouts": {}, "genes": {}}
    if cohort["kind"] == "studies":  # their features are genes already
        return sources
    for kind in cohort["chip_types"] or ["matrix"]:
        if kind in layouts:
            with only_warn(f"The {kind} probes are known only by their places. {RETRY}"):
                sources["layouts"][kind] = _fetch_layout(layouts[kind], cache)
        elif kind != "matrix":
            log.warning("The %s probes are known only by their places. cohort.layouts can name them.", kind)
        if kind == "matrix" or kind in sources["layouts"]:
            named = annotation.get(kind) if isinstance(annotation, dict) else annotation
            addresses = [named] if isinstance(named, str) else named or []
            sources["genes"][kind] = _gene_files(
                kind, addresses, cohort["platforms"].get(kind), mirror, cache
            )
    return sources


def copy_layouts(
    sizes: Mapping[str, tuple[int, int]], layouts: Mapping[str, str | Layout], cache: Path, folder: Path
) -> None:
    """For RMA, which cannot do without them. Each is checked, and named after its chip type."""
    files = layout_files(sizes, layouts, cache)
    read_probe_sets(files, sizes)
    with atomic(folder) as partial:
        partial.mkdir()
        for name, file in files.items():
            shutil.copyfile(file, partial / name)


def layout_files(
    chip_types: Iterable[str], layouts: Mapping[str, str | Layout], cache: Path
) -> dict[str, Path]:
    return {name: _fetch_layout(layouts[name], cache) for name in chip_types if name in layouts}


def _fetch_layout(given: str | Layout, cache: Path) -> Path:
    return fetch(given, cache) if isinstance(given, str) else fetch(given.url, cache, given.sha256)


def _gene_files(
    kind: str, addresses: list[str], platform: str | None, mirror: str | None, cache: Path
) -> list[Path]:
    files, consequence = [], f"The genes of the {kind} features stay unnamed. {RETRY}"
    for address in addresses:
        with only_warn(consequence):
            files.append(fetch(address, cache))
    if not addresses and platform and mirror:
        for accession in platform.split(", "):  # a series' matrices may come from several
            with only_warn(consequence):
                files.append(fetch_annotation(accession, mirror, cache))
    elif not addresses:
        log.warning("The genes of the %s features stay unnamed. cohort.annotation can name them.", kind)
    return files
