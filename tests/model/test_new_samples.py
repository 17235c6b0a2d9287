"""Each new sample gets the right call or none. The right score is the formula's, worked out here."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from genewinnow import GenewinnowError, WinnowClassifier, load_model
from genewinnow.model.signature import Signature
from support.new_samples import GENES, WEIGHTS, cohort, fitted, true_scores

TRAINING, NEW = cohort(1), cohort(2, "v")
RIGHT = true_scores(NEW, TRAINING)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    fitted(TRAINING).save(path := tmp_path_factory.mktemp("model") / "model.json")
    assert path.stat().st_size < 30_000
    return load_model(path)


def assert_right_or_none(found, right=RIGHT):
    scored = found["score"].notna()
    assert (found["risk"] == np.where(right >= 0, "high", "low"))[scored].all()
    assert (found["risk"][~scored] == "undefined").all()
    assert (found["warning"][~scored] != "").all()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["plain", "levels vary", "z-scores", "linear", "one odd sample"])
def test_sound_samples_keep_their_scores(kind, seed):
    both = cohort(seed, samples=400)
    if kind == "levels vary":
        both = both.add(np.random.default_rng(seed).normal(0, 1, 400), axis=0)
    both.iloc[0] += 3 * (kind == "one odd sample")
    if kind == "z-scores":
        both = (both - both[:100].mean()) / both[:100].std()
    given = 2**both if kind == "linear" else both
    found, right = fitted(given[:100]).predict(given)["score"], true_scores(both, both[:100])
    same = np.isclose(found, right, atol=1e-4)
    assert same[:100].all()
    assert same[100:].mean() >= 0.99


@pytest.mark.parametrize("shift", [1, -1, 3])
@pytest.mark.parametrize("genes", [200, 100])
def test_a_shift_is_corrected(model, shift, genes):
    found = model.predict(NEW.iloc[:, :genes] + shift)
    assert_right_or_none(found)
    assert found["score"].notna().mean() > 0.8
    assert (found["score"] - RIGHT).abs().max() < 0.35


def test_one_odd_training_sample_hides_no_shift():
    training = cohort(1, samples=300)
    training.iloc[0] += 2
    assert_right_or_none(fitted(training).predict(NEW + 1), true_scores(NEW, training))


def test_the_inputs_alone_are_scored_but_never_corrected(model, caplog):
    alone = NEW[model.inputs]
    assert np.isclose(model.predict(alone)["score"], RIGHT, atol=1e-4).mean() >= 0.98
    assert "Give all genes" in caplog.text
    assert_right_or_none(model.predict(alone + 2))


@pytest.mark.parametrize("inputs_only", [False, True])
@pytest.mark.parametrize(
    "table", [NEW * np.log(2), NEW * np.log10(2), (NEW - NEW.mean()) / NEW.std()], ids=["ln", "log10", "z"]
)
def test_another_scale_gets_no_score_unless_it_is_matched(model, table, inputs_only):
    table = table[model.inputs] if inputs_only else table
    found = model.predict(table)
    assert found["score"].isna().all()
    assert found["warning"].str.contains("--scale").all()
    assert model.predict(table, scale="match")["score"].corr(RIGHT) > 0.99


@pytest.mark.parametrize(
    ("fault", "scale"),
    [
        ("zero", "frozen"),
        *product(["typo", "code", "blank", "empty", "unlogged"], ["frozen", "auto", "match"]),
    ],
)
def test_one_bad_sample_spoils_no_other(model, fault, scale):
    table = NEW[:20].copy()
    if fault in ("empty", "unlogged"):
        table.iloc[3] = 0 if fault == "empty" else 2 ** table.iloc[3]
    else:
        table.iloc[3, 0] = {"typo": 10 * table.iloc[3, 0], "zero": 0, "code": -999, "blank": np.nan}[fault]
    found = model.predict(table, scale=scale)
    if fault == "unlogged" and scale != "match":
        assert found["score"].iloc[3] == pytest.approx(RIGHT.iloc[3], abs=1e-4)
    else:
        assert found["score"].isna().tolist() == [row == 3 for row in range(20)]
        assert fault in ("empty", "unlogged") or GENES[0] in found["warning"].iloc[3]
    others = found["score"].drop("v3")
    if scale == "match":
        assert others.corr(RIGHT) > 0.9
    else:
        np.testing.assert_allclose(others, RIGHT[others.index], atol=1e-4)


def test_a_filler_in_every_sample_is_found_even_where_it_is_the_mean():
    training, new = ((own - TRAINING.mean()) / TRAINING.std() for own in (TRAINING, NEW))
    found = fitted(training).predict(new.assign(g1=0.0))
    assert found["score"].isna().all()
    assert found["warning"].str.contains("same value for g1").all()


def test_a_score_depends_on_nobody_else(model):
    random = np.random.default_rng(0)
    table = (
        NEW[:24].mul(random.choice([1, 1, 1, 0.69], 24), axis=0).add(random.choice([0, 0.3, 1], 24), axis=0)
    )
    alone = pd.concat([model.predict(table.loc[[sample]]) for sample in table.index])
    pd.testing.assert_frame_equal(alone, model.predict(table))


def test_a_committee_spares_a_few_inputs_but_not_many_nor_a_typo():
    vote = Signature("c", ["[g0] - [g1]", "[g2]"], 0.5, True, dict.fromkeys(GENES, 0.01))
    model = fitted(TRAINING, vote)
    whole = model.predict(NEW)["score"]
    found = model.predict(NEW.drop(columns=GENES[-5:]))
    np.testing.assert_allclose(
        found["score"], whole - 0.01 * (NEW - TRAINING.mean())[GENES[-5:]].sum(axis=1), atol=1e-5
    )
    assert found["warning"].str.contains("lacks 5").all()
    for table in (
        NEW.assign(**dict.fromkeys(GENES[-40:], np.nan)),
        NEW.assign(g0=np.nan),
        NEW.assign(g99=NEW["g99"] * 10),
    ):
        assert model.predict(table)["score"].isna().all()
    with pytest.raises(GenewinnowError, match="lack 40 of"):
        model.predict(NEW.drop(columns=GENES[-40:]))


def test_a_model_with_only_means_and_sds_gets_the_checks_that_they_allow(model):
    preparer = replace(model.preparer, training=model.preparer.training[["mean", "sd"]], panel=None)
    old = replace(model, preparer=preparer, usual=None)
    np.testing.assert_allclose(old.predict(NEW)["score"], RIGHT, atol=1e-4)
    for table in (NEW * 0, 2**NEW, NEW - NEW.mean(), NEW.assign(g0=NEW["g0"] * 10), NEW * np.log10(2)):
        assert old.predict(table)["score"].isna().all()


def test_an_estimator_corrects_a_shift_and_names_an_unsound_sample():
    classes = true_scores(TRAINING, TRAINING) > 0
    model = WinnowClassifier(grid=(16, 16), tile=8, generations=2, n_genes=len(WEIGHTS)).fit(
        TRAINING, classes
    )
    assert (model.predict(NEW + 2) == model.predict(NEW)).mean() > 0.95
    table = NEW.copy()
    table.loc["v7", model.inputs_[0]] *= 10
    with pytest.raises(GenewinnowError, match=f"1 sample, such as v7. Its {model.inputs_[0]} is"):
        model.predict(table)
