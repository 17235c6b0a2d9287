"""The lines of a user's text file, whatever its compression, encoding and line ends."""

import io
import json
import lzma
import os
import zlib
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from xopen import xopen

from genewinnow.errors import GenewinnowError

MAX_LINE = 32_000_000  # characters; a row of a million numbers needs about a third of this
MAX_EXPANSION = 200  # real tables shrink at most about 50 times when compressed
ALWAYS_ALLOWED = 8_000_000  # characters that a file may expand to, however small it is
START_BYTES = 8_000_000  # far more than a decompressor reads ahead

STREAM_ERRORS = (EOFError, zlib.error, lzma.LZMAError, OSError)  # of the standard library's decompressors


def read_lines(path: Path) -> Generator[str, None, None]:
    """Each line, ending in a plain line feed unless it is the last."""
    require_file(path)
    with open_nameless(path) as file:
        try:
            stream = unpacked(unpacked(file))  # browsers sometimes compress a .gz again
            encoding = json.detect_encoding(stream.peek(4))
            text = io.TextIOWrapper(stream, encoding, "surrogateescape" if "utf-8" in encoding else "strict")
            number = size = 0
            while line := text.readline(MAX_LINE + 1):
                number += 1
                size += len(line)
                if len(line) > MAX_LINE or expands_too_far(size, file):
                    raise GenewinnowError(_too_large(path, number, len(line)))
                # Line by line, as the only accent in a file may come after gigabytes of numbers.
                yield line if line.isascii() else _decoded(line)
        except GenewinnowError:
            raise
        except UnicodeError:
            raise GenewinnowError(
                f"{path} is a binary file, or text that is cut off. Is it the right file?"
            ) from None
        except Exception as error:  # each decompressor has errors of its own
            raise GenewinnowError(
                f"{path} is cut off or damaged ({error}). Download or copy it again."
            ) from None


def _decoded(line: str) -> str:
    from ftfy import guess_bytes  # slow to import, and seldom needed

    return guess_bytes(line.encode("utf-8", "surrogateescape"))[0]


def estimated_cells(path: Path) -> int:
    """Of a large file, from its start, so that one that cannot fit is refused at once. 0 for a small one."""
    if (size := path.stat().st_size) < START_BYTES:
        return 0
    with open_nameless(path) as file, suppress(Exception):  # reading it will name any damage
        start = unpacked(file).read(START_BYTES)
        cells = max(map(start.count, b"\t;|,")) or start.count(b" ")
        return cells * size // file.tell()
    return 0


def open_nameless(path: Path) -> BinaryIO:
    """Nameless, so that its content tells its compression: browsers unpack a .gz and keep the name."""
    return open(os.open(path, os.O_RDONLY), "rb")  # noqa: PTH123


def unpacked(file: BinaryIO) -> Any:
    return xopen(file, "rb", threads=0)


def require_file(path: Path) -> None:
    if path.is_dir():
        raise GenewinnowError(f"{path} is a folder, where a file is needed. Name the file itself.")
    if not path.exists():
        raise GenewinnowError(
            f"{path} does not exist. Check its spelling; a relative path starts at {Path.cwd()}."
        )


def expands_too_far(size: int, packed: BinaryIO) -> bool:
    """Judged by the part read so far, so that a refusal is quick."""
    return size > ALWAYS_ALLOWED and size > MAX_EXPANSION * packed.tell()


def is_web_page(start: str) -> bool:
    return start.lstrip("\ufeff \t\r\n").lower().startswith(("<!doctype html", "<html", "<?xml", "<head"))


def _too_large(path: Path, number: int, length: int) -> str:
    if length > MAX_LINE:
        return f"{path}, line {number}: longer than the limit of {MAX_LINE:,} characters. Is it a table?"
    return (
        f"{path} expands to more than the limit of {MAX_EXPANSION} times its size, which real data do not. "
        "If it is the right file, unpack it first."
    )
