"""A model's genes by all their names, so that it finds them in a new matrix with no table and no network."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.reader import listed
from genewinnow.genes.hgnc import GeneTable
from genewinnow.genes.identity import Gene, Genes, identify
from genewinnow.genes.matching import Matches, match
from genewinnow.genes.rows import renamed
from genewinnow.model.checks import checks_of
from genewinnow.model.signature import Signature
from genewinnow.prepare.soundness import watched

GeneRecords = dict[str, dict[Literal["symbols", "ids", "synonyms", "meanings"], str]]


@dataclass(frozen=True)
class NameSources:
    """What the user gives beside a new matrix."""

    table: GeneTable | None = None
    annotation: Path | None = None

    @classmethod
    def read(cls, table: Path | str | None, annotation: Path | str | None) -> "NameSources":
        return cls(GeneTable.read(Path(table)) if table else None, Path(annotation) if annotation else None)

    def annotation_of(self, features: pd.Index) -> pd.DataFrame | None:
        if self.annotation is None:
            return None
        from genewinnow.prepare.annotation import read_names  # slow to import, and seldom needed

        return read_names(features, self.annotation)


def measured_features(signature: Signature) -> list[str]:
    """Its inputs, and the features that tell a sample's depth and soundness."""
    if signature.preparer and signature.preparer.needs_batch:
        return signature.inputs
    return list(dict.fromkeys(watched(checks_of(signature))))


def with_genes(
    models: Mapping[str, Signature], features: pd.Index, annotation: pd.DataFrame, table: GeneTable
) -> dict[str, Signature]:
    """Each keeps what its features' names alone do not say."""
    needed = {name: measured_features(model) for name, model in models.items()}
    used = {feature for own in needed.values() for feature in own}
    known, plain = identify(features, annotation, table, only=used), identify(used)
    return {
        name: replace(model, identities={own: known[own] for own in needed[name] if known[own] != plain[own]})
        for name, model in models.items()
    }


def as_records(genes: Genes) -> dict[str, dict[str, str]]:
    return {
        name: {kind: "|".join(names) for kind, names in asdict(gene).items() if names}
        for name, gene in genes.items()
    }


def from_records(records: GeneRecords) -> dict[str, Gene]:
    return {
        name: Gene(**{kind: tuple(names.split("|")) for kind, names in record.items()})
        for name, record in records.items()
    }


def under_model_names(
    signature: Signature, matrix: FeatureMatrix, sources: NameSources, scale: str
) -> tuple[FeatureMatrix, list[dict[str, str]]]:
    """The matrix with the training names for all rows that the model reads, and the inexact matches."""
    wanted = identify(measured_features(signature)) | dict(signature.identities)
    annotation = sources.annotation_of(matrix.features)
    result, found = renamed(wanted, matrix, annotation, sources.table)
    if not found.features and match(wanted, identify(matrix.samples, table=sources.table)).features:
        turned = FeatureMatrix(matrix.values.T, matrix.samples, matrix.features)  # no name told its sides
        result, found = renamed(wanted, turned, None, sources.table)
    if not signature.is_vote:
        found.require_clear(signature.inputs)
    if scale != "match" and (doubled := _doubled(found, signature.inputs)):
        if not signature.is_vote:
            raise GenewinnowError(
                f"The inputs {listed(doubled)} measure one gene at different levels, and the data have one "
                "row for them. Give each under its own name, or set the scale to `match`."
            )
        result = result.select(result.features.difference(doubled, sort=False).tolist())
    return result, found.inexact


def _doubled(found: Matches, inputs: list[str]) -> list[str]:
    """The inputs that took the same rows as another."""
    rows = {name: tuple(found.features[name]) for name in inputs if name in found.features}
    uses = Counter(rows.values())
    return [name for name, own in rows.items() if uses[own] > 1 and own != (name,)]
