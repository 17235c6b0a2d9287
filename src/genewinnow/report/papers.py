"""The studies' results beside those that their papers report."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from genewinnow.config.eddie import Eddie
from genewinnow.config.fujiyama import Fujiyama
from genewinnow.config.lgp import Lgp
from genewinnow.config.tiles import Tiles
from genewinnow.formats.folder import Folder

SEXTIC_HITS, SUBSET_SHAPES, FAILURE_RATIO, ADAPTATION_ENDS = (4, 12), 361, 2.2, 1


class Beside(NamedTuple):
    what: str
    paper: str
    ours: str
    difference: str = ""  # a sentence, where the two differ


def linear_gp(run: Folder, settings: Lgp) -> Iterator[Beside]:
    summary = run.table("lgp/summary.tsv").query("method == 'linear GP'")
    for problem, sizes in summary.groupby("problem", sort=False):
        row = sizes.loc[sizes["population"].idxmax()]
        ours = f"{row['hits']:.1f} on average at a population of {row['population']:,.0f}"
        if problem == "sextic":
            better = (
                "The paper's runs do no better than a constant. It used 16-bit floats, and leaves open "
                "details in which ours may differ from its code."
            )
            paper = "{} to {}".format(*SEXTIC_HITS)
            yield Beside(
                "Hits on the sextic, of 50", paper, ours, better * bool(row["hits"] > SEXTIC_HITS[1])
            )
        elif problem == "classification":
            stand_in = "Ours is on a simulated stand-in for Ecoli." * bool(row["simulated"])
            yield Beside("Hits in classification", "not reported", ours, stand_in)
    if settings.compare_backends:
        problem = summary["problem"].iloc[-1]
        times = run.table(f"lgp/{problem}/backends.tsv").query("population == population.max()")
        best = times.loc[times["ratio"].idxmax()]
        yield Beside(
            "Gain of the fastest back end",
            "a PC's GPU: up to 1.5 times its CPU",
            f"{best['backend']}: {best['ratio']:.1f} times the portable build",
            "The paper gained only by mutating on the GPU. Ours also speeds up the fitness.",
        )


def eddie(run: Folder, settings: Eddie) -> Iterator[Beside]:
    for stock in settings.prices:
        times = run.table(f"eddie/{stock}/times.tsv")
        first, last = times.iloc[0], times.iloc[-1]
        yield Beside(
            f"{stock}: seconds a run, at a population of {last['population']:,}",
            f"{last['paper_original']:,.0f} originally, {last['paper_opencl_cpu']:,.0f} by OpenCL "
            f"on four cores, {last['paper_opencl_gpu']:,.0f} on a GPU",
            f"{last['seconds']:.2g} on the {last['backend']}",
            "The paper's times are for GSK, on hardware of 2012 and with one tree sent at a time. Ours "
            "evaluates a whole generation at once, so the ratio does not compare like with like.",
        )
        paper, ours = (last[name] / first[name] for name in ("paper_opencl_cpu", "seconds"))
        yield Beside(
            f"{stock}: time at {last['population']:,} over time at {first['population']:,}",
            f"{paper:.0f}, about in proportion",
            f"{ours:.0f}",
            "Our runs are so short that fixed costs, the trees' sizes and the machine's load move this ratio."
            * bool(not paper / 1.5 < ours < paper * 1.5),
        )


def tiles(run: Folder, settings: Tiles) -> Iterator[Beside]:
    for space in settings.spaces:
        found = run.json(f"tiles/{space}/summary.json")
        shapes, is_exact = found["shapes_fixed"], found["method"] != "paper"
        if space == "S2_8":
            yield from _two_tiles(run, settings, found["non_deterministic"] / found["unbound"], is_exact)
        elif space == "S3_8_subset32":
            why = (
                "An independent exact program agrees with ours. We cannot explain the paper's count."
                if is_exact
                else "Random runs pass some tile sets falsely; the exact methods do not."
            )
            what = "Shapes in the subset of S(3,8), rotations apart"
            yield Beside(what, f"{SUBSET_SHAPES}", f"{shapes:,}", why * (shapes != SUBSET_SHAPES))
        else:
            yield Beside(f"Shapes in {space}, rotations apart", "not classified", f"{shapes:,}")


def _two_tiles(run: Folder, settings: Tiles, ratio: float, is_exact: bool) -> Iterator[Beside]:
    what = "S(2,8): non-deterministic sets for each unbound one"
    if settings.false_passes_up_to >= 8**8:
        passes = run.table("tiles/S2_8/false_passes.tsv")
        first, last = passes.iloc[0], passes.iloc[-1]
        yield Beside(
            "S(2,8): sets that pass falsely",
            "fewer as k, the number of runs, rises",
            f"{first['false_passes']:,.0f} at k = 1, and {last['false_passes']:,.0f} at k = {last['k']:.0f}",
        )
        theirs = last["non_deterministic"] / last["unbound"]
        how = f"{what}, by the paper's classifier at k = {last['k']:.0f}"
        yield Beside(how, f"about {FAILURE_RATIO}", f"{theirs:.2f}")
    elif not is_exact:
        yield Beside(f"{what}, by the paper's classifier", f"about {FAILURE_RATIO}", f"{ratio:.2f}")
    if is_exact:
        yield Beside(
            f"{what}, by our exact test",
            "not measured",
            f"{ratio:.2f}",
            f"This is not the paper's {FAILURE_RATIO}. A set can fail in both ways, and counts by the "
            "fault that shows first: the paper grows one site at a time, and the exact test all at once.",
        )


def fujiyama(run: Folder, settings: Fujiyama) -> Iterator[Beside]:
    for crossover, found in run.json("fujiyama/summary.json").items():
        how = "" if crossover == "none" else f", with {crossover.replace('_', '-')} crossover"
        if (exponent := found["discovery_exponent"]) is not None:
            ours = f"as µL to the power {exponent:.2f}".replace("-", "−")
            yield Beside(f"Discovery time{how}", "falls as a power of µL", ours)
        low, high = found["highest_rate_adapted"], found["next_rate_cut_off"]
        ours = f"between µL = {low:g} and {high:g}" if low and high else "not among these rates"
        differs = not (low and high and low <= ADAPTATION_ENDS <= high)
        why = (
            f"It depends on the genome's length, which the paper does not give. Ours has {settings.bits} "
            f"bits, and a cut-off at {settings.generations:,} generations, where the paper has 20,000."
        )
        yield Beside(f"Adaptation ends{how}", f"near µL = {ADAPTATION_ENDS}", ours, why * differs)
    ratios = run.table("fujiyama/mutation_speed.tsv").query("mutation_rate <= 0.5")["ratio"]
    yield Beside(
        "Poisson against bit-by-bit mutation, for µL ≤ 0.5",
        "faster, by orders of magnitude on long genomes",
        f"{ratios.min():,.1f} to {ratios.max():,.0f} times as fast",
        "On short genomes it is no faster here." * bool(np.any(ratios <= 1)),
    )
