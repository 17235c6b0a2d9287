"""One fold of the cross-validation: the whole search and every baseline, tried on its test patients."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from genewinnow.backends import Backend
from genewinnow.config.search import MODEL_NAMES, Plan
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.evaluate.patients import concordance
from genewinnow.evaluate.prepared import PreparedFold
from genewinnow.evaluate.scores import Scores
from genewinnow.progress import log
from genewinnow.search.calibration import out_of_fold_scores, with_curves
from genewinnow.search.given import given_model
from genewinnow.search.passes import NothingKeptError
from genewinnow.search.search import search
from genewinnow.search.signature import Signature


class FoldResult(NamedTuple):
    scores: Scores  # of the test patients
    chosen: pd.DataFrame  # feature and sign, of the compact model
    random: np.ndarray  # the C-index of each random signature


def run_fold(
    prepared: PreparedFold,
    plan: Plan,
    headline: str,
    given: Mapping[str, str],
    randoms: int,
    backend: Backend,
) -> FoldResult:
    training, tested = prepared.training, prepared.fold.patients.query("set == 'test'")
    try:
        found = search(training.features, training.objective, plan, backend)
        models = found.signatures
        inner = out_of_fold_scores(training.features, training.objective, plan, backend, models, found.pairs)
    except NothingKeptError as error:
        log.warning("The search gave no model, so this fold counts as chance (0.5). %s", error)
        models = {name: Signature(name, ["0"]) for name in MODEL_NAMES}
        inner = dict.fromkeys(models, np.zeros(len(training.outcome)))
    models = with_curves(models, training.features, training.outcome, inner)
    if given:
        everything = prepared.features.select(samples=training.features.samples)
        models |= {
            name: given_model(name, text, everything, training.outcome) for name, text in given.items()
        }
    scores = prepared.scores(models, headline, inner[headline]).joined(
        prepared.baselines(plan.models.compact_inputs)[0]
    )
    pairs, places = concordance(tested), prepared.features.samples.get_indexer(tested["sample"])
    random = prepared.random_scores(max(len(models[headline].inputs), 1), randoms)[:, places]
    chosen = signs(models["compact"], training.features)
    return FoldResult(
        scores.only(tested["sample"]), chosen, np.array([pairs.index(score) for score in random])
    )


def signs(model: Signature, training: FeatureMatrix) -> pd.DataFrame:
    """1 if more of a feature raises an average patient's score, -1 if it lowers it, and else 0."""
    inputs = pd.Index(model.inputs)
    raised = np.diag(training.select(inputs).values.std(axis=1))
    up, down = (model.score(FeatureMatrix(step, inputs, inputs)) for step in (raised, -raised))
    return pd.DataFrame({"feature": inputs, "sign": np.sign(up - down).astype(int)})


def stability(chosen: pd.DataFrame, folds: int, final: Signature, genes: pd.Series) -> pd.DataFrame:
    """`chosen` joins all folds' tables. `agreement` is the share of a feature's uses that have its sign."""
    uses = chosen.groupby("feature")["sign"]
    table = pd.DataFrame({"folds": uses.size(), "sign": np.sign(uses.sum())})
    table["agreement"] = (
        (chosen["sign"] == chosen["feature"].map(table["sign"])).groupby(chosen["feature"]).mean()
    )
    table = (
        table.reindex(table.index.union(final.inputs))
        .fillna({"folds": 0})
        .astype({"folds": int, "sign": "Int64"})
    )
    table = table.assign(
        share=table["folds"] / folds, in_final=table.index.isin(final.inputs).astype(int), gene=genes
    )
    return (
        table.rename_axis("feature")
        .reset_index()
        .sort_values(["folds", "in_final", "feature"], ascending=[False, False, True])
    )
