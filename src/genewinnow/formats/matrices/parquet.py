"""A matrix in a Parquet file, as pandas, Polars and R's arrow write it."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from genewinnow.errors import GenewinnowError
from genewinnow.formats.gene_ids import IdColumns
from genewinnow.formats.matrices.sheet import Sheet, check_size
from genewinnow.formats.tables.grid import tidy
from genewinnow.formats.tables.reader import listed

COLUMNS_AT_ONCE = 500


def read_parquet(path: Path) -> Sheet:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            return _sheet(file, path)
    except GenewinnowError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise GenewinnowError(
            f"{path} is cut off or damaged ({str(error).strip()}). Copy it again, or save it as TSV."
        ) from None


def _sheet(file: pq.ParquetFile, path: Path) -> Sheet:
    schema = file.schema_arrow
    if len(set(schema.names)) < len(schema.names):
        raise GenewinnowError(f"{path} has several columns of one name. Give each its own.")
    index = [name for name in (schema.pandas_metadata or {}).get("index_columns", []) if name in schema.names]
    text = [column.name for column in schema if not _is_number(column.type)]
    # An unnamed index of numbers is only what is left of pandas' row numbers.
    named = [name for name in index if name in text or not name.startswith("__index_level_")]
    first = schema.names[:1] if schema.names and not pa.types.is_floating(schema.types[0]) else []
    first = [] if first and first[0] not in text and index and not text else first
    label = next(iter([*named, *(name for name in first if name in text), *text, *first, *index]), None)
    others = {label, *index, *text}
    columns = [name for name in schema.names if name not in others]
    if label is None or not columns or not file.metadata.num_rows:
        raise GenewinnowError(
            f"{path} needs a column of names, and columns of numbers. Save it with its row names."
        )
    check_size(path, len(columns) * file.metadata.num_rows)
    rows = [tidy("" if name is None else str(name)) for name in file.read([label]).column(0).to_pylist()]
    values = np.empty((len(columns), len(rows)), np.float32)
    for start in range(0, len(columns), COLUMNS_AT_ONCE):
        chosen = columns[start : start + COLUMNS_AT_ONCE]
        table = file.read(chosen)
        for at, name in enumerate(chosen, start):
            values[at] = table[name].cast(pa.float32(), safe=False).to_numpy()
    ignored = [name for name in text if name != label]
    notes = [f"Left out the columns of text {listed(ignored)}."] if ignored else []
    return Sheet(rows, list(map(tidy, columns)), values.T, notes, ids=_ids(file, label))


def _ids(file: pq.ParquetFile, label: str) -> list[str]:
    names = [name for name in file.schema_arrow.names if name != label]
    names = [names[at] for at in IdColumns(names, range(len(names))).columns]
    reader, table = IdColumns(names, range(len(names))), file.read(names).to_pydict()
    return [reader.read([str(cell) for cell in row]) for row in zip(*table.values(), strict=True)]


def _is_number(kind: pa.DataType) -> bool:
    return any(test(kind) for test in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal))
