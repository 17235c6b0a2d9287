import numpy as np
import pandas as pd
import pytest

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.prepare.genes import by_gene, gene_key, translate


def matrix_of(rows):
    values = np.float32(list(rows.values()))
    return FeatureMatrix(values, pd.Index(rows), pd.Index([f"s{n}" for n in range(values.shape[1])]))


def annotation_of(genes):
    return pd.DataFrame(genes.items(), columns=["feature", "gene"])


def rows_of(matrix):
    return dict(zip(matrix.features, np.nan_to_num(matrix.values, nan=-99).tolist(), strict=True))


@pytest.mark.parametrize(
    ("key", "spellings"),
    [
        ("ENSG00000141510", ["ENSG00000141510.17", "ensg00000141510", "ENSG00000141510.9|TP53"]),
        ("ENSG00000182378_PAR_Y", ["ENSG00000182378.14_PAR_Y"]),
        ("TP53", ["TP53|7157", " Tp53 ", "TP53#2"]),
        ("C1orf43", ["C1ORF43"]),
        ("1007_s_at", ["1007_S_AT"]),
        ("AC000061.1", []),  # AC000061.2 is another gene
        ("?|100130426", []),
        ("MORF4", ["Morf4"]),
    ],
)
def test_spellings_of_one_gene(key, spellings):
    assert {gene_key(name) for name in [key, *spellings]} == {key}


def test_a_gene_is_the_mean_of_its_own_features_or_else_of_those_that_it_shares():
    matrix = matrix_of({"a": [2, 4], "b": [4, np.nan], "c": [9, 7], "myc|4609": [1, 3], "d": [5, 6]})
    genes = by_gene(matrix, annotation_of({"a": "TP53", "b": "Tp53", "c": "TP53 /// WRAP53", "d": None}))
    assert rows_of(genes) == {"TP53": [3, -99], "WRAP53": [9, 7], "MYC": [1, 3], "D": [5, 6]}


def test_logarithms_come_before_the_mean_and_no_sample_depends_on_another(caplog):
    matrix = matrix_of({"G": [4, 0, 2], "G#2": [1024, 256, 10]})
    assert rows_of(by_gene(matrix, None)) == {"G": [6, 4, 6]}
    assert "Only 1 of 3 samples look like a log scale ('s2')" in caplog.text
    alone = [by_gene(matrix.select(samples=[name]), None).values.item() for name in matrix.samples]
    assert alone == [6, 4, 6]
    assert rows_of(by_gene(matrix, None, take_log=False)) == {"G": [514, 128, 6]}


def test_inputs_are_found_by_id_and_then_by_gene():
    own = {"1_at": "TP53", "2_at": "ESR1", "3_at": "LOST /// MYC", "4_at": "LOST", "17": "MYC"}
    other = {"ENSG00000141510.17": "TP53", "2_at": "ESR1", "x": "ESR1", "17": "ESR1"}
    matrix = matrix_of(
        {
            "ENSG00000141510.17": [1],
            "2_at": [2],
            "x": [4],
            "MYC|4609": [8],
            "17": [9],
            "ENSG00000000003.2": [7],
        }
    )
    inputs = [*own, "ESR1", "ENSG00000000003.15", "5_at"]
    found = translate(inputs, annotation_of(own), matrix, annotation_of(other))
    expected = {"1_at": [1], "2_at": [2], "3_at": [8], "17": [8], "ESR1": [5], "ENSG00000000003.15": [7]}
    assert rows_of(found.matrix) == expected
    assert found.not_found == ["4_at", "5_at"]
    assert found.by_gene == ["1_at", "3_at", "17", "ESR1"]


def test_no_input_need_be_found():
    found = translate(["a_at"], None, matrix_of({"TP53": [1, 2]}), None)
    assert (found.matrix.values.shape, found.not_found) == ((0, 2), ["a_at"])
