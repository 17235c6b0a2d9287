"""Where the workflow, the kernel sources and the compiled engines are, installed or in a checkout."""

import os
import sys
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent
ROOT = PACKAGE / "_bundled" if (PACKAGE / "_bundled").is_dir() else PACKAGE.parents[1]
KERNELS = ROOT / "kernels"
SNAKEFILE = ROOT / "workflow" / "Snakefile"
SUMMARY = "summary.txt"  # in the results folder


@cache
def native_folder() -> Path:
    """The compiled engines. Sanitizer and baseline builds set GENEWINNOW_NATIVE to their own folder."""
    if override := os.environ.get("GENEWINNOW_NATIVE"):
        return Path(override)
    # An editable install leaves the sources in the checkout and puts the engines in site-packages.
    folders = [PACKAGE / "_native", *(Path(entry, "genewinnow", "_native") for entry in sys.path)]
    return next((folder for folder in folders if folder.is_dir()), folders[0])
