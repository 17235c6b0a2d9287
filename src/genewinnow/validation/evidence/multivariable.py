"""The headline score beside the clinical columns, in unseen patients: the Cox table."""

from typing import Any

import numpy as np
import pandas as pd

from genewinnow.stats.cox import Regression
from genewinnow.stats.intervals import CV_WIDENING, Estimate, widened
from genewinnow.stats.outcome import Outcome
from genewinnow.validation.patients import has_times, is_cross_validated

WHOLE_MODEL = "all terms"


def terms_of(column: pd.Series) -> dict[str, np.ndarray]:
    """By what each term's ratio compares."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        spread = column.std() if column.nunique() > 1 else 1.0
        shown = np.format_float_positional(spread, 3, fractional=False, trim="-")
        return {f"per SD of {shown}": column.to_numpy(float) / spread}
    reference, *others = column.cat.remove_unused_categories().cat.categories
    return {f"{level} against {reference}": (column == level).to_numpy(float) for level in sorted(others)}


def regression_table(patients: pd.DataFrame, model: str, clinical: pd.DataFrame) -> pd.DataFrame:
    """Each variable's ratios with all the others and alone. `clinical` is from `Encoder.filled`."""
    outcome, is_cv = Outcome.of(patients), is_cross_validated(patients)
    variables = [(f"{model} score", {"per SD": next(iter(terms_of(patients["scaled_score"]).values()))})]
    variables += [(name, terms_of(column)) for name, column in clinical.loc[patients["sample"]].items()]
    together = Regression(outcome, np.array([term for _, terms in variables for term in terms.values()]))
    rows: list[dict[str, Any]] = []
    for name, terms in filter(lambda variable: variable[1], variables):
        alone, first = Regression(outcome, np.array(list(terms.values()))), len(rows)
        check = together.proportional_hazards(range(first, first + len(terms))).value
        is_refitted = is_cv and not rows
        for place, level in enumerate(terms):
            ratio, p = _ratio(together, first + place, is_refitted)
            single, single_p = _ratio(alone, place, is_refitted)
            rows.append(
                {"variable": name, "level": level, "ratio": ratio.value, "low": ratio.low, "high": ratio.high}
                | {"p": p, "test": "Wald", "proportional_hazards_p": check, "alone_ratio": single.value}
                | {
                    "alone_low": single.low,
                    "alone_high": single.high,
                    "alone_p": single_p,
                    "note": ratio.note,
                }
            )
    if len(rows) > 1 and has_times(patients):
        check = together.proportional_hazards(range(len(rows))).value
        rows.append({"variable": WHOLE_MODEL, "proportional_hazards_p": check})
    return pd.DataFrame(rows)


def _ratio(fit: Regression, term: int, is_refitted: bool) -> tuple[Estimate, float]:
    """A score that was refitted in each fold varies more than the regression knows."""
    if is_refitted:
        return widened(fit.ratio(term), is_ratio=True), fit.p_value(term, CV_WIDENING)
    return fit.ratio(term), fit.p_value(term)
