"""The target `winnow`, run as a user would on a simulated matrix."""

import re

import numpy as np
import pandas as pd
import pytest

from genewinnow.backends import Cpu
from genewinnow.config.search import MODEL_NAMES, Gp, Models
from genewinnow.data.files import MatrixFiles
from genewinnow.formats.output import read_tsv
from genewinnow.model.file import load_model
from genewinnow.search.search import search
from genewinnow.search.training import Training
from support.planted import shifted
from support.workflow import run_workflow

pytestmark = [pytest.mark.workflow, pytest.mark.xdist_group("winnow")]

VALUES, POOR = shifted(features=300, patients=90, planted=3, shift=2)
EXPRESSION = pd.DataFrame(VALUES + 8, [f"g{i}" for i in range(300)], [f"{i:03}" for i in range(90)])
CONFIG = {
    "outdir": "it's here",
    "design": "split",
    "cohort": {"matrix": "matrix.tsv", "clinical": "clinical.tsv", "columns": {"label": "poor"}},
    "gp": {"grid": [300, 40], "tile": 20, "passes": [{"runs": 2, "min_uses": 2}, {"runs": 1, "top": 4}]},
}
MODEL_FILES = [f"model/{name}.json" for name in MODEL_NAMES]


def run(folder, expression, config, *targets, cores):
    expression.to_csv(folder / "matrix.tsv", sep="\t", index_label="gene")
    clinical = pd.DataFrame({"id": expression.columns, "poor": POOR.astype(int)})
    clinical.to_csv(folder / "clinical.tsv", sep="\t", index=False)
    run_workflow(folder, config, *targets, cores=cores)
    return folder / CONFIG["outdir"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return run(tmp_path_factory.mktemp("winnow"), EXPRESSION, CONFIG, "winnow", cores=2)


def test_held_out_values_threads_and_batching_change_no_model(results, tmp_path):
    held_out = read_tsv(results / "split/split.tsv").query("set != 'train'")["sample"]
    changed = EXPRESSION.copy()
    changed[held_out] = np.random.default_rng(1).normal(12, 3, (300, len(held_out)))
    changed.loc["g0", held_out] = np.nan
    config = CONFIG | {"gp": CONFIG["gp"] | {"runs_per_job": 1}}
    again = run(tmp_path, changed, config, f"{CONFIG['outdir']}/model/paper.json", cores=1)
    assert (again / "features/matrix.npy").read_bytes() != (results / "features/matrix.npy").read_bytes()
    for file in (*MODEL_FILES, "winnow/pass1/counts.tsv", "winnow/pass2/counts.tsv"):
        assert (again / file).read_bytes() == (results / file).read_bytes(), file


def test_the_jobs_give_the_models_of_the_search_in_one_process(results):
    folder = results / "winnow/training"
    training = Training.open(MatrixFiles.under(folder), folder / "labels.tsv", "labels")
    found = search(
        training.features, training.objective, training.plan(Gp(**CONFIG["gp"]), Models(), 1), Cpu()
    )
    for name, file in zip(MODEL_NAMES, MODEL_FILES, strict=True):
        saved = load_model(results / file)
        assert (saved.formulas, saved.threshold) == (
            found.signatures[name].formulas,
            found.signatures[name].threshold,
        )


def test_planted_features_lead_the_usage_table(results):
    usage = read_tsv(results / "winnow/pass2/usage.tsv")
    assert {"feature", "uses", "kept", "probe_set", "probe_number", "probe_type", "gene", "ids"} == set(usage)
    assert set(usage["feature"][:2]) < {"g0", "g1", "g2"}  # any two already separate 45 patients
    assert read_tsv(results / "winnow/kept.tsv")["feature"].tolist() == usage["feature"][:4].tolist()


@pytest.mark.parametrize(
    ("change", "rules"),
    [
        ({"device": "cpu", "evaluate": {"horizon": 2, "permutations": 5}}, set()),
        ({"evaluate": {"clinical": ["x"]}}, {"models", "draw_models", "winnow"}),
        ({"models": {"compact_inputs": 2}}, {"models", "draw_models", "winnow"}),
    ],
)
def test_a_changed_setting_reruns_only_what_it_affects(results, change, rules):
    plan = run_workflow(results.parent, CONFIG | change, "winnow", "--dry-run")
    assert set(re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):", plan, re.MULTILINE)) == rules
