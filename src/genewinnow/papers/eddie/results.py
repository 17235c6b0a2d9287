"""One stock's tables, summary and pictures. The best run is chosen on the training days alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.config.eddie import Eddie
from genewinnow.figures import save_figure
from genewinnow.formats.output import write_json, write_text, write_tsv
from genewinnow.formats.prices import Prices
from genewinnow.papers.eddie.decisions import decide, rates
from genewinnow.papers.eddie.pictures import rates_figure, signals_figure, tree_figure
from genewinnow.papers.eddie.text import tree_text
from genewinnow.papers.eddie.trees import BUY, WAIT, Tree
from genewinnow.papers.eddie.windows import Window

MEASURES = ["rc", "rmc", "rf", "fitness"]
BASELINES = {"always_buy": BUY, "never_buy": WAIT}


@dataclass(frozen=True)
class Stock:
    name: str
    simulated: bool
    prices: Prices
    windows: dict[str, Window]
    settings: Eddie

    def judge(self, tree: Tree) -> list[dict[str, Any]]:
        """A row for the training days and one for the test days."""
        return [
            {"set": part} | rates(decide(tree, window.days), window.days.signals, self.settings.weights)
            for part, window in self.windows.items()
        ]


def write_results(stock: Stock, trees: Sequence[Tree], convergence: pd.DataFrame, folder: Path) -> None:
    runs = pd.DataFrame(
        {"run": run, **row, "tests": sum(node.kind == "test" for node in tree.nodes())}
        for run, tree in enumerate(trees, 1)
        for row in stock.judge(tree)
    )
    training = runs[runs["set"] == "train"].sort_values(["fitness", "tests"], ascending=[False, True])
    best_run = int(training["run"].iloc[0])
    best = trees[best_run - 1]
    comparison, daily = _comparison(stock, runs, best), _daily(stock, best)

    tables = {"runs": runs, "rates": comparison, "signals": daily, "convergence": convergence}
    for name, table in tables.items():
        write_tsv(table.assign(simulated=int(stock.simulated)), folder / f"{name}.tsv")
    heading = f"# {stock.name}{' (simulated data)' * stock.simulated}, run"
    texts = [f"{heading} {run}\n{tree_text(tree)}" for run, tree in enumerate(trees, 1)]
    write_text("\n".join(texts), folder / "trees.txt")
    write_text(texts[best_run - 1], folder / "best_tree.txt")
    question = f"a rise of {stock.settings.rise_percent:g}% within {stock.settings.horizon} days"
    figures = {
        "best_tree": tree_figure(best, f"{stock.name}: the best tree in training (run {best_run})"),
        "signals": signals_figure(daily, f"{stock.name}: the best tree's forecasts of {question}"),
        "rates": rates_figure(
            runs, comparison, f"{stock.name}: {len(trees)} runs beside the trivial strategies"
        ),
    }
    for name, figure in figures.items():
        save_figure(figure, folder / f"{name}.png", folder / f"{name}.svg", simulated=stock.simulated)
    write_json(_summary(stock, runs, comparison, best_run), folder / "summary.json")


def _comparison(stock: Stock, runs: pd.DataFrame, best: Tree) -> pd.DataFrame:
    by_set = runs.groupby("set", sort=False)[MEASURES]
    means = by_set.mean().join(by_set.sem(), rsuffix="_se").reset_index()
    rows = [{"strategy": "mean_of_runs", **row} for row in means.to_dict("records")]
    for name, tree in {"best_run": best, **BASELINES}.items():
        rows += [{"strategy": name, **row} for row in stock.judge(tree)]
    return pd.DataFrame(rows)


def _daily(stock: Stock, best: Tree) -> pd.DataFrame:
    tables = (
        pd.DataFrame(
            {
                "date": np.datetime_as_string(window.dates),
                "set": part,
                "close": window.closes,
                "signal": window.days.signals.astype(int),
                "buy": decide(best, window.days).astype(int),
            }
        )
        for part, window in stock.windows.items()
    )
    return pd.concat(tables, ignore_index=True)


def _summary(stock: Stock, runs: pd.DataFrame, comparison: pd.DataFrame, best_run: int) -> dict[str, Any]:
    def by_set(strategy: str) -> dict[str, Any]:
        return comparison[comparison["strategy"] == strategy].set_index("set")[MEASURES].to_dict("index")

    tested = runs.loc[runs["set"] == "test", "fitness"]
    trivial = max(by_set(name)["test"]["fitness"] for name in BASELINES)
    return {
        "stock": stock.name,
        "simulated": stock.simulated,
        "source": stock.prices.source,
        "price_column": stock.prices.column,
        **_span(stock.prices.dates),
        "windows": {
            part: _span(window.dates) | {"signals": window.days.signals.sum()}
            for part, window in stock.windows.items()
        },
        "runs": len(tested),
        **by_set("mean_of_runs"),
        "best_run": {"run": best_run, **by_set("best_run")},
        **{name: by_set(name) for name in BASELINES},
        "runs_beating_both_baselines_in_test": (tested > trivial).sum(),
        "settings": stock.settings.model_dump(mode="json", exclude={"prices"}, exclude_none=True),
    }


def _span(dates: np.ndarray) -> dict[str, Any]:
    return {"days": len(dates), "first_date": str(dates[0]), "last_date": str(dates[-1])}
