"""A run's lists of downloaded files, which Snakemake follows in place of the shared cache itself."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

RECORDS = ("cohort/downloads.json", "cohort/reference_downloads.json", "external/*/downloads.json")


def forget_lost_downloads(outdir: Path) -> None:
    """Remove each list whose files have left the cache, so that they come again once a job needs them."""
    for pattern in RECORDS:
        for record in outdir.glob(pattern):
            with suppress(OSError, ValueError):  # the job that reads the list reports these
                if not _all_there(json.loads(record.read_bytes())):
                    record.unlink()


def _all_there(entry: Any) -> bool:
    if isinstance(entry, str):
        return Path(entry).exists()
    return all(map(_all_there, entry.values() if isinstance(entry, dict) else entry))
