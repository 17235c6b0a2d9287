"""The vote of many formulas, counted by the kernel in kernels/gp/cpu_votes.h."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from genewinnow.backends import Cpu
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.formula import OPERATORS, Formula, Operation
from genewinnow.model.parsing import parse

# The instructions that follow the operators' own.
CONSTANT, CAST, FIRST_ROW = range(len(OPERATORS), len(OPERATORS) + 3)
NO_VOTE = "-1"  # the one member of a committee that is a weighted sum alone


class Vote:
    """Formulas of any length, as one list of instructions for a stack."""

    def __init__(self, formulas: Sequence[str], read: Callable[[str], Formula] = parse) -> None:
        seats, code, constants = Counter(formulas), [], []
        rows: dict[str, int] = {}

        def compile_(formula: Formula) -> None:
            if isinstance(formula, Operation):
                symbol, left, right = formula
                compile_(left)
                compile_(right)
                code.append(OPERATORS.index(symbol))
            elif isinstance(formula, str):
                code.append(FIRST_ROW + rows.setdefault(formula, len(rows)))
            else:
                code.append(CONSTANT)
                constants.append(formula)

        for text in seats:
            compile_(read(text))
            code.append(CAST)
        self.formulas = formulas
        self.inputs = list(rows)  # in order of appearance
        self._code, self._constants = np.array(code, np.uint32), np.array(constants, np.float32)
        self._seats = np.fromiter(seats.values(), np.int64)

    def __len__(self) -> int:
        return len(self.formulas)

    def share(self, features: FeatureMatrix) -> np.ndarray:
        """Of the formulas whose output is 0 or more, for each sample. An undefined vote counts a half."""
        rows = np.ascontiguousarray(features.select(self.inputs).values, np.float32)
        halves = np.zeros(len(features.samples), np.int64)
        formulas = self._code, len(self._code), self._constants, self._seats
        Cpu().call("gp", "count_votes", *formulas, rows, halves, len(halves))
        return halves / 2 / len(self)

    @property
    def uses(self) -> np.ndarray:
        """How many formulas use each input."""
        is_input, width = self._code >= FIRST_ROW, max(len(self.inputs), 1)
        formula = np.cumsum(self._code == CAST)[is_input]
        formula, row = np.divmod(np.unique(formula * width + (self._code[is_input] - FIRST_ROW)), width)
        return np.bincount(row, self._seats[formula])

    def most_used(self, count: int) -> list[str]:
        """The inputs that the most formulas use; of equals, the first to appear."""
        return [self.inputs[place] for place in np.argsort(-self.uses, kind="stable")[:count]]
