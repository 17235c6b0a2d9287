from itertools import combinations

import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg

from genewinnow.report.figures.nomogram import nomogram_figure

LONG = "Invasive ductal and lobular carcinoma, mixed type WW"


def test_no_label_covers_another_and_every_category_is_named():
    rows = [("category", f"{LONG} at the first diagnosis", f"{LONG} {n}", n * 0.3) for n in range(11)]
    rows += [("category", "tied", f"$level$ {n}", 100.0 * (n > 1)) for n in range(7)]
    rows += [("number", "size", str(1000.5 * n), n) for n in range(9)]
    rows += [("outcome", f"Incidence by year 10, {LONG}", f"{n}.5%", 1.3**n) for n in range(18)]
    figure = nomogram_figure(pd.DataFrame(rows, columns=["kind", "variable", "level", "points"]), "combined")
    renderer, texts = FigureCanvasAgg(figure).get_renderer(), [*figure.texts, *figure.axes[0].texts]
    boxes = [text.get_window_extent(renderer) for text in texts]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    shown = {"".join(text.get_text().replace("\\", "").split()).partition("(")[0] for text in texts}
    assert {"".join(row[2].split()) for row in rows if row[0] == "category"} <= shown
