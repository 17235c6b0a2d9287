"""`genewinnow init`: a project folder with a commented config, and a proposal for its columns."""

import argparse
import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import jinja2
import pandas as pd

from genewinnow.cli.project.limits import fitting_horizon, fitting_limit
from genewinnow.cli.project.proposal import Proposal, describe, propose
from genewinnow.config.cohort import SOURCES, Source
from genewinnow.config.settings import read_settings
from genewinnow.data.clinical.table import patient_ids, read_clinical
from genewinnow.data.geo.acquire import (
    count_tables,
    fetch_description,
    lacks_values,
    read_series,
    require_values,
)
from genewinnow.data.geo.download import is_url
from genewinnow.data.geo.patients import join_series, series_tables
from genewinnow.data.geo.series import cel_name
from genewinnow.data.overview import overview
from genewinnow.data.samples.patients import Patients, choose_samples, with_outcome
from genewinnow.data.sources.own_files import cohort_files
from genewinnow.data.sources.reader import own_series_matrix, read_given
from genewinnow.errors import GenewinnowError
from genewinnow.formats.geo.soft import Series
from genewinnow.formats.output import write_text
from genewinnow.formats.tables.reader import listed, mask_missing
from genewinnow.memory import OutOfMemoryError, plain_memory_errors
from genewinnow.paths import PACKAGE, ROOT

PATH_KEYS = ("mirror", "chips", "matrix", "counts", "cbioportal", "clinical")

Joiner = Callable[[Source], Patients]


def main(arguments: Sequence[str]) -> int:
    options = _parse(arguments)
    folder, config = options.folder, options.folder / "config" / "config.yaml"
    if config.exists() and not options.force:
        raise GenewinnowError(f"{config} exists. Name another folder, or add --force to replace it.")
    source = {key: value for key in ("geo", *PATH_KEYS) if (value := getattr(options, key))}
    settings = read_settings({"cohort": source})
    proposal, join = _look(settings.cohort, folder / settings.cache)
    years = _try_out(proposal, join, source) if join else {}
    if proposal.columns:
        print("Proposed:")
        mapping = proposal.columns | proposal.settings | {"clinical": ", ".join(proposal.clinical) or "none"}
        print("".join(f"  {role}: {name}\n" for role, name in mapping.items()))

    source |= {key: _seen_from(folder, source[key]) for key in PATH_KEYS if key in source}
    write_text(_config_text(source, proposal, years), config)
    guide = ROOT / "config" / "README.md"
    if guide.exists() and not config.with_name(guide.name).exists():
        write_text(guide.read_text(encoding="utf-8"), config.with_name(guide.name))
    print(*proposal.notes, *(f"CHECK: {question}" for question in proposal.questions), sep="\n")
    print(f"Wrote {config}. Read it, then run `genewinnow check` in {folder.resolve()}.")
    return 0


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="genewinnow init", description=__doc__)
    parser.add_argument(
        "words",
        nargs="*",
        metavar="FOLDER | ACCESSION | TABLE",
        help="the project's folder (by default this one), and a GEO series or a clinical table",
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--geo", metavar="ACCESSION", help="a GEO series; only its description is fetched")
    source.add_argument(
        "--chips", metavar="PATH", help="a folder of CEL files, or a table of sample and file"
    )
    source.add_argument("--matrix", metavar="FILE", help="an expression matrix, or a GEO series matrix")
    source.add_argument("--counts", metavar="PATH", help="RNA-seq counts: a table, or a folder of files")
    source.add_argument("--cbioportal", metavar="PATH", help="a cBioPortal study: its folder or .tar.gz")
    parser.add_argument("--clinical", metavar="TABLE", help="the clinical table")
    parser.add_argument("--mirror", help="a folder or server with GEO's tree, in place of NCBI")
    parser.add_argument("--force", action="store_true", help="replace an existing config")
    options = parser.parse_intermixed_args(arguments)
    options.folder = None
    for word in options.words:
        is_table = Path(word).is_file() or re.search(r"\.(csv|tsv|txt|xlsx|gz)$", word, re.IGNORECASE)
        key = "geo" if re.fullmatch(r"GSE\d+", word, re.IGNORECASE) else "clinical" if is_table else "folder"
        if getattr(options, key) or (key == "geo" and any(getattr(options, name, None) for name in SOURCES)):
            parser.error(f"'{word}' is one {'source' if key == 'geo' else key} too many")
        setattr(options, key, word)
    options.folder, options.geo = Path(options.folder or "."), options.geo and options.geo.upper()
    return options


def _look(cohort: Source, cache: Path) -> tuple[Proposal, Joiner | None]:
    """A proposal for the clinical table, and a way to try it out on the samples."""
    has_data = any(getattr(cohort, name) for name in SOURCES)
    if has_data:
        cohort_files(cohort)  # stops at a path that does not exist
    own = [read_clinical(cohort.clinical)] if cohort.clinical else []
    if path := fetch_description(cohort, cache) if cohort.geo else own_series_matrix(cohort):
        series = read_series(path, cohort)
        proposal = _best_proposal(own or series_tables(series))
        _offer_counts(proposal, series, cohort)
        return proposal, partial(join_series, series)
    if not has_data:
        return _best_proposal(own), partial(_table_alone, own[0]) if own else None
    try:
        with plain_memory_errors():
            given = read_given(cohort)
    except GenewinnowError as error:
        if not own or isinstance(error, OutOfMemoryError):
            raise
        proposal = _best_proposal(own)  # a setting may yet mend it
        proposal.questions.append(str(error))
        return proposal, partial(_table_alone, own[0])
    proposal = _best_proposal([] if given.table is None else [given.table], given.names)
    proposal.columns |= given.roles
    return proposal, given.patients


def _best_proposal(tables: list[pd.DataFrame], names: Sequence[str] = ()) -> Proposal:
    for table in tables:
        filled = [name for name in table if mask_missing(table[name]).count()]
        empty = f", beside {empty} empty ones" if (empty := table.shape[1] - len(filled)) else ""
        print(f"{table.attrs['source']} has {len(table):,} rows and these columns{empty}:")
        print("".join(f"  {name}: {describe(table[name])}\n" for name in filled))
    proposals = (propose(table, names) for table in tables)
    return max(proposals, key=lambda own: ("time" in own.columns, len(own.columns)), default=Proposal())


def _offer_counts(proposal: Proposal, series: Series, cohort: Source) -> None:
    if cohort.geo and lacks_values(series) and (counts := count_tables(series)):
        proposal.settings["supplement"] = counts[0]
        others = f" Others: {listed(counts[1:])}." * (len(counts) > 1)
        proposal.questions.append(
            f"The series matrix is empty. Is {counts[0]} its table of raw counts?{others}"
        )
    elif not any(map(cel_name, series.samples, series.samples.values())):
        try:
            require_values(series, cohort)
        except GenewinnowError as error:
            proposal.questions.append(str(error))


def _table_alone(table: pd.DataFrame, cohort: Source) -> Patients:
    return choose_samples(table, {name: name for name in patient_ids(table, cohort).dropna()}, cohort)


def _try_out(proposal: Proposal, join: Joiner, source: dict[str, str]) -> dict[str, float]:
    """Adds to the proposal what is understood with it. Returns the limit and horizon that fit."""
    try:
        patients = join(Source.model_validate(source | proposal.settings | {"columns": proposal.columns}))
    except GenewinnowError as error:
        proposal.questions.append(str(error))
        return {}
    proposal.questions += patients.remarks.errors + patients.remarks.warnings
    if not (clinical := patients.clinical):
        return {}
    samples = patients.samples.values()
    for name in [name for name in proposal.clinical if name in clinical.faults]:
        proposal.clinical.remove(name)
        proposal.questions.append(f"{clinical.faults[name]} Then add the column to evaluate.clinical.")
    proposal.notes[:0] = overview(clinical.table, samples, patients.left_out, clinical.class_names)
    known = with_outcome(clinical.table, samples)
    if "time" not in known or known.empty:
        return {}
    time, event = known["time"], known["event"].astype(float)
    return {"limit": fitting_limit(time, event), "horizon": fitting_horizon(time, event)}


def _seen_from(folder: Path, address: str) -> str:
    """Relative for what lies in the project, so that the project can move."""
    if is_url(address) or address.startswith("file://"):
        return address
    path, root = Path(address).expanduser().resolve(), folder.resolve()
    return str(path.relative_to(root) if path.is_relative_to(root) else path)


def _config_text(source: dict[str, str], proposal: Proposal, years: dict[str, float]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PACKAGE / "cli/project"), trim_blocks=True, keep_trailing_newline=True
    )
    templates.filters["quoted"] = lambda value: json.dumps(value, ensure_ascii=False)  # JSON is YAML too
    templates.filters["comment"] = lambda text: "".join(filter(str.isprintable, " ".join(text.split())))
    return templates.get_template("config.yaml.j2").render(source=source, proposal=proposal, years=years)
