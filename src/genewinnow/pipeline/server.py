"""A process that imports the large libraries once, and forks each of a run's scripts.

A script would otherwise spend over a second on its imports. Snakemake starts it as `PYTHON FILE` through the
shell, so a shell function of that name hands the file over, by `client.py`. Without a server, as on a
cluster's node, the script simply runs.
"""

import gc
import importlib
import json
import os
import runpy
import secrets
import select
import shlex
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import traceback
from pathlib import Path
from typing import NoReturn

# A run's first jobs need the first imports alone, and are served between the later ones.
FIRST = (
    "snakemake.io",
    "snakemake.iocontainers",
    "snakemake.logging",
    "genewinnow.pipeline.job",
    "genewinnow.pipeline.setups",
    "genewinnow.prepare.cohorts.inventory",
)
LATER = (
    "genewinnow.api",
    "genewinnow.report.page",
    "genewinnow.report.supplement",
    "matplotlib.backends.backend_agg",
    "matplotlib.backends.backend_svg",
)
# Or glibc hands freed arrays back at once, and a search spends a tenth of its time on fresh pages.
REUSE_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
NEW_OBJECTS = 20_000  # between two collections; figures and formulas make many small ones
STARTED = "GENEWINNOW_STARTED_SERVER"  # its name, from the program that this process was before


def start_early() -> None:
    """For a process that is about to become Snakemake, so that both import at once."""
    os.environ[STARTED] = _started()


def start_server() -> str:
    """Returns the prefix for Snakemake's shell. The server and its jobs end with the calling process."""
    if shlex.quote(python := sys.executable) != python:  # it cannot name a function
        return ""
    name = os.environ.pop(STARTED, "") or _started()
    client = shlex.join([python, "-IS", str(Path(__file__).with_name("client.py")), name])
    return f'function {python} () ( exec {client} "$@" ); '


def _started() -> str:
    name = f"genewinnow-{secrets.token_hex(8)}"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"\0{name}")
        listener.listen(socket.SOMAXCONN)
        lifeline, held = os.pipe()
        os.set_inheritable(held, True)  # it stays open for as long as this process lives, whatever it becomes
        command = [sys.executable, "-Pm", __name__, str(listener.fileno())]
        subprocess.Popen(
            command,
            stdin=lifeline,
            stdout=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            env={**REUSE_MEMORY, **os.environ},
        )
        os.close(lifeline)
    return name


def _serve(listener: socket.socket) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    for name in FIRST:
        importlib.import_module(name)
    importlib.import_module("threadpoolctl").threadpool_info()  # it remembers the libraries that it found
    later = list(LATER)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in (ready := select.select([listener, sys.stdin], [], [], 0 if later else None)[0]):
        if not ready:
            importlib.import_module(later.pop(0))
            continue
        gc.freeze()  # or a job's first collection would copy all of the server's memory
        with listener.accept()[0] as client:
            _, user, _ = struct.unpack("3i", client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
            if user == os.getuid() and not os.fork():
                listener.close()
                try:
                    client.sendall(bytes([_run_for(client)]))
                finally:
                    os._exit(0)
    os._exit(0)


def _run_for(client: socket.socket) -> int:
    """Runs the client's file as the client itself would have, and returns the exit status."""
    gc.set_threshold(NEW_OBJECTS)
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    lifeline = os.dup(0)
    for number, stream in enumerate(socket.recv_fds(client, 1, 3)[1]):
        os.dup2(stream, number)
    file, folder, environment = json.loads(client.makefile("rb").readline())
    client.sendall(b"+")
    threading.Thread(target=_end_with, args=(lifeline, client), daemon=True).start()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir, sys.argv = None, [file]
    try:
        runpy.run_path(file, run_name="__main__")
    except SystemExit as end:
        return end.code if isinstance(end.code, int) else int(end.code is not None)
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
    return 0


def _end_with(lifeline: int, client: socket.socket) -> None:
    """A job that outlived Snakemake would go on writing beside the next run."""
    select.select([lifeline, client.fileno()], [], [])
    os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
