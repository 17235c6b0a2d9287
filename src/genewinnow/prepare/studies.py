"""Several studies as the search sees them: each is prepared on its own, and its genes standardised."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd

from genewinnow.config.chips import Chips
from genewinnow.data.cohort import STUDIES, Studies, Study
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.sources.new_matrix import read_new_matrix
from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.formats.output import read_json, write_json, write_tsv
from genewinnow.formats.records import NOT_EMPTY, Finite, as_record
from genewinnow.formats.tables.reader import listed
from genewinnow.prepare.cohorts.study import (
    BY_KIND,
    PlatformPreparer,
    matched_by_gene,
    measured,
    on_own_scale,
    require_batch,
    with_absent,
)
from genewinnow.prepare.preparer import Expected, Inputs, Preparer, PreparerFiles, Work
from genewinnow.prepare.probe_sets import ProbeSetPreparer

REFERENCES_FOLDER = "references"  # beside the preparer's files: the RMA of each study of chips


@dataclass(kw_only=True)
class _PlatformRecord:
    preparation: dict[str, Any]
    features: dict[str, Annotated[list[str], NOT_EMPTY]]
    factor: dict[str, Finite]


@dataclass(kw_only=True)
class _Record:
    studies: Annotated[dict[str, _PlatformRecord], NOT_EMPTY]


@dataclass(frozen=True)
class Platform:
    """One study's way to its genes: the sum of a gene's centred features, times a factor."""

    preparer: PlatformPreparer
    features: Mapping[str, Sequence[str]]  # by gene
    factor: Mapping[str, float]  # by gene: what makes its standard deviation 1

    @classmethod
    def fit(cls, study: Study, samples: Sequence[str], rules: Chips, work: Work) -> Self:
        data: Any = study.measurements
        preparer = BY_KIND[study.kind].fit(data, samples, rules, work)
        usable = study.genes[study.genes["feature"].isin(preparer.training.index)]
        features: dict[str, list[str]] = {}
        for gene, feature in usable[["gene", "feature"]].to_numpy():
            features.setdefault(gene, []).append(feature)
        unscaled = cls(preparer, features, dict.fromkeys(features, 1.0)).select(list(features))
        sums = unscaled.genes(unscaled.preparer.transform(data, work).select(samples=samples))
        spreads = zip(sums.features, sums.values.std(axis=1, dtype=float), strict=True)
        factor = {gene: float(np.float32(1 / spread)) for gene, spread in spreads if spread > 1e-9}
        return replace(unscaled, factor=factor).select(list(factor))

    def select(self, genes: Sequence[str]) -> Self:
        features = {gene: self.features[gene] for gene in genes}
        preparer = self.preparer.select(_each_once(features))
        return type(self)(preparer, features, {gene: self.factor[gene] for gene in genes})

    def sums(self, matrix: FeatureMatrix) -> np.ndarray:
        rows = matrix.select([name for own in self.features.values() for name in own]).values
        starts = np.cumsum([0, *map(len, self.features.values())])[:-1]
        return np.add.reduceat(rows, starts, dtype=np.float32)

    def genes(self, centred: FeatureMatrix) -> FeatureMatrix:
        factors = np.array([self.factor[gene] for gene in self.features], np.float32)[:, None]
        return FeatureMatrix(self.sums(centred) * factors, pd.Index(list(self.features)), centred.samples)

    def adapt(self, data: Any, scale: str, work: Work) -> Inputs:
        """The genes that new samples of this platform have."""
        found, names = self.preparer.adapt(data, scale, work, []), self.preparer.training.index
        genes = self.genes(found.matrix)
        known = replace(found.matrix, values=np.ones(found.matrix.values.shape, bool))
        if found.gaps is not None:
            known = replace(found.gaps, values=~found.gaps.values).padded(names)
        return measured(replace(found, matrix=genes, gaps=replace(genes, values=self.sums(known) == 0)))


@dataclass(frozen=True)
class StudiesPreparer(Preparer[Any]):
    """It is fitted to `Studies`, and adapts a batch's matrix."""

    kind = STUDIES
    needs_batch = True

    platforms: Mapping[str, Platform]  # of the training studies, all with the same genes
    rules: Chips = field(default_factory=Chips)
    notes: Sequence[str] = field(default=())

    @property
    def genes(self) -> pd.Index:
        return pd.Index(list(next(iter(self.platforms.values())).features), dtype=str)

    @classmethod
    def fit(cls, data: Studies, training: Sequence[str], rules: Chips, work: Work) -> Self:
        own = {name: list(study.ids.index[study.ids.isin(training)]) for name, study in data.items()}
        platforms = {name: _fit(name, data[name], own[name], rules, work) for name in data if own[name]}
        shared = next(iter(data.values())).genes["gene"].unique()
        kept = [gene for gene in shared if all(gene in platform.factor for platform in platforms.values())]
        if not kept:
            counts = ", ".join(f"{len(own.factor):,} in {name}" for name, own in platforms.items())
            raise GenewinnowError(
                f"None of the studies' {len(shared):,} shared genes is usable in all of them ({counts}). "
                "Check their data, or remove a study from `cohorts`."
            )
        notes = [
            "Each study was prepared on its own training patients: "
            + "; ".join(f"{name} {_described(own.preparer)}" for name, own in platforms.items())
            + ".",
            f"Kept {len(kept):,} of the {len(shared):,} genes that all studies measure: those that are "
            "expressed, and vary, in each.",
            "A gene is the mean of its features, centred and scaled within each study. The study's mean "
            "stands in for a missing value.",
        ]
        return cls({name: platform.select(kept) for name, platform in platforms.items()}, rules, notes)

    def transform(self, data: Studies, work: Work) -> FeatureMatrix:
        """A study that was not trained on is centred and scaled on its own samples."""
        parts = []
        for name, study in data.items():
            everyone = study.samples["sample"][study.samples["duplicate_of"].isna()].tolist()
            platform = self.platforms.get(name) or _fit(name, study, everyone, self.rules, work)
            centred = platform.preparer.transform(study.measurements, work)  # type: ignore[arg-type]
            parts.append(platform.genes(centred).padded(self.genes))
        samples = [
            sample
            for study, part in zip(data.values(), parts, strict=True)
            for sample in study.ids[part.samples]
        ]
        return FeatureMatrix(np.hstack([part.values for part in parts]), self.genes, pd.Index(samples))

    def adapt(self, data: FeatureMatrix, scale: str, work: Work, needed: Sequence[str]) -> Inputs:
        studies = listed(list(self.platforms))
        if scale == "frozen":
            raise GenewinnowError(
                "The model was trained on several studies, each on its own scale. Name the one of the "
                f"samples' platform with --study: {studies}. Or, if they are a mix of patients as in "
                "training, let them set their own scale with --scale match."
            )
        require_batch(
            data.samples, f"Add samples, or name the study of their platform with --study: {studies}."
        )
        found, absent = with_absent(
            matched_by_gene(
                pd.DataFrame({"mean": 0.0, "sd": 1.0}, self.genes),
                None,
                on_own_scale("matrix", data, work),
                self._table().rename(columns={"feature": "gene", "measured_as": "feature"}),
            ),
            list(self.genes),
            is_vote=False,
        )
        lack = f"It lacks {len(absent):,} of the model's {len(self.genes):,} inputs: {listed(absent)}."
        return replace(found, warnings=[lack] * bool(absent), matched=True)

    def expected(self) -> Expected:
        return Expected(pd.DataFrame({"mean": 0.0, "sd": 1.0}, self.genes))

    def platform(self, study: str) -> Platform:
        if study not in self.platforms:
            raise GenewinnowError(
                f"No training study is called '{study}'. Name one of {listed([*self.platforms])}."
            )
        return self.platforms[study]

    def read(self, paths: Sequence[Path], samples_in: str | None) -> list[tuple[str, FeatureMatrix]]:
        names = [*self.genes, *self._table()["measured_as"]]
        try:
            return [(str(path), read_new_matrix(path, names, samples_in)) for path in paths]
        except GenewinnowError as error:
            raise GenewinnowError(
                f"{error} For chips, or a folder of counts, name the study of their platform with --study."
            ) from None

    def select(self, inputs: Sequence[str]) -> Self:
        return replace(self, platforms={name: own.select(inputs) for name, own in self.platforms.items()})

    def record(self, folder: Path) -> dict[str, Any]:
        studies = {
            name: {"preparation": own.preparer.record(folder), "features": own.features, "factor": own.factor}
            for name, own in self.platforms.items()
        }
        return {"kind": self.kind, STUDIES: studies}

    @classmethod
    def from_record(cls, record: Mapping[str, Any], inputs: Sequence[str], folder: Path) -> Self:
        platforms, kinds = {}, {preparer.kind: preparer for preparer in BY_KIND.values()}
        for name, own in as_record(_Record, record).studies.items():
            kind = kinds.get(str(own.preparation.get("kind")))
            if kind is None or not own.features.keys() == own.factor.keys() == set(inputs):
                raise GenewinnowError(f"its preparation of the study {name} is damaged")
            moved = {"reference": record["reference"]} if "reference" in record else {}
            preparer = kind.from_record(own.preparation | moved, _each_once(own.features), folder)
            platforms[name] = Platform(preparer, own.features, own.factor)
        return cls(platforms)

    def save(self, files: PreparerFiles) -> None:
        folder, platforms = files.description.parent / REFERENCES_FOLDER, dict(self.platforms)
        folder.mkdir(parents=True, exist_ok=True)
        for name, own in self.platforms.items():
            if isinstance(own.preparer, ProbeSetPreparer):
                shutil.copytree(own.preparer.folder, folder / name)
                platforms[name] = replace(own, preparer=replace(own.preparer, folder=folder / name))
        write_tsv(self._table(), files.table)
        record = replace(self, platforms=platforms).record(files.description.parent)
        write_json({"kind": self.kind, "notes": self.notes} | record, files.description)

    @classmethod
    def load(cls, files: PreparerFiles) -> Self:
        record = read_json(files.description)
        genes = list(next(iter(record[STUDIES].values()))["features"])
        return cls.from_record(record, genes, files.description.parent)

    def _table(self) -> pd.DataFrame:
        rows = [
            (gene, name, feature)
            for name, platform in self.platforms.items()
            for gene, features in platform.features.items()
            for feature in features
        ]
        return pd.DataFrame(rows, columns=["feature", "cohort", "measured_as"])


def _fit(name: str, study: Study, samples: Sequence[str], rules: Chips, work: Work) -> Platform:
    with errors_about(f"In cohorts.{name}"):
        return Platform.fit(study, samples, rules, Work(work.folder / name, work.threads, study.layouts))


def _each_once(features: Mapping[str, Sequence[str]]) -> list[str]:
    return list(dict.fromkeys(name for own in features.values() for name in own))


def _described(preparer: PlatformPreparer) -> str:
    if isinstance(preparer, ProbeSetPreparer):
        return "by RMA"
    if (takes_log := getattr(preparer, "log2", None)) is None:
        return "by size factors and a variance-stabilising transformation"
    return "by taking log2" if takes_log else "on the log scale that it came in"
