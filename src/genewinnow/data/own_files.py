"""The user's own files that a config names: a missing one is told at once, and a changed one read again."""

import re
from pathlib import Path

from genewinnow.config.chips import ReferenceRules
from genewinnow.config.cohort import Source
from genewinnow.data.chip_files import list_chips
from genewinnow.errors import GenewinnowError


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
    return [*(path for path in named.values() if not path.is_dir()), *chips, *counts, *study]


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
