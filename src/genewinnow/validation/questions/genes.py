"""Which genes make the signature, and which way each goes on its own."""

import numpy as np
import pandas as pd

from genewinnow.stats.cox import Regression
from genewinnow.training.prepared import Prepared
from genewinnow.validation.evidence.ranking import patient_columns
from genewinnow.validation.patients import has_times, outcome_of
from genewinnow.validation.questions.answer import Answer
from genewinnow.validation.result import Result
from genewinnow.wording import listed

MOST_NAMED = 8


def answer(result: Result, data: Prepared) -> Answer:
    patients, ranked = result.evidence.once(), result.risk_scores
    values = (
        ranked.iloc[:, len(patient_columns(ranked)) :].set_axis(ranked.iloc[:, 0]).loc[patients["sample"]]
    )
    rows, outcome = [], outcome_of(patients)
    for feature, column in values.items():
        fit = Regression(outcome, np.nan_to_num(column.to_numpy(float))[None])
        rows.append((feature, result.known_features["gene"].get(feature), *fit.ratio(0)[:3], fit.p_value(0)))
    table = pd.DataFrame(rows, columns=["feature", "gene", "hazard_ratio", "low", "high", "p"])
    table = table.sort_values("hazard_ratio", ascending=False, kind="stable", ignore_index=True)
    headline = result.evidence.headline
    shown = result.models["compact" if result.models[headline].is_vote else headline]
    # A ratio does not describe a U-shape or an interaction.
    is_bent = table["feature"].isin(
        [name for term in shown.details.get("terms", ()) for name in term["inputs"]]
    )
    names, sides = table["gene"].where(table["gene"].notna(), table["feature"]), []
    for side, own in (("worse", table["hazard_ratio"] > 1), ("better", table["hazard_ratio"] < 1)):
        if (own & ~is_bent).any():
            sides.append(f"a {side} outcome when high ({_named(names, own & ~is_bent)})")
    noun, go, act = ("gene", "goes", "acts") if len(table) == 1 else ("genes", "go", "act")
    claims = [f"{go} with {', and '.join(sides)}"] * bool(sides)
    claims += [f"{act} non-linearly ({_named(names, is_bent)})"] * bool(is_bent.any())
    sentence = f"In these patients, the {shown.name} model's {noun} {', or '.join(claims)}."
    if not claims:
        sentence = "No input has a ratio of its own."
    elif not result.verdict["signal"]:
        sentence = f"With no clear signal, the genes may be chance. {sentence}"
    method = (
        f"Each gene's own {'hazard' if has_times(patients) else 'odds'} ratio is per standard deviation"
        f"{', in the patients on whom it was chosen, and so overstates it' * result.settings.is_cv}."
    )
    return Answer(sentence, {"gene_ratios": table}, method)


def _named(names: pd.Series, chosen: pd.Series) -> str:
    genes = list(names[chosen].unique())
    return listed(genes) if names.nunique() <= MOST_NAMED else f"{len(genes)} of them"
