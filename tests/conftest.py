"""Fixtures for all tests. Imports stay light: the tests marked gpu need only numpy, cupy and pytest."""

import os
from pathlib import Path

import pytest

from genewinnow.backends import Cpu, Gpu
from genewinnow.backends.cpu import INSTRUCTION_SETS, instruction_sets
from genewinnow.backends.gpu import open_gpu
from genewinnow.errors import GenewinnowError
from genewinnow.paths import native_folder
from support.emulated_cupy import EmulatedCupy
from support.workflow import run_workflow

os.environ["GENEWINNOW_HGNC"] = "none"  # so that no test, and no job that one starts, asks HGNC's server

# tests/sanitize.sh also builds "wide": AVX-512's vector width in instructions that any processor has.
TEST_BUILDS = ["wide"] if any(native_folder().glob("*-wide.so")) else []
CPU_BUILDS = [pytest.param(name, marks=pytest.mark.kernel) for name in (*INSTRUCTION_SETS, *TEST_BUILDS)]
GPUS = ["emulated", pytest.param("cuda", marks=pytest.mark.gpu)]


def open_backend(name):
    if name == "emulated":
        return Gpu(EmulatedCupy())
    if name == "cuda":
        try:
            return open_gpu()
        except GenewinnowError as error:
            pytest.skip(str(error))
    if name not in (*instruction_sets(), *TEST_BUILDS):
        pytest.skip(f"this processor lacks {name}")
    return Cpu(2, name)


@pytest.fixture(params=CPU_BUILDS + GPUS)
def backend(request):
    """Each CPU build, the CUDA source under emulation, and a real GPU."""
    return open_backend(request.param)


@pytest.fixture(params=CPU_BUILDS)
def cpu(request):
    return open_backend(request.param)


@pytest.fixture(params=GPUS)
def gpu(request):
    return open_backend(request.param)


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("GENEWINNOW_TEST_DATA")
    if not folder:
        pytest.skip("GENEWINNOW_TEST_DATA does not name a folder of real data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The results of the whole offline demo, run once for all tests."""
    folder = tmp_path_factory.mktemp("demo")
    run_workflow(folder, None)
    return folder / "results" / "demo"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Where the real data are at hand, no test of them may pass by being skipped."""
    report = yield
    is_due = os.environ.get("GENEWINNOW_TEST_DATA") and "real_data" in item.fixturenames
    if report.skipped and is_due and not {"backend", "cpu", "gpu"} & set(item.fixturenames):
        report.outcome, report.longrepr = "failed", f"A test of real data was skipped: {report.longrepr}"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "demo" in item.fixturenames:  # one worker runs them all, so the demo runs once
            item.add_marker(pytest.mark.xdist_group("demo"))
            item.add_marker(pytest.mark.workflow)
