"""What the compiled CUDA kernels would ask of a GPU, read from their machine code. Nothing is run on one.

python benchmarks/gpu_static.py [KERNELS]  # by default this checkout's folder; needs `make peers`
"""

import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
from cuda.pathfinder import find_nvidia_binary_utility
from cupy_backends.cuda.libs import nvrtc

from genewinnow.backends import Cpu, gpu
from genewinnow.backends.driver import BLOCK, WARP
from genewinnow.config.parameters import Parameters
from genewinnow.search.gp.answers import Answers
from genewinnow.search.gp.engine import Engine
from genewinnow.search.gp.programs import MAX_NODES, lengths
from harness import print_table

ADDED_BY_CUPY = ("-ftz=true", "--device-as-default-execution-space")
SHARED_KIB = {"sm_80": 164, "sm_90": 228}  # of a multiprocessor: the A100's and the H100's
WARPS, REGISTERS = 64, 65536  # of a multiprocessor of either
USAGE = r"properties for (\w+)\n.*?(\d+) bytes stack frame.*\n.*Used (\d+) registers(?:.*?(\d+) bytes smem)?"


def compiled(engine: str, architecture: str) -> tuple[str, str, dict[str, str]]:
    """The compiler's log, the machine code, and the threads of a block where a kernel names them."""
    program = nvrtc.createProgram(gpu.cuda_source(engine), f"{engine}.cu", [], [])
    options = [*gpu.COMPILE_OPTIONS, *ADDED_BY_CUPY, f"-arch={architecture}", "--ptxas-options=-v"]
    nvrtc.compileProgram(program, options)
    with tempfile.NamedTemporaryFile() as cubin:
        Path(cubin.name).write_bytes(nvrtc.getCUBIN(program) + b"\0")  # CuPy drops the last byte
        command = [find_nvidia_binary_utility("nvdisasm"), "-c", cubin.name]
        code = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    blocks = re.findall(r"\.entry (\w+)\([^)]*\)\s*\.maxntid (\d+)", nvrtc.getPTX(program).decode())
    return nvrtc.getProgramLog(program), code, dict(blocks)


def occupancy(registers: int, shared: int, block: int, architecture: str) -> float:
    """The share of a multiprocessor's warps that can be resident."""
    by_registers = REGISTERS // (math.ceil(registers / 8) * 8 * block)
    by_shared = SHARED_KIB[architecture] * 1024 // (shared + 1024)  # the driver keeps 1 KiB for each block
    return min(min(by_registers, by_shared) * block / WARP / WARPS, 1)


def flow_of(code: str, kernel: str) -> nx.DiGraph:
    """The instructions that can follow each other, without the slow paths of division."""
    body = code.split(f"\n{kernel}:\n")[1].split("//-----")[0]
    texts, places = [], {}
    for label, text in re.findall(r"^(\.L_x_\d+):|/\*\w{4,}\*/ +(.*?) *;", body, re.MULTILINE):
        if label:
            places[label] = len(texts)
        else:
            texts.append(text)
    flow = nx.DiGraph()
    for place, text in enumerate(texts):
        flow.add_node(place, text=text)
        if re.search(r"\b(BRA|BRX|CALL)\b", text):
            flow.add_edges_from((place, places[label]) for label in re.findall(r"\.L_x_\d+", text))
        if not re.match(r"(BRA `|BRX|EXIT|RET)", text):
            flow.add_edge(place, place + 1)
    flow.remove_nodes_from([len(texts), *(place for place, text in enumerate(texts) if "`($" in text)])
    return flow.subgraph(nx.descendants(flow, 0) | {0}).copy()


def loops_of(flow: nx.DiGraph) -> list[tuple[int, set[int]]]:
    """Each loop's first instruction and its body, from the outside in."""
    loops = []
    for body in nx.strongly_connected_components(flow):
        if len(body) > 1:
            head = min(place for place in body if set(flow.pred[place]) - body)
            inner = flow.subgraph(body).copy()
            inner.remove_edges_from(list(inner.in_edges(head)))
            inner.add_edge(-1, head)
            loops += [(head, body), *loops_of(inner)]
    return loops


def rounds_of(flow: nx.DiGraph, head: int, body: set[int], free: set[int] = frozenset()) -> list[int]:
    """The instructions on each way round a loop. Those of `free`, an inner loop, count as one place."""
    graph = flow.subgraph(body).copy()
    for place in free:
        graph.add_edges_from([(before, "inner") for before in graph.pred[place] if before not in free])
        graph.add_edges_from([("inner", after) for after in graph.succ[place] if after not in free])
    graph.remove_nodes_from(free)
    return [len(set(cycle) - {"inner"}) for cycle in nx.simple_cycles(graph) if head in cycle]


def workload() -> tuple[float, float, float]:
    """Of a run on simulated noise: a program's nodes and steps, and the share that differ from the mother."""
    values = np.random.default_rng(0).standard_normal((10_000, 91), np.float32)
    everyone = Parameters(grid=(256, 256), tile=1)
    run = Engine(Cpu(), values, Answers(np.arange(91) < 21, np.ones(91, int)), everyone).run(1)
    programs = np.concatenate(run.programs)
    operators, nodes = programs[:, MAX_NODES] & 0xFFFF, lengths(programs)
    after_a_leaf = np.bitwise_count(operators & ~(operators << 1))
    return nodes.mean(), (nodes - after_a_leaf).mean(), run.nodes_evaluated / nodes.sum()


def instructions_a_program(kernel: str, flow: nx.DiGraph, work: tuple[float, float, float]) -> float:
    """A warp's instructions for each program of one sweep. Every way round the interpreter is as likely."""
    loops = sorted(loops_of(flow), key=lambda loop: len(loop[1]))
    if kernel == "breed":  # the threads diverge, so a warp takes every branch; each loop counts once
        return len(flow) / WARP
    if kernel != "evaluate":  # a loop's round reads a fitness in each lane
        return (
            max((min(rounds_of(flow, *loop)) for loop in loops if has(flow, loop[1], "LDG")), default=0)
            / WARP
        )
    (head, step), (outer_head, outer), *_ = (loop for loop in loops if has(flow, loop[1], "FCHK"))
    a_step, around = np.mean(rounds_of(flow, head, step)), max(rounds_of(flow, outer_head, outer, step))
    nodes, steps, changed = work
    if "struct Plan" not in gpu.cuda_source("gp"):  # the release: a warp for each program, node by node
        return nodes * a_step + around + len(flow) - len(outer)
    return changed * (steps * a_step + around) + (len(flow) - len(outer)) / WARP


def has(flow: nx.DiGraph, places: set[int], operation: str) -> bool:
    return any(operation in flow.nodes[place]["text"] for place in places)


def main() -> None:
    if sys.argv[1:]:
        gpu.KERNELS = Path(sys.argv[1])
    work = workload()
    print("A mean program has {:.1f} nodes and {:.1f} steps; {:.0%} need evaluating.\n".format(*work))
    rows: dict[str, list[list[str]]] = {}
    for engine in sorted(path.parent.name for path in gpu.KERNELS.glob("*/cuda.cu")):
        for architecture in SHARED_KIB:
            log, code, blocks = compiled(engine, architecture)
            for kernel, local, registers, shared in sorted(re.findall(USAGE, log)):
                flow, block = flow_of(code, kernel), int(blocks.get(kernel, BLOCK))
                resident = occupancy(int(registers), int(shared or 0), block, architecture)
                each = f"{instructions_a_program(kernel, flow, work):.0f}" if engine == "gp" else ""
                figures = [registers, shared or "0", local, f"{resident:.0%}", str(len(flow)), each]
                rows.setdefault(f"{engine}: `{kernel}`", []).append(figures)
    print_table(
        [
            "kernel, sm_80 / sm_90",
            "registers",
            "shared bytes",
            "local bytes",
            "occupancy",
            "instructions",
            "a program",
        ],
        (
            [name, *(" / ".join(dict.fromkeys(pair)) for pair in zip(*both, strict=True))]
            for name, both in rows.items()
        ),
    )


if __name__ == "__main__":
    main()
