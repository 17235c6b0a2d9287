"""The section `cohort`."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveFloat

from genewinnow.config.section import Distinct, OneOrMore, Section, Series, Text, key
from genewinnow.errors import GenewinnowError

SOURCES = ("geo", "chips", "matrix", "counts", "cbioportal", "simulate")
Names = Annotated[
    list[Text], BeforeValidator(lambda names: [names] if isinstance(names, str | int) else names)
]
Values = OneOrMore[bool | int | float | str]


class Simulation(Section):
    """Simulates a cohort with planted flaws, prognostic probes and an LA triplet, by default as GSE3494."""

    patients: int = key(251, "Patients, each with chips of two types.", ge=8, le=100_000)
    side: int = key(712, "Cells along a chip's side.", ge=24, le=2_560)
    probes: int = key(6, "Prognostic probes. The first three form a triplet.", ge=3, le=50)
    effect: float = key(2, "Their shift in aggressive tumours, in standard deviations.", ge=0, le=10)
    flawed_chips: NonNegativeInt = key(6, "Chips with a blot, scratch, corner or ring.")


class Columns(Section):
    """Columns of the clinical table. A name matches whatever its case and spacing, or by a unique prefix."""

    sample: Text | None = key(
        None, "The id; by default the first column, or the one with the samples' names."
    )
    time: Text | None = key(None, "The time to the event or last follow-up.")
    event: Text | None = key(None, "Whether the event happened.")
    label: Text | None = key(None, "One of two classes, in place of the `outcome` limits.")
    age: Text | None = key(None, "The age, which joins the clinical model and is balanced in a split.")
    fold: Text | None = key(None, "Your own folds, one for each value.")
    follow_up: Text | None = key(None, "The time of patients who have none in `time`.")
    start: Text | None = key(None, "The starting date, if `time` and `follow_up` are dates.")
    entry: Text | None = key(None, "The time or date of a late entry, or `none`.")
    treatment: Text | None = key(None, "The treatment. See docs/treatment.md.")
    patient: Text | None = key(None, "The patient, if some have several samples.")
    tissue: Text | None = key(None, "The kind of sample, such as tumour or normal.")
    batch: Text = key("auto", "The batch, within which patients are compared, or `none`.")

    @property
    def named(self) -> dict[str, str]:
        """The roles that name a column."""
        keywords = {"batch": ("auto", "none"), "entry": ("none",)}
        return {role: name for role, name in self if name and name not in keywords.get(role, ())}


class Layout(Section):
    url: Text = key(..., "A URL or path.")
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")] | None = key(None, "The file's checksum.")


class Source(Section):
    """The patients. One source: `geo`, `chips`, `matrix`, `counts`, `cbioportal` or `simulate`."""

    geo: Series | None = key(None, "A GEO series, such as GSE3494.")
    chips: Text | None = key(None, "A folder of CEL files, or a table of `sample` and `file`.")
    matrix: Text | None = key(None, "An expression matrix in either orientation.")
    counts: Text | None = key(None, "Raw RNA-seq counts, as a table or folder.")
    cbioportal: Text | None = key(None, "A cBioPortal study's folder or .tar.gz.")
    simulate: Simulation | None = key(None, "Simulated chips, by default of GSE3494's size.")
    mirror: Text = key("https://ftp.ncbi.nlm.nih.gov/geo", "A server or folder with GEO's tree.")
    use: Literal["auto", "chips", "matrix"] = key(
        "auto", "What to take from a series; `auto` prefers CEL files."
    )
    supplement: Text | None = key(None, "A series' supplementary table of counts, to take instead.")
    profile: Text | None = key(
        None, "A cBioPortal study's expression file; by default RNA-seq, then arrays, then z-scores."
    )
    platforms: list[Annotated[str, Field(pattern="^GPL[0-9]+$")]] | None = key(
        None, "The series' platforms to take, such as `[GPL96]`.", min_length=1
    )
    chip_types: Distinct[Text] | None = key(
        None, "The types that each patient needs; by default those that most have.", min_length=1
    )
    incomplete: Literal["stop", "exclude"] = key(
        "stop", "What to do with a patient whose chip is missing or odd."
    )
    samples_in: Literal["columns", "rows"] | None = key(
        None, "Where a matrix has its samples, if no clinical table tells."
    )
    clinical: Text | None = key(None, "The clinical table; by default a series' own.")
    columns: Columns = key({}, "Its columns, in any case and spacing, or by a unique prefix.")
    exclude: Names = key([], "Samples or patients to leave out, or a file of them.")
    subset: dict[Text, Values] = key({}, "The patients to keep, as in `{er: Positive}`.")
    id_pattern: Text | None = key(
        None, "A regular expression whose first group picks the id out of `columns.sample`."
    )
    time_unit: Literal["auto", "years", "months", "weeks", "days"] = key(
        "auto", "`auto` means years, and stops in doubt."
    )
    date_order: Literal["auto", "day_first", "month_first"] = key("auto", "How to read 01/02/2015.")
    negative_times: Literal["stop", "exclude"] = key("stop", "What to do with negative times.")
    missing_times: Literal["stop", "exclude"] = key(
        "stop", "What to do when one outcome lacks a time far more often."
    )
    longest_time: PositiveFloat = key(50, "More years than this mean a wrong unit.")
    endpoint: Text | None = key(None, "The event's name in curves, Methods and the model.")
    event_value: Values | None = key(None, "The value or values of `columns.event` that mean the event.")
    competing_value: Values | None = key(None, "Those for events that rule it out, such as another death.")
    censored_value: Values | None = key(
        None, 'Those for no event, beside 0, alive and the like. `""` is a blank.'
    )
    unknown_value: Values | None = key(None, "Those for an unknown status, whose patients are left out.")
    poor_label: Values | None = key(None, "The poor class's values in `columns.label`.")
    good_label: Values | None = key(None, "The good class's; by default all others.")
    control_value: Values | None = key(None, "The control arm's values in `columns.treatment`.")
    treated_value: Values | None = key(None, "The treated arm's; by default all others.")
    layouts: dict[str, str | Layout] = key(
        {}, "Each chip type's CDF file or Bioconductor package, alone or with its checksum."
    )
    annotation: str | list[str] | dict[str, str] | None = key(
        None,
        "Files or URLs that name the features' genes: one, a list, or one a chip type. By default a series' "
        "own.",
    )

    @property
    def has_outcome(self) -> bool:
        return bool(self.simulate or self.columns.time or self.columns.event or self.columns.label)

    def with_columns(self, **roles: str) -> Self:
        return self.model_copy(update={"columns": self.columns.model_copy(update=roles)})

    def require_one(self) -> None:
        given = [name for name in SOURCES if getattr(self, name)]
        if len(given) != 1:
            raise GenewinnowError(
                f"The config gives {' and '.join(f'cohort.{name}' for name in given) or 'no cohort'}. Set "
                f"exactly one of {', '.join(f'cohort.{name}' for name in SOURCES)}."
            )
