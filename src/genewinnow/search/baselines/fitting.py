"""Fits every baseline and scores all samples with it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.curve import cross_fit, inner_folds
from genewinnow.search.baselines import classifiers, penalised
from genewinnow.search.baselines.training import Standardised, class_contrast
from genewinnow.search.objective import Objective, clinical_weights
from genewinnow.stats.likelihood import loss_of
from genewinnow.stats.outcome import Outcome
from genewinnow.wording import counted, listed

FEW, MANY = 8, 50


class Baseline(NamedTuple):
    model: str
    title: str
    description: str
    inputs: int
    score: np.ndarray  # of all samples; higher is worse
    threshold: float  # a score at or above it is high risk
    out_of_fold: np.ndarray  # of the training patients, from `cross_fit`


class _Fitted(NamedTuple):
    model: str
    title: str
    description: str
    inputs: int
    score: np.ndarray
    highest_low_risk: float | None = None  # by default, midway between the two sides' mean training scores


def fit_baselines(
    features: FeatureMatrix,
    training: np.ndarray,
    outcome: Outcome,
    objective: Objective,
    covariates: pd.DataFrame,
    size: int,
    seed: int,
) -> list[Baseline]:
    """`training` holds the columns of the patients in `outcome` and `objective`. `size` is the lasso's."""
    standardised, masks = Standardised.of(features.values, training), inner_folds(outcome, seed)
    linear = {
        "elastic_net": penalised.elastic_net(standardised.training, outcome, masks),
        "ridge": penalised.ridge(standardised.training, outcome, masks),
        "lasso": penalised.lasso(standardised.training, outcome, masks, size),
    }

    def others(mask: np.ndarray) -> list[_Fitted]:
        return [
            _majority(objective[mask].residuals > 0, len(features.samples)),
            *_clinical(covariates, training[mask], outcome[mask]),
            *_on_best_features(standardised, features.features, training, mask, objective[mask]),
        ]

    def scores_after(mask: np.ndarray) -> dict[str, np.ndarray]:
        fold = [np.array_equal(mask, other) for other in masks].index(True)
        reused = {model: fit.inner_scores[fold] for model, fit in linear.items()}
        return reused | {found.model: found.score[training] for found in others(mask)}

    fitted, out_of_fold = others(np.ones(len(training), bool)), cross_fit(outcome, seed, scores_after)
    after_clinical = 2 if len(covariates.columns) else 1
    fitted[after_clinical:after_clinical] = _penalised(linear, standardised, loss_of(outcome).name, size)
    baselines, midway = [], np.abs(class_contrast(objective)) / 2
    for found in fitted:
        cut = midway @ found.score[training] if found.highest_low_risk is None else found.highest_low_risk
        unseen = out_of_fold.get(found.model, np.zeros(len(training)))
        baselines.append(Baseline(*found[:5], float(cut) + 1e-9, unseen))
    return baselines


def _majority(poor: np.ndarray, samples: int) -> _Fitted:
    description = f"Calls everyone {'high' if poor.mean() > 0.5 else 'low'} risk."
    return _Fitted("majority", "the majority class", description, 0, np.full(samples, poor.mean()), 0.5)


def _clinical(covariates: pd.DataFrame, columns: np.ndarray, outcome: Outcome) -> Iterator[_Fitted]:
    if names := list(covariates.columns):
        values, title = covariates.to_numpy(float).T, f"clinical {loss_of(outcome).name} regression"
        score = clinical_weights(values[:, columns], outcome) @ values
        yield _Fitted("clinical", title, f"Uses {listed(names)}.", len(names), score)


def _penalised(
    fits: dict[str, penalised.Penalised], features: Standardised, kind: str, size: int
) -> Iterator[_Fitted]:
    for model, fit in fits.items():
        how = "tuned by inner cross-validation" if fit.inner_scores else "not tuned, for lack of patients"
        if model == "lasso":
            how = f"set to keep at most {size:,}, the size of the compact model"
        used = int(np.count_nonzero(fit.weights))
        description = f"Weights {used:,} of {counted(len(fit.weights), 'feature')}. Its penalty is {how}."
        title = f"{model.replace('_', '-')} {kind} regression"
        yield _Fitted(model, title, description, used, features.score(fit.weights))


def _on_the_best(count: int) -> str:
    return f"on the {counted(count, 'feature')} with the largest t statistic{'s' * (count > 1)}."


def _on_best_features(
    features: Standardised, names: pd.Index, training: np.ndarray, mask: np.ndarray, objective: Objective
) -> Iterator[_Fitted]:
    # On standardised features, the difference of the class means orders them as the t statistic does.
    contrast = class_contrast(objective)
    poor = objective.residuals > 0
    padded = np.zeros(len(mask), np.float32)
    padded[mask] = contrast
    rows = np.argsort(-np.abs(features.training @ padded), kind="stable")[:MANY]
    values = Standardised.of(features.values[rows], training[mask]).of_everyone()
    known = values[:, training[mask]]
    weights = classifiers.dlda_weights(known, contrast)
    best = f"{names[rows[0]]}, which has the largest t statistic."
    yield _Fitted("best_probe", "the best single feature", best, 1, np.sign(weights[0]) * values[0])

    for size in sorted({min(FEW, len(rows)), len(rows)}):
        description = f"Diagonal linear discriminant {_on_the_best(size)}"
        yield _Fitted(
            f"dlda_{size}", f"{size}-feature DLDA", description, size, weights[:size] @ values[:size]
        )

    on_best = _on_the_best(len(rows))
    vote = f"The vote of the nearest {classifiers.neighbour_count(len(poor))}, {on_best}"
    yield _Fitted(
        "knn", "kNN", vote, len(rows), classifiers.neighbour_votes(known, poor, values), poor.mean()
    )
    margins = classifiers.svm_scores(known, contrast, values)
    yield _Fitted("svm", "SVM", f"Linear, with balanced classes, {on_best}", len(rows), margins, 0.0)
