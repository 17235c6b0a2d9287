"""Arrays on their way to native code.

Both back ends take arguments alike: an array is a pointer, an int is 64 bits wide, a float is a double,
and a NumPy record (`np.void`) is a struct, by pointer on the CPU and by value on the GPU.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from genewinnow.errors import GenewinnowError

ALIGNMENT = 128  # Intel's processors fetch cache lines in pairs


def require_array(name: str, array: Any, dtype: DTypeLike, shape: tuple[int | None, ...]) -> None:
    """Refuse an array that a kernel would misread. None in `shape` accepts any length."""
    if not isinstance(array, np.ndarray) or array.dtype != dtype:
        found = getattr(array, "dtype", type(array).__name__)
        raise GenewinnowError(f"{name} must be an array of {np.dtype(dtype)}, not {found}")
    fits = array.ndim == len(shape) and all(
        wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    )
    if not fits:
        raise GenewinnowError(f"{name} has the shape {array.shape}, where {shape} is needed")
    if not (array.flags.c_contiguous and array.flags.aligned):
        raise GenewinnowError(f"{name} must be contiguous and aligned; pass a copy")


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """An array that starts on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + ALIGNMENT, dtype=np.uint8)
    start = -raw.ctypes.data % ALIGNMENT
    return raw[start : start + size].view(dtype).reshape(shape)


def padded(values: np.ndarray, shape: tuple[int, int], filler: float) -> np.ndarray:
    """An aligned float32 matrix with `values` in its top left corner."""
    matrix, (rows, columns) = aligned_empty(shape, np.float32), values.shape
    matrix[:rows, :columns] = values
    matrix[:rows, columns:] = matrix[rows:] = filler
    return matrix


def as_int64(value: int) -> int:
    """The signed value with the same 64 bits, so that unsigned keys pass through too."""
    if not -(2**63) <= value < 2**64:
        raise OverflowError(f"{value} does not fit 64 bits")
    return value - 2**64 if value >= 2**63 else value
