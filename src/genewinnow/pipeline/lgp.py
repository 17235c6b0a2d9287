"""What rules/lgp.smk needs to know. It imports nothing heavy."""

from pathlib import Path
from typing import Any

from genewinnow.config.lgp import Lgp
from genewinnow.errors import GenewinnowError
from genewinnow.pipeline.resources import plain_errors

SIMULATED = "simulated"
TABLE_KEYS = {"ignore_columns", "header", "train_fraction"}
OWN_KEYS = {
    "sextic": {"tolerance", "fitness"},
    "classification": TABLE_KEYS | {"class_column"},
    "regression": TABLE_KEYS | {"value_column", "tolerance", "fitness"},
}
UNSHARED_KEYS = {"compare_backends"}.union(OWN_KEYS, *OWN_KEYS.values())


def problems(settings: Lgp) -> list[str]:
    with plain_errors():
        if not (names := [name for name in OWN_KEYS if getattr(settings, name)]):
            raise GenewinnowError("lgp has no problem. Set lgp.sextic, lgp.classification or lgp.regression.")
    return names


def results(settings: Lgp, folder: Path, name: str) -> list[Path]:
    """The file `name` of each problem."""
    return [folder / problem / name for problem in problems(settings)]


def settings_of(settings: Lgp, problem: str) -> dict[str, Any]:
    """Only what this problem uses, so that another's settings do not rerun it."""
    return {key: value for key, value in settings if key in OWN_KEYS[problem] or key not in UNSHARED_KEYS}


def table_file(settings: Lgp, problem: str, folder: Path) -> Path | list[Path]:
    """The problem's table, if it has one. A URL is first downloaded into `folder`."""
    source = getattr(settings, problem)
    if problem == "sextic" or (problem == "classification" and source == SIMULATED):
        return []
    if "://" in str(source):
        return folder / problem / "downloaded_table"
    with plain_errors():
        if not (path := Path(str(source)).expanduser()).is_file():
            raise GenewinnowError(f"lgp.{problem}: there is no file {path}. Correct the path.")
    return path


def memory_mb(settings: Lgp) -> float:
    return 1000 + max(settings.populations) * (16 * settings.instructions + 32) / 1e6


def minutes(settings: Lgp) -> float:
    return 10 + sum(settings.populations) * settings.trials * settings.generations / 1e6
