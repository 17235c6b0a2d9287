from pathlib import Path

from genewinnow.config.cohort import Source
from genewinnow.config.evaluate import Limits
from genewinnow.evaluate import platforms
from genewinnow.evaluate.design import heeded
from genewinnow.evaluate.duplicates import same_profiles, twins
from genewinnow.evaluate.external import external_patients
from genewinnow.formats.output import atomic, scratch_beside, write_json, write_tsv
from genewinnow.pipeline.external import MATCHED_FOLDER, OVERLAP_FILE, PATIENTS_FILE, about_external
from genewinnow.pipeline.jobs.inputs import Json, Matrix, OwnCohort, Table
from genewinnow.prepare.kinds import load_preparer
from genewinnow.prepare.preparer import PreparerFiles, Work
from genewinnow.prepare.study import read_study
from genewinnow.progress import log


def read_external(
    external: str,
    source: Source,
    downloads: Json,
    cohort: OwnCohort,
    features: Matrix,
    genes: Table,
    split: Table,
    preparer: PreparerFiles,
    scale: str,
    study: str | None,
    limits: Limits,
    is_cv: bool,
    folder: Path,
    threads: int,
) -> None:
    """`folder` gets what cohort/ holds, its patients as in split.tsv, and its overlap with ours.

    A cohort of another platform is matched here, as its duplicates can only be found by gene.
    """
    with about_external(external), atomic(folder) as partial, scratch_beside(folder) as scratch:
        theirs, matched = read_study(source, downloads, partial, threads), None
        warnings = heeded(theirs.summary["doubts"], is_cv)
        if platforms.shares_platform(theirs, cohort, features.features, genes):
            copies = twins(theirs, cohort)
        else:
            training, work = split.query("set == 'train'")["sample"].tolist(), Work(scratch, threads)
            if study:
                matched = platforms.as_study(load_preparer(preparer), study, theirs, scale, work)
            else:
                matched = platforms.translated(theirs, features, training, genes, scale, work)
            platforms.save_matched(matched, partial / MATCHED_FOLDER)
            copies = same_profiles(matched.matrix, features, across_platforms=True)
            warnings += matched.warnings
        patients, more = external_patients(theirs, limits, copies, split)
        warnings += [*platforms.lacking(theirs, cohort, features.features, matched), *more]
        for warning in warnings:
            log.warning("External cohort %s: %s", external, warning)
        write_tsv(patients, partial / PATIENTS_FILE)
        notes = [*theirs.summary["notes"], *theirs.summary["warnings"], *warnings]
        write_json(
            {"duplicates": copies, "matched": matched and matched.notes, "notes": notes},
            partial / OVERLAP_FILE,
        )
