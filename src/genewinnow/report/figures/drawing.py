"""A figure that is drawn when it is wanted."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from genewinnow.figures import save_figure
from genewinnow.formats.output import write_tsv


@dataclass(frozen=True)
class Drawing:
    stem: str  # in the results folder
    draw: Callable[[], Figure]
    has_png: bool = True
    numbers: Callable[[], pd.DataFrame] | None = None  # unless the result holds them

    def save(self, folder: Path, simulated: bool) -> None:
        files = [folder / f"{self.stem}.{kind}" for kind in ("png", "svg")[not self.has_png :]]
        save_figure(self.draw(), *files, simulated=simulated)
        if self.numbers:
            write_tsv(self.numbers(), folder / f"{self.stem}.tsv")
