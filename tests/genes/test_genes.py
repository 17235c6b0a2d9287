"""The table's rows are modelled on HGNC's. ALIKE, TWIN1 and TWIN2 are made up."""

import numpy as np
import pandas as pd
import pytest

from genewinnow import GenewinnowError
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.genes.hgnc import GeneTable
from genewinnow.genes.identity import distinct_genes, identify
from genewinnow.genes.matching import match, resolve
from genewinnow.genes.rows import gene_means, renamed, sum_transcripts
from support.genes import write_hgnc


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return GeneTable.read(write_hgnc(tmp_path_factory.mktemp("hgnc")))


def matrix_of(rows):
    values = np.float32(list(rows.values()))
    return FeatureMatrix(values, pd.Index(rows), pd.Index([f"s{n}" for n in range(values.shape[1])]))


def annotation_of(genes):
    return pd.DataFrame(genes.items(), columns=["feature", "gene"])


def rows_of(matrix):
    return dict(zip(matrix.features, np.nan_to_num(matrix.values, nan=-99).tolist(), strict=True))


def matched(ours, theirs, table=None):
    return match(identify(ours, table=table), identify(theirs, table=table))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("ENSG00000141510.17", "ensg00000141510.9"),
        ("ENSG00000141510", "ENSG00000141510.9|TP53"),
        ("TP53", "Tp53|7157"),
        ("7157", "?|7157"),
        ("7157", "7157.0"),
        ("HLA-DRA", "HLA.DRA"),
        ("1007_s_at", "X1007_s_at"),
        ("DDR1", "DDR1 /// MIR4640"),
        ("DDR1", "DDR1.....MIR4640"),
    ],
)
def test_spellings_that_need_no_table(ours, theirs):
    assert matched([ours], ["OTHER", theirs]).features == {ours: [theirs]}
    assert matched([theirs], [ours, "OTHER"]).features == {theirs: [ours]}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("AC000061.1", "AC000061.2"),
        ("ENSG00000182378.14", "ENSG00000182378.14_PAR_Y"),
        ("?|1", "?|2"),
        ("CD99#2", "CD99"),
    ],
)
def test_different_genes_with_similar_names(ours, theirs, table):
    assert not matched([ours], [theirs], table).features


@pytest.mark.parametrize("theirs", ["KNTC2", "hec1", "10403", "ENSG00000080986.13"])
def test_the_table_knows_other_names_and_a_stored_identity_remembers_them(theirs, table):
    assert not matched(["NDC80"], [theirs]).features
    assert matched([theirs], ["NDC80"], table).features == {theirs: ["NDC80"]}
    assert match(identify(["NDC80"], table=table), identify([theirs])).features == {"NDC80": [theirs]}


def test_an_approved_symbol_is_never_taken_for_an_alias(table):
    assert not matched(["TWIN1"], ["TP53"], table).features


def test_row_numbers_are_no_entrez_ids(table):
    assert not matched(["A1BG"], ["1", "2", "3", "4"], table).features


@pytest.mark.parametrize(
    ("ours", "theirs"), [("NDC80", ["KNTC2", "HEC1"]), ("TWIN1", ["ALIKE"]), ("ALIKE", ["TWIN1"])]
)
def test_ambiguity_is_an_error(ours, theirs, table):
    found = matched([ours], theirs, table)
    assert not found.features
    with pytest.raises(GenewinnowError, match="ambiguous"):
        found.require_clear([ours])


def test_an_id_settles_an_ambiguous_symbol_and_may_contradict_a_clear_one(table):
    assert matched(["TWIN1", "TWIN2"], ["ALIKE|902"], table).features == {"TWIN2": ["ALIKE|902"]}
    theirs = identify(["A", "B"], own_ids={"A": "GeneID:2", "B": "GeneID:1"})
    assert "by its id" in match(identify(["A"], own_ids={"A": "GeneID:1"}), theirs).ambiguous["A"]


def test_a_row_serves_one_of_two_training_genes(table):
    assert matched(["KNTC2", "NDC80"], ["NDC80"], table).features == {"NDC80": ["NDC80"]}


def test_features_are_found_by_id_and_then_by_gene():
    own = {"1_at": "TP53", "2_at": "ESR1", "3_at": "LOST /// MYC", "4_at": "LOST", "17": "MYC", "w": "WRAP53"}
    other = {"a": "TP53", "b": "Tp53", "c": "TP53 /// WRAP53", "2_at": "ESR1", "x": "ESR1", "17": "ESR1"}
    logs = matrix_of(
        {
            "a": [2, 4],
            "b": [4, np.nan],
            "c": [9, 7],
            "2_at": [2, 2],
            "x": [4, 4],
            "MYC|4609": [8, 8],
            "17": [9, 9],
        }
    )
    found = match(identify([*own, "ESR1"], annotation_of(own)), identify(logs.features, annotation_of(other)))
    expected = {"1_at": [3, -99], "2_at": [2, 2], "3_at": [8, 8], "17": [8, 8], "w": [9, 7], "ESR1": [5, 5]}
    assert rows_of(gene_means(logs, found.features)) == expected


@pytest.mark.parametrize("scale", [lambda tpm: tpm, lambda tpm: np.log2(np.add(tpm, 1))])
def test_transcripts_are_summed_on_any_scale(scale):
    names = ["ENST00000000001.1", "NM_2.3", "ENST00000000003.1|ENSG00000000009.2|-|-|B-201|B|99|coding|"]
    matrix = matrix_of(dict(zip(names, scale([[0, 40], [63, 23], [7, 3]]), strict=True)))
    genes = annotation_of({names[0]: "A", names[1]: "A"})
    found = renamed(identify(["A", "B"]), matrix, genes)[0]
    assert found.select(["A", "B"]).values == pytest.approx(np.array(scale([[63, 63], [7, 3]])))
    assert renamed(identify(names[:1]), matrix, genes)[0].features.tolist() == names


@pytest.mark.parametrize("seed", range(5))
def test_no_spelling_or_order_of_rows_changes_a_value(seed, table):
    random, names = (
        np.random.default_rng(seed),
        ["NDC80", "TP53", "HLA-DRA", *map("GENE-{}".format, range(20))],
    )
    styles = [str, str.lower, "{}|99999".format, "{} /// MIR1".format, lambda name: name.replace("-", ".")]
    rows = dict(zip(names, random.normal(8, 1, (len(names), 3)), strict=True))
    theirs = {
        random.choice(styles)(name.replace("NDC80", "KNTC2")): rows[name]
        for name in random.permutation(names)
    }
    found = renamed(identify(names), matrix_of(theirs), table=table)[0]
    assert rows_of(found) == rows_of(matrix_of(rows))


def test_a_list_finds_every_feature_of_its_genes(table):
    genes = {"1_at": "NDC80", "2_at": "KNTC2", "3_at": "NDC80 /// TP53", "4_at": "TWIN1"}
    features = identify(genes, annotation_of(genes), table)
    found = resolve(["HEC1", "7157", "ABSENT"], features, table).fillna("")
    assert found["feature"].tolist() == ["1_at", "2_at", "3_at", "3_at", ""]
    with pytest.raises(GenewinnowError, match="'ALIKE' is a name of each of 'TWIN1', 'TWIN2'"):
        resolve(["ALIKE"], features, table)
    assert resolve(["ALIKE"], features, table, strict=False)["by"].tolist() == ["ambiguous"]


def test_a_platforms_genes(table):
    genes = {"1_at": "A /// Tp53", "2_at": "TP53", "3_at": "tp53"}
    features = identify([*genes, "10403"], annotation_of(genes), table)
    assert list(distinct_genes(features)) == ["TP53", "NDC80", "A"]


def test_hgncs_own_table(real_data):
    table = GeneTable.read(real_data / "genes/hgnc.tsv.gz")
    old = {"NDC80": "KNTC2", "AURKA": "STK15", "ERBB2": "2064", "TP53": "ENSG00000141510.17"}
    assert matched(old, old.values(), table).features == {name: [other] for name, other in old.items()}


def test_identifying_only_the_rows_akin_to_the_wanted_changes_no_match():
    parts = ["TP53", "tp53", "HLA-A", "HLA.A", "7157", "X7157", "7157.0", "GeneID:7157", "?", "NM_0546.5"]
    parts += ["ENSG00000141510", "ENSG00000141510.17", "ESR1", "2099", "1007_s_at", "X1007_s_at"]
    random, inexact = np.random.default_rng(0), 0

    def names(count):
        marks = random.choice(["|", " /// ", "....."], count)
        return sorted({str(mark).join(random.choice(parts, random.integers(1, 3))) for mark in marks})

    for _ in range(300):
        wanted, matrix = identify(names(3)), matrix_of({name: [1] for name in names(8)})
        matrix.ids.update(zip(matrix.features[:2], names(2), strict=False))
        found = renamed(wanted, matrix)[1]
        summed = sum_transcripts(matrix, None, wanted)
        assert found == match(wanted, identify(summed.features, own_ids=summed.ids))
        inexact += any(by != "same name" for by in found.by.values())
    assert inexact > 100
