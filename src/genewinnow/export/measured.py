"""A signature in terms of values as they are measured."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genewinnow.prepare.chips.names import probe_cells
from genewinnow.prepare.counts import CountsPreparer
from genewinnow.prepare.matrix import MatrixPreparer
from genewinnow.prepare.probe_sets import ProbeSetPreparer
from genewinnow.prepare.probes import ProbePreparer
from genewinnow.prepare.rescaling import FEWEST_TO_MATCH
from genewinnow.prepare.studies import StudiesPreparer
from genewinnow.search.gp.formula import to_text
from genewinnow.search.signature import Signature
from genewinnow.wording import counted

INPUT = re.compile(r"\[(?:[^\]]|\]\])++\]")


@dataclass(frozen=True)
class Recipe:
    """How the values that a user has become a signature's inputs."""

    values: str  # a sentence on what those must be
    means: pd.Series  # by input, after any logarithm or stabilising
    log2: bool = False
    counts: CountsPreparer | None = None
    studies: Sequence[str] = ()  # if any, inputs are standardised within the batch
    lowest: float | None = None  # stands in for -Inf

    def written_out(self, name: str) -> str:
        value, mean = to_text(name), self.means[name]
        if self.studies:
            return f"z({value})"
        if self.log2:
            value = f"log2(max({value}, 1))"
        if self.counts:
            dispersion, poisson = self.counts.trend.dispersion, 1 + self.counts.trend.extra_poisson
            value = f"{2 / np.log(2):.9g} * asinh(sqrt({dispersion / poisson:.9g} * {value} / size_factor))"
            mean -= self.counts.trend.stabilised(np.zeros(1))[0]
        return f"({value} {'+' if mean < 0 else '-'} {abs(mean):.8g})"  # finer than the float32 of a value


def recipe_of(signature: Signature) -> Recipe:
    match preparer := signature.preparer:
        case MatrixPreparer():
            scale = "before any logarithm" if preparer.log2 else "with no further logarithm"
            values = f"Each input is a value as in the training matrix, {scale}."
            return Recipe(
                values, preparer.training["mean"][signature.inputs], preparer.log2, lowest=preparer.lowest
            )
        case CountsPreparer():
            values = (
                "Each input is a raw count. A sample's size_factor is the median ratio, on a log scale, of "
                f"its counts above 0 to the {len(preparer.geometric_means):,} geometric means in the model, "
                "so it needs the counts of all genes."
            )
            return Recipe(values, preparer.training["mean"][signature.inputs], counts=preparer)
        case ProbePreparer():
            return _probe_recipe(preparer, signature.inputs)
        case ProbeSetPreparer():
            values = (
                "Each input is a probe set's log2 expression by RMA, with the run's frozen quantiles and "
                "probe effects; `genewinnow predict` computes that from CEL files. Another run of RMA gives "
                "somewhat other values."
            )
            return Recipe(values, preparer.training["mean"][signature.inputs])
        case StudiesPreparer():
            values = (
                "Each input is a gene's normalised log expression, and z centres and scales it among the "
                f"samples of a batch of {FEWEST_TO_MATCH} or more. `genewinnow export --study NAME` gives a "
                "scorer for single samples of that training study's platform."
            )
            return Recipe(values, pd.Series(0.0, signature.inputs), studies=list(preparer.platforms))
    raise TypeError(f"no recipe for {preparer!r}")


def as_measured(signature: Signature) -> str:
    """A formula comes alone on the first line. Each other line is a sentence."""
    recipe = recipe_of(signature)
    if signature.is_vote:
        linear = f", plus a weighted sum of {counted(len(signature.linear), 'input')}" * bool(
            signature.linear
        )
        score = (
            f"The score is the share of {counted(len(signature.formulas), 'formula')} that vote poor{linear}."
        )
    else:
        written = {to_text(name): recipe.written_out(name) for name in signature.inputs}
        score = INPUT.sub(lambda found: written[found[0]], to_text(signature.trees[0]))
    threshold = np.format_float_positional(signature.threshold, trim="-")
    return f"{score}\nThe risk is high from a score of {threshold} upwards.\n{recipe.values}"


def _probe_recipe(preparer: ProbePreparer, inputs: list[str]) -> Recipe:
    means = np.empty(len(inputs))
    for chip_type, (rows, x, y) in probe_cells(inputs, preparer.reference).items():
        means[rows] = preparer.reference.average(chip_type).values[y, x]
    values = (
        "Each input, TYPE:X:Y, is a probe's log2 intensity once its whole chip is quantile normalised to the "
        "run's average chip, reference/TYPE.npy; `genewinnow predict` does that from CEL files."
    )
    if preparer.mask_radius is not None:
        values += " It also takes the average for probes near a spatial flaw, which this does not."
    return Recipe(values, pd.Series(means, inputs))
