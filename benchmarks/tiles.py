"""Tile assembly: brute force against a plain loop, and the three spaces against their limit of a minute."""

import os
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

from genewinnow.backends import Cpu
from genewinnow.papers.tiles.engine import NON_DETERMINISTIC, Survey, Task
from genewinnow.papers.tiles.spaces import Space
from harness import THREADS, best_seconds, print_table
from paper_target import target_seconds

SPACE = Space(2, 8)


def survey(space: Space, task: Task) -> int:
    """The number of deterministic genomes."""
    work = Survey(Cpu(THREADS), space, task, runs=8, key=1)
    return sum(count.genomes for count in work.tally(range(work.items)) if count.outcome > NON_DETERMINISTIC)


def against_plain_loop(folder: Path) -> None:
    program, source = folder / "plain_tiles", Path(__file__).with_name("plain_tiles.cpp")
    subprocess.run([os.environ.get("CXX", "c++"), "-O3", "-march=native", source, "-o", program], check=True)
    rows = []
    for name, task, runs in (("exact test", Task.BRUTE_FORCE, 0), ("move list, k = 8", Task.PAPER, 8)):
        started = time.perf_counter()
        theirs = int(subprocess.check_output([program, str(runs)]).split()[0])
        plain = time.perf_counter() - started
        started = time.perf_counter()
        found = survey(SPACE, task)
        ours = time.perf_counter() - started
        rates = (f"{SPACE.genomes / seconds / 1e6:.2f}" for seconds in (ours, plain))
        ratio = plain / ours
        rows.append((name, *rates, f"{ratio:.1f} ×", f"{found:,} and {theirs:,}"))
    header = ["every genome of S(2,8)", f"ours, {THREADS} threads (million a second)", "plain loop, 1 thread"]
    print_table([*header, "ratio", "passed by each"], rows)


def three_spaces() -> None:
    rows = []
    for space in map(Space.named, ("S2_8", "S3_8_subset32", "S3_8")):
        seconds = best_seconds(partial(survey, space, Task.CLASSES), repeats=1)
        rows.append((f"classifying {space.title} by symmetry", f"{seconds:.2f}"))
    seconds = target_seconds("tiles")
    everything = "the target `tiles`: those three, with robustness, false passes and figures"
    rows.append((everything, f"{seconds:.0f}"))
    print_table(["work", f"seconds on {THREADS} cores"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        against_plain_loop(Path(scratch))
    three_spaces()
