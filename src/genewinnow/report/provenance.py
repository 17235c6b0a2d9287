"""What a reader needs to repeat the run."""

import platform
from importlib import metadata

from genewinnow import __version__

LIBRARIES = ("snakemake", "numpy", "scipy", "pandas", "scikit-learn", "matplotlib")


def versions() -> dict[str, str]:
    found = {"genewinnow": __version__, "Python": platform.python_version()}
    return found | {name: metadata.version(name) for name in LIBRARIES}
