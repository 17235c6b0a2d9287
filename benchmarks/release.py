"""Whole runs beside an earlier release, on its own configs. RELEASE is a checkout after `make setup`."""

import argparse
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from genewinnow.paths import ROOT
from harness import THREADS, print_table

SMALL_CONFIGS = ["tests/tiny.yaml", "config/config.yaml"]


def seconds(checkout: Path, config: Path) -> tuple[float, float]:
    """Of a first run, and of a second with nothing to do."""
    command = [checkout / ".venv/bin/snakemake", "--snakefile", checkout / "workflow/Snakefile"]
    command += ["--cores", str(THREADS), "--configfile", config]
    times = []
    with TemporaryDirectory() as folder:
        for _ in range(2):
            started = time.perf_counter()
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            times.append(time.perf_counter() - started)
    return times[0], times[1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", metavar="RELEASE", type=lambda name: Path(name).resolve())
    parser.add_argument("configs", nargs="*", default=SMALL_CONFIGS, help="within RELEASE")
    parser.add_argument("--repeats", type=int, default=3, help="the best is shown")
    options, rows = parser.parse_args(), []
    for config in options.configs:
        turns = [
            [seconds(checkout, options.release / config) for checkout in (options.release, ROOT)]
            for _ in range(options.repeats)
        ]
        for run, name in enumerate((config, "again, with nothing to do")):
            theirs, ours = (min(turn[side][run] for turn in turns) for side in range(2))
            rows.append([name, f"{theirs:.1f}", f"{ours:.1f}", f"{ours / theirs:.2f}"])
    print_table(["config", "the release, s", "now, s", "ratio"], rows)
