"""The spellings that one sample's id takes in different files."""

import re
from typing import NamedTuple

BARCODE = re.compile(
    r"(TCGA|TARGET)-([A-Z\d]{2})-((?<=TARGET-\d\d-)[A-Z\d]{4,}|[A-Z\d]{4,6})(?:-(\d\d)([A-Z]?))?(?![A-Z\d])"
)


class Barcode(NamedTuple):
    """TCGA-AB-1234-01A is vial A of the primary tumour (01) of the patient TCGA-AB-1234."""

    patient: str
    sample_type: str  # blank, as is the vial, in a patient's own barcode
    vial: str


def barcode(name: str) -> Barcode | None:
    parts = BARCODE.match(re.sub(r"[._]", "-", name.upper()))
    return parts and Barcode("-".join(parts.group(1, 2, 3)), parts[4] or "", parts[5] or "")


def r_key(name: str) -> str:
    """What an id has in common with R's spelling of it: X101 for 101, and a.b for a-b."""
    return re.sub(
        r"^x(?=[\d.])", "", re.sub(r"[\W_]", ".", name.casefold().removesuffix(".gz").removesuffix(".cel"))
    )
