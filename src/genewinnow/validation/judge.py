"""From the folds' scores to the evidence and the verdict."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.config.questions import asked
from genewinnow.config.search import BENEFIT, CLINICAL, COMBINED, WITHOUT_GP
from genewinnow.data.cohort import STUDIES
from genewinnow.data.merging import dropped_columns
from genewinnow.progress import log
from genewinnow.training.prepared import Prepared
from genewinnow.validation import permutation
from genewinnow.validation.evidence import horizons, resampling
from genewinnow.validation.evidence.characteristics import characteristics
from genewinnow.validation.evidence.multivariable import regression_table
from genewinnow.validation.evidence.nomogram import axes_table
from genewinnow.validation.evidence.predictions import Evidence
from genewinnow.validation.evidence.ranking import ranked_table
from genewinnow.validation.evidence.studies import by_study
from genewinnow.validation.learning_curve import learning_curve
from genewinnow.validation.patients import with_outcomes
from genewinnow.validation.qualifications import qualifications
from genewinnow.validation.questions import (
    enrichment,
    gene_count,
    genes,
    given,
    prior,
    size,
    subgroups,
    treatment,
)
from genewinnow.validation.result import Result
from genewinnow.validation.run import FoldResult, random_c_indices, random_table
from genewinnow.validation.scores import Scores
from genewinnow.validation.verdict import Finding


def judge(
    result: Result,
    data: Prepared,
    final: Scores,
    variants: pd.DataFrame,
    folds: Sequence[FoldResult],
    permuted: Sequence[pd.DataFrame],
) -> None:
    """Adds the evidence to a result that has its settings, folds, models and baselines.

    `final` has the scores by the final models and baselines, which `data` trained, and `variants` those by
    their variants. `folds` come in the order of their repeats, and `permuted` has the tables of `permute`.
    """
    settings, headline = result.settings, result.settings.models.headline
    fitted = final.predictions(settings.horizons)
    sets = fitted["sample"].map(result.split.set_index("sample")["set"]).fillna("excluded")
    result.predictions = fitted[fitted["model"].isin(result.models)].reset_index(drop=True)
    result.predictions.insert(1, "set", sets[fitted["model"].isin(result.models)].to_numpy())
    if settings.is_cv:
        tested, variants = _tested(result, folds), _in_folds(result, [fold.variants for fold in folds])
        is_benefit = (tested["model"] == BENEFIT) & settings.models.benefit
        result.out_of_fold, benefit = tested[~is_benefit].reset_index(drop=True), tested[is_benefit]
        random = np.nanmean([fold.random for fold in folds], axis=0)
        if settings.evaluate.learning_curve:
            result.learning_curve = learning_curve(variants, result.split)
    else:  # the split is one fold, and its models are the final ones
        own = result.folds.query("repeat == 0")[["sample", "repeat", "fold"]]
        result.out_of_fold, variants = fitted[fitted["sample"].isin(own["sample"])], own.merge(variants)
        count, benefit = settings.evaluate.random_signatures, None
        random = random_c_indices(data, result.evidence.once(), result.models[headline], count)
        if folds:
            tested = with_outcomes(_tested(result, folds), result.split)
            result.repeats = resampling.repeats_table(tested)
            result.repeats_summary = resampling.spread(result.repeats)
    result.random_signatures = random_table(random)
    if folds:
        chosen = [fold.chosen for fold in folds[not settings.is_cv :]]
        symbols = result.known_features["gene"]
        result.stability = resampling.stability(chosen, result.models["compact"], headline, symbols)
    tests = _permutation_tests(result, permuted) if permuted else {}

    titles = {row["model"]: row["title"] for row in result.baselines["baselines"]}
    for name in titles.keys() & result.models.keys():
        log.warning("evaluate.given.%s takes the place of the baseline of that name.", name)
        del titles[name]
    result.evidence = Evidence(
        result.split,
        fitted,
        result.out_of_fold,
        headline,
        titles,
        data.encoded,
        settings.horizons,
        settings.seed,
        tests,
        sources=[fold.scores for fold in folds] if settings.is_cv else [final],
        benefit=benefit,
        variants=variants,
    )
    for part, evidence in EVIDENCE.items():
        setattr(result, part, evidence(result, data))
    result.verdict["questions"] = [question.name for question in asked(settings)]
    for name in result.verdict["questions"]:
        answer = ANSWERS[name](result, data)
        result.verdict[name] = {"reason": answer.sentence, **answer.facts, "method": answer.method}
        result.verdict["warnings"] += answer.warnings
        for part, table in answer.tables.items():
            setattr(result, part, table)


def _permutation_tests(result: Result, permuted: Sequence[pd.DataFrame]) -> dict[str, Finding]:
    """Those that a verdict rests on. The result's tables hold the ones of the outcomes."""
    result.permutations = permutation.numbered([own[own["metric"] != BENEFIT] for own in permuted])
    result.permutation_test = permutation.summarise(result.permutations)
    rows = permutation.summarise(pd.concat(permuted)).itertuples() if result.settings.is_cv else ()
    return {row.metric: Finding(row.p, row.answer, row.as_good, row.permutations) for row in rows}


def _tested(result: Result, folds: Sequence[FoldResult]) -> pd.DataFrame:
    return _in_folds(result, [fold.scores.predictions(result.settings.horizons) for fold in folds])


def _in_folds(result: Result, tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The folds' tables of their test patients as one, with each row's repeat and fold."""
    repeats = result.settings.sampling.searched_repeats
    parts = [
        own.assign(repeat=repeats[place * len(repeats) // len(tables)]) for place, own in enumerate(tables)
    ]
    return result.folds[["sample", "repeat", "fold"]].merge(pd.concat(parts), on=["sample", "repeat"])


def _verdict(result: Result, data: Prepared) -> dict[str, Any]:
    about_random = {"size": len(result.models[result.evidence.headline].inputs)}
    if data.candidates and data.learning.random_sets:
        about_random["set_size"] = len(data.searched.features)
    verdict = result.evidence.verdict(result.random_signatures["c_index"], about_random)
    verdict["warnings"] += qualifications(result, data)
    log.info("%s %s", verdict["reason"], verdict["baselines_reason"])
    for warning in verdict["warnings"]:
        log.warning("%s", warning)
    of_gp = result.evidence.gain_over(WITHOUT_GP)
    return verdict | {"gp": of_gp and of_gp._asdict(), "simulated": result.settings.simulated}


def _patients(result: Result, data: Prepared) -> pd.DataFrame:
    evidence = result.evidence
    training = None if result.settings.is_cv else evidence.patients(evidence.headline, "train")
    return characteristics(evidence.once(), training, data.clinical, result.classes)


def _compared(result: Result, data: Prepared) -> dict[str, pd.DataFrame]:
    names = [result.evidence.headline, *[CLINICAL, COMBINED] * bool(len(data.covariates))]
    return {name: result.evidence.once(name) for name in names}


def _filled(data: Prepared) -> pd.DataFrame:
    return data.encoding[0].filled(data.clinical.reindex(data.features.samples))


def _cox(result: Result, data: Prepared) -> pd.DataFrame:
    evidence = result.evidence
    return regression_table(evidence.once(), evidence.headline, _filled(data))


def _nomogram(result: Result, data: Prepared) -> pd.DataFrame:
    headline, trained = result.evidence.headline, result.predictions["sample"].isin(data.trained_on["sample"])
    scores = result.predictions[trained].pivot(index="sample", columns="model", values="score")
    model = result.models.get(COMBINED, result.models[headline])
    return axes_table(
        scores, model, headline, _filled(data), result.settings.horizons, result.classes["poor"], data.encoded
    )


def _risk_scores(result: Result, data: Prepared) -> pd.DataFrame:
    headline = result.models[result.evidence.headline]
    shown = result.models["compact"] if headline.is_vote else headline
    return ranked_table(result.evidence.once(), data.features.select(shown.inputs))


def _studies(result: Result, data: Prepared) -> pd.DataFrame | None:
    studies = list(result.cohort.summary.get(STUDIES, ()))
    return by_study(result.out_of_fold, result.split, studies) if studies else None


def _studies_summary(result: Result, data: Prepared) -> dict[str, Any] | None:
    if STUDIES not in result.cohort.summary:
        return None
    left_out = bool((result.folds.groupby(["repeat", "cohort"])["fold"].nunique() == 1).all())
    return {
        "left_out": left_out,
        "notes": dropped_columns(result.cohort, data.learning.clinical, data.fold.training),
    }


# By the part of the result that each gives. A new kind of evidence is one more.
EVIDENCE: dict[str, Callable[[Result, Prepared], Any]] = {
    "metrics": lambda result, _: result.evidence.metrics,
    "comparisons": lambda result, _: result.evidence.comparisons,
    "patients": _patients,
    "calibration": lambda result, _: horizons.calibration_table(
        result.evidence.once(), result.settings.horizons, result.settings.seed
    ),
    "roc": lambda result, data: horizons.roc_table(_compared(result, data), result.settings.horizons),
    "decision_curve": lambda result, data: horizons.decision_table(
        _compared(result, data), result.settings.horizons
    ),
    "cox": _cox,
    "nomogram": _nomogram,
    "risk_scores": _risk_scores,
    "studies": _studies,
    "studies_summary": _studies_summary,
    "verdict": _verdict,
}
ANSWERS = {
    "genes": genes.answer,
    "gene_count": gene_count.answer,
    "prior": prior.answer,
    "given": given.answer,
    "subgroups": subgroups.answer,
    "treatment": treatment.answer,
    "enrichment": enrichment.answer,
    "size": size.answer,
}
