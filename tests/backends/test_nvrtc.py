"""NVRTC compiles every kernel as CuPy would, without a GPU."""

import re

import numpy as np
import pytest

from genewinnow.backends.gpu import COMPILE_OPTIONS, cuda_source
from genewinnow.papers.tiles.engine import LOCAL_BYTES
from genewinnow.paths import KERNELS
from support.emulated_cupy import kernel_names

ENGINES = sorted(path.parent.name for path in KERNELS.glob("*/cuda.cu"))
ADDED_BY_CUPY = ("-ftz=true", "--device-as-default-execution-space")  # see cupy/cuda/compiler.py


@pytest.mark.parametrize("architecture", ["sm_75", "sm_80", "sm_90"])
@pytest.mark.parametrize("engine", ENGINES)
def test_kernels_compile_without_spills(engine, architecture):
    pytest.importorskip("cupy")
    from cupy_backends.cuda.libs import nvrtc

    source = cuda_source(engine)
    program = nvrtc.createProgram(source, f"{engine}.cu", [], [])
    options = [*COMPILE_OPTIONS, *ADDED_BY_CUPY, f"-arch={architecture}", "--ptxas-options=-v"]
    try:
        nvrtc.compileProgram(program, options)
    except nvrtc.NVRTCError:
        pytest.fail(nvrtc.getProgramLog(program))
    log = nvrtc.getProgramLog(program)

    pattern = r"properties for (\w+)\n.*?(\d+) bytes stack frame, (\d+) bytes spill stores"
    usage = {name: (int(frame), int(spills)) for name, frame, spills in re.findall(pattern, log)}
    assert "warning" not in log
    assert set(kernel_names(source)) <= set(usage), log
    if engine == "gp":  # NVRTC itself divides for the table of constants, where the emulation cannot see it
        assert (np.arange(-500, 501, dtype="f4") / np.float32(100)).tobytes() in nvrtc.getCUBIN(program)
    for name in kernel_names(source):
        frame, spills = usage[name]
        assert spills == 0, f"{name} spills registers"
        assert engine != "tiles" or frame <= LOCAL_BYTES, f"{name} outgrows the estimate of local memory"
        if "evaluate" in name:
            assert frame == 0, f"the interpreter {name} uses local memory"
