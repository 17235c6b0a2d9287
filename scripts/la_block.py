from pathlib import Path

from genewinnow.association.blocks import PlanFiles, scan_block
from genewinnow.backends import choose_backend
from genewinnow.pipeline.job import job
from genewinnow.search.triplets.engine import DEVICE_CHECK


@job
def la_block(work: PlanFiles, block: int, top: int, hits: Path, device: str, threads: int) -> None:
    scan_block(work, block, top, choose_backend(device, threads, DEVICE_CHECK), hits)
