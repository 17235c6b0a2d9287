"""A fold's job in this process."""

from genewinnow.data.cohort import Cohort
from genewinnow.pipeline.jobs.new_fold import NewFold


def new_fold(folder, settings, threads=1, **more):
    known = {
        "reference": None,
        "candidates": None,
        "layouts": {},
        "chips": settings.chips,
        "learning": settings.learning,
    }
    return NewFold(Cohort.under(folder), **known | more, device="cpu", threads=threads)
