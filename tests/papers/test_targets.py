"""The target `studies`, run as a user would, with no cohort."""

import json

import pandas as pd
import pytest

from support.workflow import run_workflow

pytestmark = pytest.mark.workflow


def test_the_studies_scatter_gather_and_make_one_page(tmp_path):
    assembly = {"targets": [{"name": "007", "size": 4}], "runs": 2, "generations": 20}
    config = {
        "outdir": "my results",
        "lgp": {"classification": None, "populations": [10], "trials": 2, "compare_backends": False},
        "eddie": {"prices": {"^A $1 & B$": "simulated"}, "runs": 2, "population": 50, "generations": 3},
        "tiles": {
            "spaces": ["S2_4"],
            "method": "brute_force",
            "genomes_per_job": 40_000,
            "false_passes_up_to": 0,
        },
        "fujiyama": {"mutation_rates": [0.2, 2], "runs": 3, "runs_per_job": 2, "generations": 400}
        | {"assembly": assembly},
    }
    run_workflow(tmp_path, config, "studies")
    tiles, fujiyama = tmp_path / "my results/tiles/S2_4", tmp_path / "my results/fujiyama"

    summary = json.loads((tiles / "summary.json").read_text())
    shapes = pd.read_csv(tiles / "shapes.tsv", sep="\t")
    assert len(list(tiles.glob("parts/shapes-*"))) == 2
    assert shapes["genomes"].sum() + summary["non_deterministic"] + summary["unbound"] == 4**8
    assert shapes["bitflip_robustness"].between(0, 1).all()
    times = pd.read_csv(fujiyama / "times.tsv", sep="\t").set_index(["event", "mutation_rate"])
    assert times.loc["adaptation", "cut_off"].tolist() == [0, 3]
    assert times.loc["adaptation", "median"][2] == float("inf")
    assert pd.read_csv(fujiyama / "assembly/007/runs.tsv", sep="\t")["best_fitness"].tolist() == [1, 1]
    for figure in (tiles / "gallery", tiles / "robustness", fujiyama / "times", fujiyama / "mutation_speed"):
        assert "<svg" in figure.with_suffix(".svg").read_text()

    eddie = tmp_path / "my results/eddie/^A $1 & B$"
    assert "Simulated data" in (eddie / "signals.svg").read_text()
    assert "simulated data" in (eddie / "best_tree.txt").read_text()
    assert pd.read_csv(eddie / "times.tsv", sep="\t")["population"].tolist() == [50, 250, 500, 750, 1000]
    page = (tmp_path / "my results/studies/report.html").read_text()
    for text in ("^A $1 &amp; B$ (simulated prices)", "1,617 originally", "between µL = 0.2 and 2"):
        assert text in page


def test_a_space_that_is_too_much_work_is_refused_before_any_job(tmp_path):
    config = {"tiles": {"spaces": ["S4_8"], "method": "paper"}}
    assert "Raise tiles.genomes_per_job" in run_workflow(tmp_path, config, "tiles", succeeds=False)
    assert not (tmp_path / "results").exists()
