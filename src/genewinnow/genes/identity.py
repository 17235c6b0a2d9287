"""All that is known of each feature's gene: from its name, its file, an annotation and HGNC's table."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from genewinnow.formats.gene_ids import ENTREZ
from genewinnow.genes.hgnc import GeneTable
from genewinnow.genes.spelling import gene_key, symbols_and_ids


@dataclass(frozen=True, slots=True)
class Gene:
    symbols: tuple[str, ...] = ()  # as the data have them; several for a probe set of several genes
    ids: tuple[str, ...] = ()  # Entrez and Ensembl, as the data have them
    synonyms: tuple[str, ...] = ()  # HGNC's approved symbol, then all names and ids that mean it alone
    meanings: tuple[str, ...] = ()  # the genes that HGNC knows by its symbol, if there are several

    @property
    def label(self) -> str | None:
        """The same for the features of one gene in one file."""
        return " /// ".join(self.symbols) or next(iter(self.synonyms + self.ids), None)

    def looked_up(self, table: GeneTable) -> "Gene":
        """A symbol goes before an id, which serves where HGNC has no gene of that symbol, or several."""
        by_id, genes, meanings = table.meanings(self.ids), list[str](), list[str]()
        for symbol in self.symbols:
            found = table.meanings([symbol])
            found = [gene for gene in found if gene in by_id] or found
            (genes if len(found) == 1 else meanings).extend(found)
        if not genes and len(by_id) == 1:
            genes, meanings = by_id, []
        if not genes and not meanings:
            return self
        synonyms = [name for gene in genes for name in table.synonyms(gene)]
        return Gene(self.symbols, self.ids, tuple(dict.fromkeys([*synonyms, *self.synonyms])), (*meanings,))


Genes = Mapping[str, Gene]  # by feature


def identify(
    features: Iterable[str],
    annotation: pd.DataFrame | None = None,
    table: GeneTable | None = None,
    own_ids: Mapping[str, str] | None = None,
    only: Collection[str] | None = None,
) -> dict[str, Gene]:
    """`annotation` has the columns feature, gene and perhaps ids. `own_ids` are a matrix's `ids`.

    `only` spares the work for the other features, which still tell what kind of name they all have.
    """
    names, own_ids = list(features), own_ids or {}
    symbols, ids = (_column(annotation, name) for name in ("gene", "ids"))
    are_entrez = _are_entrez(list(filter(str.isdecimal, names)), symbols)
    genes = {}
    for name in names if only is None else only:
        own = "" if name.isdecimal() and not are_entrez else name
        texts = (symbols.get(name, ""), own_ids.get(name, ""), own, ids.get(name, ""))
        found = [symbols_and_ids(text) for text in texts if text]
        genes[name] = Gene(
            next((words for words, _ in found if words), ()),
            tuple(dict.fromkeys(number for _, numbers in found for number in numbers)),
        )
    return looked_up(genes, table)


def looked_up(genes: Genes, table: GeneTable | None) -> dict[str, Gene]:
    if table is None or not table.entries:
        return dict(genes)
    found = {gene: gene.looked_up(table) for gene in set(genes.values())}
    return {name: found[gene] for name, gene in genes.items()}


def distinct_genes(genes: Genes) -> dict[str, Gene]:
    """Each gene that the features measure, by its symbol as it is first spelt, or else its id."""
    found: dict[str, tuple[str, Gene]] = {}
    for feature, gene in sorted(genes.items(), key=lambda pair: len(pair[1].symbols) > 1):
        parts = [Gene((symbol,)) for symbol in gene.symbols] if len(gene.symbols) > 1 else [gene]
        for part in parts:
            name = (part.label or feature).removeprefix(ENTREZ)
            found.setdefault(gene_key(name), (name, part))
    return dict(found.values())


def _column(annotation: pd.DataFrame | None, name: str) -> dict[str, str]:
    if annotation is None or name not in annotation:
        return {}
    known = annotation.dropna(subset=name)
    return dict(zip(known["feature"], known[name].astype(str), strict=True))


def _are_entrez(numbers: list[str], annotated: Mapping[str, str]) -> bool:
    """Not if they count the rows, or if an annotation explains them: they may be a platform's own then."""
    counts_rows = len(numbers) > 2 and max(map(int, numbers)) < 2 * len(numbers)
    return not counts_rows and annotated.keys().isdisjoint(numbers)
