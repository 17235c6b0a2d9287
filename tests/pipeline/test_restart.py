import json
import os
import resource
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil
import pytest

from genewinnow.pipeline.startup import recover
from support.workflow import CHECKOUT, run_workflow

RUN = [sys.executable, "-m", "genewinnow", "run", "results/features/matrix.npy", "--cores", "1"]
RUN += ["--configfile", CHECKOUT / "tests/tiny.yaml"]
SHOWN = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}


def leave_behind(folder, *owners):
    names = [f"state/running/{owner}" for owner in owners] + ["state/locks/0.output.lock", "out/whole.tsv"]
    for name in [*names, "out/.partial-999999999-pictures/a.png", f"out/.partial-{os.getppid()}-a.tsv"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def remaining(folder):
    return {file.name for file in folder.rglob("*") if file.is_file()}


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_dead_runs_lock_and_half_written_files_go(tmp_path):
    leave_behind(tmp_path, f"999999999@{socket.gethostname()}")
    assert recover(tmp_path / "state", tmp_path / "out")
    assert remaining(tmp_path) == {"whole.tsv", f".partial-{os.getppid()}-a.tsv"}


@pytest.mark.parametrize(
    "owners", [[], ["999999999@{host}", "{living}@{host}"], ["999999999@another-login-node"]]
)
def test_a_lock_that_may_have_a_living_owner_stays(owners, tmp_path):
    leave_behind(
        tmp_path, *(owner.format(host=socket.gethostname(), living=os.getppid()) for owner in owners)
    )
    before = remaining(tmp_path)
    assert not recover(tmp_path / "state", tmp_path / "out")
    assert remaining(tmp_path) == before


@pytest.mark.workflow
def test_neither_a_kill_nor_a_full_disk_leaves_a_file_that_passes_for_finished(tmp_path):
    results = tmp_path / "results"
    with subprocess.Popen(RUN, cwd=tmp_path, start_new_session=True, stderr=subprocess.DEVNULL) as first:
        while not any(results.glob("simulated/.partial-*")):
            assert first.poll() is None, "the run ended before it could be killed"
            time.sleep(0.002)
        orphans = psutil.Process(first.pid).children(recursive=True)
        first.kill()  # Snakemake alone
    while any(is_running(orphan) for orphan in orphans):
        time.sleep(0.01)
    assert any(results.glob("simulated/.partial-*")), "the job went on without Snakemake"
    assert any((tmp_path / ".snakemake/locks").iterdir())

    def fill_the_disk():  # the matrix, of 60 × 2,048 × 4 bytes, is the first file beyond this limit
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    second = subprocess.run(RUN, cwd=tmp_path, preexec_fn=fill_the_disk, **SHOWN)
    assert second.returncode != 0
    assert "the last run here was killed" in second.stdout
    assert "genewinnow ERROR in features" in second.stdout, second.stdout[-4000:]
    assert "Traceback" not in second.stdout
    assert not (results / "features/matrix.npy").exists()
    assert not any(results.rglob(".partial-*"))
    finished = (results / "cohort/chips.tsv").stat().st_mtime_ns

    (deep := tmp_path / ("too long for a socket " * 5)).mkdir()
    third = subprocess.run(RUN, cwd=tmp_path, env=os.environ | {"TMPDIR": str(deep)}, **SHOWN)
    assert third.returncode == 0, third.stdout[-4000:]
    assert (results / "cohort/chips.tsv").stat().st_mtime_ns == finished
    assert (results / "features/matrix.npy").stat().st_size == 128 + 60 * 2048 * 4
    assert len(list((results / "simulated/geo").rglob("*.CEL.gz"))) == 120


@pytest.mark.workflow
def test_a_kill_among_the_folds_keeps_the_finished_ones_and_changes_no_result(tmp_path):
    random, names = np.random.default_rng(0), [f"p{number}" for number in range(60)]
    pd.DataFrame(random.normal(8, 1, (40, 60)), columns=names).add_prefix("g", axis=0).to_csv(
        tmp_path / "x.csv"
    )
    pd.DataFrame({"time": 5 * random.random(60), "event": np.arange(60) % 2}, names).to_csv(
        tmp_path / "y.csv"
    )
    cohort = {"matrix": "x.csv", "clinical": "y.csv", "columns": {"time": "time", "event": "event"}}
    config = {"outdir": "killed", "design": "cv", "cv": {"folds": 3}, "cohort": cohort}
    (tmp_path / "first.json").write_text(json.dumps(config))

    def folds(outdir):
        return [f"{outdir}/cv/repeat_1/fold_{number}/predictions.tsv" for number in (1, 2, 3)]

    def results(outdir):
        files = sorted(file for file in (tmp_path / outdir / "cv").rglob("*") if file.is_file())
        return [(file.name, file.read_bytes()) for file in files]

    command = [*RUN[:4], *folds("killed"), "--cores", "1", "--configfile", "first.json"]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, stderr=subprocess.DEVNULL) as first:
        while len(list(tmp_path.glob("killed/logs/cv/*.log"))) < 2:
            assert first.poll() is None, "the run ended before it could be killed"
            time.sleep(0.002)
        os.killpg(first.pid, signal.SIGKILL)
    (finished,) = tmp_path.glob("killed/cv/*/*/predictions.tsv")
    written = finished.stat().st_mtime_ns
    run_workflow(tmp_path, config, *folds("killed"), cores=1)
    run_workflow(tmp_path, config | {"outdir": "whole"}, *folds("whole"), cores=2)
    assert finished.stat().st_mtime_ns == written
    assert results("killed") == results("whole")
