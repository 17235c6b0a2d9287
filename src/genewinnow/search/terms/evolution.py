"""Evolves the formula of a few features on the ridge's residuals, and tries it on patients it did not see."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial, reduce

import numpy as np
import pandas as pd

from genewinnow.backends import Cpu
from genewinnow.config.search import Plan
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.curve import inner_folds
from genewinnow.model.formula import Formula, Operation, evaluate, inputs_of, leaves
from genewinnow.model.parsing import parse
from genewinnow.search.gp.simplify import round_constants, simplify
from genewinnow.search.objective import Objective
from genewinnow.search.passes import evolve
from genewinnow.search.screen import largest, standardise
from genewinnow.search.terms.term import Term
from genewinnow.stats.likelihood import fit

FOLDS, OF_EACH_LENGTH, FINALISTS = 3, 5, 8
GRID, TILE = 96, 16
STREAM = 2**32 + 1  # in place of a pass number
COST_A_PART = 0.5  # in log-likelihood
MOST_LEAVES, LARGEST = 16, 1e12
SOFTNESS = (0.01, 0.05, 0.3)  # of a divisor's variance
CUTS = np.linspace(0, 1, 11)

Rows = Mapping[str, np.ndarray]


def evolved_term(
    inputs: FeatureMatrix, known: np.ndarray, objective: Objective, plan: Plan, number: int
) -> Term | None:
    """Each third of the patients tries the best program of the other two. Most of them must gain.

    `known` holds the columns that it must add to. The plainest shapes compete with the evolved programs.
    """
    rows = dict(zip(inputs.features, inputs.values, strict=True))
    known = np.vstack([known, standardise(inputs.values, np.inf)[0]])
    parameters = replace(plan.parameters, grid=(GRID, GRID), tile=TILE, generations=10)
    plain, champions = list(_plain_shapes(rows)), []
    for fold, mask in enumerate(inner_folds(objective.outcome, plan.seed, FOLDS), start=1):
        seen, unseen = _Patients(rows, known, objective, mask), _Patients(rows, known, objective, ~mask)
        if not seen.left.residuals.any():
            continue
        part = FeatureMatrix(inputs.values[:, mask], inputs.features, inputs.samples[mask])
        winners = evolve(part, seen.left, parameters, Cpu(1), plan.seed, STREAM + number, [fold])
        evolved = [form for program in _fittest(winners) for form in _forms(program, rows)]
        best = seen.best(seen.promising(plain) + seen.promising(evolved))
        gain, slope = unseen.gain(best)
        champions.append(Term(best, gain if slope * seen.gain(best)[1] > 0 else -gain))
    held = [term.formula for term in champions if term.gain > 1]
    if 2 * len(held) <= FOLDS:
        return None
    everyone = _Patients(rows, known, objective, np.ones(len(objective.outcome), bool))
    return Term(everyone.best(held), float(sum(term.gain for term in champions)))


class _Patients:
    """Some of them, who tell what a formula adds to the known columns."""

    def __init__(self, rows: Rows, known: np.ndarray, objective: Objective, mask: np.ndarray) -> None:
        self.rows = {name: values[mask] for name, values in rows.items()}
        self.known, own, self.ridge = known[:, mask], objective[mask], 0.1 / mask.sum()
        self.loss, self.without = own.loss, fit(self.known, own.loss, self.ridge)
        self.left = replace(own, offset=(own.loss.offset + self.without.weights @ self.known).round(6))

    def promising(self, formulas: list[Formula]) -> list[Formula]:
        """Those that follow the residuals best."""
        if not formulas:
            return []
        columns = np.array([self._column(formula) for formula in formulas])
        columns -= np.linalg.lstsq(self.known.T, columns.T)[0].T @ self.known
        residuals, costs = self.left.residuals, np.array([_cost(formula) for formula in formulas])
        gains = (columns @ residuals) ** 2 / (1 + np.vecdot(columns, columns)) / residuals.var() / 2 - costs
        return [formulas[place] for place in np.sort(largest(gains - gains.min() + 1, FINALISTS))]

    def best(self, formulas: list[Formula]) -> Formula:
        return max(formulas, key=lambda formula: round(self.gain(formula)[0] - _cost(formula), 4))

    def gain(self, formula: Formula) -> tuple[float, float]:
        """In log-likelihood, and at which slope."""
        found = fit(np.vstack([self.known, self._column(formula)]), self.loss, self.ridge)
        return found.log_likelihood - self.without.log_likelihood, found.weights[-1]

    def _column(self, formula: Formula) -> np.ndarray:
        values = evaluate(formula, self.rows)
        return standardise(values[None], np.inf)[0][0] if np.isfinite(values).all() else np.zeros(len(values))


def _cost(formula: Formula) -> float:
    """A part that recurs counts once, as a protected division repeats its divisor."""
    return COST_A_PART * len(_parts(formula))


def _parts(formula: Formula) -> set[Formula]:
    return {
        formula,
        *(_parts(formula.left) | _parts(formula.right) if isinstance(formula, Operation) else ()),
    }


def _plain_shapes(rows: Rows) -> Iterator[Formula]:
    """The features' product, and that with one of them as a square, a bell, a threshold or a divisor."""
    centred = {name: _less(name, values.mean(dtype=float), rows) for name, values in rows.items()}
    product = partial(reduce, partial(Operation, "*"))
    if len(rows) > 1:
        yield product(centred.values())
    for last in rows if len(rows) < 3 else ():
        others: list[Formula] = [centred[name] for name in rows if name != last]
        own, variance = centred[last], rows[last].var(dtype=float)
        yield product([*others, own, own])
        for width in (0.5, 2):
            yield Operation(
                "/",
                product(others or [1.0]),
                Operation("+", Operation("*", own, own), _short(width * variance)),
            )
        for cut in np.quantile(rows[last].astype(float), CUTS):
            for softness in SOFTNESS:
                yield _protected(product(others or [1.0]), _less(last, cut, rows), rows, softness)


def _fittest(winners: pd.DataFrame) -> list[Formula]:
    """Of each length, as the longest fit best and seldom hold up."""
    ranked = winners.sort_values("fitness", ascending=False, kind="stable")["formula"].drop_duplicates()
    return [simplify(parse(text)) for text in ranked.groupby(ranked.str.count(" ")).head(OF_EACH_LENGTH)]


def _forms(program: Formula, rows: Rows) -> Iterator[Formula]:
    """The engine rewards a program's sign, so its soft step may serve better than its value."""
    for softness in SOFTNESS[1:] if inputs_of(program) else ():
        safe = _without_poles(round_constants(program, 3), rows, softness)
        for form in (safe, _protected(1.0, safe, rows, softness)):
            parts = leaves(form)
            if len(parts) <= MOST_LEAVES and all(isinstance(own, str) or abs(own) < LARGEST for own in parts):
                yield form


def _without_poles(formula: Formula, rows: Rows, softness: float) -> Formula:
    if not isinstance(formula, Operation):
        return formula
    left, right = (_without_poles(side, rows, softness) for side in formula[1:])
    if formula.operator == "/" and inputs_of(right):
        return _protected(left, right, rows, softness)
    return Operation(formula.operator, left, right)


def _protected(top: Formula, divisor: Formula, rows: Rows, softness: float) -> Formula:
    """The quotient, but going smoothly through 0 where the divisor does, so that no patient meets a pole."""
    floor = (
        _short(softness * np.nan_to_num(evaluate(divisor, rows), posinf=0, neginf=0).var(dtype=float)) or 1.0
    )
    above = divisor if top == 1.0 else Operation("*", top, divisor)
    return Operation("/", above, Operation("+", Operation("*", divisor, divisor), floor))


def _less(name: str, level: float, rows: Rows) -> Formula:
    is_near_zero = abs(level) < 0.03 * rows[name].std(dtype=float)
    return name if is_near_zero else simplify(Operation("-", name, _short(level)))


def _short(number: float) -> float:
    return float(f"{number:.3g}")
