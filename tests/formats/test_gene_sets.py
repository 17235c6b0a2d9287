import gzip

import pytest

from genewinnow import GenewinnowError
from genewinnow.formats.gene_sets import read_gene_set, read_gmt, split_address


def test_a_gmt_file_as_programs_and_spreadsheets_save_it(tmp_path):
    text = '\ufeffA\t\tTP53,1.0\t7157\t\t\r\n\r\n\t\t\r\n"B, C"\tna\t X \tX\r\n'
    text += "A\t\t7157\tTP53\r\nD\t\tX\nD\t\tY\nE\n"
    (path := tmp_path / "sets.GMT.gz").write_bytes(gzip.compress(text.encode()))
    assert read_gmt(path) == {"A": ["TP53", "7157"], "B, C": ["X"], "D (1)": ["X"], "D (2)": ["Y"], "E": []}
    assert split_address(f"{path}:GO:1") == (str(path), "GO:1")
    with pytest.raises(GenewinnowError, match=r"'D \(1\)', 'D \(2\)', but no 'D'"):
        read_gene_set(path, "D")


@pytest.mark.parametrize("text", ["A,about,TP53,ESR1\n", "A about TP53 ESR1\n", "TP53\nESR1\n", ""])
def test_another_file_is_no_gmt_file(text, tmp_path):
    (path := tmp_path / "sets.gmt").write_text(text)
    with pytest.raises(GenewinnowError, match="with tabs between them"):
        read_gmt(path)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Gene symbol\tweight\nTP53\t1\nESR1\t-0.5\n", ["TP53", "ESR1"]),
        ("Table 2\nrank;Gene;kind\n1;TP53;ER\n2;ESR1;ER\n", ["TP53", "ESR1"]),
        ('"x"\n"1"\t"TP53"\n', ["TP53"]),
        ("7157\t0,5\n2099\n", ["7157", "2099"]),
        ("TP53, 2099", ["TP53", "2099"]),
    ],
)
def test_only_a_tables_genes_are_names(text, names, tmp_path):
    (path := tmp_path / "genes.txt").write_text(text)
    assert read_gene_set(path) == names
