"""Whatever a reader must know beside the verdict's claims."""

from genewinnow.stats.permutation import LEVEL
from genewinnow.training.prepared import Prepared
from genewinnow.validation.folds.design import split_warnings
from genewinnow.validation.result import Result
from genewinnow.wording import listed


def qualifications(result: Result, data: Prepared) -> list[str]:
    return [
        *result.cohort.summary["warnings"],
        *split_warnings(result.split),
        *data.encoding[0].qualifications,
        *_drifting(result),
        *_flat(result),
    ]


def _drifting(result: Result) -> list[str]:
    """Of the score in either form, and of each clinical column."""
    checks = (
        result.cox.dropna(subset="level")
        .drop_duplicates("variable")[["variable", "proportional_hazards_p"]]
        .to_numpy()
    )
    found = {f"'{name}'" if place else "the score": p for place, (name, p) in enumerate(checks)}
    metrics = result.metrics.set_index(["model", "set", "metric"])["value"].to_dict()
    found["the risk groups"] = metrics.get(
        (result.evidence.headline, "held_out", "proportional_hazards_p"), 1
    )
    if not (drifting := [name for name, p in found.items() if p < LEVEL]):
        return []
    return [
        f"Hazards are not proportional for {listed(drifting)} (p < {LEVEL}). Such a ratio is an average "
        "over the follow-up, so rely on the curves and on the calibration at each horizon."
    ]


def _flat(result: Result) -> list[str]:
    model = result.models[result.evidence.headline]
    if model.curve is None or model.curve.slope > 0:
        return []
    return [
        f"In its inner cross-validation, the final {model.name} model's score did not go with the outcome. "
        "So it gives everyone the cohort's average risk, and its risk groups are not to be relied on."
    ]
