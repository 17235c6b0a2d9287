"""Unseen patients in the order of their scores, over their outcomes and a heatmap of the model's inputs."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from genewinnow.config.search import USUAL_INPUTS
from genewinnow.figures import GREEN, GREY, SKY, plain, titled_figure
from genewinnow.report.figures.curves import GROUP_COLOURS
from genewinnow.report.figures.resampling import with_genes
from genewinnow.validation.evidence.ranking import patient_columns
from genewinnow.validation.patients import has_times

MOST_MARKS = 1000  # beyond that, the dots of a vector file are one picture
MOST_NAMED = 30  # inputs; more share the same height
REACH = 2.5  # of the colours, in standard deviations
ENDINGS = ((SKY, "o", "censored"), ("black", "x", "event"), (GREEN, "^", "competing event"))


def ranked_figure(table: pd.DataFrame, model: str, genes: pd.Series, classes: Mapping[str, str]) -> Figure:
    first_input = len(patient_columns(table))
    patients, values = table.iloc[:, :first_input], table.iloc[:, first_input:]
    count = len(values.columns)
    if count > USUAL_INPUTS:  # so that a pattern shows
        likeness = (patients["rank"] - patients["rank"].mean()) @ values
        values = values.iloc[:, np.argsort(-likeness.to_numpy(), kind="stable")]
    heights = [1.3, 1.3 if has_times(patients) else 0.5, min(0.2 * count + 0.3, 4.2)]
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
        for ending, group in patients.groupby(patients["event"] + 2 * patients.get("competing", 0)):
            colour, marker, label = ENDINGS[int(ending)]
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
    edges = (0.5, len(patients) + 0.5, max(count, 1) - 0.5, -0.5)
    cells = values.to_numpy().T if count else np.full((1, 1), np.nan)
    image = heat.imshow(
        cells, "RdBu_r", vmin=-REACH, vmax=REACH, aspect="auto", interpolation="none", extent=edges
    )
    names = with_genes(
        pd.DataFrame({"feature": values.columns, "gene": values.columns.map(genes)}, dtype=object)
    )
    if count <= MOST_NAMED:
        heat.set_yticks(range(count), [plain(name[:40]) for name in names], fontsize=8.5)
    else:
        heat.set(yticks=[], ylabel=f"The {count} inputs, by their correlation with the score")
    heat.set(xlabel="Patients, by rank")
    figure.colorbar(image, heat.inset_axes((1.02, 0, 0.02, 1)), label="SDs")
    return figure
