"""Snakemake, with its arguments, under our display."""

import io
import logging
import os
import re
import select
import signal
import sys
import threading
import traceback
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from snakemake import cli
from snakemake.logging import logger

from genewinnow.cli.display import plugin
from genewinnow.cli.display.follower import Follower
from genewinnow.cli.display.messages import short
from genewinnow.cli.display.screen import Block, Lines, is_terminal, write
from genewinnow.paths import SUMMARY
from genewinnow.pipeline.snakemake_internals import Invocation

# Options that run no job, or that ask for other output. With any of them, Snakemake speaks for itself.
SNAKEMAKES_OWN = (
    "dryrun touch unlock lint list_* *summary *dag *graph report reporter print_compilation archive "
    "containerize generate_unit_tests delete_* cleanup_* *_cleanup_images conda_cleanup_envs "
    "conda_create_envs_only *_notebook immediate_submit verbose quiet logger debug"
)
SECONDS_A_FRAME = 0.5
PIPE_BYTES = 65536
END = "\0the run is over\0"  # the pipe itself does not end, as the jobs' server holds it open
INTERRUPTED = 128 + signal.SIGINT


def main() -> int:
    parser, options = _parsed()
    given = [name for name, value in vars(options).items() if value != parser.get_default(name)]
    if any(fnmatch(name, pattern) for name in given for pattern in SNAKEMAKES_OWN.split()):
        _on_ctrl_c(signal.default_int_handler)
        return cli.main()

    terminal = os.fdopen(os.dup(2), "w", encoding=sys.stderr.encoding, errors="replace")
    screen = Block(terminal, not options.nocolor) if is_terminal(terminal) else Lines(terminal)
    follower = Follower(screen, Path(options.directory or "").resolve())
    plugin.register(follower.take_event)
    options.logger = [plugin.NAME]
    with _listening(follower):
        succeeded = _run(parser, options, follower)

    summary = _ending(follower) if succeeded else ""
    follower.close(succeeded, summary)
    if succeeded:
        write(summary, sys.stdout)
        return 0
    if follower.is_stopping:
        screen.say("Interrupted. The same command carries on from here.")
        return INTERRUPTED
    for cause in follower.failures.causes(plugin.LogHandler.full_log):
        screen.say(str(cause))
    return 1


def _parsed() -> tuple[ArgumentParser, Namespace]:
    """Without Snakemake's remark on the profiles, or its page of usage before an error."""
    try:
        with redirect_stderr(said := io.StringIO()):
            parser, options = cli.parse_args(None)
        if not (missing := [file for file in options.configfile or () if not Path(file).is_file()]):
            return parser, options
        problem = f"There is no config file {missing[0]}"
    except SystemExit as end:
        if not end.code:
            raise
        problem = re.split(r"(?im)(?:^|: )error: ", said.getvalue())[-1]
    except Exception as error:
        problem = str(error)
    raise SystemExit(f"genewinnow ERROR: {problem.strip().rstrip('.')}. See `genewinnow run --help`.")


def _on_ctrl_c(handler: Callable[..., Any]) -> None:
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # as in a shell's background
        signal.signal(signal.SIGINT, handler)


def _run(parser: ArgumentParser, options: Namespace, follower: Follower) -> bool:
    def interrupt(*_: Any) -> None:
        follower.is_stopping = True
        raise KeyboardInterrupt

    _on_ctrl_c(interrupt)
    try:
        return bool(cli.args_to_api(options, parser))
    except (SystemExit, KeyboardInterrupt):
        return False
    except Exception:
        follower.failures.note_snakemakes(traceback.format_exc())
        return False
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def _listening(follower: Follower) -> Iterator[None]:
    """Meanwhile, the standard error stream of Snakemake and its jobs goes to `follower` and to the log."""
    (source, sink), before = os.pipe(), os.dup(2)

    def listen() -> None:
        text = ""
        while END not in text:
            is_ready = select.select([source], [], [], SECONDS_A_FRAME)[0]
            text = os.read(source, PIPE_BYTES).decode(errors="replace") if is_ready else ""
            try:
                if said := text.replace(END, "").strip("\n"):
                    follower.take_text(said)
                    logger.info(said)
                follower.show()
            except Exception:  # the jobs would wait for ever on a pipe that nobody reads
                logger.info(traceback.format_exc())

    (ours := logging.StreamHandler()).setFormatter(logging.Formatter("genewinnow %(levelname)s: %(message)s"))
    logging.getLogger("genewinnow").addHandler(ours)
    logging.raiseExceptions = False  # on a full disk, each complaint would cause the next
    os.dup2(sink, 2)
    (listener := threading.Thread(target=listen, daemon=True)).start()
    try:
        yield
    finally:
        sys.stderr.flush()
        os.dup2(before, 2)
        os.write(sink, END.encode())
        listener.join()


def _ending(follower: Follower) -> str:
    """What the run found, if it led to the report, and where its results are."""
    run = Invocation.latest
    summary, files = follower.folder / run.outdir / SUMMARY, [follower.folder / own for own in run.outputs()]
    parts = ["Nothing to do: the results are up to date."] * (not follower.timetable.rules)
    if summary in files and summary.exists():
        parts.append(summary.read_text(encoding="utf-8", errors="replace").strip())
    pages = [f"Report: {short(file)}" for file in sorted(files) if file.suffix == ".html" and file.exists()]
    folders = [file.parent for file in files if file.is_relative_to(summary.parent)] or [summary.parent]
    parts.append("\n".join(pages) or f"Results: {short(Path(os.path.commonpath(folders)))}")
    return "\n" * bool(follower.timetable.rules) + "\n\n".join(parts)
