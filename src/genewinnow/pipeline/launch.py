"""Starts a rule's job in a process of its own.

A job would spend a second on its imports, so jobs are forked from a server that has made them once.
"""

import multiprocessing
import os
import sys
import threading
from collections.abc import Mapping
from importlib.machinery import ModuleSpec
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from snakemake.exceptions import WorkflowError

from genewinnow.config.settings import Settings
from genewinnow.pipeline.job import INTERRUPTED, Job, run_job

LONGEST_TMPDIR = 70  # the server's socket lies there, and a socket's path has at most 107 characters
# Starting a process polls all others, and a status can be read only once: a second thread would get 255.
_CHILDREN = threading.Lock()


def launch_job(settings: Settings, is_one_of_many: bool, rule: Mapping[str, Any]) -> None:
    """`rule` holds the variables of a `run` block."""
    # The device is no parameter, so that another one reruns nothing.
    known: dict[str, Any] = {
        "threads": rule["threads"],
        "device": settings.device,
        **dict(rule["wildcards"].items()),
    }
    for name, files in (*rule["input"].items(), *rule["output"].items()):
        known[name] = str(files) if isinstance(files, str) else [str(file) for file in files]
    inputs, outputs, (log,) = ([Path(file) for file in rule[side]] for side in ("input", "output", "log"))
    job = Job(
        rule["params"].module,
        rule["rule"],
        known | rule["params"].given,
        inputs,
        outputs,
        log,
        Path(settings.outdir),
    )
    status = exit_status(_context(is_one_of_many).Process(target=run_job, args=(job,), daemon=True))
    if status:
        cause = f"was killed by signal {-status}, perhaps for lack of memory" if status < 0 else "failed"
        cause = "was interrupted" if status == INTERRUPTED else cause
        raise WorkflowError(f"The job {cause}; see {job.log}.")


def exit_status(process: BaseProcess) -> int | None:
    """Runs the process to its end. Snakemake calls this from a thread for each job."""
    with _CHILDREN:
        process.start()
    wait([process.sentinel])
    with _CHILDREN:
        process.join()
        status = process.exitcode
        process.close()  # which ends the job, if it was the server that died
    return status


def _context(is_one_of_many: bool) -> Any:
    context = multiprocessing.get_context("forkserver" if len(gettempdir()) <= LONGEST_TMPDIR else "spawn")
    context.set_forkserver_preload(["genewinnow.pipeline.preloaded"] if is_one_of_many else [])
    os.environ["PYTHONSAFEPATH"] = "1"  # or a user's own random.py would shadow a library in the server
    # A child runs its parent's script again, and so would import Snakemake, unless that is a module.
    main = sys.modules["__main__"]
    main.__spec__ = main.__spec__ or ModuleSpec("__main__", None)
    return context
