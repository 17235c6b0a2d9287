"""A matrix's rows under another cohort's names. No sample's values depend on another's."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.scale import HIGHEST_LOG, log2
from genewinnow.genes.hgnc import GeneTable
from genewinnow.genes.identity import Genes, identify, looked_up
from genewinnow.genes.matching import Matches, match
from genewinnow.genes.spelling import TRANSCRIPT, gene_key, keys_in

Rows = Mapping[str, Sequence[str]]  # for each new row, the features that make it


def renamed(
    wanted: Genes,
    matrix: FeatureMatrix,
    annotation: pd.DataFrame | None = None,
    table: GeneTable | None = None,
) -> tuple[FeatureMatrix, Matches]:
    """The matrix, on its own scale, with the wanted names for all rows that match. The others stay."""
    matrix = sum_transcripts(matrix, annotation, kept=wanted)
    only = _akin(wanted, matrix) if annotation is None and table is None else None
    found = match(looked_up(wanted, table), identify(matrix.features, annotation, table, matrix.ids, only))
    return with_names(matrix, found, wanted), found


def _akin(wanted: Genes, matrix: FeatureMatrix) -> list[str]:
    """The rows that share a name with a wanted gene. Identifying all would take longer than scoring."""
    keys = {
        gene_key(own)
        for name, gene in wanted.items()
        for own in (name, *gene.symbols, *gene.ids, *gene.synonyms, *gene.meanings)
    }
    by_id = {name for name, ids in matrix.ids.items() if not keys.isdisjoint(keys_in(ids))}
    return [name for name in matrix.features.tolist() if name in by_id or not keys.isdisjoint(keys_in(name))]


def with_names(matrix: FeatureMatrix, found: Matches, wanted: Collection[str]) -> FeatureMatrix:
    used = {feature for own in found.features.values() for feature in own}
    # A row that only shares a wanted name is another gene.
    others = matrix.features[~matrix.features.isin([*used, *wanted])]
    if len(others) + len(found.features) == len(matrix.features) and not found.inexact:
        return matrix
    return _combined(matrix, found.features | {name: [name] for name in others}, _mean)


def gene_means(logs: FeatureMatrix, rows: Rows) -> FeatureMatrix:
    """Missing if any of the rows is: they differ in level, so the mean of the rest would be an outlier."""
    return _combined(logs, rows, lambda values, _: values.mean(axis=0))


def sum_transcripts(
    matrix: FeatureMatrix, annotation: pd.DataFrame | None, kept: Collection[str] = ()
) -> FeatureMatrix:
    """A row for each gene in place of its transcripts', as tximport gives; unless `kept` are transcripts."""
    transcripts = list(filter(TRANSCRIPT.match, matrix.features.tolist()))
    if not transcripts or not set(map(gene_key, kept)).isdisjoint(map(gene_key, transcripts)):
        return matrix
    genes, ids = identify(transcripts, annotation, None, matrix.ids), dict(matrix.ids)
    rows: dict[str, list[str]] = {}
    for name in matrix.features:
        if name in genes and (label := genes[name].label):
            ids[label] = "|".join(genes[name].ids)
            rows.setdefault(label, []).append(name)
        else:
            rows.setdefault(name, []).append(name)
    return replace(_combined(matrix, {name: sorted(own) for name, own in rows.items()}, _sum), ids=ids)


class _Scale:
    """Of each sample."""

    def __init__(self, values: np.ndarray) -> None:
        self.is_linear = np.fmax.reduce(values, axis=0) > HIGHEST_LOG
        self.pseudocount = np.fmin.reduce(values, axis=0) >= 0  # as in log2(TPM + 1)


def _mean(values: np.ndarray, scale: _Scale) -> np.ndarray:
    return np.where(scale.is_linear, np.exp2(log2(values).mean(axis=0)), values.mean(axis=0))


def _sum(values: np.ndarray, scale: _Scale) -> np.ndarray:
    amounts = np.exp2(np.minimum(values, HIGHEST_LOG)) - scale.pseudocount
    with np.errstate(divide="ignore"):
        logs = np.log2(amounts.sum(axis=0) + scale.pseudocount)
    return np.where(scale.is_linear, values.sum(axis=0), logs)


def _combined(
    matrix: FeatureMatrix, rows: Rows, combine: Callable[[np.ndarray, _Scale], np.ndarray]
) -> FeatureMatrix:
    places, source = {name: at for at, name in enumerate(matrix.features)}, np.asarray(matrix.values)
    values, scale = source[[places[own[0]] for own in rows.values()]], _Scale(source)
    for at, own in enumerate(rows.values()):
        if len(own) > 1:
            values[at] = combine(source[[places[name] for name in own]].astype(float), scale)
    return replace(matrix, values=values, features=pd.Index(list(rows), dtype=str))
