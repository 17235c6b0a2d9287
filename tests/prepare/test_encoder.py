"""Clinical columns as the terms of a model: blanks and rare categories."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from genewinnow.prepare.covariates import Encoder, encode

TRAINING = list(range(160))


def patients(seed=0, **blanks):
    """Size and grade both rise with the nodes. Each keyword gives the rows in which a column is blank."""
    random = np.random.default_rng(seed)
    nodes = random.normal(5, 2, 200)
    grade = np.where(nodes + random.normal(0, 0.5, 200) > 5.5, "high", "low").astype(object)
    table = pd.DataFrame({"nodes": nodes, "size": 3 * nodes + random.normal(0, 2, 200), "grade": grade})
    for name, rows in blanks.items():
        table.loc[table.index[rows], name] = np.nan
    return table


def merged(**sizes):
    column = pd.DataFrame({"x": np.repeat(list(sizes), list(sizes.values())).astype(object)})
    return Encoder.fit(column, column.index)


def test_a_blank_number_is_scikit_learns_ridge_prediction_and_many_get_an_indicator():
    table = patients(size=slice(0, None, 4))
    encoder, [note] = Encoder.fit(table, TRAINING)
    others, is_blank = table[["nodes"]].assign(high=table["grade"] == "high"), table["size"].isna()
    known = table.index[:160][~is_blank[:160]]
    ridge = make_pipeline(StandardScaler(), Ridge(5)).fit(others.loc[known], table["size"][known])
    filled = encoder.filled(table)
    assert filled["size"][is_blank].tolist() == pytest.approx(ridge.predict(others[is_blank]))
    assert filled["size missing"].tolist() == is_blank.map({True: "yes", False: "no"}).tolist()
    assert "ridge regression" in note
    assert "indicator" in note
    assert encoder.qualifications[0].startswith("'size' is blank for 25% of the patients.")


def test_a_few_blank_categories_are_predicted_and_many_are_a_category():
    encoder = Encoder.fit(few := patients(grade=slice(155, None)), TRAINING)[0]
    assert np.mean(encoder.filled(few)["grade"][155:] == patients()["grade"][155:]) > 0.85
    assert encoder.qualifications == []
    encoder = Encoder.fit(many := patients(grade=slice(0, None, 4)), TRAINING)[0]
    assert encoder.filled(many)["grade"].tolist() == many["grade"].fillna("(missing)").tolist()
    assert "missing-indicator method" in encoder.qualifications[0]


def test_columns_that_are_blank_together_share_one_term():
    values = encode(patients(size=slice(50), grade=slice(50)), TRAINING)[0]
    assert np.linalg.matrix_rank(values) == values.shape[1] == 4


@pytest.mark.parametrize("seed", range(5))
def test_only_training_patients_shape_the_stored_encoder_and_each_row_stands_alone(seed):
    random = np.random.default_rng(seed)
    table = patients(seed).mask(random.random((200, 3)) < random.uniform(0, 0.4, 3))
    encoder = Encoder.fit(table, TRAINING)[0]
    assert encoder == Encoder.fit(table[:160], TRAINING)[0]
    stored = TypeAdapter(Encoder).validate_python(json.loads(json.dumps(asdict(encoder))))
    values = encoder.transform(table)
    assert values.notna().all(axis=None)
    assert values[:160].std(ddof=0).tolist() == pytest.approx([1] * values.shape[1])
    assert pd.concat(stored.transform(table.loc[[row]]) for row in range(190, 200)).equals(values[190:])


@pytest.mark.parametrize("lacking", [slice(60), slice(160, None)])
def test_a_column_that_a_study_lacks_is_constant_in_it(lacking):
    table, studies = (
        patients(size=lacking, grade=lacking),
        pd.DataFrame({"sample": range(200), "cohort": "a"}),
    )
    studies.iloc[lacking, 1] = "b"
    values, notes = encode(table, TRAINING, studies)
    assert values.iloc[lacking].nunique().tolist() == [len(values.iloc[lacking]), 1, 1]
    assert notes == []


def test_a_constant_column_is_left_out_and_said():
    values, notes = encode(patients().assign(site="x"), TRAINING)
    assert "site" not in values
    assert "'site' is left out" in notes[0]


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ({"I": 50, "II": 30, "III": 18, "IV": 2}, ["I", "II", "III or IV", "III or IV"]),
        ({"G1": 2, "G2": 30, "G3": 68}, ["G1 or G2", "G1 or G2", "G3"]),
        ({"1": 40, "2": 58, "unsure": 2}, ["1", "2 or unsure", "2 or unsure"]),
        ({"ductal": 70, "lobular": 28, "odd": 2}, ["ductal or odd", "lobular", "ductal or odd"]),
        ({"a": 90, "b": 3, "c": 3, "d": 2, "e": 2}, ["a", *["(other)"] * 4]),
        ({"IA": 2, "IB": 48, "IIA": 25, "IIB": 25}, ["I", "I", "II", "II"]),
    ],
)
def test_rare_categories_are_merged(sizes, expected):
    encoder, [note] = merged(**sizes)
    assert [encoder.categories["x"][name] for name in sizes] == expected
    assert "merged" in note


def test_no_column_has_over_ten_categories():
    assert len(merged(**dict.fromkeys("abcdefghjklm", 20))[0].terms) == 9


def test_a_stage_that_training_lacked_joins_the_nearest():
    encoder = merged(**{"Stage I": 60, "Stage II": 20, "Stage IIIA": 20})[0]
    filled = encoder.filled(pd.DataFrame({"x": ["Stage IIB", "Stage IV", "?"]}))
    assert filled["x"].tolist() == ["Stage II", "Stage IIIA", "Stage I"]
