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
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]*$")] = key(
        ..., "The scan's folder under `la/`. Letters, digits, `_`, `-` and `.`."
    )
    x: Members = key(
        "all",
        "A list of features and numeric clinical columns, or `all` (features), `winnowed` or `model` (the"
        " headline model's inputs).",
    )
    y: Members = key("all", "As `x`.")
    z: Members = key("all", "As `x`, or `survival` for the censored outcome.")
    pairs: list[tuple[str, str]] | None = key(
        None,
        "Given pairs such as `[[A, B], [C, D]]`, in place of `x` and `y`. Each meets every `z`.",
        min_length=1,
    )
    patients: Literal["training", "all"] = key(
        "training",
        "With an outcome, scan the `training` patients and check on the held-out ones, or scan `all`.",
    )
    pm_only: bool = key(
        False, "Keep only perfect-match probes. No filter removes a member that is given by name."
    )
    min_complete: Share = key(
        0, "Keep only features that have a value in at least this share of the scanned samples."
    )
    most_complete: PositiveInt | None = key(
        None, "Keep only this many features, those with the fewest missing values."
    )
    most_variable: PositiveInt | None = key(
        None, "Keep only this many features, those of greatest variance in the scanned samples."
    )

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

    top: int = key(
        1000, "The triplets kept at each end, the highest scores and the lowest.", ge=1, le=1_000_000
    )
    plots: NonNegativeInt = key(4, "The triplets drawn for each scan, the strongest first.")
    winnowed_limit: NonNegativeInt = key(
        4000,
        "`winnowed` means the probes that the first GP pass kept, up to this many of the most used, and "
        "those that the last pass kept.",
    )
    max_triplets: PositiveInt = key(200_000_000_000, "A scan of more triplets is refused before it starts.")
    triplets_per_job: PositiveInt = key(
        20_000_000_000, "A scan of more triplets is spread over several jobs. It changes no result."
    )
    scans: list[Scan] = key(
        [],
        "The scans. With none, one named `winnowed` takes every triplet of the winnowed probes, or, with "
        "no outcome, one named `all` takes every triplet of all features.",
    )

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
