import gzip

import pandas as pd
import pytest

from genewinnow.config.cohort import Layout
from genewinnow.prepare.annotation import annotate_matrix, annotate_probes, coverage_warning
from genewinnow.prepare.annotation_sources import fetch_sources
from support.chip_files import text_cdf

COHORT = {"kind": "chips", "chip_types": ["Tiny"], "platforms": {"Tiny": "GPL96"}}
ANNOT = b"^Annotation\n!platform_table_begin\nID\tGene symbol\na_at\tTP53\n!platform_table_end\n"


@pytest.fixture
def layouts(tmp_path):
    (tmp_path / "Tiny.CDF").write_bytes(text_cdf({"a_at": [(1, 2)], "b_at": [(3, 0)]}, 6, 4))
    return {"Tiny": str(tmp_path / "Tiny.CDF")}


def annotate(folder, layouts, annotation=None, shape=(4, 6)):
    sources = fetch_sources(COHORT, layouts, annotation, str(folder / "mirror"), folder / "cache")
    return annotate_probes({"Tiny": shape}, sources).fillna("").to_numpy().tolist()


def test_probes_get_their_sets_from_the_layout_and_genes_from_the_mirror(tmp_path, layouts):
    file = tmp_path / "mirror/platforms/GPLnnn/GPL96/annot/GPL96.annot.gz"
    file.parent.mkdir(parents=True)
    file.write_bytes(gzip.compress(ANNOT))
    assert annotate(tmp_path, layouts) == [
        ["Tiny:1:2", "a_at", 1, "pm", "TP53", ""],
        ["Tiny:1:3", "a_at", 1, "mm", "TP53", ""],
        ["Tiny:3:0", "b_at", 1, "pm", "", ""],
        ["Tiny:3:1", "b_at", 1, "mm", "", ""],
    ]


def test_whatever_is_missing_or_unfit_is_only_a_warning(tmp_path, layouts, caplog):
    (tmp_path / "junk").write_bytes(b"\x00\x01junk")
    cases = [
        ({"layouts": {}}, 0, "cohort.layouts can name them"),
        ({"layouts": {"Tiny": str(tmp_path / "absent")}}, 0, "absent does not exist"),
        ({"layouts": {"Tiny": str(tmp_path / "junk")}}, 0, "not a usable layout"),
        ({"layouts": {"Tiny": Layout(url=layouts["Tiny"], sha256="0" * 64)}}, 0, "sha256"),
        ({"layouts": layouts, "shape": (5, 5)}, 0, "for chips of 6 × 4 cells"),
        ({"layouts": layouts}, 4, "GPL96.annot.gz does not exist"),
        ({"layouts": layouts, "annotation": {"Tiny": str(tmp_path / "junk")}}, 4, "genes stay unnamed"),
    ]
    for arguments, rows, warning in cases:
        caplog.clear()
        assert len(annotate(tmp_path, **arguments)) == rows
        assert warning in caplog.text


def test_a_matrix_of_probe_sets_gets_genes(tmp_path):
    (tmp_path / "annot").write_bytes(ANNOT)
    cohort = {"kind": "matrix", "chip_types": [], "platforms": {}}
    sources = fetch_sources(cohort, {}, str(tmp_path / "annot"), None, tmp_path)
    table = annotate_matrix(pd.Series(["b_at", "a_at", "a_at#2"]), sources)
    assert table[["feature", "gene"]].to_numpy().tolist() == [["a_at", "TP53"], ["a_at#2", "TP53"]]


def test_ensembl_ids_match_whatever_their_version_and_few_names_are_a_warning(tmp_path, caplog):
    (tmp_path / "genes.csv").write_text("ENSG00000141510.9,TP53\nENSG00000136997,MYC\n")
    features = pd.Series(["ENSG00000141510.17", "ENSG00000136997.2", *"abcde"])
    table = annotate_matrix(features, {"genes": {"matrix": [str(tmp_path / "genes.csv")]}})
    assert table["gene"].tolist() == ["TP53", "MYC"]
    assert "only 2 of 7 features (28.6%)" in coverage_warning(table, 7)
    assert coverage_warning(table, 7) in caplog.text
    assert coverage_warning(table, 4) is None
