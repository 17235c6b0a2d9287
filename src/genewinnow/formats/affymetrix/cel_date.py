"""When a chip was scanned."""

import re
from datetime import datetime
from pathlib import Path

from genewinnow.formats.affymetrix.binary import opened

HEADER_BYTES = 1 << 17
DATES = {
    "%Y-%m-%dT%H:%M:%S": rb"scan-date.{0,4}?(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)",  # Calvin's own field
    # The scanner's header, month first. A pattern that starts with a fixed byte is found far sooner.
    "%m/%d/%y %H:%M:%S": rb"/(?<=(\d\d/))(\d\d/\d\d +\d\d:\d\d:\d\d)",
}


def read_scan_date(path: Path) -> datetime | None:
    with opened(path, "CEL file") as stream:
        text = stream.read(HEADER_BYTES).replace(b"\0", b"")  # Calvin writes UTF-16
    for layout, pattern in DATES.items():
        if found := re.search(pattern, text, re.DOTALL):
            try:
                return datetime.strptime(b"".join(found.groups()).decode(), layout)
            except ValueError:
                continue
    return None
