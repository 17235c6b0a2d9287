"""The learning curve."""

from matplotlib.figure import Figure

from genewinnow.figures import BLUE, GREY, blank_figure, titled_figure
from genewinnow.validation.result import Result

TITLE = "Learning curve"


def learning_figure(result: Result) -> Figure:
    if (curve := result.learning_curve).empty:
        return blank_figure(TITLE, "There are too few events to learn from a part of them.")
    figure = titled_figure(TITLE, 5.2, 3.4)
    axes = figure.add_subplot(xlabel="Training patients", ylabel="Cross-validated C-index")
    axes.axhline(0.5, color=GREY, linestyle=":", linewidth=1)
    axes.fill_between(curve["patients"], curve["low"], curve["high"], color=BLUE, alpha=0.15, linewidth=0)
    axes.plot(curve["patients"], curve["c_index"], "o-", color=BLUE)
    axes.set_xlim(left=0)
    return figure


FIGURES = {"learning_curve": learning_figure}
