"""`genewinnow run`: Snakemake on the workflow that came with the package."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from genewinnow.paths import SNAKEFILE
from genewinnow.pipeline.server import start_early

PROFILES = SNAKEFILE.parent / "profiles"
DISPLAY = "genewinnow.cli.display"
PLAIN_OPTIONS = {"--cores", "-c", "--configfile", "--config"}  # with no others, jobs will run on this machine
HELP = """usage: genewinnow run [TARGET ...] --cores N [--configfile FILE] [--profile NAME] [...]

Runs the workflow in this folder, and ends with the verdict, the formula and the report's path.
The arguments are Snakemake's: see `genewinnow run --snakemake-help`.

  TARGET             all (the default), qc, split, winnow, evaluate, la, lgp, eddie, tiles, fujiyama, studies
  --cores N          how many cores to use, or `all`
  --configfile FILE  by default config/config.yaml in this folder, and without one the offline demo
  --profile NAME     {profiles}, or a profile of your own
  --dry-run          list the jobs and stop
  --verbose          show Snakemake's own output, which .snakemake/log/ always has; twice, its debugging"""


def main(arguments: Sequence[str]) -> int:
    if {"-h", "--help"} & set(arguments):
        print(HELP.format(profiles=", ".join(bundled_profiles())))
    else:
        words = ["--help"] if "--snakemake-help" in arguments else [*arguments]
        if is_verbose := "--verbose" in words:
            words.remove("--verbose")
        command = snakemake_command(words, "snakemake" if is_verbose else DISPLAY)
        options = {word.split("=")[0].rstrip("0123456789") for word in words if word.startswith("-")}
        if options <= PLAIN_OPTIONS and os.access(Path.home(), os.W_OK):  # or its caches need placing first
            start_early()
        os.execv(command[0], command)  # Snakemake takes this process over, so signals reach it directly
    return 0


def snakemake_command(arguments: Sequence[str], program: str = "snakemake") -> list[str]:
    """This interpreter runs it, so the environment need not be activated."""
    words: list[str] = []
    for word in arguments:
        words += word.split("=", 1) if word.startswith("--profile=") else [word]
        if words[-2:-1] == ["--profile"]:
            words[-1] = _find_profile(words[-1])
    # -P keeps a user's own random.py or snakemake.py from shadowing a library.
    return [sys.executable, "-P", "-m", program, f"--snakefile={SNAKEFILE}", *words]


def bundled_profiles() -> list[str]:
    return sorted(folder.name for folder in PROFILES.iterdir() if folder.name != "default")


def _find_profile(name: str) -> str:
    """A user's own profile wins over ours of the same name."""
    from snakemake.cli import get_profile_dir

    ours = name.removeprefix("workflow/profiles/").rstrip("/")
    if ours in bundled_profiles() and get_profile_dir(name) is None:
        return str(PROFILES / ours)
    return name
