"""From frozen models' scores of another cohort to the evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.config.search import CLINICAL, COMBINED
from genewinnow.model.curve import Scale
from genewinnow.model.signature import Signature
from genewinnow.prepare.covariates import Encoder
from genewinnow.progress import log
from genewinnow.stats.intervals import Estimate, interval
from genewinnow.validation.elsewhere.claim import claim, with_lacks
from genewinnow.validation.elsewhere.covariates import Covariates
from genewinnow.validation.elsewhere.recalibration import recalibrated
from genewinnow.validation.elsewhere.scoring import Scorer, Scoring, lack
from genewinnow.validation.evidence import horizons
from genewinnow.validation.evidence.characteristics import characteristics
from genewinnow.validation.evidence.multivariable import regression_table
from genewinnow.validation.evidence.predictions import Evidence
from genewinnow.validation.external_result import ExternalResult
from genewinnow.validation.patients import has_times, with_outcomes
from genewinnow.validation.scores import OFFSET, Scores
from genewinnow.validation.verdict import YES, added_value_test
from genewinnow.wording import listed

CLASSES = {"poor": "poor", "good": "good"}


@dataclass
class Appraisal:
    name: str
    scorer: Scorer
    patients: pd.DataFrame  # the columns of split.tsv
    scorings: Mapping[str, Scoring]  # the model that the claim is about comes first
    columns: Covariates
    horizons: Sequence[float]
    seed: int
    baselines: Scores | None = None  # a run has the training patients to fit some
    titles: Mapping[str, str] = field(default_factory=dict)  # of those

    def into(self, result: ExternalResult, notes: Sequence[str], matches: list[dict[str, str]]) -> None:
        evidence, first, tested = self.evidence, self.scorings[self.headline], self.tested
        result.predictions, result.comparisons = self._predictions(), evidence.comparisons
        result.metrics = evidence.metrics.assign(set="external")
        compared = {
            name: evidence.once(name)
            for name in dict.fromkeys([self.headline, CLINICAL, COMBINED])
            if name in self.scores.curves and len(tested)
        }
        result.calibration = horizons.calibration_table(tested, self.horizons, self.seed)
        combined = compared.get(COMBINED, tested[:0])
        result.combined_calibration = horizons.calibration_table(combined, self.horizons, self.seed)
        result.decision_curve = horizons.decision_table(compared, self.horizons)
        classes = CLASSES | self.scorer.cohort.summary["class_names"]
        result.characteristics = characteristics(tested, None, self.columns.given, classes)
        result.cox = self.cox
        result.recalibrated = self._recalibrated(compared)

        lacks = [lack(own) for own in self.scorings.values() if own.absent and own.model.name != COMBINED]
        known = with_outcomes(first.table.reset_index(names="sample"), self.patients)
        metrics, unscored = result.metrics[result.metrics["model"] == self.headline], len(known) - len(tested)
        rescaled = [name for name, own in self.scorings.items() if own.spreads is not None]
        if 0 < len(rescaled) < len(self.scorings):
            notes = [f"Of the models, only the inputs of {listed(rescaled)} were rescaled.", *notes]
        result.summary = {
            "claim": claim(self.name, first, tested, metrics, self.columns, unscored),
            "model": self.headline,
            "samples": len(first.table),
            "evaluated": len(tested),
            "unscored": first.table["warning"][first.table["score"].isna()].to_dict(),
            "scale": " ".join(first.notes),
            "rescaled": rescaled,
            "not_found": {name: own.absent for name, own in self.scorings.items()},
            "lacking_covariates": self.columns.lacking,
            "added_value": self._added_value(),
            "recalibrated": list(result.recalibrated),
            "notes": [*first.notes, *lacks, *notes, *self.encoding[1]],
            "matches": matches,
            "class_names": self.scorer.cohort.summary["class_names"],
            "timed": has_times(self.patients),
        }
        for warning in lacks:
            log.warning("Cohort %s: %s", self.name, warning)

    @property
    def headline(self) -> str:
        return next(iter(self.scorings))

    @cached_property
    def scores(self) -> Scores:
        tables, curves = [], {}
        for name, own in self.scorings.items():
            model, score = own.model, own.table["score"].to_numpy()
            # Chances of surviving say nothing about classes, nor the reverse.
            curves[name] = curve = (
                model.curve if bool(model.timed_curve) == has_times(self.patients) else None
            )
            table = pd.DataFrame(
                {"sample": own.table.index, "model": name, "score": score, "risk": model.risk(score)}
            )
            if curve and curve.needs_terms and model.clinical:
                terms = model.clinical.encoder.transform(self._coded(model).reindex(own.table.index))
                table[OFFSET] = curve.offset(terms.to_numpy(float).T)
            tables.append(table)
        scores = Scores(pd.concat(tables), curves)
        return scores.joined(self.baselines) if self.baselines else scores

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return self.scores.predictions(self.horizons).drop(columns="scaled_score", errors="ignore")

    @cached_property
    def judged(self) -> pd.DataFrame:
        """Every model on the same samples: those that the first scored."""
        table, first = self.predictions, self.scorings[self.headline]
        table = table[table["sample"].isin(first.table["score"].dropna().index)]
        table = table[table["score"].notna().groupby(table["model"]).transform("any")]
        genes = pd.Series(first.genes, first.table.index)[first.table["score"].notna()]
        return table.assign(scaled_score=Scale.of(genes.to_numpy())(table["sample"].map(genes).to_numpy()))

    @cached_property
    def tested(self) -> pd.DataFrame:
        return with_outcomes(self.judged[self.judged["model"] == self.headline], self.patients)

    @cached_property
    def encoding(self) -> tuple[Encoder, list[str]]:
        """Fitted here, as the regression is: a category that was rare in training may be common now."""
        given = self.columns.given.reindex(self.tested["sample"])
        varies = given.nunique() > 1
        encoder, notes = Encoder.fit(given.loc[:, varies], given.index)
        notes += [f"'{name}' is the same for all of its patients." for name in given.columns[~varies]]
        return encoder, [f"In its regression: {note.replace('training', 'tested')}" for note in notes]

    @cached_property
    def evidence(self) -> Evidence:
        terms = self.encoding[0].transform(self.columns.given.reindex(self.tested["sample"]))
        shared = self.headline, self.titles, terms, self.horizons, self.seed
        return Evidence(self.patients, self.judged, self.judged, *shared, sources=[self.scores])

    @cached_property
    def cox(self) -> pd.DataFrame:
        """Of the genes' score beside the clinical columns, also for a model that holds both."""
        tested, model = self.tested, self.scorings[self.headline].model
        if not tested["event" if has_times(tested) else "label"].any():
            return pd.DataFrame(columns=["variable", "level"])
        filled = self.encoding[0].filled(self.columns.given.reindex(tested["sample"]))
        return regression_table(tested, "gene" if model.clinical else model.name, filled)

    def _added_value(self) -> dict[str, Any] | None:
        """With no clinical model from training to compare with, the regression alone tells."""
        if self.cox.empty or not self.encoding[0].terms:
            return None
        if (added := self.evidence.added_value) is None:
            test = added_value_test(self.tested, self.evidence.covariates, {})
            ratio = interval(Estimate(*self.cox[["ratio", "low", "high"]].iloc[0]))
            kind = "hazard" if has_times(self.tested) else "odds"
            reason = (
                f"The genes {'add' if test.answer == YES else 'are not shown to add'} to the clinical "
                f"columns ({listed(list(self.encoding[0].fills))}). With those in the regression, the "
                f"{kind} ratio for each standard deviation of their score is {ratio}, with a {test}."
            )
            added = {"adds": test.answer == YES, "answer": test.answer, "p": test.p, "reason": reason}
            return with_lacks(added, replace(self.columns, unknown=[]))
        return with_lacks(added, self.columns)

    def _recalibrated(self, compared: Mapping[str, pd.DataFrame]) -> dict[str, Signature]:
        found = {
            name: recalibrated(
                own, self.scorer, compared[name].dropna(subset="score"), self._coded(own.model), self.name
            )
            for name, own in self.scorings.items()
            if name in compared
        }
        return {name: model for name, model in found.items() if model}

    def _coded(self, model: Signature) -> pd.DataFrame:
        return coded_for(model, self.columns)

    def _predictions(self) -> pd.DataFrame:
        table = self.predictions.copy()
        table.loc[table["score"].isna(), table.columns[4:]] = np.nan
        warnings = pd.concat({name: own.table["warning"] for name, own in self.scorings.items()})
        table["warning"] = warnings.reindex(pd.MultiIndex.from_frame(table[["model", "sample"]])).to_numpy()
        table.insert(1, "set", "external")
        return table


def coded_for(model: Signature, columns: Covariates) -> pd.DataFrame:
    """The clinical columns that a model needs; one that the cohort lacks is blank."""
    return columns.coded.reindex(columns=list(model.clinical.encoder.fills) if model.clinical else [])
