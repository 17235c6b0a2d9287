"""What the folds show: the stability of the genes, and the spread of a split's repeats."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genewinnow.config.search import MODEL_NAMES
from genewinnow.model.signature import Signature
from genewinnow.stats.classification import classification
from genewinnow.validation.patients import concordance


def stability(
    chosen: Sequence[pd.DataFrame], final: Signature, headline: str, genes: pd.Series
) -> pd.DataFrame:
    """`chosen` has each fold's table. `agreement` is the share of a feature's uses that have its sign."""
    picks = pd.concat(chosen, ignore_index=True)
    compact = picks[picks["by"] == "compact"]
    uses = compact.groupby("feature")["sign"]
    table = pd.DataFrame({"folds": uses.size(), "sign": np.sign(uses.sum())})
    agrees = compact["sign"] == compact["feature"].map(table["sign"])
    table["agreement"] = agrees.groupby(compact["feature"]).mean()
    table = table.reindex(
        table.index.union(final.inputs).union(picks["feature"][picks["by"] == "kept"].unique())
    )
    table = table.fillna({"folds": 0}).astype({"folds": int, "sign": "Int64"})
    table = table.assign(
        share=table["folds"] / len(chosen), in_final=table.index.isin(final.inputs).astype(int), gene=genes
    )
    for column, by in (("kept", "kept"), ("in_model", headline)):
        counts = picks["feature"][picks["by"] == by].value_counts()
        table[column] = counts.reindex(table.index, fill_value=0) / len(chosen)
    table = table.rename_axis("feature").reset_index()
    return table.sort_values(
        ["folds", "in_final", "feature"], ascending=[False, False, True], ignore_index=True
    )


def repeats_table(tested: pd.DataFrame) -> pd.DataFrame:
    """repeat, model, metric, value. `tested` has the predictions and outcomes of each repeat of a split."""
    rows = []
    for (repeat, model), own in tested[tested["model"].isin(MODEL_NAMES)].groupby(
        ["repeat", "model"], sort=False
    ):
        labelled = own[own["label"].notna()]
        calls = classification(labelled["label"].to_numpy() == 1, labelled["risk"].to_numpy())
        rows.append((repeat, model, "c_index", concordance(own).index(own["score"])))
        rows.append((repeat, model, "balanced_accuracy", calls["balanced_accuracy"].value))
    return pd.DataFrame(rows, columns=["repeat", "model", "metric", "value"]).sort_values(
        "repeat", kind="stable"
    )


def spread(repeats: pd.DataFrame) -> pd.DataFrame:
    """`low` and `high` hold the middle 95% of the repeats. Repeat 0 is the run's own split."""
    rows = []
    for (model, metric), values in repeats.set_index("repeat").groupby(["model", "metric"], sort=False)[
        "value"
    ]:
        rest = values.drop(0)
        rows.append(
            (model, metric, values[0], rest.mean(), rest.std(), *rest.quantile([0.025, 0.975]), len(rest))
        )
    return pd.DataFrame(rows, columns=["model", "metric", "observed", "mean", "sd", "low", "high", "repeats"])
