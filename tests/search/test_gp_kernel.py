from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from genewinnow.backends import Cpu, Gpu
from genewinnow.backends.choice import compare_with_cpu
from genewinnow.config.parameters import INPUTS_IN_A_FIRST_PROGRAM, Parameters
from genewinnow.errors import GenewinnowError
from genewinnow.search.gp.answers import Answers
from genewinnow.search.gp.engine import DEVICE_CHECK, Engine
from genewinnow.search.gp.programs import FIRST_CONSTANT, FIRST_INPUT, lengths, require_programs
from support import gp_reference as reference
from support.emulated_cupy import EmulatedCupy

TINY = Parameters(grid=(4, 4))
RUNS = {
    "the paper's demes": Parameters(grid=(26, 12), tile=1, generations=4),
    "ragged tiles and patches": Parameters(grid=(131, 3), tile=2, generations=2, deme=5),
    "tall, with large tournaments": Parameters(grid=(2, 131), tile=5, generations=2, tournament=7),
    "subtree mutation alone": Parameters((9, 9), 1, 5, 3, 1, 0, 0, 0, 1),
}


def engine_of(backend, values, poor, parameters):
    return Engine(backend, values, Answers(poor, np.ones(len(poor), int)), parameters)


def cohort(inputs=30, patients=21, seed=0):
    return reference.awkward_values(np.random.default_rng(seed), inputs, patients), np.arange(
        patients
    ) % 3 == 0


@cache
def judged_programs(patients):
    generator = np.random.default_rng(patients)
    values, poor = cohort(patients=patients, seed=patients)
    trees = [reference.random_tree(generator, len(values), generator.integers(8)) for _ in range(250)]
    expected = [float(reference.fitness(tree, values, poor)) for tree in trees]
    return values, poor, reference.encode(trees), expected


@cache
def reference_run(name):
    return list(reference.run(*cohort(), RUNS[name], key=2**63 + 5))


@pytest.mark.parametrize("patients", [2, 7, 16, 17, 33, 63, 79, 91, 97, 130, 177, 270, 411])
def test_fitness_of_random_programs_equals_the_reference(backend, patients):
    values, poor, programs, expected = judged_programs(patients)
    assert engine_of(backend, values, poor, TINY).fitness(programs).tolist() == expected


@pytest.mark.parametrize(
    ("patients", "lightest"), [(5, 0), (91, 0), (193, 255), (600, 0), (50_000, 0), (50_000, 255)]
)
def test_weighted_fitness_equals_the_reference(backend, patients, lightest):
    generator = np.random.default_rng(patients)
    values, weight = (
        reference.awkward_values(generator, 8, patients),
        generator.integers(lightest, 256, patients),
    )
    poor = np.arange(patients) >= patients // 2  # whole sweeps of one side fill a tally's half
    trees = [reference.random_tree(generator, 8, generator.integers(8)) for _ in range(12)]
    values[0], trees[0] = np.where(poor, 1, -1), ("input", 0)
    expected = [float(reference.fitness(tree, values, poor, weight)) for tree in trees]
    found = Engine(backend, values, Answers(poor, weight), TINY).fitness(reference.encode(trees))
    assert found[0] == 1
    assert found == pytest.approx(expected, abs=2e-9)


def test_a_whole_weighted_run_equals_the_reference(backend):
    (values, poor), weight, parameters = cohort(), np.arange(21) * 12, RUNS["the paper's demes"]
    winners = Engine(backend, values, Answers(poor, weight), parameters).run(key=4)
    expected = [reference.encode(trees) for trees, _ in reference.run(values, poor, parameters, 4, weight)]
    np.testing.assert_array_equal(winners.programs, expected)


@pytest.mark.parametrize("patients", [500, 520, 1290, 4100])  # each build's backlogs start among these
def test_fitness_on_many_patients_equals_the_reference(cpu, patients):
    values, poor, programs, expected = judged_programs(patients)
    assert engine_of(cpu, values, poor, TINY).fitness(programs).tolist() == expected


@cache
def reference_run_on_many_patients():
    (values, poor), weight = cohort(6, 4200), np.arange(4200) % 5
    parameters = Parameters(grid=(70, 3), tile=1, generations=2)
    runs = reference.run(values, poor, parameters, 4, weight)
    return values, Answers(poor, weight), parameters, [reference.encode(trees) for trees, _ in runs]


@pytest.mark.parametrize("threads", [1, 5])
def test_a_whole_run_on_many_patients_equals_the_reference(cpu, threads):
    *problem, expected = reference_run_on_many_patients()
    np.testing.assert_array_equal(Engine(replace(cpu, threads=threads), *problem).run(4).programs, expected)


@pytest.mark.kernel
def test_more_programs_than_wait_at_once_all_get_their_fitness():
    values, poor, programs, expected = judged_programs(520)
    found = engine_of(Cpu(3), values, poor, TINY).fitness(np.tile(programs, (530, 1)))
    np.testing.assert_array_equal(found, np.tile(expected, 530))


def test_fitness_by_hand(backend):
    values = np.float32([[1, -1, -1, -1, 0, 2], [0, 0, 0, 0, 0, 0], [-1e-30] * 4 + [-1, -1]])
    poor = np.array([True, True, False, False, False, False])
    x, zero, tiny = (("input", row) for row in range(3))
    trees = [x, ("/", x, zero), ("/", zero, zero), ("constant", 600), ("*", tiny, ("*", tiny, tiny))]
    # 0 counts as poor; infinities keep their sign; NaN is wrong; one class costs 1; underflow gives 0.
    expected = [0.5, 0.5, -1, -0.5, 0.75]
    assert engine_of(backend, values, poor, TINY).fitness(reference.encode(trees)).tolist() == expected


@pytest.mark.parametrize("name", RUNS)
def test_a_whole_run_equals_the_reference(backend, name):
    winners = engine_of(backend, *cohort(), RUNS[name]).run(key=2**63 + 5)
    np.testing.assert_array_equal(
        winners.programs, [reference.encode(trees) for trees, _ in reference_run(name)]
    )
    assert winners.fitness.tolist() == [fitness for _, fitness in reference_run(name)]


def test_threads_and_instruction_sets_evolve_the_same_programs(cpu):
    parameters = Parameters(grid=(300, 140), tile=16, generations=4)
    runs = [
        engine_of(backend, *cohort(500, 91), parameters).run(key=7).programs
        for backend in (Cpu(1, "portable"), replace(cpu, threads=1), cpu, replace(cpu, threads=5))
    ]
    assert all(np.array_equal(runs[0], run) for run in runs)


def test_a_run_does_not_depend_on_the_runs_before_it(cpu):
    engine = engine_of(cpu, *cohort(), Parameters(grid=(40, 40), tile=4))
    first, other, again = (engine.run(key).programs for key in (1, 2, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("work", [1, 500_000, 2**30], ids=["a generation a call", "two calls", "one call"])
@pytest.mark.parametrize("threads", [1, 2, 7])
def test_runs_that_share_a_call_equal_the_reference(monkeypatch, work, threads):
    monkeypatch.setattr("genewinnow.search.gp.engine.WORK_AT_ONCE", work)
    name, keys = "the paper's demes", [2**63 + 5, 1, 2, 3, 4, 5, 2**63 + 5]
    engine = engine_of(Cpu(threads), *cohort(), RUNS[name])
    runs = list(engine.runs(keys))
    for run in (runs[0], runs[-1]):
        np.testing.assert_array_equal(
            run.programs, [reference.encode(trees) for trees, _ in reference_run(name)]
        )
    for key, run in zip(keys, runs, strict=True):
        alone = engine.run(key)
        assert (run.fitness.tolist(), run.nodes_evaluated) == (alone.fitness.tolist(), alone.nodes_evaluated)


def test_runs_that_share_a_gpus_launches_equal_the_cpus(gpu, monkeypatch):
    parameters = Parameters(grid=(27, 25), tile=24, generations=1)  # the first tile has two slices
    monkeypatch.setattr("genewinnow.search.gp.engine.CELLS_AT_ONCE", 2 * parameters.cells)
    ours, theirs = (
        [(run.programs.tolist(), run.fitness.tolist()) for run in engine.runs([1, 2**64 - 1, 3])]
        for engine in (engine_of(backend, *cohort(), parameters) for backend in (Cpu(), gpu))
    )
    assert ours == theirs


@pytest.mark.gpu
@pytest.mark.parametrize("gpu", ["cuda"], indirect=True)
def test_a_real_gpu_evolves_the_cpus_programs_at_scale(gpu):
    parameters = Parameters(grid=(1024, 512), tile=64)
    ours, theirs = (engine_of(backend, *cohort(50_000, 91), parameters).run(3) for backend in (Cpu(2), gpu))
    np.testing.assert_array_equal(ours.programs, theirs.programs)


def test_the_first_generation_is_ramped_half_and_half(cpu):
    programs = (
        engine_of(cpu, *cohort(), Parameters(grid=(200, 200), tile=1, generations=0)).run(1).programs[0]
    )
    require_programs(programs, 30)
    nodes = programs[:, :15]
    inputs, constants = (
        (nodes >= FIRST_INPUT).sum(),
        ((nodes >= FIRST_CONSTANT) & (nodes < FIRST_INPUT)).sum(),
    )
    assert inputs / (inputs + constants) == pytest.approx(0.5, abs=0.005)
    assert inputs / len(programs) == pytest.approx(INPUTS_IN_A_FIRST_PROGRAM, abs=0.03)
    assert (lengths(programs) == 15).mean() == pytest.approx(1 / 6 + 1 / 6 / 64, abs=0.008)
    assert set(np.unique(nodes)) == set(range(FIRST_INPUT + 30))


def test_the_self_check_passes(gpu):
    assert compare_with_cpu(gpu, DEVICE_CHECK) is None


def test_a_population_beyond_the_device_is_refused_with_the_estimate():
    with pytest.raises(GenewinnowError, match=r"5,242,880 .* about 0\.7 GB.* 0\.5 GB free.*gp\.grid"):
        engine_of(Gpu(EmulatedCupy(free_bytes=5e8)), *cohort(), Parameters())


def test_damaged_programs_never_reach_the_kernel(cpu):
    values, poor, programs, _ = judged_programs(17)
    engine, generator, refused = engine_of(cpu, values, poor, TINY), np.random.default_rng(0), 0
    for program in programs:
        damaged = program[None].copy()
        damaged[0, generator.choice([0, 2, 15])] ^= 1 << generator.integers(32)
        try:
            assert -1 <= engine.fitness(damaged)[0] <= 1
        except GenewinnowError:
            refused += 1
    assert refused > len(programs) / 2


@pytest.mark.parametrize(
    ("poor", "message"),
    [
        (np.zeros(21, bool), "0 poor and 21 good"),
        (np.arange(20) < 5, "each of 21"),
        (np.arange(21), "true or false"),
    ],
)
def test_unusable_outcomes_are_refused(poor, message):
    with pytest.raises(GenewinnowError, match=message):
        engine_of(Cpu(), cohort()[0], poor, TINY).run(1)
