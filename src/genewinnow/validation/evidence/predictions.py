"""From predictions to the metrics, the comparisons and the verdict, under any source of folds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.stats.intervals import Estimate
from genewinnow.validation.evidence.comparison import (
    Difference,
    compare_with_baselines,
    compare_with_random,
    paired_difference,
)
from genewinnow.validation.evidence.metrics import assess
from genewinnow.validation.patients import by_repeat, concordance, members, with_outcomes
from genewinnow.validation.scores import Scores, with_curves
from genewinnow.validation.verdict import Finding, added_value_test, decide, decide_added_value, signal_test


@dataclass(frozen=True)
class Evidence:
    split: pd.DataFrame
    fitted: pd.DataFrame  # the predictions of the models, and of the baselines, that the split trained
    unseen: pd.DataFrame  # those of the tested patients, by models that did not see them
    headline: str
    titles: Mapping[str, str] = field(default_factory=dict)  # of the baselines
    covariates: pd.DataFrame = field(default_factory=pd.DataFrame)  # numbers, by sample
    horizons: Sequence[float] = ()
    seed: int = 1
    permuted: Mapping[str, Finding] = field(default_factory=dict)  # a cross-validation's tests
    sources: Sequence[Scores] = ()  # of `unseen`; the integrated Brier score needs their curves
    benefit: pd.DataFrame | None = None  # as `unseen`, of the model `benefit`. It is no score of risk
    variants: pd.DataFrame = field(default_factory=pd.DataFrame)  # `variant_scores`, by repeat and fold

    def patients(self, model: str, name: str = "held_out") -> pd.DataFrame:
        """A model's predictions of a set of patients, with their outcomes."""
        predictions = self.unseen if name in ("held_out", "verify") else self.fitted
        return members(with_outcomes(predictions[predictions["model"] == model], self.split), name)

    def once(self, model: str | None = None) -> pd.DataFrame:
        """The unseen patients of the first repeat, with a model's predictions: by default the headline's."""
        return by_repeat(self.patients(model or self.headline))[0]

    def variant(self, name: str) -> np.ndarray:
        """Its scores of the headline model's `patients`."""
        keys = self._tested.filter(["sample", "repeat"])
        return keys.merge(self.variants[self.variants["variant"] == name], "left")["score"].to_numpy()

    def gain_over(self, name: str) -> Difference | None:
        """The headline model's C-index less a variant's, if there is one."""
        if not (self.variants["variant"] == name).any():
            return None
        return paired_difference(
            concordance(self._tested), self._tested["score"].to_numpy(), self.variant(name)
        )

    @cached_property
    def _tested(self) -> pd.DataFrame:
        return self.patients(self.headline)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        unseen = with_curves(self.unseen, self.sources) if self.sources else self.unseen
        tables = [
            assess(part, self.split, self.horizons, None if is_baseline else self.covariates, self.seed, sets)
            for predictions, sets in ((unseen, ("held_out", "verify")), (self.fitted, ("train",)))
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
        test = added_value_test(self.patients(self.headline), self.covariates, self.permuted)
        columns = list(dict.fromkeys(name.split(" = ")[0] for name in self.covariates))
        return decide_added_value(Estimate(*gain[["value", "low", "high"]].iloc[0]), test, columns)

    def verdict(self, random: pd.Series, about_random: Mapping[str, int]) -> dict[str, Any]:
        """`random` holds the C-index of each random signature."""
        held_out = self.patients(self.headline)
        against = compare_with_random(concordance(held_out).index(held_out["score"]), random.to_numpy())
        test = signal_test(held_out, self.permuted, self.seed)
        verdict = decide(self.headline, held_out, test, self.comparisons, {**about_random, **against})
        return verdict | {"horizon": self.horizons[0], "added_value": self.added_value}
