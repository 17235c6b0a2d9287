"""Each gene's own ratio."""

from matplotlib.figure import Figure

from genewinnow.report.figures.forest import ratios_figure
from genewinnow.report.figures.resampling import with_genes
from genewinnow.validation.result import Result

MOST_SHOWN = 24


def genes_figure(result: Result) -> Figure:
    table, title = result.gene_ratios, "Each gene on its own"
    if len(table) > MOST_SHOWN:
        title += f": the {MOST_SHOWN} of {len(table)} with the smallest p"
        table = table.nsmallest(MOST_SHOWN, "p").sort_index()
    labels, unit = [name[:48] for name in with_genes(table)], f"{result.ratio_name} per SD"
    return ratios_figure(title, labels, table[["hazard_ratio", "low", "high"]], unit)


FIGURES = {"gene_ratios": genes_figure}
