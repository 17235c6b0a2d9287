"""The paper's experiment: discovery and adaptation times against the mutation rate."""

from typing import Any

import numpy as np
import pandas as pd

from genewinnow.backends import Backend
from genewinnow.backends.random import stream_key
from genewinnow.config.fujiyama import Fujiyama
from genewinnow.papers.fujiyama.engine import CUT_OFF, Runs, evolve
from genewinnow.papers.fujiyama.experiments import weight_experiments
from genewinnow.papers.fujiyama.operators import CROSSOVERS
from genewinnow.progress import progress

EVENTS = ("discovery", "adaptation")


def run_rates(backend: Backend, search: Fujiyama, crossover: str, seed: int, runs: range) -> pd.DataFrame:
    """These runs of every mutation rate. A rate's results do not depend on which others are listed."""
    tables = []
    for experiment in progress(weight_experiments(search, crossover), "Fujiyama landscape", "rates"):
        rate = experiment.operators.mutation_rate
        key = stream_key(seed, CROSSOVERS.index(crossover), *rate.as_integer_ratio())
        table = run_table(evolve(backend, experiment, key, runs), runs)
        tables.append(table.assign(crossover=crossover, mutation_rate=rate))
    return pd.concat(tables)[["crossover", "mutation_rate", "run", *EVENTS]]


def run_table(results: Runs, runs: range) -> pd.DataFrame:
    """A time is missing where the run was cut off first."""
    times = pd.DataFrame({event: getattr(results, event) for event in EVENTS}, dtype="Int64")
    return times.mask(times == CUT_OFF).assign(run=np.array(runs) + 1)[["run", *EVENTS]]


def in_order(runs: pd.DataFrame) -> pd.DataFrame:
    """The joined parts, alike however the runs were batched."""
    typed = runs.astype(dict.fromkeys(EVENTS, "Int64"))
    return typed.sort_values(["crossover", "mutation_rate", "run"], ignore_index=True)


def median_table(runs: pd.DataFrame, resamples: int, seed: int) -> pd.DataFrame:
    rows = [
        (
            crossover,
            rate,
            event,
            *median_with_interval(times, resamples, seed),
            len(times),
            times.isna().sum(),
        )
        for (crossover, rate), group in runs.groupby(["crossover", "mutation_rate"])
        for event, times in group[list(EVENTS)].items()
    ]
    columns = ["crossover", "mutation_rate", "event", "median", "low", "high", "runs", "cut_off"]
    return pd.DataFrame(rows, columns=columns)


def median_with_interval(times: pd.Series, resamples: int, seed: int) -> tuple[float, float, float]:
    """The median and its 95% percentile bootstrap interval. A cut-off run counts as infinitely long."""
    values = times.to_numpy(float, na_value=np.inf)
    random = np.random.default_rng(seed)
    blocks = np.array_split(np.arange(resamples), -(-resamples * len(values) // 10**6))
    medians = [np.median(random.choice(values, (len(block), len(values))), axis=1) for block in blocks]
    low, high = np.quantile(np.concatenate(medians), [0.025, 0.975], method="inverted_cdf")
    return float(np.median(values)), float(low), float(high)


def summarise(medians: pd.DataFrame) -> dict[str, Any]:
    """For each crossover, the power law of the discovery time and the rates between which adaptation ends."""
    summary = {}
    for crossover, table in medians.groupby("crossover"):
        found = table[(table["event"] == "discovery") & np.isfinite(table["median"])]
        logs = np.log(found[["mutation_rate", "median"]].to_numpy()).T
        adapted = table[table["event"] == "adaptation"].set_index("mutation_rate")["median"] < np.inf
        highest = adapted.index[adapted].max()
        summary[crossover] = {
            "discovery_exponent": np.polyfit(logs[0], logs[1], 1)[0] if len(found) > 1 else None,
            "highest_rate_adapted": highest,
            "next_rate_cut_off": adapted.index[adapted.index > highest].min(),
        }
    return summary
