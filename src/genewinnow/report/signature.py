"""The funnel, the models and their genes."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from genewinnow.model.signature import Signature
from genewinnow.validation.result import Result
from genewinnow.wording import listed

MOST_WINNOWED, MOST_OF_A_VOTE = 20, 10


def funnel(result: Result, model: Signature) -> list[dict[str, Any]]:
    """The stages that lead to the model's inputs, with the width of each bar on a log scale."""
    passes = [*result.funnel.to_numpy(), (f"in the {model.name} formula", len(model.inputs))]
    stages = [{"stage": stage, "features": count} for stage, count in model.details.get("funnel", passes)]
    return [
        row | {"width": math.log1p(row["features"]) / math.log1p(stages[0]["features"])} for row in stages
    ]


def genes(result: Result, models: Mapping[str, Signature]) -> pd.DataFrame:
    """The formulas' inputs, after a headline vote's favourites, with their annotation and stability."""
    formulas = {name: model.inputs for name, model in models.items() if not model.is_vote}
    headline = next(iter(models.values()))
    favourites = headline.vote.most_used(MOST_OF_A_VOTE) if headline.is_vote else []
    table = _annotated(result, [*favourites, *(name for inputs in formulas.values() for name in inputs)])
    users = {headline.name: favourites} | formulas
    table["used by"] = [", ".join(name for name in users if it in users[name]) for it in table["feature"]]
    if result.settings.is_cv:
        folds = result.stability.set_index("feature")["folds"]
        table["folds whose compact model uses it"] = folds.reindex(table["feature"], fill_value=0).to_numpy()
    return table


def winnowed(result: Result) -> pd.DataFrame:
    """The most used of the features that the last pass kept."""
    table = _annotated(result, result.kept["feature"].tolist()[:MOST_WINNOWED])
    for number in sorted(result.usage, key=int):
        uses = result.usage[number].set_index("feature")["uses"]
        table[f"uses in pass {number}"] = uses.reindex(table["feature"], fill_value=0).to_numpy()
    return table


def input_remarks(annotation: pd.DataFrame, models: Mapping[str, Signature]) -> dict[str, list[str]]:
    """For each model, sentences on inputs that a reader could mistake for a gene's expression."""
    remarks = {}
    for name, model in models.items():
        inputs = annotation.reindex(model.inputs)
        kinds = {
            "Mismatch probes, which are made not to measure their probe set's gene": inputs["probe_type"]
            == "mm",
            "Inputs with no known gene": inputs["gene"].isna() & annotation["gene"].notna().any(),
        }
        remarks[name] = [
            f"{kind}: {f'{are.sum():,} of {len(are):,}' if model.is_vote else listed(list(are.index[are]))}."
            for kind, are in kinds.items()
            if are.any()
        ]
    return remarks


def _annotated(result: Result, features: list[str]) -> pd.DataFrame:
    table = result.known_features.reindex(pd.Index(features, name="feature").unique()).dropna(
        axis=1, how="all"
    )
    if "gene" in table and (table["gene"] == table.index).all():
        table = table.drop(columns="gene")
    return table.reset_index().rename(columns={"probe_number": "probe", "probe_type": "PM/MM"})
