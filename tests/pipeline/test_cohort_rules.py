"""The rules as a user meets them."""

import os
import shutil

import pytest

from genewinnow import GenewinnowError
from genewinnow.config.cohort import Source
from genewinnow.config.settings import read_settings
from genewinnow.data.sources.own_files import cohort_files
from genewinnow.formats.output import read_tsv
from support.geo_mirror import SERIES, paired_series, put
from support.workflow import run_workflow


@pytest.mark.workflow
def test_an_error_reaches_the_terminal_and_its_remedy_works(tmp_path):
    folder = tmp_path / "Ann's data"
    ids = [f"00{number}" for number in range(8)]
    matrix = put(folder / "values.csv", "gene," + ",".join(ids) + "\nTP53,1,2,3,4,5,6,7,8\n")
    rows = (f"{name};{'2;2' if number % 2 else '11,5;1'}\n" for number, name in enumerate(ids))
    clinical = put(folder / "patients.csv", "id;time;status\n" + "".join(rows))
    cohort = {"matrix": matrix, "clinical": clinical, "columns": {"time": "time", "event": "status"}}
    config = {"outdir": "Ann's results", "design": "split", "cohort": cohort}

    terminal = run_workflow(tmp_path, config, "split", succeeds=False)
    assert "patients.csv, line 3, column 'status'" in terminal
    assert "cohort.event_value" in terminal
    assert not list(tmp_path.glob("Ann's results/cohort/*"))

    cohort["event_value"] = 2
    run_workflow(tmp_path, config, "split")
    split = read_tsv(tmp_path / "Ann's results/split/split.tsv")
    assert (split["sample"].tolist(), split["label"].tolist()) == (ids, [0, 1] * 4)

    clinical.write_text(clinical.read_text().replace("007;2;2", "007;7;2"))
    os.utime(clinical, (1e9, 1e9))  # as unzip leaves it
    run_workflow(tmp_path, config, "split")
    assert read_tsv(tmp_path / "Ann's results/split/split.tsv")["time"].iloc[-1] == 7


@pytest.mark.workflow
def test_an_emptied_cache_is_filled_again_when_a_stage_needs_it(tmp_path):
    paired_series(tmp_path / "mirror")
    config = {"outdir": "out", "cohort": {"geo": SERIES, "mirror": "mirror"}}
    run_workflow(tmp_path, config, "out/reference")
    shutil.rmtree(tmp_path / "resources")
    assert "Nothing to be done" in run_workflow(tmp_path, config, "out/reference")

    run_workflow(tmp_path, config | {"chips": {"reference": {"trim": 0.1}}}, "out/reference")
    assert all((tmp_path / file).is_file() for file in read_tsv(tmp_path / "out/cohort/chips.tsv")["file"])


@pytest.mark.parametrize("name", ["{new}", "<new>"])
def test_a_path_that_snakemake_would_misread_is_refused(name, tmp_path):
    with pytest.raises(GenewinnowError, match=r"cohort\.matrix: .* Rename"):
        cohort_files(Source(matrix=str(put(tmp_path / name / "values.csv", "gene,a"))))
    with pytest.raises(GenewinnowError, match=r"outdir: .* Rename"):
        read_settings({"outdir": name})
