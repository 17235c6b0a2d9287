"""Labels each patient poor or good, or gives the reason why not."""

import numpy as np
import pandas as pd

from genewinnow.config.evaluate import Limits

POOR, GOOD = 1, 0


def label_patients(clinical: pd.DataFrame, samples: pd.DataFrame, outcome: Limits) -> pd.DataFrame:
    """Sample, label, reason, time, event and any entry and competing of everyone in either table, by id."""
    outcomes = ["time", "event", *(role for role in ("entry", "competing") if role in clinical)]
    everyone = pd.Index(sorted({*clinical["sample"], *samples["sample"]}), name="sample")
    table = clinical.set_index("sample").reindex(index=everyone, columns=["label", *outcomes]).astype(float)
    table["reason"] = ""
    if "label" in clinical:
        table["reason"] = (
            table["label"].map({POOR: "poor class", GOOD: "good class"}).fillna("in neither class")
        )
    else:
        table["label"], table["reason"] = _by_survival(table, outcome)
    table.loc[~everyone.isin(clinical["sample"]), "reason"] = "no clinical row"
    table.loc[~everyone.isin(samples["sample"]), ["label", "reason"]] = np.nan, "no expression data"
    for copy, kept in _copies(table, samples).items():
        # With an outcome, the copy of a training chip would count as a held-out patient.
        table.loc[copy, ["label", *outcomes]], table.loc[copy, "reason"] = np.nan, f"duplicate of {kept}"
    return table.reset_index()[["sample", "label", "reason", *outcomes]]


def _by_survival(table: pd.DataFrame, outcome: Limits) -> tuple[np.ndarray, np.ndarray]:
    time, event, competing = table["time"], table["event"], table.get("competing", 0 * table["event"])
    within, free_for = outcome.event_within, outcome.event_free_for
    cases = [
        (time.isna() | event.isna(), np.nan, "outcome unknown"),
        ((event == 1) & (time <= within), POOR, f"event within {within:g} years"),
        (event == 1, np.nan, f"event after {within:g} years"),
        (time >= free_for, GOOD, f"no event in {free_for:g} years or more"),
        (competing == 1, np.nan, f"no event, but a competing one within {free_for:g} years"),
        (time < free_for, np.nan, f"no event, but followed for under {free_for:g} years"),
    ]
    conditions, labels, reasons = zip(*cases, strict=True)
    return np.select(conditions, labels, np.nan), np.select(conditions, reasons, "")


def _copies(table: pd.DataFrame, samples: pd.DataFrame) -> dict[str, str]:
    """Of samples with the same data, the first with a label stays; failing that, the first with a time."""
    copies: dict[str, str] = {}
    for original, others in samples.groupby("duplicate_of")["sample"]:
        group = table.loc[[original, *others], ["label", "time"]].isna()
        kept, *rest = group.sort_values(["label", "time"], kind="stable").index
        copies |= dict.fromkeys(rest, kept)
    return copies
