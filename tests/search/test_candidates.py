import pandas as pd
import pytest

from genewinnow import GenewinnowError
from genewinnow.formats.gene_sets import read_gene_set
from genewinnow.genes.identity import identify
from genewinnow.search.candidates import find_candidates, match_candidates

FEATURES = pd.Index(["1_at", "2_at", "3_at", "ESR1", "ENSG00000141510.17"])
ANNOTATION = pd.DataFrame(
    {"feature": ["1_at", "2_at", "9_at"], "gene": ["WNT1", "MIR21 /// WNT1", "AXIN2"], "probe_type": None}
)
GENES = identify(FEATURES, ANNOTATION)


def test_names_match_features_and_their_genes_in_any_case(caplog):
    found = find_candidates(["wnt1", "Esr1", "3_at", "AXIN2", "ENSG00000141510"], GENES)
    assert found["feature"].fillna("none").tolist() == ["1_at", "2_at", "ESR1", "3_at", "none", FEATURES[4]]
    assert "1 of 5 names are not in the data: 'AXIN2'" in caplog.text


def test_a_list_that_matches_nothing_shows_how_features_are_named():
    with pytest.raises(GenewinnowError, match="named like '1_at'"):
        find_candidates(["TP63"], GENES)


def test_the_search_may_keep_to_what_every_external_cohort_has():
    def kept(names, *unshared):
        return (
            match_candidates(names, False, FEATURES, ANNOTATION, None, unshared)["feature"].dropna().tolist()
        )

    assert kept(None, ["1_at"], ["3_at", FEATURES[4]]) == ["2_at", "ESR1"]
    assert kept(["WNT1", "ESR1"], ["2_at"]) == ["1_at", "ESR1"]
    with pytest.raises(GenewinnowError, match="shared_with_external leaves 0"):
        kept(["ESR1"], ["ESR1"])


@pytest.mark.parametrize("text", ["WNT1\nAXIN2\n", '\ufeff# mine\r\n"WNT1"\r\n\r\n AXIN2 ', "WNT1, AXIN2"])
def test_a_list_as_people_type_it(text, tmp_path):
    (tmp_path / "genes.txt").write_bytes(text.encode())
    assert read_gene_set(tmp_path / "genes.txt") == ["WNT1", "AXIN2"]


def test_one_set_of_a_gmt_file_must_be_named(tmp_path):
    (path := tmp_path / "sets.gmt").write_text("WNT\tabout\tWNT1\tAXIN2\t\nP53\t\tTP53\n")
    assert read_gene_set(path, "wnt") == ["WNT1", "AXIN2"]
    with pytest.raises(GenewinnowError, match=r"'WNT', 'P53'.*sets\.gmt:NAME"):
        read_gene_set(path)
