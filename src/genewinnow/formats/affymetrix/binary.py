"""Bounded reading for the chip formats: no length that a file claims is trusted."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import DTypeLike

from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.text import open_nameless, unpacked

MAX_CELLS = 10_000_000  # the largest GeneChips have 6.9 million
CHUNK_BYTES = 1 << 20


class Damaged(Exception):
    """What is wrong inside a file. `opened` adds the file's name and the remedy."""


class Unpacked:
    """A file's bytes, unpacked if its content is compressed."""

    def __init__(self, file: BinaryIO) -> None:
        self.stream = unpacked(file)

    def read(self, size: int) -> bytes:
        try:
            return self.stream.read(size)
        except Exception as error:  # each decompressor has errors of its own
            raise Damaged(f"it is a cut or damaged gzip or other packed file ({error})") from None


@contextmanager
def opened(path: Path, kind: str) -> Iterator[Unpacked]:
    """Damage found in the block becomes a user's error."""
    try:
        with open_nameless(path) as file:
            yield Unpacked(file)
    except Damaged as error:
        raise GenewinnowError(
            f"{path} is not a usable {kind}: {error}. Copy or download it again, or leave it out."
        ) from None
    except OSError as error:
        raise GenewinnowError(f"Cannot read the {kind} {path}: {error.strerror}. Check the path.") from None


def read_rest(stream: Any, limit: int, start: bytes = b"") -> bytearray:
    """`start` and all that follows it, given up as soon as that is more than `limit` bytes."""
    data = bytearray(start)
    while chunk := stream.read(CHUNK_BYTES):
        data += chunk
        if len(data) > limit:
            raise Damaged(f"it holds more than the limit of {limit / 1e6:,.0f} MB")
    return data


def check_size(columns: int, rows: int) -> None:
    if min(columns, rows) < 1 or columns * rows > MAX_CELLS:
        raise Damaged(f"its header claims {columns:,} × {rows:,} cells, and the limit is {MAX_CELLS:,}")


class Cursor:
    """Reads fields one after another. `order` is < for little-endian and > for big-endian."""

    def __init__(self, data: bytes | bytearray, order: str, position: int = 0) -> None:
        self.data, self.order, self.position = data, order, position

    def skip(self, size: int) -> int:
        """Move on by `size` bytes, and return where they start."""
        start = self.position
        if min(start, size) < 0 or start + size > len(self.data):
            raise Damaged(f"it is cut off or damaged at byte {start:,}, where {size:,} bytes should follow")
        self.position += size
        return start

    def numbers(self, layout: str) -> tuple[Any, ...]:
        layout = self.order + layout
        return struct.unpack_from(layout, self.data, self.skip(struct.calcsize(layout)))

    def count(self) -> int:
        """A 32-bit count of things that follow, each at least a byte long."""
        (count,) = self.numbers("I")
        self.position = self.skip(count)
        return count

    def take(self, size: int) -> bytes:
        return bytes(self.data[self.skip(size) : self.position])

    def sized(self, width: int = 1) -> bytes:
        """A string that follows its length, which counts characters of `width` bytes."""
        return self.take(width * self.count())

    def array(self, dtype: DTypeLike, count: int) -> np.ndarray:
        return np.frombuffer(self.data, dtype, count, self.skip(count * np.dtype(dtype).itemsize))
