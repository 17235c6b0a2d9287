"""One fold: the whole method and every baseline, trained without its test patients and tried on them."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.formats.output import read_tsv, write_tsv
from genewinnow.model.signature import Signature
from genewinnow.progress import quiet
from genewinnow.search.passes import kept_features
from genewinnow.training.prepared import Fold, Prepared
from genewinnow.training.setup import Setup
from genewinnow.training.train import Trained, train
from genewinnow.validation.baselines import baseline_scores, random_signature_scores
from genewinnow.validation.learning_curve import models_by_patients
from genewinnow.validation.patients import concordance
from genewinnow.validation.scores import ScoreFiles, Scores
from genewinnow.validation.variants import variant_scores


class FoldFiles(NamedTuple):
    table: Path
    curves: Path
    chosen: Path
    random: Path
    variants: Path


@dataclass(frozen=True)
class FoldResult:
    scores: Scores  # of the test patients
    chosen: pd.DataFrame  # by (a model, or `kept` for the last pass), feature, and the compact model's sign
    random: np.ndarray  # the C-index of each random signature
    variants: pd.DataFrame  # from `variant_scores`

    def save(self, files: FoldFiles) -> None:
        self.scores.save(ScoreFiles(*files[:2]))
        write_tsv(self.chosen, files.chosen)
        write_tsv(random_table(self.random), files.random)
        write_tsv(self.variants, files.variants)

    @classmethod
    def open(cls, files: FoldFiles) -> Self:
        random = read_tsv(files.random)["c_index"].to_numpy()
        variants = read_tsv(files.variants, ("sample", "variant"))
        return cls(Scores.open(ScoreFiles(*files[:2])), read_tsv(files.chosen), random, variants)


def run_fold(setup: Setup, fold: Fold, randoms: int) -> FoldResult:
    rules, tested = setup.method.models, fold.patients.query("set == 'test'")
    with quiet():  # the final models' training gives the same warnings
        trained = train(setup, fold)
        variants = variant_scores(trained, models_by_patients(trained.data, setup.method, setup.backend))
    data = trained.data
    # There is nothing to combine where the one study with clinical columns is left out.
    models = {
        name: model for name, model in trained.models.items() if len(data.covariates) or not model.clinical
    }
    scores = Scores.by(data, models).joined(baseline_scores(data, rules.fixed_inputs)[0])
    random = random_c_indices(data, tested, trained.models[rules.headline], randoms)
    return FoldResult(scores.only(tested["sample"]), _chosen(trained, rules.headline), random, variants)


def random_c_indices(data: Prepared, tested: pd.DataFrame, model: Signature, count: int) -> np.ndarray:
    """Of random signatures as large as the model."""
    pairs, places = concordance(tested), data.features.samples.get_indexer(tested["sample"])
    scores = random_signature_scores(data, max(len(model.inputs), 1), count)[:, places]
    return np.array([pairs.index(score) for score in scores])


def random_table(c_indices: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"signature": np.arange(len(c_indices)) + 1, "c_index": c_indices})


def signs(model: Signature, training: FeatureMatrix) -> pd.DataFrame:
    """1 if more of a feature raises an average patient's score, -1 if it lowers it, and 0 for a U-shape."""
    inputs = pd.Index(model.inputs)
    raised = np.diag(training.select(inputs).values.std(axis=1))
    down, level, up = (model.score(FeatureMatrix(step * raised, inputs, inputs)) for step in (-1, 0, 1))
    rises, falls = (down <= level) & (level <= up), (down >= level) & (level >= up)
    return pd.DataFrame({"feature": inputs, "sign": rises.astype(int) - falls})


def _chosen(trained: Trained, headline: str) -> pd.DataFrame:
    features = {headline: trained.models[headline].inputs}
    features["kept"] = [name for usage in trained.usage[-1:] for name in kept_features(usage)]
    tables = {by: pd.DataFrame({"feature": names}, dtype=object) for by, names in features.items()}
    tables["compact"] = signs(trained.models["compact"], trained.data.training.features)
    return pd.concat(tables, names=["by"]).reset_index("by").reset_index(drop=True)
