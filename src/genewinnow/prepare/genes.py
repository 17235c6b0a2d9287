"""Genes as the common ground of two platforms. No rule here uses an outcome, or another sample.

An annotation is a table with the columns feature and gene, as `annotate` gives it, or None. A feature that it
does not name stands for itself. Counts must be normalised for depth before they come here.
"""

import logging
import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.formats.tables import listed
from genewinnow.prepare.chips.quantiles import log2

log = logging.getLogger("genewinnow")

Log2 = Literal["auto"] | bool  # as chips.matrix.log2

DUPLICATE_MARK = re.compile(r"#\d+$")
ENSEMBL_VERSION = re.compile(r"^(ENS[A-Z]*\d{11})\.\d+")
LOWER_CASE = re.compile(r"(?<=[\dXY])ORF(?=\d)|(_[A-Z])?_[AS]T$")  # C1orf43, 1007_s_at
LINEAR_PERCENTILE, LINEAR_ABOVE = 99.9, 50  # high, so that no sample of a linear matrix falls short
BLOCK_VALUES = 1 << 22


class Translation(NamedTuple):
    matrix: FeatureMatrix  # on a log scale, under the names of the inputs that were found
    not_found: list[str]
    by_gene: list[str]  # found through their genes, and not under their own ids


def gene_key(name: str) -> str:
    """One spelling for ENSG00000141510.17 and ENSG00000141510, or for TP53|7157, Tp53 and TP53."""
    whole = DUPLICATE_MARK.sub("", name.strip()).upper()
    first = whole.split("|")[0].strip()
    key = whole if first in ("", "?", "NA") else first  # TCGA writes ?|100130426 where it knows no symbol
    return LOWER_CASE.sub(lambda found: found[0].lower(), ENSEMBL_VERSION.sub(r"\1", key))


def genes_of(features: Iterable[str], annotation: pd.DataFrame | None) -> list[list[str]]:
    """The keys of each feature's genes."""
    known = annotation.dropna(subset="gene") if annotation is not None else {"feature": [], "gene": []}
    symbols = dict(zip(known["feature"], known["gene"], strict=True))
    return [
        list(
            dict.fromkeys(
                gene_key(part) for part in str(symbols.get(name, name)).split("///") if part.strip()
            )
        )
        for name in features
    ]


def by_gene(matrix: FeatureMatrix, annotation: pd.DataFrame | None, take_log: Log2 = "auto") -> FeatureMatrix:
    """A row for each gene, named by `gene_key`: the mean of its features on a log scale."""
    return _means(matrix, _gene_rows(genes_of(matrix.features, annotation)), take_log)


def features_by_gene(features: Sequence[str], annotation: pd.DataFrame | None) -> dict[str, list[str]]:
    """The features that `by_gene` averages."""
    names = list(features)
    return {
        gene: [names[row] for row in rows] for gene, rows in _gene_rows(genes_of(names, annotation)).items()
    }


def translate(
    inputs: Sequence[str],
    own_annotation: pd.DataFrame | None,
    matrix: FeatureMatrix,
    annotation: pd.DataFrame | None,
    take_log: Log2 = "auto",
) -> Translation:
    """Another platform's values of a model's inputs. Their level and spread are still that platform's."""
    genes, keys = genes_of(matrix.features, annotation), genes_of(matrix.features, None)
    gene_rows, id_rows = _gene_rows(genes), _gene_rows(keys)
    rows, through_genes = {}, []
    for name, own in zip(inputs, genes_of(inputs, own_annotation), strict=True):
        key = gene_key(name)
        same = [matrix.features.get_loc(name)] if name in matrix.features else id_rows.get(key, [])
        # Two platforms may give one number to unrelated features, while symbols merely change with the years.
        if same and not (key.isdigit() and own != [key] and set(genes[same[0]]).isdisjoint([key, *own])):
            rows[name] = same
        elif gene := next((gene for gene in own if gene in gene_rows and not gene.isdigit()), None):
            rows[name] = gene_rows[gene]
            through_genes.append(name)
    return Translation(
        _means(matrix, rows, take_log), [name for name in inputs if name not in rows], through_genes
    )


def _gene_rows(genes: Sequence[Sequence[str]]) -> dict[str, list[int]]:
    """A feature of several genes serves only those that have none of their own."""
    own: dict[str, list[int]] = {}
    shared: dict[str, list[int]] = {}
    for row, keys in enumerate(genes):
        for key in keys:
            (own if len(keys) == 1 else shared).setdefault(key, []).append(row)
    return own | {key: rows for key, rows in shared.items() if key not in own}


def _means(matrix: FeatureMatrix, rows: dict[str, list[int]], take_log: Log2) -> FeatureMatrix:
    """Missing if any of the rows is: they differ in level, so the mean of the rest would be an outlier."""
    sizes = np.array([len(group) for group in rows.values()], dtype=int)
    members = np.array([row for group in rows.values() for row in group], dtype=int)
    weights = sparse.csr_array(
        (np.repeat(1 / sizes, sizes), members, np.r_[0, sizes.cumsum()]), (len(rows), len(matrix.features))
    )
    means = np.empty((len(rows), len(matrix.samples)), dtype=np.float32)
    linear = np.full(len(matrix.samples), take_log is True)
    step = max(1, BLOCK_VALUES // max(1, len(matrix.features)))
    for block in (slice(start, start + step) for start in range(0, len(matrix.samples), step)):
        values = np.array(matrix.values[:, block], dtype=np.float64)
        values[~np.isfinite(values)] = np.nan
        if take_log == "auto":
            linear[block] = [_looks_linear(sample) for sample in values.T]
        means[:, block] = weights @ np.where(linear[block], log2(values), values)
    if 0 < linear.sum() < len(linear):
        log.warning(
            "Only %d of %d samples look like a log scale (%s), so log2 was taken of the others. If all are "
            "on one scale, set chips.matrix.log2.",
            (~linear).sum(),
            len(linear),
            listed(list(matrix.samples[~linear])),
        )
    return FeatureMatrix(means, pd.Index(list(rows), dtype=str), matrix.samples)


def _looks_linear(sample: np.ndarray) -> bool:
    known = sample[~np.isnan(sample)]
    lower_quartile, top = np.percentile(known, [25, LINEAR_PERCENTILE]) if known.size else (0, 0)
    return bool(top > LINEAR_ABOVE and lower_quartile >= 0)
