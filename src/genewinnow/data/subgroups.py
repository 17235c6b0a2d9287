"""The levels of the clinical columns within which a model is judged."""

from collections.abc import Sequence

import pandas as pd

from genewinnow.data.cohort import Cohort
from genewinnow.errors import GenewinnowError

KEY = "evaluate.subgroups"


def levels_of(cohort: Cohort, names: Sequence[str]) -> pd.DataFrame:
    """By sample, as text. Numbers are cut at their median."""
    found = {}
    for name in names:
        is_age = name.casefold() in ("age", cohort.summary["columns"].get("age", "").casefold())
        if is_age and "age" in cohort.clinical:
            column = cohort.covariates([], KEY)["age"]
        else:
            column = cohort.covariates([name], KEY).iloc[:, -1]
        if column.dtype != object:
            cut = min(column.median(), column[column < column.max()].max())
            column = (column > cut).map({False: f"≤ {cut:.4g}", True: f"> {cut:.4g}"}).where(column.notna())
        if column.nunique() < 2:
            raise GenewinnowError(f"{KEY}: '{name}' is the same for all patients. Remove it from the list.")
        found[name] = column
    return pd.DataFrame(found)
