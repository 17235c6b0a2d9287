"""GEO's SOFT family files: the series' own tables, and what each sample says about itself."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.cells import text_rows
from genewinnow.formats.tables.grid import find_grid
from genewinnow.formats.tables.reader import as_table
from genewinnow.formats.tables.text import is_web_page, read_lines

MAX_KEPT = 200_000_000  # characters of descriptions and series tables; 50,000 samples need about this many
CONTROL_CHARACTERS = dict.fromkeys([*range(9), *range(11, 32), 127])
ENTRY = re.compile(r"\^[A-Za-z]+\s*=")
TABLE_MARK = re.compile(r"!(\w+?)_table_(begin|end)\b\s*=?\s*(.*)", re.IGNORECASE)

Metadata = dict[str, list[str]]  # !Sample_title = x is {"title": ["x"]}


@dataclass(frozen=True)
class Series:
    source: str
    metadata: Metadata
    samples: dict[str, Metadata]
    platforms: dict[str, Metadata] = field(default_factory=dict)
    tables: list[pd.DataFrame] = field(default_factory=list)


def read_family(path: Path) -> Series:
    """The platforms' and samples' own tables, which are nearly all of the file, are passed over."""
    entries: dict[str, dict[str, list[str]]] = {"SERIES": {}, "SAMPLE": {}, "PLATFORM": {}}
    described: list[str] = []
    tables, room = [], MAX_KEPT
    lines = enumerate(read_lines(path), 1)
    for number, line in lines:
        if number == 1 and is_web_page(line):
            raise GenewinnowError(f"{path} is a web page, not a SOFT file. Download it again.")
        line = line.translate(CONTROL_CHARACTERS).strip()
        room -= len(line) + 50
        if room < 0:
            raise GenewinnowError(f"{path} describes more than the limit of {MAX_KEPT:,} characters.")
        if ENTRY.match(line):
            described = _new_entry(entries, line, f"{path}, line {number}")
        elif mark := TABLE_MARK.match(line):
            rows = table_lines(lines, path, number, opened=mark[2].lower() == "begin")
            if mark[1].lower() == "series":
                tables += _series_table(rows, f"{path}, table '{mark[3]}'", number + 1)
            for _ in rows:
                pass
        elif line.startswith("!"):
            described.append(line)
    from GEOparse.GEOparse import parse_metadata  # slow to import, and a matrix needs none of it

    series, samples, platforms = (
        {name: parse_metadata(text) for name, text in entry.items()} for entry in entries.values()
    )
    return Series(str(path), _whole_series(path, series, samples), samples, platforms, tables)


def table_lines(
    lines: Iterator[tuple[int, str]], path: Path, start: int, opened: bool = True
) -> Iterator[str]:
    """The lines up to the table's end mark, without which the file is not whole."""
    for _, line in lines if opened else ():
        if line[0] == "!" and (mark := TABLE_MARK.match(line)):
            if mark[2].lower() == "end":
                return
            break
        if line.startswith(("^SAMPLE", "^PLATFORM")):
            break
        yield line
    raise GenewinnowError(
        f"{path}, line {start}: a table lacks its {'end' if opened else 'beginning'}, so the file is cut off "
        "or damaged. Download it again."
    )


def characteristics(samples: dict[str, Metadata], source: str) -> pd.DataFrame:
    """One row for each sample: its accession, title and `key: value` characteristics, each under its key."""
    pairs = {
        accession: [
            *_pairs(metadata.get("characteristics_ch1", [])),
            *((f"{key} (ch2)", value) for key, value in _pairs(metadata.get("characteristics_ch2", []))),
        ]
        for accession, metadata in samples.items()
    }
    headings = _headings(pairs.values())
    rows, spellings, aliases = {}, {"accession": "accession", "title": "title"}, {}
    for accession, metadata in samples.items():
        row = {"accession": accession, "title": " ".join(metadata.get("title", []))}
        for outer, text in pairs[accession]:
            key, value = _pair(text) if outer in headings and ":" in text else (outer, text)
            key = spellings.setdefault(key.casefold(), key)
            key = f"{key} (characteristic)" if key in ("accession", "title") else key
            row[key] = value if row.get(key, value) in (value, "") else f"{row[key]}; {value}"
            if value != text:
                aliases[key] = f"{outer}: {key}"
        rows[accession] = row
    table = pd.DataFrame(list(rows.values()), index=list(rows), dtype=object)
    table = table.mask(table == "")
    table.attrs = {"source": f"{source}, sample characteristics", "decimal": None, "aliases": aliases}
    return table


def _pairs(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    for line in filter(None, lines):
        yield from map(_pair, _parts(line))


def _parts(line: str) -> list[str]:
    """Older series put all of a sample's characteristics on one line. A key may hold ; and = too."""
    bare = _masked(line)
    for part, is_pair in (("[^;]+", "[:=]"), ("[^,]+", ": ")):
        spans = [found.span() for found in re.finditer(part, bare) if found[0].strip()]
        parts = [bare[start:end] for start, end in spans]
        paired = len(parts) > 1 and all(re.search(is_pair, part) for part in parts)
        if paired and (":" in parts[0] or ":" not in line):
            return [line[start:end] for start, end in spans]
    return [line.rstrip("; ")]


def _pair(text: str) -> tuple[str, str]:
    bare = _masked(text)
    at = bare.find(":" if ":" in bare else "=")
    if at < 0 or not text[:at].strip():
        return "characteristics", text.strip()
    return " ".join(text[:at].split()), text[at + 1 :].strip()


def _masked(text: str) -> str:
    """With what stands in brackets blanked, so that its marks divide nothing."""
    return re.sub(r"\([^()]*\)|\[[^][]*]", lambda found: "_" * len(found[0]), text)


def _headings(samples: Collection[list[tuple[str, str]]]) -> set[str]:
    """The keys under which further keys stand, as in `Clinical info: Stage: 2`."""
    inner, repeated = defaultdict(set), set()
    for pairs in samples:
        repeated |= {key for key, count in Counter(key for key, _ in pairs).items() if count > 1}
        for key, value in pairs:
            if value:
                inner[key].add(_pair(value)[0] if re.match(r"[^\W\d][^:]*:( |$)", value) else None)
    return {key for key, own in inner.items() if own - {None} and (key in repeated or len(own) == 1)}


def _new_entry(entries: dict[str, dict[str, list[str]]], line: str, place: str) -> list[str]:
    kind, _, name = (part.strip() for part in line[1:].partition("="))
    known = entries.get(kind.upper(), {})
    if name in known:
        raise GenewinnowError(f"{place}: {name} is described twice. Download the file again.")
    return known.setdefault(name, [])


def _series_table(lines: Iterator[str], source: str, first_line: int) -> list[pd.DataFrame]:
    rows: list[str] = []
    for line in lines:
        if len(rows) >= 1_000_000:  # a table of genes, say, and none of patients
            return []
        rows.append(line.translate(CONTROL_CHARACTERS).replace('"', ""))
    if sum(1 for row in rows if row.strip()) < 2:
        return []
    return [as_table(find_grid(*text_rows(rows, source, first_line, "\t"), source), keep_text=True)]


def _whole_series(path: Path, series: dict[str, Metadata], samples: dict[str, Metadata]) -> Metadata:
    if len(series) != 1:
        raise GenewinnowError(f"{path} is not a SOFT family file: it needs one ^SERIES line. Fetch it again.")
    ((accession, metadata),) = series.items()
    if not samples:
        raise GenewinnowError(
            f"{path}: the series {accession} holds no samples (no ^SAMPLE entry). Check the accession; "
            "if GEO's page lists samples, download the file again."
        )
    absent = [name for name in metadata.get("sample_id", []) if name not in samples]
    absent += [name for name, sample in samples.items() if "platform_id" not in sample]
    if absent:
        raise GenewinnowError(
            f"{path} is cut off or damaged: {len(absent)} of its samples, first {absent[0]}, are not fully "
            "described. Download it again."
        )
    return metadata
