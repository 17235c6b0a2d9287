"""The PBS and Grid Engine profiles against mock commands. tests/cluster/run.sh tries a real SLURM."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from genewinnow.cli.run import PROFILES, snakemake_command
from genewinnow.config.settings import read_settings
from genewinnow.pipeline.search import Passes
from genewinnow.pipeline.startup import hide_gpus_not_given, place_caches, prepare_gpus
from support.workflow import CHECKOUT, run_workflow

# It notes its arguments, and runs the job's script, which is the last of them, at once.
QSUB = 'echo "$@" >>submitted; for script; do :; done; sh "$script" >job.log 2>&1; echo 17'


def with_mocks(folder, **commands):
    (folder / "bin").mkdir()
    for name, body in commands.items():
        (folder / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / "bin" / name).chmod(0o755)
    return os.environ | {"PATH": f"{folder / 'bin'}:{os.environ['PATH']}"}


@pytest.mark.workflow
@pytest.mark.parametrize(
    ("profile", "more", "qstat", "expected"),
    [
        (
            "pbs",
            ["--set-resources", "simulate:gpu=1"],
            "echo 'job_state = F'; echo 'Exit_status = 0'",
            "-l select=1:ncpus=4:mem=1000mb:ngpus=1 -l walltime=1200 /",
        ),
        ("sge", [], "echo 'Following jobs do not exist:'", "-pe smp 4 -l mem_free=250M -l h_rt=1200 /"),
    ],
)
def test_a_job_is_submitted_with_its_resources(profile, more, qstat, expected, tmp_path):
    command = [sys.executable, "-m", "genewinnow", "run", "simulate", "--profile", profile, *more]
    command += ["--configfile", CHECKOUT / "tests/tiny.yaml", "--seconds-between-status-checks", "1"]
    mocks = with_mocks(tmp_path, qsub=QSUB, qstat=qstat, qacct="echo 'exit_status 0'", qdel="true")
    done = subprocess.run(command, cwd=tmp_path, env=mocks, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert expected in (tmp_path / "submitted").read_text()
    assert (tmp_path / "results/simulated/truth.json").exists()


@pytest.mark.parametrize(
    ("profile", "qstat", "qacct", "status"),
    [
        ("pbs", "job_state = Q", "", "running"),
        ("pbs", "job_state = E\nExit_status = 0", "", "running"),
        ("pbs", "job_state = F\nExit_status = 0", "", "success"),
        ("pbs", "job_state = F\nExit_status = 271", "", "failed"),
        ("pbs", "job_state = F", "", "failed"),  # deleted while it waited
        ("pbs", "qstat: Unknown Job Id 17", "", "success"),
        ("pbs", "qstat: cannot connect to server", "", "running"),
        ("sge", "job_number: 17", "", "running"),
        ("sge", "job_number: 17\nerror reason 1: cannot chdir", "", "failed"),
        ("sge", "Following jobs do not exist:", "failed 0\nexit_status 0", "success"),
        ("sge", "Following jobs do not exist:", "failed 0\nexit_status 1", "failed"),
        ("sge", "Following jobs do not exist:", "failed 37 : h_rt limit\nexit_status 0", "failed"),
        ("sge", "error: unable to contact qmaster", "", "running"),
    ],
)
def test_the_schedulers_answer_becomes_one_word(profile, qstat, qacct, status, tmp_path):
    mocks = with_mocks(tmp_path, qstat=f"echo '{qstat}'", qacct=f"echo '{qacct}'", qdel="true")
    assert (
        subprocess.check_output([PROFILES / profile / "status.sh", "17"], env=mocks, text=True)
        == f"{status}\n"
    )


def test_a_users_profile_wins_over_ours(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert snakemake_command(["--profile=local-gpu"])[-2:] == ["--profile", str(PROFILES / "local-gpu")]
    (tmp_path / "local-gpu").mkdir()
    (tmp_path / "local-gpu/config.yaml").write_text("cores: 1")
    assert snakemake_command(["--profile", "local-gpu"])[-1] == "local-gpu"


def test_the_manual_sends_every_gpu_rule_to_the_gpu_partition():
    rules = "".join(map(Path.read_text, (CHECKOUT / "rules").glob("*.smk"))).split("rule ")
    site = yaml.safe_load(
        re.search(r"# site.yaml(.*?)```", (CHECKOUT / "docs/clusters.md").read_text(), re.S)[1]
    )
    assert set(site["set-resources"]) == {rule.split(":")[0] for rule in rules if "**GPU," in rule}


@pytest.mark.parametrize(
    ("gpus", "granted", "visible"), [(None, "", ""), (0, "", ""), (1, "", "2"), (None, "2", "2")]
)
def test_a_cluster_job_sees_a_gpu_only_if_it_was_given_one(gpus, granted, visible, monkeypatch):
    monkeypatch.setattr(os, "environ", {"CUDA_VISIBLE_DEVICES": "2", "SLURM_STEP_GPUS": granted})
    hide_gpus_not_given(bool(gpus))
    assert os.environ["CUDA_VISIBLE_DEVICES"] == visible


def test_cluster_jobs_inherit_a_kernel_cache_but_not_the_submit_nodes_gpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {"CUDA_VISIBLE_DEVICES": "2"})
    place_caches(on_cluster=True)
    prepare_gpus({}, on_cluster=True)
    assert Path(os.environ["CUPY_CACHE_DIR"]).is_relative_to(tmp_path / ".snakemake")
    assert "CUDA_VISIBLE_DEVICES" not in os.environ


@pytest.mark.workflow
def test_device_cuda_without_a_gpu_stops_before_the_first_job(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    config = yaml.safe_load((CHECKOUT / "tests/tiny.yaml").read_text())
    shown = run_workflow(tmp_path, config, "--profile", PROFILES / "local-gpu", succeeds=False)
    assert re.search("genewinnow ERROR: device is cuda, but .*NVIDIA driver.*device: cpu", shown)
    assert not [*tmp_path.glob("results/**/*.*"), *tmp_path.glob(".snakemake/locks/*")]


def test_a_gpu_takes_a_pass_in_one_job_and_another_device_reruns_nothing(tmp_path):
    def files(on_gpu):
        return Passes(read_settings({"design": "split"}).method.gp, tmp_path, on_gpu=on_gpu).winner_files(
            "pass1"
        )

    on_cpu = files(on_gpu=False)
    assert len(on_cpu) == 20
    assert [file.name for file in files(on_gpu=True)] == ["runs_1_to_100.tsv"]
    on_cpu[0].parent.mkdir(parents=True)
    for file in on_cpu:
        file.touch()
    assert files(on_gpu=True) == on_cpu
