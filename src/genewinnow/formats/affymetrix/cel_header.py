"""What the headers of all CEL versions say."""

import re
from dataclasses import dataclass

from genewinnow.formats.affymetrix.binary import Damaged

UNKNOWN_TYPE = "unknown"


@dataclass(frozen=True)
class CelHeader:
    chip_type: str
    columns: int
    rows: int
    body: int  # the byte at which the version's reader goes on

    @property
    def cells(self) -> int:
        return self.columns * self.rows


def whole_number(text: bytes, *keys: str) -> int | None:
    """The value on the first `key=value` line, for the first of `keys` that has one."""
    for key in keys:
        if found := re.search(rb"(?i)(?:^|[\r\n])[ \t]*%b[ \t]*=([^\r\n]*)" % key.encode(), text):
            value = found[1].strip()
            if value.isdigit() and len(value) < 19:
                return int(value)
            if value:
                raise Damaged(f"its {key} is {value[:20].decode('latin-1')!r}, which is not a count")
    return None


def scanned_type(text: bytes) -> str:
    """The chip type in the scanner's header, which names a library file such as HG-U133A.1sq."""
    end = text.lower().find(b".1sq")
    words = re.split(rb"[^\w.+-]", text[max(end - 100, 0) : max(end, 0)])
    return safe_type(words[-1].decode())


def safe_type(name: str) -> str:
    """A chip type becomes part of probes' and files' names, so odd characters are replaced."""
    return re.sub(r"[^\w.+-]", "_", name.strip()[:100], flags=re.ASCII).lstrip(".") or UNKNOWN_TYPE
