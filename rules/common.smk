from functools import partial
from pathlib import Path

from genewinnow.config.settings import read_settings
from genewinnow.data.files import CohortFiles, MatrixFiles
from genewinnow.paths import ROOT
from genewinnow.pipeline.code import job
from genewinnow.pipeline.launch import launch_job
from genewinnow.pipeline.resources import engine_minutes, gpu_request, growing, plain_errors, stamps

# Read only when the user names no config, so that no demo value leaks into a real run.
if not workflow.overwrite_configfiles:

    configfile: "config/config.yaml" if Path("config/config.yaml").exists() else ROOT / "config/config.yaml"


with plain_errors():
    settings = read_settings(config)

OUT = Path(settings.outdir)
LOGS = OUT / "logs"
GPU = gpu_request(settings)
SIMULATED = settings.simulated
MAX_THREADS = settings.max_threads
ENGINE_THREADS = 1 if GPU else MAX_THREADS
FOLD_THREADS = min(MAX_THREADS, 2) if GPU else MAX_THREADS  # a fold's features are prepared on the CPU
launch = partial(launch_job, settings, workflow.is_main_process)

# Files that many rules name.
COHORT = CohortFiles.under(OUT / "cohort")
SPLIT = OUT / "split/split.tsv"
FEATURES = MatrixFiles.under(OUT / "features")
PREPARER = [OUT / "features/preparation.json", OUT / "features/training.tsv"]
ANNOTATION = OUT / "features/annotation.tsv"
PM_ONLY = settings.gp.pm_only and not settings.chips.has_probe_sets  # RMA uses no mismatch probe
CANDIDATES = OUT / "winnow/candidates.tsv" if settings.gp.candidates or PM_ONLY else []
FINAL_FOLD = {"cohort": COHORT, "split": SPLIT, "features": FEATURES, "candidates": CANDIDATES}


def shown(file, caption, category, **more):
    """An output that `snakemake --report` includes."""
    return report(file, caption=f"../workflow/report/{caption}.rst", category=category, **more)


def pictures(stem, caption, category, **more):
    return [f"{stem}.png", shown(f"{stem}.svg", caption, category, **more)]


def exhibit(name):
    """A figure's numbers, and the figure."""
    return [OUT / f"evaluate/{name}.tsv", shown(OUT / f"evaluate/{name}.svg", name, "Evidence")]
