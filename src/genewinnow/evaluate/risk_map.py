"""Unseen patients in the order of their scores, over their outcomes and a heatmap of the model's inputs."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.evaluate.curves import GROUP_COLOURS
from genewinnow.evaluate.patients import has_times
from genewinnow.evaluate.trial_plots import with_genes
from genewinnow.figures import GREY, SKY, plain, titled_figure

PATIENT_COLUMNS = ["sample", "rank", "scaled_score", "risk", "time", "event", "label"]
MOST_MARKS = 1000  # beyond that, the dots of a vector file are one picture
REACH = 2.5  # of the colours, in standard deviations


def ranked_table(patients: pd.DataFrame, inputs: FeatureMatrix) -> pd.DataFrame:
    """After PATIENT_COLUMNS comes each input, in these patients' standard deviations from their mean."""
    ranked = patients.sort_values(["scaled_score", "score"], kind="stable", ignore_index=True)
    values = inputs.select(samples=ranked["sample"]).values.T.astype(float)
    values = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-12)
    known = ranked.assign(rank=ranked.index + 1)[PATIENT_COLUMNS].astype({"event": "Int64", "label": "Int64"})
    return pd.concat([known, pd.DataFrame(values.round(4), columns=inputs.features)], axis=1)


def ranked_figure(table: pd.DataFrame, model: str, genes: pd.Series, classes: Mapping[str, str]) -> Figure:
    patients, values = table.iloc[:, : len(PATIENT_COLUMNS)], table.iloc[:, len(PATIENT_COLUMNS) :]
    heights = [1.3, 1.3 if has_times(patients) else 0.5, 0.2 * len(values.columns) + 0.3]
    figure = titled_figure(f"Unseen patients, ranked by the {model} score", 8.4, sum(heights) + 1.1)
    scores, outcomes, heat = figure.subplots(3, sharex=True, height_ratios=heights)
    is_many = len(patients) > MOST_MARKS
    dots = {"linestyle": "", "markersize": 1.5 if is_many else 3, "rasterized": is_many}
    for risk, group in patients.groupby("risk"):
        colour = GROUP_COLOURS.get(risk, GREY)
        scores.plot(
            group["rank"], group["scaled_score"], marker="o", color=colour, label=f"{risk} risk", **dots
        )
    scores.set(ylabel="Score, in SDs")
    if has_times(patients):
        for event, group in patients.groupby("event"):
            colour, marker, label = ("black", "x", "event") if event else (SKY, "o", "censored")
            outcomes.plot(group["rank"], group["time"], marker=marker, color=colour, label=label, **dots)
        outcomes.set(ylabel="Years")
    else:
        outcomes.plot(patients["rank"], patients["label"].astype(float), marker="o", color=GREY, **dots)
        outcomes.set_yticks([0, 1], [plain(classes[name][:30]) for name in ("good", "poor")])
        outcomes.set(ylim=(-0.6, 1.6))
    for axes in (scores, outcomes)[: 1 + has_times(patients)]:
        axes.legend(
            loc="center left", bbox_to_anchor=(1, 0.5), handletextpad=0, markerscale=3 if is_many else 1.5
        )
    edges = (0.5, len(patients) + 0.5, max(len(values.columns), 1) - 0.5, -0.5)
    cells = values.to_numpy().T if len(values.columns) else np.full((1, 1), np.nan)
    image = heat.imshow(
        cells, "RdBu_r", vmin=-REACH, vmax=REACH, aspect="auto", interpolation="none", extent=edges
    )
    names = with_genes(
        pd.DataFrame({"feature": values.columns, "gene": values.columns.map(genes)}, dtype=object)
    )
    heat.set_yticks(range(len(names)), [plain(name[:40]) for name in names], fontsize=8.5)
    heat.set(xlabel="Patients, by rank")
    figure.colorbar(image, heat.inset_axes((1.02, 0, 0.02, 1)), label="SDs")
    return figure
