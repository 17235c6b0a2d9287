"""Each use of Snakemake's private parts, on a workflow of its own. A failure means that it changed."""

import json
import subprocess
import sys

import pytest
from snakemake.api import SnakemakeApi
from snakemake.settings.types import ResourceSettings

from genewinnow.paths import ROOT
from genewinnow.pipeline.snakemake_internals import Plan

pytestmark = pytest.mark.workflow

PLANNED = """
def behind(wildcards):
    return open(checkpoints.first.get().output[0]).read()

rule all:
    input: behind
checkpoint first:
    output: "name"
    shell: "true"
rule download:
    output: "downloaded"
    localrule: True
    shell: "true"
rule second:
    input: "downloaded"
    output: "second"
    threads: 2
    resources: gpu=1
    shell: "true"
"""
RUN = """
import json, os, threading
from genewinnow.pipeline import snakemake_internals as internals
from genewinnow.pipeline.server import start_server

run, seen = internals.Invocation(workflow), {}

onstart:
    names = "is_main is_on_node names_config submits runs_nothing_here was_given_gpus".split()
    seen.update({name: getattr(run, name) for name in names})
    seen["rules"] = {name: "gpu" in resources for name, resources in run.rules_to_run().items()}
    seen["locks"] = len(list(internals.lock_files(internals.STATE)))
    run.lift_usual_rate_limit()
    shell.prefix(start_server())

onsuccess:
    timers = [thread for thread in threading.enumerate() if isinstance(thread, threading.Timer)]
    internals.cancel_timers()
    seen["cancelled"] = all(timer.finished.is_set() for timer in timers) if timers else None
    json.dump(seen, open("seen.json", "w"))

rule only:
    output: "preloaded"
    resources: gpu=1
    script: "script.py"
"""


def test_a_run_is_planned_beyond_its_checkpoint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Snakefile").write_text(PLANNED)
    with SnakemakeApi() as snakemake:
        plan = Plan(snakemake.workflow(ResourceSettings(cores=4), snakefile=tmp_path / "Snakefile"), ["all"])
        (tmp_path / plan.pass_checkpoint("first")[0]).write_text("second")
        jobs = {job.rule: (job.threads, job.resources.get("gpu"), job.is_local) for job in plan.jobs()}
    assert jobs == {"download": (1, None, True), "second": (2, 1, False)}


@pytest.mark.parametrize(("limit", "cancelled"), [([], None), (["--max-jobs-per-timespan=50/1m"], True)])
def test_a_run_tells_how_it_was_started_and_its_scripts_are_forked_from_the_server(
    tmp_path, limit, cancelled
):
    (tmp_path / "Snakefile").write_text(RUN)
    (tmp_path / "script.py").write_text("open(snakemake.output[0], 'w').write(str('pandas' in sys.modules))")
    command = [sys.executable, "-m", "snakemake", "--cores=1", *limit, "--resources", "gpu=1"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "preloaded").read_text() == "True"
    assert json.loads((tmp_path / "seen.json").read_text()) == {
        **dict.fromkeys(["is_on_node", "names_config", "submits", "runs_nothing_here"], False),
        **dict.fromkeys(["is_main", "was_given_gpus"], True),
        "cancelled": cancelled,
        "rules": {"only": True},
        "locks": 1,
    }


def test_no_other_file_reaches_into_the_workflow_object():
    files = [*ROOT.glob("rules/*.smk"), *ROOT.glob("scripts/*.py"), *ROOT.glob("src/**/*.py")]
    words = ("workflow._", "._workflow", "workflow.dag", "workflow.is_", "__spec__")
    assert [file.name for file in files if any(word in file.read_text() for word in words)] == [
        "snakemake_internals.py"
    ]
