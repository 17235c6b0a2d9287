import pytest

from genewinnow.model.file import save_signature
from genewinnow.model.signature import Signature
from genewinnow.training.given import PUBLISHED_FORMULA
from support.chip_cohort import chip_run


def test_the_published_classifier_on_real_chips(real_data, predict, tmp_path):
    chips = sorted((real_data / "chips/hgu133a").glob("*.CEL.gz"))[:3]
    (tmp_path / "chips.tsv").write_text("\n".join(["file", *map(str, chips)]))
    preparer, matrix = chip_run(tmp_path, tmp_path / "chips.tsv", training=["GSM23372", "GSM23373"])
    model = tmp_path / "model/published.json"
    save_signature(Signature("published", [PUBLISHED_FORMULA], preparer=preparer), model)
    d, c, s = (matrix.values[712 * y + x] for x, y in ((254, 667), (325, 511), (350, 514)))
    found = predict(model, *chips)
    assert found["score"].tolist() == pytest.approx(1.54 * d / c - 2.94 * c - c / s, rel=1e-5)
    assert found["risk"].tolist() == ["low" if score < 0 else "high" for score in found["score"]]
