"""Prints a constraint for each dependency, at the lowest version that pyproject.toml allows."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirement in project["dependencies"]:
    if found := re.match(r"([\w-]+).*>=([\d.]+)", requirement):
        print(f"{found[1]}=={found[2]}")
