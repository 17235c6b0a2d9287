"""The self-checks notice faults planted in the CUDA source, and a matrix goes up with no whole copy."""

import ctypes
import tracemalloc

import numpy as np
import pytest

from genewinnow.backends import Gpu
from genewinnow.backends.choice import compare_with_cpu
from genewinnow.backends.gpu import cuda_source
from genewinnow.config.parameters import Parameters
from genewinnow.errors import GenewinnowError
from genewinnow.search.gp import engine as gp
from genewinnow.search.gp.answers import Answers
from genewinnow.search.triplets import engine as la
from genewinnow.search.triplets.gpu_scanner import GpuScanner
from support.emulated_cupy import EmulatedCupy, compile_for_cpu

CHECKS = {"gp": gp.DEVICE_CHECK, "la": la.DEVICE_CHECK}
# For each fault: its engine, an expression of the source, and what takes its place.
FAULTS = {
    "the second sweep reads the first's patients": (
        "gp",
        "data + first + lane",
        "data + (first == kSweep ? 0 : first) + lane",
    ),
    "a ragged later sweep weighs what lies beyond it": (
        "gp",
        "patient == within ? answers.weight[within] : 0",
        "patient == within ? answers.weight[within] : first > 0",
    ),
    "a fitness is not shifted": (
        "gp",
        "(poor_right * generation.good + good_right * generation.poor) >> generation.shift",
        "poor_right * generation.good + good_right * generation.poor",
    ),
    "late samples are not fetched": (
        "la",
        "start + kDepth < samples",
        "start + kDepth < lesser<i64>(samples, 296)",
    ),
    "later first rows are mistaken": ("la", "lines[slot].first", "lines[slot].first % 2"),
}


def faulty_source(engine):
    """All of an engine's faults behind one switch, so that it is compiled once."""
    source = cuda_source(engine)
    for number, (own, sound, faulty) in enumerate(FAULTS.values(), start=1):
        if own == engine:
            assert source.count(sound) == 1
            source = source.replace(sound, f"(fault == {number} ? ({faulty}) : ({sound}))")
    return "int fault;\n" + source


def self_check(monkeypatch, engine, number):
    monkeypatch.setattr("genewinnow.backends.gpu.cuda_source", faulty_source)
    ctypes.c_int.in_dll(compile_for_cpu(faulty_source(engine)), "fault").value = number
    return compare_with_cpu(Gpu(EmulatedCupy()), CHECKS[engine])


@pytest.mark.parametrize(("number", "name"), list(enumerate(FAULTS, start=1)))
def test_a_planted_fault_fails_the_self_check(monkeypatch, number, name):
    with pytest.raises(GenewinnowError, match="disagree"):
        self_check(monkeypatch, FAULTS[name][0], number)


@pytest.mark.parametrize("engine", CHECKS)
def test_the_same_source_passes_with_its_faults_off(monkeypatch, engine):
    assert self_check(monkeypatch, engine, 0) is None


@pytest.mark.parametrize("piece", [1, 20, 1000])
def test_a_matrix_arrives_whole_whatever_its_pieces(gpu, monkeypatch, piece):
    monkeypatch.setattr("genewinnow.backends.gpu.PIECE_FLOATS", piece)
    values = np.arange(35.0).reshape(5, 7).T
    expected = np.pad(values, ((0, 4), (0, 3)), constant_values=-1)
    np.testing.assert_array_equal(gpu.upload_padded(values, (11, 8), -1).get(), expected)


@pytest.mark.parametrize("engine", CHECKS)
def test_the_host_holds_no_copy_of_a_matrix_on_the_device(monkeypatch, engine):
    monkeypatch.setattr("genewinnow.backends.gpu.PIECE_FLOATS", 2**14)
    gpu, values = Gpu(EmulatedCupy()), np.ones((4096, 256), np.float32)
    answers = Answers(np.arange(256) < 9, np.ones(256, int))
    tracemalloc.start()
    try:
        gp.Engine(gpu, values, answers, Parameters((4, 4))) if engine == "gp" else GpuScanner(gpu, values)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak == pytest.approx(values.nbytes, rel=0.1)  # the emulated device's own copy
