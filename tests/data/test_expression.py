"""Matrices and counts as portals and programs write them."""

import gzip
import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

from genewinnow.config.cohort import Source
from genewinnow.data.sources.expression import enclosed_table, read_expression
from genewinnow.errors import GenewinnowError
from genewinnow.formats.matrices.reader import read_matrix
from support.chip_cohort import matrix_run

STORED = Path(__file__).parents[1] / "formats" / "stored"
TRIES = 24
RANDOM = np.random.default_rng(0)
GENES = [f"ENSG{number:011}.2" for number in range(80)]
COUNTS = pd.DataFrame(RANDOM.geometric(0.03, (80, 4)) - 1, GENES, ["P1", "P2", "P3", "P4"])
LOGS = pd.DataFrame(RANDOM.normal(8, 2, (80, 4)).round(3), GENES, COUNTS.columns)


def read(path, key="matrix", ids=None, **settings):
    return read_expression(Source(**{key: str(path)}, **settings), ids)


def assert_is(expression, table):
    matrix = expression.matrix
    assert (list(matrix.features), list(matrix.samples)) == (list(table.index), list(table.columns))
    np.testing.assert_array_equal(matrix.values, table.to_numpy(np.float32))


def saved(table, folder, **options):
    table.to_csv(folder / "m.tsv", sep="\t", **options)
    return folder / "m.tsv"


@pytest.mark.parametrize("table", [LOGS, COUNTS], ids=["logs", "counts"])
@pytest.mark.parametrize("ids", [None, ["P2", "P3"]])
@pytest.mark.parametrize(
    ("name", "at", "cells"),
    [
        ("Entrez_Gene_Id", 0, range(100, 180)),
        ("LocusLink no.", 0, range(100, 180)),
        ("Gene length (bp)", 4, [1500] * 80),
        ("Chromosome", 0, [1] * 79 + ["X"]),
        ("Remarks", 2, ["low signal"] * 80),
        ("curator says", 4, [""] * 79 + ["check"]),
        ("Detection Pval", 1, [0.01] * 80),
        ("log2FoldChange", 4, [0.5] * 80),
    ],
)
def test_annotation_is_never_a_sample(tmp_path, monkeypatch, caplog, table, ids, name, at, cells):
    monkeypatch.setattr("genewinnow.formats.matrices.sheet.BLOCK_CELLS", 100)
    annotated = table.copy()
    annotated.insert(at, name, list(cells))
    assert_is(expression := read(saved(annotated, tmp_path), ids=ids), table)
    assert name in expression.notes[0]
    assert name in caplog.text


def test_genes_and_patients_that_are_named_like_annotation_stay(tmp_path):
    table = LOGS.rename(index={GENES[0]: "GC"}, columns={"P1": "POS"})
    assert_is(read(saved(table.T, tmp_path), ids=["POS", "P2"]), table)


@pytest.mark.parametrize("across", [False, True])
def test_tallies_of_reads_are_never_genes(tmp_path, across):
    tallies = pd.DataFrame(
        10**6, ["N_unmapped", "__no_feature", "X__ambiguous", "no_feature"], COUNTS.columns
    )
    table = pd.concat([tallies[:1], COUNTS, tallies[1:]])
    assert_is(read(saved(table.T if across else table, tmp_path), "counts", ["P1"]), COUNTS)


@pytest.mark.parametrize("table", [LOGS, COUNTS + 1000 * np.arange(80)[:, None]], ids=["logs", "distinct"])
def test_the_names_may_be_the_last_column(tmp_path, table):
    assert_is(read(saved(table.assign(gene_id=GENES), tmp_path, index=False)), table)


@pytest.mark.parametrize("mark", ".,")
def test_counts_with_marks_for_thousands(tmp_path, mark):
    marked = (COUNTS * 37).map(lambda count: f"{count:,}".replace(",", mark))
    assert_is(read(saved(marked, tmp_path), "counts"), COUNTS * 37)
    write_folder(tmp_path / "each", "HTSeq", marked)
    assert_is(read(tmp_path / "each", "counts"), COUNTS * 37)


def test_rows_of_text_under_the_header_are_left_out(tmp_path, caplog):
    captions = {
        "title": ["a", "b", "c", "d"],
        "age": [61, 50, 44, 70],
        "Composite Element REF": ["signal"] * 4,
    }
    table = pd.concat([pd.DataFrame(captions, LOGS.columns).T, LOGS]).rename_axis("Hybridization REF")
    assert_is(read(saved(table, tmp_path)), LOGS)
    assert "'title', 'age', 'Composite Element REF'" in caplog.text


@pytest.mark.parametrize(
    ("pattern", "ids"),
    [
        ("/data/{}.bam", None),
        ("star/{}_Aligned.sortedByCoord.out.bam", None),
        ("C:\\runs\\{}\\accepted_hits.bam", None),
        ("{}_S7_L001.sorted.bam", ["P1", "P2"]),
        ("X.data.{}.bam", ["P1", "P2"]),
        ("{}.AVG_Signal", None),
    ],
)
def test_samples_are_named_by_their_files_stems(tmp_path, pattern, ids):
    assert_is(read(saved(COUNTS.rename(columns=pattern.format), tmp_path), "counts", ids), COUNTS)


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        ([f"TCGA.AB.123{n}.01A" for n in range(4)], ["TCGA-AB-1230", "tcga-ab-1231"]),
        (["X101", "X102", "X103", "X104"], ["101", "102"]),
        ([f"GSM{n}_tumour" for n in range(4)], ["GSM1", "GSM2"]),
    ],
)
def test_other_spellings_of_the_ids_tell_the_orientation(tmp_path, names, ids):
    table = LOGS.set_axis(names, axis=1)
    assert_is(read(saved(table.T, tmp_path), ids=ids), table)


@pytest.mark.parametrize("key", ["matrix", "counts"])
def test_counts_are_read_under_either_key(tmp_path, key):
    expression = read(saved(COUNTS, tmp_path), key)
    assert (expression.kind, expression.warnings, expression.errors) == (key, [], [])


def test_tpm_are_no_counts(tmp_path):
    with pytest.raises(GenewinnowError, match=r"adds up to a million.*cohort\.matrix"):
        read(saved(COUNTS / COUNTS.sum() * 1e6, tmp_path), "counts")


@pytest.mark.parametrize("table", [np.log2(COUNTS + 1), COUNTS - 1])
def test_logarithms_are_no_counts(tmp_path, table):
    with pytest.raises(GenewinnowError, match=r"not hold raw counts.*cohort\.matrix"):
        read(saved(table, tmp_path), "counts")


def test_the_logarithm_of_zero_is_the_lowest_value(tmp_path):
    table = LOGS.copy()
    table.iloc[3, :2] = [-np.inf, np.inf]
    assert_is(read(saved(table, tmp_path)), table.replace({np.inf: np.nan}))
    assert read_matrix(tmp_path / "m.tsv").values[3, 0] == np.float32(LOGS.min(axis=None))
    preparer, features = matrix_run(tmp_path / "run", table, training := list(table.columns[:3]))
    found = features.values[3, 0] + preparer.training["mean"].iloc[3]
    assert found == pytest.approx(LOGS[training].min(axis=None), abs=1e-5)


@pytest.mark.parametrize(
    ("linear", "named"), [(["P3"], "are not on.*'P3'"), (["P1", "P3", "P4"], "are on.*'P2'")]
)
def test_samples_on_another_scale_are_named(tmp_path, linear, named):
    path = saved(LOGS.assign(**{name: 2 ** LOGS[name] for name in linear}), tmp_path)
    assert pd.Series(read(path).errors).str.contains(named).tolist() == [True]
    assert read(path, exclude=[named[-3:-1]]).errors == []


def test_a_shallow_library_is_not_taken_for_logarithms(tmp_path):
    assert read(saved(COUNTS.assign(P2=COUNTS["P2"] // 20), tmp_path), "counts").errors == []


@pytest.mark.parametrize("across", [False, True])
@pytest.mark.parametrize("as_column", [False, True])
def test_parquet(tmp_path, across, as_column):
    table = (LOGS.T if across else LOGS).assign(note="x")
    (table.reset_index() if as_column else table).to_parquet(tmp_path / "m.parquet")
    assert_is(read(tmp_path / "m.parquet", ids=["P1"]), LOGS)


@pytest.mark.parametrize("name", ["dense", "sparse"])
def test_anndata(name):
    counts = pd.DataFrame(
        {"a": [0, 50, 7, 0], "b": [3, 0, 900, 1], "c": [12, 5, 0, 0]}, ["g1", "g2", "g3", "g4"]
    )
    path = STORED / f"{name}.h5ad"
    assert_is(read(path), counts / 4)
    assert_is(read(path, "counts"), counts if name == "dense" else counts / 4)
    assert list(read(path, ids=["P3"], columns={"sample": "Patient"}).matrix.samples) == ["007", "Åsa", "P3"]
    assert enclosed_table(Source(matrix=str(path))).fillna("").to_dict("list") == {
        "sample": ["a", "b", "c"],
        "patient": ["007", "Åsa", "P3"],
        "time": ["1.5", "", "3"],
        "dead": ["True", "False", "True"],
        "stage": ["II", "", "I"],
        "age": ["61", "70", ""],
    }


@pytest.mark.parametrize("x", [None, [[0.5], [-0.5]]])
def test_anndata_with_raw_values_and_strings_of_fixed_length(tmp_path, x):
    with h5py.File(path := tmp_path / "m.h5ad", "w") as file:
        for group, names in (("obs", ["a", "b"]), ("var", ["g2"]), ("raw/var", ["g1", "g2"])):
            file[f"{group}/_index"] = np.array(names, "S")
            file[group].attrs["_index"] = np.bytes_("_index")
        file["obs/time"], file["obs"].attrs["column-order"] = [5, 7], np.array(["time"], "S")
        file["raw/X"] = [[1, 30], [20, 4]]
        if x:
            file["X"] = x
    assert_is(
        read(path, "counts" if x else "matrix"), pd.DataFrame({"a": [1, 30], "b": [20, 4]}, ["g1", "g2"])
    )
    assert enclosed_table(Source(matrix=str(path)))["time"].tolist() == ["5", "7"]


def test_a_gcts_placeholder_is_missing(tmp_path):
    path = tmp_path / "m.gct"
    path.write_text("#1.3\n2\t2\t0\t1\nid\ta\tb\ntime\t5\t-666\ng1\t1.5\t-666.0\ng2\t3\t4\n")
    assert_is(read(path), pd.DataFrame({"a": [1.5, 3], "b": [np.nan, 4]}, ["g1", "g2"]))
    assert enclosed_table(Source(matrix=str(path)))["time"].fillna("").tolist() == ["5", ""]


def test_a_gcts_descriptions_are_a_table_and_never_genes(tmp_path):
    path = tmp_path / "m.gct"
    path.write_text("#1.3\n2\t2\t1\t1\nid\trank\ta\tb\ntime\tna\t5\t7\ng1\t9\t1\t2\ng2\t8\t3\t4\n")
    assert_is(read(path), pd.DataFrame({"a": [1, 3], "b": [2, 4]}, ["g1", "g2"]))
    assert enclosed_table(Source(matrix=str(path))).to_dict("list") == {"id": ["a", "b"], "time": ["5", "7"]}


TALLIES = "".join(
    f"N_{name}\t{{0}}9\t9\t9\n" for name in ("unmapped", "multimapping", "noFeature", "ambiguous")
)
# Each program's file name, its lines above and below the genes, and the line of a gene.
PROGRAMS = {
    "HTSeq": ("{}.counts.txt", "", "__no_feature\t99\n", "{}\t{}\n"),
    "HTSeq with names": ("{}.tsv", "", "__no_feature\t\t99\n", "{}\tTP53\t{}\n"),
    "STAR": ("{}_ReadsPerGene.out.tab", TALLIES.format(""), "", "{}\t{}\t1\t2\n"),
    "Salmon": (
        "{}_quant/quant.sf",
        "Name\tLength\tEffectiveLength\tTPM\tNumReads\n",
        "",
        "{}\t9\t8.5\t0.25\t{}.000\n",
    ),
    "RSEM": (
        "{}.genes.results",
        "gene_id\ttranscript_id(s)\texpected_count\tTPM\n",
        "",
        "{}\ta,b\t{}.00\t1.5\n",
    ),
    "featureCounts": (
        "{}.featureCounts.txt",
        '# Program:featureCounts "-a" "x"\nGeneid\tChr\tStart\tEnd\tStrand\tLength\tout.bam\n',
        "",
        "{}\t1;1\t5;9\t7;12\t+;+\t7\t{}\n",
    ),
    "GDC": (
        "{}/aaaaaaaa-0000-0000-0000-000000000000.rna_seq.augmented_star_gene_counts.tsv",
        "# gene-model: GENCODE v36\ngene_id\tgene_name\ttype\tunstranded\tstranded_first\tstranded_second\n"
        + TALLIES.format("\t\t"),
        "",
        "{}\tTP53\tprotein_coding\t{}\t1\t2\n",
    ),
    "table": ("{}.csv", "gene,count\n", "", "{},{}\n"),
}


def write_folder(folder, program, table=COUNTS):
    name, above, below, line = PROGRAMS[program]
    paths = [folder / name.format(sample) for sample in table]
    for path, sample in zip(paths, table, strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(above + "".join(line.format(*pair) for pair in table[sample].items()) + below)
    return paths


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_folder_of_each_program(tmp_path, program):
    paths = write_folder(tmp_path, program)
    paths[1].write_bytes(gzip.compress(paths[1].read_text().replace("\n", "\r\n").encode("utf-16")))
    (tmp_path / "Log.final.out").write_text("Started job on |\tMay 5\nReads |\t7\n")
    (tmp_path / "SJ.out.tab").write_text("chr1\t5\t9\t1\t1\t0\t3\t0\t20\n" * 3)
    (tmp_path / "fld.gz").write_bytes(gzip.compress(bytes(99)))
    (tmp_path / "._P1.tsv").write_bytes(bytes(99))
    assert_is(read(tmp_path, "counts"), COUNTS)


def test_files_may_differ_in_order_and_version_but_not_in_genes(tmp_path):
    write_folder(tmp_path, "HTSeq")
    write_folder(tmp_path, "HTSeq", COUNTS[["P3"]][::-1].rename(lambda gene: gene.replace(".2", ".7")))
    assert_is(read(tmp_path, "counts"), COUNTS)
    (cut,) = write_folder(tmp_path, "HTSeq", COUNTS[["P2"]][:70])
    with pytest.raises(GenewinnowError, match=r"P2\.counts\.txt has 71 rows.*cut off"):
        read(tmp_path, "counts")
    cut.write_text("")
    with pytest.raises(GenewinnowError, match=r"P2\.counts\.txt is empty"):
        read(tmp_path, "counts")


def test_salmons_genes_are_preferred_to_its_transcripts(tmp_path):
    for path in write_folder(tmp_path, "Salmon"):
        path.rename(path.with_name("quant.genes.sf"))
    write_folder(tmp_path, "Salmon", COUNTS + 1)
    assert_is(read(tmp_path, "counts"), COUNTS)


def test_the_gdcs_sample_sheet_names_its_files(tmp_path):
    uuids = [f"{digit * 8}-0000-0000-0000-{digit * 12}" for digit in "1234"]
    paths = write_folder(tmp_path, "GDC", COUNTS.set_axis(uuids, axis=1))
    paths = [path.rename(path.with_name(path.parent.name + path.name[36:])) for path in paths]
    with pytest.raises(GenewinnowError, match="sample sheet"):
        read(tmp_path, "counts", ["C1"])
    sheet = {
        "File Name": [path.name for path in paths],
        "Case ID": ["C1", "C1", "C2, C2", "C2"],
        "Sample ID": ["N7", "T7", "T8, T9", "T8"],
        "Tissue Type": ["Normal", "Tumor", "Tumor, Tumor", "Tumor"],
    }
    pd.DataFrame(sheet).to_csv(tmp_path / "gdc_sample_sheet.2024-05-01.tsv", sep="\t", index=False)
    assert_is(read(tmp_path, "counts", ["T7"]), COUNTS.iloc[:, :3].set_axis(["N7", "T7", "T8"], axis=1))
    assert_is(read(tmp_path, "counts", ["C1", "C2"]), COUNTS.iloc[:, 1:3].set_axis(["C1", "C2"], axis=1))


@pytest.mark.parametrize(
    ("name", "key", "shape", "feature", "sample", "value"),
    [
        ("cbioportal_data_mrna.txt", "matrix", None, "RPS11", "TCGA-A1-A0SD-01", 0.765),
        ("xena_KIRC_miRNA_HiSeq_gene_head.gz", "matrix", None, "MIMAT0019868", "TCGA-CZ-4863-01", 1.0552),
        ("illumina_GSE47363_non-normalized.txt", "matrix", (1000, 6), "ILMN_1651199", "miR-neg_rep2", 137.4),
        ("featurecounts.txt.gz", "counts", (1378, 6), "ERCC-00171", "UHR_1", 1834),
        ("htseq.counts.gz", "counts", (5000, 1), "ENSG00000000003.13", "P1", 16108),
        ("gdc_star_gene_counts.tsv", "counts", (96, 1), "ENSG00000000003.15", "P1", 429),
        ("salmon_quant.sf", "counts", (2000, 1), "NM_130786", "P1", 86.3843),
    ],
)
def test_real_files(real_data, tmp_path, name, key, shape, feature, sample, value):
    path = shutil.copy(real_data / "portals" / name, tmp_path / "P1.txt")
    matrix = read(path, key).matrix
    assert matrix.values.shape == shape if shape else matrix.samples.str.startswith("TCGA").all()
    assert matrix.select([feature], [sample]).values.item() == np.float32(value)


def test_an_empty_series_matrix_offers_its_counts(real_data):
    with pytest.raises(GenewinnowError, match=r"https://\S+RNA-Seq-counts\.csv\.gz\).*cohort\.counts"):
        read(real_data / "geo/GSE99709_series_matrix.txt.gz")


def saved_forms(folder):
    COUNTS.to_parquet(folder / "parquet")
    yield folder / "parquet", False
    (folder / "gct").write_text("#1.2\n80\t4\n" + COUNTS.assign(d="x")[["d", *COUNTS]].to_csv(sep="\t"))
    yield folder / "gct", False
    yield saved(COUNTS, folder), False
    for ending in ("gz", "bz2", "xz"):
        COUNTS.to_csv(folder / f"m.{ending}")
        yield folder / f"m.{ending}", True
    yield Path(shutil.copy(STORED / "sparse.h5ad", folder)), False


def damaged(content, random):
    at = random.integers(len(content))
    patch = [random.bytes(2), b"\n", b"\t", b'"', b"x", b"", b"\xff" * 4][random.integers(7)]
    return content[:at] + patch + content[at + random.choice([len(patch), len(patch), 0, 30, len(content)]) :]


def test_a_damaged_file_gives_our_error_or_a_sound_matrix(tmp_path):
    random, refused = np.random.default_rng(1), 0
    for path, has_checksum in saved_forms(tmp_path):
        content = path.read_bytes()
        for _ in range(TRIES):
            path.write_bytes(damaged(content, random))
            try:
                matrix = (expression := read(path, "counts")).matrix
            except GenewinnowError as error:
                refused += 1
                assert path.name in str(error)  # noqa: PT017
                continue
            assert matrix.values.shape == (matrix.features.nunique(), matrix.samples.nunique())
            assert not np.isinf(matrix.values).any()
            if has_checksum:
                assert_is(expression, COUNTS)
    assert refused > TRIES


def test_damage_to_one_file_of_a_folder_changes_at_most_one_count(tmp_path):
    random = np.random.default_rng(2)
    for number, program in enumerate(PROGRAMS):
        path = write_folder(folder := tmp_path / str(number), program, COUNTS[:12])[1]
        content = path.read_bytes()
        for _ in range(TRIES // 4):
            path.write_bytes(damaged(content, random))
            try:
                expression = read(folder, "counts")
            except GenewinnowError:
                continue
            matrix = expression.matrix
            assert "P2" in matrix.samples or "Left out 'P2" in expression.notes[-2] + expression.notes[-1]
            assert (matrix.values != COUNTS.loc[GENES[:12], matrix.samples].to_numpy()).sum() <= 1


def test_any_matrix_comes_back_as_it_was_saved(tmp_path):
    random = np.random.default_rng(3)
    for _ in range(TRIES * 2):
        table = [LOGS - 8, COUNTS.astype(float), 2**LOGS][random.integers(3)]
        table = table.iloc[: random.integers(3, 80), : random.integers(2, 5)].round(4)
        table = table.mask(random.random(table.shape) < 0.05)
        sep, decimal = [("\t", "."), (",", "."), (";", ","), (";", ".")][random.integers(4)]
        path = tmp_path / f"m{random.choice(['', '.gz', '.bz2'])}"
        written = (table.T if random.random() < 0.5 else table).rename_axis(random.choice(["", "gène"]))
        encoding, gap = random.choice(["utf-8", "utf-16-le", "cp1252"]), random.choice(["", "NA"])
        written.to_csv(path, sep=sep, decimal=decimal, na_rep=gap, encoding=encoding)
        assert_is(read(path, ids=["P1", "P2"]), table)
