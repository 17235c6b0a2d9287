"""The funnel, the models and their genes."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from genewinnow.model.signature import Signature
from genewinnow.report.figures.resampling import with_genes
from genewinnow.validation.result import Result
from genewinnow.wording import listed

MOST_WINNOWED, MOST_OF_A_VOTE, MOST_NAMED = 20, 10, 12
TERMS = {
    "curve": "{} acts along a curve, such as a U-shape or a threshold",
    "pair": "{} act together, as a product or a ratio",
    "triple": "{} act together, as a product of three",
}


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
    remarks: dict[str, list[str]] = {}
    for name, model in models.items():
        inputs = annotation.reindex(model.inputs)
        kinds = {
            "Mismatch probes, which are made not to measure their probe set's gene": inputs["probe_type"]
            == "mm",
            "Inputs with no known gene": inputs["gene"].isna() & annotation["gene"].notna().any(),
        }
        remarks[name] = []
        for kind, are in kinds.items():
            if model.is_vote or are.sum() > MOST_NAMED:
                remarks[name] += [f"{kind}: {are.sum():,} of {len(are):,}."] * bool(are.any())
            elif are.any():
                remarks[name].append(f"{kind}: {listed(list(are.index[are]))}.")
    return remarks


def terms(model: Signature, genes: pd.Series) -> list[dict[str, Any]]:
    """Its non-linear terms, each with its `words`. Earlier models name only their interacting pairs."""
    pairs = [{"kind": "pair", "inputs": pair} for pair in model.details.get("interacting_pairs", ())]
    found = []
    for term in (own for own in model.details.get("terms", pairs) if set(own["inputs"]) <= set(model.inputs)):
        inputs = pd.DataFrame(
            {"feature": term["inputs"], "gene": map(genes.get, term["inputs"])}, dtype=object
        )
        found.append(term | {"words": TERMS[term["kind"]].format(listed(with_genes(inputs).tolist()))})
    return found


def _annotated(result: Result, features: list[str]) -> pd.DataFrame:
    table = result.known_features.reindex(pd.Index(features, name="feature").unique()).dropna(
        axis=1, how="all"
    )
    if "gene" in table and (table["gene"] == table.index).all():
        table = table.drop(columns="gene")
    return table.reset_index().rename(columns={"probe_number": "probe", "probe_type": "PM/MM"})
