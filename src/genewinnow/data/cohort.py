"""A cohort as the inventory stores it: its samples, their measurements and their clinical table."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from genewinnow.config.evaluate import Limits
from genewinnow.data.clinical import read_standard
from genewinnow.data.covariates import read_covariates
from genewinnow.data.files import CohortFiles
from genewinnow.data.labels import label_patients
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


@dataclass(frozen=True)
class Cohort:
    """Each file is read when it is first needed."""

    files: CohortFiles

    @classmethod
    def under(cls, folder: Path) -> Self:
        return cls(CohortFiles.under(folder))

    @cached_property
    def summary(self) -> dict[str, Any]:
        return read_json(self.files.summary)

    @property
    def kind(self) -> str:
        return self.summary["kind"]

    @cached_property
    def samples(self) -> pd.DataFrame:
        """Those with measurements: sample, duplicate_of."""
        return read_tsv(self.files.samples, ("sample", "duplicate_of"))

    @cached_property
    def clinical(self) -> pd.DataFrame:
        return read_standard(self.files.clinical)

    @cached_property
    def chips(self) -> pd.DataFrame:
        return read_chips(self.files.chips)

    @cached_property
    def studies(self) -> Studies:
        """Empty for a single cohort."""
        return {name: Study.under(self.files.expression / name) for name in self.summary.get(STUDIES, {})}

    @cached_property
    def measurements(self) -> Measurements:
        if self.studies:
            return self.studies
        if self.kind == "chips":
            return ChipSet(self.chips, pd.Index(self.samples["sample"]))
        return FeatureMatrix.open(self.files.expression)

    @property
    def own_folds(self) -> pd.Series | None:
        """Those of `cohort.columns.fold`, by sample."""
        return self.clinical.set_index("sample")["fold"] if "fold" in self.summary["columns"] else None

    def patients(self, limits: Limits) -> pd.DataFrame:
        """Everyone in either table: sample, label, reason, time, event and, for several studies, cohort."""
        patients = label_patients(self.clinical, self.samples, limits)
        if self.studies:
            homes = {sample: name for name, study in self.studies.items() for sample in study.ids}
            patients["cohort"] = patients["sample"].map(homes)
        return patients.assign(
            reason=patients["sample"].map(self.summary["left_out"]).fillna(patients["reason"])
        )

    def covariates(self, names: Sequence[str], setting: str = "evaluate.clinical") -> pd.DataFrame:
        """Age and the named columns, by sample."""
        return read_covariates(self.clinical, self.summary["columns"], names, setting)

    def training_samples(self, split: Path | None) -> list[str]:
        """Those that may shape a model. With no outcome there is no split, and all serve."""
        if split is None:
            return self.samples["sample"][self.samples["duplicate_of"].isna()].tolist()
        return read_tsv(split).query("set == 'train'")["sample"].tolist()


class Study(Cohort):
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

    @property
    def layouts(self) -> dict[str, Path]:
        return {file.name: file for file in self.layouts_folder.glob("[!.]*")}
