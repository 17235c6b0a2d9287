"""Who benefits from the treatment? By the headline score's risk groups and, if searched for, by `benefit`."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from genewinnow.config.search import BENEFIT
from genewinnow.data.arms import CONTROL, TREATED, Arms
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.signature import Signature
from genewinnow.stats.interaction import benefit_z, interaction
from genewinnow.stats.intervals import CV_WIDENING, Estimate, interval
from genewinnow.stats.permutation import LEVEL, NO, TOO_CLOSE, YES
from genewinnow.training.prepared import Prepared
from genewinnow.validation.evidence.treatment import CURVE_COLUMNS, curves, effects
from genewinnow.validation.patients import has_times, outcome_of
from genewinnow.validation.questions.answer import Answer
from genewinnow.validation.result import Result
from genewinnow.validation.scores import Scores
from genewinnow.validation.verdict import Finding
from genewinnow.wording import counted, p_value

RISK_GROUPS = {"low": "low risk", "high": "high risk"}
BENEFIT_GROUPS = {"low": "less benefit", "high": "more benefit"}
CAVEAT = "This shows benefit only if the treatment was randomised."


def answer(result: Result, data: Prepared) -> Answer:
    arms, evidence = data.arms, result.evidence
    assert arms
    everyone, clinical = evidence.once(), arms.beside(data.encoded)
    patients = everyone.assign(treated=arms.of_samples(everyone["sample"])).dropna(subset="treated")
    patients = patients.assign(group=patients["risk"].map(RISK_GROUPS))
    table, lines = _tables(evidence.headline, patients, RISK_GROUPS, clinical, result)

    fit = interaction(
        outcome_of(patients),
        patients["treated"].to_numpy(),
        patients["scaled_score"].to_numpy(),
        clinical.loc[patients["sample"]].to_numpy(float).T,
    )
    p, ratio = fit.p_value(-1), fit.ratio(-1)
    if math.isnan(p):
        claim = f"Whether the effect of {_against(arms)} differs with the risk score cannot be estimated"
    else:
        verb = "differs" if p <= LEVEL else "is not shown to differ"
        claim = f"The effect of {_against(arms)} {verb} with the risk score (interaction p {p_value(p)})"
    sentence = f"{claim}: {_in_groups(table, patients, clinical)}."
    test = {"interacts": bool(p <= LEVEL), "p": p}
    facts: dict[str, Any] = test | {
        "model": evidence.headline,
        "arms": arms.names,
        "patients": len(patients),
        "is_adjusted": bool(len(clinical.columns)),
        "risk_score": test | {"reason": sentence, "ratio": ratio.value, "low": ratio.low, "high": ratio.high},
    }
    method, warnings = _method(arms, patients, clinical), _warnings(arms, len(everyone) - len(patients))
    scores = _scores(evidence.headline, patients, "scaled_score")
    if result.settings.models.benefit:
        model = result.models[BENEFIT]
        scored = _by_benefit(result, data, model, patients)
        scores = pd.concat([_scores(BENEFIT, scored, "benefit_score"), scores], ignore_index=True)
        more = _tables(BENEFIT, scored, BENEFIT_GROUPS, clinical, result, result.settings.is_cv)
        table, lines = (
            pd.concat([own for own in both if len(own)] or both, ignore_index=True)
            for both in zip(more, (table, lines), strict=True)
        )
        sentence, found = _benefit_verdict(result, scored, clinical, _against(arms))
        sentence += f": {_in_groups(more[0], patients, clinical)}."
        facts |= found | _signature(result, data, model) | {"model": BENEFIT, "benefit_reason": sentence}
        method += " " + _benefit_method(found["permutations"], result.settings.is_cv)
    tables = {"treatment": table, "treatment_curves": lines, "treatment_scores": scores}
    return Answer(f"{sentence} {CAVEAT}", tables, method, facts, warnings)


def _by_benefit(result: Result, data: Prepared, model: Signature, patients: pd.DataFrame) -> pd.DataFrame:
    """With `benefit_score` and its `group`. Under a split, the final `model` has not seen the patients."""
    scores = result.evidence.benefit
    if scores is None:
        scores = Scores.by(data, {BENEFIT: model}).table
    else:
        scores = scores[scores["repeat"] == patients["repeat"].min()]
    by_sample = scores.set_index("sample").reindex(patients["sample"]).set_axis(patients.index)
    found = patients.assign(
        benefit_score=by_sample["scaled_score"], group=by_sample["risk"].map(BENEFIT_GROUPS)
    )
    return found.dropna(subset="group")


def _benefit_verdict(
    result: Result, patients: pd.DataFrame, clinical: pd.DataFrame, against: str
) -> tuple[str, dict[str, Any]]:
    """One-sided: that those whom the score picks do benefit more."""
    z, outcome = 0.0, outcome_of(patients)
    if outcome.event.any():
        known = np.vstack([clinical.loc[patients["sample"]].to_numpy(float).T, patients["scaled_score"]])
        z = benefit_z(outcome, patients["treated"].to_numpy(), patients["benefit_score"].to_numpy(), known)
    rough = Finding.of(float(ndtr(-z / (CV_WIDENING if result.settings.is_cv else 1))), patients)
    test = result.evidence.permuted.get(BENEFIT, rough)
    found, what = test.unless(not z > 0), f"who benefits more from {against}"
    claim = {
        YES: f"The benefit signature tells {what}",
        NO: f"No signature is shown to tell {what}",
        TOO_CLOSE: f"It is too close to call whether a signature tells {what}",
    }[found]
    facts = {"interacts": found == YES, "p": test.p, "answer": found, "permutations": test.permutations}
    return f"{claim} ({test})", facts


def _signature(result: Result, data: Prepared, model: Signature) -> dict[str, Any]:
    """Of the final model. Its inputs are centred on the training patients' means."""
    genes, features = result.known_features["gene"].dropna(), data.training.features.select(model.inputs)
    steps = FeatureMatrix(np.diag(features.values.std(axis=1)), features.features, features.features)
    inputs = [
        {"feature": name, "gene": genes.get(name), "ratio_per_sd": round(float(np.exp(-change)), 4)}
        for name, change in zip(model.inputs, model.score(steps), strict=True)
    ]
    return {"formula": model.formulas[0], "threshold": model.threshold, "inputs": inputs}


def _benefit_method(permutations: int, is_cv: bool) -> str:
    test = "a one-sided score test" + ", widened for the cross-validation" * is_cv
    if permutations:
        test = (
            f"a one-sided test against {counted(permutations, 'permutation')} of the treatment, each with "
            "a whole cross-validation. They were drawn as a model with no interaction makes likely (Berrett "
            "et al. 2020), which keeps the prognosis and the treatment's main effect"
        )
    return (
        "A signature of benefit was searched for in the training patients alone, by forward selection on the "
        "product of the centred treatment and the residual (Tian et al. 2014) of a regression on the "
        "treatment, any clinical columns, a ridge score of the genes and the clearly prognostic ones. "
        f"Patients were grouped at its training median. "
        f"Its interaction with the treatment in unseen patients had {test}."
    )


def _scores(model: str, patients: pd.DataFrame, column: str) -> pd.DataFrame:
    table = patients.assign(
        model=model, treated=patients["treated"].astype(int), scaled_score=patients[column]
    )
    return table[["sample", "model", "treated", "scaled_score", "group"]]


def _tables(
    model: str,
    patients: pd.DataFrame,
    groups: dict[str, str],
    clinical: pd.DataFrame,
    result: Result,
    is_searched: bool = False,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows, lines = [], []
    for group in groups.values():
        own, names = patients[patients["group"] == group], {"model": model, "group": group}
        if len(own):
            rows += [names | row for row in effects(own, clinical, result.settings.horizons, is_searched)]
            lines += [line.assign(**names)[CURVE_COLUMNS] for line in curves(own)]
    table = pd.DataFrame(rows) if rows else pd.DataFrame(columns=["model", "group"])
    return table, pd.concat(lines, ignore_index=True) if lines else pd.DataFrame(columns=CURVE_COLUMNS)


def _against(arms: Arms) -> str:
    return f"“{arms.names[TREATED]}” against “{arms.names[CONTROL]}”"


def _in_groups(table: pd.DataFrame, patients: pd.DataFrame, clinical: pd.DataFrame) -> str:
    ratios = [
        f"{interval(Estimate(row.adjusted_ratio, row.adjusted_low, row.adjusted_high))} "
        f"in the “{row.group}” group"
        for row in table.drop_duplicates("group").itertuples()
    ]
    kind = "adjusted " * bool(len(clinical.columns)) + ("hazard" if has_times(patients) else "odds")
    return f"its {kind} ratio is {' and '.join(ratios) or 'not estimable'}"


def _method(arms: Arms, patients: pd.DataFrame, clinical: pd.DataFrame) -> str:
    kind, risks = "logistic", "proportions"
    if has_times(patients):
        kind, risks = (
            ("cause-specific Cox", "Aalen-Johansen estimates")
            if "competing" in patients
            else ("Cox", "Kaplan-Meier estimates")
        )
    return (
        f"The effect of {_against(arms)} was studied in the {counted(len(patients), 'patient')} of either "
        "arm, each scored by a model that had not seen them. The interaction of the continuous risk score "
        f"with the treatment had a two-sided Wald test, in a {kind} regression on both"
        f"{' and the clinical columns' * bool(len(clinical.columns))}. The absolute benefit in a group is "
        f"the unadjusted difference of the arms' {risks}, with Newcombe's interval."
    )


def _warnings(arms: Arms, without: int) -> tuple[str, ...]:
    found = []
    if arms.is_assumed:
        found.append(
            f"“{arms.names[CONTROL]}” was taken for the control arm. If it is not, set cohort.control_value."
        )
    if without:
        found.append(f"The treatment's figures leave out {counted(without, 'patient')} of neither arm.")
    return tuple(found)
