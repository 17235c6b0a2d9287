"""The columns of a matrix or an annotation that give a row's gene by another name."""

import re
from collections.abc import Iterable, Sequence

ENTREZ = "GeneID:"  # NCBI's own prefix. It tells an Entrez id from a probe's number
NO_NAME = re.compile(r"|\?|-+|\.|NA|N/A|NaN|null|None", re.IGNORECASE)
SYMBOL_COLUMNS = ("genesymbol", "symbol", "hgncsymbol", "hugosymbol", "gene", "genename", "externalgenename")
_ENTREZ_COLUMN = re.compile(r"(entrez|ncbi)(gene)?(ids?)?|geneid")
_ENSEMBL_COLUMN = re.compile(r"ensembl(gene)?(ids?)?|genestableid|geneid")


def plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


class IdColumns:
    """Reads a row's symbol, Entrez ids and Ensembl ids, and joins them as in `TP53|GeneID:7157`."""

    def __init__(self, headings: Sequence[str], among: Iterable[int], with_symbol: bool = True) -> None:
        names = {at: plain(headings[at]) for at in among}
        self.symbol = [at for name in SYMBOL_COLUMNS for at in names if names[at] == name][:with_symbol]
        self.entrez = [at for at, name in names.items() if _ENTREZ_COLUMN.fullmatch(name)]
        self.ensembl = [at for at, name in names.items() if _ENSEMBL_COLUMN.fullmatch(name)]
        self.columns = sorted({*self.symbol, *self.entrez, *self.ensembl})

    def read(self, cells: Sequence[str]) -> str:
        def text(columns: list[int]) -> str:
            return " ".join(cells[at] for at in columns if at < len(cells)).strip()

        symbol = text(self.symbol)
        numbers = re.findall(r"(?<![\w.-])([1-9]\d*)(?:\.0)?(?![\w.])", text(self.entrez))
        return "|".join(
            [
                *([] if NO_NAME.fullmatch(symbol) or not re.search("[A-Za-z]", symbol) else [symbol]),
                *(ENTREZ + number for number in numbers),
                *re.findall(r"ENS[A-Z]*G\d{11}(?![\d.]*_PAR_Y)", text(self.ensembl)),
            ]
        )
