"""How the simpler models, fitted to a fold's training patients, score all of its samples."""

from typing import Any

import numpy as np

from genewinnow.config.search import CLINICAL
from genewinnow.search.baselines.fitting import fit_baselines
from genewinnow.search.baselines.random_signatures import random_scores
from genewinnow.search.candidates import random_set_scores
from genewinnow.search.objective import Objective
from genewinnow.training.prepared import Prepared
from genewinnow.validation.scores import Scored, Scores


def baseline_scores(data: Prepared, size: int) -> tuple[Scores, dict[str, Any]]:
    """With what the report says of them. `size` is the lasso's. None is adjusted for the clinical columns."""
    plain = Objective.of(data.outcome, data.learning.objective)
    found = fit_baselines(
        data.searched, data.columns, data.outcome, plain, data.encoded, size, data.fold.seed
    )
    scored = {
        own.model: Scored(
            own.score, own.threshold, data.curve(own.score, own.out_of_fold, own.model == CLINICAL)
        )
        for own in found
    }
    described = [dict(zip(own._fields[:4], own, strict=False)) for own in found]
    summary = {"baselines": described, "covariates": list(data.encoded), "notes": data.encoding[1]}
    return Scores.of(data, scored), summary


def random_signature_scores(data: Prepared, size: int, count: int) -> np.ndarray:
    """Signatures × all samples. Against candidates, each comes from a random set of their size."""
    plain, seed = Objective.of(data.outcome, data.learning.objective), data.fold.seed
    if data.candidates is None or not data.learning.random_sets:
        return random_scores(data.searched, data.columns, plain, size, count, seed)
    return random_set_scores(
        data.features, data.columns, plain, (size, len(data.searched.features)), count, seed
    )
