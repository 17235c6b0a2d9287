"""How often a sound sample gets no score, and an unsound one a wrong call. Usage: new_samples.py DATA

Each cohort under DATA is split in five. Four parts train stand-ins for a search, on a made-up outcome that
follows one gene: a formula of the 8 best genes, and a weighted sum of up to 1,000 for a committee. The fifth
part is scored, each sample alone, as it is and with each fault.
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from genewinnow.config.chips import Chips
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.checks import checks_of, gross_only, with_usual
from genewinnow.model.formula import to_text
from genewinnow.model.screening import screen
from genewinnow.model.signature import Signature
from genewinnow.prepare.matrix import MatrixPreparer
from genewinnow.prepare.preparer import Work

FOLDS = 5
FAULTS = {"+1": lambda x: x + 1, "ln": lambda x: x * np.log(2), "2^x": np.exp2}


def stand_ins(features, training, random):
    values = features.values[:, training].astype(float)
    sd = values.std(axis=1)
    anchor = values[random.choice(np.flatnonzero(sd >= np.median(sd)))]
    target = anchor / anchor.std() + 2 * random.normal(size=len(training))
    weights = pd.Series(values @ target / len(target) / sd**2, features.features)
    order = (weights * sd).abs().sort_values(ascending=False).index
    formula = " + ".join(f"{weights[gene]:.4f} * {to_text(gene)}" for gene in order[:8])
    yield Signature("formula", [formula])
    yield Signature("committee", [formula], 0.5, True, weights[order[:1000]].to_dict())


def cohort_counts(data):
    counts, random = Counter(), np.random.default_rng(0)
    folds = random.permutation(len(data.samples)) % FOLDS
    for fold in range(FOLDS):
        training, new = np.flatnonzero(folds != fold), data.select(samples=data.samples[folds == fold])
        preparer = MatrixPreparer.fit(data, data.samples[training], Chips(), Work(Path()))
        features = preparer.transform(data, None)
        for bare in stand_ins(features, training, random):
            model = with_usual(replace(bare, preparer=preparer), features, training)
            checks, clean = checks_of(model), model.score(features.select(samples=new.samples))
            scores = screen(model, checks, new).scores
            counts[f"{model.name}: none"] += np.isnan(scores).sum()
            counts[f"{model.name}: changed"] += (np.abs(scores - clean) > 0).sum()
            if model.is_vote:
                continue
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
    return {"patients": len(data.samples), **counts}


def main(folder):
    files = sorted([*folder.glob("cohorts/**/*.tsv.gz"), *folder.glob("uppsala/*.tsv.gz")])
    rows = {file.name.removesuffix(".tsv.gz"): cohort_counts(read(file)) for file in files}
    table = pd.DataFrame(rows).T.fillna(0).astype(int)
    print(table.to_string())
    print((100 * table.sum() / table["patients"].sum()).round(2).rename("% of patients").to_string())


def read(file):
    clinical = file.with_name(file.name.rsplit("_", 1)[0] + "_clinical.tsv")
    ids = pd.read_table(clinical, dtype=str).iloc[:, 0] if clinical.exists() else None
    return FeatureMatrix.read(file, ids)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
