"""A saved model in another cohort, with no run: `genewinnow validate`, and its twin in Python."""

from collections.abc import Mapping, Sequence
from copy import copy
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from genewinnow.config.search import BENEFIT
from genewinnow.config.settings import read_settings
from genewinnow.data.clinical.units import require_like_units
from genewinnow.data.cohort import Cohort
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.formats.folder import Folder
from genewinnow.formats.output import atomic, read_json, write_json, write_text
from genewinnow.formats.tables.reader import listed
from genewinnow.genes.hgnc import GeneTable
from genewinnow.model.file import load_model
from genewinnow.model.scoring import SCALES
from genewinnow.model.signature import Signature
from genewinnow.prepare.annotation import read_names
from genewinnow.prepare.preparer import Work
from genewinnow.report.figures.drawing import Drawing
from genewinnow.report.figures.external import cohort_drawings
from genewinnow.report.pictures import Pictures
from genewinnow.report.provenance import versions
from genewinnow.report.templating import load_template
from genewinnow.validation.elsewhere.appraisal import CLASSES, Appraisal, coded_for
from genewinnow.validation.elsewhere.covariates import match_covariates
from genewinnow.validation.elsewhere.scoring import Scorer, require_scores
from genewinnow.validation.external import external_patients
from genewinnow.validation.external_result import ExternalResult
from genewinnow.validation.patients import has_times
from genewinnow.wording import without_folders

USUAL_HORIZONS = (5, 3, 2, 1, 0.5)
STILL_FOLLOWED = 0.2  # of the patients, at the default horizon
WRITTEN = ".written.json"  # the files of an output folder that are ours to replace


class Validation(ExternalResult):
    """What `validate` returns.

    Attributes
    ----------
    summary : dict
        `claim` is the finding in one sentence. Also `added_value`, `not_found`, `unscored` and `notes`.
    metrics, predictions, calibration, cox, decision_curve, characteristics : DataFrame
        As the command's files. The last is `patients.tsv`.
    recalibrated : dict of Signature
        By its name, the model with this population's slope and baseline. Empty with under 10 events.
    """

    def save(self, folder: Path | str) -> None:
        """Write the tables, the figures, the recalibrated model and `report.html`.

        Parameters
        ----------
        folder : path
            A new or empty folder, or one that holds nothing but an earlier validation.
        """
        require_replaceable(folder := Path(folder).resolve())
        with atomic(folder) as partial:
            self.write_parts(partial)
            for drawing in self._drawings().values():
                drawing.save(partial, self.summary["simulated"])
            self._page(partial / "report.html", Folder(partial))
            write_json(sorted(_files(partial)), partial / WRITTEN)

    def report(self, path: Path | str) -> None:
        """Write the report, one HTML page that needs no other file.

        Parameters
        ----------
        path : path
            The file to write.
        """
        self._page(Path(path), None)

    def __repr__(self) -> str:
        added = self.summary["added_value"]
        return "\n".join([self.summary["claim"], *([added["reason"]] if added else [])])

    def _drawings(self) -> dict[str, Drawing]:
        found = cohort_drawings(self.summary["cohort"], self, self.summary["endpoint"])
        return {name: own for name, own in found.items() if own.stem != "combined_calibration"}

    def _page(self, path: Path, folder: Folder | None) -> None:
        summary = self.summary
        page = load_template(
            "validation.html", Pictures(folder, self._drawings(), summary["simulated"])
        ).render(
            result=self,
            name=summary["cohort"],
            headline=summary["model"],
            classes=CLASSES | summary["class_names"],
            settings={"horizons": summary["horizons"]},
            versions=versions(),
        )
        write_text(without_folders(page, summary["files"]), path)


def validate(
    model: Signature | Path | str,
    cohort: Cohort,
    at: float | Sequence[float] = (),
    *,
    covariates: Sequence[str] = (),
    clinical: Mapping[str, str | None] | None = None,
    scale: str = "auto",
    study: str | None = None,
    genes: Path | str | None = None,
    name: str | None = None,
    outcome: Mapping[str, float] | None = None,
    seed: int = 1,
) -> Validation:
    """Judge a saved model on another cohort, as `genewinnow validate` and `evaluate.external` do.

    Parameters
    ----------
    model : Signature or path
        From `load_model` or a result's `models`, or a model's file.
    cohort : Cohort
        With an outcome. None of its patients may have trained the model.
    at : float or list of float, default=()
        The horizons, in years. By default the latest of 5, 3, 2, 1 and 0.5 that both follow-ups reach.
    covariates : list of str, default=()
        The cohort's columns for the patients' table and the Cox table, beside its `age` and the model's own.
    clinical : dict, default=None
        The cohort's name for each of the model's clinical columns that it names otherwise, or None for one
        that it lacks.
    scale : {"auto", "frozen", "match"}, default="auto"
        As `evaluate.external.NAME.scale`.
    study : str, default=None
        For a model of several studies, the one whose platform the cohort shares.
    genes : path, default=None
        HGNC's table, for former symbols and ids that the model does not know.
    name : str, default=None
        What the claim calls the cohort; by default the name of its file.
    outcome : dict, default=None
        The config's section `outcome`, which says who counts in the accuracies.
    seed : int, default=1
        Of the bootstrap intervals.

    Returns
    -------
    validation : Validation
    """
    model = model if isinstance(model, Signature) else load_model(model)
    if not isinstance(cohort, Cohort) or not cohort.source.has_outcome:
        raise GenewinnowError(
            "`cohort` must be a Cohort with `time` and `event`, or `label`. To score patients whose outcome "
            "is unknown, use `predict`."
        )
    if model.name == BENEFIT and not model.curve:
        raise GenewinnowError(
            "The model `benefit` scores the gain from a treatment, not a risk, so this cannot judge it. Give "
            "another of the run's models."
        )
    if scale not in SCALES:
        raise GenewinnowError(f"The scale must be one of {listed(SCALES)}, not '{scale}'.")
    config = {"evaluate": {"horizon": np.ravel(at).tolist() or None}, "outcome": outcome or {}, "seed": seed}
    settings, source, name = read_settings(config), cohort.source, name or _name_of(cohort)
    if source.annotation and cohort.annotation.empty and isinstance(cohort.measurements, FeatureMatrix):
        files = [source.annotation] if isinstance(source.annotation, str) else list(source.annotation)
        features, cohort = cohort.measurements.features, copy(cohort)
        cohort.annotation = pd.concat([read_names(features, Path(file)) for file in files])
    table, result = GeneTable.read(Path(genes)) if genes else None, Validation()
    with errors_about(f"In the cohort {name}"), TemporaryDirectory() as scratch:
        if curve := model.timed_curve:
            longest = pd.DataFrame({"time": curve.times[-1:]})
            require_like_units({"the training cohort": longest, "this cohort": cohort.clinical})
        encoder = model.clinical.encoder if model.clinical else None
        columns = match_covariates(
            cohort, encoder, clinical or {}, "--map (`clinical` in Python)", covariates
        )
        patients, _ = external_patients(cohort, settings.outcome, {}, pd.DataFrame(columns=["sample"]))
        if not patients["event" if has_times(patients) else "label"].eq(1).any():
            raise GenewinnowError(
                "Nobody had the event, so nothing can be judged. Check its column and value."
            )
        scorer = Scorer(cohort, Work(Path(scratch)), scale, study, table)
        require_scores(
            scoring := scorer(model, coded_for(model, columns)),
            "If they are there under other names, give HGNC's table with --genes, or a table of the "
            "features' genes with --annotation.",
        )
        horizons = settings.horizons if np.size(at) else [_horizon(model, patients)]
        used = set(scoring.model.inputs)
        Appraisal(name, scorer, patients, {model.name: scoring}, columns, horizons, seed).into(
            result,
            [*cohort.summary["notes"], *cohort.summary["warnings"]],
            [match for match in scoring.matches.inexact if match["name"] in used],
        )
    result.patients, result.unsaved = patients, result.unsaved - {"comparisons", "combined_calibration"}
    result.unsaved.add("patients")
    result.summary |= {"cohort": name, "horizons": horizons, "endpoint": source.endpoint}
    result.summary |= {"simulated": bool(model.details.get("simulated_data"))}
    result.summary["files"] = [
        file for file in (source.matrix, source.counts, source.chips, source.clinical) if file
    ]
    return result


def require_replaceable(folder: Path) -> None:
    ours = read_json(folder / WRITTEN) if (folder / WRITTEN).is_file() else []
    if folder.is_file() or _files(folder) - {*ours, WRITTEN} or folder.resolve() == Path.cwd():
        raise GenewinnowError(
            f"{folder} is in use, or holds files that no validation wrote. Name a new folder for the output."
        )


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*")}


def _horizon(model: Signature, patients: pd.DataFrame) -> float:
    reach = patients["time"].quantile(1 - STILL_FOLLOWED)
    if pd.isna(reach):  # two classes
        return USUAL_HORIZONS[0]
    reach = min(reach, model.timed_curve.times[-1]) if model.timed_curve else reach
    return next((years for years in USUAL_HORIZONS if years <= reach), float(f"{reach:.2g}"))


def _name_of(cohort: Cohort) -> str:
    source = cohort.source
    file = Path(source.matrix or source.counts or source.chips or source.cbioportal or source.geo or "")
    return file.name.partition(".")[0] if file.exists() or source.geo else "given"
