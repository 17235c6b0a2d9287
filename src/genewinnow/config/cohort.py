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

    patients: int = key(251, "Patients, each with one chip of each of two types.", ge=8, le=100_000)
    side: int = key(712, "Cells along the side of a chip.", ge=24, le=2_560)
    probes: int = key(6, "Prognostic probes. The first three also form the LA triplet.", ge=3, le=50)
    effect: float = key(
        2,
        "How far a prognostic probe differs in aggressive tumours, in standard deviations. 0 plants no "
        "signal.",
        ge=0,
        le=10,
    )
    flawed_chips: NonNegativeInt = key(6, "Chips with a blot, scratch, corner or ring.")


class Columns(Section):
    """Columns of the clinical table. A name matches whatever its case and spacing, or by a unique prefix."""

    sample: Text | None = key(
        None,
        "The patient's id. By default the first column, or the only one that holds the samples' names.",
    )
    time: Text | None = key(None, "The time to the event or to the last follow-up.")
    event: Text | None = key(None, "Whether the event happened, as 0/1, true/false, yes/no or dead/alive.")
    label: Text | None = key(
        None, "The class, for a two-class cohort. It takes the place of the `outcome` limits."
    )
    age: Text | None = key(
        None, "The age. It joins the clinical model, and both halves of a split get the same age profile."
    )
    fold: Text | None = key(None, "Your own folds for `design: cv`: each value of this column is one.")
    follow_up: Text | None = key(
        None, "The time of patients who have none in `time`, such as days_to_last_follow_up."
    )
    start: Text | None = key(
        None,
        "The date that time is counted from, such as that of diagnosis. `time` and `follow_up` are then "
        "dates.",
    )
    entry: Text | None = key(
        None,
        "For patients who came under observation late: when they did, as a time or date like `time`. `none` "
        "says that no column is one.",
    )
    treatment: Text | None = key(None, "The treatment, to ask who benefits from it. See docs/treatment.md.")
    patient: Text | None = key(
        None,
        "The patient, in a table with a row for each sample. One sample of each is kept. TCGA's barcodes "
        "need none.",
    )
    tissue: Text | None = key(
        None,
        "The kind of sample. Normal tissue is left out, and a primary tumour goes before a patient's other "
        "samples.",
    )
    batch: Text = key(
        "auto",
        "The batch or centre, within which patients are compared. `auto` finds a technical column, or a "
        "barcode's site, that goes with the outcome; `none` takes none.",
    )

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
    chips: Text | None = key(None, "A folder of CEL files, or a table with the columns sample and file.")
    matrix: Text | None = key(
        None, "An expression matrix in either orientation, or a GEO series matrix file."
    )
    counts: Text | None = key(None, "Raw RNA-seq counts: one table, or a folder with a file for each sample.")
    cbioportal: Text | None = key(None, "A cBioPortal study: its folder, or its .tar.gz.")
    simulate: Simulation | None = key(
        None,
        "Simulates a cohort with planted flaws, prognostic probes and an LA triplet. The default size is "
        "GSE3494's.",
    )
    mirror: Text = key(
        "https://ftp.ncbi.nlm.nih.gov/geo", "GEO's server, or another server or a folder with the same tree."
    )
    use: Literal["auto", "chips", "matrix"] = key(
        "auto",
        "What to take from a GEO series. `auto` takes its CEL files if it has any, else its series matrix.",
    )
    supplement: Text | None = key(
        None,
        "The name of a GEO series' supplementary table of counts, to take in place of its chips or matrix.",
    )
    profile: Text | None = key(
        None,
        "The name of the expression file in a cBioPortal study. By default RNA-seq before arrays, and "
        "z-scores last.",
    )
    platforms: list[Annotated[str, Field(pattern="^GPL[0-9]+$")]] | None = key(
        None, "Take only a series' samples on these platforms, such as `[GPL96]`.", min_length=1
    )
    chip_types: Distinct[Text] | None = key(
        None,
        "The chip types that each patient must have; other chips are ignored. By default, those that most"
        " patients have.",
        min_length=1,
    )
    incomplete: Literal["stop", "exclude"] = key(
        "stop", "What to do when a patient lacks a chip, or has one of another type or size."
    )
    samples_in: Literal["columns", "rows"] | None = key(
        None, "Where a matrix has its samples. Needed only without a clinical table."
    )
    clinical: Text | None = key(
        None, "The clinical table. For a GEO series, its own tables or sample characteristics by default."
    )
    columns: Columns = key(
        {},
        "Columns of the clinical table. A name matches whatever its case and spacing, or by a unique prefix.",
    )
    exclude: Names = key(
        [], "Samples or patients to leave out of everything: their names in either table, or a file of names."
    )
    subset: dict[Text, Values] = key(
        {}, "Only the patients with this value, or one of a list, in each column, as in `{er: Positive}`."
    )
    id_pattern: Text | None = key(
        None,
        "A regular expression whose first group picks the patient's id out of `columns.sample`, as from a"
        " GEO title.",
    )
    time_unit: Literal["auto", "years", "months", "weeks", "days"] = key(
        "auto", "The unit of `columns.time`. `auto` is years, and stops where the times suggest another unit."
    )
    date_order: Literal["auto", "day_first", "month_first"] = key(
        "auto", "How to read a date such as 01/02/2015, where no other date tells."
    )
    negative_times: Literal["stop", "exclude"] = key(
        "stop", "What to do with patients whose time is negative."
    )
    missing_times: Literal["stop", "exclude"] = key(
        "stop", "What to do when patients of one outcome lack a time far more often than the others."
    )
    longest_time: PositiveFloat = key(50, "A time beyond this many years is taken for a wrong `time_unit`.")
    endpoint: Text | None = key(None, "The event's name in curves, Methods and the model.")
    event_value: Values | None = key(
        None, "The value, or list of values, of `columns.event` that means the event, such as 2."
    )
    competing_value: Values | None = key(
        None, "The same for events that rule out the one studied, such as death from another cause."
    )
    censored_value: Values | None = key(
        None, 'The same for no event, beside plain values such as 0 and alive. `""` is a blank cell.'
    )
    unknown_value: Values | None = key(
        None, "The same for an unknown status, such as 9. These patients are left out."
    )
    poor_label: Values | None = key(
        None, "The value, or list of values, of `columns.label` that means the poor class."
    )
    good_label: Values | None = key(
        None,
        "The same for the good class; patients in neither are excluded. By default, all others are good.",
    )
    control_value: Values | None = key(
        None,
        "The value, or list of values, of `columns.treatment` that means the control arm, where that is not "
        'plain as 0, no or placebo are. `""` is a blank cell.',
    )
    treated_value: Values | None = key(
        None,
        "The same for the treated arm; by default all others. Patients in neither arm count in all but the "
        "treatment's figures.",
    )
    layouts: dict[str, str | Layout] = key(
        {},
        "For each chip type, the URL or path of its CDF file or Bioconductor package, alone or as `{url, "
        "sha256}`.",
    )
    annotation: str | list[str] | dict[str, str] | None = key(
        None,
        "GEO annotation files that name the genes; one URL or path, a list, or one for each chip type. A "
        "series' own are fetched by default.",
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
