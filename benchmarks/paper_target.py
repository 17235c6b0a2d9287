"""Times another paper's whole Snakemake target with the default settings, which are the paper's."""

import subprocess
import sys
import tempfile
from pathlib import Path

from genewinnow.paths import SNAKEFILE
from harness import THREADS, best_seconds


def target_seconds(target: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text("device: cpu\n")
        command = [sys.executable, "-m", "snakemake", target, "--quiet", "all", "--cores", str(THREADS)]
        command += ["--snakefile", str(SNAKEFILE), "--configfile", "config.yaml"]
        return best_seconds(
            lambda: subprocess.run(command, cwd=folder, check=True, stdout=sys.stderr), repeats=1
        )
