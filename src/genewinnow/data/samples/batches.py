"""Each patient's batch. Patients are compared only within it, so no signature can pass by learning it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special

from genewinnow import wording
from genewinnow.data.remarks import Remarks
from genewinnow.data.samples.profiles import FEWEST_FEATURES, Profiles, distinct_groups
from genewinnow.data.samples.technical import SMALLEST_BATCH, as_groups, described
from genewinnow.stats.likelihood import loss_of
from genewinnow.stats.outcome import Outcome

POOLED, BLANK = "(pooled)", "(blank)"
# The more plainly a grouping shows in the genes, the weaker the link to the outcome that lets a signature
# pass by it. So that link's p must be below LIBERAL if it is plain there, USUAL if detectable, else STRICT.
LIBERAL, USUAL, STRICT = 0.2, 0.05, 0.01
PLAIN_IN_ALL, PLAIN_IN_ONE = 0.02, 0.25  # shares of the variance, beyond chance
FEWEST_PATIENTS = 2 * SMALLEST_BATCH
LEAST_LEFT = 0.15  # of the information on the outcome
SAME_GROUPS = 0.9


@dataclass(frozen=True)
class Batches:
    by_sample: pd.Series | None = None
    summary: dict[str, Any] | None = None
    remarks: Remarks = field(default_factory=Remarks)


def find_batches(
    patients: pd.DataFrame,
    profiles: Profiles,
    technical: Mapping[str, pd.Series],
    named: pd.Series | None,
    auto: bool,
) -> Batches:
    """`patients` is the clinical table of those with data and an outcome. All arguments are by sample."""
    found = _Strata(patients, profiles)
    others = dict(technical) if len(patients) >= FEWEST_PATIENTS else {}
    if named is not None:
        others.pop(str(named.name), None)
        found.add(str(named.name), as_groups(named))
    while auto and (name := found.worst_confounder(others, LIBERAL)):
        found.add(name, others.pop(name))
    remarks = Remarks(warnings=found.uncorrected(others))
    if found.batch.nunique() < 2:
        if named is not None:
            remarks.notes.append(f"'{named.name}' has no two batches that are large enough to stand alone.")
        return Batches(remarks=remarks)

    sources, p = wording.listed(described(list(found.sources))), found.p_value()
    groups, pooled = found.batch.nunique(), found.pooled
    if not found.can_learn(found.batch):
        remarks.errors.append(
            f"The batches of {sources} coincide with the outcome, or are too small to compare patients "
            f"within them (p {wording.p_value(p)} for the link). A signature of the disease could not be "
            "told from one of the batch. Add patients of both outcomes to the batches, or set "
            "cohort.columns.batch to a coarser column; or to `none`, if this grouping is biology."
        )
    rest = f", after pooling {pooled} small ones" if pooled > 1 else ""
    remarks.warnings.insert(
        0,
        f"Patients are compared only within the batches of {sources} ({groups} groups{rest}), "
        + (f"as these may go with the outcome (p {wording.p_value(p)})." if auto else "as configured."),
    )
    summary = {"source": wording.listed(list(found.sources)), "groups": groups, "pooled": pooled, "p": p}
    return Batches(found.batch, summary | {"is_automatic": auto}, remarks)


class _Strata:
    """The batches so far, and what still goes with genes and outcome within them."""

    def __init__(self, patients: pd.DataFrame, profiles: Profiles) -> None:
        self.patients, self.profiles = patients, profiles.select(patients.index)
        self.sources: list[str] = []
        self.pooled = 0  # small batches
        self.batch = self._everyone = pd.Series("", patients.index, object)

    def add(self, source: str, groups: pd.Series) -> None:
        """Splits the batches by these groups. Small ones are pooled, unless the pool is confounded itself."""
        groups, before = self._aligned(groups), self.batch
        prefix = before + " / " if self.sources else before
        cells = prefix + groups
        self.batch = cells.where(_sizes(cells) >= SMALLEST_BATCH, prefix + POOLED)
        apart = cells.where(_sizes(cells) > 1, prefix + POOLED)
        # A mere suspicion is no ground to stop the run.
        if self.worst_confounder({source: cells}, LIBERAL if self.can_learn(apart) else USUAL):
            self.batch = apart
        if self.batch.nunique() == before.nunique():
            self.batch = before
            return
        self.sources.append(source)
        self.pooled += cells[self.batch != cells].nunique()

    def worst_confounder(self, candidates: Mapping[str, pd.Series], highest: float) -> str | None:
        found = {}
        for name, column in candidates.items():
            groups = self._aligned(column)
            if (p := self.p_value(groups)) < highest and p < self._level(groups):
                found[name] = p
        return min(found, key=found.__getitem__, default=None)

    def p_value(self, groups: pd.Series | None = None) -> float:
        """Whether the groups go with the outcome within the batches; by default, whether the batches do.

        This is the log-rank test with its permutation variance, and for two classes Pearson's chi-squared.
        """
        groups, within = (self.batch, self._everyone) if groups is None else (groups, self.batch)
        shares, terms, free = _explained(self._residuals(within)[:, None], groups, within)
        return float(special.chdtrc(terms, shares[0] * free)) if terms else 1.0

    def can_learn(self, batch: pd.Series) -> bool:
        """Whether enough of the outcome's variation lies within batches of which a fold can hold two."""
        within, overall = self._residuals(batch), self._residuals(self._everyone)
        within = within[_sizes(batch) > SMALLEST_BATCH / 2]
        return bool(within @ within >= LEAST_LEFT * (overall @ overall))

    def uncorrected(self, others: Mapping[str, pd.Series]) -> list[str]:
        """A sentence on a technical grouping that was passed over, or on one that only the genes show."""
        if name := self.worst_confounder(others, USUAL):
            return [
                f"The batches of {described([name])[0]} go with the outcome (p "
                f"{wording.p_value(self.p_value(self._aligned(others[name])))}), and cohort.columns.batch "
                "leaves them uncorrected, so a signature may have learnt them in place of the disease."
            ]
        if len(self.patients) < FEWEST_PATIENTS or self.profiles.values.shape[1] < FEWEST_FEATURES:
            return []
        if (numbers := distinct_groups(self.profiles.components[1])) is None:
            return []
        groups = pd.Series(numbers, self.patients.index).astype(str)
        if (p := self.p_value(groups)) >= USUAL:
            return []
        alike = followed_columns(groups, self.patients.drop(columns=["event", "label"], errors="ignore"))
        follow = f", follow {wording.listed(described(alike[:3]))}" if alike else ""
        return [
            f"The samples fall into {groups.nunique()} distinct groups that differ in many genes{follow} and "
            f"go with the outcome (p {wording.p_value(p)}). A signature may only tell them apart: that is "
            "sound if they are subtypes, but if they are batches, set cohort.columns.batch to their column."
        ]

    def _level(self, groups: pd.Series) -> float:
        shares, terms, free = _explained(self.profiles.values, groups, self.batch)
        if not len(shares) or free <= terms:
            return STRICT
        beyond_chance = 1 - (1 - shares) * free / (free - terms)
        p = special.betaincc(terms / 2, (free - terms) / 2, shares.clip(0, 1))
        shows_in_one, shows_in_all = p.min() * len(shares) < USUAL, np.mean(p < USUAL) > 2 * USUAL
        if (shows_in_all and beyond_chance.mean() >= PLAIN_IN_ALL) or (
            shows_in_one and beyond_chance.max() >= PLAIN_IN_ONE
        ):
            return LIBERAL
        return USUAL if shows_in_one or shows_in_all else STRICT

    def _residuals(self, within: pd.Series) -> np.ndarray:
        outcome = Outcome.of(self.patients.filter(["label", "time", "event", "entry"]).assign(cohort=within))
        if outcome.time is None:
            events = pd.Series(outcome.event, within.index, float)
            return (events - events.groupby(within).transform("mean")).to_numpy()
        return loss_of(outcome).residuals()

    def _aligned(self, groups: pd.Series) -> pd.Series:
        return groups.reindex(self.patients.index).astype(object).fillna(BLANK)


def followed_columns(groups: pd.Series, table: pd.DataFrame) -> list[str]:
    """The columns whose categories are nearly these groups."""
    found = []
    for name, column in table.items():
        if 1 < column.nunique() <= 2 * groups.nunique() and column.count() > len(groups) / 2:
            counts = pd.crosstab(groups, column).to_numpy()
            hits, guesses, total = counts.max(axis=0).sum(), counts.sum(axis=1).max(initial=0), counts.sum()
            found += [str(name)] * bool(hits - guesses > SAME_GROUPS * (total - guesses))
    return found


def _explained(values: np.ndarray, groups: pd.Series, within: pd.Series) -> tuple[np.ndarray, int, int]:
    """Each column's share of its variance within strata that the groups explain, and degrees of freedom."""
    strata = pd.factorize(within)[0]
    cells = pd.factorize(strata * len(groups) + pd.factorize(groups)[0])[0]

    def between(codes: np.ndarray) -> np.ndarray:
        weights = np.bincount(codes)[codes] ** -0.5
        return np.square(sparse.csr_array((weights, (codes, np.arange(len(codes))))) @ values).sum(axis=0)

    before = between(strata)
    total = np.square(values).sum(axis=0, dtype=float) - before
    shares = (between(cells) - before) / np.where(total > 1e-4, total, np.inf)
    return shares.clip(0, 1), cells.max() - strata.max(), len(strata) - strata.max() - 1


def _sizes(groups: pd.Series) -> np.ndarray:
    return groups.map(groups.value_counts()).to_numpy()
