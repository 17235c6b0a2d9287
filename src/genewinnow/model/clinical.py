"""The clinical part of the model `combined`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genewinnow.data.samples.matching import clinical_names
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.quantities import is_quantity, to_quantities
from genewinnow.formats.tables.reader import listed, mask_missing, matching_columns
from genewinnow.model.curve import Scale
from genewinnow.prepare.covariates import Encoder
from genewinnow.prepare.soundness import category_key, say

FAR_OFF = 15  # standard deviations: a number in another unit, or a typing error


@dataclass(frozen=True)
class ClinicalPart:
    """A regression on the clinical terms and the scaled score of the genes."""

    encoder: Encoder
    weights: tuple[float, ...]  # of the encoder's terms
    gene_weight: float
    gene_scale: Scale

    def limits(self, name: str) -> tuple[float, float]:
        """Of a column of numbers."""
        term = next(term for term in self.encoder.terms if term.column == name)
        return term.mean - FAR_OFF * term.sd, term.mean + FAR_OFF * term.sd

    def read(self, table: pd.DataFrame, impute: bool = False) -> tuple[pd.DataFrame, list[str]]:
        """New patients' columns, from a table of text; and for each row, why it can have no score."""
        columns, faults = {}, [""] * len(table)
        for name in reversed(self.encoder.fills):
            cells = mask_missing(table[self._column(table, name)])
            if (known := self.encoder.categories.get(name)) is None:
                values = _numbers(cells)
                columns[name], wrong = values.where(values.between(*self.limits(name))), "value"
            else:
                spelt = {category_key(value): value for value in known}
                columns[name], wrong = cells.map(category_key, na_action="ignore").map(spelt), "category"
            for row in np.flatnonzero(columns[name].isna()):
                if pd.notna(cell := cells.iloc[row]):
                    faults[row] = say(wrong, name, cell, ", ".join(known or ()))
                elif not impute:
                    faults[row] = say("gaps", name)
        return pd.DataFrame(columns, table.index), faults

    def of_samples(self, table: pd.DataFrame, samples: pd.Index) -> tuple[pd.DataFrame, list[str]]:
        """As `read`, by sample. The ids are in the first of the columns that name the most samples."""
        found = {
            name: clinical_names(list(samples), table[name].dropna().unique().tolist()) for name in table
        }
        ids = max(found, key=lambda name: len(found[name]))
        if not found[ids]:
            raise GenewinnowError(
                f"{_source(table)} has no column with the samples' ids, such as {listed(list(samples), 3)}."
            )
        columns, faults = self.read(table := table[table[ids].isin(found[ids].values())])
        rows = columns.assign(**{"\t": faults}).set_axis(table[ids])
        rows = rows[~rows.reset_index(names="\tid").duplicated().to_numpy()]
        rows.loc[rows.index.duplicated(keep=False), "\t"] = "Its rows in the clinical table disagree."
        rows = rows[~rows.index.duplicated()].reindex(samples.map(found[ids])).set_axis(samples)
        return rows.drop(columns="\t"), rows["\t"].fillna("The clinical table has no row for it.").tolist()

    def score(self, gene_score: np.ndarray, clinical: pd.DataFrame) -> np.ndarray:
        terms = self.encoder.transform(clinical).to_numpy().T
        # Summed term by term, so that no sample's score depends on the others or on the BLAS.
        parts = (weight * term for weight, term in zip(self.weights, terms, strict=True))
        return sum(parts, self.gene_weight * self.gene_scale(gene_score))

    def in_own_units(self, weights: Sequence[float]) -> tuple[float, dict[str, float | dict[str, float]]]:
        """A weighted sum of the terms, for a patient with no blank.

        It is a constant, plus for each column a slope times its number, or its category's points.
        """
        categories, terms = self.encoder.categories, list(zip(self.encoder.terms, weights, strict=True))
        slopes = {(term.column, term.category): weight / term.sd for term, weight in terms}
        return -sum(weight * term.mean / term.sd for term, weight in terms), {
            name: {value: slopes.get((name, kind), 0.0) for value, kind in categories[name].items()}
            if name in categories
            else slopes[name, None]
            for name in self.encoder.fills
        }

    def _column(self, table: pd.DataFrame, name: str) -> str:
        if len(found := matching_columns(table, name)) != 1:
            raise GenewinnowError(
                f"{_source(table)} needs one column '{name}', and has {listed(list(table.columns), 20)}. The "
                f"model uses {listed(list(self.encoder.fills))}; name the columns so."
            )
        return found[0]


def _numbers(cells: pd.Series) -> pd.Series:
    """NaN for a word."""
    return to_quantities(cells.where(cells.map(is_quantity, na_action="ignore").eq(True))).values


def _source(table: pd.DataFrame) -> str:
    return str(table.attrs.get("source", "The clinical table"))
