from types import SimpleNamespace

import pytest

from genewinnow import GenewinnowError
from genewinnow.pipeline.jobs.given import given_model
from genewinnow.search.given import PUBLISHED
from support.survival_cohorts import cohort


@pytest.mark.parametrize(
    ("formula", "cause"), [(PUBLISHED, "lack 3 of the 3 features"), ("__import__('os')", "cannot be used")]
)
def test_an_unfit_given_model_names_its_setting(formula, cause, tmp_path):
    matrix, split = cohort(features=3)
    final = SimpleNamespace(features=matrix, prepared=SimpleNamespace(trained_on=split))
    with pytest.raises(GenewinnowError, match=cause) as caught:
        given_model(final, None, "mine", formula, tmp_path / "mine.json")
    assert "evaluate.given.mine" in str(caught.value)
