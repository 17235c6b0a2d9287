"""What a run will ask of a cluster. Snakemake plans it from the rules, on stand-ins of the cohort's size."""

import io
import logging
import math
import shlex
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import pandas as pd
from snakemake.api import SnakemakeApi
from snakemake.settings.types import ConfigSettings, DAGSettings, ResourceSettings

from genewinnow.association.plan import MULTIPLY_ADDS_PER_CORE_SECOND
from genewinnow.cli.project.estimate import most_triplets
from genewinnow.cli.project.inputs import Size
from genewinnow.config.settings import Settings
from genewinnow.formats.output import write_json, write_tsv
from genewinnow.paths import SNAKEFILE

PROFILES = ("slurm", "slurm-gpu", "pbs", "sge")


def describe_jobs(
    settings: Settings, size: Size | None, targets: Sequence[str], files: Sequence[Path], profile: str | None
) -> str:
    """A table of the requests, and the command that makes them."""
    profile = profile or ("slurm-gpu" if settings.device == "cuda" else "slurm")
    device = "cuda" if profile == "slurm-gpu" else settings.device
    table = requests(settings, size, targets, files, device)
    submitted = table[table["where"] == "cluster"]
    command = ["genewinnow", "run", *targets, "--profile", profile, "--configfile", *map(str, files)]
    lines = [
        f"Jobs: about {submitted['jobs'].sum():,} for the cluster, {submitted['GPUs'] @ submitted['jobs']:,} "
        "of them with a GPU. The most that one job of each rule asks for:",
        table.to_string(index=False, float_format="{:.1f}".format),
        "The times are limits, not forecasts. A retry doubles the memory and the time.",
        "docs/clusters.md shows how to name an account and partitions.",
        f"Ready: {shlex.join(command)}",
    ]
    return "\n".join(lines)


def requests(
    settings: Settings, size: Size | None, targets: Sequence[str], files: Sequence[Path], device: str
) -> pd.DataFrame:
    """One row for each rule of a run from scratch."""
    with tempfile.TemporaryDirectory() as outdir, _silence(), SnakemakeApi() as snakemake:
        api = snakemake.workflow(
            ResourceSettings(cores=settings.max_threads),
            ConfigSettings(configfiles=list(files), config={"outdir": outdir, "device": device}),
            snakefile=SNAKEFILE,
        )
        dag, workflow = api.dag(DAGSettings(targets=frozenset(targets), forceall=True)), api._workflow
        if size:
            _pass_checkpoints(workflow, settings, size)
            _lay_out_matrices(workflow, size)
        dag.printd3dag()  # Snakemake has no call that only plans
        return _by_rule(job for level in workflow.dag.toposorted() for job in level if job.output)


@contextmanager
def _silence() -> Iterator[None]:
    logging.disable(logging.WARNING)
    try:
        with redirect_stdout(io.StringIO()):
            yield
    finally:
        logging.disable(logging.NOTSET)


def _by_rule(jobs: Iterable[Any]) -> pd.DataFrame:
    asked = defaultdict(list)
    for job in jobs:
        needs = job.resources
        where = "submit node" if job.name in job.dag.workflow._localrules else "cluster"
        asked[job.name, where].append((job.threads, needs.get("gpu", 0), needs.mem_mb / 1e3, needs.runtime))
    return pd.DataFrame(
        [
            (rule, len(each), *map(max, zip(*each, strict=True)), where)
            for (rule, where), each in asked.items()
        ],
        columns=["rule", "jobs", "threads", "GPUs", "memory GB", "time min", "where"],
    )


def _pass_checkpoints(workflow: Any, settings: Settings, size: Size) -> None:
    """Writes what the rules read of each checkpoint's result, so that the jobs behind it are planned too."""

    def passed(checkpoint: str, **wildcards: str) -> Any:
        output = workflow.get_rule(checkpoint).expand_output(wildcards)[0]
        workflow.checkpoints.created_output.update(output)
        return output

    summary = {
        "kind": "chips" if size.chips else "counts" if settings.cohort.counts else "matrix",
        "chip_types": [f"type{number}" for number in range(math.ceil(size.chips / size.samples))],
        "counts": {"samples": size.samples, "chips": size.chips, "features": size.features},
    }
    cohort = passed("inventory").cohort
    write_json(summary, Path(cohort[0]))
    _hollow(Path(cohort[-1], "values"), 0 if size.chips else 4 * size.features * size.samples)
    write_tsv(pd.DataFrame({"fold": range(size.folds)}), Path(passed("draw_folds").folds))
    for scan, triplets in most_triplets(settings, size).items():
        hours = triplets * (size.training or size.samples) / MULTIPLY_ADDS_PER_CORE_SECOND / 3600
        plan = {"jobs": math.ceil(triplets / settings.la.triplets_per_job), "core_hours": hours}
        write_json(plan, Path(passed("la_plan", scan=scan).work[0]))


def _lay_out_matrices(workflow: Any, size: Size) -> None:
    """The files by whose size the rules scale their requests."""
    features, training = (workflow.get_rule(rule).output for rule in ("features", "training_set"))
    _hollow(Path(features.matrix[0]), 4 * size.inputs * size.samples)
    _hollow(Path(training.training[0]), 4 * size.inputs * size.training)
    write_tsv(pd.DataFrame({"sample": range(size.training)}), Path(training.labels))


def _hollow(path: Path, length: int) -> None:
    """A sparse file, which takes no room."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.truncate(length)
