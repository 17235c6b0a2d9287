"""What the names along a matrix's sides mean."""

import re
from collections.abc import Iterable, Sequence

from genewinnow.formats.ids import barcode, r_key

ENSEMBL_VERSION = re.compile(r"^(ENS[A-Z]*\d{11})\.\d+")
# The tallies of HTSeq, STAR and featureCounts. R puts an X before an underscore.
NOT_A_GENE = re.compile(
    r"X?__[a-z][A-Za-z_]+|N_(unmapped|multimapping|noFeature|ambiguous)|Unassigned_\w+"
    r"|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique",
    re.IGNORECASE,
)
# Matched against a name's words in lower case, each followed by a space.
_ANNOTATION = re.compile(
    r"((entrez|ncbi|ensembl|hgnc|hugo|refseq|gene|transcript|tx|probe|probeset|array|address|locus|tax|exon"
    r"|effective|eff|merged|external|chrom|chromosome|chr|seq|seqnames|unigene|cytoband|position|pos) ?)*"
    r"(ids?|names?|symbols?|length|len|width|size|start|end|stop|strand|(bio)?type|description|gc( content)?"
    r"|accession|index|version|number|coordinates"
    r"|remarks?|comments?|notes?|annotation|gweight|gi|percent gc)?"
    r" ?((in )?(bp|kb|s|pos|position) )?|(mean|median|sd|cv|variance|unnamed \d+) "
)
_STATISTIC = re.compile(
    r"(.* )?(detection( ?p ?val\w*)?|p ?val(ue)?s?|bead stderr|avg nbeads|narrays|array stdev|m(in|ax) signal"
    r"|abs call)( .*)? |.*detection ?p ?val.*"
    r"|(base ?mean|ave ?expr|log2? ?(fc|fold ?change|cpm)|padj|fdr|lfcse) "
)
_ALIGNMENT = re.compile(r".*\.(bam|sam|cram)", re.IGNORECASE)
_ENDINGS = re.compile(
    r"([._-]?(Aligned|ReadsPerGene)|[._-](sortedByCoord|out|sorted|sort|markdup|dedup|bam|sam|cram|gz|bz2|xz|zst"
    r"|txt|tsv|csv|tab|xlsx|counts?|htseq|quant|genes?|isoforms|sf|results|abundance|featurecounts|salmon|star))+$",
    re.IGNORECASE,
)
_SIGNAL = re.compile(r"\s*[._:-]\s*AVG_Signal$|^AVG_Signal[._-]", re.IGNORECASE)


def unversioned(gene: str) -> str:
    found = "." in gene and ENSEMBL_VERSION.match(gene)
    return found[1] + gene[found.end() :] if found else gene


def is_annotation(name: str) -> bool:
    """Whether a name among the samples' is that of a gene's id, place or length, or of a statistic."""
    words = "".join(f"{word} " for word in re.findall(r"[^\W_]+", name.casefold()))
    if _STATISTIC.fullmatch(words):
        return True
    return len(words) < 40 and bool(words and _ANNOTATION.fullmatch(words))


def id_key(name: str) -> str:
    """What a sample's id and the name of its CEL file have in common."""
    return name.casefold().removesuffix(".gz").removesuffix(".cel")


def rough_keys(names: Iterable[str]) -> set[str]:
    return set(map(rough_key, names))


def rough_key(name: str) -> str:
    """The same for all spellings of a patient's id: good for telling samples from genes, not for joining."""
    key = code.patient.casefold() if (code := barcode(name)) else r_key(name)
    accession = re.match(r"gsm\d+", key)
    return re.sub(r"\W", "", accession[0] if accession else key).lstrip("0") or key


def sample_names(headings: Sequence[str], ids: Iterable[str]) -> list[str]:
    """Without what programs add: featureCounts' paths of BAM files, and Illumina's AVG_Signal."""
    if all(map(_ALIGNMENT.fullmatch, headings)):
        return names_of_files(headings, ids)
    return best_spelling([[_SIGNAL.sub("", name) for name in headings], list(headings)], ids)


def names_of_files(paths: Sequence[str], ids: Iterable[str]) -> list[str]:
    """The files' stems, or their folders' names if those tell them apart or fit the ids better."""
    parts = [["", "", *re.split(r"[/\\]", path)] for path in paths]
    bare = [[_ENDINGS.sub("", part[-depth]) for part in parts] for depth in (1, 2, 3)]
    whole = [[part[-depth] for part in parts] for depth in (1, 2)]
    stems = [name.removesuffix(".gz").rpartition(".")[0] for name in whole[0]]
    pieces = [
        [re.split(mark, name)[at] for name in bare[0]] for mark, at in ((r"\.", 0), ("[._]", 0), (r"\.", -1))
    ]
    if all(_ENDINGS.fullmatch(f".{name}") for name in bare[0]):  # quant.sf names no sample
        bare[0], bare[1] = bare[1], bare[0]
    return best_spelling([*bare, stems, *whole, *pieces, list(paths)], ids)


def best_spelling(spellings: Sequence[list[str]], ids: Iterable[str]) -> list[str]:
    """Of those that keep the samples apart, the first that fits the most ids."""
    wanted = rough_keys(ids)
    distinct = [names for names in spellings if all(names) and len(set(names)) == len(names)]
    if len(set(map(tuple, distinct))) == 1:
        return distinct[0]
    return max(distinct or spellings[:1], key=lambda names: len(wanted & rough_keys(names)))
