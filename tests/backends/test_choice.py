import ctypes
import logging
import os
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from genewinnow.backends import Cpu, DeviceCheck, Gpu, aligned_empty, choice, choose_backend, require_array
from genewinnow.backends.gpu import claim_device, gpu_slots, open_gpu
from genewinnow.backends.random import stream_key
from genewinnow.cli import doctor, main
from genewinnow.config.parameters import Parameters
from genewinnow.errors import GenewinnowError
from support.emulated_cupy import DeviceArray, EmulatedCupy


def fails_on_a_gpu(backend):
    if isinstance(backend, Gpu):
        raise OSError("libnvrtc.so.12: cannot open shared object file")
    return [np.zeros(1)]


AGREES = DeviceCheck("test", lambda backend: [np.array([1.0, np.nan])])
DIFFERS = DeviceCheck("test", lambda backend: [np.array([isinstance(backend, Gpu)])])
LACKS_NVRTC = DeviceCheck("test", fails_on_a_gpu)


@pytest.fixture
def a_gpu(monkeypatch):
    gpu = Gpu(EmulatedCupy())
    monkeypatch.setattr(choice, "open_gpu", lambda: gpu)
    return gpu


def test_a_gpu_that_agrees_is_used_unless_the_cpu_is_asked_for(a_gpu):
    assert [choose_backend(device, 3, AGREES) for device in ("auto", "cuda", "cpu")] == [a_gpu, a_gpu, Cpu(3)]


@pytest.mark.parametrize(("check", "cause"), [(DIFFERS, "disagree"), (LACKS_NVRTC, "libnvrtc.*extra cuda12")])
def test_a_failed_check_makes_auto_fall_back_and_cuda_stop(a_gpu, caplog, check, cause):
    with caplog.at_level(logging.WARNING):
        assert choose_backend("auto", 2, check) == Cpu(2)
    assert "Not using a GPU" in caplog.text
    with pytest.raises(GenewinnowError, match=f"{cause}.*device: cpu"):
        choose_backend("cuda", 2, check)


def driver_with(devices):
    def count(pointer):
        pointer._obj.value = devices
        return 0

    return SimpleNamespace(cuInit=lambda flags: 0 if devices else 100, cuDeviceGetCount=count)


@pytest.mark.parametrize(
    ("devices", "remedy", "slots"),
    [(None, "no NVIDIA driver", 1), (0, "CUDA_VISIBLE_DEVICES is ''", 1), (3, "extra cuda12 or cuda13", 3)],
)
def test_no_driver_no_device_and_no_cupy_each_give_their_remedy(monkeypatch, devices, remedy, slots):
    def load(name):
        if devices is None:
            raise OSError(name)
        return driver_with(devices)

    monkeypatch.setitem(sys.modules, "cupy", None)
    monkeypatch.setattr(ctypes, "CDLL", load)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with pytest.raises(GenewinnowError, match=remedy):
        open_gpu.__wrapped__()
    assert gpu_slots() == slots


def test_jobs_spread_over_the_devices_however_they_number_them():
    first, second = (f"test-{os.getpid()}-{bus}" for bus in ("3B", "86"))
    claims = [claim_device(seen) for seen in ([second], [second, first], [first, second], [first, second])]
    assert [number for number, _ in claims] == [0, 1, 0, 1]
    claims[0][1].close()
    claims.append(claim_device([first, second]))
    assert claims[-1][0] == 1
    for _, claim in claims:
        claim.close()


def test_an_instruction_set_that_the_processor_lacks_is_refused(monkeypatch):
    monkeypatch.setenv("GENEWINNOW_ISA", "sve")
    with pytest.raises(GenewinnowError, match="runs portable"):
        Cpu()


def test_streams_are_splitmix64():
    # The first outputs for the seed 1234567 in the generator's published test vectors.
    assert [stream_key(1234567, index) for index in range(2)] == [6457827717110365317, 3203168211198807973]


@pytest.mark.parametrize(
    "array", [[[1.0]], np.zeros((2, 3)), np.zeros((2, 4), "f4"), np.zeros(3, "f4"), np.zeros((3, 2), "f4").T]
)
def test_arrays_that_a_kernel_would_misread_are_refused(array):
    with pytest.raises(GenewinnowError, match="values"):
        require_array("values", array, np.float32, (None, 3))


def test_aligned_arrays_start_on_a_cache_line():
    assert {aligned_empty((size, 3), np.float32).ctypes.data % 64 for size in range(1, 20)} == {0}


def test_doctor_reports_the_machine_and_each_engine(capsys):
    assert main(["doctor"]) == 0
    shown = capsys.readouterr().out
    assert f"instruction set: {Cpu().instruction_set}" in shown
    assert shown.count("check of ") == 6


@pytest.mark.parametrize(("fault", "status"), [(0, 0), (1, 1)])
def test_the_benchmark_times_both_devices_and_compares_their_programs(
    a_gpu, fault, status, monkeypatch, capsys
):
    monkeypatch.setattr(doctor, "open_gpu", lambda: a_gpu)
    for name, small in {
        "ENGINES": (),
        "PAPER": Parameters((8, 8), 4, 1),
        "PAPER_SHAPE": (50, 9),
        "TIMED_GPU_RUNS": 2,
    }.items():
        monkeypatch.setattr(doctor, name, small)
    monkeypatch.setattr(DeviceArray, "get", lambda self: self._memory ^ fault)
    assert main(["doctor", "--benchmark"]) == status
    shown = capsys.readouterr()
    assert shown.out.count("million programs a second") == 2
    assert ("different programs" in shown.err) == bool(fault)
