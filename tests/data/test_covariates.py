"""Clinical predictors as people type them."""

import pytest

from genewinnow import GenewinnowError
from support.tables import small_cohort


def cohort_of(folder, cells, **keys):
    rows = " | ".join(f"p{at},{cell}" for at, cell in enumerate(cells))
    return small_cohort(folder, f"id,x | {rows}", ["p0", "p1"], **keys)


@pytest.mark.parametrize(
    ("cells", "values", "note"),
    [
        (
            ["Stage II", "stage ii", "Stage  II", "Stage II", "Stage I"],
            ["Stage II"] * 4 + ["Stage I"],
            "merged",
        ),
        (["12 mm", "13mm", "2 cm", "15 mm", "16 mm", "17 MM"], [12, 13, 20, 15, 16, 17], "in mm"),
        ([">89", "<0.5", "≥ 3", "4", "5", "90+"], [89, 0.5, 3, 4, 5, 90], "bound"),
        (["<=2 cm", ">2 cm"], ["<=2 cm", ">2 cm"], None),
        (["1c", "1a", "2", "3", "4", "2b"], ["1c", "1a", "2", "3", "4", "2b"], None),
    ],
)
def test_spellings_units_and_bounds(tmp_path, cells, values, note):
    cohort = cohort_of(tmp_path, cells)
    assert cohort.covariates(["x"])["x"].tolist() == values
    said = [line for line in cohort.summary["notes"] if "'x'" in line]
    assert [note in line for line in said] == [True] * bool(note)


def test_ages_with_a_bound_or_a_unit(tmp_path):
    cohort = cohort_of(tmp_path, [">89", "61 years", "50y"], columns={"age": "x"})
    assert cohort.covariates([])["age"].tolist() == [89, 61, 50]


def test_a_bad_cell_is_an_error_in_the_users_file_once_its_column_is_used(tmp_path):
    cohort = cohort_of(tmp_path, [1, 2, 3, 4, 5, 6, "7o"])
    with pytest.raises(GenewinnowError, match=r"mine\.csv, line 8, column 'x': '7o' is not a number"):
        cohort.covariates(["x"])
    with pytest.raises(GenewinnowError, match=r"mine\.csv has no column 'y'"):
        cohort.covariates(["y"])


def test_a_patients_rows_must_agree_only_in_the_columns_used(tmp_path):
    cohort = small_cohort(tmp_path, "id,sex,drug | a,F,x | a,f,y | b,F,x", ["a", "b"])
    assert cohort.covariates(["sex"])["sex"].tolist() == ["F", "F"]
    with pytest.raises(
        GenewinnowError, match=r"mine\.csv, column 'drug'.*'a'.*rows 2, 3.*evaluate\.clinical"
    ):
        cohort.covariates(["drug"])
