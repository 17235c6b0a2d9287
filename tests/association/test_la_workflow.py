"""The `la` target and `genewinnow drawla`, as users run them."""

import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from genewinnow.association.members import Members
from genewinnow.association.significance import correlation
from genewinnow.association.source import open_matrix
from genewinnow.association.table import profile_table
from genewinnow.cli import main
from genewinnow.config.association import Association
from genewinnow.formats.output import read_json, read_tsv
from support.workflow import CHECKOUT, run_workflow

WHO = yaml.safe_load((CHECKOUT / "config/who.yaml").read_text())


@pytest.fixture(scope="module")
def who(real_data):
    matrix, clinical = (
        real_data / "association" / Path(WHO["cohort"][key]).name for key in ("matrix", "clinical")
    )
    return open_matrix(matrix, clinical, None)


@pytest.mark.parametrize(
    ("scan", "peak", "score"),
    [
        ("figure3", "FD75", 0.34394),
        ("figure5", "MD70", 0.24168),
        ("women_by_age", "LIFE_0000000032.AGE75-79.FMLE", 0.34394),
        ("men_by_age", "LIFE_0000000032.AGE70-74.MLE", 0.24168),
    ],
)
def test_who_known_answers(who, scan, peak, score):
    along, [y], [z] = Members(Association(**WHO["la"]).by_name(False)[scan], who, {}).listed
    table = profile_table(who, along, y, z).set_index("x")
    assert (table["la"].idxmax(), table["la"].max()) == (peak, pytest.approx(score, abs=5e-6))


def test_the_who_correlation_turns_with_spending(who):
    members = np.array([who.variables.find(name) for name in ("FD75", "FMR_derived", "GGE")])
    scores = who.variables.scores(members, who.samples)
    scores = scores[:, np.isfinite(scores).all(axis=0)]
    x, y, _ = scores[:, np.argsort(scores[2], kind="stable")]
    third = len(x) // 3
    assert correlation(x[:third], y[:third]) == pytest.approx(-0.33, abs=0.005)
    assert correlation(x[-third:], y[-third:]) == pytest.approx(0.56, abs=0.005)


@pytest.mark.workflow
def test_the_who_config_runs_and_scatters(tmp_path, real_data):
    (tmp_path / "resources").mkdir()
    (tmp_path / "resources/who").symlink_to(real_data / "association")
    two_scans = [scan for scan in WHO["la"]["scans"] if scan["name"] in ("women_by_age", "all_pairs")]
    (tmp_path / "names.tsv").write_text("ID\tGene Symbol\nLIFE_0000000032.AGE75-79.FMLE\tOLD<1>\n")
    changes = {
        "cohort": WHO["cohort"] | {"annotation": "names.tsv"},
        "la": {"scans": two_scans, "plots": 1, "triplets_per_job": 50_000},
    }
    run_workflow(tmp_path, WHO | changes, "la")
    page = (tmp_path / "results/who/la/report.html").read_text()
    assert "AGE75-79.FMLE <small>OLD&lt;1&gt;</small>" in page
    assert "that recur" in page

    women, pairs = tmp_path / "results/who/la/women_by_age", tmp_path / "results/who/la/all_pairs"
    assert read_tsv(women / "triplets.tsv")["la"][0] == pytest.approx(0.34394, abs=5e-6)
    assert list(read_tsv(women / "plots/profile.tsv")["x"]) == two_scans[0]["x"]
    pictures = [
        (women / plot["file"]).read_bytes()[:4] for plot in read_json(women / "summary.json")["plots"]
    ]
    assert pictures == [b"\x89PNG"] * 3
    assert len(list(pairs.glob("work/block_*.npy"))) == 2
    assert len(read_tsv(pairs / "triplets.tsv")) == 2000
    assert not (tmp_path / "results/who/winnow").exists()


def test_the_demo_scans_its_training_patients(demo):
    best = read_tsv(demo / "la/winnowed/triplets.tsv").iloc[0]
    summary = read_json(demo / "la/winnowed/summary.json")
    assert summary["samples"] == best["n"] == (read_tsv(demo / "split/split.tsv")["set"] == "train").sum()
    assert best["q"] < 0.05
    assert not (demo / "la/report.html").exists()


@pytest.fixture
def drawla(tmp_path, monkeypatch, capsys):

    monkeypatch.chdir(tmp_path)
    (tmp_path / "a matrix.csv").write_text(
        "id,a,b,c,d,e,f,g,h\n007,1,2,3,4,5,6,7,8\n$\\x$,6,4,1,2,3,5,7,8\nNA,2,1,4,3,6,5,8,7\ngaps,1,2,,,,,,\n"
    )
    rows = [f"{sample};{dose},5;low" for sample, dose in zip("hgfedcba", "87654231", strict=True)]
    (tmp_path / "clinical.csv").write_text("\n".join(["id;Dose given;grade", *rows]))

    def run(*arguments, status=0):
        assert main(["drawla", "a matrix.csv", *arguments, "--clinical", "clinical.csv"]) == status
        shown = capsys.readouterr()
        return (
            shown.err if status else pd.read_csv(io.StringIO(shown.out), sep="\t", dtype=str, na_filter=False)
        )

    return run


def test_drawla_draws_any_choice_of_z(drawla, tmp_path):
    plain, switched = (
        drawla("007", "$\\x$", "dose"),
        drawla("007", "$\\x$", "dose", "--as-z", "x", "--thirds", "-o", "x.svg"),
    )
    assert list(plain.loc[0, ["x", "y", "z", "n"]]) == ["007", "$\\x$", "Dose given", "8"]
    assert list(switched.loc[0, ["x", "z", "la"]]) == ["Dose given", "007", plain.loc[0, "la"]]
    assert (tmp_path / "drawla.png").read_bytes().startswith(b"\x89PNG")
    assert "| 007)" in (tmp_path / "x.svg").read_text()
    assert re.findall(r"n = (\d)", (tmp_path / "x.svg").read_text()) == ["3", "2", "3"]


def test_drawla_follows_a_list_of_x(drawla):
    assert list(drawla("NA", "007", "$\\x$", "dose")["x"]) == ["NA", "007"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["007", "NA", "007"], "three different"),
        (["007", "NA", "absent"], "names no feature"),
        (["007", "NA", "grade"], "clinical.csv"),
        (["007", "NA", "dose", "--sample-column", "grade"], "repeats the ids 'low'"),
        (["007", "NA", "gaps"], "needs 7 samples"),
        (["007", "NA", "dose", "-o", "drawla.doc"], "must end in"),
    ],
)
def test_drawla_refuses_plainly(drawla, tmp_path, arguments, message):
    assert message in drawla(*arguments, status=1)
    assert not list(tmp_path.glob("*drawla*"))


def test_the_who_triplets_are_derived_from_the_indicators(tmp_path, real_data):
    (tmp_path / "who_gho_2012.tsv.gz").symlink_to(real_data / "association/who_gho_2012.tsv.gz")
    subprocess.run([sys.executable, CHECKOUT / "config/who_tables.py", tmp_path], check=True)
    found, known = (
        pd.read_table(at / "who_gala_triplets.tsv") for at in (tmp_path, real_data / "association")
    )
    pd.testing.assert_frame_equal(found, known)
