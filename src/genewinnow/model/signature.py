"""A frozen model: all that it takes to score a new sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.genes.identity import Genes
from genewinnow.model.clinical import ClinicalPart
from genewinnow.model.curve import SurvivalCurve
from genewinnow.model.formula import Formula, evaluate, inputs_of
from genewinnow.model.parsing import parse
from genewinnow.model.votes import Vote
from genewinnow.wording import listed

if TYPE_CHECKING:
    from genewinnow.model.checks import Usual
    from genewinnow.prepare.preparer import Inputs, Preparer

MOST_MISSING = 0.5  # the share of a model's inputs that an external cohort's sample may lack
DIGITS = 4  # of a new sample's probabilities


@dataclass(frozen=True)
class Signature:
    """A higher score is worse, and a score at or above the threshold is high risk."""

    name: str
    formulas: Sequence[str]
    threshold: float = 0.0
    is_vote: bool = False
    linear: Mapping[str, float] = field(default_factory=dict)  # weights of features, added to a vote
    preparer: "Preparer | None" = None  # how measurements become the inputs
    curve: SurvivalCurve | None = None
    details: Mapping[str, Any] = field(default_factory=dict)  # for people; no score depends on it
    clinical: ClinicalPart | None = None  # of the model `combined`
    usual: "Usual | None" = None  # of its inputs in the training samples
    identities: Genes = field(default_factory=dict)  # of its features, where their names do not say it all
    arms: Mapping[str, str] | None = None  # of a score of benefit, which is higher for those who gain more

    @classmethod
    def from_formula(cls, name: str, text: str) -> Self:
        parse(text)
        return cls(name, [text])

    def tree_of(self, text: str) -> Formula:
        return parse(text)

    @property
    def trees(self) -> list[Formula]:
        """Not kept, as a long sum is too deep to copy or pickle."""
        return [self.tree_of(text) for text in self.formulas]

    @cached_property
    def vote(self) -> Vote:
        return Vote(self.formulas, self.tree_of)

    @cached_property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys([*self.vote.inputs, *self.linear]))

    @property
    def timed_curve(self) -> SurvivalCurve | None:
        """The curve, unless it is of two classes."""
        return self.curve if self.curve and self.curve.times else None

    @property
    def ignores_level(self) -> bool:
        """Whether its weights were made to sum to zero."""
        return bool(self.details.get("balanced"))

    def require_risk(self, use: str) -> None:
        if self.arms:
            raise GenewinnowError(
                f"The model {self.name} tells who benefits from a treatment, not who is at risk, so {use} "
                "does not apply to it. `genewinnow predict` gives its score and group."
            )

    def score(self, features: FeatureMatrix, clinical: pd.DataFrame | None = None) -> np.ndarray:
        """`clinical` is by sample, and only `combined` needs it."""
        genes = self.gene_score(features)
        if self.clinical is None:
            return genes
        if clinical is None:
            columns = listed(list(self.clinical.encoder.fills))
            raise GenewinnowError(f"The model {self.name} needs the clinical columns {columns}.")
        return self.clinical.score(genes, clinical.reindex(features.samples))

    def gene_score(self, features: FeatureMatrix) -> np.ndarray:
        """A formula's value (NaN where undefined), or the share that votes poor plus the linear part."""
        if not self.is_vote:
            used = inputs_of(tree := self.trees[0])
            rows = dict(zip(used, features.select(used).values, strict=True))
            return np.zeros(len(features.samples)) + evaluate(tree, rows)
        weights = np.fromiter(self.linear.values(), float)[:, None]
        # Summed feature by feature, so that no sample's score depends on the others or on the BLAS.
        terms = np.multiply(weights, features.select(list(self.linear)).values, order="C")
        if terms.shape[1] == 1:  # NumPy would sum a lone column in pairs
            terms = terms.cumsum(axis=0)[-1:]
        return self.vote.share(features) + terms.sum(axis=0)

    def risk(self, scores: np.ndarray) -> np.ndarray:
        return risk_groups(scores, self.threshold)

    def predictions(self, features: FeatureMatrix, horizons: Sequence[float] = ()) -> pd.DataFrame:
        return self._table(features.samples, self.score(features), horizons)

    def predict(
        self,
        data: pd.DataFrame | Path | str,
        at: float | Sequence[float] = (),
        *,
        scale: str = "frozen",
        study: str | None = None,
        clinical: pd.DataFrame | Path | str | None = None,
        genes: Path | str | None = None,
        annotation: Path | str | None = None,
    ) -> pd.DataFrame:
        """Score new samples, as `genewinnow predict` does.

        Parameters
        ----------
        data : DataFrame, Series or path
            Samples × genes, measured as the training data were; or a file or folder, as the command takes.
        at : float or list of float, default=()
            Years, for each of which a column `survival_YEARS` is added, with its 95% interval, and with
            competing events `incidence_YEARS`. They are NaN beyond the training patients' follow-up.
        scale : {"frozen", "match", "auto"}, default="frozen"
            As the command's `--scale`.
        study : str, default=None
            For a model of several studies, the one whose platform the samples share.
        clinical : DataFrame or path, default=None
            For the model `combined`: the samples' ids, as the index or a column, and its clinical columns.
        genes : path, default=None
            HGNC's table, for former symbols and ids that the model does not know.
        annotation : path, default=None
            A table of the genes of the data's probe sets or transcripts.

        Returns
        -------
        predictions : DataFrame
            By sample: `score` (higher is worse), `risk`, the chances of surviving, and `warning`. A sample
            that is unlike the training samples has no score, and `warning` says why.
        """
        from genewinnow.model.gene_names import NameSources  # these build on this class
        from genewinnow.model.scoring import predict

        data = data.to_frame().T if isinstance(data, pd.Series) else data
        given = data if isinstance(data, pd.DataFrame) else [Path(data)]
        horizons, names = np.ravel(at).tolist(), NameSources.read(genes, annotation)
        table = Path(clinical) if isinstance(clinical, str) else clinical
        return predict(
            self, given, scale, horizons=horizons, study=study, clinical=table, names=names
        ).set_index("sample")

    def save(self, path: Path | str) -> None:
        """Write the model as JSON, for `load_model` and the commands `predict` and `export`.

        Parameters
        ----------
        path : path
            The file to write.
        """
        from genewinnow.model.file import save_signature

        save_signature(self, Path(path))

    def predict_prepared(
        self, inputs: "Inputs", horizons: Sequence[float] = (), clinical: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """The `predictions` of samples from elsewhere, and last a warning for each, which may be empty.

        A sample that lacks most inputs has no score, and one with no score has no survival.
        """
        samples, needed = inputs.matrix.samples, len(self.inputs)
        lacking = np.zeros(len(samples), int)
        if inputs.gaps is not None:
            lacking = inputs.gaps.padded(pd.Index(self.inputs)).values.sum(axis=0)
        unscored = (lacking > MOST_MISSING * needed) | samples.isin(inputs.faults)
        scores = np.where(unscored, np.nan, self.score(inputs.matrix, clinical))
        warnings = [
            inputs.faults.get(sample)
            or f"{_why_unsure(score, count, needed)} {inputs.sample_warnings.get(sample, '')}".strip()
            for sample, score, count in zip(samples, scores, lacking, strict=True)
        ]
        return self.table_of(samples, scores, warnings, horizons, clinical)

    def table_of(
        self,
        samples: pd.Index,
        scores: np.ndarray,
        warnings: Sequence[str],
        horizons: Sequence[float],
        clinical: pd.DataFrame | None = None,
    ) -> pd.DataFrame:
        """The table of `predict`."""
        table = self._table(samples, scores, horizons, clinical, intervals=True)
        table.loc[np.isnan(scores), chances := table.columns[3:]] = np.nan
        return table.round(dict.fromkeys(chances, DIGITS)).assign(warning=warnings)

    def _table(
        self,
        samples: pd.Index,
        scores: np.ndarray,
        horizons: Sequence[float],
        clinical: pd.DataFrame | None = None,
        intervals: bool = False,
    ) -> pd.DataFrame:
        """Sample, score, risk and, given a curve, the chances at each horizon."""
        if self.arms:
            groups = pd.Series(self.risk(scores)).replace({"high": "more", "low": "less"})
            return pd.DataFrame({"sample": samples, "score": scores, "benefit": groups.to_numpy()})
        offset = None
        if self.clinical and self.curve and self.curve.needs_terms:
            assert clinical is not None
            offset = self.curve.offset(
                self.clinical.encoder.transform(clinical.reindex(samples)).to_numpy().T
            )
        chances = self.curve.chances(scores, horizons, offset, intervals) if self.curve else {}
        return pd.DataFrame({"sample": samples, "score": scores, "risk": self.risk(scores), **chances})


def _why_unsure(score: float, lacking: int, needed: int) -> str:
    gaps = f"It lacks {lacking:,} of the {needed:,} inputs"
    if lacking > MOST_MISSING * needed:
        return f"{gaps}, so it has no score."
    undefined = "The formula is undefined for it." * bool(np.isnan(score))
    return f"{gaps}; the average stands in. {undefined}".strip() if lacking else undefined


def risk_groups(scores: np.ndarray, threshold: float) -> np.ndarray:
    return np.select([scores >= threshold, scores < threshold], ["high", "low"], "undefined")
