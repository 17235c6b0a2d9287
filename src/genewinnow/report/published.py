"""Langdon and Harrison's numbers for the Uppsala cohort, beside those of this run."""

import hashlib

import pandas as pd

from genewinnow.report.formatting import ABSENT, cell
from genewinnow.validation.result import Result

# Of the outcomes of GSE3494's 236 patients, so that the cohort is known under any ids and in any format.
UPPSALA_OUTCOMES = "5cc2a6ee136af259"


def outcome_fingerprint(split: pd.DataFrame) -> str:
    """Times are rounded to months, in which the cohort was recorded."""
    known = split[["time", "event"]].dropna().to_numpy()
    outcomes = sorted((round(time * 12), int(event)) for time, event in known)
    return hashlib.sha256(repr(outcomes).encode()).hexdigest()[:16]


def is_uppsala(split: pd.DataFrame, accession: str | None) -> bool:
    return accession == "GSE3494" or outcome_fingerprint(split) == UPPSALA_OUTCOMES


def side_by_side(result: Result) -> list[tuple[str, str, str]]:
    """Rows of (what, published, ours). Ours is the `paper` model, which follows the published method."""
    split, funnel = result.split, result.funnel.set_index("stage")["features"]
    calls = result.predictions.query("model == 'paper'")[["sample", "risk"]]
    known = split.dropna(subset=["time", "event"]).merge(calls, on="sample")
    verify = known[known["set"] == "verify"]
    labelled = known[known["set"] != "excluded"]
    return [
        ("Patients with a known outcome", "236", cell(len(known))),
        ("Poor and good outcomes", "41 and 140", _pair(labelled["label"], 1, 0)),
        ("Training and verification patients", "91 and 90", _pair(known["set"], "train", "verify")),
        ("Features searched", "1,013,888", cell(funnel.iloc[0])),
        ("Kept by pass 1", "3,422", cell(funnel.get("kept by pass 1"))),
        ("Kept by the last pass", "8", cell(funnel.iloc[-1])),
        ("Inputs of the formula", "3", cell(len(result.models["paper"].inputs))),
        ("Verification set called correctly", "70%", _right(verify)),
        ("The same, by “everyone survives”", "77%", _right(verify.assign(risk="low"))),
        ("All patients called correctly, including training data", "78% (184 of 236)", _right(known)),
        ("Predicted to survive and to die", "167 and 69", _pair(known["risk"], "low", "high")),
    ]


def _pair(column: pd.Series, first: object, second: object) -> str:
    return f"{(column == first).sum()} and {(column == second).sum()}"


def _right(patients: pd.DataFrame) -> str:
    right = (patients["risk"] == patients["event"].map({1: "high", 0: "low"})).sum()
    return f"{right / len(patients):.0%} ({right} of {len(patients)})" if len(patients) else ABSENT
