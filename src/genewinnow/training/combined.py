"""The model `combined`: a regression on the clinical columns and the headline model's score."""

from dataclasses import replace

import numpy as np
import pandas as pd

from genewinnow.config.search import COMBINED
from genewinnow.model.clinical import ClinicalPart
from genewinnow.model.curve import Scale, cross_fit
from genewinnow.model.signature import Signature
from genewinnow.search.objective import clinical_weights
from genewinnow.training.prepared import Prepared


def combined_model(headline: Signature, inner: np.ndarray, data: Prepared) -> Signature:
    """The score's weight is fitted to its `inner` scores, as its own training scores would earn too much."""
    known, outcome = np.vstack([data.covariates[:, data.columns], inner]), data.outcome

    def weights(mask: np.ndarray) -> np.ndarray:
        found = clinical_weights(known[:, mask], outcome[mask])
        return found if found[-1] > 0 else np.append(clinical_weights(known[:-1, mask], outcome[mask]), 0)

    final = weights(np.ones(len(inner), bool)).round(9)  # so that no last bit of a library reaches the file
    genes = headline.score(data.features.padded(pd.Index(headline.inputs)))
    part = ClinicalPart(
        data.encoding[0], tuple(final[:-1].tolist()), float(final[-1]), Scale.of(genes[data.columns])
    )
    unseen = cross_fit(outcome, data.fold.seed, lambda mask: {COMBINED: weights(mask) @ known})
    return replace(
        headline,
        name=COMBINED,
        threshold=round(float(np.median(final @ known)) - 1e-8, 9),  # so that no last bit decides a tie
        curve=data.curve(
            part.score(genes, data.clinical.reindex(data.features.samples)),
            unseen.get(COMBINED, 0 * inner),
            is_clinical=True,
        ),
        details={"genes": headline.name, "balanced": headline.ignores_level},
        clinical=part,
    )
