"""What the Snakemake process does before any job: it tidies up, and settles caches and GPUs."""

import atexit
import gc
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from genewinnow.config.settings import Settings
from genewinnow.errors import GenewinnowError
from genewinnow.memory import spare_address_space
from genewinnow.pipeline.outdated import require_own_models
from genewinnow.pipeline.resources import plain_errors
from genewinnow.pipeline.snakemake_internals import STATE, cancel_timers, lock_files

TRY_THE_GPU = """
from genewinnow.backends import choose_backend
from genewinnow.errors import GenewinnowError
from genewinnow.search.gp.engine import DEVICE_CHECK
try:
    choose_backend("cuda", 1, DEVICE_CHECK)
except GenewinnowError as error:
    raise SystemExit(str(error))
"""


def start_run(outdir: Path) -> None:
    """Called once by the main process, in the working directory."""
    spare_address_space()
    with suppress(OSError):  # Snakemake reports an unwritable folder itself
        if recover(STATE, outdir):
            print("genewinnow: the last run here was killed. Carrying on from its results.", file=sys.stderr)
        marker = (STATE / "running" / f"{os.getpid()}@{socket.gethostname()}").resolve()
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()
        atexit.register(marker.unlink, missing_ok=True)


def protect_models(settings: Settings, rules: Iterable[str]) -> None:
    """Before any job, since Snakemake removes a job's outputs as it starts."""
    if {"inventory", "reference", "models"} & set(rules):
        with plain_errors():
            require_own_models(settings)


def end_run() -> None:
    """Spares the second that Python would wait for Snakemake's last timer, and its sweep of all objects."""
    cancel_timers()
    atexit.register(gc.freeze)


def place_caches(on_cluster: bool) -> None:
    """Keep the jobs' caches out of a home folder that is read-only, as a compute node's may be."""
    if on_cluster or not os.access(Path.home(), os.W_OK):
        cache = (STATE / "cache").resolve()
        os.environ.setdefault("XDG_CACHE_HOME", str(cache))
        os.environ.setdefault("MPLCONFIGDIR", str(cache / "matplotlib"))
        os.environ.setdefault("CUPY_CACHE_DIR", str(cache / "cupy"))


def prepare_gpus(rules: Mapping[str, set[str]], on_cluster: bool) -> None:
    """Under `device: cuda`: stop before the first job if this machine's GPU would fail a later one."""
    if on_cluster:
        os.environ.pop("CUDA_VISIBLE_DEVICES", None)  # jobs inherit it, but it names the submit node's GPUs
    elif "la_plan" in rules or any("gpu" in resources for resources in rules.values()):  # it hides la_block
        # In a process of its own, so that Snakemake holds neither memory nor a place on the device.
        done = subprocess.run([sys.executable, "-Pc", TRY_THE_GPU], capture_output=True, text=True)
        with plain_errors():
            if done.returncode:
                raise GenewinnowError(done.stderr.strip() or "device is cuda, but its check crashed.")


def hide_gpus_not_given(is_asked_for: bool) -> None:
    """For a job on a cluster's node. Many schedulers leave it the sight of other jobs' GPUs."""
    if not (is_asked_for or os.environ.get("SLURM_JOB_GPUS") or os.environ.get("SLURM_STEP_GPUS")):
        os.environ["CUDA_VISIBLE_DEVICES"] = ""


def recover(state: Path, outdir: Path) -> bool:
    """Remove the locks and half-written files of killed runs, unless any run here may still be alive.

    Snakemake's locks do not say whose they are, so each run leaves a marker named PID@HOST while it lives.
    """
    markers = list(state.glob("running/*@*"))
    owners = [marker.name.split("@", 1) for marker in markers]
    if not owners or any(host != socket.gethostname() or _is_alive(pid) for pid, host in owners):
        return False
    partials = [path for path in outdir.rglob(".partial-*") if not _is_alive(path.name.split("-")[1])]
    for path in (*lock_files(state), *partials, *markers):
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
    return True


def _is_alive(pid: str) -> bool:
    try:
        # A restarted container gives the new run the killed run's id.
        return int(pid) != os.getpid() and psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except (psutil.NoSuchProcess, ValueError):
        return False
    except psutil.AccessDenied:
        return True
