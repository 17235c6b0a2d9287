"""What a run will ask of a cluster. Snakemake plans it from the rules, on stand-ins of the cohort's size."""

import math
import shlex
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd
from snakemake.api import SnakemakeApi
from snakemake.settings.types import ConfigSettings, ResourceSettings

from genewinnow.association.plan import MULTIPLY_ADDS_PER_CORE_SECOND
from genewinnow.cli.project.estimate import most_triplets
from genewinnow.cli.project.inputs import Size
from genewinnow.config.rounds import ROUNDS, Round
from genewinnow.config.settings import Settings
from genewinnow.formats.output import write_json, write_tsv
from genewinnow.paths import SNAKEFILE
from genewinnow.pipeline.snakemake_internals import Plan, PlannedJob
from genewinnow.progress import quiet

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
    with tempfile.TemporaryDirectory() as outdir, quiet(), SnakemakeApi() as snakemake:
        api = snakemake.workflow(
            ResourceSettings(cores=settings.max_threads),
            ConfigSettings(configfiles=list(files), config={"outdir": outdir, "device": device}),
            snakefile=SNAKEFILE,
        )
        plan = Plan(api, targets)
        if size:
            _pass_checkpoints(plan, settings, size)
            _lay_out_matrices(plan, size)
        return _by_rule(plan.jobs())


def _by_rule(jobs: Iterable[PlannedJob]) -> pd.DataFrame:
    asked = defaultdict(list)
    for rule, threads, needs, is_local in jobs:
        where = "submit node" if is_local else "cluster"
        asked[rule, where].append((threads, needs.get("gpu", 0), needs["mem_mb"] / 1e3, needs["runtime"]))
    return pd.DataFrame(
        [
            (rule, len(each), *map(max, zip(*each, strict=True)), where)
            for (rule, where), each in asked.items()
        ],
        columns=["rule", "jobs", "threads", "GPUs", "memory GB", "time min", "where"],
    )


def _pass_checkpoints(plan: Plan, settings: Settings, size: Size) -> None:
    """Writes what the rules read of each checkpoint's result, so that the jobs behind it are planned too."""
    summary = {
        "kind": "chips" if size.chips else "counts" if settings.cohort.counts else "matrix",
        "chip_types": [f"type{number}" for number in range(math.ceil(size.chips / size.samples))],
        "counts": {"samples": size.samples, "chips": size.chips, "features": size.features},
    }
    cohort = plan.pass_checkpoint("inventory").cohort
    write_json(summary, Path(cohort[0]))
    _hollow(Path(cohort[-1], "values"), 0 if size.chips else 4 * size.features * size.samples)
    write_tsv(
        pd.DataFrame({"fold": range(max(size.folds, 1))}), Path(plan.pass_checkpoint("draw_folds").folds)
    )
    for number, sizes in enumerate(ROUNDS, start=1):  # as many as there can be
        first = 1 + sum(map(len, ROUNDS[: number - 1]))
        blocks = Round(blocks=dict(enumerate(sizes, start=first)), tests=[]).model_dump()
        write_json(blocks, Path(plan.pass_checkpoint("plan_permutations", round=str(number)).plan))
    for scan, triplets in most_triplets(settings, size).items():
        hours = triplets * (size.training or size.samples) / MULTIPLY_ADDS_PER_CORE_SECOND / 3600
        scan_plan = {"jobs": math.ceil(triplets / settings.la.triplets_per_job), "core_hours": hours}
        write_json(scan_plan, Path(plan.pass_checkpoint("la_plan", scan=scan).work[0]))


def _lay_out_matrices(plan: Plan, size: Size) -> None:
    """The files by whose size the rules scale their requests."""
    features, training = (plan.outputs(rule) for rule in ("features", "training_set"))
    _hollow(Path(features.matrix[0]), 4 * size.inputs * size.samples)
    _hollow(Path(training.training[0]), 4 * size.inputs * size.training)
    write_tsv(pd.DataFrame({"sample": range(size.training)}), Path(training.labels))


def _hollow(path: Path, length: int) -> None:
    """A sparse file, which takes no room."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.truncate(length)
