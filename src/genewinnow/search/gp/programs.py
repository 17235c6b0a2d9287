"""Programs as the kernels store them: rows of 16 words, laid out in kernels/gp/program.h."""

from collections.abc import Sequence

import numpy as np

from genewinnow.backends import require_array
from genewinnow.errors import GenewinnowError
from genewinnow.model.formula import LEAF, OPERATORS, Text, joined, to_text

MAX_NODES = 15
WORDS = MAX_NODES + 1
FIRST_CONSTANT = len(OPERATORS)
FIRST_INPUT = FIRST_CONSTANT + 1001


def lengths(programs: np.ndarray) -> np.ndarray:
    return 2 * np.bitwise_count(programs[:, MAX_NODES] & 0xFFFF).astype(np.int64) + 1


def constant_value(node: int) -> float:
    return (node - FIRST_CONSTANT - 500) / 100


def require_programs(programs: np.ndarray, inputs: int) -> None:
    """Refuse rows that are not trees over `inputs` inputs: the kernels trust their programs."""
    require_array("programs", programs, np.uint32, (None, WORDS))
    nodes, size = programs[:, :MAX_NODES].astype(np.int64), lengths(programs)[:, None]
    used = np.arange(MAX_NODES) < size
    is_operator = used & (nodes < FIRST_CONSTANT)
    is_constant = used & ~is_operator & (nodes < FIRST_INPUT)
    marks = ((is_operator + (is_constant.astype(np.int64) << 16)) << np.arange(MAX_NODES)).sum(axis=1)
    heights = np.cumsum(np.where(is_operator, -1, 1), axis=1)
    sound = (marks == programs[:, MAX_NODES]) & (size[:, 0] <= MAX_NODES)
    sound &= (heights >= 1).all(axis=1) & (nodes < FIRST_INPUT + inputs).all(axis=1)
    if not sound.all():
        raise GenewinnowError(f"program {np.argmin(sound)} is not a tree over {inputs} inputs")


def program_texts(programs: np.ndarray, names: Sequence[str]) -> list[str]:
    """What `to_text` gives for the kernels' programs, without building their trees."""
    nodes = np.unique(programs[:, :MAX_NODES]).tolist()
    leaf_texts = {
        node: to_text(constant_value(node) if node < FIRST_INPUT else names[node - FIRST_INPUT])
        for node in nodes
        if node >= FIRST_CONSTANT
    }
    texts = []
    for words, length in zip(programs, lengths(programs).tolist(), strict=True):
        stack: list[Text] = []
        for node in words[:length].tolist():
            if node < FIRST_CONSTANT:
                right = stack.pop()
                stack[-1] = joined(OPERATORS[node], stack[-1], right)
            else:
                stack.append((leaf_texts[node], LEAF))
        texts.append(stack[0][0])
    return texts
