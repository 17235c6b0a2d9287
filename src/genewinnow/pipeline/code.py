"""What a job's result depends on, beside its files: its given values, and the code that it imports."""

import ast
import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import grimp
from pydantic_core import to_jsonable_python

from genewinnow.paths import KERNELS, PACKAGE, ROOT

ENGINE_CALL = re.compile(rb'(?:Driver\(\w+,|\.call\(|\.launch\()\s*"(\w+)"')
INCLUDED_FOLDER = re.compile(rb'#include "(\w+)/')


def given_to(script: str, **given: Any) -> dict[str, Any]:
    """A rule's params. `script` is in `scripts/`; a given value may be a function of the wildcards."""

    def values(wildcards: Any) -> dict[str, Any]:
        return to_jsonable_python(
            {name: value(wildcards) if callable(value) else value for name, value in given.items()}
        )

    return {"given": values, "code": lambda wildcards: code_version(script)}


@cache
def code_version(script: str) -> str:
    """Snakemake does not see imported modules, so their digest is a parameter."""
    return hashlib.sha256(b"".join(map(_content, sources_of(script)))).hexdigest()[:16]


def sources_of(script: str) -> list[Path]:
    """The script, and the modules that it imports, directly or not, with their templates and kernels."""
    file, graph = ROOT / "scripts" / f"{script}.py", _imports()
    direct = {
        name if (name := f"{node.module}.{alias.name}") in graph.modules else str(node.module)
        for node in ast.parse(file.read_bytes()).body
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    } & graph.modules
    modules = list(map(_file_of, direct.union(*map(graph.find_upstream_modules, direct))))
    templates = [
        file
        for source in modules
        if b'"templates"' in _content(source)
        for file in source.parent.glob("templates/**/*.*")
    ]
    kernels: set[Path] = set()
    folders = _named_in(modules, ENGINE_CALL)
    while added := {file for folder in folders for file in (KERNELS / folder).glob("*")} - kernels:
        kernels |= added
        folders = _named_in(added, INCLUDED_FOLDER)
    return [file, *sorted(modules), *sorted(templates), *sorted(kernels)]


def _named_in(files: Iterable[Path], pattern: re.Pattern[bytes]) -> set[str]:
    return {name.decode() for file in files for name in _matches(file, pattern)}


# Most modules are imported by most jobs, and all of this delays the first job.
_content = cache(Path.read_bytes)


@cache
def _matches(file: Path, pattern: re.Pattern[bytes]) -> list[bytes]:
    return pattern.findall(_content(file))


@cache
def _file_of(module: str) -> Path:
    place = PACKAGE.parent.joinpath(*module.split("."))
    return place / "__init__.py" if place.is_dir() else place.with_suffix(".py")


@cache
def _imports() -> grimp.ImportGraph:
    return grimp.build_graph("genewinnow", exclude_type_checking_imports=True, cache_dir=None)
