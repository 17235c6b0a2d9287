"""Were there enough patients to learn from, and how many would a validation need?"""

import math

import numpy as np
import pandas as pd

from genewinnow.stats.cox import Regression
from genewinnow.stats.intervals import Z
from genewinnow.stats.sample_size import ONE_SIDED, patients_for
from genewinnow.training.prepared import Prepared
from genewinnow.validation.patients import concordance, outcome_of
from genewinnow.validation.questions.answer import Answer
from genewinnow.validation.result import Result

C_INDEX_MARGIN, RELATIVE_MARGIN = 0.05, 0.2
CLEAR_RISE = 0.02


def answer(result: Result, data: Prepared) -> Answer:
    found, curve = result.verdict["c_index"], result.learning_curve
    table = validation_size(result.evidence.once(), found["value"], found["low"])
    if result.models[result.evidence.headline].curve is None:
        table = table[:-2]  # the aims of calibration
    sentences, method = [], "Validation sizes scale this cohort's standard errors by the number of patients."
    if curve is not None and len(curve) > 2 and result.verdict["signal"]:
        half, whole = curve.iloc[-3], curve.iloc[-1]
        rise = whole["c_index"] - half["c_index"]
        trend = ", so more may help" if rise >= CLEAR_RISE else ""
        sentences.append(
            f"From {half['patients']:,.0f} training patients to {whole['patients']:,.0f}, a small search's "
            f"C-index goes from {half['c_index']:.2f} to {whole['c_index']:.2f}{trend}."
        )
    if curve is not None:
        method = (
            f"A learning curve repeated a small search on parts of each fold's training patients. {method}"
        )
    precise = table.iloc[0]
    if math.isnan(precise["patients"]):
        sentences.append("The size of a validation cannot be worked out from these patients.")
    else:
        sentences.append(
            f"To know the C-index within ±{C_INDEX_MARGIN}, a validation needs about "
            f"{precise['patients']:,.0f} such patients ({precise['events']:,.0f} events)."
        )
    return Answer(" ".join(sentences), {"validation_size": table}, method)


def validation_size(patients: pd.DataFrame, c_index: float, lowest: float) -> pd.DataFrame:
    """aim, patients, events: for a fixed model, in a cohort with this one's follow-up and share of events."""
    fixed = patients.drop(columns=["repeat", "fold"], errors="ignore")
    outcome, score = outcome_of(fixed), fixed["scaled_score"].to_numpy(float)
    error, share = float(np.linalg.norm(concordance(fixed).influence(score))), outcome.event.mean()
    fit = Regression(outcome, score[None])
    # Each is a standard error in these patients, and the one that the aim needs.
    aims = {f"the C-index within ±{C_INDEX_MARGIN}": (error, C_INDEX_MARGIN / Z)}
    for value, what in ((c_index, "as estimated"), (lowest, "its lower limit")):
        aims[f"80% power to show a signal, if the C-index is {value:.2f}, {what}"] = (
            error,
            (value - 0.5) / ONE_SIDED,
        )
    of_events = math.sqrt((1 - share) / max(outcome.event.sum(), 1))
    aims["observed over expected within ±20%"] = of_events, math.log1p(RELATIVE_MARGIN) / Z
    aims["the calibration slope within ±0.2"] = fit.errors[0], fit.weights[0] * RELATIVE_MARGIN / Z
    sizes = np.array([patients_for(own, len(outcome), wanted) for own, wanted in aims.values()])
    return pd.DataFrame({"aim": list(aims), "patients": sizes, "events": np.ceil(sizes * share)})
