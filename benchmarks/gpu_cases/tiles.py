"""Tile assembly: brute force over S(2,8), and S(3,8) by symmetry."""

from genewinnow.backends import Backend
from genewinnow.papers.tiles.engine import Survey, Task
from genewinnow.papers.tiles.spaces import Space


def timed_case(backend: Backend) -> str:
    for space, task in (
        (Space(2, 8), Task.BRUTE_FORCE),
        (Space(2, 8), Task.PAPER),
        (Space(3, 8), Task.CLASSES),
    ):
        survey = Survey(backend, space, task, runs=8)
        survey.tally(range(survey.items))
    return "every genome of S(2,8), exactly and at k = 8; S(3,8) by symmetry"
