from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from genewinnow.backends import Cpu
from genewinnow.backends.choice import compare_with_cpu
from genewinnow.errors import GenewinnowError
from genewinnow.papers.lgp.engine import DEVICE_CHECK, INSTRUCTION, Cases, Search, evaluate, evolve, outputs
from support import lgp_reference as reference
from support.random_reference import subkey

ADD, MULTIPLY, DIVIDE = 0, 2, 3
AWKWARD = [0, -0.0, 1e-30, 1e-42, 3e38, -1e20, 2.0**21, 2.0**32, np.inf, np.nan]


def random_programs(count, length=16):
    random = np.random.default_rng(length)
    programs = np.zeros((count, length), INSTRUCTION)
    for field, bound in {"operation": 4, "target": 4, "is_input": 2, "source": 11}.items():
        programs[field] = random.integers(bound, size=programs[field].shape)
    return programs


def random_cases(count, classes=0):
    random = np.random.default_rng(count)
    inputs = random.normal(0, 3, (3, count)).astype(np.float32)
    inputs[0, : len(AWKWARD)] = AWKWARD[:count]
    targets = random.integers(classes, size=count) if classes else random.normal(1, 1, count)
    return Cases(inputs, targets.astype(np.float32), classes, tolerance=0.5)


def one_instruction(*fields):
    return np.array([[fields]], INSTRUCTION)


@pytest.mark.parametrize(("cases", "length"), [(1, 16), (50, 64), (251, 16), (530, 1), (530, 16)])
def test_outputs_equal_the_reference(backend, cases, length):
    programs, inputs = random_programs(40, length), random_cases(cases).inputs
    expected = [reference.run(program, inputs) for program in reference.as_lists(programs)]
    np.testing.assert_array_equal(outputs(backend, inputs, programs), expected)


@pytest.mark.parametrize(
    ("classes", "closeness"), [(0, False), (0, True), (2, False), (7, False), (8, False)]
)
@pytest.mark.parametrize("tame", [False, True])
def test_fitness_equals_the_reference(backend, classes, closeness, tame):
    programs, cases = random_programs(30), random_cases(270, classes)
    if tame:
        cases.inputs[0, : len(AWKWARD)] = 0.5
    expected = [reference.fitness(program, cases, closeness) for program in reference.as_lists(programs)]
    assert evaluate(backend, cases, programs, closeness).tolist() == expected
    assert len(set(expected)) > 5


@pytest.mark.parametrize("classes", [3, 7, 1001])
@pytest.mark.parametrize("largest", [2.0**21 - 1, 3e38])
def test_the_class_is_exact_for_outputs_of_any_size(backend, classes, largest):
    values = (np.geomspace(0.1, largest, 400) * np.resize([1, -1], 400)).astype(np.float32)
    labels = np.array([int(abs(value)) % classes for value in values.tolist()], np.float32)
    identity = one_instruction(MULTIPLY, 0, (1, 0), (0, 0))
    assert evaluate(backend, Cases(values[None], labels, classes), identity) == 400
    assert evaluate(backend, Cases(values[None], (labels + 1) % classes, classes), identity) == 0


def test_registers_start_at_one_and_division_by_zero_gives_one(backend):
    inputs = np.array([[0, -0.0, 4]], np.float32)
    assert outputs(backend, inputs, one_instruction(ADD, 0, (0, 0), (1, 6))).tolist() == [[2, 2, 2]]
    assert outputs(backend, inputs, one_instruction(DIVIDE, 0, (0, 1), (3, 0))).tolist() == [[1, 1, 0.25]]


@cache
def reference_trial(classes, search, number):
    return list(reference.trial(random_cases(20, classes), search, subkey(99, number)))


@pytest.mark.parametrize(
    ("classes", "search"),
    [
        (3, Search(37, generations=4)),
        (0, Search(1, generations=2)),
        (
            0,
            Search(33, 4, instructions=5, mutation_rate=0.3, tournament_size=3, elitism=True, closeness=True),
        ),
    ],
)
def test_evolution_equals_the_reference(backend, classes, search):
    found = evolve(backend, random_cases(20, classes), search, 99, range(3, 5))
    for row, number in enumerate(range(3, 5)):
        history = reference_trial(classes, search, number)
        assert found.records[row].tolist() == [(sum(s), max(s), reference.best_of(s)) for _, s in history]
        assert reference.as_lists(found.champions[row]) == [p[reference.best_of(s)] for p, s in history]
        assert reference.as_lists(found.last_population[row]) == history[-1][0]


def test_threads_and_batching_change_nothing(cpu):
    cases, search = random_cases(50, 4), Search(700, generations=5)
    together = evolve(replace(cpu, threads=3), cases, search, 1, range(3))
    alone = evolve(Cpu(1), cases, search, 1, range(2, 3))
    np.testing.assert_array_equal(together.last_population[2:], alone.last_population)


def test_a_tenth_of_the_fields_are_drawn_again(cpu):
    before, after = (
        evolve(cpu, random_cases(5), Search(1, generations), 1, range(1000)).last_population
        for generations in (1, 2)
    )
    for field, choices in {"operation": 4, "target": 4, "is_input": 2, "source": 4}.items():
        assert np.mean(before[field] != after[field]) == pytest.approx(0.1 * (1 - 1 / choices), abs=0.008)


def test_the_device_check_passes(gpu):
    compare_with_cpu(gpu, DEVICE_CHECK)


@pytest.mark.parametrize("fields", [(4, 0, (0, 0), (0, 0)), (0, 4, (0, 0), (0, 0)), (0, 0, (0, 2), (0, 0))])
def test_malformed_instructions_are_refused(fields):
    with pytest.raises(GenewinnowError, match="fields must stay below"):
        evaluate(Cpu(), random_cases(5), one_instruction(*fields))


def test_sizes_beyond_the_machine_are_refused():
    with pytest.raises(GenewinnowError, match="1 to 64 instructions"):
        evolve(Cpu(), random_cases(5), Search(4, instructions=65), 1, range(1))
    with pytest.raises(GenewinnowError, match=r"needs about .* GB.*lgp\.populations"):
        evolve(Cpu(), random_cases(5), Search(2 * 10**9, instructions=64), 1, range(1))
