"""How often a sound sample gets no score, and an unsound one a wrong call.

Each real cohort is split in five. Four parts train `compact` and `committee`, with no GP. The fifth part is
scored, each sample alone, as it is and with each fault.
"""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from genewinnow.config.chips import Chips
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.checks import checks_of, gross_only, with_usual
from genewinnow.model.screening import screen
from genewinnow.prepare.matrix import MatrixPreparer
from genewinnow.prepare.preparer import Work
from genewinnow.search.blend import Blend
from genewinnow.search.committee import committee_model
from genewinnow.search.compact import compact_models
from genewinnow.search.objective import Objective
from genewinnow.search.space import FULL_RIDGE, Space
from signature_cohorts import COHORTS, as_measured

FOLDS = 5
FAULTS = {"+1": lambda x: x + 1, "ln": lambda x: x * np.log(2), "2^x": np.exp2}


def models_of(training, outcome):
    objective, space = Objective(outcome), Space(training, FULL_RIDGE)
    blend = Blend.of(space, next(space.likeliest([objective.residuals])), objective)
    return compact_models(blend, [8])[8], committee_model(blend, (), 0)


def cohort_counts(data, outcome):
    counts, random = Counter(), np.random.default_rng(0)
    folds = random.permutation(len(data.samples)) % FOLDS
    for fold in range(FOLDS):
        training, new = np.flatnonzero(folds != fold), data.select(samples=data.samples[folds == fold])
        preparer = MatrixPreparer.fit(data, data.samples[training], Chips(), Work(Path()))
        features = preparer.transform(data, None)
        for bare in models_of(features.select(samples=data.samples[training]), outcome[training]):
            model = with_usual(replace(bare, preparer=preparer), features, training)
            checks, clean = checks_of(model), model.score(features.select(samples=new.samples))
            scores = screen(model, checks, new).scores
            counts[f"{model.name}: none"] += np.isnan(scores).sum()
            counts[f"{model.name}: changed"] += (np.abs(scores - clean) > 0).sum()
            if model.is_vote:
                continue
            counts["balanced"] += model.ignores_level * len(new.samples)
            counts["estimator: none"] += np.isnan(screen(model, gross_only(checks), new).scores).sum()
            if preparer.kind == "counts":
                continue
            alone = new.select(model.inputs)
            counts["inputs only: none"] += np.isnan(screen(model, checks, alone).scores).sum()
            for name, change in FAULTS.items():
                found = screen(model, checks, FeatureMatrix(change(new.values), new.features, new.samples))
                wrong = ~np.isnan(found.scores) & (model.risk(found.scores) != model.risk(clean))
                counts[f"{name}: wrong"] += wrong.sum()
            shifted = screen(model, checks, FeatureMatrix(alone.values + 1, alone.features, alone.samples))
            wrong = ~np.isnan(shifted.scores) & (model.risk(shifted.scores) != model.risk(clean))
            counts["+1, inputs only: wrong"] += wrong.sum()
            counts["+1, inputs only: none"] += np.isnan(shifted.scores).sum()
    return {"patients": len(data.samples), **counts}


def main():
    table = (
        pd.DataFrame({name: cohort_counts(*as_measured(name)) for name in COHORTS}).T.fillna(0).astype(int)
    )
    print(table.to_string())
    print((100 * table.sum() / table["patients"].sum()).round(2).rename("% of patients").to_string())


if __name__ == "__main__":
    main()
