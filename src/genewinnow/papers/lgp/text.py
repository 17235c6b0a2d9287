"""A program as text, without its dead instructions."""

from collections.abc import Sequence

import numpy as np

from genewinnow.papers.lgp.engine import REGISTERS

SYMBOLS = "+-*/"


def without_dead_code(program: np.ndarray) -> np.ndarray:
    """The instructions that can reach the output, register 0."""
    needed, live = {0}, np.zeros(len(program), bool)
    for place, step in reversed(list(enumerate(program))):
        if step["target"] in needed:
            live[place] = True
            needed.remove(step["target"])
            needed.update(step["source"][step["is_input"] == 0] % REGISTERS)
    return program[live]


def program_text(program: np.ndarray, input_names: Sequence[str], class_names: Sequence[str]) -> str:
    """An input is written [NAME], as in the models' formulas."""
    lines = ["r0 = r1 = r2 = r3 = 1"]
    for operation, target, flags, sources in without_dead_code(program).tolist():
        left, right = (
            f"[{input_names[int(source) % len(input_names)]}]" if flag else f"r{source % REGISTERS}"
            for flag, source in zip(flags, sources, strict=True)
        )
        lines.append(f"r{target} = {left} {SYMBOLS[operation]} {right}")
    if class_names:
        key = ", ".join(f"{number}: {name}" for number, name in enumerate(class_names))
        lines.append(f"class = floor(abs(r0)) % {len(class_names)}  # {key}")
    else:
        lines.append("output = r0")
    return "\n".join(lines) + "\n"
