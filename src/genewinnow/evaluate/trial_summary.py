"""What the trials show: the spread of results, how often each probe is chosen, and the permutation test."""

import logging

import pandas as pd

log = logging.getLogger(__name__)

OBSERVED = 0


def selection_tables(
    chosen: pd.DataFrame, genes: pd.Series, headline: str, repeats: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """How often the repeats chose each feature, and each gene."""
    picks = chosen[chosen["trial"] != OBSERVED].assign(gene=lambda table: table["feature"].map(genes))
    by_feature, by_gene = (frequencies(picks, unit, headline, repeats) for unit in ("feature", "gene"))
    by_feature.insert(1, "gene", by_feature["feature"].map(genes))
    return by_feature, by_gene


def spread(trials: pd.DataFrame) -> pd.DataFrame:
    """`low` and `high` hold the middle 95% of the repeats."""
    rows = [
        (model, metric, observed, rest.mean(), rest.std(), *rest.quantile([0.025, 0.975]), len(rest))
        for model, metric, observed, rest in _against_observed(trials)
    ]
    return pd.DataFrame(rows, columns=["model", "metric", "observed", "mean", "sd", "low", "high", "repeats"])


def permutation_test(trials: pd.DataFrame) -> pd.DataFrame:
    """The observed run counts as one of the shuffles, so that p is never 0. Ties count against it."""
    rows = []
    for model, metric, observed, rest in _against_observed(trials):
        as_good = int((~(rest < observed - 1e-12)).sum())
        rows.append((model, metric, observed, len(rest), as_good, (as_good + 1) / (len(rest) + 1)))
    return pd.DataFrame(rows, columns=["model", "metric", "observed", "permutations", "as_good", "p"])


def frequencies(picks: pd.DataFrame, unit: str, headline: str, repeats: int) -> pd.DataFrame:
    """The shares of repeats whose last pass kept a feature or gene, and whose headline model used it."""
    shares = {
        name: picks[picks["by"] == by].groupby(unit)["trial"].nunique() / repeats
        for name, by in (("kept", "kept"), ("in_model", headline))
    }
    table = pd.DataFrame(shares).fillna(0.0).rename_axis(unit).reset_index()
    order = ["kept", "in_model"] if headline == "committee" else ["in_model", "kept"]  # it uses nearly all
    return table.sort_values([*order, unit], ascending=[False, False, True], ignore_index=True)


def warn_of_failures(trials: pd.DataFrame) -> None:
    failed = trials.dropna(subset="note")
    if len(failed):
        count, note = failed["trial"].nunique(), failed["note"].iloc[0]
        log.warning("%d searches gave no model, and count as chance (0.5). The first said: %s", count, note)


def _against_observed(trials: pd.DataFrame) -> list[tuple[str, str, float, pd.Series]]:
    groups = trials.set_index("trial").groupby(["model", "metric"], sort=False)["value"]
    return [(model, metric, values[OBSERVED], values.drop(OBSERVED)) for (model, metric), values in groups]
