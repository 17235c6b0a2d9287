"""Runs the shell commands of the README and the tutorial as they are written. See `make test-docs`."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

CHECKOUT = Path(__file__).resolve().parents[1]
# These install, or start the tests. The tutorial's first run is that of `make demo`.
NOT_RUN = ("make ", "pip install ", "source .venv/")


def run_page(page, folder):
    blocks = re.findall(r"^```sh\n(.*?)^```", (CHECKOUT / page).read_text(encoding="utf-8"), re.M | re.S)
    lines = [line for line in "".join(blocks).splitlines() if not line.startswith(NOT_RUN)]
    if not lines:
        sys.exit(f"{page} has no commands to run.")
    if subprocess.run(["bash", "-euxo", "pipefail", "-c", "\n".join(lines)], cwd=folder).returncode:
        sys.exit(f"A command of {page} failed: the last one above that starts with +.")


def readme(folder):
    """A simulated study stands in for the reader's own files."""
    subprocess.run([sys.executable, CHECKOUT / "docs/simulate_studies.py", folder], check=True)
    (folder / "a.tsv.gz").rename(folder / "expression.tsv.gz")
    (folder / "a.csv").rename(folder / "patients.csv")
    run_page("README.md", folder)


def tutorial(folder):
    for name in ("config", "docs"):
        shutil.copytree(CHECKOUT / name, folder / name)
    run_page("docs/tutorial.md", folder)


if __name__ == "__main__":
    for follow in (readme, tutorial):
        with TemporaryDirectory() as scratch:
            follow(Path(scratch))
