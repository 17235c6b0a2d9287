"""The config of a run that names none."""

from pathlib import Path

from genewinnow.errors import GenewinnowError
from genewinnow.paths import ROOT

DEFAULT_CONFIG = Path("config/config.yaml")


def unnamed_config() -> Path:
    """The folder's own, or else the demo's."""
    if DEFAULT_CONFIG.exists():
        return DEFAULT_CONFIG
    if Path(DEFAULT_CONFIG.name).exists():
        raise GenewinnowError(
            f"There is no {DEFAULT_CONFIG}, so this would run the demo, though {DEFAULT_CONFIG.name} is "
            f"here. Add `--configfile {DEFAULT_CONFIG.name}`, or move the file."
        )
    return ROOT / DEFAULT_CONFIG
