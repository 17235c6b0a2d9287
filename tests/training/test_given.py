"""Gene lists and formulas from elsewhere, from the config to the verdict."""

import gzip

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.utils import concordance_index
from scipy.special import ndtr

from genewinnow import GenewinnowError, discover, load_model
from genewinnow.config.settings import read_settings
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.genes.hgnc import GeneTable
from genewinnow.genes.identity import identify
from genewinnow.model.formula import evaluate, to_text
from genewinnow.model.parsing import parse
from genewinnow.model.uncentred import uncentred
from genewinnow.stats.added_value import adds_beyond, components
from genewinnow.stats.intervals import CV_WIDENING
from genewinnow.stats.likelihood import loss_of
from genewinnow.stats.outcome import Outcome
from genewinnow.training.given import given_model
from genewinnow.training.given_names import resolve_given
from genewinnow.training.prepared import Fold, Prepared
from genewinnow.training.setup import Setup
from genewinnow.validation.folds.design import final_split
from support.genes import write_hgnc
from support.patients import noise, survival_cohort

pytestmark = pytest.mark.xdist_group("given")


def planted(seed, patients=150):
    """Simulated: NDC80 is worse and TP53 better. One decimal makes ties at a cut-off."""
    values = (
        noise(seed, patients, 40)[0].round(1).rename(columns={"g0": "NDC80", "g1": "TP53", "g2": "TWIN1"})
    )
    clinical = noise(seed + 100, patients, 1, (values["NDC80"] - values["TP53"]).to_numpy())[1]
    return values.rename(index=f"{seed}{{}}".format), clinical.rename(index=f"{seed}{{}}".format)


VALUES, CLINICAL = planted(1)
NEW, NEW_CLINICAL = planted(2, 60)


def prepared(values=VALUES, clinical=CLINICAL):
    cohort = survival_cohort(values, clinical)
    settings = read_settings({"cohort": cohort.source})
    return Prepared.of(Setup(cohort, settings.method), Fold(final_split(cohort, settings.sampling), 1))


def resolved(given, data, annotation=None, table=None):
    given = read_settings({"evaluate": {"given": given}}).evaluate.given
    genes = identify(data.features.features, annotation, table)
    return resolve_given(given, data.features, data.preparer, genes, table)


@pytest.fixture(scope="module")
def data():
    return prepared()


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lists")
    (folder / "sets.gmt.gz").write_bytes(gzip.compress(b"IDLE\t\tg10\tg11\tg12\nOTHER\t\tg5\n"))
    given = {"true": ["KNTC2", 7157, "absent"], "idle": f"{folder}/sets.gmt.gz:IDLE", "cut": "[NDC80] - 8.2"}
    evaluate = {"given": given, "external": {"new": survival_cohort(NEW.drop(columns="g10"), NEW_CLINICAL)}}
    return discover(
        survival_cohort(VALUES, CLINICAL),
        progress=False,
        gp={"grid": [32, 32]},
        cv={"folds": 2},
        genes={"table": str(write_hgnc(folder))},
        evaluate=evaluate | {"permutations": 0, "random_signatures": 19, "learning_curve": False},
    )


def test_each_is_compared_on_the_same_patients_and_named_in_the_verdict(result):
    scores = result.out_of_fold.join(CLINICAL, on="sample").groupby(["model", "fold"])[
        ["years", "score", "dead"]
    ]
    c_index = scores.apply(lambda own: concordance_index(own["years"], -own["score"], own["dead"]))
    c_index, compared = c_index.groupby("model").mean(), result.comparisons.set_index("model")
    for name in ("true", "idle", "cut"):
        assert compared["difference"][name] == pytest.approx(c_index["compact"] - c_index[name])
    assert "given signatures, it beats" in result.verdict["baselines_reason"]
    assert "told apart from true" in result.verdict["baselines_reason"]
    table = result.published.set_index("model")
    assert table.loc["true", ["listed", "found", "absent"]].tolist() == [3, 2, "absent"]
    assert table["adds"].to_dict() == {"true": False, "cut": True, "idle": True}
    assert "true (the data hold 2 of its 3 genes)" in result.verdict["given"]["reason"]
    assert {match["name"] for match in result.given["matches"]} == {"KNTC2", "7157"}
    assert result.external["new"].comparisons.set_index("model")["result"]["idle"] == "better"


def test_a_formula_is_on_measured_values_in_folds_external_cohorts_and_its_file(result, tmp_path):
    result.models["cut"].save(tmp_path / "cut.json")
    saved = load_model(tmp_path / "cut.json").predict(NEW).reset_index().assign(model="cut")
    for table in (result.out_of_fold, result.external["new"].predictions, saved):
        own = table[table["model"] == "cut"].join(pd.concat([VALUES, NEW])["NDC80"], on="sample")
        assert (own["NDC80"] == 8.2).any()
        assert own["score"].to_numpy() == pytest.approx(own["NDC80"] - 8.2, abs=1e-5)
        assert ((own["risk"] == "high") == (own["NDC80"] >= 8.2)).all()


def test_a_centred_formula_stays_as_it_is(data):
    model = given_model("mine", "centred: [NDC80] - 1", data)
    assert model.score(data.features) == pytest.approx(VALUES["NDC80"] - VALUES["NDC80"].mean() - 1, abs=1e-5)


@pytest.mark.parametrize(
    "text",
    ["3 - [a] * 2 + ([b] - 1) / 4", "[a] / [b] - 1", "-([a] - [b]) * [a]", "2 / [a]", "1 + 2", "[a] / 0"],
)
def test_uncentring_keeps_a_formulas_value(text):
    measured, means = {"a": np.array([7.0, 9.5]), "b": np.array([3.0, 2.0])}, {"a": 8.1, "b": -2.4}
    centred = {name: own - means[name] for name, own in measured.items()}
    rewritten = parse(to_text(uncentred(parse(text), means)))
    assert evaluate(rewritten, centred) == pytest.approx(evaluate(parse(text), measured), rel=1e-5)


def test_a_cut_off_on_another_scale_stops():
    with pytest.raises(GenewinnowError, match=r"everyone's risk low.*log2"):
        resolved({"mine": "[NDC80] - 300"}, prepared(2**VALUES + 0.37))


def test_a_list_gets_cox_weights_and_noise_gets_no_confidence(data):
    model = given_model("mine", ["NDC80", "TP53"], data)
    cox = CoxPHFitter().fit(VALUES[["NDC80", "TP53"]].join(CLINICAL), "years", "dead").params_
    assert model.linear == pytest.approx(cox.to_dict(), rel=0.1)
    idle = given_model("idle", list(VALUES)[3:], data)
    assert np.ptp(idle.curve.survival(idle.score(data.features), 3)) < 0.2
    tested = FeatureMatrix(data.features.values[:, :1], data.features.features, data.features.samples[:1])
    assert model.score(tested) == model.score(data.features)[:1]


def test_a_gene_is_the_mean_of_its_probe_sets(data):
    annotation = pd.DataFrame({"feature": ["g3", "g4", "g5"], "gene": ["BRCA1", "BRCA1", "ESR1"]})
    given = {"sum": "2 * [BRCA1] - [esr1] + [g3]", "list": ["brca1", "g4", "ESR1"]}
    found = resolved(given, data, annotation)["models"]
    assert found["sum"]["formula"] == "2 * (([g3] + [g4]) / 2) - [g5] + [g3]"
    assert found["list"]["genes"] == {"BRCA1": ["g3", "g4"], "ESR1": ["g5"]}


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("published", "lack 3 of the 3 features"),
        ("[g3] + __import__('os')", "Cannot read the formula"),
        ("NDC80, TP53", "no file 'NDC80, TP53'"),
        (["absent"], "hold none of its 1"),
        (["TP53", "ALIKE"], "'ALIKE' is a name of each of"),
    ],
)
def test_an_unfit_entry_names_its_setting(entry, cause, data, tmp_path):
    with pytest.raises(GenewinnowError, match=rf"evaluate\.given\.mine.*{cause}"):
        resolved({"mine": entry}, data, table=GeneTable.read(write_hgnc(tmp_path)))


def test_a_whole_gmt_file_gives_an_entry_for_each_set_up_to_a_hundred(tmp_path):
    (file := tmp_path / "sets.gmt").write_text("Wnt: on/off\t\tA\nmine\t\tB\n")
    settings = read_settings({"evaluate": {"given": {"all": file, "mine": ("C",)}}})
    assert settings.evaluate.given == {
        "Wnt_on_off": f"{file}:Wnt: on/off",
        "mine_": f"{file}:mine",
        "mine": ["C"],
    }
    file.write_text("".join(f"set{number}\t\tA\n" for number in range(101)))
    assert read_settings(settings.reported()).evaluate == settings.evaluate
    with pytest.raises(GenewinnowError, match="101 signatures are too many"):
        read_settings({"evaluate": {"given": {"all": file}}})


@pytest.mark.parametrize("name", ["compact", "clinical", "combined"])
def test_a_given_model_cannot_pose_as_one_of_ours(name):
    with pytest.raises(GenewinnowError, match="one of our models"):
        read_settings({"evaluate": {"given": {name: "[g0]"}}})


def test_a_better_fit_of_a_lists_own_genes_does_not_add_to_it():
    """Simulated: ten genes decide. The list drowns them in twenty more, and our score finds them."""
    random, fold, found = np.random.default_rng(1), np.arange(150) % 5, []
    for _ in range(100):
        genes = random.normal(size=(60, 150))
        outcome = Outcome.survival(random.exponential(np.exp(-0.4 * genes[:10].sum(axis=0))), np.ones(150))
        scores = np.empty((2, 150))
        for tested in (fold == number for number in range(5)):
            weights = genes[:, ~tested] @ loss_of(outcome[~tested]).residuals() / 100
            best = np.argsort(-np.abs(weights))[:8]
            scores[:, tested] = [weights[rows] @ genes[rows][:, tested] for rows in (best, slice(30))]
        found.append(adds_beyond(outcome, scores, components(genes[:30], outcome.stratum)))
    assert np.mean(ndtr(-np.array(found) / CV_WIDENING) <= 0.05) <= 0.05
