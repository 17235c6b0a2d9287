"""The entries of evaluate.given in terms of the features, checked before the search."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.config.given import CENTRED, is_formula
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.sources.own_files import given_file
from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.formats.gene_sets import read_gene_set, split_address
from genewinnow.formats.tables.reader import listed
from genewinnow.genes.hgnc import GeneTable
from genewinnow.genes.identity import Genes, identify
from genewinnow.genes.matching import inexact, match, resolve
from genewinnow.genes.sets import features_by_gene, naming_hint, resolve_sets
from genewinnow.prepare.preparer import Preparer
from genewinnow.training.given import as_written, means_of, on_centred, scale_of, written

INPUT = re.compile(r"\[((?:[^\]]|\]\])+)\]")


def resolve_given(
    given: Mapping[str, str | list[str]],
    features: FeatureMatrix,
    preparer: Preparer,
    genes: Genes,
    table: GeneTable | None = None,
) -> dict[str, Any]:
    """The content of genes/given.json.

    `models` has the fields of each one's `Given`, `names` how many it lists and which of them are absent,
    and `matches` those that were not by the same spelling.
    """
    lists = {name: _read(name, own) for name, own in given.items() if not is_formula(own)}
    members = resolve_sets(lists, genes, table) if lists else None
    models: dict[str, Any] = {}
    names, matches = {}, []
    for name, own in given.items():
        with errors_about(f"evaluate.given.{name} cannot be used"):
            if members is not None and name in lists:
                found = _of_list(members[members["set"] == name], genes, table)
                models[name] = {"genes": features_by_gene(found)}
            else:
                formula, found = _of_formula(name, str(own), genes, table)
                averages = means_of(preparer, as_written(name, formula).inputs)
                _require_cut_off_fits(name, formula, averages, features, preparer)
                models[name] = {"formula": formula, "averages": averages}
        absent = found["name"][found["feature"].isna()].tolist()
        names[name] = {"listed": found["name"].nunique(), "absent": absent}
        matches.append(found)
    renamed = inexact(pd.concat(matches).drop_duplicates(["name", "feature"]))
    return {"models": models, "names": names, "matches": renamed}


def _read(name: str, given: str | list[str]) -> list[str]:
    if isinstance(given, list):
        return given
    path: Path = given_file(name, given)
    with errors_about(f"evaluate.given.{name}"):
        return read_gene_set(path, split_address(given)[1])


def _of_list(found: pd.DataFrame, genes: Genes, table: GeneTable | None) -> pd.DataFrame:
    if len(ambiguous := found["name"][found["by"] == "ambiguous"]):
        resolve(ambiguous, genes, table)  # it says why
    if found["feature"].isna().all():
        names = found["name"].dropna().tolist()
        raise GenewinnowError(
            f"The data hold none of its {len(names):,} genes. {naming_hint(names, genes)} Or remove the list."
        )
    return found


def _of_formula(name: str, formula: str, genes: Genes, table: GeneTable | None) -> tuple[str, pd.DataFrame]:
    inputs = as_written(name, formula).inputs
    found = match(identify(inputs, table=table), genes, exclusive=False)
    found.require_clear(inputs)
    if absent := [own for own in inputs if own not in found.features]:
        raise GenewinnowError(
            f"The data lack {len(absent)} of the {len(inputs)} features needed: {listed(absent)}. "
            "Write each input as [NAME], with a gene's symbol or a name from features/features.tsv, "
            "or give its genes as a list."
        )
    return _rewritten(written(formula), found.features) if found.inexact else formula, found.table


def _rewritten(formula: str, features: Mapping[str, list[str]]) -> str:
    """A gene with several features is their mean."""

    def mean(found: re.Match[str]) -> str:
        terms = [f"[{feature.replace(']', ']]')}]" for feature in features[found[1].replace("]]", "]")]]
        return terms[0] if len(terms) == 1 else f"(({' + '.join(terms)}) / {len(terms)})"

    return INPUT.sub(mean, formula)


def _require_cut_off_fits(
    name: str, formula: str, means: dict[str, float], features: FeatureMatrix, preparer: Preparer
) -> None:
    """Where the inputs are not the user's own values, a cut-off may have been meant for those."""
    model, scale = on_centred(name, formula, means), scale_of(preparer)
    zeros = FeatureMatrix(np.zeros((len(means), 1)), pd.Index(list(means)), pd.Index([0]))
    has_cut_off = abs(as_written(name, formula).score(zeros)[0]) > 0
    if written(formula).startswith(CENTRED) or not (scale and has_cut_off):
        return
    if preparer.kind == "studies":
        raise GenewinnowError(
            f"Its cut-off is for measured values, but with `cohorts` its inputs are {scale}. Begin it with "
            f"`{CENTRED}` if it is meant for those, or leave the cut-off out."
        )
    if len(calls := set(model.risk(model.score(features)))) == 1:
        averages = ", ".join(f"{own} averages {mean:.3g}" for own, mean in list(means.items())[:3])
        raise GenewinnowError(
            f"It calls everyone's risk {calls.pop()}. Its inputs are {scale}, and {averages}. Write its "
            "cut-off for that scale, or leave it out."
        )
