"""Build a prior from cohorts: each gene's z-score in each, and their weighted `stouffer`."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from genewinnow.cli.check import read_configs
from genewinnow.cli.cohort_options import SOURCES, add_cohort_options, cohort_keys, with_options
from genewinnow.config.chips import Chips
from genewinnow.config.cohort import Source
from genewinnow.config.genes import Genes
from genewinnow.config.settings import Settings, read_settings
from genewinnow.data.geo.studies import download_study
from genewinnow.data.sources.own_files import study_files
from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.formats.output import atomic
from genewinnow.formats.tables.grid import open_grid
from genewinnow.genes.download import fetch_gene_table
from genewinnow.genes.hgnc import GeneTable
from genewinnow.pipeline.cohort import studies_of
from genewinnow.pipeline.unnamed_config import DEFAULT_CONFIG
from genewinnow.prepare.cohorts.study import read_study
from genewinnow.prepare.preparer import Work
from genewinnow.prior.building import GENE, Tested, pooled, require_free_names, z_of_genes
from genewinnow.prior.table import POOLED


def main(arguments: Sequence[str]) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    has_own = any(vars(options)[name] for name in SOURCES)
    if not (options.configs or has_own):
        parser.error("name a config, or a cohort with --matrix, --clinical, --time and --event")
    stray = [
        name for name, value in vars(options).items() if value and name not in ("configs", "output", "genes")
    ]
    if stray and not has_own:
        parser.error(
            f"--{stray[0].replace('_', '-')} goes with --matrix or the like; a config has its own keys"
        )
    _require_replaceable(options.output)
    configs = [_config(path) for path in options.configs]
    if has_own:
        file = Path(next(filter(None, (vars(options)[name] for name in SOURCES))))
        configs.append((file.name.partition(".")[0], Path(), read_settings({"cohort": cohort_keys(options)})))
    names = [name for own, _, settings in configs for name, _ in _cohorts(own, settings)]
    require_free_names(names)
    for name in (name for name in names if names.count(name) > 1):
        raise GenewinnowError(f"Two cohorts are called {name}. Name each once, or rename a config.")

    table, tested = _gene_table(options.genes, configs), {}
    for number, (own, folder, settings) in enumerate(configs):
        for name, source in _cohorts(own, settings):
            try:
                with chdir(folder), errors_about(f"In the cohort {name}"):
                    tested[name] = _tested(source, settings, table)
            except GenewinnowError as error:
                is_own = number == len(options.configs)
                raise GenewinnowError(with_options(str(error)) if is_own else str(error)) from None
            print(f"{name}: {len(tested[name][0]):,} genes.", flush=True)
    found = pooled(tested)
    for name in names if len(names) > 1 else ():
        if found.loc[found[name].notna(), names].count(axis=1).max() == 1:
            raise GenewinnowError(
                f"The cohort {name} shares no gene with the others: it has names like "
                f"'{found[name].first_valid_index()}'. Give it an `annotation`, or HGNC's table with --genes."
            )
    with atomic(options.output) as partial:
        kinds = options.output.suffixes
        compression = {"method": "gzip", "mtime": 0} if ".gz" in kinds else None
        found.to_csv(
            partial, sep="," if ".csv" in kinds else "\t", lineterminator="\n", compression=compression
        )
    print(
        f"Wrote {len(found):,} genes to {options.output}. For a cohort of other patients, set "
        f"`prior: {{table: {options.output}}}`."
    )
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="genewinnow prior", usage="%(prog)s [CONFIG ...] --output FILE [OPTION ...]", description=__doc__
    )
    add = parser.add_argument
    add("configs", metavar="CONFIG", type=Path, nargs="*", help="with `cohort` or `cohorts`; or its project")
    add("--output", metavar="FILE", type=Path, required=True, help="a new .tsv or .csv, or an earlier prior")
    add("--genes", metavar="FILE", help="HGNC's table, or `none`; by default as the configs' genes.table")
    add_cohort_options(parser, required=False)
    return parser


def _require_replaceable(output: Path) -> None:
    if output.suffix.lower() in (".xlsx", ".xls"):
        raise GenewinnowError(f"The prior is written as text. Name {output.with_suffix('.tsv')} instead.")
    if output.is_dir() or (output.is_file() and output.stat().st_size and not _is_prior(output)):
        raise GenewinnowError(f"{output} exists, and is no earlier prior. Give --output another name.")


def _is_prior(file: Path) -> bool:
    try:
        return open_grid(file).names[:2] == [GENE, POOLED]
    except GenewinnowError:
        return False


def _config(path: Path) -> tuple[str, Path, Settings]:
    """Its name, and where its relative paths start: for one that `init` wrote, in its project."""
    file = path / DEFAULT_CONFIG if path.is_dir() else path
    config, whole = read_configs([file]), file.absolute()
    with errors_about(f"In {file}"):
        settings = read_settings(config)
    if whole.match(str(DEFAULT_CONFIG)):
        return whole.parents[1].resolve().name, whole.parents[1], settings
    return file.stem, Path(), settings


def _cohorts(name: str, settings: Settings) -> Iterator[tuple[str, Source]]:
    yield from (studies_of(settings) or {name: settings.cohort}).items()


def _gene_table(named: str | None, configs: list[tuple[str, Path, Settings]]) -> GeneTable:
    """One for all, so that a gene has one row."""
    _, folder, settings = max(configs, key=lambda config: config[2].gene_table.is_named)
    with chdir(Path() if named else folder):
        genes = Genes(table=named) if named else settings.genes
        return fetch_gene_table(genes.source(is_useful=True), Path(settings.cache))


def _tested(source: Source, settings: Settings, table: GeneTable) -> Tested:
    if source.simulate:
        raise GenewinnowError("It is simulated, and so says nothing of real genes. Leave it out.")
    study_files(source)  # stops at a path that does not exist
    with TemporaryDirectory() as scratch:
        downloads = download_study(source, Path(settings.cache))
        study = read_study(source, downloads, Path(scratch, "cohort"), 1)
        rules = Chips(
            matrix=settings.chips.matrix, counts=settings.chips.counts
        )  # chips get an RMA of their own
        return z_of_genes(study, study.annotation, table, Work(Path(scratch, "work")), rules)
