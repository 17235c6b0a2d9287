"""Imported by the server that jobs are forked from, which so does once what each job would repeat."""

import atexit
import gc
import importlib
import os

MODULES = [
    "genewinnow.pipeline.job",
    "genewinnow.pipeline.jobs.models",
    "genewinnow.figures",
    "matplotlib.backends.backend_agg",
    "matplotlib.backends.backend_svg",
    "lifelines",
    "sklearn.metrics",
]

gc.disable()
for name in MODULES:
    importlib.import_module(name)
gc.freeze()  # or each job's first collection would copy all of the server's memory
gc.enable()
atexit.register(os._exit, 0)  # the server has nothing to save, and a pipe stays open until it has gone
