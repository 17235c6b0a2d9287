"""How even the two halves of a split are."""

import numpy as np
import pandas as pd


def design_matrix(covariates: pd.DataFrame) -> np.ndarray:
    """Centred columns whose sums over the training half are 0 when the halves are even."""
    columns = []
    for _, column in covariates.items():
        if column.dtype == object:
            columns += [2.0 * (column == level) for level in sorted(column.dropna().unique())]
        elif column.nunique() > 1:  # ranks too, or one outlier would decide
            columns += [(part - part.mean()).fillna(0) / part.std() for part in (column, column.rank())]
        columns.append(column.isna())
    matrix = np.array(columns, float).reshape(-1, len(covariates)).T
    return matrix - matrix.mean(axis=0)


def balance_table(split: pd.DataFrame, covariates: pd.DataFrame) -> pd.DataFrame:
    """Counts and means of each half, with their difference in standard deviations."""
    labelled = split[split["set"] != "excluded"].set_index("sample")
    train = labelled["set"] == "train"
    variables = [("outcome", labelled["label"].map({1: "poor", 0: "good"}))]
    rows: list[tuple[object, ...]] = [("patients", "count", train.sum(), (~train).sum(), np.nan)]
    for name, column in [*variables, *covariates.reindex(labelled.index).items()]:
        if column.dtype == object:
            levels = {level: column == level for level in sorted(column.dropna().unique())}
        else:
            levels = {}
            for statistic in ("mean", "median", "min", "max"):
                difference = _difference(column, train) if statistic == "mean" else np.nan
                rows.append(
                    (name, statistic, *(column[half].agg(statistic) for half in (train, ~train)), difference)
                )
        for level, has in (levels | ({"missing": column.isna()} if column.isna().any() else {})).items():
            rows.append((name, level, has[train].sum(), has[~train].sum(), _difference(has, train)))
    table = pd.DataFrame(rows, columns=["variable", "level", "train", "verify", "standardised_difference"])
    for name in table.columns[2:]:  # counts show no decimals, and adding 0 turns -0 into 0
        table[name] = (table[name].round(3) + 0.0).map("{:g}".format, na_action="ignore")
    return table


def _difference(values: pd.Series, train: pd.Series) -> float:
    spread = values.std()
    return (values[train].mean() - values[~train].mean()) / spread if spread > 0 else 0.0
