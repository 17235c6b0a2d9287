"""Each back end breeds exactly the reference's genomes."""

from functools import cache

import numpy as np
import pytest

from genewinnow.backends import Cpu
from genewinnow.backends.choice import compare_with_cpu
from genewinnow.errors import GenewinnowError
from genewinnow.papers.fujiyama.engine import CUT_OFF, DEVICE_CHECK, Experiment, Target, evolve
from genewinnow.papers.fujiyama.operators import Operators
from support import ga_reference, tiles_reference

KEY = 2**63 + 11
HOOK = np.array([[1, 1, 1], [1, 0, 0]], bool)


def check(backend, experiment, fitness_of):
    results = evolve(backend, experiment, KEY, range(3, 5))
    for row, run in enumerate(range(3, 5)):
        genomes, history = ga_reference.evolve(experiment, KEY, run, fitness_of)
        assert [int.from_bytes(words.tobytes(), "little") for words in results.genomes[row]] == genomes
        assert results.fitness[row].tolist() == history[-1]
        at_goal = [sum(value >= experiment.goal for value in fitness) for fitness in history]
        expected = zip(map(sum, history), map(max, history), at_goal, strict=True)
        assert results.history[row].tolist() == list(map(list, expected))
        for times, needed in ((results.discovery, 1), (results.adaptation, experiment.population / 2)):
            assert times[row] == next(
                (time for time, count in enumerate(at_goal) if count >= needed), CUT_OFF
            )


@pytest.mark.parametrize(
    ("operators", "population"),
    [
        (Operators(32, 0.7), 300),
        (Operators(2, 2.0, "single_point"), 1),
        (Operators(64, 20.0, "single_point"), 21),
        (Operators(65, 3.0, "uniform"), 20),
        (Operators(200, 30.0, "single_point"), 20),
        (Operators(24, 1.0, "uniform", "bit_by_bit"), 20),
        (Operators(130, 2.0, "none", "bit_by_bit"), 10),
    ],
    ids=str,
)
def test_hamming_weight(backend, operators, population):
    check(backend, Experiment(operators, population, 5, goal=4, keeps_history=True), int.bit_count)


@pytest.mark.parametrize(
    "target",
    [Target(2, 8, HOOK), Target(3, 4, 4), Target(6, 8, HOOK.T.copy())],
    ids=["shape", "size", "two words"],
)
def test_assembly(backend, target):
    @cache
    def fitness_of(genome):
        bits, width = f"{genome:0{target.bits}b}"[::-1], target.label_bits
        _, grid = tiles_reference.classify(
            [int(bits[at : at + width], 2) for at in range(0, len(bits), width)]
        )
        if grid is None:
            return 0
        common = min(len(grid), target.cells)
        if isinstance(target.wanted, np.ndarray):
            common = tiles_reference.best_overlap(grid, list(map(tuple, np.argwhere(target.wanted).tolist())))
        return 1000 * common // (len(grid) + target.cells - common)

    operators = Operators(target.bits, 1.5, "single_point")
    check(backend, Experiment(operators, 30, 8, goal=500, target=target, keeps_history=True), fitness_of)


def test_a_run_stops_when_it_has_adapted(backend):
    operators = Operators(16, 0.5)
    stopped = evolve(backend, Experiment(operators, 40, 60, goal=5), KEY, range(3))
    for run, time in enumerate(stopped.adaptation):
        same = evolve(Cpu(), Experiment(operators, 40, time, 5, keeps_history=True), KEY, range(run, run + 1))
        assert 0 < time == stopped.generations[run] == same.adaptation[0]
        assert np.array_equal(stopped.genomes[run], same.genomes[0])


def test_the_device_check_passes(gpu):
    assert compare_with_cpu(gpu, DEVICE_CHECK) is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Operators(1, 0.5), "bits"),
        (lambda: Operators(8, 9.0), "mutation rate"),
        (lambda: Operators(8, 1.0, "two_point"), "crossover"),
        (lambda: Target(9, 8, 4), "tiles"),
        (lambda: Target(2, 8, np.ones((18, 1), bool)), "17"),
        (lambda: Experiment(Operators(8, 1.0), 0, 1, 1), "population"),
        (lambda: Experiment(Operators(8, 1.0), 4, 1, 1, Target(2, 8, 4)), "24 bits"),
        (lambda: evolve(Cpu(), Experiment(Operators(2**24, 1.0), 10**9, 1, 1), 1, range(9)), "GB"),
    ],
)
def test_bad_arguments_never_reach_the_kernel(call, message):
    with pytest.raises(GenewinnowError, match=message):
        call()
