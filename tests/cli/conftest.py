import io
import re

import pandas as pd
import pytest

from genewinnow.cli import main


@pytest.fixture
def predict(capsys):
    """Runs `genewinnow predict`, and returns its table by sample; or with `fails`, its error message."""

    def run(*arguments, fails=False):
        status = main(["predict", *map(str, arguments)])
        printed = capsys.readouterr()
        assert status == int(fails), printed.err
        if fails:
            assert not printed.out or "No sample has a score" in printed.err
            return printed.err
        assert re.match(r"sample\tscore\trisk\t((survival|incidence)_\S+\t)*warning\n", printed.out)
        options = {"dtype": {"sample": str}, "keep_default_na": False, "float_precision": "round_trip"}
        table = pd.read_csv(io.StringIO(printed.out), sep="\t", na_values=[""], **options).set_index("sample")
        return table.astype({"warning": object}).fillna({"warning": ""})

    return run
