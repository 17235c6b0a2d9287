"""From predictions to the metrics, the comparisons and the verdict, under any source of folds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from genewinnow.evaluate.assess import assess
from genewinnow.evaluate.comparison import compare_with_baselines, compare_with_random
from genewinnow.evaluate.estimate import Estimate
from genewinnow.evaluate.patients import concordance, members, with_outcomes
from genewinnow.evaluate.verdict import added_value_p, decide, decide_added_value, signal_p


@dataclass(frozen=True)
class Evidence:
    split: pd.DataFrame
    fitted: pd.DataFrame  # the predictions of the models, and of the baselines, that the split trained
    out_of_fold: pd.DataFrame | None  # those of a cross-validation
    titles: Mapping[str, str]  # of the baselines
    covariates: pd.DataFrame  # numbers, by sample
    headline: str
    horizons: Sequence[float]
    seed: int
    permuted: Mapping[str, float] = field(default_factory=dict)  # the p-values of permutation tests

    @property
    def unseen(self) -> pd.DataFrame:
        return self.fitted if self.out_of_fold is None else self.out_of_fold

    def patients(self, model: str, name: str = "held_out") -> pd.DataFrame:
        """A model's predictions of a set of patients, with their outcomes."""
        predictions = self.unseen if name in ("held_out", "verify") else self.fitted
        return members(with_outcomes(predictions[predictions["model"] == model], self.split), name)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        tables = [
            assess(part, self.split, self.horizons, None if is_baseline else self.covariates, self.seed, sets)
            for predictions, sets in ((self.unseen, ("held_out", "verify")), (self.fitted, ("train",)))
            for is_baseline, part in predictions.groupby(
                predictions["model"].isin(self.titles.keys() - {"clinical"})
            )
        ]
        order = {name: place for place, name in enumerate(self.fitted["model"].unique())}
        table = pd.concat([table for table in tables if len(table)] or tables[:1])
        return table.sort_values(
            "model", key=lambda names: names.map(order), kind="stable", ignore_index=True
        )

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return compare_with_baselines(self.patients(self.headline), self.unseen, self.titles)

    @cached_property
    def added_value(self) -> dict[str, Any] | None:
        gain = self.metrics[self.metrics["metric"] == "delta_c_index"]
        if gain.empty:
            return None
        p = added_value_p(self.patients(self.headline), self.covariates, self.permuted)
        columns = list(dict.fromkeys(name.split(" = ")[0] for name in self.covariates))
        return decide_added_value(Estimate(*gain[["value", "low", "high"]].iloc[0]), p, columns)

    def verdict(self, random: pd.Series, about_random: Mapping[str, int]) -> dict[str, Any]:
        """`random` holds the C-index of each random signature."""
        held_out = self.patients(self.headline)
        against = compare_with_random(concordance(held_out).index(held_out["score"]), random.to_numpy())
        p = signal_p(held_out, self.permuted, self.seed)
        verdict = decide(self.headline, held_out, p, self.comparisons, {**about_random, **against})
        return verdict | {"horizon": self.horizons[0], "added_value": self.added_value}
