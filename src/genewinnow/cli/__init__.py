"""The `genewinnow` command. Each subcommand is a module of `genewinnow.cli` with `main(arguments)`."""

import argparse
import importlib
import logging
import sys
from collections.abc import Sequence

from genewinnow import __version__
from genewinnow.errors import GenewinnowError
from genewinnow.memory import plain_memory_errors, require_room, shell_limits, spare_address_space

# Imported on demand, so that no command pays for another's libraries.
COMMANDS = {
    "init": "start a project folder with a commented config",
    "check": "validate a config and its inputs, and estimate the work",
    "run": "run the workflow; takes Snakemake's arguments",
    "predict": "score new chips or a matrix with a saved model",
    "validate": "judge a saved model on another cohort, with no run",
    "prior": "build a table of z-scores from other cohorts, for the config's `prior`",
    "export": "write a saved model as stand-alone Python, R or a workbook",
    "drawla": "plot one Liquid Association triplet",
    "assemble": "draw the self-assembly of one tile genome",
    "doctor": "show the instruction set and the GPU, and check them against each other",
}
LIBRARY_BYTES = {"predict": 400e6}  # of address space; the others need SciPy too


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    parser = argparse.ArgumentParser(
        prog="genewinnow",
        usage="genewinnow COMMAND [ARGUMENT ...]",
        epilog="commands:\n" + "\n".join(f"  {name:10}{summary}" for name, summary in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"genewinnow {__version__}")
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="see genewinnow COMMAND --help")
    command = parser.parse_args(words[:1] or ["--help"]).command
    logging.basicConfig(format="genewinnow %(levelname)s: %(message)s")
    try:
        spare_address_space()
        for limit in shell_limits():  # OpenBLAS would hang or abort as it loads
            require_room(LIBRARY_BYTES.get(command, 700e6), "Loading the libraries", "", limit.whole)
        with plain_memory_errors():
            return importlib.import_module(f"genewinnow.cli.{command}").main(words[1:])
    except (GenewinnowError, OSError) as error:
        print(f"genewinnow ERROR: {error}", file=sys.stderr)
        return 1
