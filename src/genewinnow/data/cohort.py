"""A cohort, in memory or in its files: its samples, their measurements and their clinical table."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.config.evaluate import Limits
from genewinnow.data.clinical.covariates import read_covariates
from genewinnow.data.clinical.labels import label_patients
from genewinnow.data.clinical.table import read_standard
from genewinnow.data.files import CohortFiles
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.formats.output import read_json, read_tsv


class ChipSet(NamedTuple):
    table: pd.DataFrame  # a row for each chip: sample, chip_type, file and, from an inventory, more
    samples: pd.Index


STUDIES = "studies"  # the kind of a cohort that is made of several
Studies = dict[str, "Study"]
Measurements = FeatureMatrix | ChipSet | Studies


def read_chips(path: Path) -> pd.DataFrame:
    return read_tsv(path, ("sample", "chip_type", "file", "sha256", "fingerprint", "name"))


class Cohort:
    """The patients of a study: their measurements, their outcome and their clinical table.

    Make one with `from_frames` or `from_files`.

    Attributes
    ----------
    clinical : DataFrame
        The clinical table as it was understood: `sample`, `time` in years, `event`, and the other columns.
    summary : dict
        The matched columns, who is left out and why, notes and warnings.
    """

    def __init__(
        self,
        summary: dict[str, Any],
        samples: pd.DataFrame,
        clinical: pd.DataFrame,
        measurements: Measurements,
        chips: pd.DataFrame,
        source: Source,
    ) -> None:
        self.summary, self.clinical, self.source = summary, clinical, source
        self.samples = samples  # those with measurements: sample, duplicate_of and, if any, batch
        self.measurements, self.chips = measurements, chips
        self.studies: Studies = {}  # of a cohort that is made of several

    @classmethod
    def from_frames(
        cls, expression: pd.DataFrame, clinical: pd.DataFrame, *, counts: bool = False, **keys: Any
    ) -> "Cohort":
        """Make a cohort of two data frames, checked as the workflow checks its files.

        Parameters
        ----------
        expression : DataFrame
            Samples × genes, with the samples' ids as its index.
        clinical : DataFrame
            A row for each patient, with their ids as its index or in a column.
        counts : bool, default=False
            Whether `expression` holds raw RNA-seq counts.
        **keys
            The config's keys under `cohort.columns`, such as `time`, `event` and `age`; and the other keys of
            `cohort`, such as `time_unit`, `event_value` and `exclude`.

        Returns
        -------
        cohort : Cohort
        """
        from genewinnow.data.load import cohort_of_frames  # the readers build on this class

        return cohort_of_frames(expression, clinical, counts, keys)

    @classmethod
    def from_files(cls, cache: Path | str = "resources", **keys: Any) -> "Cohort":
        """Read a matrix, counts, a cBioPortal study or a GEO series' matrix. Chips need the workflow.

        Parameters
        ----------
        cache : path, default="resources"
            The folder for downloads.
        **keys
            The config's keys under `cohort`, such as `matrix`, `clinical` and `columns`.

        Returns
        -------
        cohort : Cohort
        """
        from genewinnow.data.load import cohort_of_files

        return cohort_of_files(keys, Path(cache))

    def __repr__(self) -> str:
        counts = self.summary["counts"]
        return f"<Cohort of {counts['samples']:,} samples and {counts['features']:,} features>"

    @cached_property
    def annotation(self) -> pd.DataFrame:
        """Each feature's gene, where the features are not genes themselves."""
        return pd.DataFrame(columns=["feature", "probe_set", "probe_type", "gene"])

    @cached_property
    def layouts(self) -> dict[str, Path]:
        """By chip type."""
        return {}

    @property
    def kind(self) -> str:
        return self.summary["kind"]

    @property
    def own_folds(self) -> pd.Series | None:
        """Those of `cohort.columns.fold`, by sample."""
        return self.clinical.set_index("sample")["fold"] if "fold" in self.summary["columns"] else None

    def patients(self, limits: Limits) -> pd.DataFrame:
        """Everyone in either table: sample, label, reason, time, event and, if any, batch and cohort."""
        patients = label_patients(self.clinical, self.samples, limits)
        if "batch" in self.samples:
            patients["batch"] = patients["sample"].map(self.samples.set_index("sample")["batch"])
        if self.studies:
            homes = {sample: name for name, study in self.studies.items() for sample in study.ids}
            patients["cohort"] = patients["sample"].map(homes)
        return patients.assign(
            reason=patients["sample"].map(self.summary["left_out"]).fillna(patients["reason"])
        )

    def covariates(self, names: Sequence[str], setting: str = "evaluate.clinical") -> pd.DataFrame:
        """Age and the named columns, by sample."""
        if (key := tuple(names)) not in self._covariates:  # every fold asks, and their checks are slow
            self._covariates[key] = read_covariates(self.clinical, self.summary["columns"], names, setting)
        return self._covariates[key].copy()

    @cached_property
    def _covariates(self) -> dict[tuple[str, ...], pd.DataFrame]:
        return {}

    def training_samples(self, split: Path | None) -> list[str]:
        """Those that may shape a model. With no outcome there is no split, and all serve."""
        if split is None:
            return self.samples["sample"][self.samples["duplicate_of"].isna()].tolist()
        return read_tsv(split).query("set == 'train'")["sample"].tolist()


class StoredCohort(Cohort):
    """A cohort as the inventory stores it. Each file is read when it is first needed."""

    def __init__(self, files: CohortFiles) -> None:
        self.files = files

    @classmethod
    def under(cls, folder: Path) -> Self:
        return cls(CohortFiles.under(folder))

    @cached_property
    def summary(self) -> dict[str, Any]:
        return read_json(self.files.summary)

    @cached_property
    def samples(self) -> pd.DataFrame:
        return read_tsv(self.files.samples, ("sample", "duplicate_of", "batch"))

    @cached_property
    def clinical(self) -> pd.DataFrame:
        return read_standard(self.files.clinical, self.summary["clinical"])

    @cached_property
    def chips(self) -> pd.DataFrame:
        return read_chips(self.files.chips)

    @cached_property
    def studies(self) -> Studies:
        return {name: Study.under(self.files.expression / name) for name in self.summary.get(STUDIES, {})}

    @cached_property
    def measurements(self) -> Measurements:
        if self.studies:
            return self.studies
        if self.kind == "chips":
            return ChipSet(self.chips, pd.Index(self.samples["sample"]))
        return FeatureMatrix.open(self.files.expression)


class Study(StoredCohort):
    """A cohort with what it takes to meet others: its features' genes, and its chips' layouts."""

    @property
    def annotation_file(self) -> Path:
        return self.files.summary.with_name("annotation.tsv")

    @property
    def layouts_folder(self) -> Path:
        return self.files.summary.with_name("layouts")

    @property
    def ids_file(self) -> Path:
        return self.files.summary.with_name("ids.tsv")

    @property
    def genes_file(self) -> Path:
        return self.files.summary.with_name("genes.tsv")

    @cached_property
    def ids(self) -> pd.Series:
        """Among several studies: each sample's id in the whole, by its own."""
        return read_tsv(self.ids_file, ("id", "sample")).set_index("id")["sample"]

    @cached_property
    def genes(self) -> pd.DataFrame:
        """Among several studies: gene and feature, for the genes that all of them measure."""
        return read_tsv(self.genes_file, ("gene", "feature"))

    @cached_property
    def annotation(self) -> pd.DataFrame:
        return read_tsv(self.annotation_file, ("feature", "gene"))

    @cached_property
    def layouts(self) -> dict[str, Path]:
        return {file.name: file for file in self.layouts_folder.glob("[!.]*")}
