"""Whether a prior has seen a cohort's patients.

An honest prior agrees with a cohort through biology, which lies in its leading principal components and in a
few strong genes. One that was made from the same patients also shares their noise, in all the minor
components. So both the prior and the outcome's residuals are taken to those, and correlated there.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import yaml

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.reader import listed
from genewinnow.genes.sets import gene_values
from genewinnow.stats.likelihood import loss_of
from genewinnow.stats.outcome import Outcome, with_known_outcome
from genewinnow.stats.score_tests import centred_within

PART = "z:"  # starts the name of a column that the prior pools
MOST_VALUES, MOST_GENES_OF_PART = 2**23, 3000  # more genes show a fainter trace, and take longer
LEADING, FEWEST_LEADING = 0.1, 3  # of the components, which are left out
STRONG, OUTLYING = 0.1, 5  # left out too: that share of the genes, and all of so many times the median |z|
HONEST_SHARE = 0.2  # of the residuals' variance, that the many weak genes which remain may truly explain
FEWEST_COMPONENTS = 12
LIMIT = 3.0  # standard errors


def require_unseen(prior: pd.DataFrame, features: FeatureMatrix, patients: pd.DataFrame) -> None:
    """`prior` has the rows of genes/prior.tsv, and `patients` the columns of split.tsv."""
    prior = prior[prior["feature"].isin(features.features)]
    parts = [name.removeprefix(PART) for name in prior if name.startswith(PART)]
    for whom, own in _groups(with_known_outcome(patients[patients["sample"].isin(features.samples)])):
        most = max(MOST_VALUES // len(own), MOST_GENES_OF_PART)
        if seen := [
            name for name in parts if _has_seen(prior, PART + name, features, own, MOST_GENES_OF_PART)
        ]:
            others = [name for name in parts if name not in seen]
            setting = yaml.safe_dump(
                others, default_flow_style=True, width=np.inf, allow_unicode=True
            ).strip()
            remedy = f"Pool only the others, with `column: {setting}`, or use" if others else "Use"
            raise _refusal(f"The prior pools {listed(seen)}, which", whom, remedy)
        if _has_seen(prior, "z", features, own, most):
            raise _refusal("The prior", whom, "Use")


def shared_noise(values: np.ndarray, z: np.ndarray, outcome: Outcome) -> float:
    """By how many standard errors `z` agrees with the outcome more than an honest prior can, by either sign.

    `values` is genes × patients. It is 0 where there are too few of either to tell.
    """
    size = np.abs(z)
    if not size.any():
        return 0.0
    usual = size[size > 0]  # a table may write 0 for the genes of which it says nothing
    weak = (size > 0) & (size <= min(np.quantile(usual, 1 - STRONG), OUTLYING * np.median(usual)))
    genes = centred_within(values[weak], outcome.stratum)
    genes /= genes.std(axis=1, keepdims=True) + 1e-12
    variances, axes = _components(genes)
    minor = slice(max(FEWEST_LEADING, int(LEADING * len(variances))), None)
    residuals = loss_of(outcome).residuals()
    if (count := len(variances[minor])) < FEWEST_COMPONENTS or not residuals.any():
        return 0.0
    observed = residuals @ axes
    # The weights of the patients that would give these z-scores: for their own, the residuals.
    implied = (z[weak] @ genes) @ axes / variances
    theirs, ours = implied[minor], observed[minor]
    agreement = abs(theirs @ ours) / (np.linalg.norm(theirs) * np.linalg.norm(ours) + 1e-300)

    # The signal over the noise that true effects can put into a minor component.
    signal = HONEST_SHARE * len(outcome) * variances[minor].mean() / variances.sum()
    if (spare := len(outcome) - len(outcome.strata()) - len(variances)) >= FEWEST_COMPONENTS:
        noise = (residuals @ residuals - observed @ observed) / spare  # known, with more patients than genes
        signal = max(signal, np.mean(ours**2) / max(noise, 1e-12) - 1)
    return float((np.arctanh(min(agreement, 1 - 1e-9)) - np.arcsinh(np.sqrt(signal))) * np.sqrt(count - 2))


def _components(genes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sums of squares of the principal components, largest first, and their axes among the patients."""
    is_wide = len(genes) >= genes.shape[1]
    variances, axes = np.linalg.eigh(genes.T @ genes if is_wide else genes @ genes.T)
    kept = np.flatnonzero(variances > 1e-6 * variances.max(initial=0))[::-1]
    variances, axes = variances[kept], axes[:, kept]
    return variances, axes if is_wide else genes.T @ axes / np.sqrt(variances)


def _has_seen(
    prior: pd.DataFrame, column: str, features: FeatureMatrix, patients: pd.DataFrame, most: int
) -> bool:
    known = prior[prior[column].notna()]
    z = known.drop_duplicates("name").set_index("name")[column]
    z = z.iloc[:: len(z) // most + 1]
    genes: dict[str, list[str]] = {name: [] for name in z.index}
    for name, feature in known.loc[known["name"].isin(z.index), ["name", "feature"]].to_numpy():
        genes[name].append(feature)
    if len(genes) < FEWEST_COMPONENTS:
        return False
    values = gene_values(features, genes)[:, features.sample_positions(patients["sample"].tolist())]
    return shared_noise(np.nan_to_num(values), z.to_numpy(float), Outcome.of(patients)) > LIMIT


def _groups(patients: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each study alone too, as the others would dilute its trace."""
    if "cohort" in patients:
        yield from ((f"the patients of cohorts.{name}", own) for name, own in patients.groupby("cohort"))
    if len(patients):
        yield "this cohort's own patients", patients


def _refusal(what: str, whom: str, remedy: str) -> GenewinnowError:
    return GenewinnowError(
        f"{what} has seen {whom}, or some of them: its z-scores repeat the chance details of their outcomes, "
        f"which other patients cannot know. Every C-index would be too high. {remedy} a prior.table that was "
        "made without these patients, or none."
    )
