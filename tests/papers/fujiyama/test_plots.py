from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.text import Annotation

from genewinnow.papers.fujiyama import plots
from genewinnow.papers.fujiyama.operators import CROSSOVERS


def test_counts_of_cut_off_runs_stand_apart_at_close_rates():
    rates = {0.001: 0, 0.5: 55, 0.6: 66, 0.7: 77, 4: 100}
    medians = pd.DataFrame(
        {"event": event, "crossover": crossover, "mutation_rate": rate, "cut_off": cut_off, "runs": 100}
        | dict.fromkeys(("median", "low", "high"), np.inf if cut_off else 10.0)
        for event in ("discovery", "adaptation")
        for crossover in CROSSOVERS
        for rate, cut_off in rates.items()
    )
    figure = plots.times(medians, cut_off=20000, goal=25)
    figure.draw_without_rendering()
    counts = [text for text in figure.axes[1].texts if isinstance(text, Annotation)]
    assert [text.get_text() for text in counts] == ["55", "66", "77"] * 3
    boxes = [text.get_window_extent() for text in counts]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
