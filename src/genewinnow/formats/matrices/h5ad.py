"""AnnData's .h5ad files, read with h5py alone: X, raw or a layer, its names, and the samples' table `obs`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import sparse

from genewinnow.errors import GenewinnowError
from genewinnow.formats.matrices.sheet import Sheet, check_size
from genewinnow.formats.tables.cells import Row
from genewinnow.formats.tables.grid import Grid, tidy

COUNT_LAYERS = ("counts", "raw_counts", "count", "raw", "unstranded")
RAW = "raw/X"
SPARSE = {"csr_matrix": sparse.csr_array, "csc_matrix": sparse.csc_array}


def read_h5ad(path: Path, counts: bool, id_column: str | None) -> Sheet:
    """The samples are named by `id_column` if `obs` has it, and otherwise by its index."""
    with _opened(path) as file:
        obs = file["obs"]
        named = [name for name in _columns(obs) if name.casefold() == (id_column or "").casefold()]
        samples, sheets = _text(obs[named[0] if named else _attribute(obs, "_index")]), []
        for place in _places(file, counts):
            var = file["raw/var" if place == RAW else "var"]
            genes = _text(var[_attribute(var, "_index")])
            check_size(path, len(samples) * len(genes))
            notes = [f"The values are those of {place}."] if place != "X" else []
            sheet = Sheet(samples, genes, _values(file[place], (len(samples), len(genes))), notes, "rows")
            if sheet.values.any() and (not counts or _are_counts(sheet.values)):
                return sheet
            sheets.append(sheet)
        if not sheets:
            raise GenewinnowError(f"{path} has no X. Put the values there, and save it again.")
        return sheets[0]


def h5ad_samples(path: Path) -> Grid | None:
    with _opened(path) as file:
        obs = file["obs"]
        index, names = _attribute(obs, "_index"), _columns(obs)
        if not (names := [name for name in names if name != index]):
            return None
        rows = list(zip(*(_text(obs[name]) for name in (index, *names)), strict=True))
    label = index if index != "_index" else "obs_names" if "sample" in map(str.casefold, names) else "sample"
    return Grid(f"{path} (obs)", [label, *names], (Row(at, list(row)) for at, row in enumerate(rows, 1)), ".")


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    try:
        with h5py.File(path, "r", locking=False) as file:  # clusters' file systems often have no locks
            yield file
    except GenewinnowError:
        raise
    except Exception as error:  # h5py meets damage with many kinds
        raise GenewinnowError(
            f"{path} is damaged, or is no .h5ad file of anndata 0.7 or later ({error}). Copy it again, or "
            "save it with a current anndata."
        ) from None


def _columns(table: h5py.Group) -> list[str]:
    return list(map(_as_str, np.atleast_1d(table.attrs["column-order"])))


def _attribute(node: Any, name: str) -> str:
    return _as_str(np.ravel(node.attrs[name])[0])


def _as_str(value: object) -> str:
    """R's and MATLAB's writers store strings of fixed length, which h5py gives as bytes."""
    return value.decode() if isinstance(value, bytes) else str(value)


def _places(file: h5py.File, counts: bool) -> list[str]:
    """Where the values may be, the likeliest first. Scanpy keeps those before normalising in `raw`."""
    layers = list(file.get("layers", []))
    if preferred := [name for name in COUNT_LAYERS if counts and name in layers]:
        return [f"layers/{preferred[0]}"]
    places = [
        place for place in ("X", RAW) if place in file and getattr(file[place], "shape", ()) is not None
    ]
    return places or [f"layers/{name}" for name in layers if len(layers) == 1]


def _are_counts(values: np.ndarray) -> bool:
    return not any(((row < 0) | (row % 1 > 0)).any() for row in values)


def _values(node: Any, shape: tuple[int, int]) -> np.ndarray:
    if isinstance(node, h5py.Dataset):
        if node.shape != shape:
            raise ValueError(f"its values have the shape {node.shape}, and its names {shape}")
        return node.astype(np.float32)[()]
    parts = node["data"].astype(np.float32)[()], node["indices"][()], node["indptr"][()]
    matrix = SPARSE[_attribute(node, "encoding-type")](parts, shape)
    matrix.check_format()
    return matrix.toarray()


def _text(node: Any) -> list[str]:
    """A column's cells, blank where missing."""
    if "categories" in node.attrs:  # as anndata 0.7 wrote them
        return _decoded(node, node.file[node.attrs["categories"]])
    if isinstance(node, h5py.Group):
        if "codes" in node:
            return _decoded(node["codes"], node["categories"])
        return [
            "" if gap else cell for cell, gap in zip(_text(node["values"]), node["mask"][()], strict=True)
        ]
    check_size(node.file.filename, node.size * 100)
    if h5py.check_string_dtype(node.dtype):
        return [tidy(cell) for cell in node.asstr("utf-8", "replace")[()]]
    return ["" if cell != cell else str(cell).removesuffix(".0") for cell in node[()]]


def _decoded(codes: h5py.Dataset, categories: Any) -> list[str]:
    names = _text(categories)
    return [names[code] if code >= 0 else "" for code in codes[()]]
