"""Names the features: each probe's set, number and kind from a layout, and each probe set's gene."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from genewinnow.data.cohort import Cohort
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.formats.affymetrix.cdf import read_cdf
from genewinnow.formats.annotation import read_annotation
from genewinnow.formats.tables.text import require_file
from genewinnow.genes.identity import identify
from genewinnow.genes.spelling import gene_key
from genewinnow.prepare.chips.frozen_rma import read_probe_sets
from genewinnow.prepare.chips.sources import shapes

log = logging.getLogger("genewinnow")

COLUMNS = ["feature", "probe_set", "probe_number", "probe_type", "gene", "ids"]
FEW_NAMED = 1 / 3  # a platform's own annotation names well over half


@contextmanager
def only_warn(consequence: str) -> Iterator[None]:
    """Names are a convenience, so their lack never stops a run."""
    try:
        yield
    except (GenewinnowError, OSError) as error:
        log.warning("%s %s", consequence, error)


def annotate(cohort: Cohort, sources: Mapping[str, Any], probe_sets: bool = False) -> pd.DataFrame:
    """`sources` is what `fetch_sources` found. Only features of which something is known get a row."""
    if cohort.studies:
        genes = next(iter(cohort.studies.values())).genes.drop_duplicates("gene")
        return genes.assign(feature=genes["gene"]).reindex(columns=COLUMNS)
    if isinstance(cohort.measurements, FeatureMatrix):
        return annotate_matrix(pd.Series(cohort.measurements.features), sources, cohort.measurements.ids)
    return (annotate_probe_sets if probe_sets else annotate_probes)(shapes(cohort.chips), sources)


def annotate_probes(sizes: Mapping[str, tuple[int, int]], sources: Mapping[str, Any]) -> pd.DataFrame:
    """`sizes` holds each chip type's rows and columns."""
    tables = []
    for chip_type, (rows, columns) in sizes.items():
        if chip_type not in sources["layouts"]:
            continue
        with only_warn(f"The {chip_type} probes are known only by their places."):
            layout = read_cdf(sources["layouts"][chip_type], columns, rows).drop_duplicates(["x", "y"])
            layout["feature"] = f"{chip_type}:" + layout["x"].astype(str) + ":" + layout["y"].astype(str)
            layout[["gene", "ids"]] = _genes_of(layout["probe_set"], sources["genes"][chip_type])
            tables.append(layout[COLUMNS])
    return pd.concat(tables) if tables else pd.DataFrame(columns=COLUMNS)


def annotate_probe_sets(sizes: Mapping[str, tuple[int, int]], sources: Mapping[str, Any]) -> pd.DataFrame:
    tables = []
    with only_warn("The probe sets' genes stay unnamed."):
        for chip_type, probes in read_probe_sets(sources["layouts"], sizes).items():
            sets = probes.drop_duplicates("feature").sort_values("feature")
            tables.append(sets.assign(**_genes_of(sets["probe_set"], sources["genes"][chip_type])))
    return (pd.concat(tables).dropna(subset="gene") if tables else pd.DataFrame()).reindex(columns=COLUMNS)


def annotate_matrix(
    features: pd.Series, sources: Mapping[str, Any], own_ids: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """`own_ids` are the matrix's own columns of symbols and ids, which fill in what the files leave."""
    names = features.str.replace(r"#\d+$", "", regex=True)  # the mark of a second platform's probe set
    table = _genes_of(names, sources["genes"]["matrix"]).assign(feature=features, probe_set=names)
    if own_ids:
        genes = identify(features, table, None, own_ids)
        symbols = features.map(lambda name: " /// ".join(genes[name].symbols) or None)
        table["gene"] = table["gene"].where(table["gene"].notna(), symbols)
        table["ids"] = features.map(lambda name: "|".join(genes[name].ids) or None)
    return table.dropna(subset=["gene", "ids"], how="all").reindex(columns=COLUMNS)


def read_names(features: pd.Index, file: Path) -> pd.DataFrame:
    """The annotation of a new matrix. Unlike a training cohort's, its scores rest on it."""
    require_file(file)
    if (table := annotate_matrix(pd.Series(features), {"genes": {"matrix": [file]}})).empty:
        raise GenewinnowError(f"{file} names none of the features, such as '{features[0]}'. Is it theirs?")
    return table


def coverage_warning(annotation: pd.DataFrame, features: int) -> str | None:
    """A sentence if the annotation names genes, but for few of the `features`, or of a layout's probes."""
    has_probes = annotation["probe_type"].notna().any()
    return _few_named(annotation["gene"].count(), len(annotation) if has_probes else features)


def _few_named(named: int, features: int) -> str | None:
    if not 0 < named < FEW_NAMED * features:
        return None
    return (
        f"The annotation names a gene for only {named:,} of {features:,} features ({named / features:.1%}). "
        "Check that cohort.annotation uses the ids of the matrix or the layout. If it does not, these few "
        "matched by chance, and their genes are wrong."
    )


def _genes_of(probe_sets: pd.Series, files: Sequence[str]) -> pd.DataFrame:
    """The columns gene and ids."""
    genes: dict[str, str] = {}
    ids: dict[str, str] = {}
    keys = {name: gene_key(name.partition("|")[0]) for name in probe_sets.unique()} if files else {}
    wanted = set(keys.values())
    for file in files:
        with only_warn("Some genes stay unnamed."):
            read = read_annotation(Path(file), lambda name: gene_key(name) in wanted)
            genes, ids = read.genes | genes, read.ids | ids

    def looked_up(known: dict[str, str]) -> pd.Series:
        by_key = {gene_key(name): text for name, text in known.items()}  # as for another Ensembl release
        return probe_sets.map({name: known.get(name) or by_key.get(key) for name, key in keys.items()})

    found = looked_up(genes)
    log.info("%d of %d features have a gene", found.notna().sum(), len(found))
    if genes and found.isna().all():
        log.warning(
            "No probe set, such as '%s', is in %s. Is that the annotation of this platform?",
            probe_sets.iloc[0],
            ", ".join(map(str, files)),
        )
    if warning := _few_named(found.count(), len(found)):
        log.warning("%s", warning)
    return pd.DataFrame({"gene": found, "ids": looked_up(ids)}, dtype=object)
