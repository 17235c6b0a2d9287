"""Linear GP's interpreter against one in NumPy, and whole trials beside the paper's times."""

from functools import partial

import numpy as np

from genewinnow.backends import Cpu
from genewinnow.config.lgp import Lgp
from genewinnow.papers.lgp.engine import Cases, Search, evaluate, evolve
from genewinnow.papers.lgp.problems import Problem, load_problem, sextic
from genewinnow.papers.lgp.text import without_dead_code
from harness import THREADS, best_seconds, print_table, real_data

POPULATIONS = (10, 1000, 4000)
PAPER_SECONDS = {"sextic": (29.4, 31.8, 99.4), "classification": (147.7, 149.6, 453.6)}  # Table 2, PC CPU
OPERATIONS = (np.add, np.subtract, np.multiply, lambda left, right: np.where(right == 0, 1, left / right))


def numpy_hits(programs: list[list[tuple]], cases: Cases) -> list[int]:
    """One NumPy call for each instruction, over all cases."""
    inputs, ones, hits = list(cases.inputs), np.ones_like(cases.targets), []
    with np.errstate(all="ignore"):
        for program in programs:
            registers = [ones] * 4
            for operation, target, flag1, flag2, source1, source2 in program:
                left = inputs[source1 % len(inputs)] if flag1 else registers[source1 % 4]
                right = inputs[source2 % len(inputs)] if flag2 else registers[source2 % 4]
                registers[target] = OPERATIONS[operation](left, right)
            if cases.classes:
                right_cases = np.fmod(np.floor(np.abs(registers[0])), cases.classes) == cases.targets
            else:
                right_cases = np.abs(registers[0] - cases.targets) <= cases.tolerance
            hits.append(np.count_nonzero(right_cases))
    return hits


def decoded(program: np.ndarray) -> list[tuple]:
    return [
        (op, target, *flags.tolist(), *sources.tolist()) for op, target, flags, sources in program.tolist()
    ]


def interpreter_row(problem: Problem) -> list[object]:
    """All sides score the same evolved programs on one thread. NumPy's are decoded outside its time."""
    cases, cpu = problem.train, Cpu(1)
    programs = evolve(cpu, cases, Search(POPULATIONS[-1]), 1, range(1)).last_population[0]
    ours = best_seconds(partial(evaluate, cpu, cases, programs), repeats=20)
    ratios = []
    for listed in (list(map(decoded, programs)), [decoded(without_dead_code(each)) for each in programs]):
        assert numpy_hits(listed, cases) == evaluate(cpu, cases, programs).tolist()
        ratios.append(best_seconds(partial(numpy_hits, listed, cases), repeats=5) / ours)
    rate = f"{len(programs) / ours:,.0f}"
    return [problem.name, rate, f"{ratios[0]:.0f} ×", f"{ratios[1]:.0f} ×"]


def trial_rows(problem: Problem) -> list[list[object]]:
    rows = []
    for population, paper in zip(POPULATIONS, PAPER_SECONDS[problem.name], strict=True):
        seconds = best_seconds(partial(evolve, Cpu(THREADS), problem.train, Search(population), 1, range(1)))
        rows.append([problem.name, f"{population:,}", f"{seconds:.4f}", paper])
    return rows


def main() -> None:
    ecoli = load_problem("classification", real_data() / "ecoli" / "ecoli.data", Lgp(), 1)
    print(f"Scoring {POPULATIONS[-1]:,} evolved programs on the {Cpu(1)}; classification is Ecoli.\n")
    header = ["problem", "programs a second", "against NumPy", "against NumPy without dead code"]
    print_table(header, map(interpreter_row, (sextic(), ecoli)))
    print(f"A whole trial of 50 generations on the {Cpu(THREADS)}. The paper's machine was an Athlon 64.\n")
    print_table(["problem", "population", "seconds", "the paper's"], trial_rows(sextic()) + trial_rows(ecoli))


if __name__ == "__main__":
    main()
