"""From a score to a chance of surviving and, with competing events, to the cumulative incidence.

A score's slope on its own training patients is far too steep, so it is fitted to their scores from an inner
cross-validation.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from genewinnow.stats.absolute_risk import AbsoluteRisk, Baseline, Cause
from genewinnow.stats.intervals import log_log_limits
from genewinnow.stats.outcome import Outcome

INNER_FOLDS = 5
USUAL_PERCENTILES = (1, 99)
PATIENTS_AT_ONCE = 2000
SURVIVAL, INCIDENCE = "survival", "incidence"


@dataclass(frozen=True)
class Scale:
    """Puts the scores of different fits on one scale, and tames a formula's extreme values."""

    low: float
    high: float
    centre: float
    spread: float

    @classmethod
    def of(cls, training_scores: np.ndarray) -> Self:
        finite = training_scores[np.isfinite(training_scores)]
        low, high = np.percentile(finite, USUAL_PERCENTILES) if len(finite) else (0.0, 0.0)
        usual = np.clip(finite, low, high) if high > low else np.array([low])
        return cls(float(low), float(high), float(usual.mean()), float(usual.std()) or 1.0)

    def __call__(self, scores: ArrayLike) -> np.ndarray:
        """An undefined score counts as average."""
        return np.nan_to_num((np.clip(scores, self.low, self.high) - self.centre) / self.spread)


@dataclass(frozen=True)
class Errors:
    """What the intervals need of a Cox model. The tuples are those of a `Baseline`, at the curve's times."""

    slope_variance: float
    variances: tuple[float, ...]
    drifts: tuple[float, ...]


@dataclass(frozen=True)
class Competing:
    """The competing events' cumulative hazard is hazard(t) · exp(slope · scaled score + Σ weight · term).

    A model with clinical terms weighs them anew, as age drives other deaths more than its score says.
    """

    slope: float
    hazards: tuple[float, ...]  # at the curve's times
    weights: tuple[float, ...] = ()  # of the model's clinical terms, in their order
    errors: Errors | None = None

    def cause(self, scaled: np.ndarray, offset: np.ndarray) -> Cause:
        log_hazard = self.slope * scaled + offset
        return _cause(self.hazards, self.errors, log_hazard, log_hazard if self.weights else scaled)


@dataclass(frozen=True)
class SurvivalCurve:
    """The event's cumulative hazard at time t is hazard(t) · exp(slope · scaled score).

    The slope is fitted within strata. The baseline hazard is one for them all, as a new patient is in none.
    With two classes there are no times, and the chance of the good class is 1 − expit(intercept + slope · …).
    """

    scale: Scale
    slope: float
    intercept: float = 0.0
    times: tuple[float, ...] = ()  # the last is the end of the training patients' follow-up
    hazards: tuple[float, ...] = ()  # cumulative, from each time on
    errors: Errors | None = None  # files of formats 1 and 2 have none
    competing: Competing | None = None

    @property
    def needs_terms(self) -> bool:
        return bool(self.competing and self.competing.weights)

    def offset(self, terms: np.ndarray) -> np.ndarray:
        """What the clinical `terms` (× patients) add to the competing events' log hazard."""
        assert self.competing
        parts = (weight * term for weight, term in zip(self.competing.weights, terms, strict=True))
        return sum(parts, np.zeros(terms.shape[1]))  # term by term, so that no sum depends on the BLAS

    def chances(
        self,
        scores: ArrayLike,
        horizons: Sequence[float],
        offset: np.ndarray | None = None,
        intervals: bool = False,
    ) -> dict[str, np.ndarray]:
        """The columns `survival_T` and, with competing events, `incidence_T`; NaN beyond the follow-up.

        `intervals` adds `_low` and `_high` to each, if the curve holds its errors. They allow for the slope
        and the baseline, not for the choice of the genes. A curve that `needs_terms` needs their `offset`.
        """
        found = self._chances(scores, np.array(horizons, float), offset, intervals)
        return {
            chance_column(kind, years) + end: values[:, place]
            for place, years in enumerate(horizons)
            for (kind, end), values in found.items()
        }

    def survival(self, scores: ArrayLike, years: ArrayLike, offset: np.ndarray | None = None) -> np.ndarray:
        """The chance of being free of any event: patients, or patients × `years` if those are several."""
        return self._chances(scores, np.ravel(years), offset)[SURVIVAL, ""].reshape(-1, *np.shape(years))

    def risk(self, scores: ArrayLike, years: ArrayLike, offset: np.ndarray | None = None) -> np.ndarray:
        """The chance of the event itself, in the shape of `survival`."""
        if self.competing is None:
            return 1 - self.survival(scores, years)
        return self._chances(scores, np.ravel(years), offset)[INCIDENCE, ""].reshape(-1, *np.shape(years))

    @property
    def is_sound(self) -> bool:
        """Whether the numbers that a file gave can be a curve's."""
        numbers, rising, free = [*astuple(self.scale), self.intercept], [], [self.times]
        models: list[SurvivalCurve | Competing] = [self, self.competing] if self.competing else [self]
        for model in models:
            numbers += [model.slope, *(model.weights if isinstance(model, Competing) else ())]
            rising.append(model.hazards)
            if model.errors:
                numbers.append(model.errors.slope_variance)
                rising.append(model.errors.variances)
                free.append(model.errors.drifts)
        if any(len(steps) != len(self.times) for steps in rising + free):
            return False
        is_finite = np.isfinite([*numbers, *np.ravel(rising + free)]).all()
        is_rising = (np.diff(rising, prepend=0) >= 0).all() and (np.diff(self.times) >= 0).all()
        return bool(is_finite and is_rising and self.scale.spread > 0)

    def _chances(
        self, scores: ArrayLike, years: np.ndarray, offset: np.ndarray | None, intervals: bool = False
    ) -> dict[tuple[str, str], np.ndarray]:
        """By kind and ending of the column's name: patients × years."""
        scaled = self.scale(scores)
        if not self.times:
            good = np.exp(-np.logaddexp(0, self.intercept + self.slope * scaled))
            return {(SURVIVAL, ""): good[:, None] + 0 * years}
        assert offset is not None or not self.needs_terms
        offset = np.zeros(len(scaled)) if offset is None else offset
        columns = np.searchsorted(self.times, years, "right")
        blocks = np.array_split(np.arange(len(scaled)), 1 + len(scaled) // PATIENTS_AT_ONCE)
        parts = [self._at(scaled[who], offset[who], columns, intervals) for who in blocks]
        found = {key: np.vstack([part[key] for part in parts]) for key in parts[0]}
        unknown = (years > self.times[-1]) & (found[SURVIVAL, ""] > 0)
        return {key: np.where(unknown, np.nan, values) for key, values in found.items()}

    def _at(
        self, scaled: np.ndarray, offset: np.ndarray, columns: np.ndarray, intervals: bool
    ) -> dict[tuple[str, str], np.ndarray]:
        own = _cause(self.hazards, self.errors, self.slope * scaled, scaled)
        risk = AbsoluteRisk([own, self.competing.cause(scaled, offset)] if self.competing else [own])
        survival = risk.survival[:, columns]
        intervals &= bool(self.errors and len(columns))
        found = {(SURVIVAL, ""): survival}
        if intervals:
            low, high = log_log_limits(survival, np.transpose([risk.survival_error(at) for at in columns]))
            found |= {(SURVIVAL, "_low"): low, (SURVIVAL, "_high"): high}
        if self.competing:
            found[INCIDENCE, ""] = incidence = risk.incidence[:, columns]
        if self.competing and intervals:
            low, high = log_log_limits(
                1 - incidence, np.transpose([risk.incidence_error(at) for at in columns])
            )
            found |= {(INCIDENCE, "_low"): 1 - high, (INCIDENCE, "_high"): 1 - low}
        return found


def chance_column(kind: str, years: float) -> str:
    """`kind` is SURVIVAL or INCIDENCE."""
    return f"{kind}_{years:g}"


def _cause(
    hazards: tuple[float, ...], errors: Errors | None, log_hazard: np.ndarray, covariate: np.ndarray
) -> Cause:
    errors = errors or Errors(0.0, (0.0,) * len(hazards), (0.0,) * len(hazards))
    baseline = Baseline(*np.array([hazards, errors.variances, errors.drifts]))
    return Cause(baseline, errors.slope_variance, log_hazard, covariate)


def inner_folds(outcome: Outcome, seed: int, count: int = INNER_FOLDS) -> list[np.ndarray]:
    """Whom each inner fold trains on, as a mask. A fold that would leave one kind of outcome is dropped."""
    assigned = outcome.assign_folds(count, np.random.default_rng([seed, count]))
    masks = (assigned != number for number in np.unique(assigned))
    return [mask for mask in masks if 0 < outcome.event[mask].sum() < mask.sum() + (outcome.time is not None)]


def cross_fit(
    outcome: Outcome,
    seed: int,
    scores_after: Callable[[np.ndarray], Mapping[str, np.ndarray]],
    folds: int = INNER_FOLDS,
) -> dict[str, np.ndarray]:
    """Each model's scaled score of each training patient, from a fit without them; 0 where there is none.

    `scores_after(mask)` fits the models to the masked patients, and gives their scores of all.
    """
    found: dict[str, np.ndarray] = {}
    for mask in inner_folds(outcome, seed, folds):
        for name, scores in scores_after(mask).items():
            found.setdefault(name, np.zeros(len(outcome)))[~mask] = Scale.of(scores[mask])(scores[~mask])
    return found
