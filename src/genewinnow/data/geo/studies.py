"""All that an external cohort, or one of several studies, needs from the network."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from genewinnow.config.cohort import Layout, Source
from genewinnow.data.geo.acquire import download_series, read_series, sample_platforms
from genewinnow.data.geo.download import fetch
from genewinnow.data.geo.series import fetch_annotation
from genewinnow.errors import GenewinnowError, errors_about

log = logging.getLogger(__name__)

ANY_TYPE = ""


def download_studies(sources: Mapping[str, Source], cache: Path) -> dict[str, Any]:
    found = {}
    for name, source in sources.items():
        with errors_about(f"In cohorts.{name}"):
            found[name] = download_study(source, cache)
    return found


def download_study(source: Source, cache: Path) -> dict[str, Any]:
    """What `download_series` gives, `layouts` by chip type, and `genes` by chip type or GEO platform."""
    found = download_series(source, cache) if source.geo else {}
    given = source.annotation or []
    addresses = given if isinstance(given, dict) else {ANY_TYPE: given}
    genes = {
        kind: _fetched(
            [partial(fetch, name, cache) for name in ([names] if isinstance(names, str) else names)]
        )
        for kind, names in addresses.items()
    }
    if source.geo and not given and (source.layouts or "chips" not in found):
        for platform in set(sample_platforms(read_series(found["description"], source)).values()):
            genes[platform] = _fetched([partial(fetch_annotation, platform, source.mirror, cache)])
    layouts = {kind: Layout(url=own) if isinstance(own, str) else own for kind, own in source.layouts.items()}
    return found | {
        "genes": dict(sorted(genes.items())),
        "layouts": {
            kind: file
            for kind, layout in layouts.items()
            for file in _fetched([partial(fetch, layout.url, cache, layout.sha256)])
        },
    }


def _fetched(fetchers: list[Callable[[], Path]]) -> list[Path]:
    """A cohort of the models' own platform does without these files, so their lack only warns."""
    files = []
    for fetcher in fetchers:
        try:
            files.append(fetcher())
        except (GenewinnowError, OSError) as error:
            log.warning("Some features cannot be matched by gene. %s", error)
    return files
