"""A signature in terms of values as they are measured."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genewinnow.model.clinical import ClinicalPart
from genewinnow.model.curve import Scale, SurvivalCurve
from genewinnow.model.formula import to_text
from genewinnow.model.signature import Signature
from genewinnow.prepare.counts import CountsPreparer
from genewinnow.prepare.matrix import MatrixPreparer
from genewinnow.prepare.probe_sets import ProbeSetPreparer
from genewinnow.prepare.probes import ProbePreparer
from genewinnow.prepare.rescaling import FEWEST_TO_MATCH
from genewinnow.prepare.studies import StudiesPreparer
from genewinnow.wording import counted

NAME = r"\[(?:[^\]]|\]\])++\]"
INPUT = re.compile(rf"\(({NAME}) ([-+]) ([\d.]+(?:e[-+]\d+)?)\)|({NAME})")  # moved by a number, or alone
BASELINE_YEARS = (1.0, 2.0, 3.0, 5.0, 10.0)


@dataclass(frozen=True)
class Recipe:
    """How the values that a user has become a signature's inputs."""

    values: str  # a sentence on what those must be
    means: pd.Series  # by input, after any logarithm or stabilising
    log2: bool = False
    counts: CountsPreparer | None = None
    studies: Sequence[str] = ()  # if any, inputs are standardised within the batch

    def written_out(self, name: str, added: float = 0.0) -> str:
        """The input, with a number `added` to it."""
        value, mean = to_text(name), self.means[name] - added
        if self.studies:
            return f"(z({value}){_plus(added)})" if added else f"z({value})"
        if self.log2:
            value = f"log2(max({value}, 1))"
        if self.counts:
            dispersion, poisson = self.counts.trend.dispersion, 1 + self.counts.trend.extra_poisson
            value = f"{2 / np.log(2):.9g} * asinh(sqrt({dispersion / poisson:.9g} * {value} / size_factor))"
            mean -= self.counts.trend.stabilised(np.zeros(1))[0]
        return f"({value} {'+' if mean < 0 else '-'} {abs(mean):.8g})"  # finer than the float32 of a value


def recipe_of(signature: Signature) -> Recipe:
    assert signature.preparer is not None
    preparer = signature.preparer.select(signature.inputs)
    means = preparer.expected().training["mean"]
    match preparer:
        case MatrixPreparer():
            scale = "before any logarithm" if preparer.log2 else "with no further logarithm"
            return Recipe(f"Each input is a value as in the training matrix, {scale}.", means, preparer.log2)
        case CountsPreparer():
            values = (
                "Each input is a raw count. A sample's size_factor is the median ratio, on a log scale, of "
                f"its counts above 0 to the {len(preparer.geometric_means):,} geometric means in the model, "
                "so it needs the counts of all genes."
            )
            logged = " The scorers also take log2(count + 1)." * (preparer.unit == "logged")
            return Recipe(values + logged, means, counts=preparer)
        case ProbePreparer():
            values = (
                "Each input, TYPE:X:Y, is a probe's log2 intensity once its whole chip is quantile "
                "normalised to the run's average chip, reference/TYPE.npy; `genewinnow predict` does that "
                "from CEL files."
            )
            masked = " It also takes the average for probes near a spatial flaw, which this does not."
            return Recipe(values + masked * (preparer.mask_radius is not None), means)
        case ProbeSetPreparer():
            values = (
                "Each input is a probe set's log2 expression by RMA, with the run's frozen quantiles and "
                "probe effects; `genewinnow predict` computes that from CEL files. Another run of RMA gives "
                "somewhat other values."
            )
            return Recipe(values, means)
        case StudiesPreparer():
            values = (
                "Each input is a gene's normalised log expression, and z centres and scales it among the "
                f"samples of a batch of {FEWEST_TO_MATCH} or more, as by `--scale match`. `--study NAME` "
                "scores single samples of that training study's platform."
            )
            return Recipe(values, means, studies=list(preparer.platforms))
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
        names = {to_text(name): name for name in signature.inputs}

        def written(found: re.Match[str]) -> str:
            moved, sign, number, alone = found.groups()
            return recipe.written_out(names[moved or alone], float(sign + number) if moved else 0.0)

        score = INPUT.sub(written, to_text(signature.trees[0]))
    threshold = np.format_float_positional(signature.threshold, trim="-")
    call = "The benefit is greater" if signature.arms else "The risk is high"
    lines = [score, f"{call} from a score of {threshold} upwards.", recipe.values]
    if part := signature.clinical:
        genes, slope = "genes" if signature.is_vote else score, part.gene_weight / part.gene_scale.spread
        clinical = _clinical_sum(part, part.weights, -slope * part.gene_scale.centre)
        lines[0] = f"{clinical}{_plus(slope)} * {_clipped(genes, part.gene_scale)}"
        lines += [score.replace("The score is", "The term genes is")] * signature.is_vote
        lines.append("A term such as [NAME = VALUE] is 1 if it holds, and else 0.")
        lines += _chances(signature.curve, part) if signature.curve else []
    return "\n".join(lines)


def _clinical_sum(part: ClinicalPart, weights: Sequence[float], added: float = 0.0) -> str:
    constant, columns = part.in_own_units(weights)
    terms: dict[str, float] = {}
    for name, own in columns.items():
        terms |= {f"{name} = {value}": own[value] for value in own} if isinstance(own, dict) else {name: own}
    return f"{constant + added:.8g}" + "".join(
        f"{_plus(own)} * {to_text(name)}" for name, own in terms.items() if own
    )


def _chances(curve: SurvivalCurve, part: ClinicalPart) -> list[str]:
    """How the score becomes a probability, with the baseline at a few times."""
    z = f"z = ({_clipped('score', curve.scale)}{_plus(-curve.scale.centre)}) / {curve.scale.spread:.8g}"
    if not curve.times:
        return [
            f"The log odds of the poor class are {curve.intercept:.6g}{_plus(curve.slope)} * z, with {z}."
        ]
    years = [own for own in BASELINE_YEARS if own <= curve.times[-1]] or [curve.times[-1]]

    def baseline(hazards: Sequence[float]) -> str:
        reached = np.append(0, hazards)[np.searchsorted(curve.times, years, "right")]
        return ", ".join(
            f"{np.exp(-hazard):.4f} at t = {own:g}" for hazard, own in zip(reached, years, strict=True)
        )

    own = f"S0(t) ^ exp({curve.slope:.8g} * z)"
    defined = f"with {z} and the baseline survival S0 = {baseline(curve.hazards)}"
    if not (other := curve.competing):
        return [f"Survival at t years is {own}, {defined}."]
    terms = f" + ({_clinical_sum(part, other.weights)})" if other.weights else ""
    return [
        f"The chance of being free of any event at t years is {own} * "
        f"C0(t) ^ exp({other.slope:.8g} * z{terms}), {defined}.",
        f"For the competing events, C0 = {baseline(other.hazards)}. The incidence needs both whole "
        "baselines, which are in the model's file.",
    ]


def _clipped(value: str, scale: Scale) -> str:
    return f"min(max({value}, {scale.low:.8g}), {scale.high:.8g})"


def _plus(number: float) -> str:
    return f" {'-' if number < 0 else '+'} {abs(number):.8g}"
