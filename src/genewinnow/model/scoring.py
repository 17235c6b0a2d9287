"""Scores the samples in users' files or data frames with a saved model."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.formats.matrices.frames import frame_sheet
from genewinnow.formats.matrices.reader import Hints, as_matrix
from genewinnow.formats.tables.frames import frame_table
from genewinnow.formats.tables.reader import listed, read_table
from genewinnow.model.checks import checks_of
from genewinnow.model.curve import SurvivalCurve
from genewinnow.model.gene_names import NameSources, under_model_names
from genewinnow.model.on_study import on_study
from genewinnow.model.screening import Screened, screen, screen_matched, without_dead
from genewinnow.model.signature import Signature
from genewinnow.prepare.preparer import Work
from genewinnow.prepare.soundness import FEWEST_IN_PANEL, Checks

log = logging.getLogger("genewinnow")

FRAME = "the data frame"
ONLY_INPUTS = (
    "It holds few genes beside the model's inputs, so a small shift in a sample's level cannot be told from "
    "its risk. Give all genes if you can."
)
SCALES = ("frozen", "match", "auto")


def predict(
    signature: Signature,
    data: pd.DataFrame | Sequence[Path],
    scale: str = "frozen",
    threads: int = 1,
    samples_in: str | None = None,
    horizons: Sequence[float] = (),
    study: str | None = None,
    clinical: pd.DataFrame | Path | None = None,
    names: NameSources | None = None,
) -> pd.DataFrame:
    """With the scale `frozen`, a score depends on no other sample."""
    signature, tables = on_study(signature, study), []
    assert signature.preparer is not None
    if scale not in SCALES:
        raise GenewinnowError(f"The scale must be one of {listed(SCALES)}, not '{scale}'.")
    if horizons:
        signature.require_risk("--at")
        _check_horizons(signature.curve, horizons, f"The model {signature.name}")
    patients = _clinical_table(signature, clinical)
    signature = replace(signature, preparer=(preparer := signature.preparer.select(signature.inputs)))
    if isinstance(data, pd.DataFrame):
        read = as_matrix(frame_sheet(data, FRAME), Path(FRAME), Hints(features=signature.inputs))
        batches = [(FRAME, FeatureMatrix.of(read))]
    else:
        batches = preparer.read(data, samples_in)
    for name, batch in batches:
        if isinstance(batch, FeatureMatrix):
            with errors_about(name):
                batch, matches = under_model_names(signature, batch, names or NameSources(), scale)
            _tell_matches(name, matches, signature.inputs)
        columns, faults = None, [""] * len(batch.samples)
        if signature.clinical and patients is not None:
            columns, faults = signature.clinical.of_samples(patients, batch.samples)
        with TemporaryDirectory() as folder, errors_about(name):
            found = _screened(signature, batch, columns, scale, Work(Path(folder), threads), name)
        found = found.without(faults)
        tables.append(signature.table_of(batch.samples, found.scores, found.warnings, horizons, columns))
        if unscored := list(batch.samples[np.isnan(found.scores)]):
            log.warning(
                "%s: There is no score for %s. The column `warning` says why.", name, listed(unscored)
            )
    return pd.concat(tables)


def _clinical_table(signature: Signature, given: pd.DataFrame | Path | None) -> pd.DataFrame | None:
    if signature.clinical is None and given is not None:
        raise GenewinnowError(
            f"The model {signature.name} uses no clinical columns. Drop --clinical, or use combined.json."
        )
    if signature.clinical and given is None:
        raise GenewinnowError(
            f"The model {signature.name} needs the clinical columns "
            f"{listed(list(signature.clinical.encoder.fills))}. Give their table with --clinical "
            "(in Python, `clinical=`)."
        )
    if isinstance(given, pd.DataFrame):
        return frame_table(given, "The clinical data frame")
    return given and read_table(given, keep_text=True)


def _screened(
    signature: Signature, batch: Any, clinical: pd.DataFrame | None, scale: str, work: Work, name: str
) -> Screened:
    preparer, is_matrix = signature.preparer, isinstance(batch, FeatureMatrix)
    assert preparer is not None
    if is_matrix and not preparer.needs_batch:
        checks = checks_of(signature)
        _require_inputs(checks, batch)
        if scale == "frozen" or (scale == "auto" and not preparer.adapt(batch, scale, work, []).matched):
            has_panel = checks.panel and batch.features.isin(checks.panel.genes).sum() >= FEWEST_IN_PANEL
            if checks.level and checks.panel and not (has_panel or signature.ignores_level):
                log.warning("%s: %s", name, ONLY_INPUTS)
            return without_dead(screen(signature, checks, batch, clinical), checks, batch)
    inputs = preparer.adapt(batch, scale, work, [] if is_matrix else signature.inputs)
    for warning in inputs.warnings:
        log.warning("%s: %s", name, warning)
    if is_matrix:
        found = screen_matched(signature, inputs, clinical)
    else:  # chips, which are normalised here and have checks of their own
        table = signature.predict_prepared(inputs, clinical=clinical)
        found = Screened(table["score"].to_numpy(), table["warning"].tolist())
    return found.without([inputs.faults.get(sample, "") for sample in batch.samples])


def _tell_matches(name: str, matches: list[dict[str, str]], inputs: Sequence[str]) -> None:
    used = set(inputs)
    if pairs := [f"{match['name']} = {match['feature']}" for match in matches if match["name"] in used]:
        log.warning("%s: Found under another name: %s.", name, listed(pairs, 20))


def _require_inputs(checks: Checks, batch: FeatureMatrix) -> None:
    inputs = pd.Index(checks.inputs)
    absent = ~inputs.isin(batch.features)
    if np.array(checks.weight)[absent].sum() > checks.most_lost:
        raise GenewinnowError(
            f"The data lack {absent.sum():,} of the model's {len(inputs):,} inputs: "
            f"{listed(list(inputs[absent]))}. Their features are named like "
            f"{listed(list(batch.features[:3]))}. If they are there under other names, give HGNC's table "
            "with --genes, or a table of the features' genes with --annotation. Otherwise use data of the "
            "model's platform, or train on the features that both have."
        )


def _check_horizons(curve: SurvivalCurve | None, horizons: Sequence[float], model: str) -> None:
    if curve is None or not curve.times:
        cause = "was trained on two classes, with no times" if curve else "holds no survival curve"
        raise GenewinnowError(
            f"{model} {cause}, so it gives no chance of surviving. Leave out --at, or train it under "
            "`design: cv`, on patients who all have a time and an event (cohort.columns)."
        )
    if late := [f"{years:g}" for years in horizons if years > curve.times[-1]]:
        log.warning(
            "The training patients were followed for %.1f years at most. Nothing is known beyond that, "
            "so survival at %s years is left empty.",
            curve.times[-1],
            " and ".join(late),
        )
