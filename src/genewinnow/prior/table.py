"""A user's table of z-scores: the names of its rows, and the column that serves as the prior."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from genewinnow.data.sources.own_files import existing
from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.formats.gene_ids import IdColumns, plain
from genewinnow.formats.tables.frames import frame_table
from genewinnow.formats.tables.grid import NUMERIC
from genewinnow.formats.tables.numbers import parse_numbers
from genewinnow.formats.tables.reader import find_column, listed, place, read_table

POOLED = "stouffer"
IN_MEMORY = "a data frame"  # what the settings call a table that is no file
Z_HEADING = re.compile(r"(cox|wald|meta|global|pooled)?z(scores?|values?|stat|statistic)?")
P_HEADING = re.compile(r"(adj)?[pq](val|value)?(adj|adjust|adjusted)?|fdr|prz|neglog(10)?p(value)?")
RATIO_HEADING = re.compile(r"hr|or|(hazard|odds)ratio|expcoef")
ENOUGH_TO_TELL = 10  # values, by which to tell what a column holds
LARGEST_USUAL = 50
LEAST_EXPLAINED, LEAST_WEIGHT = 0.95, 0.05  # of a column that pools others, and of each of those

PriorTable: TypeAlias = str | pd.DataFrame | pd.Series


@dataclass(frozen=True)
class ZScores:
    """A row for each row of the table that has a z-score."""

    names: pd.DataFrame  # the columns that may name its gene, the most specific first
    z: pd.Series
    parts: pd.DataFrame  # the columns that `z` pools, if the table has them


def prior_section(given: Any) -> tuple[Any, pd.DataFrame | pd.Series | None]:
    """The config's section for what a Python caller gave, which may be the table alone; and any frame."""
    section = dict(given) if isinstance(given, Mapping) else {"table": given}
    if isinstance(table := section.get("table"), pd.DataFrame | pd.Series):
        return section | {"table": IN_MEMORY}, table
    if not isinstance(table, str | Path | None):
        raise GenewinnowError(
            "The prior's table must be a path, or a DataFrame or Series of z-scores by gene."
        )
    return section | {"table": table and str(table)}, None


def read_z_scores(given: PriorTable, columns: Sequence[str] | None) -> ZScores:
    table = _as_text(given)
    ids = IdColumns(list(table.columns), range(table.shape[1]))
    numbers = _numeric_columns(table.drop(columns=table.columns[ids.columns]))
    wanted = [find_column(table, name, "prior.column") for name in columns or [_only_column(table, numbers)]]
    chosen = pd.DataFrame({name: _z_scores(table[name]) for name in wanted})
    z = stouffer(chosen).dropna()
    parts = chosen if chosen.shape[1] > 1 else _pooled_in(z, wanted[0], numbers.loc[z.index])
    return ZScores(_names(table.drop(columns=wanted), numbers).loc[z.index], z, parts.loc[z.index])


def stouffer(z: pd.DataFrame, weights: pd.Series | float = 1.0) -> pd.Series:
    """Each row's pooled z, over the columns that have one."""
    return (z * weights).sum(axis=1, min_count=1) / np.sqrt((z.notna() * weights**2).sum(axis=1))


def _as_text(given: PriorTable) -> pd.DataFrame:
    if isinstance(given, pd.Series):
        given = given.to_frame("z" if given.name is None else given.name)
    if isinstance(given, pd.DataFrame):
        return frame_table(given, "The prior's table")
    path = existing(given, "prior.table")
    with errors_about("prior.table"):
        table = read_table(path, keep_text=True)
        has_no_header = table.shape[1] == 2 and NUMERIC.fullmatch(table.columns[1])
        return read_table(path, header=False, keep_text=True) if has_no_header else table


def _numbers(column: pd.Series) -> pd.Series:
    """An infinite z, as from a p-value that was rounded to 0, counts as the largest finite one."""
    cells = [cell if isinstance(cell, str) else "" for cell in column.to_numpy()]
    values = parse_numbers(cells, column.attrs.get("decimal"), lambda at: place(column, at))
    largest = np.abs(values[np.isfinite(values)]).max(initial=0)
    return pd.Series(values.clip(-largest, largest), column.index)


def _numeric_columns(table: pd.DataFrame) -> pd.DataFrame:
    found = {}
    for name in table:
        try:
            found[name] = _numbers(table[name])
        except GenewinnowError:
            continue  # it holds text
    return pd.DataFrame(found, table.index).dropna(axis=1, how="all")


def _only_column(table: pd.DataFrame, numbers: pd.DataFrame) -> str:
    for found in (
        [name for name in table if plain(name) == POOLED],
        [name for name in table if Z_HEADING.fullmatch(plain(name))],
        [name for name in numbers if name != table.columns[0]],
        list(table.columns[1:]),
    ):
        if len(found) == 1:
            return found[0]
    if table.shape[1] < 2:
        raise GenewinnowError(
            f"{table.attrs['source']} has one column, and a prior needs genes and their z-scores. A list of "
            "genes belongs in gp.candidates or evaluate.given."
        )
    raise GenewinnowError(
        f"{table.attrs['source']} has no one column that is plainly the z-score. Set prior.column to one of "
        f"these, or to a list of them to pool: {listed(list(numbers.columns) or list(table.columns), 40)}."
    )


def _z_scores(column: pd.Series) -> pd.Series:
    values = _numbers(column)
    if fault := _fault(str(column.name), values.dropna()):
        raise GenewinnowError(
            f"{column.attrs['source']}, column '{column.name}' {fault} Set prior.column to a column of "
            "z-scores, positive where more of the gene is worse."
        )
    return values


def _fault(heading: str, values: pd.Series) -> str | None:
    """A table of harmful genes alone has no negative z either, but neither has it small ones."""
    if not values.any():
        return "is empty, or 0 throughout."
    is_unsigned = values.min() >= 0
    shows = is_unsigned and values.nunique() >= ENOUGH_TO_TELL and values.median() > 0
    if is_unsigned and (P_HEADING.fullmatch(plain(heading)) or (shows and values.max() <= 1)):
        return "holds p-values, which have no direction. A z is sign(log HR) × qnorm(1 - p / 2)."
    if is_unsigned and RATIO_HEADING.fullmatch(plain(heading)):
        return "holds hazard or odds ratios. A z is log HR over its standard error."
    if shows and values.min() < 1:
        return "has no negative value, like hazard ratios or sizes. A z is log HR over its standard error."
    if values.abs().median() > LARGEST_USUAL:
        return f"holds numbers like {values.median():,.0f}, far too large for z-scores."
    return None


def _pooled_in(z: pd.Series, name: str, numbers: pd.DataFrame) -> pd.DataFrame:
    """The table's other columns of which `z` is a weighted sum. One cohort shows better in its own column."""
    others = numbers[[own for own in numbers if own != name and plain(own) != POOLED]]
    others = others.loc[:, others.min() < 0]
    if not 1 < others.shape[1] < len(z) / ENOUGH_TO_TELL:
        return others[[]]
    values, size = others.fillna(0).to_numpy(), np.linalg.norm(z)
    weights, left = nnls(values / np.linalg.norm(values, axis=0), z.to_numpy() / size)
    parts = others.loc[:, weights > LEAST_WEIGHT]
    is_pooled = plain(name) == POOLED or (1 - left**2 > LEAST_EXPLAINED and parts.shape[1] > 1)
    return parts if is_pooled else others[[]]


def _names(table: pd.DataFrame, numbers: pd.DataFrame) -> pd.DataFrame:
    """The first column of text, which may hold probe sets, then those whose headings name a kind of id."""
    table = table.dropna(axis=1, how="all")
    ids = IdColumns(list(table.columns), range(table.shape[1]))
    headed = table.columns[[*ids.symbol, *ids.ensembl, *ids.entrez]]
    text = [name for name in table if name not in numbers]
    names = list(dict.fromkeys([*text[:1], *headed])) or list(table.columns[:1])
    if not names:
        raise GenewinnowError(f"{table.attrs['source']} has no column of genes beside its z-scores. Add one.")
    return table[names]
