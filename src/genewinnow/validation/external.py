"""An external cohort as a fold: the run's training patients train, and all of its patients are tested."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from genewinnow.config.evaluate import External, Limits
from genewinnow.config.search import BENEFIT, COMBINED
from genewinnow.config.settings import Settings
from genewinnow.data.clinical.units import require_like_units
from genewinnow.data.cohort import Cohort, Study
from genewinnow.data.files import CohortFiles
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import read_json, read_tsv, write_json, write_tsv
from genewinnow.formats.tables.reader import listed
from genewinnow.genes.hgnc import GeneTable
from genewinnow.genes.identity import identify
from genewinnow.genes.matching import require_clear
from genewinnow.model.gene_names import with_genes
from genewinnow.prepare.cohorts import platforms
from genewinnow.prepare.cohorts.duplicates import namesakes, same_profiles, twins
from genewinnow.prepare.preparer import Inputs, Work
from genewinnow.prepare.probes import ProbePreparer
from genewinnow.prior.leakage import require_unseen
from genewinnow.progress import log, quiet
from genewinnow.training.combined import combined_model
from genewinnow.training.prepared import Fold, Prepared
from genewinnow.training.setup import Setup
from genewinnow.training.train import Trained
from genewinnow.validation.baselines import baseline_scores
from genewinnow.validation.elsewhere.appraisal import Appraisal, coded_for
from genewinnow.validation.elsewhere.covariates import Covariates, match_covariates
from genewinnow.validation.elsewhere.scoring import Scorer, require_scores
from genewinnow.validation.external_result import ExternalResult

OWN = "\t"  # marks the run's own samples, whose ids an external cohort may reuse


@dataclass(frozen=True)
class Outsiders:
    """An external cohort, compared with the run's own before the search."""

    cohort: Cohort
    patients: pd.DataFrame  # the columns of split.tsv
    overlap: dict[str, Any]  # duplicates, notes and genes; and `matched`, the notes of a match by gene
    matched: Inputs | None  # its features, if it is of another platform
    genes: pd.DataFrame  # the run's own annotation
    table: GeneTable

    def save(self, folder: Path) -> None:
        """Beside its inventory."""
        write_tsv(self.patients, folder / "patients.tsv")
        write_json(self.overlap, folder / "overlap.json")
        if self.matched:
            platforms.save_matched(self.matched, folder / "matched")
        elif isinstance(self.cohort.measurements, FeatureMatrix):  # now under the run's names
            self.cohort.measurements.save(CohortFiles.under(folder).expression)

    def require_unseen_by(self, prior: pd.DataFrame | None, own: Prepared, scale: str, work: Work) -> None:
        """`prior` has the rows of genes/prior.tsv."""
        if prior is not None:
            assert own.preparer
            with quiet():
                inputs = self.matched or platforms.adapted(own.preparer, self.cohort, scale, work)
            require_unseen(prior, inputs.matrix, self.patients)

    @classmethod
    def open(cls, folder: Path, genes: pd.DataFrame, table: GeneTable) -> Self:
        overlap = read_json(folder / "overlap.json")
        matched = platforms.open_matched(folder / "matched") if overlap["matched"] else None
        return cls(Study.under(folder), read_tsv(folder / "patients.tsv"), overlap, matched, genes, table)


def compare_cohorts(
    name: str,
    theirs: Cohort,
    setup: Setup,
    own: Prepared,
    genes: pd.DataFrame,
    rules: External,
    limits: Limits,
    table: GeneTable | None = None,
) -> Outsiders:
    """A cohort of another platform is matched here, as its duplicates can only be found by gene."""
    cohort, features, work, scale = setup.cohort, own.features, setup.work, rules.scale
    assert own.preparer
    require_like_units({"the training cohort": cohort.clinical, "the external cohort": theirs.clinical})
    columns = _covariates(name, theirs, own, rules)
    ours = identify(features.features, genes, table)
    if rules.study:
        aligned = platforms.as_study(own.preparer, rules.study, cohort, theirs, table, scale, work)
    else:
        aligned = platforms.on_own_platform(theirs, cohort, ours, table) or platforms.translated(
            theirs, features, own.fold.training["sample"].tolist(), ours, table, scale, work
        )
    summed = platforms.transcripts_note(theirs, aligned.cohort)
    theirs, found, matched = aligned
    copies = (
        same_profiles(matched.matrix, features, across_platforms=True) if matched else twins(theirs, cohort)
    )
    copies |= {name: name for name in namesakes(theirs, cohort)}
    absent = platforms.absent_features(aligned, cohort, features.features, own.preparer, scale, work)
    patients, warnings = external_patients(theirs, limits, copies, own.fold.patients)
    lacking = platforms.lacking(absent, len(features.features), list(found.ambiguous))
    warnings = [*(matched.warnings if matched else []), *lacking, *warnings]
    warnings += [f"It lacks the covariates {listed(columns.lacking)}."] * bool(columns.lacking)
    for warning in warnings:
        log.warning("External cohort %s: %s", name, warning)
    notes = [*summed, *theirs.summary["notes"], *theirs.summary["warnings"], *warnings]
    overlap: dict[str, Any] = {"duplicates": copies, "matched": matched and matched.notes, "notes": notes}
    overlap |= {"absent": absent, "ambiguous": found.ambiguous, "matches": found.inexact}
    return Outsiders(theirs, patients, overlap, matched, genes, table or GeneTable())


def validate(
    name: str, theirs: Outsiders, trained: Trained, settings: Settings, work: Work
) -> ExternalResult:
    """The final models and baselines, on an external cohort."""
    own, headline, rules = trained.data, settings.models.headline, settings.evaluate.external[name]
    assert own.preparer
    if not trained.models[headline].is_vote:
        require_clear(theirs.overlap["ambiguous"], trained.models[headline].inputs)
    order = dict.fromkeys([headline, *settings.model_names, *trained.models])
    models = {name: trained.models[name] for name in order if name in trained.models}
    models = {name: model for name, model in models.items() if not model.arms}
    if settings.models.benefit:  # it is no score of risk
        models.pop(BENEFIT, None)
    models = with_genes(models, own.features.features, theirs.genes, theirs.table)
    spreads = None
    if theirs.matched and isinstance(own.preparer, ProbePreparer):
        used = own.features.select(list({name for model in models.values() for name in model.inputs}))
        spreads = pd.Series(used.values[:, own.columns].std(axis=1, dtype=float), used.features)
    scorer = Scorer(theirs.cohort, work, rules.scale, rules.study, theirs.table, spreads)
    require_scores(
        first := scorer(models[headline]),
        "Check the `annotation` of both cohorts, or limit the search with gp.shared_with_external.",
    )

    columns = _covariates(name, theirs.cohort, own, rules)
    scale = "frozen" if first.spreads is None else "match"  # as the model that they are compared with
    inputs = theirs.matched or platforms.adapted(own.preparer, theirs.cohort, scale, work)
    data = external_fold(own, theirs.patients, inputs.matrix, columns.coded)
    baselines, described = baseline_scores(data, settings.models.fixed_inputs)
    if columns.lacking:  # the saved one would take them for blanks, and be compared unfairly
        models.pop(COMBINED, None)
        if len(data.covariates):
            models[COMBINED] = combined_model(models[headline], trained.inner[headline], data)
    scorings = {
        name: first if name == headline else scorer(model, coded_for(model, columns))
        for name, model in models.items()
    }

    titles = {row["model"]: row["title"] for row in described["baselines"] if row["model"] not in models}
    result, outsiders = ExternalResult(), baselines.only(inputs.matrix.samples)
    Appraisal(
        name, scorer, theirs.patients, scorings, columns, settings.horizons, settings.seed, outsiders, titles
    ).into(result, theirs.overlap["notes"], theirs.overlap["matches"])
    result.parts["patients"] = theirs.patients
    result.summary["duplicates"] = theirs.overlap["duplicates"]
    return result


def _covariates(name: str, theirs: Cohort, own: Prepared, rules: External) -> Covariates:
    return match_covariates(theirs, own.encoding[0], rules.clinical, f"evaluate.external.{name}.clinical")


def external_fold(
    own: Prepared, patients: pd.DataFrame, features: FeatureMatrix, clinical: pd.DataFrame
) -> Prepared:
    """The baselines are refitted on the features, and the clinical columns, that both cohorts have."""
    training, names = own.fold.training, own.features.features
    usable = own.searched.features.intersection(features.features, sort=False)
    ours = own.features.select(samples=training["sample"])
    both = FeatureMatrix(
        np.hstack([ours.values, features.padded(names).values]),
        names,
        (OWN + ours.samples).append(features.samples),
    )
    shared = [name for name in own.clinical if name in clinical]
    return replace(
        own,
        fold=Fold(pd.concat([training.assign(sample=OWN + training["sample"]), patients]), own.fold.seed),
        features=both,
        candidates=list(usable) if 0 < len(usable) < len(names) else own.candidates,
        clinical=pd.concat([own.clinical[shared].rename(index=OWN.__add__), clinical[shared]]),
    )


def external_patients(
    external: Cohort, limits: Limits, copied: Mapping[str, str], split: pd.DataFrame
) -> tuple[pd.DataFrame, list[str]]:
    """The columns of split.tsv, and warnings."""
    patients = external.patients(limits)
    patients.insert(1, "set", "external")
    warnings = _leave_out_twins(patients, copied, split)
    patients = patients[patients["sample"].isin(external.samples["sample"])]
    if patients["label"].isna().all() and (patients["time"].isna() | patients["event"].isna()).all():
        if not copied:
            raise GenewinnowError(
                f"None of its {len(patients)} patients with data has a known outcome. "
                "Check its clinical table and columns."
            )
        warnings.append("No new patient with a known outcome is left, so this cohort validates nothing.")
    return patients, warnings


def _leave_out_twins(patients: pd.DataFrame, twins: Mapping[str, str], split: pd.DataFrame) -> list[str]:
    warnings = []
    copies = patients["sample"].isin(twins)
    patients.loc[copies, ["label", "time", "event"]] = np.nan
    patients.loc[copies, "reason"] = [f"duplicate of {twins[name]}" for name in patients["sample"][copies]]
    if twins:
        pairs = listed([f"{copy} = {original}" for copy, original in twins.items()])
        warnings.append(f"Duplicates of this run's own patients ({len(twins)}) are in no metric: {pairs}.")
    if shared := patients["sample"][~copies & patients["sample"].isin(split["sample"])].tolist():
        warnings.append(
            f"Some ids ({len(shared)}) are also in this run's own cohort, with other data and outcomes: "
            f"{listed(shared)}. They were kept; if they are duplicate patients, remove them."
        )
    return warnings
