import gzip
import io
import lzma
import tarfile

import pytest

from genewinnow.errors import GenewinnowError
from genewinnow.formats.affymetrix.cdf import read_cdf
from genewinnow.formats.annotation import read_annotation
from support.chip_files import TINY_RDA, binary_cdf, text_cdf

PROBE_SETS = {"b_at": [(1, 0), (2, 0)], "a_at": [(0, 2)]}
PROBES = [
    (0, 2, "a_at", 1, "pm"),
    (0, 3, "a_at", 1, "mm"),
    (1, 0, "b_at", 1, "pm"),
    (1, 1, "b_at", 1, "mm"),
    (2, 0, "b_at", 2, "pm"),
    (2, 1, "b_at", 2, "mm"),
]


def probes_of(folder, data, columns=6, rows=4):
    (folder / "layout").write_bytes(data)
    return sorted(read_cdf(folder / "layout", columns, rows).itertuples(index=False, name=None))


def package(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def test_text_and_each_binary_version_give_the_same_probes(tmp_path):
    text = text_cdf(PROBE_SETS, 6, 4)
    forms = [text, text.replace(b"\n", b"\r\n"), gzip.compress(text)]
    for data in forms + [binary_cdf(PROBE_SETS, 6, 4, version) for version in (1, 2, 3, 4)]:
        assert probes_of(tmp_path, data) == PROBES


def test_bioconductor_layouts_count_cells_from_one_and_may_lack_an_mm(tmp_path):
    in_package = package({"tinycdf/DESCRIPTION": b"Package: tinycdf", "tinycdf/data/tinycdf.rda": TINY_RDA})
    for data in (TINY_RDA, gzip.decompress(TINY_RDA), lzma.compress(gzip.decompress(TINY_RDA)), in_package):
        assert probes_of(tmp_path, data) == [*PROBES, (5, 3, "a_at", 2, "pm")]
    with pytest.raises(GenewinnowError, match="for chips of 6 columns, and these have 8"):
        probes_of(tmp_path, TINY_RDA, columns=8)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (text_cdf(PROBE_SETS, 7, 4), "for chips of 7 × 4 cells"),
        (binary_cdf(PROBE_SETS, 6, 5), "for chips of 6 × 5 cells"),
        (binary_cdf({"far_at": [(6, 0)]}, 6, 4), "far_at lies outside"),
        (binary_cdf(PROBE_SETS, 6, 4, version=9), "version 9"),
        (text_cdf(PROBE_SETS, 6, 4).replace(b"Cell1=1", b"Cell1=3"), "block at line 14"),
        (text_cdf({}, 6, 4), "no probe sets"),
        (package({"other/data/table.rda": TINY_RDA}), "no data/NAMEcdf.rda"),
        (b"<html>", "neither a CDF"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_wrong_file_is_refused(tmp_path, data, cause):
    with pytest.raises(GenewinnowError, match=cause):
        probes_of(tmp_path, data)


def test_real_text_and_binary_layouts_agree(real_data, tmp_path):
    files = (real_data / "chips" / "formats" / f"Test3.{form}.CDF" for form in ("ascii", "xda"))
    text, binary = (probes_of(tmp_path, file.read_bytes(), 126, 126) for file in files)
    assert text == binary
    assert len({probe[2] for probe in text}) == 345
    assert (111, 79, "Pae_16SrRNA_s_at", 1, "pm") in text


def test_the_papers_third_probe_is_a_mismatch_of_ahcy(real_data):
    layout = read_cdf(real_data / "annotation" / "hgu133ahsentrezgcdf.rda", 712, 712)
    probe = layout.query("x == 350 and y == 514").iloc[0]
    assert (probe["probe_set"], probe["probe_type"]) == ("191_at", "mm")  # Entrez gene 191


def test_geo_platform_and_annot_files_give_genes(real_data):
    assert read_annotation(real_data / "annotation" / "GPL96.txt.gz").genes["200903_s_at"] == "AHCY"
    assert read_annotation(real_data / "annotation" / "GPL97.annot.gz").genes["200001_at"] == "CAPNS1"


@pytest.mark.parametrize(
    "text",
    [
        "^PLATFORM = GPL1\n!platform_table_begin\nID\tGene symbol\n007\tA///B\nb_at\t\n!platform_table_end\n",
        '#%netaffx-build=36\n"Probe Set ID","Title","Gene Symbol"\n"007","x","A///B"\n"b","y","---"\n',
        "gene;feature\nA///B;007\n",
    ],
    ids=["soft", "netaffx", "table"],
)
def test_gene_tables(tmp_path, text):
    (tmp_path / "genes").write_text(text)
    assert read_annotation(tmp_path / "genes").genes == {"007": "A///B"}


def test_a_cut_platform_file_is_refused(tmp_path):
    (tmp_path / "genes").write_text("^PLATFORM = GPL1\n!platform_table_begin\nID\tGene symbol\na_at\tTP5")
    with pytest.raises(GenewinnowError, match="no whole platform table"):
        read_annotation(tmp_path / "genes")


@pytest.mark.parametrize(
    "text",
    [
        "ENSG1\tA\nENSG2\tB\nENSG2\tC\nENSG3\t\n",
        "My genes\n\nensembl;name\nENSG1;A\nENSG2;B /// C\n",
        "gene_name,ensembl\nA,ENSG1\nB,ENSG2\nC,ENSG2\n",
        "Chromosome,Gene stable ID,Gene name\n1,ENSG1,A\n2,ENSG2,B /// C\n",
        "ID\tgene_assignment\nENSG1\tNM_1 // A // a /// NM_2 // A\nENSG2\tNM_3 // B /// NM_4 // C\nx\t---\n",
    ],
    ids=["no header", "own header", "symbols first", "biomart", "gene st"],
)
def test_users_own_tables_of_ids_and_symbols(tmp_path, text):
    (tmp_path / "genes").write_text(text)
    genes = read_annotation(tmp_path / "genes").genes
    assert {name: genes[name] for name in genes if name != "ensembl"} == {"ENSG1": "A", "ENSG2": "B /// C"}
