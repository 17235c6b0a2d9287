"""Hits and errors of a program's outputs, and of the constants that a program has to beat."""

from typing import Any

import numpy as np

from genewinnow.papers.lgp.engine import Cases
from genewinnow.papers.lgp.problems import Problem


def measures(problem: Problem, train_outputs: np.ndarray, held_out_outputs: np.ndarray) -> dict[str, float]:
    held_out = _measures(problem.held_out, held_out_outputs)
    return _measures(problem.train, train_outputs) | {f"held_out_{key}": held_out[key] for key in held_out}


def baselines(problem: Problem) -> dict[str, dict[str, float]]:
    """The measures of constants chosen on the training cases. The first has the most hits."""
    targets = np.sort(problem.train.targets)
    if problem.class_names:
        constants: dict[str, Any] = {"largest class": np.bincount(targets.astype(int)).argmax()}
    else:
        ends = np.searchsorted(targets, targets + 2 * np.float32(problem.train.tolerance), side="right")
        first = np.argmax(ends - np.arange(len(targets)))
        best = targets[first] / 2 + targets[ends[first] - 1] / 2
        constants = {"best constant": best, "median": np.median(targets), "zero": 0}
    return {
        name: {"constant": float(value)} | measures(problem, *np.full((2, 1), value, np.float32))
        for name, value in constants.items()
    }


def _measures(cases: Cases, outputs: np.ndarray) -> dict[str, float]:
    """The error is the share of wrong classes, or the mean absolute error: infinite if an output is."""
    with np.errstate(all="ignore"):
        if cases.classes:
            hits = np.floor(np.abs(outputs, dtype=float)) % cases.classes == cases.targets
            errors = 1.0 - hits
        else:
            errors = np.where(np.isfinite(outputs), np.abs(outputs - cases.targets), np.float32("inf"))
            hits = errors <= np.float32(cases.tolerance)
        count = np.float64(len(hits))  # nothing held out gives NaN
        rates = {"accuracy": hits.sum() / count, "error": errors.sum(dtype=float) / count}
    return {"hits": int(hits.sum()), "cases": len(hits), **rates}
