"""Numbers as people write them: decimal commas, thousands marks, currency signs and words for missing."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from genewinnow.errors import GenewinnowError

PLACEHOLDERS = (  # the GDC's; TCGA puts them in brackets
    *("unknown", "not available", "not applicable", "not reported", "not evaluated", "not specified"),
    *("not recorded", "not known", "not allowed to collect", "unspecified", "no data", "discrepancy"),
)
MISSING_WORDS = frozenset(
    {
        "",
        "na",
        "n/a",
        "n.a.",
        "<na>",
        "nan",
        "null",
        "missing",
        "unk",
        "'--",
        "--",
        "---",
        "[completed]",
        "[pending]",
    }
    | {form for word in PLACEHOLDERS for form in (word, f"[{word}]", word.replace(" ", "_"))}
    | {"#n/a", "#value!", "#div/0!", "#num!", "#ref!", "#null!"}
)
MISSING_NUMBERS = MISSING_WORDS | {
    "-",
    "–",
    "—",
    ".",
    "none",
    "nd",
}  # elsewhere, "-" is negative
QUERIED = re.compile(r"[A-Za-z]{0,5}\d{0,2} ?\?+")  # ?, ER?, G?
STYLES = {
    ".": re.compile(r"[-+]?(?=\.?\d)([1-9]\d{0,2}([, ']\d{3})+|\d*)(\.\d*)?([eE][-+]?\d+)?"),
    ",": re.compile(r"[-+]?(?=,?\d)([1-9]\d{0,2}([. ']\d{3})+|\d*)(,\d*)?([eE][-+]?\d+)?"),
}
SIGNS = str.maketrans({"−": "-", "’": "'", "$": None, "£": None, "€": None, "¥": None})
TO_PLAIN = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
_MISSING_SPELLINGS = pa.array([spell(word) for word in MISSING_NUMBERS for spell in (str.lower, str.upper)])


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING_WORDS or QUERIED.fullmatch(cell) is not None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of most cells that can be read only one way. 1,234 and 1.234 can be read both ways."""
    votes = 0
    for cell in cells:
        if "," in cell or "." in cell:
            cell = _bare(cell)
            votes += bool(STYLES["."].fullmatch(cell)) - bool(STYLES[","].fullmatch(cell))
    return None if votes == 0 else "." if votes > 0 else ","


def without_thousands_marks(cells: Sequence[str], are_whole: bool = False) -> Sequence[str]:
    """Beside 94, 512 and 870, 1.014 is a thousand. Where values `are_whole` by nature, it is beside any."""
    numbers = [cell for cell in cells if cell[:1].isdecimal()]
    plain = {int(cell) for cell in numbers if cell.isdecimal() and len(cell) <= 3}
    marked = [cell for cell in numbers if not cell.isdecimal()]
    if not marked or not (plain if are_whole else len(plain) > 2 and median(plain) > 100):
        return cells
    for mark in ".,":
        if all(re.fullmatch(rf"[1-9]\d?[{mark}]\d{{3}}", cell) for cell in marked):
            return [cell.replace(mark, "") if cell[:1].isdecimal() else cell for cell in cells]
    return cells


def parse_numbers(cells: Sequence[str], decimal: str | None, place: Callable[[int], str]) -> np.ndarray:
    """Floats, NaN where missing. `decimal` is the file's mark if known; `place` names a cell for errors."""
    text = pc.utf8_trim_whitespace(pa.array(cells, pa.string()))
    text = pc.if_else(pc.is_in(text, _MISSING_SPELLINGS), None, text)
    if decimal == ",":  # a point is then not plain, and must fail the quick way
        text = pc.replace_substring(pc.replace_substring(text, ".", "point"), ",", ".")
    try:
        return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    except pa.ArrowInvalid:
        return _parse_slowly(cells, decimal, place)


def _parse_slowly(cells: Sequence[str], decimal: str | None, place: Callable[[int], str]) -> np.ndarray:
    decimal = decimal_mark(cells) or decimal
    values = np.full(len(cells), np.nan)
    for position, cell in enumerate(cells):
        bare = _bare(cell)
        if STYLES[decimal or "."].fullmatch(bare):
            if decimal is None and "," in bare:
                raise GenewinnowError(
                    f"{place(position)}: the comma in '{cell}' could mark decimals or thousands, and nothing "
                    "else in the file tells which. Write the numbers with a decimal point and no other mark."
                )
            values[position] = float(bare.translate(TO_PLAIN[decimal or "."]))
        elif re.fullmatch("[-+]?inf(inity)?", bare.lower()):
            values[position] = float(bare)
        elif bare.lower() not in MISSING_NUMBERS and not is_missing(bare):
            raise GenewinnowError(_not_a_number(cell, place(position)))
    return values


def _not_a_number(cell: str, place: str) -> str:
    if any(style.fullmatch(_bare(cell)) for style in STYLES.values()):
        return f"{place}: '{cell}' has another decimal mark than the other cells. Use one mark throughout."
    return f"{place}: '{cell[:60]}' is not a number. Correct it, or leave the cell empty if it is unknown."


def _bare(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).translate(SIGNS).strip()
