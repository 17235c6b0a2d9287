from pathlib import Path

from genewinnow.config.settings import read_settings
from genewinnow.data.files import CohortFiles, MatrixFiles
from genewinnow.pipeline.code import given_to
from genewinnow.pipeline.resources import engine_minutes, gpu_request, growing, plain_errors, stamps
from genewinnow.pipeline.snakemake_internals import Invocation
from genewinnow.pipeline.unnamed_config import unnamed_config

RUN = Invocation(workflow)

# Read only when the user names no config, so that no demo value leaks into a real run.
if not RUN.names_config:
    with plain_errors():
        CONFIG_FILE = unnamed_config()

    configfile: CONFIG_FILE


with plain_errors():
    settings = read_settings(config)

OUT = Path(settings.outdir)
LOGS = OUT / "logs"
GPU = gpu_request(settings)
SIMULATED = settings.simulated
MAX_THREADS = settings.max_threads
ENGINE_THREADS = 1 if GPU else MAX_THREADS
FOLD_THREADS = min(MAX_THREADS, 2) if GPU else MAX_THREADS  # a fold's features are prepared on the CPU
METHOD = settings.method
config.update(outdir=settings.outdir, device=settings.device)  # for the scripts

# Priorities: 3 for checks that may stop a run, 2 for long chains of jobs, and 1 for what else the verdict needs.
# The rest then fills the cores that the last jobs leave idle.

# Files that many rules name.
COHORT = CohortFiles.under(OUT / "cohort")
SPLIT = OUT / "split/split.tsv"
FEATURES = MatrixFiles.under(OUT / "features")
PREPARER = [OUT / "features/preparation.json", OUT / "features/training.tsv"]
ANNOTATION = OUT / "features/annotation.tsv"
GENE_TABLE = OUT / "genes/hgnc.tsv"
GIVEN = OUT / "genes/given.json" if settings.evaluate.given else []
GENE_SETS = OUT / "genes/sets.tsv" if settings.evaluate.gene_sets else []
PRIOR = OUT / "genes/prior.tsv" if settings.prior.table else []
OVERLAP = OUT / "genes/overlap.json"
CHECKED = ancient(OVERLAP)  # a search waits for the check, but a new check reruns none
CANDIDATES = OUT / "winnow/candidates.tsv" if settings.has_candidates else []
FINAL_FOLD = {
    "cohort": COHORT,
    "split": SPLIT,
    "features": FEATURES,
    "candidates": CANDIDATES,
    "prior": PRIOR,
}


def shown(file, caption, category, **more):
    """An output that `snakemake --report` includes."""
    return report(file, caption=f"../workflow/report/{caption}.rst", category=category, **more)


def pictures(stem, caption, category, **more):
    return [f"{stem}.png", shown(f"{stem}.svg", caption, category, **more)]
