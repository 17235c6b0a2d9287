"""Clinical columns as numbers that a Cox model can use. The training patients set all, with no outcome."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from genewinnow.prepare.categories import by_size, category_of, fewest_patients, merge_categories
from genewinnow.wording import counted

log = logging.getLogger(__name__)

MISSING = "(missing)"
NOTABLE_BLANKS, MANY_BLANKS, FEWEST_BLANKS = 0.05, 0.1, 10  # shares of the training patients, and a count
RIDGE = 5  # patients' worth of evidence that a column predicts nothing


@dataclass(frozen=True)
class Term:
    """A number, or one category of a column, in the training patients' standard deviations."""

    column: str
    category: str | None
    mean: float
    sd: float

    @property
    def name(self) -> str:
        return self.column if self.category is None else f"{self.column} = {self.category}"


@dataclass(frozen=True)
class Imputation:
    """A regression for a blank number, or for the chance of one category; the likeliest is taken."""

    category: str | None
    intercept: float
    weights: dict[str, float]  # by term: of its number, or of 0 and 1, with the other blanks at their fills

    def __call__(self, inputs: pd.DataFrame) -> np.ndarray:
        # Summed term by term, so that no patient's value depends on the others or on the BLAS.
        parts = (weight * inputs[name].to_numpy() for name, weight in self.weights.items())
        return sum(parts, np.full(len(inputs), self.intercept))


@dataclass(frozen=True)
class Encoder:
    """Blanks are imputed by regression on the other columns. Where they are many, being blank is a term."""

    terms: tuple[Term, ...]
    fills: dict[str, float | str]  # by column: the median, the commonest category, or that of the blanks
    categories: dict[str, dict[str, str]]  # by column: the category that each value counts as
    imputations: dict[str, tuple[Imputation, ...]] = field(
        default_factory=dict
    )  # a column with none: its fill
    indicators: dict[str, str] = field(default_factory=dict)  # by column of numbers: that of its blanks
    blank_shares: dict[str, float] = field(default_factory=dict)  # in training

    @classmethod
    def fit(
        cls, clinical: pd.DataFrame, training: Sequence[str], patients: pd.DataFrame | None = None
    ) -> tuple["Encoder", list[str]]:
        """Also sentences on what was imputed, merged or left out. `clinical` is indexed by sample.

        `patients` may give each sample's cohort. A column that one of them lacks stays constant there.
        """
        rows, recorded = clinical.loc[training], _recorded(clinical, patients)
        encoder, notes, flagged = cls((), {}, {}), list[str](), list[pd.Series]()
        for name, given in rows.items():
            known, is_number = given.dropna(), pd.api.types.is_numeric_dtype(given)
            values = known if is_number else merge_categories(known, fewest_patients(len(rows)), notes)
            if (kinds := values.nunique()) < 2:
                notes.append(f"'{name}' is left out: it has {counted(kinds, 'distinct value')} in training.")
                log.warning("The clinical column %s", notes[-1])
                continue
            encoder.fills[name] = float(values.median()) if is_number else by_size(values).index[0]
            if not is_number:
                encoder.categories[name] = dict(sorted(zip(known, values, strict=True)))
            blanks = given.isna() & recorded.loc[training, name]
            encoder.blank_shares[name] = round(float(blanks.sum() / (blanks.sum() + len(known))), 4)
            are_many = blanks.sum() >= FEWEST_BLANKS and encoder.blank_shares[name] >= MANY_BLANKS
            if are_many and not any(map(blanks.equals, flagged)):  # one term serves columns that go together
                flagged.append(blanks)
                if is_number:
                    encoder.indicators[name] = f"{name} missing"
                else:
                    encoder.fills[name] = MISSING

        encoder = replace(encoder, terms=encoder._terms(rows))
        inputs = encoder._unscaled(encoder._with_fills(rows))
        imputations = {
            name: encoder._regressions(name, inputs[rows[name].notna().to_numpy()])
            for name, fill in encoder.fills.items()
            if fill != MISSING and recorded[name].all() and len(encoder.fills) > 1
        }
        encoder = replace(encoder, imputations=imputations)
        encoder = replace(encoder, terms=encoder._terms(rows))
        return encoder, notes + [
            f"'{name}' is blank for {counted(count, 'sample')}. {encoder._method(name)}"
            for name in encoder.fills
            if (count := (clinical[name].isna() & recorded[name]).sum())
        ]

    @property
    def qualifications(self) -> list[str]:
        """Sentences on the columns with so many blanks that the comparison with the genes is less sure."""
        return [
            f"'{name}' is blank for {share:.0%} of the patients. {self._method(name)} The clinical model may "
            "be weaker for it, and the genes may seem to add more."
            for name, share in self.blank_shares.items()
            if share >= NOTABLE_BLANKS
        ]

    def filled(self, clinical: pd.DataFrame) -> pd.DataFrame:
        """The columns as the model sees them. A category that is like none in training counts as a blank."""
        known = self._known(clinical)
        filled = self._with_fills(clinical, known)
        if names := [name for name in self.imputations if known[name].isna().any()]:
            inputs = self._unscaled(filled)
            for name in names:
                lines = self.imputations[name]
                values = np.array([line(inputs) for line in lines])
                guesses = (
                    [lines[at].category for at in values.argmax(axis=0)]
                    if name in self.categories
                    else values[0]
                )
                filled[name] = known[name].where(known[name].notna(), guesses)
        for name in filled.columns.intersection([*self.categories, *self.indicators.values()]):
            others = [term.category for term in self.terms if term.column == name]
            filled[name] = pd.Categorical(filled[name], [self._reference(name, others), *others])
        return filled

    def transform(self, clinical: pd.DataFrame) -> pd.DataFrame:
        """A column for each term."""
        means, sds = (np.array([getattr(term, key) for term in self.terms]) for key in ("mean", "sd"))
        return (self._unscaled(self.filled(clinical)) - means) / sds

    def _known(self, clinical: pd.DataFrame) -> dict[str, pd.Series]:
        known = {name: clinical[name].astype(float) for name in self.fills if name not in self.categories}
        for name, categories in self.categories.items():
            found = {value: category_of(value, categories) for value in clinical[name].dropna().unique()}
            known[name] = clinical[name].astype(object).map(found).astype(object)
        return known

    def _with_fills(self, clinical: pd.DataFrame, known: dict[str, pd.Series] | None = None) -> pd.DataFrame:
        known, columns = known or self._known(clinical), {}
        for name, fill in self.fills.items():
            columns[name] = known[name].where(known[name].notna(), fill)
            if name in self.indicators:
                columns[self.indicators[name]] = np.where(known[name].isna(), "yes", "no")
        return pd.DataFrame(columns, clinical.index)

    def _unscaled(self, filled: pd.DataFrame) -> pd.DataFrame:
        columns = {term.name: _values(filled[term.column], term.category) for term in self.terms}
        return pd.DataFrame(columns, filled.index, dtype=float)

    def _reference(self, name: str, others: Sequence[str | None]) -> str:
        return next(kind for kind in self.categories.get(name, {"": "no"}).values() if kind not in others)

    def _terms(self, rows: pd.DataFrame) -> tuple[Term, ...]:
        """Each category is compared with the commonest that is known. Terms, once chosen, stay."""
        if self.terms:
            filled, keys = self.filled(rows), [(term.column, term.category) for term in self.terms]
        else:
            known = self._known(rows)
            filled, keys = self._with_fills(rows, known), []
            for name, fill in self.fills.items():
                kinds = by_size(known[name]).index[1:] if name in self.categories else [None]
                keys += [(name, kind) for kind in [*kinds, *[MISSING] * (fill == MISSING)]]
                keys += [(self.indicators[name], "yes")] if name in self.indicators else []
        values = [_values(filled[column], category) for column, category in keys]
        return tuple(
            Term(*key, float(own.mean()), float(own.std())) for key, own in zip(keys, values, strict=True)
        )

    def _regressions(self, name: str, inputs: pd.DataFrame) -> tuple[Imputation, ...]:
        """By ridge, among the `inputs` of the patients whose value is known."""
        own = [term for term in self.terms if term.column == name]
        targets = {term.category: inputs[term.name].to_numpy() for term in own}
        if name in self.categories:
            targets = {str(self.fills[name]): 1 - np.sum(list(targets.values()), axis=0)} | targets
        others = inputs.drop(columns=[term.name for term in own])
        others = others.loc[:, others.max() > others.min()]
        means, sds = others.mean().to_numpy(), others.std(ddof=0).to_numpy()
        scaled = (others.to_numpy() - means) / sds
        solver = np.linalg.solve(scaled.T @ scaled + RIDGE * np.eye(len(sds)), scaled.T) / sds[:, None]
        lines = []
        for category, target in targets.items():
            weights = [_rounded(weight) for weight in solver @ target]
            intercept = _rounded(target.mean() - means @ weights)
            lines.append(Imputation(category, intercept, dict(zip(others, weights, strict=True))))
        return tuple(lines)

    def _method(self, name: str) -> str:
        if self.fills[name] == MISSING:
            return "Blanks form a category of their own (the missing-indicator method)."
        indicator = ", with an indicator of being missing as a further term" * (name in self.indicators)
        if name in self.imputations:
            return (
                "Blanks are imputed by ridge regression on the other clinical columns, fitted to the "
                f"training patients with no outcome{indicator}."
            )
        rule = "commonest category" if name in self.categories else "median"
        return f"Blanks take the training patients' {rule}{indicator}."


def encode(
    clinical: pd.DataFrame, training: Sequence[str], patients: pd.DataFrame | None = None
) -> tuple[pd.DataFrame, list[str]]:
    encoder, notes = Encoder.fit(clinical, training, patients)
    return encoder.transform(clinical), notes


def _recorded(clinical: pd.DataFrame, patients: pd.DataFrame | None) -> pd.DataFrame:
    """For each sample and column, whether the sample's study has the column at all."""
    if patients is None or "cohort" not in patients or clinical.empty:
        return pd.DataFrame(True, clinical.index, clinical.columns)
    studies = patients.drop_duplicates("sample").set_index("sample")["cohort"].reindex(clinical.index)
    return clinical.notna().groupby(studies.to_numpy()).transform("any").ne(False)


def _values(column: pd.Series, category: str | None) -> np.ndarray:
    return (column if category is None else column == category).to_numpy(float)


def _rounded(number: float) -> float:
    """So that no last bit of a library reaches the model's file."""
    return float(f"{number:.9g}")
