from pathlib import Path

from genewinnow.data.cohort import STUDIES
from genewinnow.data.merging import dropped_columns
from genewinnow.evaluate.pooling import by_study, forest_figure
from genewinnow.figures import save_figure
from genewinnow.formats.output import write_json, write_tsv
from genewinnow.pipeline.jobs.inputs import OwnCohort, Table


def pool_studies(
    cohort: OwnCohort,
    split: Table,
    folds: Table,
    out_of_fold: Table,
    headline: str,
    clinical: list[str],
    table: Path,
    summary: Path,
    figure: list[Path],
) -> None:
    found = by_study(out_of_fold, split, list(cohort.summary[STUDIES]))
    left_out = bool((folds.groupby(["repeat", "cohort"])["fold"].nunique() == 1).all())
    how = "each study left out in turn" if left_out else "each study's patients, cross-validated"
    write_tsv(found, table)
    save_figure(forest_figure(found[found["model"] == headline], f"{headline}: {how}"), *figure)
    notes = dropped_columns(cohort, clinical, split.query("set == 'train'"))
    write_json({"left_out": left_out, "notes": notes}, summary)
