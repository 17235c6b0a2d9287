"""How the batches, and the other known factors, show in the samples' principal components."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.utils.extmath import randomized_svd

from genewinnow import wording
from genewinnow.data.clinical.covariates import ROLES
from genewinnow.data.cohort import Cohort
from genewinnow.data.samples import technical
from genewinnow.data.samples.batches import PLAIN_IN_ALL, STRICT, followed_columns
from genewinnow.data.samples.profiles import distinct_groups

SCAN_DATE, CLUSTER = technical.SCAN_DATE, "cluster"
COMPONENTS, MOST_LEVELS, MOST_SHOWN = 5, 60, 5


@dataclass(frozen=True)
class Components:
    scores: pd.DataFrame  # by sample: pc1, pc2, ...
    shares: np.ndarray  # of the variance


def principal_components(relative: pd.DataFrame, sound: pd.Index) -> Components:
    """Fitted to the sound samples, since one outlier would take a component for itself."""
    centred = relative - relative.loc[sound].mean()
    fitted = centred.loc[sound].to_numpy()
    _, sizes, axes = randomized_svd(fitted, min(COMPONENTS, *fitted.shape), random_state=0)
    scores = (centred @ axes.T / np.sqrt(relative.shape[1])).astype(float)
    total = max(float(np.square(fitted).sum(dtype=float)), 1e-30)
    return Components(
        scores.rename(columns=lambda number: f"pc{number + 1}"), sizes.astype(float) ** 2 / total
    )


def sample_factors(cohort: Cohort, scan_dates: pd.Series) -> pd.DataFrame:
    """By sample: the technical groupings and the other columns, as categories or numbers. No ids."""
    clinical = _clinical(cohort)
    factors = technical.technical_groupings(clinical, scan_dates)
    for name, column in clinical.drop(columns=list(factors), errors="ignore").items():
        numbers = pd.to_numeric(column, errors="coerce").replace([np.inf, -np.inf], np.nan)
        is_number = numbers.nunique() > 5 and numbers.count() >= 0.8 * column.count()
        factors[f"{name} (as given)" if name == CLUSTER else name] = (
            numbers if is_number else column.map(str, na_action="ignore").astype(object)
        )
    return pd.DataFrame({name: own for name, own in factors.items() if _is_usable(own)}, clinical.index)


def shown_factors(cohort: Cohort, samples: pd.DataFrame, ranked: list[str]) -> pd.DataFrame:
    """For the figures: the scan date, any clusters, the columns that explain most, and the outcome."""
    factors = sample_factors(cohort, samples["scan_date"])
    factors[CLUSTER] = samples[CLUSTER].map("{:.0f}".format, na_action="ignore").astype(object)
    names = [name for name in (SCAN_DATE, CLUSTER, *ranked) if name in factors and factors[name].count()]
    shown, clinical = factors[list(dict.fromkeys(names))[:MOST_SHOWN]], cohort.clinical.set_index("sample")
    if "event" in clinical:
        shown = shown.assign(outcome=clinical["event"].map({0: "no event", 1: "event"}))
    elif "label" in clinical:
        names_of = {"good": "good", "poor": "poor"} | cohort.summary.get("class_names", {})
        shown = shown.assign(outcome=clinical["label"].map({0: names_of["good"], 1: names_of["poor"]}))
    return shown.reindex(samples.index)


def clusters(components: Components, sound: pd.Index) -> pd.Series | None:
    """Groups with clear gaps between them on the first components, if there are any."""
    numbers = distinct_groups(components.scores.loc[sound].to_numpy())
    return None if numbers is None else pd.Series(numbers, sound).map(str).astype(object)


def explained(components: Components, factors: pd.DataFrame) -> pd.DataFrame:
    """factor, levels, share (of all variance, within the components), component (its closest) and p."""
    rows = []
    for name, column in factors.items():
        if not _is_usable(known := column.dropna()):
            continue
        scores = components.scores.loc[known.index]
        if _is_number(known):
            with np.errstate(all="ignore"):
                terms, fit = 1, scores.corrwith(known) ** 2
        else:
            terms, fit = known.nunique() - 1, scores.groupby(known).transform("mean").var() / scores.var()
        fit, free = fit.fillna(0).clip(upper=1 - 1e-12), len(known) - terms - 1
        p = stats.f.sf(fit / terms / ((1 - fit) / free), terms, free)
        shares = (1 - (1 - fit) * (len(known) - 1) / free) * components.shares  # adjusted for chance
        levels = np.nan if _is_number(known) else terms + 1
        rows.append((name, levels, max(shares.sum(), 0), shares.idxmax().upper(), min(p.min() * len(p), 1)))
    table = pd.DataFrame(rows, columns=["factor", "levels", "share", "component", "p"])
    return table.sort_values("share", ascending=False, kind="stable")


def describe_batches(
    cohort: Cohort, scan_dates: pd.Series, effects: pd.DataFrame, groups: pd.Series | None
) -> list[str]:
    """Sentences that name the batches that show. Those that go with the outcome are corrected already."""
    known = technical.technical_groupings(_clinical(cohort), scan_dates)
    notes, alike = [], []
    if groups is not None:
        alike = followed_columns(groups, sample_factors(cohort, scan_dates).loc[groups.index])
        notes.append(_about_clusters(groups, alike, bool(known.keys() & alike)))
    notes += [
        f"There is a batch effect: {_quoted([effect.factor])}, with {effect.levels:.0f} groups, "
        f"explains {effect.share:.0%} of the variance (p {wording.p_value(effect.p)})."
        for effect in effects[effects["factor"].isin(known.keys() - alike)].itertuples()
        if effect.share >= PLAIN_IN_ALL and effect.p < STRICT
    ]
    if batch := cohort.summary.get("batch"):
        notes.append(f"The search and the verdict compare patients within batches, by {batch['source']}.")
    return notes


def _clinical(cohort: Cohort) -> pd.DataFrame:
    table = cohort.clinical.set_index("sample").reindex(pd.Index(cohort.samples["sample"]))
    return table.drop(columns=[role for role in ROLES if role != "age"], errors="ignore")


def _about_clusters(groups: pd.Series, alike: list[str], is_technical: bool) -> str:
    sizes = wording.listed([f"{size:,}" for size in groups.value_counts()])
    start = f"The samples fall into {groups.nunique()} distinct groups, of {sizes}"
    if is_technical:
        return f"There is a batch effect. {start}, which follow {_quoted(alike)}."
    if alike:
        return f"{start}, which follow {_quoted(alike)}. Unless that is biology, they are batches."
    return f"{start}, which no known column explains. They may be batches: see `cluster` in qc/samples.tsv."


def _quoted(names: list[str]) -> str:
    return wording.listed(technical.described(names[:4]))


def _is_number(column: pd.Series) -> bool:
    return column.dtype.kind == "f"


def _is_usable(column: pd.Series) -> bool:
    most = np.inf if _is_number(column) else min(MOST_LEVELS, column.count() / 2)
    return bool(column.count() > 3 and 1 < column.nunique() <= most)
