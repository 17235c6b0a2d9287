"""Test only: stands in for CuPy, so that the real launch code drives the real .cu source on the CPU."""

import ctypes
import hashlib
import os
import re
import subprocess
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from genewinnow.paths import KERNELS

HEADER = Path(__file__).with_name("cuda_emulation.h")
BUILD = Path(__file__).parents[2] / "build" / "emulation"
FAILURES = {1: "wrong argument types", 2: "a barrier that not all threads reach", 3: "a partial warp mask"}


class DeviceArray:
    """Memory that, like CuPy's, the host reads and writes only through `get` and `set`."""

    def __init__(self, memory):
        assert memory.dtype.kind in "biuf", "CuPy has no arrays of records"
        self._memory = memory
        self.shape, self.flags, self.address = memory.shape, memory.flags, memory.ctypes.data

    def __len__(self):
        return len(self._memory)

    def __getitem__(self, index):
        return DeviceArray(self._memory[index])

    def __array__(self, dtype=None, copy=None):
        raise TypeError("CuPy allows no implicit conversion to a NumPy array")

    def get(self):
        return self._memory.copy()

    def set(self, array):
        assert (array.dtype, array.shape) == (self._memory.dtype, self.shape), "CuPy converts nothing here"
        assert self.flags.c_contiguous
        self._memory[...] = array


class EmulatedCupy:
    """Only what the launch code uses, so that nothing can rely on NumPy behaviour that CuPy lacks."""

    def __init__(self, free_bytes=2**32):
        self.RawModule = RawModule
        self.cuda = SimpleNamespace(
            runtime=SimpleNamespace(
                getDevice=lambda: 0,
                getDeviceProperties=lambda number: {
                    "name": b"emulated",
                    "multiProcessorCount": 4,
                    "maxThreadsPerMultiProcessor": 2048,
                },
                memGetInfo=lambda: (free_bytes, free_bytes),
                deviceSynchronize=lambda: None,
            )
        )

    def get_default_memory_pool(self):
        return SimpleNamespace(free_bytes=lambda: 0)

    def asarray(self, values, dtype=None):
        return DeviceArray(np.array(values, dtype=dtype, order="K"))  # as in CuPy, a transpose stays one

    def zeros(self, shape, dtype):
        return DeviceArray(np.zeros(shape, dtype))

    def empty(self, shape, dtype):
        array = np.empty(shape, dtype)
        array.reshape(-1).view(np.uint8)[:] = 0xA5  # fresh device memory holds junk
        return DeviceArray(array)


class RawModule:
    def __init__(self, *, code, options):
        assert "--fmad=false" in options
        self.library = compile_for_cpu(code)

    def get_function(self, name):
        native = getattr(self.library, f"launch_{name}")

        def launch(grid, block, arguments):
            assert min(*grid, *block) >= 1, "CUDA refuses an empty launch"
            assert np.prod(block) <= 1024
            assert max(grid[1:], default=1) <= 65535
            kinds, values = zip(*map(by_value, arguments), strict=True)
            status = native(
                (ctypes.c_uint * 6)(*(*grid, 1, 1)[:3], *(*block, 1, 1)[:3]),
                (ctypes.c_void_p * len(values))(*(value.ctypes.data for value in values)),
                (ctypes.c_long * len(values))(*(value.nbytes for value in values)),
                "".join(kinds).encode(),
            )
            assert status == 0, f"{name}: {FAILURES[status]}"

        return launch


def by_value(argument):
    if isinstance(argument, DeviceArray):
        return "p", np.array([argument.address], np.uint64)
    value = np.array(argument)
    assert value.size == 1, "a host array was passed to a kernel"
    return value.dtype.kind, value


def kernel_names(code):
    return re.findall(r"__global__\s+void\s+(?:__launch_bounds__\([^)]*\)\s*)?(\w+)\s*\(", code)


@cache
def compile_for_cpu(code):
    launchers = [
        f'extern "C" int launch_{name}(const unsigned* shape, void** values, const long* sizes, '
        f"const char* kinds) {{ return emulation::launch({name}, shape, values, sizes, kinds); }}"
        for name in kernel_names(code)
    ]
    # The pasted source brings its own portable.h, so the header's copy must not be read again.
    denormals = (KERNELS / "common/denormals.h").read_text().replace('#include "common/portable.h"', "")
    types = "namespace gw { using u32 = unsigned; using u64 = unsigned long long; }"
    header = HEADER.read_text().replace('#include "common/denormals.h"', types + denormals)
    source = "\n".join([header.replace("#pragma once", ""), code, *launchers])
    library = BUILD / f"{hashlib.sha256(source.encode()).hexdigest()[:16]}.so"
    if not library.exists():
        BUILD.mkdir(parents=True, exist_ok=True)
        partial = library.with_suffix(f".{os.getpid()}")
        flags = ["-std=c++17", "-O1", "-ffp-contract=off", "-fno-strict-aliasing", "-shared", "-fPIC"]
        command = [os.environ.get("CXX", "c++"), *flags, "-xc++", "-", "-o", partial]
        subprocess.run(command, input=source.encode(), check=True)
        partial.replace(library)
    return ctypes.CDLL(str(library))
