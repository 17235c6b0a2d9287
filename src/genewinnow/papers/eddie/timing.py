"""The paper's main result: the time of a run, by the size of its population."""

import time
from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from genewinnow.backends import Backend
from genewinnow.backends.random import stream_key
from genewinnow.figures import BLUE, GREY, ORANGE, VERMILION, new_figure, plain
from genewinnow.papers.eddie.engine import Days, Search, evolve

TIMED_RUNS = 5
# Mean seconds on GSK, from Table 3 of Brookhouse, Otero and Kampouridis (2014).
PAPER = pd.DataFrame(
    {
        "paper_original": [81.7, 422.7, 1005.7, 1498.3, 1617.0],
        "paper_opencl_cpu": [4.5, 19.8, 41.9, 73.0, 98.2],
        "paper_opencl_gpu": [95.8, 563.2, 1208.3, 1807.6, 2398.6],
    },
    [50, 250, 500, 750, 1000],
)
LINES = {
    "paper_opencl_gpu": ("The paper: OpenCL on a GPU", VERMILION),
    "paper_original": ("The paper: the original EDDIE", GREY),
    "paper_opencl_cpu": ("The paper: OpenCL on four cores", ORANGE),
}


def time_populations(backend: Backend, days: Days, search: Search, seed: int) -> pd.DataFrame:
    """Seconds for one run at a time, at each of the paper's sizes, with the paper's beside them."""

    def seconds(population: int, run: int) -> float:
        started = time.perf_counter()
        evolve(backend, days, replace(search, population=population), stream_key(seed), range(run, run + 1))
        return time.perf_counter() - started

    seconds(PAPER.index[0], 0)  # loads the libraries
    times = pd.DataFrame({size: [seconds(size, run) for run in range(TIMED_RUNS)] for size in PAPER.index})
    ours = pd.DataFrame({"seconds": times.mean(), "seconds_se": times.sem(), "backend": str(backend)})
    return ours.join(PAPER).reset_index(names="population")


def times_figure(times: pd.DataFrame, stock: str) -> Figure:
    figure = new_figure(7.5, 4.4)
    axes = figure.subplots()
    for column, (label, colour) in LINES.items():
        axes.plot(times["population"], times[column], "o--", color=colour, markersize=4, label=label)
    label = f"Ours: {times['backend'].iloc[0]}"
    axes.errorbar(
        times["population"], times["seconds"], times["seconds_se"], fmt="o-", color=BLUE, label=label
    )
    axes.set(xlabel="Population", ylabel="Seconds a run", yscale="log", xticks=times["population"])
    axes.set_title(f"{plain(stock)}: time by population size")
    figure.legend(loc="outside lower center", ncols=2)
    return figure
