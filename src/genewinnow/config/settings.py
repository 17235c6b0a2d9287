"""A whole config, checked, with every default filled in."""

import difflib
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import PositiveInt, ValidationError, field_validator, model_validator
from pydantic_core import ErrorDetails

from genewinnow.config.association import Association
from genewinnow.config.chips import Chips
from genewinnow.config.cohort import SOURCES, Source
from genewinnow.config.eddie import Eddie
from genewinnow.config.evaluate import CrossValidation, Evaluate, Limits, Split
from genewinnow.config.fujiyama import Fujiyama
from genewinnow.config.lgp import Lgp
from genewinnow.config.search import Gp, Learning, Models
from genewinnow.config.section import Name, Section, Text, key
from genewinnow.config.tiles import Tiles
from genewinnow.errors import GenewinnowError

CV_PERMUTATIONS = 99  # so that p can reach 0.01


class Settings(Section):
    """For every target."""

    outdir: Text = key("results/run", "The folder for results.")
    cache: Text = key("resources", "The folder for downloads, shared by all runs.")
    seed: int = key(
        1,
        "Decides every random choice. Threads, batching and device change no result.",
        ge=0,
        le=4_294_967_295,
    )
    device: Literal["auto", "cpu", "cuda"] = key(
        "auto", "Where the engines run. `auto` takes a GPU that passes its self-check, else the CPU."
    )
    max_threads: PositiveInt = key(8, "The most threads that one job asks for. `--cores` lowers it.")
    design: Literal["split", "cv"] = key(
        "split",
        "`cv` learns from every patient and judges by cross-validation. `split` is the paper's: it trains"
        " on half of the patients with a clear outcome, and holds out the rest.",
    )
    cohort: Source = key({})
    cohorts: dict[Name, Source] = key(
        {},
        "Several studies by name, in place of `cohort`, each with the keys of that section. They need "
        "`design: cv`. See docs/cohorts.md.",
    )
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
    def clinical_columns(self) -> list[str]:
        """The clinical predictors beside age."""
        return self.split.balance if self.evaluate.clinical is None else self.evaluate.clinical

    @property
    def horizons(self) -> list[float]:
        return list(dict.fromkeys(self.evaluate.horizon or [self.outcome.event_within]))

    @property
    def permutations(self) -> int:
        given = self.evaluate.permutations
        return CV_PERMUTATIONS * self.is_cv if given is None else given

    @property
    def learning(self) -> Learning:
        timed = self.simulated or self.sources[0].columns.time
        by_default: Literal["labels", "survival"] = "survival" if self.is_cv and timed else "labels"
        objective = by_default if self.gp.objective == "auto" else self.gp.objective
        sets = bool(self.gp.candidates) or not self.gp.pm_only
        return Learning(
            objective=objective, adjust=self.gp.adjust, clinical=self.clinical_columns, random_sets=sets
        )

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
    def _studies_fit_together(self) -> Self:
        for name, external in self.evaluate.external.items():
            if external.study and external.study not in self.cohorts:
                raise ValueError(f"evaluate.external.{name}.study must be a name under `cohorts`")
        if not self.cohorts:
            return self
        for name, default in Source():
            if name != "mirror" and getattr(self.cohort, name) != default:
                raise ValueError(f"`cohorts` takes the place of `cohort`. Move cohort.{name} into each study")
        if not self.is_cv:
            raise ValueError("`cohorts` needs cross-validation. Add `design: cv`")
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
