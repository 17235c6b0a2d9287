"""The paper's 12-byte jump nodes, as kernels/eddie/jumps.h writes them, and the check that a program ends."""

import numpy as np

from genewinnow.backends import require_array
from genewinnow.errors import GenewinnowError
from genewinnow.papers.eddie.trees import INDICATORS

JUMP = np.dtype(
    [
        ("indicator", "i2"),
        ("period", "u1"),
        ("operator", "u1"),
        ("threshold", "f4"),
        ("if_true", "i2"),
        ("if_false", "i2"),
    ]
)
DECIDE_WAIT, DECIDE_BUY = 6, 7


def check_programs(programs: np.ndarray, periods: range) -> None:
    """Forward jumps that land on nodes end every walk, with no counter in the interpreter."""
    require_array("programs", programs, JUMP, (None, None))
    if programs.size == 0:
        raise GenewinnowError("There is no program to evaluate")
    operators, length = programs["operator"].ravel(), programs.shape[1]
    tests = ((operators != DECIDE_WAIT) & (operators != DECIDE_BUY)).nonzero()[0]
    nodes, places = programs.ravel().take(tests), tests % length
    sound = (nodes["operator"] < DECIDE_WAIT) & (nodes["indicator"].view("u2") < len(INDICATORS))
    sound &= (nodes["period"] >= periods.start) & (nodes["period"] < periods.stop)
    for side in ("if_true", "if_false"):
        target, misfit = np.divmod(nodes[side], JUMP.itemsize)
        sound &= (misfit == 0) & (target > places) & (target < length)
    if not sound.all():
        first = sound.argmin()
        raise GenewinnowError(
            f"Malformed program {tests[first] // length}: node {places[first]} is {nodes[first]}. A test "
            "needs a known indicator, period and operator, and both of its jumps must lead to a later node."
        )
