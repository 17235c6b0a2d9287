"""A whole config, checked, with every default filled in."""

import difflib
from collections.abc import Mapping
from typing import Any, Literal, Self

import yaml
from pydantic import PositiveInt, ValidationError, field_validator, model_validator
from pydantic_core import ErrorDetails

from genewinnow.config.association import Association
from genewinnow.config.chips import Chips
from genewinnow.config.cohort import SOURCES, Source
from genewinnow.config.eddie import Eddie
from genewinnow.config.evaluate import CrossValidation, Design, Evaluate, Limits, Split
from genewinnow.config.fujiyama import Fujiyama
from genewinnow.config.genes import Genes, TableSource
from genewinnow.config.lgp import Lgp
from genewinnow.config.method import Method
from genewinnow.config.prior import Prior
from genewinnow.config.search import (
    BENEFIT,
    COMBINED,
    FITTED_PASSES,
    MODEL_NAMES,
    PAPER_BUDGET,
    Budget,
    Gp,
    Learning,
    Models,
)
from genewinnow.config.section import Name, Section, Text, key
from genewinnow.config.tiles import Tiles
from genewinnow.errors import GenewinnowError
from genewinnow.wording import without_passwords

UNREPORTED = {"lgp", "eddie", "tiles", "fujiyama", "device", "max_threads", "cache", "overwrite_models"}


class Settings(Section):
    """For every target."""

    outdir: Text = key("results/run", "The folder for results.")
    cache: Text = key("resources", "The folder for downloads, shared by all runs.")
    seed: int = key(1, "Decides every random choice.", ge=0, le=4_294_967_295)
    device: Literal["auto", "cpu", "cuda"] = key(
        "auto", "Where the engines run. `auto` takes a GPU that passes its self-check."
    )
    max_threads: PositiveInt = key(8, "The most threads of one job.")
    design: Literal["split", "cv"] = key(
        "cv", "`cv` trains on everyone and cross-validates. `split` is the paper's, and holds patients out."
    )
    overwrite_models: bool = key(False, "Lets a run replace another version's models in `outdir`.")
    cohort: Source = key({})
    cohorts: dict[Name, Source] = key(
        {}, "Several studies by name, each with the keys of `cohort`. See docs/cohorts.md."
    )
    genes: Genes = key({})
    prior: Prior = key({})
    outcome: Limits = key({})
    cv: CrossValidation = key({})
    split: Split = key({})
    chips: Chips = key({})
    gp: Gp = key({})
    models: Models = key({})
    la: Association = key({})
    evaluate: Evaluate = key({})
    lgp: Lgp = key({})
    eddie: Eddie = key({})
    tiles: Tiles = key({})
    fujiyama: Fujiyama = key({})

    @property
    def is_cv(self) -> bool:
        return self.design == "cv"

    @property
    def simulated(self) -> bool:
        return self.cohort.simulate is not None

    @property
    def has_outcome(self) -> bool:
        return bool(self.cohorts) or self.cohort.has_outcome

    @property
    def sources(self) -> list[Source]:
        return list(self.cohorts.values()) or [self.cohort]

    @property
    def endpoint(self) -> str | None:
        """The event's name, by the first study that gives one."""
        return next((source.endpoint for source in self.sources if source.endpoint), None)

    @property
    def pm_only(self) -> bool:
        return self.gp.pm_only and not self.chips.has_probe_sets  # RMA uses no mismatch probe

    @property
    def has_candidates(self) -> bool:
        return bool(self.gp.candidates or self.pm_only or self.gp.shared_with_external)

    @property
    def gene_table(self) -> TableSource:
        """The default table is fetched only for a run that has names from two places to match."""
        lists = self.gp.candidates or self.evaluate.given or self.evaluate.gene_sets or self.prior.table
        has_names = self.cohorts or self.evaluate.external or lists
        return self.genes.source(is_useful=bool(has_names) and not self.simulated)

    @property
    def clinical_columns(self) -> list[str]:
        """The clinical predictors beside age."""
        return self.split.balance if self.evaluate.clinical is None else self.evaluate.clinical

    @property
    def horizons(self) -> list[float]:
        return list(dict.fromkeys(self.evaluate.horizon or [self.outcome.event_within]))

    @property
    def permutes(self) -> bool:
        return self.is_cv if self.evaluate.permutations is None else self.evaluate.permutations > 0

    @property
    def learning(self) -> Learning:
        timed = self.simulated or self.sources[0].columns.time
        by_default: Literal["labels", "survival"] = "survival" if self.is_cv and timed else "labels"
        objective = by_default if self.gp.objective == "auto" else self.gp.objective
        sets = bool(self.gp.candidates) or not (self.gp.pm_only or self.gp.shared_with_external)
        return Learning(
            objective=objective,
            adjust=self.gp.adjust,
            clinical=self.clinical_columns,
            random_sets=sets,
            benefit=self.models.benefit,
            every_patient_trains=self.is_cv,
        )

    @property
    def sampling(self) -> Design:
        own: dict[str, Any] = (
            {"cv": self.cv} if self.is_cv else {"halves": self.split, "repeats": self.evaluate.repeats}
        )
        return Design(seed=self.seed, limits=self.outcome, objective=self.learning.objective, **own)

    @property
    def method(self) -> Method:
        """The search's size is the paper's under `split`, and else left to the data."""
        sizes = self.gp.overriding(Budget(passes=FITTED_PASSES) if self.is_cv else PAPER_BUDGET)
        steering = self.gp.model_dump(
            exclude={"objective", "adjust", "candidates", "pm_only", "shared_with_external", "runs_per_job"}
        )
        return Method(
            learning=self.learning,
            chips=self.chips.model_copy(update={"batch_size": None}),
            gp=Gp(**steering | sizes.model_dump()),
            models=self.models,
            given=self.evaluate.given,
            simulated=self.simulated,
        )

    @property
    def fold_method(self) -> Method:
        """Repeats of the paper's split may take a smaller search than the split itself."""
        method = self.method
        return (
            method
            if self.is_cv
            else method.model_copy(update={"gp": self.evaluate.budget.overriding(method.gp)})
        )

    @property
    def model_names(self) -> list[str]:
        """Of the final models."""
        has_clinical = self.clinical_columns or self.simulated or any(own.columns.age for own in self.sources)
        return [*MODEL_NAMES, *self.evaluate.given, *[COMBINED] * bool(has_clinical)]

    @property
    def saved_models(self) -> list[str]:
        """With the one that is no score of risk."""
        return [*self.model_names, *[BENEFIT] * self.models.benefit]

    def reported(self, *without: str) -> dict[str, Any]:
        """All but the settings that can change no result, with the search's size if it is known."""
        found = self.model_dump(mode="json", exclude={*UNREPORTED, *without}, exclude_none=True)
        found["gp"] |= self.method.gp.model_dump(
            mode="json", include=set(Budget.model_fields), exclude_none=True
        )
        return found

    def as_yaml(self) -> str:
        """A config that repeats the run, with the defaults written out and any login left out."""
        text = yaml.safe_dump(
            self.reported(), sort_keys=False, default_flow_style=None, allow_unicode=True, width=100
        )
        return without_passwords(text)

    @field_validator("outdir")
    @classmethod
    def _no_wildcards(cls, outdir: str) -> str:
        if set(outdir) & set("{}<>"):
            raise ValueError(f"Snakemake reads braces and angle brackets as placeholders. Rename {outdir}")
        return outdir

    @model_validator(mode="after")
    def _repeats_fit_the_design(self) -> Self:
        if self.is_cv and self.evaluate.repeats:
            raise ValueError("evaluate.repeats is for `design: split`. Under `cv`, set cv.repeats")
        return self

    @model_validator(mode="after")
    def _benefit_has_arms(self) -> Self:
        if self.models.benefit and not any(source.columns.treatment for source in self.sources):
            raise ValueError("models.benefit needs the treatment. Set cohort.columns.treatment")
        if self.models.benefit and BENEFIT in self.evaluate.given:
            raise ValueError(f"evaluate.given.{BENEFIT} has the name of one of our models. Rename it")
        return self

    @model_validator(mode="after")
    def _externals_fit(self) -> Self:
        for name, external in self.evaluate.external.items():
            if external.study and external.study not in self.cohorts:
                raise ValueError(f"evaluate.external.{name}.study must be a name under `cohorts`")
        if self.gp.shared_with_external and not self.evaluate.external:
            raise ValueError("gp.shared_with_external needs a cohort under evaluate.external")
        return self

    @model_validator(mode="after")
    def _studies_fit_together(self) -> Self:
        if not self.cohorts:
            return self
        for name, default in Source():
            if name != "mirror" and getattr(self.cohort, name) != default:
                raise ValueError(f"`cohorts` takes the place of `cohort`. Move cohort.{name} into each study")
        if not self.is_cv:
            raise ValueError("`cohorts` needs cross-validation. Remove `design: split`")
        if not self.chips.reference.from_training or self.chips.flaws == "mask":
            raise ValueError(
                "each study's chips get an RMA of their own. Remove chips.reference and chips.flaws"
            )
        outcomes: dict[str, str] = {}
        for name, study in self.cohorts.items():
            if study.simulate or sum(bool(getattr(study, source)) for source in SOURCES) != 1:
                raise ValueError(f"cohorts.{name} needs exactly one of {', '.join(SOURCES[:-1])}")
            if not study.has_outcome:
                raise ValueError(f"cohorts.{name} needs columns.time and columns.event, or columns.label")
            outcomes[name] = " and ".join(role for role in ("time", "label") if role in study.columns.named)
        if len(set(outcomes.values())) > 1:
            found = ", ".join(f"{name} has {roles or 'neither'}" for name, roles in outcomes.items())
            raise ValueError(f"all `cohorts` need the same outcome columns, but {found}")
        return self


def read_settings(config: Mapping[str, Any]) -> Settings:
    try:
        return Settings.model_validate(config)
    except ValidationError as error:
        problems = dict.fromkeys(map(_explain, error.errors()))
        raise GenewinnowError(
            "\n  ".join(["The config is not valid (see config/README.md):", *problems])
        ) from None


def _explain(error: ErrorDetails) -> str:
    place = ".".join(map(str, error["loc"]))
    if error["type"] == "unknown_key":
        name, known = error["ctx"]["name"], error["ctx"]["known"]
        close = difflib.get_close_matches(name, known, n=1)
        hint = f"did you mean '{close[0]}'?" if close else f"the keys here are {', '.join(known)}"
        return f"unknown key '{place}{'.' * bool(place)}{name}': {hint}"
    if error["type"] == "value_error":
        return f"{place}{': ' * bool(place)}{error['ctx']['error']}"
    value = "" if error["type"] == "missing" else f"{error['input']!r}: "
    return f"{place or 'top level'}: {value}{error['msg']}"
