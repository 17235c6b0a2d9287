"""Batches: groups of samples that differ for a technical cause, and whether they go with the outcome."""

import re
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from lifelines.statistics import multivariate_logrank_test
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.utils.extmath import randomized_svd

from genewinnow import wording
from genewinnow.data.cohort import Cohort

SCAN_DATE, CLUSTER = "scan date", "cluster"
TECHNICAL = re.compile(
    r"(?i)batch|protocol|platform|scanner|(?<![a-z])(plate|cent(er|re)|hospital|institution|lab|run|lane|"
    r"flow.?cell|kit|ivt|operator|study|cohort|dataset|source.site|tss|(scan|hyb\w*).date)(?![a-z])"
)
COMPONENTS, MOST_LEVELS, SMALLEST_GROUP = 5, 60, 3
SAME_GROUPS = 0.8  # an adjusted Rand index
NOTABLE_SHARE, NOTABLE_P = 0.02, 0.01
SESSION_GAP = pd.Timedelta(hours=1)
SHUFFLES, MOST_SHOWN = 1999, 5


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
    """By sample: the scan dates and the clinical columns, as categories or numbers. Ids are left out."""
    samples = pd.Index(cohort.samples["sample"])
    clinical = cohort.clinical.set_index("sample").reindex(samples)
    clinical = clinical.drop(columns=["time", "event", "label", "fold"], errors="ignore")
    factors = {SCAN_DATE: _sessions(pd.to_datetime(scan_dates.reindex(samples)))}
    for name, column in clinical.items():
        numbers = pd.to_numeric(column, errors="coerce").replace([np.inf, -np.inf], np.nan)
        is_number = numbers.nunique() > 5 and numbers.count() >= 0.8 * column.count()
        is_number &= not TECHNICAL.search(name)
        factors[f"{name} (as given)" if name in (SCAN_DATE, CLUSTER) else name] = (
            numbers if is_number else column.map(str, na_action="ignore").astype(object)
        )
    return pd.DataFrame({name: column for name, column in factors.items() if _is_usable(column)}, samples)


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
    scores, best, found = components.scores.loc[sound].to_numpy(), 0.7 + 1.2 / len(sound), None
    for count in range(2, min(scores.shape[1] + 1, len(sound) // SMALLEST_GROUP) + 1):
        points = scores[:, : count - 1]
        with warnings.catch_warnings(action="ignore"):  # about identical samples
            labels = KMeans(count, n_init=4, random_state=0).fit_predict(points)
        if np.bincount(labels, minlength=count).min() < SMALLEST_GROUP:
            continue
        if (width := silhouette_score(points, labels, sample_size=2000, random_state=0)) > best:
            best, found = width, pd.Series(pd.factorize(labels)[0] + 1, sound).map(str).astype(object)
    return found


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


def find_batches(
    factors: pd.DataFrame, effects: pd.DataFrame, groups: pd.Series | None, clinical: pd.DataFrame
) -> tuple[list[str], list[str]]:
    """Sentences that name the batches, and warnings about those that go with the outcome."""
    categories = [name for name in effects["factor"] if not _is_number(factors[name])]
    technical = [name for name in categories if TECHNICAL.search(name)]
    notes, suspects, alike = [], {}, []
    if groups is not None:
        alike = [name for name in categories if _agreement(groups, factors[name]) >= SAME_GROUPS]
        notes.append(_about_clusters(groups, alike, bool({*alike} & {*technical})))
        named = [name for name in alike if name in technical]
        suspects[f"The batch ({_quoted(named)})" if named else "The grouping of the samples"] = groups, 0.05
    for effect in effects[effects["factor"].isin({*technical} - {*alike})].itertuples():
        if shows := effect.share >= NOTABLE_SHARE and effect.p < NOTABLE_P:
            notes.append(
                f"There is a batch effect: {_quoted([effect.factor])}, with {effect.levels:.0f} groups, "
                f"explains {effect.share:.0%} of the variance (p {wording.p_value(effect.p)})."
            )
        suspects[f"The batch ({_quoted([effect.factor])})"] = factors[effect.factor], 0.05 if shows else 0.01
    cautions = [
        f"{name} goes with the outcome (p {wording.p_value(p)}). A signature may learn it in place of the "
        "disease, and held-out patients of this cohort cannot show that. Validate in another cohort, or "
        "within each group."
        for name, (column, level) in suspects.items()
        if (p := outcome_p(column, clinical)) < level
    ]
    return notes, cautions


def outcome_p(groups: pd.Series, clinical: pd.DataFrame) -> float:
    """By the log-rank test or, for two classes, by shuffling a chi-squared. 1 where there is no outcome."""
    outcome = [name for name in ("time", "event") if name in clinical] or ["label"]
    known = clinical.set_index("sample").reindex(columns=outcome).assign(group=groups).dropna()
    if known["group"].nunique() < 2 or not known[outcome[-1]].any():
        return 1.0
    if "time" in known:
        return float(multivariate_logrank_test(known["time"], known["group"], known["event"]).p_value)
    codes, labels, random = (
        pd.factorize(known["group"])[0],
        known["label"].to_numpy(),
        np.random.default_rng(0),
    )
    orders = (random.permutation(labels) if number else labels for number in range(SHUFFLES + 1))
    spreads = np.array([np.sum(np.bincount(codes, order) ** 2 / np.bincount(codes)) for order in orders])
    return float(np.mean(spreads >= spreads[0] - 1e-9))


def _about_clusters(groups: pd.Series, alike: list[str], is_technical: bool) -> str:
    sizes = wording.listed([f"{size:,}" for size in groups.value_counts()])
    start = f"The samples fall into {groups.nunique()} distinct groups, of {sizes}"
    if is_technical:
        return f"There is a batch effect. {start}, which follow {_quoted(alike)}."
    if alike:
        return f"{start}, which follow {_quoted(alike)}. Unless that is biology, they are batches."
    return f"{start}, which no known column explains. They may be batches: see `cluster` in qc/samples.tsv."


def _quoted(names: list[str]) -> str:
    return wording.listed(
        [f"the {name}" if name == SCAN_DATE else f"the column '{name}'" for name in names[:4]]
    )


def _agreement(groups: pd.Series, column: pd.Series) -> float:
    known = column.reindex(groups.index).dropna()
    return adjusted_rand_score(groups[known.index], known) if len(known) > len(groups) / 2 else 0.0


def _sessions(dates: pd.Series) -> pd.Series:
    """Days, or months or years if there are too many; or the sittings of a single day."""
    if dates.dt.date.nunique() == 1:
        ordered = dates.dropna().sort_values()
        starts = ordered.groupby((ordered.diff() > SESSION_GAP).cumsum()).transform("first")
        return starts.dt.strftime("%Y-%m-%d %H:%M").reindex(dates.index).astype(object)
    periods = [dates.dt.strftime(layout).astype(object) for layout in ("%Y-%m-%d", "%Y-%m", "%Y")]
    return next(filter(_is_usable, periods), periods[0])


def _is_number(column: pd.Series) -> bool:
    return column.dtype.kind == "f"


def _is_usable(column: pd.Series) -> bool:
    most = np.inf if _is_number(column) else min(MOST_LEVELS, column.count() / 2)
    return bool(column.count() > 3 and 1 < column.nunique() <= most)
