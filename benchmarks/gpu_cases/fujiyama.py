"""The genetic algorithm: many runs at once, on both landscapes."""

from genewinnow.backends import Backend
from genewinnow.papers.fujiyama.engine import PERFECT_MATCH, Experiment, Target, evolve
from genewinnow.papers.fujiyama.operators import Operators


def timed_case(backend: Backend) -> str:
    evolve(backend, Experiment(Operators(32, 1.0), 512, 5000, goal=25), 1, range(100))
    target = Target(tiles=2, labels=8, wanted=16)
    toward_size = Experiment(Operators(target.bits, 0.3), 512, 300, PERFECT_MATCH, target, keeps_history=True)
    evolve(backend, toward_size, 1, range(100))
    return "100 runs of 512 genomes: 5,000 generations of Hamming weight, and 300 of tile assembly"
