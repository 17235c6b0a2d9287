"""The forms of an entry in evaluate.given."""

import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import model_validator

from genewinnow.config.section import Section, key
from genewinnow.formats.gene_sets import GMT, read_gmt, split_address

PUBLISHED = "published"
CENTRED = "centred:"  # begins a formula whose inputs are deviations from their training means
MOST_GIVEN = 100
LONGEST_NAME = 100  # it names files


def is_formula(given: str | list[str]) -> bool:
    return isinstance(given, str) and (given == PUBLISHED or ("[" in given and not GMT.fullmatch(given)))


def plain(value: Any) -> Any:
    """Python's paths and collections, as YAML would give them."""
    if isinstance(value, Mapping):
        return {name: plain(own) for name, own in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [str(own).strip() for own in (sorted(value, key=str) if isinstance(value, set) else value)]
    return str(value) if isinstance(value, PathLike) else value


def expanded(given: Any) -> Any:
    """With an entry for each set of a whole GMT file. Each is a model, so the workflow's plan needs them."""
    if not isinstance(given, Mapping):
        return given
    found: dict[Any, Any] = {}
    for name, own in plain(given).items():
        if not own or not isinstance(own, str | list):
            raise ValueError(
                f"'{name}' must be a formula, a list of genes, a file of them, or `sets.gmt:NAME`"
            )
        if not (isinstance(own, str) and GMT.fullmatch(own)) or split_address(own)[1]:
            found[name] = own
            continue
        sets = read_gmt(Path(file := split_address(own)[0]).expanduser())
        for title in sets:
            entry = name
            if len(sets) > 1:
                entry = re.sub(r"[^A-Za-z0-9.-]+", "_", title).strip("_.-")[:LONGEST_NAME] or name
                while entry in found or (entry != name and entry in given):
                    entry = f"{entry}_"
            found[entry] = f"{file}:{title}"
    if len(found) > MOST_GIVEN:
        raise ValueError(
            f"{len(found):,} signatures are too many; the most is {MOST_GIVEN}. Name single sets as "
            "`sets.gmt:NAME`, or test a whole collection with evaluate.gene_sets"
        )
    return found


class Given(Section):
    """An entry in terms of the features: a formula, or else a list."""

    formula: str = ""
    averages: dict[str, float] = key({})  # of a formula's inputs; they stand in for one that a fold drops
    genes: dict[str, list[str]] = key({})  # the features of each gene of a list

    @model_validator(mode="before")
    @classmethod
    def _from_the_config(cls, given: Any) -> Any:
        """Until they have been matched, its names are taken for features."""
        if isinstance(given, list):
            return {"genes": {name: [name] for name in given}}
        return {"formula": given} if isinstance(given, str) else given
