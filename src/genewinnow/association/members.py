"""Turns a scan's x, y, z, pairs and filters into sets of members."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np

from genewinnow.association.source import Source
from genewinnow.config.association import FEATURE_SETS, ROLES, SURVIVAL, Scan

log = logging.getLogger(__name__)


class Members:
    """`named_sets` gives the features that `winnowed` and `model` stand for."""

    def __init__(self, scan: Scan, source: Source, named_sets: Mapping[str, Sequence[str]]) -> None:
        self.notes: list[str] = []
        self._scan, self._source, self._named_sets = scan, source, named_sets
        self._filtered: dict[str, np.ndarray] = {}
        pairs = [[source.variables.find(name) for name in pair] for pair in scan.pairs or []]
        self.pairs = np.array([pair for pair in pairs if pair[0] != pair[1]], np.int64).reshape(-1, 2)
        self.listed = [*self.pairs.T] if pairs else [self._resolve(scan.x), self._resolve(scan.y)]
        self.listed.append(self._resolve(scan.z))
        self.sets = np.zeros((3, len(source.variables.names)), bool)
        for role, members in enumerate(self.listed):
            self.sets[role, members] = True

    def along(self) -> list[int]:
        """The x members in the order given, if they are a list and y and z are one member each."""
        x, y, z = self.listed
        ordered = isinstance(self._scan.x, list) and len(x) > 1 and len(y) == len(z) == 1
        return [member for member in dict.fromkeys(x.tolist()) if member not in (*y, *z)] if ordered else []

    def describe(self) -> str:
        x, y, z = (self._words(role, members) for role, members in zip(ROLES, self.listed, strict=True))
        if len(self.pairs):
            return f"The given pairs ({len(self.pairs):,}), with z: {z}"
        if (self.sets == self.sets[0]).all():
            return f"Every triplet of {x}"
        if (self.sets[0] == self.sets[1]).all():
            return f"All pairs of {x}, with z: {z}"
        return f"x: {x}; y: {y}; z: {z}"

    def _words(self, role: str, members: np.ndarray) -> str:
        if 0 < len(members) <= 3:
            return ", ".join(self._source.variables.names[members])
        kinds = {"all": "features", "winnowed": "winnowed features", "model": "model inputs"}
        return f"{len(members):,} {kinds.get(str(getattr(self._scan, role)), 'listed members')}"

    def _resolve(self, wanted: str | list[str]) -> np.ndarray:
        variables = self._source.variables
        if isinstance(wanted, list):
            return np.array([variables.find(name) for name in wanted])
        if wanted not in FEATURE_SETS:
            return np.array([variables.survival() if wanted == SURVIVAL else variables.find(wanted)])
        if wanted not in self._filtered:
            features = variables.matrix.features
            chosen = features.isin(self._named_sets[wanted]) if wanted != "all" else np.ones(len(features))
            self._filtered[wanted] = self._filter(np.flatnonzero(chosen))
        return self._filtered[wanted]

    def _filter(self, members: np.ndarray) -> np.ndarray:
        scan, before = self._scan, len(members)
        if scan.pm_only:
            members = self._perfect_matches(members)
        if len(members) and (scan.min_complete or scan.most_complete or scan.most_variable):
            chunks = self._source.variables.chunks(members, self._source.samples)
            complete, variance = np.concatenate(
                [_completeness_and_variance(chunk) for chunk in chunks], axis=1
            )
            kept = np.flatnonzero(complete >= scan.min_complete)
            for key, merit in (("most_complete", complete), ("most_variable", variance)):
                kept = np.sort(kept[np.argsort(-merit[kept], kind="stable")[: getattr(scan, key)]])
            members = members[kept]
        if len(members) < before:
            self.notes.append(f"The filters kept {len(members):,} of {before:,} features.")
        return members

    def _perfect_matches(self, members: np.ndarray) -> np.ndarray:
        probe_types, names = self._source.annotation()["probe_type"], self._source.variables.names[members]
        laid_out = {_chip_type(name) for name in probe_types.dropna().index}
        unknown = np.array([_chip_type(name) not in laid_out for name in names], bool)
        if unknown.any():
            self.notes.append(
                f"pm_only left {unknown.sum():,} features unfiltered, as no layout says which are perfect "
                "matches; chips get theirs from cohort.layouts."
            )
            log.warning("%s", self.notes[-1])
        return members[unknown | (probe_types.reindex(names) == "pm").to_numpy()]


def _chip_type(probe: str) -> str:
    return probe.rsplit(":", 2)[0]


def _completeness_and_variance(values: np.ndarray) -> np.ndarray:
    masked = np.ma.masked_invalid(values)
    return np.array([masked.count(axis=1) / values.shape[1], masked.var(axis=1, ddof=1).filled(0)])
