"""What the CUDA back end expects of the real CuPy and of a GPU machine, as far as it shows without a GPU."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from genewinnow.backends import Gpu
from support.emulated_cupy import EmulatedCupy

CHECKOUT = Path(__file__).parents[2]

LIST_IMPORTS = """
import runpy, sys
import numpy, pytest
before = {name.partition(".")[0] for name in sys.modules}
from genewinnow.cli.doctor import device_checks
device_checks()
for file in sys.argv[1:]:
    runpy.run_path(file)
print(*{name.partition(".")[0] for name in sys.modules} - before - sys.stdlib_module_names)
"""


def run_python(code, *arguments, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CUPY_")}
    command = [sys.executable, "-c", code, *arguments]
    done = subprocess.run(command, env=inherited | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize(("writable", "in_memory"), [(True, "None"), (False, "1")])
def test_cupy_imports_whether_or_not_the_home_folder_can_be_written(tmp_path, writable, in_memory):
    pytest.importorskip("cupy")
    home = tmp_path / "home"
    if not writable:
        home.touch()  # a file takes no subfolder, even from root
    code = "from genewinnow.backends.gpu import *; import_cupy(); print(os.getenv('CUPY_CACHE_IN_MEMORY'))"
    assert run_python(code, HOME=str(home)) == [in_memory]


def test_the_pins_bring_the_headers_that_cupy_compiles_with():
    pathfinder = pytest.importorskip("cuda.pathfinder")
    assert "site-packages" in pathfinder.find_nvidia_header_directory("cudart")  # no toolkit of the machine's


def test_the_gpu_tests_and_benchmark_import_only_numpy_and_pytest():
    patterns = "tests/conftest.py tests/*/test_*kernel*.py benchmarks/gpu.py benchmarks/gpu_cases/*.py"
    files = [file for pattern in patterns.split() for file in CHECKOUT.glob(pattern)]
    folders = os.pathsep.join(str(CHECKOUT / name) for name in ("tests", "benchmarks"))
    imported = run_python(LIST_IMPORTS, *files, PYTHONPATH=folders)
    packages = {name for name in imported if not name.startswith(("_", "cython_runtime"))}  # numpy.random's
    assert packages - {"genewinnow"} == {"support", "harness"}


def test_a_device_array_with_strides_is_refused():
    gpu = Gpu(EmulatedCupy())
    with pytest.raises(TypeError, match="contiguous"):
        gpu.launch("lgp", "evaluate", 1, 32, gpu.cupy.asarray(np.zeros((2, 3), np.float32).T))
