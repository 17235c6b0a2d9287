from pathlib import Path

import pandas as pd

from genewinnow.association.recurring import recurring_genes
from genewinnow.association.results import SIGNIFICANT
from genewinnow.formats.folder import Folder
from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.job import job
from genewinnow.report.target_page import write_page


@job
def la_page(scans: list[str], simulated: bool, page: Path, genes: Path) -> None:
    run = Folder(page.parents[1])
    recurring = {name: recurring_genes(run.table(f"la/{name}/triplets.tsv"), SIGNIFICANT) for name in scans}
    write_tsv(pd.concat(recurring, names=["scan"]).reset_index("scan"), genes)
    sections = {name: name for name in scans}
    write_page(run, "la", "Liquid Association", sections, page, simulated=simulated, recurring=recurring)
