"""The C-index by the number of genes."""

from collections import Counter

from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from genewinnow.figures import BLUE, GREEN, GREY, VERMILION, blank_figure, titled_figure
from genewinnow.validation.result import Result

TITLE = "What each further gene buys"
TICKS = (1, 2, 4, 8, 16, 32, 64, 100)


def sizes_figure(result: Result) -> Figure:
    table, facts, metrics = result.sizes, result.verdict["gene_count"], result.metrics
    if table["c_index"].isna().all():
        return blank_figure(TITLE, facts["reason"])
    levels = metrics.query("set == 'held_out' and metric == 'c_index'").set_index("model")["value"]
    figure, unseen = (
        titled_figure(TITLE, 6.0, 3.8),
        "Cross-validated" if result.settings.is_cv else "Held-out",
    )
    axes = figure.add_subplot(xscale="log", xlabel="Most genes in compact", ylabel=f"{unseen} C-index")
    axes.axhline(0.5, color=GREY, linestyle=":", linewidth=1)
    axes.fill_between(table["genes"], table["low"], table["high"], color=BLUE, alpha=0.15, linewidth=0)
    axes.plot(table["genes"], table["c_index"], "o-", color=BLUE, markersize=4, label="compact")
    axes.axhline(levels["committee"], color=GREEN, linestyle="--", linewidth=1.2, label="committee")
    is_auto = facts["allowed"] == "auto"
    size, label = (facts["final"], "auto: final size") if is_auto else (facts["allowed"], "in use")
    axes.plot(size, levels["compact"], "D", color=VERMILION, markersize=7, label=label)
    if is_auto and (chosen := Counter(facts["folds"])):
        marks = [
            (own, 0.03 + 0.035 * place) for own, count in chosen.items() for place in range(min(count, 10))
        ]
        (sizes, heights), below = zip(*marks, strict=True), axes.get_xaxis_transform()
        axes.plot(
            sizes, heights, "^", color=VERMILION, markersize=5, transform=below, label="auto: each fold's"
        )
    most = table["genes"].max()
    ticks = [tick for tick in TICKS if tick < most / 1.3] + [most]
    axes.set_xticks(ticks, list(map(str, ticks)))
    axes.xaxis.set_minor_locator(NullLocator())
    figure.legend(loc="outside lower left", ncols=4, columnspacing=1.2, handletextpad=0.4)
    return figure


FIGURES = {"sizes": sizes_figure}
