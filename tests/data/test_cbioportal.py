"""A study as cBioPortal packs it."""

import shutil

import pytest
import yaml

from genewinnow import GenewinnowError
from genewinnow.cli import main
from genewinnow.config.settings import read_settings
from genewinnow.data.load import load_cohort
from support.geo_mirror import cohort_with, put, put_tar
from support.tables import origins, put_matrix, put_table

HEAD = "#A,B,C | #a,b,c | #STRING,STRING,STRING | #1,1,1"
SAMPLES = ["a-met", "a-1", "b-1"]


@pytest.fixture
def study(tmp_path):
    folder = tmp_path / "study"
    put_table(
        folder / "data_clinical_patient.txt",
        f"{HEAD} | PATIENT_ID,OS_MONTHS,OS_STATUS | a,6,1:DECEASED | b,24,0:LIVING",
    )
    put_table(
        folder / "data_clinical_sample.txt",
        f"{HEAD} | PATIENT_ID,SAMPLE_ID,SAMPLE_TYPE | b,b-1,Primary | a,a-met,Metastasis | a,a-1,Primary",
    )
    put_matrix(folder / "data_mrna_seq_v2_rsem.txt", SAMPLES)
    for other in (
        "mrna_agilent_microarray",
        "mrna_seq_v2_rsem_zscores_ref_all_samples",
        "mrna_seq_rsem_normal_samples",
    ):
        put_matrix(folder / f"data_{other}.txt", SAMPLES[::-1])
    return folder


@pytest.fixture(params=["folder", "archive"])
def load(request, study, tmp_path):
    def load(path=None, **keys):
        if request.param == "archive" and not path:
            path = shutil.make_archive(study, "gztar", tmp_path, "study")
        columns = {"time": "OS_MONTHS", "event": "OS_STATUS"}
        source = cohort_with(cbioportal=str(path or study), columns=columns, time_unit="months", **keys)
        return load_cohort(source, tmp_path / "out", tmp_path / "cache")

    return load


def test_a_study_gives_each_patients_primary_tumour_and_outcome(load):
    cohort = load()
    assert origins(cohort) == {"a-1": 1, "b-1": 2}
    assert cohort.clinical.set_index("sample").loc["a-1", ["time", "event"]].tolist() == [0.5, 1]
    assert origins(load(profile="data_mrna_agilent_microarray.txt")) == {"b-1": 0, "a-1": 1}


def test_a_meta_file_names_an_unusual_one(load, study):
    for file in study.glob("data_mrna*"):
        file.unlink()
    with pytest.raises(GenewinnowError, match=r"no expression file.*cohort\.profile"):
        load()
    put_matrix(study / "rna.txt", SAMPLES)
    put(study / "meta_rna.txt", "genetic_alteration_type: MRNA_EXPRESSION\r\ndata_filename: rna.txt\r\n")
    assert len(origins(load())) == 2


@pytest.mark.parametrize(
    ("name", "cell", "line"), [("clinical_patient", "24", 7), ("mrna_seq_v2_rsem", "1.5", 2)]
)
def test_errors_name_the_users_file(load, study, name, cell, line):
    file = study / f"data_{name}.txt"
    file.write_text(file.read_text().replace(cell, "oops", 1))
    with pytest.raises(GenewinnowError, match=rf"{study}(\.tar\.gz/study)?/{file.name}, line {line}.*oops"):
        load()


def test_a_damaged_archive_or_one_that_points_outside(load, tmp_path):
    with pytest.raises(GenewinnowError, match=r"cut\.tar could not be unpacked"):
        load(put(tmp_path / "cut.tar", "not a tar"))
    with pytest.raises(GenewinnowError, match="no expression file"):
        load(put_tar(tmp_path / "out.tar", {"../data_mrna.txt": b"x"}))


def test_init_writes_a_config_that_reads_the_study(study, tmp_path, capsys):
    assert main(["init", str(tmp_path / "project"), "--cbioportal", str(study)]) == 0
    assert "\n2 patients, 1 event," in capsys.readouterr().out
    settings = read_settings(yaml.safe_load((tmp_path / "project/config/config.yaml").read_text()))
    assert list(origins(load_cohort(settings.cohort, tmp_path / "out", tmp_path / "cache"))) == ["a-1", "b-1"]
