"""What a job's result depends on, beside its files: its given values, and the code that it imports."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import grimp
from pydantic_core import to_jsonable_python

from genewinnow.paths import KERNELS, PACKAGE

ENGINE_CALL = re.compile(rb'(?:Driver\(\w+,|\.call\(|\.launch\()\s*"(\w+)"')
INCLUDED_FOLDER = re.compile(rb'#include "(\w+)/')


def job(module: str, **given: Any) -> dict[str, Any]:
    """A rule's params. `module` is in `pipeline.jobs`; a given value may be a function of the wildcards."""

    def values(wildcards: Any) -> dict[str, Any]:
        return to_jsonable_python(
            {name: value(wildcards) if callable(value) else value for name, value in given.items()}
        )

    return {"module": module, "given": values, "code": lambda wildcards: code_version(module)}


@cache
def code_version(module: str) -> str:
    """Snakemake does not see imported modules, so their digest is a parameter."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in sources_of(module))).hexdigest()[:16]


def sources_of(module: str) -> list[Path]:
    """The modules that the job imports, directly or not, with their templates and kernels."""
    name = f"genewinnow.pipeline.jobs.{module}"
    places = [
        PACKAGE.parent.joinpath(*found.split("."))
        for found in {name, *_imports().find_upstream_modules(name)}
    ]
    modules = [place / "__init__.py" if place.is_dir() else place.with_suffix(".py") for place in places]
    templates = [
        file
        for source in modules
        if b'"templates"' in source.read_bytes()
        for file in source.parent.glob("templates/*")
    ]
    kernels: set[Path] = set()
    folders = _named_in(modules, ENGINE_CALL)
    while added := {file for folder in folders for file in (KERNELS / folder).glob("*")} - kernels:
        kernels |= added
        folders = _named_in(added, INCLUDED_FOLDER)
    return [*sorted(modules), *sorted(templates), *sorted(kernels)]


def _named_in(files: Iterable[Path], pattern: re.Pattern[bytes]) -> set[str]:
    return {name.decode() for file in files for name in pattern.findall(file.read_bytes())}


@cache
def _imports() -> grimp.ImportGraph:
    return grimp.build_graph("genewinnow", exclude_type_checking_imports=True, cache_dir=None)
