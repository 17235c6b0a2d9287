"""A few rows in the form of HGNC's table."""

ROWS = [
    ("hgnc_id", "symbol", "status", "alias_symbol", "prev_symbol", "entrez_id", "ensembl_gene_id"),
    ("HGNC:1", "A1BG", "Approved", "", "", "1", "ENSG00000121410"),
    ("HGNC:2", "NDC80", "Approved", '"HEC|HEC1"', "KNTC2", "10403", "ENSG00000080986"),
    ("HGNC:3", "TP53", "Approved", '"p53|LFS1"', "", "7157", "ENSG00000141510"),
    ("HGNC:4", "TWIN1", "Approved", "TP53", "ALIKE", "901", ""),
    ("HGNC:5", "TWIN2", "Approved", "", "ALIKE", "902", ""),
]


def write_hgnc(folder):
    (path := folder / "hgnc.txt").write_text("".join("\t".join(row) + "\n" for row in ROWS))
    return path
