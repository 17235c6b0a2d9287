"""The tables and figures for a paper."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from genewinnow.evaluate import gallery, risk_map, thresholds
from genewinnow.evaluate.characteristics import characteristics
from genewinnow.evaluate.curves import CLASSES
from genewinnow.evaluate.multivariable import as_modelled, forest_figure, regression_table
from genewinnow.evaluate.nomogram import axes_table, nomogram_figure
from genewinnow.evaluate.patients import by_repeat
from genewinnow.evaluate.prepared import combined_among
from genewinnow.figures import save_figure
from genewinnow.formats.output import atomic, write_tsv
from genewinnow.pipeline.jobs.inputs import Genes
from genewinnow.pipeline.jobs.judged import Judged


def draw_exhibits(
    judged: Judged,
    genes: Genes,
    simulated: bool,
    curves: Path,
    patients: Path,
    calibration: list[Path],
    roc: list[Path],
    decision_curve: list[Path],
    cox: list[Path],
    nomogram: list[Path],
    risk_scores: list[Path],
) -> None:
    """Each list holds a table's file, and then its figure's."""

    def save(files: list[Path], table: pd.DataFrame, figure: Figure) -> None:
        write_tsv(table, files[0])
        save_figure(figure, *files[1:], simulated=simulated)

    final, evidence, signatures, ours = judged.final, judged.evidence, judged.signatures, judged.ours
    prepared, headline = final.prepared, judged.headline
    classes = CLASSES | final.cohort.summary.get("class_names", {})
    unseen = by_repeat(evidence.patients(headline))[0]
    clinical = as_modelled(prepared.clinical, evidence.covariates)
    with atomic(curves) as partial:
        for name, table, figure in gallery.outcome_curves(evidence, list(ours.curves), classes):
            save([partial / f"{name}.{kind}" for kind in ("tsv", "png", "svg")], table, figure)
    training = None if evidence.out_of_fold is not None else evidence.patients(headline, "train")
    write_tsv(characteristics(unseen, training, prepared.clinical, classes), patients)
    save(calibration, *gallery.calibration(evidence, classes))

    compared = {
        name: by_repeat(evidence.patients(name))[0]
        for name in (headline, *("clinical", combined_among(ours.curves)) * bool(len(clinical.columns)))
    }
    table = thresholds.roc_table(compared, evidence.horizons)
    save(roc, table, thresholds.roc_figure(table))
    table = thresholds.decision_table(compared, evidence.horizons)
    save(decision_curve, table, thresholds.decision_figure(table))
    table = regression_table(unseen, headline, clinical, evidence.permuted)
    save(cox, table, forest_figure(table, unseen))

    model = next(iter(ours.curves.keys() - signatures.keys()), headline)  # the combined one, if any
    trained = ours.only(prepared.trained_on["sample"])
    table = axes_table(trained, model, headline, clinical, evidence.horizons, classes["poor"])
    save(nomogram, table, nomogram_figure(table, model))
    shown = signatures["compact" if signatures[headline].is_vote else headline]
    table = risk_map.ranked_table(unseen, final.features.select(shown.inputs))
    save(risk_scores, table, risk_map.ranked_figure(table, headline, genes, classes))
