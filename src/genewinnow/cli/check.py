"""`genewinnow check`: validates a config and its inputs, and estimates the work, before anything long."""

import argparse
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from snakemake.utils import available_cpu_count, update_config

from genewinnow.backends import Cpu, choose_backend
from genewinnow.cli.project.cluster import PROFILES, describe_jobs
from genewinnow.cli.project.estimate import RESERVED_BYTES, estimate
from genewinnow.cli.project.inputs import Size, check_cohort
from genewinnow.cli.run import snakemake_command
from genewinnow.config.cohort import SOURCES
from genewinnow.config.settings import Settings, read_settings
from genewinnow.errors import GenewinnowError
from genewinnow.memory import amount, limits, require_room, tightest
from genewinnow.pipeline.outdated import require_own_models
from genewinnow.pipeline.unnamed_config import DEFAULT_CONFIG
from genewinnow.search.gp.engine import DEVICE_CHECK
from genewinnow.wording import counted, duration

PAPERS = ("lgp", "eddie", "tiles", "fujiyama")


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="genewinnow check", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="CONFIG", help=f"by default {DEFAULT_CONFIG}")
    parser.add_argument("--configfile", nargs="+", type=Path, default=[], help="the same, as `run` takes it")
    parser.add_argument("-c", "--cores", type=_cores, default="all", help="for the estimate; by default all")
    parser.add_argument("--cluster", action="store_true", help="list what the jobs ask of a cluster")
    parser.add_argument("--profile", choices=PROFILES, help="the cluster's; by default SLURM's")
    options = parser.parse_args(arguments)
    options.cluster |= bool(options.profile)
    files = [*options.files, *options.configfile] or [DEFAULT_CONFIG]
    config = read_configs(files)
    settings = read_settings(config)
    print(f"Config: {', '.join(map(str, files))} is valid.")

    targets, size = [paper for paper in PAPERS if paper in config], None
    if settings.cohorts or any(getattr(settings.cohort, key) for key in SOURCES) or not targets:
        require_own_models(settings)
        size = check_cohort(settings, options.cores)
        chips = f", {size.chips:,} chips" if size.chips else ""
        print(f"Cohort: {size.samples:,} samples{chips}, {size.inputs:,} features.")
        print("".join(f"  {remark}\n" for remark in size.remarks), end="")
        targets += _cohort_targets(settings, size)
    _dry_run(targets, files)
    if size:
        _report_cost(settings, size, 1 if options.cluster else options.cores, options.cluster)
    if options.cluster:
        print(describe_jobs(settings, size, targets, files, options.profile))
        return 0
    named = "" if files == [DEFAULT_CONFIG] else f" --configfile {' '.join(map(str, files))}"
    print(f"Ready: genewinnow run {' '.join(targets)} --cores {options.cores}{named}")
    return 0


def _cores(word: str) -> int:
    return available_cpu_count() if word == "all" else max(1, int(word))


def read_configs(files: Sequence[Path]) -> dict[str, Any]:
    config: dict[str, Any] = {}
    for file in files:
        if not file.is_file():
            raise GenewinnowError(
                f"There is no {file}. Name your config, or start one with `genewinnow init`."
            )
        try:
            content = yaml.safe_load(file.read_bytes())
        except yaml.YAMLError as error:
            cause = " ".join(str(error).replace('in "<byte string>",', "at").split())
            raise GenewinnowError(
                f"{file} is not valid YAML: {cause}. Check its indents and quotes."
            ) from None
        if not isinstance(content, dict):
            raise GenewinnowError(f"{file} holds no `key: value` lines. Is it the right file?")
        update_config(config, content)
    return config


def _cohort_targets(settings: Settings, size: Size) -> list[str]:
    if settings.has_outcome:
        return ["all"]
    return ["qc"] * (size.chips > 0) + ["la"] * (bool(settings.la.scans) or not size.chips)


def _dry_run(targets: Sequence[str], files: Sequence[Path]) -> None:
    """The rules make their own checks when Snakemake plans the jobs."""
    command = snakemake_command(
        [*targets, "--dry-run", "--quiet=all", "--cores=1", "--configfile", *map(str, files)]
    )
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode:
        message = re.split(r"genewinnow ERROR: |Building DAG of jobs\.*", done.stdout)[-1]
        raise GenewinnowError("\n".join(message.strip().splitlines()[-20:]))


def _report_cost(settings: Settings, size: Size, cores: int, on_cluster: bool) -> None:
    backend = choose_backend("cpu" if on_cluster else settings.device, 1, DEVICE_CHECK)
    cost = estimate(settings, size, cores, on_gpu=not isinstance(backend, Cpu))
    outdir = Path(settings.outdir).resolve()
    free_disk = shutil.disk_usage(next(path for path in (outdir, *outdir.parents) if path.exists())).free
    print(f"Download: {f'about {amount(size.download_bytes)}' if size.download_bytes else 'no cohort data'}.")
    print(f"Disk: about {amount(cost.disk_bytes)} of results; {amount(free_disk)} are free.")
    total, most = duration(sum(cost.seconds.values())), duration(cost.most_seconds)
    close = f", and up to {most} if the verdict is close" * (most != total)
    if on_cluster:
        print(f"Work: about {total} of CPU time if no GPU helps{close}.")
    else:
        memory = f"{amount(cost.memory_bytes)} in all, and {amount(cost.job_bytes)} in the largest job"
        print(f"Memory: about {memory}; {amount(tightest().free)} are free.")
        print(f"Time: about {total} on {counted(cores, 'core')}{close}.")
    for stage, seconds in cost.seconds.items():
        print(f"  {stage}: {duration(seconds)}")
    sys.stdout.flush()
    if cost.disk_bytes + size.download_bytes > free_disk:
        raise GenewinnowError("The disk is too small. Free some space, or move `outdir` and `cache`.")
    for limit in () if on_cluster else limits():
        needed = cost.job_bytes + RESERVED_BYTES if limit.is_per_process else cost.memory_bytes
        remedy = "use fewer features, fewer --cores or a smaller gp.grid; on a cluster, add --cluster"
        require_room(needed, "The run", remedy, limit.whole)
