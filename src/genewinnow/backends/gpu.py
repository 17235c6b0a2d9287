"""The CUDA back end: CuPy compiles an engine's cuda.cu at first use and launches its kernels."""

import ctypes
import errno
import importlib
import itertools
import os
import re
import socket
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from genewinnow.backends.arrays import as_int64, padded
from genewinnow.errors import GenewinnowError
from genewinnow.paths import KERNELS

# IEEE arithmetic as on the CPU. CuPy adds -ftz=true itself.
COMPILE_OPTIONS = ("--std=c++17", "--fmad=false", "--prec-div=true", "--prec-sqrt=true")
INSTALL_HINT = "install genewinnow with the extra cuda12 or cuda13, whichever suits the driver"
PIECE_FLOATS = 2**22  # all that the host holds of a matrix on its way to the device

Dimensions = int | tuple[int, ...]


class Gpu:
    def __init__(self, cupy: Any, claim: socket.socket | None = None) -> None:
        self.cupy = cupy
        self._claim = claim  # the device is ours while this stays open
        self._modules: dict[str, Any] = {}

    def __str__(self) -> str:
        runtime = self.cupy.cuda.runtime
        number = runtime.getDevice()
        return f"GPU {number} ({runtime.getDeviceProperties(number)['name'].decode()})"

    def launch(self, engine: str, kernel: str, grid: Dimensions, block: Dimensions, *arguments: Any) -> None:
        """Start a kernel of kernels/ENGINE/cuda.cu."""
        if engine not in self._modules:
            self._modules[engine] = self.cupy.RawModule(code=cuda_source(engine), options=COMPILE_OPTIONS)
        function = self._modules[engine].get_function(kernel)
        function(_as_tuple(grid), _as_tuple(block), tuple(map(_to_cuda, arguments)))

    def upload_padded(self, values: np.ndarray, shape: tuple[int, int], filler: float) -> Any:
        """As `padded`, but on the device, and with no whole copy on the host.

        `asarray` would stage the matrix in pinned memory, rounded up to a power of two, and keep that.
        """
        matrix, step = self.cupy.empty(shape, np.float32), max(1, PIECE_FLOATS // shape[1])
        for first in range(0, shape[0], step):
            piece = matrix[first : first + step]
            piece.set(padded(values[first : first + step], piece.shape, filler))
        return matrix

    def free_bytes(self) -> int:
        return self.cupy.cuda.runtime.memGetInfo()[0] + self.cupy.get_default_memory_pool().free_bytes()


@cache
def open_gpu() -> Gpu:
    """This process's GPU, or an error that says why there is none."""
    devices = visible_devices()
    try:
        cupy = import_cupy()
        number, claim = claim_device([cupy.cuda.runtime.deviceGetPCIBusId(each) for each in range(devices)])
        cupy.cuda.Device(number).use()
    except Exception as error:  # CuPy raises many kinds
        raise GenewinnowError(f"CuPy cannot use the GPU ({error}); {INSTALL_HINT}") from None
    return Gpu(cupy, claim)


def visible_devices() -> int:
    """How many the driver offers, which heeds CUDA_VISIBLE_DEVICES. Far quicker than importing CuPy."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        raise GenewinnowError("no NVIDIA driver was found; run on a node that has a GPU") from None
    count = ctypes.c_int()
    if (status := driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))) or not count.value:
        shown = os.environ.get("CUDA_VISIBLE_DEVICES")
        raise GenewinnowError(
            f"the NVIDIA driver offers no GPU (CUDA status {status}, and CUDA_VISIBLE_DEVICES is "
            f"{'not set' if shown is None else repr(shown)}); see what `nvidia-smi` says"
        )
    return count.value


def gpu_slots() -> int:
    """At least 1, so that a dry run works anywhere. A real run stops with the cause if there is no GPU."""
    try:
        return visible_devices()
    except GenewinnowError:
        return 1


def import_cupy() -> Any:
    """Where CuPy's folder of compiled kernels cannot be written, they are kept in memory."""
    folder = Path(os.environ.get("CUPY_CACHE_DIR", "~/.cupy/kernel_cache"))
    try:
        folder.expanduser().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder.expanduser()).close()
    except (OSError, RuntimeError):  # RuntimeError: the user has no home folder
        # The import makes the folder even if it will never use it, so name one that exists.
        os.environ.update(CUPY_CACHE_IN_MEMORY="1", CUPY_CACHE_DIR=tempfile.gettempdir())
    return importlib.import_module("cupy")


def claim_device(addresses: Sequence[str]) -> tuple[int, socket.socket]:
    """The number of the device with the fewest jobs, and what holds our place on it.

    A place is a name among Linux's abstract sockets, on which nothing listens. A lock file would need a
    folder that all jobs share, and schedulers give each its own TMPDIR. The name has the device's address on
    the bus, as jobs that see different devices number them differently.
    """
    claim = socket.socket(socket.AF_UNIX)
    for turn in itertools.count():
        place, number = divmod(turn, len(addresses))
        try:
            claim.bind(f"\0genewinnow-gpu-{addresses[number]}-{place}")
            break
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
    return number, claim


def cuda_source(engine: str) -> str:
    """cuda.cu with our headers pasted in, so that CuPy's cache notices a change in any of them."""
    seen: set[str] = set()

    def expand(name: str) -> str:
        if name in seen:
            return ""
        seen.add(name)
        text = (KERNELS / name).read_text(encoding="utf-8").replace("#pragma once", "")
        return re.sub(r'^#include "(.+)"', lambda found: expand(found[1]), text, flags=re.MULTILINE)

    return expand(f"{engine}/cuda.cu")


def _as_tuple(dimensions: Dimensions) -> tuple[int, ...]:
    return tuple(map(int, dimensions)) if isinstance(dimensions, tuple) else (int(dimensions),)


def _to_cuda(argument: Any) -> Any:
    if isinstance(argument, np.void):
        return np.array([argument])  # CuPy passes a host array of one element by value
    if isinstance(argument, int | np.integer):
        return np.int64(as_int64(int(argument)))
    if isinstance(argument, float | np.floating):
        return np.float64(argument)
    if not argument.flags.c_contiguous:  # CuPy would pass its address and forget its strides
        raise TypeError("a kernel needs contiguous arrays")
    return argument
