import itertools

import pandas as pd
import pytest

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.prepare.annotation import annotate_matrix

PORTAL = (
    "Hugo_Symbol\tEntrez_Gene_Id\ta\tb\nTP53\t7157\t1.5\t2.5\n"
    "\t100130426\t3.5\t4.5\nNA\t10403\t5.5\t6.5\n\t\t7.5\t8.5\n"
)


@pytest.mark.parametrize("name", ["m.tsv", "m.parquet"])
def test_a_row_with_no_symbol_is_named_by_its_entrez_id(name, tmp_path):
    (tmp_path / "m.tsv").write_text(PORTAL)
    pd.read_csv(tmp_path / "m.tsv", sep="\t").to_parquet(tmp_path / "m.parquet")
    FeatureMatrix.read(tmp_path / name, samples_in="columns").save(tmp_path)
    matrix = FeatureMatrix.open(tmp_path)
    assert dict(zip(matrix.features, matrix.values[:, 0], strict=True)) == {
        "TP53": 1.5,
        "100130426": 3.5,
        "10403": 5.5,
    }
    assert matrix.ids["TP53"] == "GeneID:7157"


def test_rows_of_one_gene_give_the_same_values_in_any_order(tmp_path):
    for rows in itertools.permutations(["g,0,0,0,NA", "g,-1,5,0,NA", "g,-2,NA,0,3"]):
        (tmp_path / "m.csv").write_text("\n".join(["id,a,b,c,d", *rows]))
        assert FeatureMatrix.read(tmp_path / "m.csv").values.tolist() == [[-1, 5, 0, 3]]


@pytest.mark.parametrize("features", [["7157", "10403"], ["ENSG00000141510.3", "ENSG00000080986.1"]])
def test_ncbis_annotation_serves_either_kind_of_id(features, tmp_path):
    (path := tmp_path / "Human.GRCh38.p13.annot.tsv").write_text(
        "GeneID\tSymbol\tDescription\tEnsemblGeneID\n"
        "7157\tTP53\ttumor protein p53\tENSG00000141510\n10403\tNDC80\tkinetochore\tENSG00000080986\n"
    )
    table = annotate_matrix(pd.Series(features), {"genes": {"matrix": [path]}})
    assert table["gene"].tolist() == ["TP53", "NDC80"]
    assert table["ids"][0] == "GeneID:7157|ENSG00000141510"


def test_a_matrixs_own_column_of_symbols_names_its_genes(tmp_path):
    (tmp_path / "m.csv").write_text("gene_id,gene_name,a,b\nENSG00000141510.3,TP53,1,2\n")
    matrix = FeatureMatrix.read(tmp_path / "m.csv")
    table = annotate_matrix(pd.Series(matrix.features), {"genes": {"matrix": []}}, matrix.ids)
    assert table[["gene", "ids"]].to_numpy().tolist() == [["TP53", "ENSG00000141510"]]
