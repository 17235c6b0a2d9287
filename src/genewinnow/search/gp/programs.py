"""Programs as the kernels store them: rows of 16 words, laid out in kernels/gp/program.h."""

import numpy as np

from genewinnow.backends import require_array
from genewinnow.errors import GenewinnowError

MAX_NODES = 15
WORDS = MAX_NODES + 1
OPERATORS = "+-*/"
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
