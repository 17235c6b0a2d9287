"""Checks every CUDA kernel against the CPU, then times each engine on both. Needs only numpy and cupy."""

import os
import runpy
from functools import partial
from pathlib import Path

from genewinnow.backends import Cpu
from genewinnow.backends.choice import compare_with_cpu
from genewinnow.backends.gpu import open_gpu
from genewinnow.cli.doctor import device_checks
from genewinnow.errors import GenewinnowError
from harness import best_seconds, print_table


def main() -> None:
    gpu, cpu = open_gpu(), Cpu(len(os.sched_getaffinity(0)))
    for check in device_checks():
        compare_with_cpu(gpu, check)
        print(f"{check.engine}: the {gpu} gives the CPU's results")
    rows = []
    for path in sorted(Path(__file__).with_name("gpu_cases").glob("*.py")):
        case = runpy.run_path(str(path))["timed_case"]
        work = case(gpu)  # the first call also warms the device
        on_gpu, on_cpu = (best_seconds(partial(case, backend), repeats=2) for backend in (gpu, cpu))
        rows.append([path.stem, work, f"{on_gpu:.2f} s", f"{on_cpu:.2f} s", f"{on_cpu / on_gpu:.1f} ×"])
    print_table(["engine", "work", gpu, cpu, "ratio"], rows)


if __name__ == "__main__":
    try:
        main()
    except GenewinnowError as error:
        raise SystemExit(f"Cannot time the GPU: {error}") from None
