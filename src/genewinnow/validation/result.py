"""All that a study found. It is the results folder, in memory or on disk."""

import shutil
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import yaml

from genewinnow.config.questions import Question, asked
from genewinnow.config.settings import Settings, read_settings
from genewinnow.data.clinical.table import whole_numbers
from genewinnow.data.cohort import Cohort, StoredCohort
from genewinnow.errors import GenewinnowError
from genewinnow.formats.folder import Folder, Part, Stored
from genewinnow.formats.output import write_text
from genewinnow.model.signature import Signature
from genewinnow.validation.evidence.predictions import Evidence
from genewinnow.validation.external_result import ExternalResult, Models

REPORT, WORKBOOK = "report.html", "tables.xlsx"


class Patients(Part):
    def write(self, content: pd.DataFrame, path: Path) -> None:
        super().write(content.astype(whole_numbers(content)), path)


class ZScores(Part):
    def read(self, folder: Folder, file: str) -> Any:
        return folder.table(file).astype({"z": float})  # elsewhere, z names a triplet's third gene


class Config(Part):
    def read(self, folder: Folder, file: str) -> Any:
        return read_settings(yaml.safe_load((folder.path / file).read_bytes()))

    def write(self, content: Settings, path: Path) -> None:
        write_text(content.as_yaml(), path)


class Externals(Part):
    def read(self, folder: Folder, file: str) -> Any:
        return ExternalResult(folder / str(Path(file).parent))

    def write(self, content: ExternalResult, path: Path) -> None:
        content.write_parts(path.parent)


class Result(Stored):
    """What `discover` returns, and `Result.load` opens. A part that the study has not is None.

    Attributes
    ----------
    verdict : dict
        As `evaluate/verdict.json`: `signal`, `added_value`, `beats_baselines`, their reasons and `warnings`.
    metrics, comparisons, out_of_fold, predictions, cox, calibration, stability, permutations : DataFrame
        As the files of those names in `evaluate/`.
    sizes : DataFrame
        The compact model's C-index by the most genes that it may have: `genes`, `c_index`, `low`, `high`.
    models : dict of Signature
        The final models, by name.
    external : dict
        For each external cohort, its `metrics`, `comparisons`, `calibration`, `predictions` and `summary`.
    """

    settings = Config("settings.yaml")
    verdict = Part("evaluate/verdict.json")
    models = Models("model/*.json")
    external = Externals("external/*/summary.json")

    patients = Part("evaluate/patients.tsv", "The patients' characteristics")
    metrics = Part("evaluate/metrics.tsv", "Every metric of every model, with 95% intervals")
    cox = Part("evaluate/cox.tsv", "Hazard ratios (odds ratios, with two classes), together and alone")
    comparisons = Part("evaluate/comparisons.tsv", "The headline model's C-index less each baseline's")
    published = Part(
        "evaluate/published.tsv", "The given signatures: what the data hold of each, and what ours adds"
    )
    subgroups = Part("evaluate/subgroups.tsv", "The headline model within each subgroup")
    treatment = Part("evaluate/treatment.tsv", "The treatment's effect in each risk group")
    treatment_curves = Part("evaluate/treatment_curves.tsv")
    treatment_scores = Part("evaluate/treatment_scores.tsv")
    enrichment = Part("evaluate/enrichment.tsv", "The gene sets that go with the outcome")
    score_sets = Part("evaluate/score_sets.tsv", "The gene sets that the score follows")
    gene_ratios = Part("evaluate/gene_ratios.tsv", "Each input's own hazard ratio or odds ratio, per SD")
    sizes = Part("evaluate/sizes.tsv", "The compact model's C-index by the most genes that it may have")
    learning_curve = Part("evaluate/learning_curve.tsv", "The C-index by the number of training patients")
    validation_size = Part("evaluate/validation_size.tsv", "The size that a validation cohort would need")
    studies = Part("evaluate/cohorts.tsv", "Each study's C-index, and the pooled one")
    studies_summary = Part("evaluate/cohorts.json")
    permutation_test = Part("evaluate/permutation_test.tsv", "The search on shuffled outcomes")
    permutations = Part("evaluate/permutations.tsv")
    stability = Part("evaluate/stability.tsv", "How often each feature was selected")
    repeats_summary = Part("evaluate/repeats_summary.tsv", "The results on fresh splits")
    repeats = Part("evaluate/repeats.tsv")
    calibration = Part("evaluate/calibration.tsv", "Predicted and observed risks of groups of patients")
    decision_curve = Part("evaluate/decision_curve.tsv", "The net benefit at each threshold")
    roc = Part("evaluate/roc.tsv", "The ROC curves at each horizon")
    nomogram = Part("evaluate/nomogram.tsv", "The points of each of its ticks")
    risk_scores = Part(
        "evaluate/risk_scores.tsv", "The unseen patients by score, with the standardised inputs"
    )
    random_signatures = Part("evaluate/random_signatures.tsv")
    baselines = Part("evaluate/baselines/summary.json")

    split = Patients("split/split.tsv", "Each patient's outcome and set")
    balance = Part("split/balance.tsv", "How even the two halves are")
    folds = Part("split/folds.tsv", "The fold that tests each patient")
    out_of_fold = Part(
        "evaluate/out_of_fold.tsv", "Each patient's scores by the models that did not see them"
    )
    predictions = Part("evaluate/predictions.tsv", "The final models' scores, of their training patients too")

    preparation = Part("features/preparation.json")
    annotation = Part("features/annotation.tsv")
    candidates = Part("winnow/candidates.tsv")
    gene_sets = Part("genes/sets.tsv")
    given = Part("genes/given.json")
    prior = ZScores("genes/prior.tsv")
    usage = Part("winnow/pass*/usage.tsv")
    kept = Part("winnow/kept.tsv")
    funnel = Part("winnow/funnel.tsv")
    scans = Part("la/*/summary.json")
    triplets = Part("la/*/triplets.tsv", "The strongest triplets of each Liquid Association scan")
    quality = Part("qc/summary.json")
    samples = Part("qc/samples.tsv", "The quality of each sample")
    chips = Part("qc/chips.tsv", "The quality of each chip")
    flawed_inputs = Part("qc/inputs.tsv")
    planted = Part("simulated/found.tsv")

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        """Open the results of the workflow, or of `save`, from this release or an earlier one.

        Parameters
        ----------
        folder : path
            The run's `outdir`.

        Returns
        -------
        result : Result
        """
        if not (result := cls(Folder(Path(folder)))).verdict:
            raise GenewinnowError(f"{folder} has no {cls.verdict.file}. Name the `outdir` of a finished run.")
        return result

    @classmethod
    def of_job(cls, outdir: Path, inputs: Iterable[Path], settings: Settings) -> Self:
        """As much of it as a job's inputs hold."""
        result = cls(Folder(outdir, inputs))
        result.parts["settings"] = settings
        return result

    def save(self, folder: Path | str, overwrite: bool = False) -> None:
        """Write the results folder as the workflow does, with the figures and the report.

        Parameters
        ----------
        folder : path
            Where to write.
        overwrite : bool, default=False
            Whether to replace the results that are there.
        """
        from genewinnow.report.saving import save_result  # the report builds on this class

        save_result(self, Path(folder), overwrite)

    def report(self, path: Path | str) -> None:
        """Write the report, one HTML page that needs no other file.

        Parameters
        ----------
        path : path
            The file to write.
        """
        from genewinnow.report.page import write_report

        if self.settings is None and self.folder:  # only the page itself holds a release's settings
            shutil.copyfile(self.folder.path / REPORT, path)
        else:
            write_report(self, Path(path))

    def __repr__(self) -> str:
        return "\n".join(self.sentences) if self.verdict else "<Result with no verdict yet>"

    def _repr_html_(self) -> str:
        from genewinnow.report.page import summary_html

        return summary_html(self)

    @property
    def sentences(self) -> list[str]:
        """The verdict in words."""
        verdict = self.verdict
        added = [verdict["added_value"]["reason"]] if verdict.get("added_value") else []
        answers = [verdict[name]["reason"] for name in verdict.get("questions", ())]
        return [verdict["reason"], *added, verdict["baselines_reason"], *answers, *verdict["warnings"]]

    @property
    def questions(self) -> list[Question]:
        """Those that it answers."""
        return [question for question in asked(self.settings) if question.name in self.verdict]

    @property
    def ordered_models(self) -> dict[str, Signature]:
        """The headline model comes first, and `combined` last."""
        return {
            name: self.models[name] for name in (self.settings.models.headline, *self.settings.model_names)
        }

    @cached_property
    def cohort(self) -> Cohort:
        assert self.folder
        return StoredCohort.under(self.folder.path / "cohort")

    @cached_property
    def classes(self) -> dict[str, str]:
        """What the user calls the poor and the good class."""
        return {"poor": "poor", "good": "good"} | self.cohort.summary.get("class_names", {})

    @property
    def endpoint(self) -> str:
        """Its name in the config, or else that of its column."""
        column, source = self.cohort.summary.get("columns", {}).get("event"), self.settings.sources[0]
        what = f"“{', '.join(map(str, np.ravel(source.event_value)))}”" if source.event_value else "the event"
        return self.settings.endpoint or what + f" in the column “{column}”" * bool(column)

    @property
    def ratio_name(self) -> str:
        return "Hazard ratio" if self.split["time"].notna().any() else "Odds ratio"

    @property
    def left_out(self) -> dict[str, int]:
        """How many samples were neither trained on nor tested, by the reason. Copies share one."""
        split = self.split
        reasons = split["reason"][(split["set"] != "train") & ~split["sample"].isin(self.folds["sample"])]
        return (
            reasons.str.replace(r"^(\w+cate) of .*", r"\1 of another sample", regex=True)
            .value_counts()
            .to_dict()
        )

    @cached_property
    def known_features(self) -> pd.DataFrame:
        """The annotation, by feature."""
        return self.annotation.drop_duplicates("feature").set_index("feature")

    @cached_property
    def evidence(self) -> Evidence:
        """Our models' predictions, to be chosen by model and set of patients."""
        return Evidence(self.split, self.predictions, self.out_of_fold, self.settings.models.headline)
