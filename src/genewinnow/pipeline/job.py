"""Runs the function of a script in `scripts/`, with its log and its errors in plain words.

Its arguments are the rule's inputs, outputs, wildcards and given values of the same names, and `threads` and
`device`, each converted to its annotation. A dataclass that nothing is named after is filled the same way.
"""

import errno
import logging
import os
import signal
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, get_args, get_type_hints

from pydantic import TypeAdapter
from threadpoolctl import threadpool_limits

from genewinnow.errors import GenewinnowError
from genewinnow.memory import plain_memory_errors
from genewinnow.pipeline.integrity import record_lengths, require_whole
from genewinnow.progress import peak_mb

log = logging.getLogger("genewinnow")

INTERRUPTED = 128 + signal.SIGINT

Function = TypeVar("Function", bound=Callable[..., None])


def job(function: Function) -> Function:
    """Runs the function if its script was started by Snakemake."""
    if snakemake := function.__globals__.get("snakemake"):
        _run(function, snakemake)
    return function


def _run(function: Callable[..., None], snakemake: Any) -> None:
    outdir, inputs, outputs = (
        Path(snakemake.config["outdir"]),
        [*map(Path, snakemake.input)],
        [*map(Path, snakemake.output)],
    )
    # The device is no parameter, so that another one reruns nothing.
    known = {"threads": snakemake.threads, "device": snakemake.config["device"], "outdir": outdir}
    known |= {"inputs": inputs, "outputs": outputs, **dict(snakemake.wildcards.items())}
    for name, files in (*snakemake.input.items(), *snakemake.output.items()):
        known[name] = str(files) if isinstance(files, str) else [str(file) for file in files]
    with _logged(Path(snakemake.log[0]), snakemake.rule, outdir):
        require_whole(inputs, outdir)
        with threadpool_limits(snakemake.threads):
            _call(function, known | snakemake.params.given)
        record_lengths(outputs, outdir)


def _call(function: Callable[..., Any], known: Mapping[str, Any]) -> Any:
    hints = get_type_hints(function, include_extras=True)
    return function(
        **{
            name: _converted(known[name], hint) if name in known else _call(hint, known)
            for name, hint in hints.items()
            if name != "return"
        }
    )


def _converted(value: Any, hint: Any) -> Any:
    if isinstance(value, list) and not value and type(None) in get_args(hint):
        return None  # a rule says "no file" with an empty list
    return TypeAdapter(hint).validate_python(value)


@contextmanager
def _logged(path: Path, rule: str, outdir: Path) -> Iterator[None]:
    """Everything goes to the rule's log; warnings and errors to the terminal too."""
    started = time.perf_counter()
    _open_log(path, rule)
    log.info("Started")  # an empty log is that of a job that never ran
    os.environ.setdefault("MPLBACKEND", "Agg")
    try:
        with plain_memory_errors():
            yield
    except (GenewinnowError, OSError) as error:
        is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
        log.error("%s%s", f"The disk of {outdir} is full. Free some space, and run again. " * is_full, error)
        raise SystemExit(1) from None
    except KeyboardInterrupt:
        log.info("Interrupted")
        raise SystemExit(INTERRUPTED) from None
    except Exception:
        log.error("This is a bug in genewinnow; please report it.\n%s", traceback.format_exc())
        raise SystemExit(1) from None
    log.info("Finished in %.1f s with a peak memory of %.0f MB", time.perf_counter() - started, peak_mb())


def _open_log(path: Path, rule: str) -> None:
    to_file = logging.FileHandler(path, mode="w", encoding="utf-8")
    to_file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    to_terminal = logging.StreamHandler()
    to_terminal.setLevel(logging.WARNING)
    to_terminal.setFormatter(logging.Formatter(f"genewinnow %(levelname)s in {rule}: %(message)s"))
    log.handlers = [to_file, to_terminal]
    log.setLevel(logging.INFO)
    log.propagate = False
    logging.raiseExceptions = False  # on a full disk, tracebacks would bury the message
    logging.captureWarnings(True)
    logging.getLogger("py.warnings").handlers = [to_file]
