from pathlib import Path

import pandas as pd

from genewinnow.data.cohort import Cohort
from genewinnow.evaluate.curves import CLASSES, outcome_figure, outcome_table
from genewinnow.evaluate.evidence import Evidence
from genewinnow.evaluate.external import absence_notes, external_fold, external_predictions, shared_clinical
from genewinnow.evaluate.gallery import calibration
from genewinnow.evaluate.platforms import adapted, open_matched
from genewinnow.figures import new_figure, save_figure
from genewinnow.formats.output import read_json, read_tsv, scratch_beside, write_json, write_tsv
from genewinnow.pipeline.external import MATCHED_FOLDER, OVERLAP_FILE, PATIENTS_FILE, about_external
from genewinnow.pipeline.jobs.final_fold import FinalFold
from genewinnow.pipeline.jobs.inputs import Table
from genewinnow.prepare.kinds import load_preparer
from genewinnow.prepare.preparer import PreparerFiles, Work
from genewinnow.progress import log
from genewinnow.search.model_file import load_signature


def evaluate_external(
    external: str,
    final: FinalFold,
    folder: Path,
    preparer: PreparerFiles,
    models: list[Path],
    inner_scores: Table,
    scale: str,
    headline: str,
    horizons: list[float],
    size: int,
    simulated: bool,
    predictions: Path,
    metrics: Path,
    comparisons: Path,
    calibration_table: Path,
    curve_table: Path,
    summary: Path,
    figure: list[Path],
    calibration_figure: list[Path],
    threads: int,
) -> None:
    theirs, patients, overlap = (
        Cohort.under(folder),
        read_tsv(folder / PATIENTS_FILE),
        read_json(folder / OVERLAP_FILE),
    )
    signatures = {file.stem: load_signature(file) for file in models}
    with about_external(external), scratch_beside(summary) as scratch:
        if overlap["matched"]:
            inputs = open_matched(folder / MATCHED_FOLDER)
        else:
            inputs = adapted(load_preparer(preparer), theirs, scale, Work(scratch, threads))
        prepared = external_fold(
            final.prepared, patients, inputs.matrix, shared_clinical(theirs, final.prepared.clinical)
        )
        ours, (rivals, baselines) = (
            prepared.scores(signatures, headline, inner_scores[headline].to_numpy()),
            prepared.baselines(size),
        )
        table, not_found = external_predictions(
            ours.joined(rivals).only(inputs.matrix.samples).predictions(horizons),
            signatures,
            inputs,
            headline,
        )
    warnings = [*inputs.warnings, *absence_notes(signatures, not_found)]
    for warning in warnings:
        log.warning("External cohort %s: %s", external, warning)
    unscored = [
        name for name, own in table.groupby("model") if not_found.get(name) and own["score"].isna().all()
    ]
    judged = table[~table["model"].isin(unscored)]
    titles = {rival.model: rival.title for rival in baselines if rival.model not in signatures}
    evidence = Evidence(patients, judged, None, titles, prepared.encoded[0], headline, horizons, final.seed)
    shown, classes = evidence.patients(headline), CLASSES | theirs.summary.get("class_names", {})

    table.insert(1, "set", "external")
    write_tsv(table, predictions)
    write_tsv(evidence.metrics.assign(set="external"), metrics)
    write_tsv(evidence.comparisons, comparisons)
    groups, drawn = (
        calibration(evidence, classes) if len(shown) else (pd.DataFrame({"patients": []}), new_figure())
    )
    write_tsv(outcome_table(shown) if len(shown) else groups, curve_table)
    write_tsv(groups, calibration_table)
    save_figure(drawn, *calibration_figure, simulated=simulated)
    save_figure(
        outcome_figure(shown, f"External cohort {external}: {headline} model, frozen threshold", classes),
        *figure,
        simulated=simulated,
    )
    notes = overlap["matched"] or inputs.notes
    facts = {
        "samples": len(inputs.matrix.samples),
        "evaluated": len(shown),
        "scale": " ".join(notes),
        "duplicates": overlap["duplicates"],
    }
    write_json(
        facts
        | {
            "notes": [*notes, *warnings, *overlap["notes"]],
            "added_value": evidence.added_value,
            "not_found": not_found,
        },
        summary,
    )
