"""What the final models did in another cohort."""

from pathlib import Path
from typing import Any

from genewinnow.formats.folder import Folder, Part, Stored
from genewinnow.model.file import load_model


class Models(Part):
    def read(self, folder: Folder, file: str) -> Any:
        return load_model(folder.path / file)

    def write(self, content: Any, path: Path) -> None:
        content.save(path)


class ExternalResult(Stored):
    """The final models on another cohort."""

    summary = Part("summary.json")
    patients = Part("cohort/patients.tsv")
    metrics = Part("metrics.tsv", "The metrics in each external cohort")
    comparisons = Part("comparisons.tsv", "The comparisons with the baselines there")
    calibration = Part("calibration.tsv", "The calibration there")
    combined_calibration = Part("combined_calibration.tsv")
    characteristics = Part("patients.tsv", "The patients' characteristics there")
    cox = Part("cox.tsv", "The hazard ratios there")
    decision_curve = Part("decision_curve.tsv", "The net benefit there")
    recalibrated = Models("recalibrated/*.json")
    predictions = Part("predictions.tsv", "The scores there")
