"""The flow of the patients through the study."""

import textwrap

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genewinnow.figures import GREY, plain, titled_figure
from genewinnow.validation.result import Result
from genewinnow.wording import counted

LINE, PAD = 0.17, 0.45  # in inches
MOST_REASONS = 8


def flow_figure(result: Result) -> Figure:
    split, verdict, left_out = result.split, result.verdict, result.left_out
    training = split[split["set"] == "train"]
    ending, noun = ("event", "event") if split["time"].notna().any() else ("label", "poor outcome")
    analysed = split[(split["set"] == "train") | split["sample"].isin(result.folds["sample"])]
    final = result.models[verdict["model"]].details["training_patients"]
    tested = f"{counted(verdict['patients'], 'patient')}, {counted(verdict['events'], noun)}"
    if result.settings.is_cv:
        ends = (
            f"Tested in {result.folds['fold'].nunique()} folds\n{tested}",
            f"Final models trained on\n{counted(final, 'patient')}",
        )
    else:
        ends = (
            f"Held out\n{tested}",
            f"Trained on\n{counted(final, 'patient')}, {counted(int(training[ending].sum()), noun)}",
        )
    reasons = [textwrap.fill(f"{count:,}: {reason}", 46, max_lines=3) for reason, count in left_out.items()]
    more = [f"and {len(reasons) - MOST_REASONS} more reasons"] * (len(reasons) > MOST_REASONS)
    aside = "\n".join([f"Left out: {sum(left_out.values()):,}", *reasons[:MOST_REASONS], *more])

    middle = 0.3 + PAD + LINE * (aside.count("\n") + 1) * bool(left_out) + 0.3
    figure = titled_figure("The flow of patients", 6.8, middle + 2)
    axes = figure.add_subplot(xlim=(0, 6.8), ylim=(middle + 1.45, 0))
    axes.axis("off")
    top, centre = (2.4, 0.3), (2.4, middle)
    _box(axes, f"In the cohort\n{counted(len(split), 'sample')}", top)
    _box(
        axes,
        f"Analysed\n{counted(len(analysed), 'patient')}, {counted(int(analysed[ending].sum()), noun)}",
        centre,
        top,
    )
    for text, across in zip(ends, (1.15, 3.65), strict=True):
        _box(axes, text, (across, middle + 1.05), centre)
    if left_out:
        level = (0.3 + middle) / 2
        _box(axes, aside, (3.7, level), (2.4, level), "left")
    return figure


def _box(
    axes: Axes,
    text: str,
    place: tuple[float, float],
    source: tuple[float, float] | None = None,
    side: str = "center",
) -> None:
    frame = {"boxstyle": "round,pad=0.45", "facecolor": "white", "edgecolor": GREY}
    axes.text(*place, plain(text), ha=side, va="center", bbox=frame, fontsize=9, zorder=3)
    if source:
        tip = (place[0] - 0.06, place[1]) if side == "left" else (place[0], place[1] - 0.22)
        axes.annotate(
            "", tip, source, arrowprops={"arrowstyle": "-|>", "color": GREY, "shrinkA": 0}, zorder=1
        )
