"""A cBioPortal study, as a folder or an archive: its expression file and its clinical tables."""

import re
import shutil
import tarfile
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import pandas as pd

from genewinnow.data.sources.expression import Expression
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.reader import listed, read_table
from genewinnow.formats.tables.text import ALWAYS_ALLOWED, MAX_EXPANSION

META_SIZE = 100_000
EXPRESSION = re.compile(r"data_(mrna|mirna|expression|rna_?seq)", re.IGNORECASE)
CLINICAL = re.compile(r"data_(bcr_)?clinical(_data)?(_patients?|_samples?)?\.", re.IGNORECASE)
# Z-scores come last, as they were scaled on all patients, those to be tested too.
DRAWBACKS = ("normal(?!i[sz])(?!.*z.?score)", "mirna", "z.?score", "^(?!.*seq)", "^(?!.*count)")
ROLES = {"sample": "SAMPLE_ID", "patient": "PATIENT_ID", "tissue": "SAMPLE_TYPE"}


@dataclass(frozen=True)
class Study:
    origin: Path
    folder: Path  # where the files are now
    expression: Path
    tables: list[Path]
    other_profiles: list[str]

    @property
    def kind(self) -> str:
        return (
            "counts" if re.search(r"(read|raw)_?counts|_counts\.", self.expression.name.lower()) else "matrix"
        )

    def clinical(self) -> pd.DataFrame:
        """A row for each sample, with its patient's columns."""
        tables = sorted(
            (read_table(path, keep_text=True) for path in self.tables), key=lambda own: "SAMPLE_ID" in own
        )
        if not tables or not all("PATIENT_ID" in own for own in tables):
            raise GenewinnowError(
                f"{self.origin} has no data_clinical_patient.txt with the column PATIENT_ID. Give a table as "
                "cohort.clinical."
            )
        table = tables[0]
        if len(tables) > 1:
            # The patients' line numbers are kept, as the outcomes are in their file.
            table = table.join(tables[-1].set_index("PATIENT_ID"), "PATIENT_ID", "inner", rsuffix=" (sample)")
            repeats = table.groupby(level=0).cumcount()
            table.index = [f"line {line}" + f" (sample {n + 1})" * bool(n) for line, n in repeats.items()]
        table.attrs = tables[0].attrs | {"source": self.as_original(tables[0].attrs["source"])}
        return table

    def roles(self, table: pd.DataFrame) -> dict[str, str]:
        found = {role: name for role, name in ROLES.items() if name in table}
        return found if "sample" in found else {"sample": "PATIENT_ID"}

    def as_original(self, text: str) -> str:
        return text.replace(str(self.folder), str(self.origin))

    def about_original(self, expression: Expression) -> Expression:
        others = f" Set cohort.profile for one of {listed(self.other_profiles)}." * bool(self.other_profiles)
        return replace(
            expression,
            notes=[
                f"The study's {self.expression.name} was read.{others}",
                *map(self.as_original, expression.notes),
            ],
            warnings=list(map(self.as_original, expression.warnings)),
            errors=list(map(self.as_original, expression.errors)),
        )


@contextmanager
def open_study(path: Path, profile: str | None) -> Iterator[Study]:
    """Of an archive, only the files needed are unpacked, and errors still name the archive."""
    if path.is_dir():
        files = {file.relative_to(path).as_posix(): file for file in path.rglob("*") if file.is_file()}
        metas = [file.read_bytes()[:META_SIZE] for name, file in files.items() if _is_meta(name)]
        yield _study(path, path, list(files), metas, profile)
        return
    with tempfile.TemporaryDirectory() as scratch:
        try:
            study = _unpacked(path, Path(scratch), profile)
        except (tarfile.TarError, EOFError, OSError) as error:
            raise GenewinnowError(
                f"{path} could not be unpacked ({str(error).splitlines()[0].rstrip(':')}). Download it "
                "again, or unpack it and give its folder as cohort.cbioportal."
            ) from None
        try:
            yield study
        except GenewinnowError as error:
            raise GenewinnowError(study.as_original(str(error))) from None


def _unpacked(path: Path, folder: Path, profile: str | None) -> Study:
    with tarfile.open(path) as archive:
        members, metas = {}, []
        for member in filter(tarfile.TarInfo.isfile, archive):
            if member.size > max(ALWAYS_ALLOWED, MAX_EXPANSION * path.stat().st_size):
                raise tarfile.TarError(f"it expands to more than the limit of {MAX_EXPANSION} times its size")
            place = PurePosixPath(member.name)
            if not place.is_absolute() and ".." not in place.parts:
                members[str(place)] = member
            if _is_meta(member.name) and (content := archive.extractfile(member)):
                metas.append(content.read(META_SIZE))
        study = _study(path, folder, list(members), metas, profile)
        for name, member in members.items():
            if (file := folder / name) in (study.expression, *study.tables) and (
                content := archive.extractfile(member)
            ):
                file.parent.mkdir(parents=True, exist_ok=True)
                with file.open("wb") as target:
                    shutil.copyfileobj(content, target)
    return study


def _is_meta(name: str) -> bool:
    return re.search(r"(^|/)(meta_[^/]*|[^/.][^/]*_meta\.\w+)$", name) is not None


def _study(origin: Path, folder: Path, names: list[str], metas: list[bytes], profile: str | None) -> Study:
    """Files are known by their usual names, or by what a meta file says of them."""
    files = {PurePosixPath(name).name: folder / name for name in sorted(names, key=len, reverse=True)}
    described = {meta.get("data_filename"): meta for meta in map(_fields, metas)}

    def of_kind(usual: re.Pattern[str], key: str, *values: str) -> list[str]:
        return [
            name for name in sorted(files) if usual.match(name) or described.get(name, {}).get(key) in values
        ]

    def drawbacks(name: str) -> list[bool]:
        text = f"{name} {described.get(name, {}).get('datatype', '')}".lower()
        return [re.search(drawback, text) is not None for drawback in DRAWBACKS]

    profiles = sorted(of_kind(EXPRESSION, "genetic_alteration_type", "MRNA_EXPRESSION"), key=drawbacks)
    if profile and profile not in files:
        raise GenewinnowError(
            f"{origin} has no file '{profile}'. Set cohort.profile to one of: {listed(profiles)}."
        )
    if not profile and not profiles:
        raise GenewinnowError(
            f"{origin} has no expression file, such as data_mrna_seq_v2_rsem.txt, among "
            f"{listed(sorted(files))}. Choose a study with mRNA data, or name the file as cohort.profile."
        )
    chosen = profile or profiles[0]
    tables = of_kind(CLINICAL, "datatype", "PATIENT_ATTRIBUTES", "SAMPLE_ATTRIBUTES")
    others = [name for name in profiles if name != chosen]
    return Study(
        origin, folder, files[chosen], [files[name] for name in tables if "supp" not in name], others
    )


def _fields(meta: bytes) -> Mapping[str, str]:
    return dict(re.findall(r"(?m)^(\w+):[ \t]*(.*?)\s*$", meta.decode(errors="replace")))
