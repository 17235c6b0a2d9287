"""Each gene's own ratio."""

from matplotlib.figure import Figure

from genewinnow.report.figures.forest import ratios_figure
from genewinnow.report.figures.resampling import with_genes
from genewinnow.validation.result import Result


def genes_figure(result: Result) -> Figure:
    table = result.gene_ratios
    labels, unit = [name[:48] for name in with_genes(table)], f"{result.ratio_name} per SD"
    return ratios_figure("Each gene on its own", labels, table[["hazard_ratio", "low", "high"]], unit)


FIGURES = {"gene_ratios": genes_figure}
