import re
from pathlib import Path

import pytest
import yaml

from genewinnow.cli.project.cluster import describe_jobs
from genewinnow.cli.project.inputs import Size
from genewinnow.config.settings import read_settings

COHORT = {"geo": "GSE3494", "columns": {"time": "time", "event": "event"}}


def planned(config, size, profile, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my run.yaml").write_text(yaml.safe_dump(config))
    text = describe_jobs(read_settings(config), size, ["all"], [Path("my run.yaml")], profile)
    rows = re.findall(r"(\w+) +(\d+) +(\d+) +(\d+) +([\d.]+) +(\d+) +(cluster|submit node)", text)
    assert {path.name for path in tmp_path.iterdir()} <= {"my run.yaml", ".snakemake"}
    return text, {rule: (*map(float, numbers), where) for rule, *numbers, where in rows}


@pytest.mark.parametrize(
    ("profile", "evolve"),
    [
        # 201 runs of 58 million programs on a 369 MB matrix: five in a job, or a pass in a job.
        (None, (41, 8, 0, 2.6, 15, "cluster")),
        ("slurm-gpu", (3, 1, 1, 1.9, 12, "cluster")),
    ],
)
def test_the_papers_jobs_are_listed_for_either_device(profile, evolve, tmp_path, monkeypatch):
    size = Size(251, 502, 1_013_888, training=91)
    text, rules = planned({"cohort": COHORT, "design": "split"}, size, profile, tmp_path, monkeypatch)
    assert rules["evolve"] == evolve
    assert rules["normalise_chips"][0] == 8  # 63 chips in a job
    assert rules["la_block"][1:3] == evolve[1:3]
    assert rules["download_series"][-1] == "submit node"
    assert text.endswith(f"genewinnow run all --profile {profile or 'slurm'} --configfile 'my run.yaml'")


def test_the_folds_behind_a_checkpoint_are_counted(tmp_path, monkeypatch):
    config = {"cohort": COHORT, "design": "cv", "cv": {"folds": 4, "repeats": 3}, "device": "cuda"}
    text, rules = planned(config, Size(300, 0, 20_000, training=300, folds=4), None, tmp_path, monkeypatch)
    assert rules["cross_validate"][:3:2] == (12, 1)
    assert "normalise_chips" not in rules
    assert "--profile slurm-gpu" in text
