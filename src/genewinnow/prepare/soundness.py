"""Whether a new sample is like a model's training samples. Each is judged on its own.

The limits are data, which the R, JavaScript and workbook scorers read too. This file needs NumPy alone,
because the exported Python scorer contains it.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

FEWEST_IN_PANEL = 20  # genes
WHOLE_PANEL = 0.97  # the share of them that its weights need
OTHER_LOGS = (1.442695, 3.321928)  # turn natural and decimal logarithms into log2
FEWEST_ALIKE = 3  # so many values tell a level, and are equal by no chance
CLIP = 3  # standard deviations: how far one gene may pull a sample's level and slope
FLAT = 0.01  # of the variance: damps the slope where all means are alike, as those of z-scores
SAME = 1e-5  # levels this near are one sample's
OWN_LEVEL = 3  # standard deviations: what is left unknown of a corrected sample's level
BELOW_ALL = 0.1  # the share of a panel that may lie under every training value
WILD = 25  # log2 units: no two measurements of a gene are this far apart
FEWEST_DEAD = 10  # samples that share one value
FEWEST_WHOLE = 0.1  # the share of whole numbers in counts, even estimated ones

MATCH = "Measure it as in training, or score a batch of such samples with --scale match."
MESSAGES = {
    "gaps": "It has no value for {name}.",
    "many_gaps": "It lacks {value} of the inputs, such as {name}, which carry too much of the model.",
    "flat": "All its values are the same, so nothing was measured.",
    "value": "Its {name} is {value}, far outside the training values. Check that value.",
    "dead": "Every sample has the same value for {name}, so it was not measured.",
    "category": "The model does not know its {name}, {value}. The training patients had {known}.",
    "scale": f"Its values are not on the training data's scale. {MATCH}",
    "level": "Its inputs are shifted by {value} from the training data's. Give all its genes, so that a "
    "shift can be corrected, or score a batch with --scale match.",
    "unsure": "Its values are shifted by {value} from the training data's, and its risk group depends on "
    "whether that is real. Give all its genes, or score a batch with --scale match.",
    "close": "Its values are shifted by {value}, and once corrected it is too near the threshold to call.",
    "undefined": "The formula is undefined for it.",
    "no_counts": f"The model was trained on raw counts, and its values are none. {MATCH}",
    "no_depth": "Too few of its genes tell its depth. Give the counts of all genes.",
    "shallow": "It has very few reads.",
    "filled": "It lacks {value} of the inputs, which count as average.",
    "corrected": "A shift of {value} in all its values was corrected.",
    "relogged": "It is {value} a log scale, unlike the training data. That was corrected.",
}


class Limits(NamedTuple):
    """Of one statistic of a sample. `usual` and `far` are distances from the centre."""

    centre: float
    sd: float
    usual: float
    far: float


class Panel(NamedTuple):
    """Steady genes of all levels, which show a sample's scale whatever its inputs are."""

    genes: list[str]
    mean: list[float]
    sd: list[float]
    weight: list[float]  # gives the level that varies least among sound samples
    tilt: list[float]  # and the slope
    level: Limits
    slope: Limits
    rough_level: Limits  # by equal weights, for a sample that lacks some of the genes
    rough_slope: Limits
    spread: Limits
    bottom: float  # under every training value
    outliers: list[float]  # the rough levels of unusual training samples, which are still sound


class Depth(NamedTuple):
    """How counts reach a log scale."""

    genes: list[str]
    geometric_means: list[float]
    dispersion: float
    extra_poisson: float
    fewest: float  # of those genes
    shallowest: float  # size factor
    unit: str  # of the training values: whole, per_million, logged or other
    highest_log: float


class Checks(NamedTuple):
    """The lists are by input. Values are on the log scale, but for `lowest` and `least`."""

    inputs: list[str]
    mean: list[float]
    sd: list[float]
    low: list[float]
    high: list[float]
    weight: list[float]  # its share of the model
    gappy: list[bool]  # whether some training samples lacked it
    most_lost: float  # the weight that may be absent or out of range
    most_blank: float  # the weight that may be absent, if all of it is gappy
    fewest_alike: int  # so many equal values mean that nothing was measured
    wild: float  # no measurement is this far from its mean
    log2: bool  # whether to take the logarithm
    lowest: float | None  # stands in for -Inf
    least: float | None  # a value below it is a code for a missing one
    level: Limits | None  # of the inputs, for a sample without the panel
    panel: Panel | None
    depth: Depth | None


class Finding(NamedTuple):
    readings: list[np.ndarray]  # centred inputs: those to score, then any that must give the same call
    warning: str = ""
    if_unsure: str = ""


def watched(checks: Checks) -> list[str]:
    """The genes that `judge` takes, in order. Some may be there twice."""
    return [*checks.inputs, *(gene for part in (checks.panel, checks.depth) if part for gene in part.genes)]


def judge(
    checks: Checks,
    given: np.ndarray,
    totals: np.ndarray,
    score: Callable[[np.ndarray, np.ndarray], np.ndarray],
    threshold: float,
) -> tuple[np.ndarray, list[str]]:
    """Each sample's score, or NaN, and its warning.

    `given` is watched genes x samples, with NaN for a gap, and `totals` are the sums of all their genes.
    `score(inputs, samples)` takes centred inputs x readings, and the sample of each reading.
    """
    sizes = np.cumsum([len(checks.inputs), len(checks.panel.genes) if checks.panel else 0])
    arrays = {name: np.array(getattr(checks, name)) for name in ("mean", "sd", "low", "high", "weight")}
    fast = checks._replace(**arrays)  # type: ignore[arg-type]
    with np.errstate(all="ignore"):
        findings = [_examine(fast, own, total, sizes) for own, total in zip(given.T, totals, strict=True)]
        readings = [reading for found in findings for reading in found.readings]
        samples = np.repeat(np.arange(len(findings)), [len(found.readings) for found in findings])
        results = score(np.array(readings, np.float32).T, samples) if readings else np.zeros(0)
    scores, warnings = np.full(len(findings), np.nan), [found.warning for found in findings]
    for sample in np.unique(samples):
        own = results[samples == sample]
        if np.isnan(own[0]):
            warnings[sample] = say("undefined")
        elif len(set(own >= threshold)) > 1:
            warnings[sample] = findings[sample].if_unsure
        else:
            scores[sample] = own[0]
    return scores, warnings


def dead_inputs(checks: Checks, values: np.ndarray) -> str:
    """A sentence if inputs have one value in every sample, as a filler does that no sample alone shows."""
    mean, sd, same = np.array(checks.mean), np.array(checks.sd), (values == values[:, :1]).all(axis=1)
    if values.shape[1] < FEWEST_DEAD or same.all():
        return ""
    # A gene that is silent in many training samples may be so in all of these.
    silent = (values[:, 0] <= checks.log2) & (sd / 20 < mean) & (mean < 2 * sd)
    dead = same & ~silent & (checks.depth is None or values[:, 0] > 0)
    is_much = np.array(checks.weight)[dead].sum() > checks.most_lost
    return say("dead", checks.inputs[np.argmax(dead)]) if is_much else ""


def say(key: str, name: str = "", value: str = "", known: str = "") -> str:
    return MESSAGES[key].format(name=name, value=value, known=known)


def category_key(category: object) -> str:
    return "".join(str(category).lower().split()).removesuffix(".0")


def level_of(deviations: np.ndarray, sd: np.ndarray) -> tuple[float, np.ndarray]:
    """A robust mean, and the clipped distances from the median."""
    middle = np.median(deviations)
    clipped = np.clip(deviations - middle, -CLIP * sd, CLIP * sd)
    return float(middle + clipped.mean()), clipped


def profile(values: np.ndarray, genes: np.ndarray) -> list[float]:
    """A sample's level above the means and its slope on them, less 1; both again, rough; and its log spread.

    The rows of `genes` are a panel's mean, sd, weight and tilt.
    """
    known = ~np.isnan(values)
    mean, sd, weight, tilt = genes[:, known]
    rough, near = level_of(deviations := values[known] - mean, sd)
    reach, height = 2 * CLIP * np.maximum(sd, np.median(sd)), mean - mean.mean()
    wide = np.clip(deviations - rough, -reach, reach)
    slope = np.sum(near * height) / (np.sum(height**2) + FLAT * np.sum(sd**2))
    spread = np.log(np.mean(np.abs(near) / sd) + 0.01)
    return [rough + np.sum(weight * wide), np.sum(tilt * wide), rough, slope, spread]


def stabilised(depth: Depth, values: np.ndarray, total: float) -> tuple[np.ndarray, str]:
    """Counts, the last of which are those of `depth.genes`, on the log scale; or why they cannot be."""
    if depth.unit == "logged" and not (values > depth.highest_log).any():
        values = np.round(np.exp2(values) - 1, 1).astype(np.float32).astype(float)
    counts = values[-len(depth.genes) :]
    positive = values[values > 0]
    if (~np.isnan(counts)).sum() < depth.fewest:
        return values, "no_depth"
    if not (counts > 0).any():
        return values, "shallow"
    if np.mean(positive == np.rint(positive)) < FEWEST_WHOLE and depth.unit != "logged":
        per_million = abs(total - 1e6) < 1e4 and depth.unit != "per_million"
        if depth.unit == "whole" or per_million or positive.max() <= depth.highest_log:
            return values, "no_counts"
    factor = np.exp(np.median(np.log((counts / depth.geometric_means)[counts > 0])))
    poisson = 1 + depth.extra_poisson
    roots = np.sqrt(values / factor * (depth.dispersion / poisson))
    logs = np.arcsinh(roots) * (2 / np.log(2)) + np.log2(poisson / (4 * depth.dispersion))
    return logs, "shallow" * bool(factor < depth.shallowest)


def _examine(checks: Checks, given: np.ndarray, total: float, sizes: np.ndarray) -> Finding:
    known = given[~np.isnan(given)]
    if len(known) >= checks.fewest_alike and known.min() == known.max():
        return _refused("flat")
    coded = given < (-np.inf if checks.least is None else checks.least)
    if coded.sum() > max(1, BELOW_ALL * len(known)):
        return _refused("no_counts" if checks.depth else "scale")
    if coded[: sizes[0]].any():
        return _refused("value", checks.inputs[(first := np.argmax(coded))], f"{given[first]:g}")
    values = np.where(coded, np.nan, given)
    if checks.depth:
        values, cause = stabilised(checks.depth, values, total)
        if cause:
            return _refused(cause)
    inputs, others = values[: sizes[0]], values[sizes[0] : sizes[1]]
    if not checks.panel or (~np.isnan(others)).sum() < FEWEST_IN_PANEL:
        return _by_inputs(checks, given, inputs)
    return _by_panel(checks, checks.panel, given, inputs, others)


def _by_inputs(checks: Checks, given: np.ndarray, inputs: np.ndarray) -> Finding:
    """So few genes cannot tell a shift from another scale, so nothing is corrected."""
    found, known = _read(checks, given, inputs, [0.0]), ~np.isnan(inputs)
    if not checks.level or known.sum() < FEWEST_ALIKE:
        return found
    deviations = _logged(inputs, checks.log2) - checks.mean
    shift = level_of(deviations[known], np.asarray(checks.sd)[known])[0] - checks.level.centre
    distance, shown = abs(shift) * np.sqrt(known.mean()), f"{shift:+.2f}"
    if distance > checks.level.far:
        return _refused("level" if found.readings else "scale", value=shown)
    if found.readings and distance > checks.level.usual:
        return _read(checks, given, inputs, [0.0, shift])._replace(if_unsure=say("unsure", value=shown))
    return found


def _by_panel(
    checks: Checks, panel: Panel, given: np.ndarray, inputs: np.ndarray, others: np.ndarray
) -> Finding:
    logs = _logged(others, checks.log2)
    shift, own, moved, odd = _compare(panel, logs)
    if checks.depth:  # a size factor has set the level
        return _refused("scale") if odd == 2 else _read(checks, given, inputs, [0.0])
    if not moved and not odd:
        return _read(checks, given, inputs, [0.0])
    if odd and not any(_compare(panel, _logged(others, not checks.log2))[2:]):
        note = say("relogged", value="on" if checks.log2 else "not on")
        return _noted(_read(checks._replace(log2=not checks.log2), given, inputs, [0.0]), note)
    if odd == 2 or (odd and moved == 2) or _is_rescaled(panel, logs, max(moved, 1)):
        return _refused("scale")
    if not moved:
        return _read(checks, given, inputs, [0.0])
    shown = f"{shift:+.2f}"
    if moved == 1:
        return _read(checks, given, inputs, [0.0, shift])._replace(if_unsure=say("unsure", value=shown))
    found = _read(checks, given, inputs, [shift, shift - own, shift + own])
    return _noted(found, say("corrected", value=shown))._replace(if_unsure=say("close", value=shown))


def _is_rescaled(panel: Panel, logs: np.ndarray, grade: int) -> bool:
    """Whether z-scores, another logarithm or unlogged ratios explain an unusual sample better."""
    is_centred = abs(np.nanmean(logs)) < 1 < np.mean(panel.mean) - np.nanmean(logs)
    readings = [logs * factor for factor in OTHER_LOGS] + [np.log2(logs)] * (not (logs <= 0).any())
    return is_centred or any(max(_compare(panel, reading)[2:]) < grade for reading in readings)


def _compare(panel: Panel, logs: np.ndarray) -> tuple[float, float, int, int]:
    """The shift, and its error; and whether it, and the rest of the profile, is usual (0) or far (2)."""
    share = np.mean(~np.isnan(logs))
    found = profile(logs, np.array([panel.mean, panel.sd, panel.weight, panel.tilt]))
    if any(abs(found[2] - own) < SAME for own in panel.outliers):
        return 0.0, 0.0, 0, 0
    if share >= WHOLE_PANEL:
        level, slope, limits, of_slope = found[0], found[1], panel.level, panel.slope
    else:
        level, slope, limits, of_slope = found[2], found[3], panel.rough_level, panel.rough_slope

    def grade(value: float, limits: Limits) -> int:
        distance = abs(value - limits.centre) * np.sqrt(share)  # fewer genes scatter more
        return int(distance > limits.usual) + int(distance > limits.far)

    shift, moved = level - limits.centre, grade(level, limits)
    below = np.mean(logs - shift * (moved > 0) < panel.bottom) > BELOW_ALL * share
    odd = max(grade(slope, of_slope), grade(found[4], panel.spread), 2 * int(below))
    return shift, OWN_LEVEL * limits.sd / np.sqrt(share), moved, odd


def _read(checks: Checks, given: np.ndarray, inputs: np.ndarray, shifts: Sequence[float]) -> Finding:
    """The inputs less each shift, if under the first they are sound."""
    logs = [_logged(inputs * 2.0**-shift, True) if checks.log2 else inputs - shift for shift in shifts]
    weight, gaps, distance = np.asarray(checks.weight), np.isnan(inputs), np.abs(logs[0] - checks.mean)
    if gaps.any():
        most = checks.most_blank if np.array(checks.gappy)[gaps].all() else checks.most_lost
        if weight[gaps].sum() > most:
            name = checks.inputs[np.argmax(weight * gaps)]
            return _refused("many_gaps" if gaps.sum() > 1 else "gaps", name, str(gaps.sum()))
    outside = (logs[0] < checks.low) | (logs[0] > checks.high)
    harm = np.where(distance > checks.wild, np.inf, np.where(outside, weight * distance / checks.sd, 0))
    if harm.sum() > checks.most_lost:
        if outside.sum() > max(1, len(inputs) / 2):
            return _refused("scale")
        return _refused("value", checks.inputs[(worst := np.argmax(harm))], f"{given[worst]:g}")
    note = say("filled", value=str(gaps.sum())) if gaps.any() else ""
    return Finding([np.where(gaps, 0, values - checks.mean) for values in logs], note)


def _logged(values: np.ndarray, log2: bool) -> np.ndarray:
    return np.log2(np.maximum(values, 1)) if log2 else values


def _refused(key: str, name: str = "", value: str = "") -> Finding:
    return Finding([], say(key, name, value))


def _noted(found: Finding, note: str) -> Finding:
    return found._replace(warning=f"{note} {found.warning}".strip()) if found.readings else found
