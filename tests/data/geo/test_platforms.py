"""A series with a series matrix for each platform."""

import pytest

from genewinnow import GenewinnowError
from genewinnow.config.cohort import Source
from genewinnow.data.load import load_cohort
from genewinnow.prepare.annotation import annotate
from genewinnow.prepare.annotation_sources import fetch_sources
from support.geo_mirror import COLUMNS, MATRIX, SERIES, SOFT, family, paired_series, put


def put_matrix(root, platform, samples, rows):
    lines = ['!Series_title\t"A test"', "\t".join(["!Sample_geo_accession", *samples])]
    lines += ["!series_matrix_table_begin", "\t".join(["ID_REF", *samples])]
    lines += ["\t".join(map(str, [name, *values])) for name, values in rows.items()]
    put(
        root / MATRIX.replace("_series", f"-{platform}_series"),
        "\n".join([*lines, "!series_matrix_table_end\n"]),
    )


def load(root, **keys):
    cohort = load_cohort(
        Source(geo=SERIES, mirror=str(root), use="matrix", **keys), root / "out", root / "cache"
    )
    matrix = cohort.measurements
    return cohort, list(matrix.samples), dict(zip(matrix.features, matrix.values.tolist(), strict=True))


@pytest.fixture
def paired(tmp_path):
    paired_series(tmp_path)
    put_matrix(
        tmp_path, "GPL96", ["GSM79100", "GSM79101", "GSM79102"], {"a_at": [1, 2, 3], "both": [4, 5, 6]}
    )
    return tmp_path


def test_each_patients_platforms_are_stacked_and_annotated(paired):
    put_matrix(paired, "GPL97", ["GSM79202", "GSM79200", "GSM79201"], {"both": [9, 7, 8], "b_at": [3, 1, 2]})
    cohort, samples, rows = load(paired, columns=COLUMNS)
    assert samples == ["P0", "P1", "P2"]
    assert rows == {"a_at": [1, 2, 3], "both": [4, 5, 6], "both#2": [7, 8, 9], "b_at": [1, 2, 3]}
    for platform, row in {"GPL96": "a_at\tTP53", "GPL97": "b_at\tMYC"}.items():
        put(paired / f"platforms/GPLnnn/{platform}/annot/{platform}.annot.gz", f"ID\tGene symbol\n{row}\n")
    sources = fetch_sources(cohort.summary, {}, None, str(paired), paired / "cache")
    assert annotate(cohort, sources)["gene"].tolist() == ["TP53", "MYC"]
    assert list(load(paired, columns=COLUMNS, platforms=["GPL97"])[2]) == ["both", "b_at"]


def test_a_patient_who_is_not_on_every_platform_stops_the_run_or_is_left_out(paired):
    put_matrix(paired, "GPL97", ["GSM79200", "GSM79202"], {"b_at": [1, 3], "c_at": [1, 3]})
    with pytest.raises(GenewinnowError, match=r"1 of 3 patients .*'P1'.*incomplete: exclude"):
        load(paired, columns=COLUMNS)
    cohort, samples, rows = load(paired, columns=COLUMNS, incomplete="exclude")
    assert (samples, rows["a_at"]) == (["P0", "P2"], [1, 3])
    assert cohort.summary["left_out"] == {"P1": "is not on 'GPL97'"}


def test_patients_on_different_platforms_share_features_and_a_scale_or_are_refused(tmp_path):
    platforms = {"GSM1": "GPL96", "GSM2": "GPL96", "GSM3": "GPL570", "GSM4": "GPL570"}
    put(tmp_path / SOFT, family({name: {"platform": platform} for name, platform in platforms.items()}))
    put_matrix(tmp_path, "GPL570", ["GSM3", "GSM4"], {"c_at": [9, 9], "b_at": [7, 8], "a_at": [3, 4]})
    put_matrix(tmp_path, "GPL96", ["GSM1", "GSM2"], {"a_at": [1, 2], "b_at": [5, 6]})
    cohort, samples, rows = load(tmp_path)
    assert (samples, rows) == (["GSM3", "GSM4", "GSM1", "GSM2"], {"a_at": [3, 4, 1, 2], "b_at": [7, 8, 5, 6]})
    assert "2 on GPL570 and 2 on GPL96, joined on their 2 shared features" in cohort.summary["warnings"][0]
    refused = {
        "too few named features": {"x": [1, 2], "y": [1, 3]},
        "log scale": {"a_at": [90, 900], "b_at": [1, 2]},
    }
    for cause, rows in refused.items():
        put_matrix(tmp_path, "GPL96", ["GSM1", "GSM2"], rows)
        with pytest.raises(GenewinnowError, match=rf"{cause}.*platforms: \[GPL570\]"):
            load(tmp_path)
