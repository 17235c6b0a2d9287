"""Samples of one patient under unrelated ids, found by a column or by the likeness of profile and outcome."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import scipy
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components

from genewinnow.data.clinical.column_names import says
from genewinnow.data.clinical.covariates import ROLES
from genewinnow.data.remarks import Remarks
from genewinnow.data.samples.likeness import UNUSUAL, USUAL_REPLICATES, Likeness
from genewinnow.data.samples.matching import originals
from genewinnow.data.samples.patients import patient_column
from genewinnow.data.samples.profiles import FEWEST_FEATURES, Profiles
from genewinnow.data.samples.technical import is_technical
from genewinnow.formats.tables.reader import listed
from genewinnow.stats.likelihood import loss_of
from genewinnow.stats.outcome import Outcome
from genewinnow.wording import counted

ID_NAME = r"id|mrn|usubjid|\w*(patient|subject|donor|individual|participant|person)\w*"
FEWEST_SAMPLES, SEVERAL = 10, 5
ALIKE, VERY_ALIKE, NEARLY_EQUAL = 0.4, 0.7, 0.9  # correlations
UNLIKELY, IMPOSSIBLE = 0.01, 1e-6


@dataclass(frozen=True)
class Replicates:
    first: dict[str, str] = field(default_factory=dict)  # for each further sample, its patient's first one
    remarks: Remarks = field(default_factory=Remarks)


def find_replicates(patients: pd.DataFrame, profiles: Profiles, is_named: bool) -> Replicates:
    """`patients` is the clinical table of those with data and an outcome, by sample.

    With a column of patients that `is_named`, the user has settled every doubt.
    """
    by_column = Replicates() if is_named else _by_column(patients)
    rest = patients.drop(index=list(by_column.first))
    if by_column.remarks.errors or len(rest) < FEWEST_SAMPLES or profiles.values.shape[1] < FEWEST_FEATURES:
        return by_column
    certain, doubtful = _by_likeness(rest, Likeness(profiles.select(rest.index)))
    found, remarks = _linked(certain, rest.index), by_column.remarks
    if found:
        remarks.warnings.append(_merged(found, "the likeness of their profiles and outcomes"))
    if len(doubtful) and not is_named:
        remarks.errors.append(
            f"{counted(len(doubtful), 'pair')} of samples may each be one patient, as both their profiles "
            f"and their outcomes are alike: {_shown(_linked(doubtful, rest.index))}. One could be trained on "
            "and the other tested. Set cohort.columns.patient to a column that names each sample's patient, "
            "or to the column of ids if they are all different patients."
        )
    return Replicates(
        {name: found.get(first, first) for name, first in by_column.first.items()} | found, remarks
    )


def _by_column(patients: pd.DataFrame) -> Replicates:
    """One whose name says that it holds patients; or ids whose repeats share outcomes beyond chance."""
    outcomes, chance = _outcomes(patients)
    named = patient_column(patients)
    for name in sorted(patients.columns.difference(ROLES), key=lambda name: name != named):
        cells = patients[name].reset_index(drop=True).dropna()
        if name != named and not _could_be_ids(cells):
            continue
        later = cells.index[cells.duplicated()]
        firsts = cells.index.to_series().groupby(cells).transform("first")[later]
        agree = outcomes[later] == outcomes[firsts]
        if agree.all() and (name == named or chance[later].prod() < UNLIKELY**2):
            found = _linked(zip(later, firsts, strict=True), patients.index)
            return Replicates(found, Remarks(warnings=[_merged(found, f"the column '{name}'")]))
        if name == named or (agree.mean() > 0.8 and _beyond_chance(agree, chance[later]) < IMPOSSIBLE):
            differing = _linked(zip(later[~agree], firsts[~agree], strict=True), patients.index)
            error = (
                f"The clinical column '{name}': {len(cells)} samples come from {cells.nunique()} patients, "
                f"who could be both trained on and tested, and some differ in outcome: {_shown(differing)}. "
                "Set cohort.columns.patient to this column to keep one sample of each, or to the column of "
                "ids if they are all different patients."
            )
            return Replicates(remarks=Remarks(errors=[error]))
    return Replicates()


def _could_be_ids(cells: pd.Series) -> bool:
    """Not numbers or dates under any name, as those may restate the outcome."""
    if not len(cells) > cells.nunique() > max(FEWEST_SAMPLES, len(cells) / 10) or is_technical(cells):
        return False
    are_codes = cells.astype(str).str.fullmatch(r"[A-Za-z][\w-]*\d[\w-]*").mean() > 0.9
    return says(str(cells.name), ID_NAME) or (are_codes and not says(str(cells.name), "date"))


def _by_likeness(patients: pd.DataFrame, likeness: Likeness) -> tuple[np.ndarray, np.ndarray]:
    """The pairs that are one patient, and those that may be."""
    outcomes, chance = _outcomes(patients)

    # Groups that stand apart, and share their outcome more often than chance would have it.
    isolated = likeness.isolated
    groups = _groups(isolated, len(patients))[isolated[:, 0]]
    pairs = pd.DataFrame({"r": likeness.of(isolated)[0], "chance": chance[isolated].mean(axis=1)})
    pairs["same"] = outcomes[isolated[:, 0]] == outcomes[isolated[:, 1]]
    is_small = np.bincount(groups)[groups] <= math.comb(USUAL_REPLICATES, 2)
    is_alike = pairs["r"].groupby(groups).transform("median") > np.where(is_small, ALIKE, VERY_ALIKE)
    is_pure = pairs["same"].groupby(groups).transform("all")
    counted_once = is_alike & ~pd.Series(groups).duplicated()
    is_certain = pairs["same"] & (pairs["r"] > NEARLY_EQUAL)
    if _beyond_chance(is_pure[counted_once], pairs["chance"][counted_once]) < 5 * UNLIKELY:
        is_certain |= is_pure & is_alike

    # Samples with the very same time and event, of which far too many are alike.
    members = pd.Series(outcomes).groupby(outcomes).indices.values() if "time" in patients else ()
    tied = _as_array(
        pair for own in members if len(own) <= USUAL_REPLICATES for pair in itertools.combinations(own, 2)
    )
    z, is_near = likeness.of(tied)[1], np.zeros(len(tied), bool)
    if (z > UNUSUAL).sum() > 2 and _beyond_chance(z > UNUSUAL, likeness.unusual_share) < IMPOSSIBLE:
        best = np.zeros(len(patients))
        np.maximum.at(best, tied, z[:, None])
        # scipy.stats loads only here, as it would delay every run by half a second.
        is_near = scipy.stats.false_discovery_control(special.ndtr(-z)) < UNLIKELY
        is_near &= z > best[tied].min(axis=1) / 2  # two patients may tie, each with replicates
        is_certain |= is_pure & is_small
    certain = np.vstack([isolated[is_certain.to_numpy(bool)], tied[is_near]])

    # Where replicates are plainly common, a neighbour about as near, with the same outcome, is one too.
    nearest = likeness.nearest if len(certain) >= SEVERAL else _as_array([])
    is_same = outcomes[nearest[:, 0]] == outcomes[nearest[:, 1]]
    if len(nearest):
        lowest = max(UNUSUAL, 2 / 3 * np.median(likeness.of(certain)[1]))
        certain = np.vstack([certain, nearest[is_same & (likeness.of(nearest)[1] > lowest)]])

    # What is left must not tie the profiles to the outcomes either.
    merged = _groups(certain, len(patients))
    open_tied, open_nearest, is_open = (
        merged[own[:, 0]] != merged[own[:, 1]] for own in (tied, nearest, isolated)
    )
    if (left := z[open_tied]).sum() > max(len(left), 6 * np.sqrt(len(left)), 3 * UNUSUAL):
        return certain, tied[open_tied & (z > 1)]
    if _beyond_chance(is_same[open_nearest], chance[nearest[open_nearest]]) < UNLIKELY**2:
        return certain, nearest[open_nearest & is_same]
    is_open &= is_alike.to_numpy(bool) | (np.bincount(groups)[groups] <= 3)  # the others are small batches
    one_of_each = isolated[is_open][np.unique(groups[is_open], return_index=True)[1]]
    return certain, isolated[is_open & _share_outcomes(patients, one_of_each)]


def _share_outcomes(patients: pd.DataFrame, pairs: np.ndarray) -> bool:
    """Whether the two outcomes of a pair correlate."""
    if len(pairs) < SEVERAL:
        return False
    residuals = loss_of(Outcome.of(patients.filter(["label", "time", "event"]))).residuals()
    products = (residuals - residuals.mean())[pairs].prod(axis=1)
    return bool(products.sum() > -special.ndtri(UNLIKELY) * np.sqrt(products @ products))


def _groups(pairs: np.ndarray, count: int) -> np.ndarray:
    """For each sample a number, which those that the pairs link have in common."""
    links = sparse.coo_array((np.ones(len(pairs)), pairs.T), (count, count))
    return connected_components(links, directed=False)[1]


def _outcomes(patients: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """A number for each distinct outcome, and each sample's chance of sharing it with one other."""
    known = patients.filter(["label", "time", "event"])
    codes = known.groupby(list(known), dropna=False).ngroup().to_numpy()
    return codes, (np.bincount(codes)[codes] - 1).clip(1) / max(len(codes) - 1, 1)


def _beyond_chance(hits: np.ndarray, chance: np.ndarray | float) -> float:
    return float(special.bdtrc(hits.sum() - 1, len(hits), np.mean(chance))) if hits.any() else 1.0


def _linked(pairs: Iterable[tuple[int, int]], samples: pd.Index) -> dict[str, str]:
    return originals((samples[at], number) for number, pair in enumerate(pairs) for at in pair)


def _as_array(pairs: Iterable[tuple[int, int]]) -> np.ndarray:
    return np.array(list(pairs), int).reshape(-1, 2)


def _shown(first: dict[str, str]) -> str:
    return listed([f"{sample} = {first[sample]}" for sample in sorted(first)], 5)


def _merged(first: dict[str, str], evidence: str) -> str:
    patients = len(set(first.values()))
    return (
        f"By {evidence}, {len(first) + patients:,} samples are replicates of {counted(patients, 'patient')} "
        f"({_shown(first)}), and one sample of each patient was kept."
    )
