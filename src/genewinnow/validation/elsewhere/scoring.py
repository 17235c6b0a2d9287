"""Scores another cohort with the checks of `predict`. It takes only the model, and reads no outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from genewinnow.data.cohort import ChipSet, Cohort
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.scale import holds_counts
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.reader import listed
from genewinnow.genes.hgnc import GeneTable
from genewinnow.genes.identity import Genes, identify, looked_up
from genewinnow.genes.matching import Matches, match
from genewinnow.genes.rows import gene_means, sum_transcripts
from genewinnow.model.checks import checks_of
from genewinnow.model.gene_names import measured_features
from genewinnow.model.on_study import on_study
from genewinnow.model.screening import Screened, screen, screen_matched
from genewinnow.model.signature import MOST_MISSING, Signature
from genewinnow.prepare.chips.names import probe_place
from genewinnow.prepare.cohorts import platforms
from genewinnow.prepare.cohorts.study import own_profiles, require_batch
from genewinnow.prepare.preparer import Inputs, Work
from genewinnow.prepare.probe_sets import ProbeSetPreparer
from genewinnow.prepare.probes import ProbePreparer
from genewinnow.prepare.rescaling import FEWEST_TO_MATCH, rescaled
from genewinnow.prepare.soundness import FEWEST_ALIKE, say

MOST_REFUSED = 0.1  # of the samples; beyond it, `auto` takes the fault to be the cohort's scale


@dataclass(frozen=True)
class Scoring:
    """A model's scores of every sample, and what it took to get them."""

    model: Signature
    table: pd.DataFrame  # by sample: score, NaN for none, and warning
    genes: np.ndarray  # the score without the clinical columns
    absent: list[str]  # inputs, which count as average
    matches: Matches = field(default_factory=Matches)
    spreads: pd.Series | None = None  # that the inputs were given among these samples, if they were rescaled
    notes: Sequence[str] = ()

    @property
    def unscored(self) -> int:
        return int(self.table["score"].isna().sum())


@dataclass
class Scorer:
    cohort: Cohort
    work: Work
    scale: str = "auto"
    study: str | None = None
    table: GeneTable | None = None
    spreads: pd.Series | None = None  # of the training cohort's probes, which their models do not store

    def __call__(self, model: Signature, clinical: pd.DataFrame | None = None) -> Scoring:
        """`clinical` is by sample, for a model that has such columns."""
        model = on_study(model, self.study)
        assert model.preparer
        model = replace(model, preparer=model.preparer.select(model.inputs))
        ours = looked_up(identify(measured_features(model)) | dict(model.identities), self.table)
        frozen = self._frozen(model, ours, clinical)
        if frozen is None and self.scale == "frozen":
            raise GenewinnowError(
                f"Its data ({self.cohort.kind}) are not of the model's platform, so their scale cannot be "
                "frozen. Set the scale to `auto`; or, for a model of several studies, name the `study` of "
                "its platform."
            )
        if frozen is None:
            return self._matched(model, ours, clinical)
        count = len(frozen.table)
        may_match = self.scale == "auto" and self.cohort.kind != "chips" and count >= FEWEST_TO_MATCH
        if may_match and frozen.unscored > MOST_REFUSED * count:
            matched = self._matched(model, ours, clinical)
            return matched if matched.unscored < frozen.unscored / 2 else frozen
        return frozen

    @cached_property
    def flat(self) -> pd.Index:
        """The samples in which nothing was measured. They must not shape the others' scale."""
        data = self.cohort.measurements
        if not isinstance(data, FeatureMatrix) or len(data.features) < FEWEST_ALIKE:
            return pd.Index([])
        return data.samples[~(np.fmax.reduce(data.values) > np.fmin.reduce(data.values))]

    @cached_property
    def sound(self) -> Cohort:
        if not isinstance(data := self.cohort.measurements, FeatureMatrix) or self.flat.empty:
            return self.cohort
        return platforms.with_matrix(self.cohort, data.select(samples=data.samples.drop(self.flat)))

    def genes_of(self, matrix: FeatureMatrix) -> Genes:
        return identify(matrix.features, self.cohort.annotation, self.table, matrix.ids)

    def _frozen(self, model: Signature, ours: Genes, clinical: pd.DataFrame | None) -> Scoring | None:
        """None if the cohort is of another platform, or must set its own scale."""
        data, preparer = self.cohort.measurements, model.preparer
        assert preparer
        if isinstance(data, ChipSet):
            return self._chips(model, data, clinical)
        assert isinstance(data, FeatureMatrix)
        are_counts = self.cohort.kind == "counts" or (preparer.kind == "counts" and holds_counts(data.values))
        if self.scale == "match" or preparer.kind != ("counts" if are_counts else "matrix"):
            return None
        if not (aligned := platforms.under_our_names(self.cohort, ours, self.table)):
            return None
        data = aligned.cohort.measurements
        assert isinstance(data, FeatureMatrix)
        there = data.select([name for name in model.inputs if name in data.features])
        present = platforms.varying(there.select(samples=there.samples.drop(self.flat)))
        is_absent = ~pd.Index(model.inputs).isin(present)
        absent = [name for name, lacks in zip(model.inputs, is_absent, strict=True) if lacks]
        if _are_too_many(model, absent):
            return _unscored(model, data.samples, absent, aligned.matches)
        if self.scale == "auto" and len(present) and len(data.samples) >= FEWEST_TO_MATCH:
            rows = [own for name in present for own in aligned.matches.features[name] if own != name]
            if len(set(rows)) < len(rows):  # probes of one gene differ in level, and it has one row for them
                return None
            if preparer.select(list(present)).adapt(data, "auto", self.work, []).matched:
                return None
        data, checks = data.select(data.features.drop(absent, errors="ignore")), checks_of(model)
        checks = checks._replace(  # what the whole cohort lacks is in the claim, and no fault of a sample
            weight=np.where(is_absent, 0, checks.weight).tolist(), gappy=(is_absent | checks.gappy).tolist()
        )
        found = screen(model, checks, data, _rows(clinical, data.samples))
        genes = screen(_genes_alone(model), checks, data).scores if model.clinical else found.scores
        notes = ["Each sample was scored on its own, prepared exactly as in training."]
        return Scoring(model, _table(found, data.samples), genes, absent, aligned.matches, None, notes)

    def _chips(self, model: Signature, data: ChipSet, clinical: pd.DataFrame | None) -> Scoring | None:
        if isinstance(preparer := model.preparer, ProbeSetPreparer):
            types = preparer.training["chip_type"].to_dict()
        elif isinstance(preparer, ProbePreparer):
            types = {name: (probe_place(name) or [""])[0] for name in model.inputs}
        else:
            return None
        own = set(data.table["chip_type"])
        if own.isdisjoint(preparer.checksums):
            return None
        absent = [name for name in model.inputs if types[name] not in own]
        if _are_too_many(model, absent):
            return _unscored(model, data.samples, absent, Matches())
        present = [name for name in model.inputs if types[name] in own]
        inputs = preparer.select(present).adapt(data, self.scale, self.work, present)
        inputs = replace(inputs, matrix=inputs.matrix.padded(pd.Index(model.inputs)))
        table = model.predict_prepared(inputs, clinical=_rows(clinical, data.samples)).set_index("sample")
        genes, notes = model.gene_score(inputs.matrix), [*inputs.notes, *inputs.warnings]
        return Scoring(model, table[["score", "warning"]], genes, absent, notes=notes)

    def _matched(self, model: Signature, ours: Genes, clinical: pd.DataFrame | None) -> Scoring:
        assert model.preparer
        everyone, names = pd.Index(self.cohort.samples["sample"]), pd.Index(model.inputs, dtype=str)
        require_batch(everyone, "Add samples, or use a cohort of the training platform.")
        spreads = (
            self.spreads
            if isinstance(model.preparer, ProbePreparer)
            else model.preparer.expected().training["sd"]
        )
        if spreads is None:
            raise GenewinnowError(
                "A model of single probes needs chips of its own type. For another platform, name the cohort "
                "in the run's evaluate.external, or train on probe sets."
            )
        profiles, theirs = self._profiles(ours)
        found = match(ours, theirs)
        rows = gene_means(profiles, {name: found.features[name] for name in names if name in found.features})
        rows = rows.select(platforms.varying(rows))
        absent = names.drop(rows.features).tolist()
        if _are_too_many(model, absent):
            return _unscored(model, everyone, absent, found)
        wanted = pd.DataFrame({"mean": 0.0, "sd": spreads[rows.features]})
        inputs = rescaled(rows, wanted, False, "match")
        assert inputs.gaps
        inputs = Inputs(inputs.matrix.padded(names), [], gaps=inputs.gaps.padded(names))
        scored = screen_matched(model, inputs, _rows(clinical, rows.samples))
        genes = screen_matched(_genes_alone(model), inputs).scores if model.clinical else scored.scores
        table = _table(scored, rows.samples).reindex(everyone).fillna({"warning": say("flat")})
        note = (
            "Each input was shifted and stretched to its training mean and standard deviation among these "
            "samples. No outcome was used."
        )
        genes = pd.Series(genes, rows.samples).reindex(everyone).to_numpy()
        return Scoring(model, table, genes, absent, found, wanted["sd"], [note])

    def summed(self, ours: Genes) -> Cohort:
        """The sound samples, with genes in place of transcripts."""
        if not isinstance(data := self.sound.measurements, FeatureMatrix):
            return self.sound
        return platforms.with_matrix(self.sound, sum_transcripts(data, self.cohort.annotation, ours))

    def _profiles(self, ours: Genes) -> tuple[FeatureMatrix, Genes]:
        if (key := id((cohort := self.summed(ours)).measurements)) not in self._known:
            profiles = own_profiles(cohort, self.work)
            profiles = replace(profiles, ids=getattr(cohort.measurements, "ids", {}))
            self._known[key] = cohort, profiles, self.genes_of(profiles)  # the cohort keeps its id taken
        return self._known[key][1:]

    @cached_property
    def _known(self) -> dict[int, tuple[Cohort, FeatureMatrix, Genes]]:
        return {}


def require_scores(scoring: Scoring, remedy: str) -> None:
    """For the model that a validation is about. `remedy` is for the lack of its inputs."""
    model = scoring.model
    if not model.is_vote:
        scoring.matches.require_clear(model.inputs)
    if _are_too_many(model, scoring.absent):
        raise GenewinnowError(f"{lack(scoring)} That is too many for a score. {remedy}")
    if scoring.unscored == len(scoring.table):
        raise GenewinnowError(f"No sample has a score. {': '.join(next(scoring.table['warning'].items()))}")


def lack(scoring: Scoring) -> str:
    model, absent = scoring.model, scoring.absent
    share = f"{len(absent):,} of the {model.name} model's {len(model.inputs):,} inputs"
    return f"It lacks {share}: {listed(absent)}."


def _are_too_many(model: Signature, absent: Sequence[str]) -> bool:
    """A vote of thousands of features can spare most of them."""
    count = len(model.inputs)
    return bool(absent) and (len(absent) == count if model.is_vote else len(absent) > MOST_MISSING * count)


def _unscored(model: Signature, samples: pd.Index, absent: list[str], matches: Matches) -> Scoring:
    table = pd.DataFrame({"score": np.nan, "warning": "The cohort lacks too many of the inputs."}, samples)
    return Scoring(model, table, table["score"].to_numpy(), absent, matches)


def _genes_alone(model: Signature) -> Signature:
    """With no threshold that a sample could be too near."""
    return replace(model, clinical=None, threshold=-np.inf)


def _rows(clinical: pd.DataFrame | None, samples: pd.Index) -> pd.DataFrame | None:
    return None if clinical is None else clinical.reindex(samples)


def _table(found: Screened, samples: pd.Index) -> pd.DataFrame:
    return pd.DataFrame({"score": found.scores, "warning": found.warnings}, samples)
