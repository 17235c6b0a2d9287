"""The score's ratio in each subgroup."""

from matplotlib.figure import Figure

from genewinnow.report.figures.forest import ratios_figure
from genewinnow.validation.result import Result


def subgroups_figure(result: Result) -> Figure:
    table = result.subgroups
    names = (table["column"] + ": " + table["level"]).str[:48]
    labels = names + table["events"].map(" ({:,}/".format) + table["patients"].map("{:,})".format)
    title = f"The {result.verdict['model']} score in each subgroup (events/patients)"
    return ratios_figure(title, labels, table[["hazard_ratio", "low", "high"]], f"{result.ratio_name} per SD")


FIGURES = {"subgroups": subgroups_figure}
