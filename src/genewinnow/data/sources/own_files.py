"""The user's own files that a config names: a missing one is told at once, and a changed one read again."""

import re
from pathlib import Path

from genewinnow.config.chips import ReferenceRules
from genewinnow.config.cohort import Source
from genewinnow.data.sources.chip_files import list_chips
from genewinnow.errors import GenewinnowError
from genewinnow.formats.gene_sets import split_address


def existing(name: str, setting: str) -> Path:
    path = Path(name).expanduser()
    if not path.exists():
        raise GenewinnowError(
            f"{setting}: {path} does not exist. Check its spelling; a relative path starts at {Path.cwd()}."
        )
    if re.search(r"<\w+>|[{}]", name):
        raise GenewinnowError(
            f"{setting}: Snakemake reads braces and angle brackets as placeholders. Rename {path}."
        )
    return path


def cohort_files(cohort: Source) -> list[Path]:
    cohort.require_one()
    named = {
        key: existing(name, f"cohort.{key}")
        for key in ("clinical", "matrix", "counts", "cbioportal", "chips")
        if (name := getattr(cohort, key))
    }
    chips = [file for _, file in list_chips(named["chips"])] if cohort.chips else []
    counts = sorted(filter(Path.is_file, named["counts"].rglob("[!.]*"))) if cohort.counts else []
    study = sorted(filter(Path.is_file, named["cbioportal"].rglob("[!.]*"))) if cohort.cbioportal else []
    files = [path for path in named.values() if not path.is_dir()]
    return [*files, *exclusion_files(cohort).values(), *chips, *counts, *study]


def exclusion_files(cohort: Source) -> dict[str, Path]:
    """The entries of cohort.exclude that are files of names. A chip may go by the name of its own file."""
    return {
        name: existing(name, "cohort.exclude")
        for name in cohort.exclude
        if Path(name).expanduser().is_file() and not re.search(r"(?i)\.cel(\.gz)?$", name)
    }


def study_files(cohort: Source) -> list[Path]:
    """With those that name its genes and lay out its chips, if they are local and exist."""
    genes = cohort.annotation or []
    names = [*genes.values()] if isinstance(genes, dict) else [genes] if isinstance(genes, str) else [*genes]
    names += [layout if isinstance(layout, str) else layout.url for layout in cohort.layouts.values()]
    return [*cohort_files(cohort), *(path for name in names if (path := Path(name).expanduser()).is_file())]


def needs_downloads(study: Source) -> bool:
    return bool(study.geo or study.annotation or study.layouts)


def reference_files(rules: ReferenceRules) -> list[Path]:
    if rules.saved and (rules.chips or rules.geo):
        raise GenewinnowError("chips.reference.saved excludes chips.reference.chips and .geo. Remove one.")
    if rules.saved:
        return [existing(rules.saved, "chips.reference.saved")]
    return [
        file for name in rules.chips or [] for _, file in list_chips(existing(name, "chips.reference.chips"))
    ]


def gene_set_file(address: str, setting: str) -> Path:
    """Of a list of genes, or of `sets.gmt:NAME`."""
    return existing(split_address(address)[0], setting)


def given_file(name: str, address: str) -> Path:
    """Of an entry in evaluate.given that is neither a list nor a formula."""
    if "/" not in address and not Path(split_address(address)[0]).exists():
        raise GenewinnowError(
            f"evaluate.given.{name}: there is no file '{split_address(address)[0]}' in {Path.cwd()}. A list "
            'of genes is written as [MKI67, AURKA], and a formula as "[MKI67] - 7.2".'
        )
    return gene_set_file(address, f"evaluate.given.{name}")
