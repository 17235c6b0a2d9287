"""Every metric of every model on every set of patients: the rows of metrics.tsv."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.config.search import CLINICAL, COMBINED
from genewinnow.stats.classification import classification
from genewinnow.stats.concordance import Concordance
from genewinnow.stats.horizon import ABSOLUTE_RISKS, NEEDS_BOTH, Horizon
from genewinnow.stats.intervals import Estimate, mean_estimate, widened
from genewinnow.validation.evidence.comparison import OURS, paired_difference
from genewinnow.validation.evidence.risk_groups import compare_groups
from genewinnow.validation.patients import (
    SETS,
    batch_weights,
    by_repeat,
    concordance,
    has_times,
    horizon_of,
    is_cross_validated,
    members,
    outcome_of,
    pooled_ranks,
    with_outcomes,
)
from genewinnow.validation.scores import CURVE, predicted_risk, risks_by_time

COLUMNS = ["model", "set", "metric", *Estimate._fields, "horizon"]
MOST_IN_FULL = 12  # models beside ours; of more, as of many given lists, the C-index must do
MOST_SHARED = 2  # older bootstraps; each takes 64 kB a patient


def assess(
    predictions: pd.DataFrame,
    split: pd.DataFrame,
    horizons: Sequence[float] = (),
    covariates: pd.DataFrame | None = None,
    seed: int = 1,
    sets: Sequence[str] = SETS,
) -> pd.DataFrame:
    """`predictions` is from `Scores.predictions`; `split` has sample, set, label, time and event.

    Whoever is not in the set `train` is held out, as is everyone in predictions with a repeat and a fold.
    A set with no patients has no rows. `covariates` adjust the hazard ratios of the held-out patients.
    """
    rows: list[tuple[Any, ...]] = []
    models = {
        name: own.reset_index(drop=True)
        for name, own in with_outcomes(predictions, split).groupby("model", sort=False)
    }
    others, resampled = models.keys() - set(OURS), _Resampled(seed)
    for model, patients in models.items():
        for name in sets:
            if (chosen := members(patients, name)).empty:
                continue
            is_evidence, parts = name == "held_out", by_repeat(chosen)
            pairs, found = concordance(chosen), _mean([_counts(part) for part in parts])
            found["c_index"] = pairs.estimate(chosen["score"])
            if model in others and len(others) > MOST_IN_FULL:
                rows += [(model, name, metric, *estimate, np.nan) for metric, estimate in found.items()]
                continue
            if "batch" in chosen:
                across = concordance(chosen.drop(columns="batch"))
                found["c_index_across_batches"] = across.estimate(chosen["score"])
            if model == COMBINED and CLINICAL in models and is_evidence:
                found["delta_c_index"] = _gain(chosen, members(models[CLINICAL], name))
            found |= _mean([_calls(part) for part in parts])
            if has_times(chosen):
                adjusting = covariates if is_evidence and model not in (COMBINED, CLINICAL) else None
                found |= _mean([compare_groups(part, adjusting) for part in parts])
            rows += [(model, name, metric, *estimate, np.nan) for metric, estimate in found.items()]
            for years in horizons[: None if has_times(chosen) else 1] if is_evidence else ():
                found = _mean([_at_horizon(part, resampled.horizon(part, years)) for part in parts])
                if has_times(chosen):
                    found["uno_c_index"] = _uno(pairs, chosen, years)
                when = years if has_times(chosen) else np.nan
                rows += [(model, name, metric, *estimate, when) for metric, estimate in found.items()]
    return pd.DataFrame(rows, columns=COLUMNS)


@dataclass
class _Resampled:
    """Models are judged on the same patients, so they share each horizon's bootstrap."""

    seed: int
    horizons: dict[tuple[Any, ...], Horizon] = field(default_factory=dict)

    def horizon(self, patients: pd.DataFrame, years: float) -> Horizon:
        if (key := (years, *patients["sample"])) not in self.horizons:
            self.horizons = dict(list(self.horizons.items())[-MOST_SHARED:])
            self.horizons[key] = horizon_of(patients, years, self.seed)
        return self.horizons[key]


def _mean(repeats: list[dict[str, Estimate]]) -> dict[str, Estimate]:
    return {metric: mean_estimate([found[metric] for found in repeats]) for metric in repeats[0]}


def _counts(patients: pd.DataFrame) -> dict[str, Estimate]:
    counts = {
        "patients": len(patients),
        "events": patients["event" if has_times(patients) else "label"].sum(),
        "high_risk": (patients["risk"] == "high").sum(),
        "undefined_risk": (patients["risk"] == "undefined").sum(),
    }
    if "competing" in patients:
        counts["competing_events"] = patients["competing"].sum()
    return {name: Estimate(float(count)) for name, count in counts.items()}


def _uno(pairs: Concordance, patients: pd.DataFrame, years: float) -> Estimate:
    once = patients.drop_duplicates("sample")
    if not (horizon := Horizon(outcome_of(once), years, resamples=0)).informative:
        return Estimate(note=NEEDS_BOTH)
    weights = horizon.pair_weights[pd.Index(once["sample"]).get_indexer(patients["sample"])]
    return pairs.weighted(weights).estimate(patients["score"])


def _gain(ours: pd.DataFrame, theirs: pd.DataFrame) -> Estimate:
    found = paired_difference(concordance(ours), ours["score"].to_numpy(), theirs["score"].to_numpy())
    return Estimate(found.difference, found.low, found.high)


def _calls(patients: pd.DataFrame) -> dict[str, Estimate]:
    labelled = patients[patients["label"].notna()]
    found = classification(labelled["label"].to_numpy() == 1, labelled["risk"].to_numpy())
    return _allowing_for_folds(found, patients)


def _at_horizon(patients: pd.DataFrame, horizon: Horizon) -> dict[str, Estimate]:
    found = {"auc": horizon.auc(pooled_ranks(patients))}
    if has_times(patients):
        weights = batch_weights(patients)
        for risk in ("low", "high"):
            group = (patients["risk"] == risk).to_numpy() * (1 if weights is None else weights)
            found[f"survival_{risk}_risk"] = horizon.survival(group)
            if "competing" in patients:
                found[f"incidence_{risk}_risk"] = horizon.incidence(group)
    integrated = ["integrated_brier"] * (CURVE in patients and has_times(patients))
    if isinstance(chances := predicted_risk(patients, horizon.years), str):
        absent = Estimate(note=chances if horizon.informative else NEEDS_BOTH)
        found |= dict.fromkeys([*ABSOLUTE_RISKS, *integrated], absent)
    elif chances is not None:
        found |= horizon.absolute_risks(chances)
        found |= {name: horizon.integrated_brier(partial(risks_by_time, patients)) for name in integrated}
    return _allowing_for_folds(found, patients)


def _allowing_for_folds(found: dict[str, Estimate], patients: pd.DataFrame) -> dict[str, Estimate]:
    if not is_cross_validated(patients):
        return found
    bounds = {"calibration_slope": (-np.inf, np.inf)}
    return {
        name: widened(estimate, name == "observed_over_expected", bounds.get(name, (0, 1)))
        for name, estimate in found.items()
    }
