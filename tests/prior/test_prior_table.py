"""A table of z-scores is read as users save it, and matched to the features."""

import numpy as np
import pandas as pd
import pytest

from genewinnow import GenewinnowError
from genewinnow.genes.hgnc import GeneTable
from genewinnow.genes.identity import identify
from genewinnow.prior.matching import match_prior
from genewinnow.prior.table import read_z_scores
from support.genes import write_hgnc

GENES = pd.Index([f"g{number}" for number in range(200)], name="gene")
RANDOM = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)), GENES, list("abcd"))
COLUMNS = ["feature", "probe_set", "gene"]


def matched(given, features, columns=None, annotation=(), table=None):
    known = pd.DataFrame(list(annotation), columns=COLUMNS)
    found = match_prior(read_z_scores(given, columns), identify(features, known, table), known, table)
    return dict(zip(found["feature"], found["z"], strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "gene\tz\nTP53\t1.5\nNA\t-2\nMYC\tNA\n",
        "TP53,1.5\nNA,-2\n",
        '"","symbol","coef","p","Z score"\n"1","TP53",0.3,0.13,1.5\n"2","NA",-0.1,0.05,-2\n',
        "Supplementary table 2\n\nmeta-Z;Gene\n1,5;tp53\n-2;NA\n;MYC\n",
        "gene\tz\nTP53\t1\nTP53\t2\nNA\t-Inf\n\t0.5\n",
    ],
    ids=["plain", "no header", "R's", "a spreadsheet's", "repeats and infinity"],
)
def test_each_form_gives_the_same_prior(text, tmp_path):
    (tmp_path / "z.txt").write_text(text)
    assert matched(str(tmp_path / "z.txt"), ["TP53", "NA", "MYC"]) == {"TP53": 1.5, "NA": -2}


def test_listed_columns_are_pooled_over_those_that_have_the_gene():
    table = pd.DataFrame({"a": [3, 1, None], "b": [1, None, None], "c": [-9, 9, 9]}, ["X", "Y", "Z"])
    assert matched(table, "XYZ", ["a", "b"]) == pytest.approx({"X": 4 / 2**0.5, "Y": 1}, abs=1e-4)


def test_genes_are_found_by_any_of_their_names(tmp_path):
    hgnc = GeneTable.read(write_hgnc(tmp_path))
    table = pd.DataFrame({"symbol": ["KNTC2", "1-Mar", "ALIKE"], "entrez_id": [None, 7157, None]})
    table["z"] = [2, -1, 5]
    probes = [("p1", "1_at", "NDC80"), ("p2", "2_at", "NDC80"), ("p3", "3_at", "TWIN1")]
    found = matched(table, ["p1", "p2", "p3", "ENSG00000141510.17"], annotation=probes, table=hgnc)
    assert found == {"p1": 2, "p2": 2, "ENSG00000141510.17": -1}


def test_a_probe_sets_own_row_goes_before_its_genes():
    probes = [("p1", "1_at", "MYC"), ("p2", "2_at", "MYC")]
    assert matched(pd.Series({"MYC": -1, "2_at": 3}), ["p1", "p2"], annotation=probes) == {"p1": -1, "p2": 3}


def test_the_parts_of_a_pooled_column_are_found_and_no_others():
    table = RANDOM.assign(stouffer=RANDOM.sum(axis=1) / 2, others=RANDOM[["b", "c", "d"]] @ [3, 1, 1])
    assert list(read_z_scores(table, ["others"]).parts) == ["b", "c", "d"]
    assert "a" in read_z_scores(table, None).parts
    assert read_z_scores(table, ["b"]).parts.columns.empty


@pytest.mark.parametrize(
    ("table", "columns", "cause"),
    [
        (RANDOM["a"].rank(pct=True), None, "p-values"),
        (np.exp(RANDOM["a"] / 4), None, "like hazard ratios"),
        (pd.Series({"g1": 1.5, "g2": 2.0}, name="HR"), None, "hazard or odds ratios"),
        (RANDOM["a"] * 1000, None, "too large"),
        (RANDOM["a"] * 0, None, "0 throughout"),
        (RANDOM, None, "Set prior.column to one of these"),
        (RANDOM, ["e"], "no column 'e'"),
        (RANDOM.assign(z="high"), None, "'high' is not a number"),
        (
            RANDOM["a"].rename(lambda name: name if len(name) < 3 else "m" + name)[3:],
            None,
            "only 7 of its 197",
        ),
        ("absent.tsv", None, "prior.table: absent.tsv does not exist"),
    ],
)
def test_what_is_no_prior_is_refused(table, columns, cause):
    with pytest.raises(GenewinnowError, match=cause):
        matched(table, GENES, columns)
