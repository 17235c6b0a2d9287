"""The paper's model: of the final run's good programs, one with the fewest inputs."""

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.formula import inputs_of, leaves, to_text
from genewinnow.model.parsing import parse
from genewinnow.model.signature import Signature
from genewinnow.search.gp.simplify import collect_terms, round_constants, simplify


def paper_model(final_winners: pd.DataFrame, training: FeatureMatrix, tolerance: float) -> Signature:
    """A program is good if its training fitness is within `tolerance` of the best."""
    good = final_winners[final_winners["fitness"] >= final_winners["fitness"].max() - tolerance]
    trees = [simplify(parse(text)) for text in good["formula"]]
    costs = [
        (len(inputs_of(tree)), -fitness, len(leaves(tree)))
        for tree, fitness in zip(trees, good["fitness"], strict=True)
    ]
    chosen = costs.index(min(costs))
    details = {
        "evolved_formula": good["formula"].iloc[chosen],
        "training_fitness": good["fitness"].iloc[chosen],
    }
    exact = Signature("paper", [to_text(trees[chosen])], details=details)
    # A tidier form stands in, provided that no training patient changes sides.
    for tree in (collect_terms(trees[chosen]), trees[chosen]):
        for digits in (3, 4, 5):
            tidy = Signature("paper", [to_text(round_constants(tree, digits))], details=details)
            if np.array_equal(tidy.risk(tidy.score(training)), exact.risk(exact.score(training))):
                return tidy
    return exact
