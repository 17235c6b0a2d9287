"""Scores the samples in users' files with a saved model."""

import logging
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.formats.tables import listed
from genewinnow.prepare.preparer import Work
from genewinnow.search.curve import SurvivalCurve
from genewinnow.search.model_file import load_signature
from genewinnow.search.on_study import on_study

log = logging.getLogger("genewinnow")


def predict(
    model_file: Path,
    paths: Sequence[Path],
    scale: str = "frozen",
    reference: Path | None = None,
    threads: int = 1,
    samples_in: str | None = None,
    horizons: Sequence[float] = (),
    study: str | None = None,
) -> pd.DataFrame:
    """With the scale `frozen`, and under `cohorts` a `study`, a score depends on no other sample."""
    signature, tables = on_study(load_signature(model_file, reference), study), []
    assert signature.preparer is not None
    if horizons:
        _check_horizons(signature.curve, horizons, model_file)
    for name, batch in signature.preparer.read(paths, samples_in):
        with TemporaryDirectory() as folder, errors_about(name):
            inputs = signature.preparer.adapt(batch, scale, Work(Path(folder), threads), signature.inputs)
            tables.append(signature.predict(inputs, horizons))
        for warning in inputs.warnings:
            log.warning("%s: %s", name, warning)
        if unscored := tables[-1].query("risk == 'undefined'")["sample"].tolist():
            log.warning(
                "%s: There is no score for %s. The column `warning` says why.", name, listed(unscored)
            )
    return pd.concat(tables)


def _check_horizons(curve: SurvivalCurve | None, horizons: Sequence[float], model_file: Path) -> None:
    if curve is None or not curve.times:
        cause = "was trained on two classes, with no times" if curve else "holds no survival curve"
        raise GenewinnowError(
            f"{model_file} {cause}, so it gives no chance of surviving. Leave out --at, or train it with "
            "this version on patients who all have a time and an event (cohort.columns)."
        )
    if late := [f"{years:g}" for years in horizons if years > curve.times[-1]]:
        log.warning(
            "The training patients were followed for %.1f years at most. Beyond that the curve stays level, "
            "so survival at %s years is too hopeful.",
            curve.times[-1],
            " and ".join(late),
        )
