"""Reads a cohort as the workflow will, and sizes it up, but leaves a series' chips on the server."""

import tempfile
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import pandas as pd
import requests

from genewinnow.config.cohort import Source
from genewinnow.config.evaluate import CrossValidation, Evaluate
from genewinnow.config.settings import Settings
from genewinnow.data.acquire import fetch_description, read_series, sample_platforms
from genewinnow.data.cohort import Cohort
from genewinnow.data.files import CohortFiles
from genewinnow.data.geo.download import cache_path, is_url, local_path
from genewinnow.data.geo.series import Mirror, cel_name
from genewinnow.data.geo.transfer import NotFoundError
from genewinnow.data.labels import GOOD, POOR
from genewinnow.data.load import load_cohort
from genewinnow.data.merging import dropped_columns
from genewinnow.data.overview import cohort_overview
from genewinnow.data.series_patients import series_patients
from genewinnow.data.study_downloads import download_studies
from genewinnow.errors import errors_about
from genewinnow.evaluate.design import final_split
from genewinnow.evaluate.folds import draw_folds
from genewinnow.evaluate.studies import take_inventories
from genewinnow.formats.cel import read_cel_header
from genewinnow.formats.output import write_json, write_tsv
from genewinnow.pipeline.cohort import own_files, source_of, studies_of
from genewinnow.prepare.annotation_sources import layout_files
from genewinnow.prepare.chips.frozen_rma import read_probe_sets
from genewinnow.prepare.chips.sources import shapes
from genewinnow.prepare.covariates import encode
from genewinnow.simulate import CHIP_TYPES

USUAL_CELLS = 712 * 712  # HG-U133A
USUAL_GENES = 13_000


@dataclass
class Size:
    samples: int
    chips: int
    features: int
    download_bytes: int = 0
    training: int = 0  # 0 without an outcome
    folds: int = 0
    remarks: list[str] = field(default_factory=list)
    probe_sets: int = 0  # if RMA makes them of the features

    @property
    def inputs(self) -> int:
        """Of the search."""
        return self.probe_sets or self.features


def check_cohort(settings: Settings, threads: int) -> Size:
    """Raises what the workflow's first stages would raise."""
    own_files(settings)
    if settings.cohorts:
        return _check_studies(settings, threads)
    if simulated := settings.cohort.simulate:
        patients, types = simulated.patients, len(CHIP_TYPES)
        share = 1 if settings.is_cv else 0.75 * settings.split.train_fraction  # about 3 in 4 get a label
        size = Size(patients, types * patients, types * simulated.side**2, 0, round(share * patients))
        return replace(size, folds=settings.cv.folds * settings.is_cv, remarks=["The cohort is simulated."])
    source = source_of(settings)
    if source.geo and source.use != "matrix" and (found := _series_of_chips(source, settings)):
        return found
    with tempfile.TemporaryDirectory() as scratch:
        cohort = load_cohort(source, Path(scratch), Path(settings.cache), threads)
        return _size_of(cohort, settings)


def _size_of(cohort: Cohort, settings: Settings) -> Size:
    size = Size(*(cohort.summary["counts"][name] for name in ("samples", "chips", "features")))
    if size.chips and not cohort.studies:
        _add_probe_sets(size, shapes(cohort.chips), settings)
    _add_patients(size, cohort, settings)
    return size


def _check_studies(settings: Settings, threads: int) -> Size:
    """A series of chips is sized on its own, so its genes and duplicates are not checked."""
    studies, cache, sizes = studies_of(settings), Path(settings.cache), []
    alone = settings.model_copy(update={"cv": CrossValidation(folds=2), "evaluate": Evaluate(clinical=[])})
    for name, source in list(studies.items()):
        with errors_about(f"In cohorts.{name}"):
            if source.geo and source.use != "matrix" and (size := _series_of_chips(source, alone)):
                remarks = [f"{name}: its genes are matched once its chips are downloaded.", *size.remarks]
                sizes.append(replace(size, features=USUAL_GENES, remarks=remarks))
                del studies[name]
    if studies:
        with tempfile.TemporaryDirectory() as scratch:
            files = CohortFiles.under(Path(scratch))
            cohort = take_inventories(studies, download_studies(studies, cache), files, threads)
            sizes.append(_size_of(cohort, alone if sizes else settings))
    if len(sizes) == 1 and studies:
        return sizes[0]
    samples, chips, download, training = (
        sum(getattr(size, name) for size in sizes)
        for name in ("samples", "chips", "download_bytes", "training")
    )
    folds = len(settings.cohorts) if settings.cv.by == "cohort" else settings.cv.folds
    remarks = [remark for size in sizes for remark in size.remarks if "cross-validated in" not in remark]
    return Size(samples, chips, min(size.features for size in sizes), download, training, folds, remarks)


def _series_of_chips(cohort: Source, settings: Settings) -> Size | None:
    """One chip of each platform stands for the rest. None if the series shows no sign of CEL files."""
    mirror = Mirror(cohort.mirror, Path(settings.cache))
    series = read_series(fetch_description(cohort, mirror.cache), cohort)
    clinical, patients = series_patients(series, cohort)
    names = {sample: name for sample, entry in series.samples.items() if (name := cel_name(sample, entry))}
    tar_bytes = _size_at(mirror.address(str(cohort.geo), "suppl", f"{cohort.geo}_RAW.tar"))
    if not names and not tar_bytes:
        return None
    platforms = {gsm: gpl for gsm, gpl in sample_platforms(series).items() if gsm in names or not names}
    samples = pd.DataFrame({"sample": list({patients[gsm] for gsm in platforms}), "duplicate_of": None})
    size = Size(len(samples), len(platforms), 0)
    absent = Counter(
        platforms[gsm]
        for gsm, name in names.items()
        if not cache_path(mirror.address(gsm, "suppl", name), mirror.cache).exists()
    )
    sizes: dict[str, tuple[int, int]] = {}
    for platform, gsm in {platform: gsm for gsm, platform in platforms.items()}.items():
        try:
            fetch_chip = partial(mirror.fetch, gsm, "suppl", names[gsm])
            chip = fetch_chip() if tar_bytes else mirror.insist(fetch_chip)
        except (NotFoundError, KeyError):
            if not tar_bytes:
                raise
            size.features, size.download_bytes = size.features + USUAL_CELLS, tar_bytes
            size.remarks.append(f"{platform} is only in the RAW tar; its chips are taken to be 712×712.")
        else:
            header = read_cel_header(chip)
            size.features += header.cells
            sizes[header.chip_type] = header.rows, header.columns
            size.download_bytes += absent[platform] * chip.stat().st_size
    if len(set(platforms.values())) * size.samples != size.chips:
        size.remarks.append(
            "Not every patient has one chip of each platform, which will stop the run after the download. "
            "See cohort.platforms, cohort.id_pattern and cohort.incomplete."
        )
    elif len(sizes) * size.samples == size.chips and not (settings.cohorts or cohort.chip_types):
        _add_probe_sets(size, sizes, settings)
    with tempfile.TemporaryDirectory() as scratch:  # as much of an inventory as there is without the chips
        described = Cohort.under(Path(scratch))
        write_tsv(clinical.table, described.files.clinical)
        write_tsv(samples, described.files.samples)
        summary = {
            "columns": clinical.columns,
            "left_out": clinical.left_out,
            "doubts": clinical.remarks.doubts,
        }
        write_json(summary, described.files.summary)
        _add_patients(size, described, settings)
    return size


def _size_at(address: str) -> int:
    """0 for a file that is absent, or whose server does not tell."""
    if not is_url(address):
        path = local_path(address)
        return path.stat().st_size if path.is_file() else 0
    try:
        answer = requests.head(address, allow_redirects=True, timeout=30)
        return int(answer.headers.get("Content-Length", 0)) if answer.ok else 0
    except (requests.RequestException, ValueError):
        return 0


def _add_probe_sets(size: Size, sizes: Mapping[str, tuple[int, int]], settings: Settings) -> None:
    if settings.chips.has_probe_sets and not settings.chips.reference.saved:
        files = layout_files(sizes, settings.cohort.layouts, Path(settings.cache))
        size.probe_sets = sum(table["feature"].nunique() for table in read_probe_sets(files, sizes).values())


def _add_patients(size: Size, cohort: Cohort, settings: Settings) -> None:
    if not settings.has_outcome:
        size.remarks.append("No outcome is configured, so of the cohort's targets only qc and la can run.")
        return
    for name, study in cohort.studies.items():
        size.remarks += [f"{name}: {line}" for line in cohort_overview(study)]
    size.remarks += [] if cohort.studies else cohort_overview(cohort)
    split, warnings = final_split(
        cohort, settings.outcome, None if settings.is_cv else settings.split, settings.seed
    )
    training, labelled = split[split["set"] == "train"], split["label"].value_counts()
    size.training = len(training)
    notes = encode(
        cohort.covariates(settings.clinical_columns).reindex(training["sample"]), training["sample"]
    )[1]
    classes = f"{labelled.get(POOR, 0)} poor and {labelled.get(GOOD, 0)} good"
    if settings.is_cv:
        folds = draw_folds(split, settings.cv, cohort.own_folds, settings.learning.objective, settings.seed)
        size.folds = folds["fold"].nunique()
        size.remarks.append(
            f"{size.training} patients ({classes}) are cross-validated in {size.folds} folds."
        )
    else:
        size.remarks.append(f"{classes}: {size.training} train, {labelled.sum() - size.training} verify.")
    if cohort.studies:
        notes += dropped_columns(cohort, settings.clinical_columns, training)
    unlabelled = split[(split["set"] == "excluded") & split["reason"].str.match("event after|no event")]
    for reason, count in unlabelled["reason"].value_counts().items():
        size.remarks.append(f"{count} unlabelled: {reason}.")
    size.remarks += [*notes, *(f"WARNING: {warning}" for warning in warnings)]
