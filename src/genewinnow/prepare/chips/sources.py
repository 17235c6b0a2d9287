"""Builds a cohort's reference from its training chips, from other chips, or from a saved reference."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from genewinnow.config.chips import ReferenceRules
from genewinnow.data.cohort import read_chips
from genewinnow.data.sources.chip_survey import survey
from genewinnow.data.sources.own_files import reference_files
from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import atomic, write_tsv
from genewinnow.prepare.chips import frozen_rma
from genewinnow.prepare.chips.average import average_chip
from genewinnow.prepare.chips.reference import SOURCES_FILE, Reference, save_reference

log = logging.getLogger("genewinnow")

FEW_CHIPS = 5
SOURCE_COLUMNS = ["chip_type", "file", "sha256", "fingerprint"]


def build_reference(
    cohort: pd.DataFrame,
    training: Sequence[str],
    rules: ReferenceRules,
    folder: Path,
    threads: int,
    downloaded: Sequence[Path] = (),
    layouts: Mapping[str, Path] | None = None,
) -> Reference:
    """`cohort` is its table of chips, and `downloaded` are those of the series that `rules` names.

    With `layouts`, it also holds the RMA that probe sets need.
    """
    with atomic(folder) as partial:
        if rules.saved:
            _copy(Reference.open(Path(rules.saved).expanduser()), cohort, training, partial)
            if layouts is not None:
                shutil.copytree(
                    open_rma(Path(rules.saved), cohort, training).folder, partial / frozen_rma.FOLDER
                )
        else:
            chips, source = _sources(cohort, training, rules, downloaded, threads)
            if layouts is not None:
                _fit_rma(chips, cohort, source, layouts, partial / frozen_rma.FOLDER, threads)
            _average(chips, cohort, source, rules.trim, partial, threads)
    return Reference.open(folder)


def build_rma(
    cohort: pd.DataFrame,
    training: Sequence[str],
    rules: ReferenceRules,
    layouts: Mapping[str, Path],
    folder: Path,
    threads: int,
) -> Reference:
    """Just the RMA, as a fold needs no average chip."""
    chips, source = _sources(cohort, training, rules, (), threads)
    with atomic(folder) as partial:
        _fit_rma(chips, cohort, source, layouts, partial, threads)
    return Reference.open(folder)


def open_rma(saved: Path, cohort: pd.DataFrame, training: Sequence[str]) -> Reference:
    """That of a saved reference, if it suits the cohort."""
    saved = saved.expanduser()
    folder = (saved.parent if saved.is_file() else saved) / frozen_rma.FOLDER
    if saved.exists() and not folder.exists():
        raise GenewinnowError(
            f"The reference {saved} holds no RMA. Remove chips.reference.saved, or name the reference of a "
            "run with chips.features: probe_sets."
        )
    fitted = Reference.open(folder)
    refuse_held_out(fitted, cohort, training)
    _refuse_other_chips(fitted, cohort)
    return fitted


def refuse_held_out(reference: Reference, cohort: pd.DataFrame, training: Sequence[str]) -> None:
    trained_on = cohort["fingerprint"][cohort["sample"].isin(training)]
    used = read_chips(reference.folder / SOURCES_FILE)["fingerprint"]
    leaked = cohort["sample"][
        cohort["fingerprint"].isin(used) & ~cohort["fingerprint"].isin(trained_on)
    ].unique()
    if leaked.size:
        raise GenewinnowError(
            f"The reference {reference.folder} was built from the chips of {leaked.size} patients who are "
            f"held out here, such as {leaked[0]}, so they would shape the model. Remove "
            "chips.reference.saved, or name a reference from other chips."
        )


def shapes(chips: pd.DataFrame) -> dict[str, tuple[int, int]]:
    """Each chip type's rows and columns, in the order of the types' names."""
    first = chips.groupby("chip_type").first()
    return {str(row.Index): (int(row.rows), int(row.columns)) for row in first.itertuples()}


def _foreign(others: pd.DataFrame, cohort: pd.DataFrame) -> pd.DataFrame:
    if (own := others["fingerprint"].isin(cohort["fingerprint"])).any():
        log.warning(
            "%d of the reference chips, such as %s, belong to this cohort. They are left out of the "
            "reference, so that no held-out patient shapes it.",
            own.sum(),
            others["file"][own].iloc[0],
        )
    return others[~own]


def _sources(
    cohort: pd.DataFrame,
    training: Sequence[str],
    rules: ReferenceRules,
    downloaded: Sequence[Path],
    threads: int,
) -> tuple[pd.DataFrame, str]:
    """The chips that make the reference, and what they are in words."""
    if rules.from_training:
        chips = cohort[cohort["sample"].isin(training)]
        held_out = set(cohort["fingerprint"]) - set(chips["fingerprint"])
        source = "the training chips" if held_out else "all of this cohort's chips"
    else:
        files = [(str(file), file) for file in (*reference_files(rules), *downloaded)]
        chips, source = _foreign(survey(files, threads), cohort), "chips from outside this cohort"
    chips = chips[chips["chip_type"].isin(cohort["chip_type"])].drop_duplicates("fingerprint")
    if lacking := sorted(set(cohort["chip_type"]) - set(chips["chip_type"])):
        raise GenewinnowError(f"There is no {lacking[0]} chip among {source}. Check chips.reference.")
    return chips, source


def _files(chips: pd.DataFrame) -> dict[str, list[Path]]:
    return {str(name): list(map(Path, own["file"])) for name, own in chips.groupby("chip_type")}


def _fit_rma(
    chips: pd.DataFrame,
    cohort: pd.DataFrame,
    source: str,
    layouts: Mapping[str, Path],
    folder: Path,
    threads: int,
) -> None:
    log.info("Fitting RMA to %d chips: %s", len(chips), source)
    frozen_rma.fit_rma(_files(chips), shapes(cohort), layouts, source, folder, threads)
    write_tsv(chips[SOURCE_COLUMNS], folder / SOURCES_FILE)


def _average(
    chips: pd.DataFrame, cohort: pd.DataFrame, source: str, trim: float, folder: Path, threads: int
) -> None:
    averages = {}
    for chip_type, files in _files(chips).items():
        log.info("Averaging %d %s chips: %s", len(files), chip_type, source)
        if len(files) < FEW_CHIPS:
            log.warning(
                "The average %s chip rests on only %d, so one chip's flaws will show on the others. "
                "chips.reference can name more chips.",
                chip_type,
                len(files),
            )
        averages[chip_type] = average_chip(files, shapes(cohort)[chip_type], trim, folder, threads)
    save_reference(folder, source, averages, chips["chip_type"].value_counts())
    write_tsv(chips[SOURCE_COLUMNS], folder / SOURCES_FILE)


def _refuse_other_chips(saved: Reference, cohort: pd.DataFrame) -> None:
    for name, (rows, columns) in shapes(cohort).items():
        if name not in saved.chip_types or saved.shape(name) != (rows, columns):
            raise GenewinnowError(
                f"{saved.folder} has no {name} chips of {columns} × {rows} cells, as this cohort's are. "
                "Check chips.reference.saved."
            )


def _copy(saved: Reference, cohort: pd.DataFrame, training: Sequence[str], folder: Path) -> None:
    refuse_held_out(saved, cohort, training)
    averages = {name: saved.average(name).values for name in shapes(cohort)}
    _refuse_other_chips(saved, cohort)
    counts = {name: saved.chip_types[name]["chips"] for name in averages}
    save_reference(folder, "a saved reference", averages, counts)
    write_tsv(read_chips(saved.folder / SOURCES_FILE), folder / SOURCES_FILE)
