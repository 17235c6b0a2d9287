"""What a name says of its gene, with no table to look it up in."""

import re
from functools import lru_cache

from genewinnow.formats.gene_ids import ENTREZ, NO_NAME
from genewinnow.formats.names import unversioned

SEVERAL_GENES = re.compile(r"\s*///\s*|\.{5}")  # R writes A /// B as A.....B
NO_LETTER = re.compile(r"\W")
GENE_ID = re.compile(rf"ENS[A-Z]*G\d{{11}}|{ENTREZ}\d+")
TRANSCRIPT = re.compile(r"ENS[A-Z]*T\d{11}|[NX][MR]_\d+|uc\d{3}[a-z]{3}\.\d", re.IGNORECASE)
SUFFIXED = re.compile(r"^([NX][MR]_\d+)\.\d+$|^(\d+)\.0$")  # RefSeq's version; an id that was a float
GENCODE_SYMBOL = 5  # its place in TRANSCRIPT|GENE|HAVANA|HAVANA|TP53-201|TP53|LENGTH|TYPE|


@lru_cache(maxsize=1 << 18)
def gene_key(name: str) -> str:
    """One spelling, whatever the letter case, the accession's version and what R made of the name."""
    if not (key := unversioned(name.strip().upper())).isalnum():
        key = NO_LETTER.sub(".", found[1] or found[2] if (found := SUFFIXED.match(key)) else key)
    return key[1:] if key[:1] == "X" and key[1:2].isdecimal() else key


def keys_in(text: str) -> list[str]:
    """The keys of the text, and of all that `symbols_and_ids` may find in it."""
    if text.isalnum() and text[0].isalpha() and text[0] not in "Xx" and text.isascii():  # most symbols
        return [text.upper()]
    if "|" in text or "///" in text or "....." in text:
        parts = (part for gene in SEVERAL_GENES.split(text) for part in gene.split("|"))
        return [gene_key(text), *(key for part in parts for key in keys_in(part))]
    return [key, gene_key(ENTREZ + key)] if (key := gene_key(text)).isdecimal() else [key]


@lru_cache(maxsize=1 << 18)
def symbols_and_ids(name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Of `TP53`, `TP53|7157`, `?|100130426`, `ENSG00000141510.17` or `DDR1 /// MIR4640`."""
    symbols, ids = [], []
    for gene in SEVERAL_GENES.split(name):
        parts = [part.strip() for part in gene.split("|")]
        if len(parts) > GENCODE_SYMBOL and TRANSCRIPT.match(parts[0]):
            parts = [parts[1], parts[GENCODE_SYMBOL]]
        words = []
        for part in parts:
            if (key := gene_key(part)).isdecimal():
                ids.append(ENTREZ + key)
            elif found := GENE_ID.fullmatch(key) or GENE_ID.fullmatch(part):
                ids.append(found[0])
            elif not NO_NAME.fullmatch(part) and not TRANSCRIPT.match(part):
                words.append(part)
        symbols += words[:1]
    return tuple(dict.fromkeys(symbols)), tuple(dict.fromkeys(ids))
