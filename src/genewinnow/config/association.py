"""The section `la`."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from genewinnow.config.section import Section, Share, key
from genewinnow.errors import GenewinnowError

ROLES = ("x", "y", "z")
FEATURE_SETS = ("all", "winnowed", "model")
SURVIVAL = "survival"
Members = str | Annotated[list[str], Field(min_length=1)]


class Scan(Section):
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]*$")] = key(..., "The scan's folder.")
    x: Members = key(
        "all",
        "Features and numeric clinical columns, or `all`, `winnowed` or `model` (the headline model's "
        "inputs).",
    )
    y: Members = key("all", "As `x`.")
    z: Members = key("all", "As `x`, or `survival`.")
    pairs: list[tuple[str, str]] | None = key(
        None, "Pairs such as `[[A, B], [C, D]]`, in place of `x` and `y`.", min_length=1
    )
    patients: Literal["training", "all"] = key("training", "Whom to scan.")
    pm_only: bool = key(False, "Keeps only perfect-match probes. No filter removes a named member.")
    min_complete: Share = key(0, "Keeps features that this share of samples have.")
    most_complete: PositiveInt | None = key(None, "Keeps this many with the fewest gaps.")
    most_variable: PositiveInt | None = key(None, "Keeps this many of the greatest variance.")

    @property
    def members(self) -> tuple[Members, ...]:
        return (self.x, self.y, self.z)

    def uses(self, keyword: str) -> bool:
        return keyword in self.members

    def problem(self, has_outcome: bool) -> str | None:
        """What the config alone shows to be wrong."""
        if self.pairs and (self.x, self.y) != ("all", "all"):
            return "`pairs` takes the place of x and y. Remove one or the other."
        for first, second in self.pairs or []:
            if first == second:
                return f"the pair [{first}, {second}] needs two different members."
        if SURVIVAL in (self.x, self.y):
            return "only z can be `survival`. The score is symmetric, so swap the roles."
        for keyword in ("winnowed", "model", SURVIVAL):
            if self.uses(keyword) and not has_outcome:
                return f"`{keyword}` needs an outcome. Name the time and event columns in cohort.columns."
        return None


class Association(Section):
    """Liquid Association scans; see docs/association.md."""

    top: int = key(1000, "Triplets kept at each end.", ge=1, le=1_000_000)
    plots: NonNegativeInt = key(4, "Triplets drawn for each scan.")
    winnowed_limit: NonNegativeInt = key(
        4000, "`winnowed` is at most this many of the first pass's probes, with the last pass's."
    )
    max_triplets: PositiveInt = key(200_000_000_000, "A larger scan is refused.")
    triplets_per_job: PositiveInt = key(20_000_000_000, "A larger scan is split.")
    scans: list[Scan] = key([], "By default one of all winnowed probes, or with no outcome of all features.")

    def by_name(self, has_outcome: bool) -> dict[str, Scan]:
        """The configured scans, or the default one."""
        members = "winnowed" if has_outcome else "all"
        return {
            scan.name: scan for scan in self.scans or [Scan(name=members, x=members, y=members, z=members)]
        }

    def check(self, has_outcome: bool) -> None:
        for name, scan in self.by_name(has_outcome).items():
            if (times := sum(other.name == name for other in self.scans)) > 1:
                raise GenewinnowError(
                    f"la.scans has {times} scans named '{name}'. Give each a name of its own."
                )
            if problem := scan.problem(has_outcome):
                raise GenewinnowError(f"la.scans '{name}': {problem}")
