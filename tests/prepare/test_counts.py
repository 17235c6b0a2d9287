from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from genewinnow.config.chips import Chips
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.model.file import save_signature
from genewinnow.model.signature import Signature
from genewinnow.prepare.counts import CountsPreparer
from genewinnow.prepare.dispersion import gene_dispersions
from genewinnow.prepare.kinds import load_preparer
from genewinnow.prepare.preparer import PreparerFiles, Work
from support.scoring import predict

STORED = Path(__file__).parent / "stored"
COUNTS = pd.read_csv(STORED / "simulated_counts.csv.gz", index_col=0)
DESEQ2 = pd.read_csv(STORED / "deseq2.csv", index_col=0)
TRAINING, GENES = list(COUNTS.columns[:12]), list(DESEQ2.index[2:])


def as_matrix(table):
    return FeatureMatrix(table.to_numpy(np.float32), table.index, table.columns)


def fit(table, training=TRAINING):
    return CountsPreparer.fit(as_matrix(table), training, Chips(), Work(Path()))


@pytest.fixture(scope="module")
def preparer():
    return fit(COUNTS)


@pytest.fixture
def model(preparer, tmp_path):

    signature = Signature("difference", [f"[{GENES[0]}] - [{GENES[1]}]"], preparer=preparer)
    save_signature(signature, tmp_path / "model.json")
    return tmp_path / "model.json"


def test_size_factors_of_training_and_new_samples_are_deseq2s(preparer):
    np.testing.assert_allclose(preparer.size_factors(as_matrix(COUNTS)), DESEQ2.loc["size_factor"], rtol=1e-6)


def test_stabilised_values_are_deseq2s(preparer):
    values = preparer.transform(as_matrix(COUNTS), None).select(GENES, TRAINING).values
    means = preparer.training.loc[GENES, ["mean"]].to_numpy()
    np.testing.assert_allclose(values + means, DESEQ2.loc[GENES, TRAINING], atol=0.005)


def test_where_every_gene_has_a_zero_size_factors_are_deseq2s_poscounts(preparer):
    kept = COUNTS.loc[preparer.training.index, TRAINING]
    gappy = as_matrix(kept * (np.arange(1, len(kept) + 1)[:, None] % 12 != np.arange(12)))
    sparse = CountsPreparer.fit(gappy, TRAINING, Chips(counts={"min_count": 0}), Work(Path()))
    np.testing.assert_allclose(sparse.size_factors(gappy), DESEQ2.loc["positive_counts", TRAINING], rtol=1e-6)


def test_real_counts_agree_with_deseq2(real_data):
    counts = FeatureMatrix.read(real_data / "cohorts/tcga_ov_counts.tsv.gz")
    fitted = CountsPreparer.fit(counts, list(counts.samples[:300]), Chips(), Work(Path()))
    assert len(fitted.training) == 1096  # rowSums(x >= 10) >= 30
    assert fitted.trend == pytest.approx((1.015386, 66.818885), rel=0.01)  # within vst(x)


def test_a_dispersion_maximises_the_adjusted_likelihood():
    counts, factors = COUNTS.loc[GENES[:5]].to_numpy(float), DESEQ2.loc["size_factor"].to_numpy()
    for row, found in zip(counts, gene_dispersions(counts, factors), strict=True):
        mean = np.maximum((row / factors).mean() * factors, 0.5)

        def loss(dispersion, row=row, mean=mean):
            likelihood = stats.nbinom.logpmf(row, 1 / dispersion, 1 / (1 + dispersion * mean)).sum()
            return np.log((mean / (1 + dispersion * mean)).sum()) / 2 - likelihood

        assert found == pytest.approx(optimize.minimize_scalar(loss, bounds=(1e-4, 10)).x, rel=1e-3)


def test_held_out_samples_shape_nothing(preparer, tmp_path):
    changed = COUNTS.astype(float)
    changed.iloc[:, 12:] = [0, np.nan, 1e6, 3]
    assert fit(changed).record(tmp_path) == preparer.record(tmp_path)


def test_depth_alone_moves_no_feature(preparer):
    deeper = preparer.transform(as_matrix(COUNTS * np.arange(1, 17)), None)
    np.testing.assert_allclose(deeper.values, preparer.transform(as_matrix(COUNTS), None).values, atol=1e-5)


@pytest.mark.parametrize("spread", ["poisson", "none", "empty sample"])
def test_degenerate_counts_give_finite_features(spread):
    table = COUNTS.iloc[:60] * 0 + np.random.default_rng(0).poisson(500, (60, 16))
    if spread == "none":
        table = table * 0 + 100 + np.eye(60, 16)
    table["S2"] *= spread != "empty sample"
    values = fit(table).transform(as_matrix(table), None).values
    assert np.isfinite(values).all()
    assert 0 < np.abs(values).max() < 1


def test_counts_that_are_all_low_name_the_settings():
    with pytest.raises(GenewinnowError, match=r"Only 0 of the 1,400 genes.*chips\.counts\.min_count"):
        fit(COUNTS.clip(upper=9))


def test_it_is_saved_whole(preparer, tmp_path):
    preparer.save(files := PreparerFiles(tmp_path / "p.json", tmp_path / "p.tsv"))
    assert load_preparer(files).record(tmp_path) == preparer.record(tmp_path)


def test_one_samples_file_is_scored_as_in_its_cohort(preparer, model, tmp_path):
    features = preparer.transform(as_matrix(COUNTS), None).select(GENES[:2], ["S14"]).values
    alone = COUNTS["S14"].rename(lambda gene: gene.replace(".3", ".12"))[::-1]
    alone["__no_feature"] = 10**6
    alone.to_csv(tmp_path / "S14.htseq.counts.gz", sep="\t", header=False)
    scored = predict(model, [tmp_path / "S14.htseq.counts.gz"])
    assert scored[["sample", "warning"]].to_numpy().tolist() == [["S14", ""]]
    assert scored["score"].item() == pytest.approx(features[0, 0] - features[1, 0], abs=1e-6)


def test_absent_genes_barely_move_a_score(model, tmp_path):
    COUNTS.to_csv(tmp_path / "all.csv")
    COUNTS[COUNTS.index.isin(GENES) | (np.arange(1400) % 4 > 0)].T.to_csv(tmp_path / "some.csv")
    whole, partial = (predict(model, [tmp_path / name])["score"] for name in ("all.csv", "some.csv"))
    np.testing.assert_allclose(partial, whole, atol=0.03)


def test_an_absent_input_is_an_error(model, tmp_path):
    COUNTS.drop(GENES[1]).to_csv(tmp_path / "new.csv")
    with pytest.raises(GenewinnowError, match=f"lack 1 of the model's 2 inputs: '{GENES[1]}'"):
        predict(model, [tmp_path / "new.csv"])


LENGTHS = np.random.default_rng(0).lognormal(0, 0.8, len(COUNTS))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (COUNTS.loc[GENES[:2]], "tell its depth"),
        (np.log2(COUNTS / 7.3 + 1), "trained on raw counts"),
        (COUNTS.div(LENGTHS, axis=0).pipe(lambda own: own / own.sum() * 1e6), "trained on raw counts"),
    ],
    ids=["inputs alone", "logarithms", "TPM"],
)
def test_what_are_not_the_counts_of_all_genes_get_no_score(model, tmp_path, table, message):
    table.to_csv(tmp_path / "new.csv")
    scored = predict(model, [tmp_path / "new.csv"])
    assert scored["score"].isna().all()
    assert scored["warning"].str.contains(message).all()


def test_empty_and_shallow_samples_get_no_score(model, tmp_path):
    COUNTS.iloc[:, :3].mul([1, 0, 0.002]).round().to_csv(tmp_path / "new.csv")
    scored = predict(model, [tmp_path / "new.csv"])
    assert scored["score"].isna().tolist() == [False, True, True]
    assert "very few reads" in scored["warning"].iloc[2]


def test_a_model_of_logged_counts_scores_them_and_raw_counts_alike_at_any_depth(preparer):
    formula = [f"[{GENES[0]}] - [{GENES[1]}]"]
    expected = Signature("raw", formula, preparer=preparer).predict(COUNTS.T)["score"]
    logged = Signature("logged", formula, preparer=fit(np.log2(COUNTS + 1)))
    for table in (COUNTS, np.log2(COUNTS + 1), np.log2(3 * COUNTS + 1)):
        np.testing.assert_allclose(logged.predict(table.T)["score"], expected, atol=1e-3)
