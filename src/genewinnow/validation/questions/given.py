"""Does the headline model beat the given signatures, and does it add to them?"""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from genewinnow.genes.sets import gene_values
from genewinnow.stats.added_value import adds_beyond, components
from genewinnow.stats.intervals import CV_WIDENING, Estimate, interval
from genewinnow.stats.outcome import Outcome
from genewinnow.stats.permutation import LEVEL
from genewinnow.training.prepared import Prepared
from genewinnow.validation.questions.answer import Answer
from genewinnow.validation.result import Result
from genewinnow.wording import listed, p_value

MOST_NAMED = 3


def answer(result: Result, data: Prepared) -> Answer:
    table = _held(result)
    c_index = result.metrics.query("metric == 'c_index' and set == 'held_out'")
    table = table.merge(c_index[["model", "value", "low", "high"]].rename(columns={"value": "c_index"}))
    table = table.merge(result.comparisons[["model", "difference", "p", "result"]])
    adds_p = table["model"].map(_adds_p(result, data))
    # A model that shows no signal adds nothing, though among many lists some small p is bound to turn up.
    table = table.assign(adds=(adds_p <= LEVEL) & result.verdict["signal"], adds_p=adds_p)
    table["absent"] = table.pop("absent")
    table = table.sort_values("c_index", ascending=False, kind="stable", ignore_index=True)
    facts = {"signatures": len(table), "best": table["model"][0], "adds_to": int(table["adds"].sum())}
    facts["beats"] = int((table["result"] == "better").sum())
    method, warnings = _method(table, result), _warnings(table, result)
    return Answer(_sentence(table, result), {"published": table}, method, facts, warnings)


def _held(result: Result) -> pd.DataFrame:
    rows = [
        {
            "model": name,
            "kind": "list" if "genes" in result.given["models"][name] else "formula",
            "listed": own["listed"],
            "found": own["listed"] - len(own["absent"]),
            "absent": ", ".join(own["absent"]) or None,
        }
        for name, own in result.given["names"].items()
    ]
    return pd.DataFrame(rows)


def _adds_p(result: Result, data: Prepared) -> dict[str, float]:
    """One-sided. The repeats share their patients, so their mean is no surer than one of them."""
    patients, headline, found = result.evidence.once(), result.evidence.headline, {}
    outcome, columns = Outcome.of(patients), data.features.sample_positions(patients["sample"])
    unseen = result.out_of_fold.assign(repeat=result.out_of_fold.get("repeat", 0))
    repeats = [
        own.pivot(index="sample", columns="model", values="scaled_score").loc[patients["sample"]]
        for _, own in unseen.groupby("repeat")
    ]
    for name, given in result.given["models"].items():
        spanned = np.zeros((0, len(patients)))
        if "genes" in given:
            spanned = components(gene_values(data.features, given["genes"])[:, columns], outcome.stratum)
        z = np.mean([adds_beyond(outcome, own[[headline, name]].to_numpy().T, spanned) for own in repeats])
        found[name] = float(f"{ndtr(-z / (CV_WIDENING if result.settings.is_cv else 1)):.6g}")
    return found


def _sentence(table: pd.DataFrame, result: Result) -> str:
    best, ours = table.iloc[0], f"the {result.verdict['model']} model"
    name = best["model"] if len(table) == 1 else f"The best of the {len(table)}, {best['model']},"
    if best["found"] < best["listed"]:
        name = f"{name.rstrip(',')} (the data hold {best['found']:,} of its {best['listed']:,} genes)"
        name += "," * (len(table) > 1)
    words = (
        f"{name} has a C-index of {interval(Estimate(*best[['c_index', 'low', 'high']]))}, against "
        f"{result.verdict['c_index']['value']:.2f} for {ours}, which "
        + ("adds to it" if best["adds"] else "is not shown to add to it")
    )
    words += f" (one-sided p {p_value(best['adds_p'])})." if result.verdict["signal"] else "."
    if len(table) == 1 or not result.verdict["signal"]:
        return words
    if len(table) == 2:
        return f"{words} It {'adds' if table['adds'][1] else 'is not shown to add'} to {table['model'][1]}."
    return f"{words} It is shown to add to {table['adds'][1:].sum() or 'none'} of the other {len(table) - 1}."


def _method(table: pd.DataFrame, result: Result) -> str:
    lists = (
        "Each given gene list was weighted by a ridge regression on those of its genes that the data hold, "
        "tuned and calibrated by an inner cross-validation of the training patients. "
    )
    widened = f", with its standard error widened {CV_WIDENING:g}-fold" * result.settings.is_cv
    return lists * bool((table["kind"] == "list").any()) + (
        "The given signatures were compared with the headline model on the same pairs of unseen patients. "
        f"Whether it adds to one was judged by a score test{widened}, beside its own score and after "
        "regressing out a list's genes. These p-values are not adjusted for the number of signatures."
    )


def _warnings(table: pd.DataFrame, result: Result) -> tuple[str, ...]:
    found, models, names = [], result.given["models"], result.given["names"]
    if thin := [name for name, own in names.items() if 2 * len(own["absent"]) > own["listed"]]:
        found.append(
            f"The data hold under half of the genes of {_few(thin)}, so the comparison may understate "
            f"{'it' if len(thin) == 1 else 'them'}."
        )
    calls = result.out_of_fold[result.out_of_fold["risk"] != "undefined"].groupby("model")["risk"].nunique()
    if alike := [name for name, own in models.items() if "formula" in own and calls.get(name) == 1]:
        found.append(
            f"Everyone is in one risk group by {_few(alike)}: a formula means high risk from 0 upwards. "
            "Subtract its cut-off, or begin it with `centred:`. The C-index needs no cut-off."
        )
    if backwards := table.query("kind == 'formula' and high < 0.5")["model"].tolist():
        found.append(
            f"A higher score by {_few(backwards)} goes with a better outcome. If it was published so, write "
            "it with a minus sign, as the comparison takes higher for worse."
        )
    return tuple(found)


def _few(names: list[str]) -> str:
    return listed(names) if len(names) <= MOST_NAMED else f"{len(names)} given signatures"
