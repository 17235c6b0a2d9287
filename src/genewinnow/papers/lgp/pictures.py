"""Linear GP's figures: convergence, the population as the paper's textures, and the back ends' speed."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from genewinnow.backends import Backend
from genewinnow.figures import BLUE, GREY, VERMILION, new_figure
from genewinnow.papers.lgp.engine import REGISTERS, Cases, outputs

MOST_COLUMNS = 200  # programs drawn; each needs a few pixels


def convergence_figure(
    convergence: pd.DataFrame, baseline: tuple[str, float], cases: int, title: str
) -> Figure:
    sizes = convergence.groupby("population", sort=False)
    figure = new_figure(2.8 + 2.5 * len(sizes), 3.6)
    panels = figure.subplots(1, len(sizes), sharey=True, squeeze=False)[0]
    for axes, (population, rows) in zip(panels, sizes, strict=True):
        hits = rows.groupby("generation")["best_hits"]
        mean, shade = hits.mean(), {"color": BLUE, "alpha": 0.18, "linewidth": 0}
        axes.plot(mean, color=BLUE, label="best program,\nmean of the trials")
        axes.fill_between(mean.index, hits.min(), hits.max(), label="range of the trials", **shade)
        if "mean_hits" in rows:
            axes.plot(rows.groupby("generation")["mean_hits"].mean(), color=GREY, label="average program")
        axes.axhline(baseline[1], color=VERMILION, linestyle="--", label=baseline[0])
        axes.set(title=f"Population {population:,}", xlabel="Generation")
    panels[0].set(ylabel=f"Hits among {cases:,} training cases", ylim=(0, None))
    panels[0].yaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    figure.suptitle(title)
    return figure


def textures(backend: Backend, programs: np.ndarray, cases: Cases) -> dict[str, np.ndarray]:
    """The paper's three textures: RGBA pixels, a column for each program and a row for each instruction."""
    programs = np.ascontiguousarray(programs[:MOST_COLUMNS])
    member, counter = np.indices(programs.shape)
    code = [
        programs["operation"] / 3,
        programs["target"] / 3,
        member / len(programs),
        counter / programs.shape[1],
    ]
    flags, sources = programs["is_input"], programs["source"] / (max(len(cases.inputs), REGISTERS) - 1)
    values = register_states(backend, programs, cases.inputs[:, len(cases.targets) // 2])
    channels = {
        "Operation, target, individual, counter": np.stack(code, axis=-1),
        "Flag 1, source 1, flag 2, source 2": np.stack([flags, sources], axis=-1).reshape(*programs.shape, 4),
        "Registers 0 to 3 on one case": np.nan_to_num(0.5 + np.arctan(values) / np.pi),
    }
    for pixels in channels.values():
        pixels[..., 3] = 0.5 + pixels[..., 3] / 2  # a transparent pixel would hide its other channels
    return {name: pixels.swapaxes(0, 1).clip(0, 1) for name, pixels in channels.items()}


def register_states(backend: Backend, programs: np.ndarray, case: np.ndarray) -> np.ndarray:
    """Programs × instructions × registers. The machine shows only register 0, so each is renamed to it."""
    states, inputs = np.empty((*programs.shape, REGISTERS)), np.ascontiguousarray(case[:, None])
    for register in range(REGISTERS):
        renamed = programs.copy()
        renamed["target"] ^= register
        renamed["source"][renamed["is_input"] == 0] ^= register
        for last in range(programs.shape[1]):
            states[:, last, register] = outputs(backend, inputs, renamed[:, : last + 1].copy())[:, 0]
    return states


def textures_figure(by_generation: Mapping[int, Mapping[str, np.ndarray]], title: str) -> Figure:
    figure = new_figure(10.5, 5.6)
    columns = figure.subplots(3, len(by_generation), sharex=True, sharey=True, squeeze=False).T
    for column, (generation, pictures) in zip(columns, by_generation.items(), strict=True):
        for axes, (name, pixels) in zip(column, pictures.items(), strict=True):
            axes.imshow(pixels, aspect="auto", interpolation="none")
            axes.set_title(f"Generation {generation}. {name}", fontsize=9.5)
            axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        column[-1].set_xlabel(f"Program (at most the first {MOST_COLUMNS})")
    columns[0][1].set_ylabel("Instruction")
    figure.suptitle(f"{title}\nThe four values are red, green, blue and opacity; a band means agreement")
    return figure


def backends_figure(ratios: pd.DataFrame, title: str) -> Figure:
    figure = new_figure(7.5, 3.8)
    axes = figure.subplots()
    backends, populations = ratios.groupby("backend", sort=False), ratios["population"].unique()
    width = 0.8 / len(backends)
    for place, (backend, own) in enumerate(backends):
        middles = np.arange(len(own)) + (place + 0.5) * width - 0.4
        axes.bar(middles, own["ratio"], width, yerr=own["ratio_se"].fillna(0), label=backend)
    axes.set_xticks(range(len(populations)), [f"{size:,}" for size in populations])
    axes.set(xlabel="Population", ylabel="Times as fast as the first back end")
    figure.legend(loc="outside right center")
    figure.suptitle(f"{title}: the same trials on each back end, with standard errors")
    return figure
