"""The one way to tell that two names are the same gene. It reads no value and no outcome."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.reader import listed
from genewinnow.genes.hgnc import GeneTable
from genewinnow.genes.identity import Gene, Genes, identify
from genewinnow.genes.spelling import gene_key, symbols_and_ids

SAME_NAME = "same name"
COLUMNS = ["name", "feature", "by"]


class Rule(NamedTuple):
    by: str
    names: Callable[[str, Gene], Sequence[str]]  # two features match if they share one of these
    shared: bool = False  # whether it offers the features of several genes, in place of those of one


def _all_names(_: str, gene: Gene) -> Sequence[str]:
    return gene.symbols + gene.ids + gene.synonyms


SPELLING = Rule("spelling", lambda name, _: [name])
OWN_ID = Rule("Entrez or Ensembl id", lambda _, gene: gene.ids)
RULES = (  # the surest first
    SPELLING,
    Rule("symbol", lambda _, gene: gene.symbols),
    OWN_ID,
    Rule("HGNC's table", _all_names),
    Rule("one of its genes", _all_names, shared=True),
)


@dataclass(frozen=True)
class Matches:
    """For each wanted name, the offered features that are its gene. One that is ambiguous has none."""

    features: dict[str, list[str]] = field(default_factory=dict)
    by: dict[str, str] = field(default_factory=dict)  # the rule
    ambiguous: dict[str, str] = field(default_factory=dict)  # why

    @property
    def table(self) -> pd.DataFrame:
        rows = [(name, feature, self.by[name]) for name, own in self.features.items() for feature in own]
        return pd.DataFrame(rows, columns=COLUMNS)

    @property
    def inexact(self) -> list[dict[str, str]]:
        return inexact(self.table)

    def require_clear(self, names: Iterable[str]) -> None:
        require_clear(self.ambiguous, names)


def inexact(table: pd.DataFrame) -> list[dict[str, str]]:
    """The matches that were not by the same spelling, as the report lists them."""
    return table[table["feature"].notna() & (table["name"] != table["feature"])][COLUMNS].to_dict("records")


def require_clear(ambiguous: dict[str, str], names: Iterable[str]) -> None:
    if causes := [ambiguous[name] for name in names if name in ambiguous]:
        raise GenewinnowError(
            f"Some genes are ambiguous ({len(causes)}). {' '.join(causes[:5])} Write the approved symbol of "
            "the one that is meant, or give it in an `annotation`."
        )


def match(wanted: Genes, offered: Genes, exclusive: bool = True) -> Matches:
    """Each wanted gene's features, by the surest rule that finds any.

    With `exclusive`, the wanted are one cohort's features, of which two with different symbols are different
    genes: a feature that one of them has taken serves no other.
    """
    offer, found = _Offer(offered), Matches()
    owners: dict[str, str] = {}
    for name, gene in wanted.items():
        if name in offered and _may_be_same(name, gene, offered[name]):
            found.features[name], found.by[name], owners[name] = [name], SAME_NAME, _label(name, gene)
    for rule in RULES:
        taken = dict(owners) if exclusive and not rule.shared else {}
        for name, gene in wanted.items():
            if name in found.by or name in found.ambiguous:
                continue
            own = _label(name, gene)
            features = [
                feature
                for feature in offer.find(rule, name, gene)
                if taken.get(feature, own) == own or len(gene.symbols) > 1
            ]
            if not rule.shared and len({_label(feature, offered[feature]) for feature in features}) > 1:
                found.ambiguous[name] = f"'{name}' could be any of {listed(sorted(features))}."
            elif features:
                found.features[name], found.by[name] = sorted(features), rule.by
                owners |= {feature: own for feature in features if len(gene.symbols) < 2}
    for name, gene in wanted.items():
        if name not in found.ambiguous and (cause := offer.conflict(name, gene, found.features.get(name))):
            found.ambiguous[name] = cause
    clear = [name for name in wanted if name in found.by and name not in found.ambiguous]
    return Matches(
        {name: found.features[name] for name in clear},
        {name: found.by[name] for name in clear},
        found.ambiguous,
    )


def resolve(
    names: Iterable[str], features: Genes, table: GeneTable | None = None, strict: bool = True
) -> pd.DataFrame:
    """Every feature of each gene in a list: name, feature and by. A name that is absent has no feature.

    `features` is what `identify` gave, with the same `table`. An ambiguous name is an error; unless `strict`
    is off, as for a table of all genes, where it has no feature and `by` is "ambiguous".
    """
    offer, ambiguous = _Offer(features), {}
    rows: list[tuple[str, str | None, str | None]] = []
    for name, gene in identify(names, table=table).items():
        found = {name: SAME_NAME} if name in features else {}
        for rule in () if found and name.isdecimal() else RULES:  # a probe's number is no Entrez id
            found |= {feature: rule.by for feature in offer.find(rule, name, gene) if feature not in found}
        if not found and (cause := offer.conflict(name, gene, None)):
            ambiguous[name] = cause
        absent = (name, None, "ambiguous" if name in ambiguous else None)
        rows += [(name, feature, by) for feature, by in found.items()] or [absent]
    require_clear(ambiguous, ambiguous if strict else [])
    return pd.DataFrame(rows, columns=COLUMNS)


@dataclass
class _Offer:
    """The offered features, by each rule's keys."""

    genes: Genes
    indexes: dict[Rule, dict[str, list[str]]] = field(default_factory=dict)

    def find(self, rule: Rule, name: str, gene: Gene) -> list[str]:
        if rule not in self.indexes:
            self.indexes[rule] = _index(
                (feature, rule.names(feature, own))
                for feature, own in self.genes.items()
                if rule is SPELLING or (len(own.symbols) > 1) == rule.shared
            )
        hits = list(_hits(self.indexes[rule], rule.names(name, gene)))
        hits = hits[:1] if len(gene.symbols) > 1 else hits  # the first of its genes that is there
        features = dict.fromkeys(feature for hit in hits for feature in hit)
        return [one for one in features if rule is not SPELLING or _may_be_same(name, gene, self.genes[one])]

    def conflict(self, name: str, gene: Gene, features: list[str] | None) -> str | None:
        """Why the features that were found may be wrong, or why others may be right where none was."""
        if features:
            ids = {number for feature in features for number in self.genes[feature].ids}
            others = self.find(OWN_ID, name, gene) if ids and ids.isdisjoint(gene.ids) else []
            if others and len(gene.symbols) == 1 and symbols_and_ids(name)[0] == gene.symbols:  # no probe set
                return f"'{name}' is {listed(features)} by its name, but {listed(others)} by its id."
        elif gene.meanings and any(self.find(rule, name, Gene(gene.meanings)) for rule in RULES[1:]):
            return f"'{name}' is a name of each of {listed(gene.meanings)}."
        elif hit := next(_hits(self._by_meaning, _all_names(name, gene)), None):
            return f"'{hit[0]}' is a name of each of {listed(self.genes[hit[0]].meanings)}."
        return None

    @cached_property
    def _by_meaning(self) -> dict[str, list[str]]:
        return _index((feature, gene.meanings) for feature, gene in self.genes.items())


def _index(names: Iterable[tuple[str, Sequence[str]]]) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for feature, own in names:
        for name in own:
            index.setdefault(gene_key(name), []).append(feature)
    return index


def _hits(index: dict[str, list[str]], names: Sequence[str]) -> Iterator[list[str]]:
    return (index[key] for key in map(gene_key, names) if key in index)


def _label(name: str, gene: Gene) -> str:
    return gene_key(gene.label or name)


def _may_be_same(name: str, ours: Gene, theirs: Gene) -> bool:
    """Two platforms may give one number to unrelated features, while symbols merely change with the years."""
    if not (name.isdecimal() and ours.symbols and theirs.symbols):
        return True
    return not set(map(gene_key, _all_names(name, ours))).isdisjoint(map(gene_key, _all_names(name, theirs)))
