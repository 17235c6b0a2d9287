from pathlib import Path
from typing import Any

from genewinnow.backends import choose_backend
from genewinnow.formats.output import write_tsv
from genewinnow.papers.tiles.engine import DEVICE_CHECK
from genewinnow.papers.tiles.parts import tally_part
from genewinnow.papers.tiles.spaces import Space
from genewinnow.pipeline.job import job


@job
def tally_tiles(
    space: str, part: int, parts: int, method: dict[str, Any], counts: Path, device: str, threads: int
) -> None:
    write_tsv(
        tally_part(choose_backend(device, threads, DEVICE_CHECK), Space.named(space), method, part, parts),
        counts,
    )
