"""Models that are judged and not kept: `compact` at other sizes, and those that lack a part or patients."""

from collections.abc import Mapping

import pandas as pd

from genewinnow.model.signature import Signature
from genewinnow.training.train import Trained


def variant_scores(trained: Trained, more: Mapping[str, Signature] | None = None) -> pd.DataFrame:
    """sample, variant, score, inputs and training patients, for the samples that did not train."""
    data, tables = trained.data, []
    unseen = data.features.samples.drop(data.fold.training["sample"], errors="ignore")
    for name, model in {"compact": trained.models["compact"], **trained.variants, **(more or {})}.items():
        score = model.score(data.features.select(model.inputs, unseen))
        patients = model.details.get("training_patients", len(data.outcome))
        facts = {"inputs": len(model.inputs), "patients": patients}
        tables.append(pd.DataFrame({"sample": unseen, "variant": name, "score": score, **facts}))
    return pd.concat(tables, ignore_index=True)
