"""The CPU back end: loads the build of an engine that suits this processor."""

import ctypes
import os
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from genewinnow.backends.arrays import as_int64
from genewinnow.errors import GenewinnowError
from genewinnow.memory import tightest
from genewinnow.paths import native_folder

INSTRUCTION_SETS = ("portable", "avx2", "avx512")


def instruction_sets() -> tuple[str, ...]:
    """Those that this processor runs, the fastest last."""
    return INSTRUCTION_SETS[: _library(native_folder() / "cpu-features.so").instruction_level() + 1]


def default_instruction_set() -> str:
    supported = instruction_sets()
    wanted = os.environ.get("GENEWINNOW_ISA") or supported[-1]
    if wanted not in supported:
        raise GenewinnowError(f"GENEWINNOW_ISA is {wanted}, but this processor runs {', '.join(supported)}")
    return wanted


@dataclass(frozen=True)
class Cpu:
    threads: int = 1
    instruction_set: str = field(default_factory=default_instruction_set)
    folder: Path = field(default_factory=native_folder, repr=False)

    def __str__(self) -> str:
        return f"CPU ({self.instruction_set}, {self.threads} thread{'s' * (self.threads != 1)})"

    def call(self, engine: str, function: str, *arguments: Any) -> int:
        """Call a function of kernels/ENGINE/cpu.cpp. It returns a 64-bit integer, or nothing."""
        native = getattr(_library(self.folder / f"{engine}-{self.instruction_set}.so"), function)
        native.restype = ctypes.c_int64
        held = [np.array(argument) if isinstance(argument, np.void) else argument for argument in arguments]
        return native(*map(_to_c, held))

    def free_bytes(self) -> int:
        return tightest().free


@cache
def _library(path: Path) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(path))
    except OSError as error:
        raise GenewinnowError(f"Cannot load an engine ({error}). Run `make setup`, or reinstall.") from None


def _to_c(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        if not argument.flags.c_contiguous:
            raise TypeError("native code needs contiguous arrays")
        return ctypes.c_void_p(argument.ctypes.data)
    if isinstance(argument, int | np.integer):
        return ctypes.c_int64(as_int64(int(argument)))
    return ctypes.c_double(argument)
