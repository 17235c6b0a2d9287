"""One look for every figure, in colours that colour-blind readers can tell apart (Okabe and Ito)."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

from genewinnow.formats.output import atomic

BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
SKY, PURPLE, GREY = "#56B4E9", "#CC79A7", "#666666"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, SKY, PURPLE, GREY)

DPI = 130
STYLE: Any = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "font.size": 9.5,
    "legend.frameon": False,
    "svg.fonttype": "none",  # text stays text, which a journal can edit
    "svg.hashsalt": "genewinnow",  # the same figure gives the same bytes
}


def new_figure(width: float = 6.4, height: float = 4.2) -> Figure:
    """An empty figure, sized in inches, that needs no display."""
    mpl.rcParams.update(STYLE)
    return Figure(figsize=(width, height), layout="constrained")


def titled_figure(title: str, width: float, height: float) -> Figure:
    figure = new_figure(width, height)
    figure.suptitle(plain(title), x=0.02, ha="left", fontsize=10.5, fontweight="bold")
    return figure


def blank_figure(title: str, reason: str) -> Figure:
    """Stands in where there is nothing to draw."""
    figure = titled_figure(title, 6.4, 0.9)
    figure.text(0.02, 0.4, reason, color=GREY)
    return figure


def legend_below(axes: Axes, columns: int = 1) -> None:
    """Under the axis label, where it covers no data."""
    place = axes.transAxes + ScaledTranslation(0, -0.45, axes.figure.dpi_scale_trans)
    axes.legend(loc="upper left", bbox_to_anchor=(0, 0), bbox_transform=place, ncols=columns, borderpad=0)


def plain(name: object) -> str:
    """A user's name for a label: matplotlib would read a pair of $ as mathematics."""
    return str(name).replace("$", r"\$")


def save_figure(figure: Figure, *paths: Path, simulated: bool = False) -> None:
    """Save to each path in the format of its suffix."""
    for path, content in zip(
        paths, rendered(figure, [path.suffix[1:] for path in paths], simulated), strict=True
    ):
        with atomic(path) as partial:
            partial.write_bytes(content)


def rendered(figure: Figure, kinds: Sequence[str], simulated: bool = False) -> Iterator[bytes]:
    """In each of the formats. A figure of simulated data says so."""
    if simulated:
        figure.supxlabel("Simulated data", x=0.995, ha="right", fontsize=8, color=VERMILION)
    if figure.axes and (layout := figure.get_layout_engine()):
        figure.set_dpi(DPI)
        layout.execute(figure)
        figure.set_layout_engine(None)  # with any engine, even "none", savefig draws all twice
    for kind in kinds:
        metadata = {"Date": None} if kind == "svg" else None
        figure.savefig(content := io.BytesIO(), format=kind, dpi=DPI, metadata=metadata)
        yield content.getvalue()
