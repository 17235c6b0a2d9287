"""Reads a cohort as the workflow will, and sizes it up, but leaves a series' chips on the server."""

import tempfile
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import pandas as pd
import requests

from genewinnow.cli.project.names import LATER, check_names, describe_studies, has_names
from genewinnow.config.cohort import Source
from genewinnow.config.evaluate import CrossValidation, Evaluate
from genewinnow.config.settings import Settings
from genewinnow.data.clinical.labels import GOOD, POOR
from genewinnow.data.clinical.table import as_stored
from genewinnow.data.cohort import ChipSet, Cohort
from genewinnow.data.files import CohortFiles
from genewinnow.data.geo.acquire import fetch_description, read_series, sample_platforms
from genewinnow.data.geo.download import cache_path, is_url, local_path
from genewinnow.data.geo.patients import series_patients
from genewinnow.data.geo.series import Mirror, cel_name
from genewinnow.data.geo.studies import download_studies
from genewinnow.data.geo.transfer import NotFoundError
from genewinnow.data.load import load_cohort
from genewinnow.data.merging import dropped_columns
from genewinnow.data.overview import cohort_overview
from genewinnow.data.subgroups import levels_of
from genewinnow.errors import errors_about
from genewinnow.formats.affymetrix.cel import read_cel_header
from genewinnow.genes.download import fetch_gene_table
from genewinnow.pipeline.cohort import own_files, source_of, studies_of, with_mirror
from genewinnow.prepare.annotation_sources import layout_files
from genewinnow.prepare.chips.frozen_rma import read_probe_sets
from genewinnow.prepare.chips.sources import shapes
from genewinnow.prepare.cohorts.inventory import take_inventories
from genewinnow.prepare.covariates import encode
from genewinnow.simulate import CHIP_TYPES
from genewinnow.stats.outcome import Outcome
from genewinnow.stats.sample_size import reach
from genewinnow.validation.folds.design import draw_folds, final_split, split_warnings
from genewinnow.validation.patients import with_outcomes
from genewinnow.wording import counted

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
        return replace(
            size,
            folds=settings.cv.folds * settings.is_cv,
            remarks=["The cohort is simulated.", *[LATER] * has_names(settings)],
        )
    source = source_of(settings)
    if source.geo and source.use != "matrix" and (found := _series_of_chips(source, settings)):
        return replace(found, remarks=found.remarks + [LATER] * has_names(settings))
    with tempfile.TemporaryDirectory() as scratch:
        cohort = load_cohort(source, Path(scratch), Path(settings.cache), threads)
        return _with_names(_size_of(cohort, settings), cohort, settings, Path(scratch), threads)


def _with_names(size: Size, cohort: Cohort, settings: Settings, scratch: Path, threads: int) -> Size:
    if not (has_names(settings) and settings.has_outcome):
        return size
    on_server = []
    for name, own in settings.evaluate.external.items():
        with errors_about(f"In evaluate.external.{name}"):
            source = with_mirror(own.cohort, settings)
            if source.geo and source.use != "matrix" and _series_of_chips(source, _alone(settings)):
                on_server.append(name)
    (scratch := scratch / "names").mkdir()
    return replace(size, remarks=[*size.remarks, *check_names(cohort, settings, scratch, threads, on_server)])


def _alone(settings: Settings) -> Settings:
    """For a cohort that is only a part of the run's."""
    return settings.model_copy(update={"cv": CrossValidation(folds=2), "evaluate": Evaluate(clinical=[])})


def _size_of(cohort: Cohort, settings: Settings) -> Size:
    size = Size(*(cohort.summary["counts"][name] for name in ("samples", "chips", "features")))
    if size.chips and not cohort.studies:
        _add_probe_sets(size, shapes(cohort.chips), settings)
    _add_patients(size, cohort, settings)
    return size


def _check_studies(settings: Settings, threads: int) -> Size:
    """A series of chips is sized on its own, so its genes and duplicates are not checked."""
    studies, cache, sizes = studies_of(settings), Path(settings.cache), []
    alone = _alone(settings)
    for name, source in list(studies.items()):
        with errors_about(f"In cohorts.{name}"):
            if source.geo and source.use != "matrix" and (size := _series_of_chips(source, alone)):
                remarks = [f"{name}: its genes are matched once its chips are downloaded.", *size.remarks]
                sizes.append(replace(size, features=USUAL_GENES, remarks=remarks))
                del studies[name]
    if studies:
        with tempfile.TemporaryDirectory() as scratch:
            files = CohortFiles.under(Path(scratch))
            table = fetch_gene_table(settings.gene_table, cache)
            cohort = take_inventories(studies, download_studies(studies, cache), files, threads, table)
            size = _size_of(cohort, alone if sizes else settings)
            size.remarks += describe_studies(cohort)
            if not sizes:
                return _with_names(size, cohort, settings, Path(scratch), threads)
            sizes.append(size)
    samples, chips, download, training = (
        sum(getattr(size, name) for size in sizes)
        for name in ("samples", "chips", "download_bytes", "training")
    )
    folds = len(settings.cohorts) if settings.cv.by == "cohort" else settings.cv.folds
    remarks = [remark for size in sizes for remark in size.remarks if "cross-validated in" not in remark]
    remarks += [LATER] * has_names(settings)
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
    if cohort.has_outcome:
        clinical.remarks.raise_errors()
    summary, no_chips = {"columns": clinical.columns, "left_out": clinical.left_out}, pd.DataFrame()
    described = as_stored(clinical.table, clinical.origin)
    chips = ChipSet(no_chips, pd.Index(samples["sample"]))  # as much as there is before the download
    _add_patients(size, Cohort(summary, samples, described, chips, no_chips, cohort), settings)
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
    split = final_split(cohort, settings.sampling)
    training, labelled = split[split["set"] == "train"], split["label"].value_counts()
    size.training = len(training)
    notes = encode(
        cohort.covariates(settings.clinical_columns).reindex(training["sample"]), training["sample"], split
    )[1]
    classes = f"{labelled.get(POOR, 0)} poor and {labelled.get(GOOD, 0)} good"
    if settings.is_cv:
        folds = draw_folds(cohort, settings.sampling)
        size.folds = folds["fold"].nunique()
        size.remarks.append(
            f"{size.training} patients ({classes}) are cross-validated in {size.folds} folds."
        )
    else:
        size.remarks.append(f"{classes}: {size.training} train, {labelled.sum() - size.training} verify.")
    levels_of(cohort, settings.evaluate.subgroups)
    size.remarks += (
        _what_it_can_show(training if settings.is_cv else _held_out(split), size.inputs, settings.is_cv)
        if size.inputs
        else []
    )
    if cohort.studies:
        notes += dropped_columns(cohort, settings.clinical_columns, training)
    unlabelled = split[(split["set"] == "excluded") & split["reason"].str.match("event after|no event")]
    for reason, count in unlabelled["reason"].value_counts().items():
        size.remarks.append(f"{count} unlabelled: {reason}.")
    size.remarks += [*notes, *(f"WARNING: {warning}" for warning in split_warnings(split))]


def _held_out(split: pd.DataFrame) -> pd.DataFrame:
    return with_outcomes(split[["sample"]], split).query("set != 'train'")


def _what_it_can_show(tested: pd.DataFrame, features: int, is_cv: bool) -> list[str]:
    outcome = Outcome.of(tested)
    found, kind = reach(outcome, features, is_cv), "an odds" if outcome.time is None else "a hazard"
    events = counted(int(outcome.event.sum()), "poor outcome" if outcome.time is None else "event")
    return [
        f"With {events} to test on, the C-index will be known to about ±{found.c_index_margin:.2f}. There is "
        f"80% power to show a model of {found.c_index:.2f} or more; a weaker one may well be missed.",
        f"A gene stands out among {features:,} from {kind} ratio of {found.gene_ratio:.1f} per SD. A "
        f"clinical model can carry about {counted(found.clinical_terms, 'term')}. An interaction with a "
        "subgroup or a treatment needs four times the events of a main effect.",
    ]
