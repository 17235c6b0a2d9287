"""The page is whole, needs no other file, and shows names as text."""

import zipfile
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook, load_workbook

from genewinnow.config.questions import questions
from genewinnow.config.settings import read_settings
from genewinnow.export.measured import as_measured
from genewinnow.formats.output import read_json, read_tsv
from genewinnow.model.file import load_model
from genewinnow.model.signature import Signature
from genewinnow.report.published import is_uppsala
from genewinnow.report.signature import input_remarks, terms
from genewinnow.report.supplement import write_sheet
from genewinnow.wording import without_folders, without_passwords
from support.workflow import CHECKOUT, run_workflow

ALWAYS = {
    "verdict",
    "evidence",
    "clinical",
    "baselines",
    "signature",
    "patients",
    "quality",
    "methods",
    "provenance",
    "genes",
    "gene_count",
    "size",
    "checklists",
}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sections, self.addresses, self.pieces = set(), [], [], []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(" ".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sections += [dict(attributes)["id"]] if tag == "section" else []
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.pieces.append(data)


def test_the_demos_page(demo):
    page = Page(demo / "report.html")
    assert page.sections[0] == "verdict"
    assert set(page.sections) == ALWAYS | {"simulation", "association", "resampling"}
    assert all(address.startswith(("data:", "#")) for address in page.addresses)
    assert page.text.index("Simulated data") < page.text.index(
        read_json(demo / "evaluate/verdict.json")["reason"]
    )
    assert read_json(demo / "model/compact.json")["formula"] in page.text
    assert read_json(demo / "evaluate/verdict.json")["added_value"]["reason"] in page.text
    assert str(demo.parent) not in page.text
    assert read_json(demo / "model/committee.json")["details"]["blend"] in page.text
    assert as_measured(load_model(demo / "model/compact.json")).split("\n")[0] in page.text
    assert all(f"At year {years}" in page.text for years in (3, 6))
    assert not any(words in page.text for words in ("Log-rank p", "log-rank p", "verification"))
    assert "nan" not in page.text.split()
    assert (demo / "report.html").stat().st_size < 3e6


def test_the_demos_figures_have_real_text_and_their_numbers(demo):
    for name in ("roc", "decision_curve", "cox", "nomogram", "risk_scores", "curves/compact_held_out"):
        assert ">Simulated data</text>" in (demo / f"evaluate/{name}.svg").read_text(encoding="utf-8")
        assert len(read_tsv(demo / f"evaluate/{name}.tsv")) > 1
    stored = pd.read_excel(demo / "tables.xlsx", "metrics")["value"]
    assert np.allclose(stored, read_tsv(demo / "evaluate/metrics.tsv")["value"], equal_nan=True)


@pytest.mark.workflow
def test_a_tiny_two_class_cohort_with_awkward_names_and_every_option(tmp_path):
    samples = ["007", "=1+1", *(f"<u>{number}</u>" for number in range(10))]
    features = [f"<script>{number}$x$" for number in range(12)]
    values = np.random.default_rng(0).normal(8, 1, (12, 12))
    pd.DataFrame(values, pd.Index(features, name="id"), samples).to_csv(tmp_path / "m &lt; n.csv")
    pd.DataFrame({"id": samples, "class": ["ill", "well"] * 6, "<u>site": list("aab") * 4}).to_csv(
        tmp_path / "c.csv", index=False
    )
    cohort = {
        "matrix": "m &lt; n.csv",
        "clinical": "c.csv",
        "columns": {"label": "class"},
        "poor_label": "ill",
    }
    config = {
        "outdir": "it's out",
        "design": "split",
        "cohort": cohort,
        "gp": {"grid": [32, 32], "tile": 16, "generations": 2, "passes": [{"runs": 2, "top": 6}]},
        "evaluate": {
            "clinical": ["<u>site"],
            "repeats": 2,
            "permutations": 2,
            "external": {"again": {"cohort": cohort}},
            "given": {"undefined": f"([{features[0]}] - [{features[0]}]) / 0"},
        },
    }
    terminal = run_workflow(tmp_path, config)
    page = Page(tmp_path / "it's out" / "report.html")
    assert set(page.sections) == ALWAYS | {"external", "resampling", "association", "given"}
    assert not page.tags & {"script", "u"}
    assert all(name in page.text for name in ("<script>", "m &lt; n.csv", "<u>site"))
    assert "validates nothing" in terminal
    assert "validates nothing" in page.text
    assert "too small" in terminal
    assert "too small" in page.text
    assert "Hazard ratio" not in page.text
    assert all(words in page.text for words in ("Odds ratio", "3 ill, 3 well", "including training data"))
    book = load_workbook(tmp_path / "it's out" / "tables.xlsx")
    assert {"genes", "sizes", "cox", "balance", "external metrics"} <= set(book.sheetnames)
    sizes = read_tsv(tmp_path / "it's out/evaluate/sizes.tsv").set_index("genes")
    verdict = read_json(tmp_path / "it's out/evaluate/verdict.json")
    assert sizes.loc[8].tolist() == list(verdict["c_index"].values())
    assert {(cell.value, cell.data_type) for cell in book["outcomes"]["A"][1:]} == {
        (name, "s") for name in samples
    }

    run_workflow(tmp_path, config, "--report", "run.zip")
    names = zipfile.ZipFile(tmp_path / "run.zip").namelist()
    assert any(name.endswith("compact_held_out.svg") for name in names)


def test_uppsala_is_known_by_its_outcomes(real_data):
    table = (
        pd.read_csv(real_data / "uppsala/clinical.csv").iloc[::-1, -2:].apply(pd.to_numeric, errors="coerce")
    )
    split = table.set_axis(["time", "event"], axis=1)
    assert is_uppsala(split, None)
    assert not is_uppsala(split.assign(event=1 - split["event"]), None)


def test_a_login_is_kept_off_the_page():
    assert without_passwords("mirror: https://me:secret@host/geo") == "mirror: https://host/geo"


def test_names_stay_text_in_a_sheet(tmp_path):
    names, book = ["=1+1", "SEPT2", "007", "#N/A", "1E5"], Workbook(write_only=True)
    write_sheet(book, "s", pd.DataFrame({"=A1": names, "value": [1.5, np.nan, np.inf, 2, 3], "odd": "a\x07"}))
    book.save(tmp_path / "t.xlsx")
    sheet = load_workbook(tmp_path / "t.xlsx")["s"]
    stored = [(cell.value, cell.data_type, cell.number_format) for cell in sheet["A"]]
    assert stored == [(name, "s", "@") for name in ["=A1", *names]]
    assert [cell.value for cell in sheet["B"][1:]] == [1.5, None, "inf", 2, 3]


def test_mismatch_probes_and_inputs_with_no_gene_are_named():
    annotation = pd.DataFrame({"probe_type": ["pm", "mm", "pm"], "gene": ["A", "B", None]}, list("abc"))
    models = {"odd": Signature("odd", ["[a] + [b] + [c] + [d]"]), "plain": Signature("plain", ["[a]"])}
    remarks = input_remarks(annotation, models)
    assert [remark.split(": ")[1] for remark in remarks["odd"]] == ["b.", "c and d."]
    assert remarks["plain"] == []


def test_non_linear_terms_are_told_in_words_as_are_an_earlier_models_pairs():
    curve, unused = {"kind": "curve", "inputs": ["a"]}, {"kind": "pair", "inputs": ["a", "z"]}
    for details, words in (
        ({"terms": [curve, unused]}, "a (TP53) acts along a curve"),
        ({"interacting_pairs": [["a", "b"]]}, "a (TP53) and b act together"),
    ):
        (found,) = terms(Signature("m", ["[a] * [b]"], details=details), pd.Series({"a": "TP53"}))
        assert found["words"].startswith(words)


def test_a_page_names_files_without_their_folders():
    page = "<code>/home/a &amp; b/x.tsv</code> https://host/data/y base64,AB/data/CD file:///data/mirror"
    found = without_folders(page, {"matrix": "/home/a & b/x.tsv"}, ["file:///data/mirror"])
    assert found == "<code>x.tsv</code> https://host/data/y base64,AB/data/CD mirror"


def test_each_questions_figure_has_a_caption_for_snakemakes_report():
    figures = [name for question in questions(read_settings({})) for name in question.figures]
    assert {f"{name}.rst" for name in figures} <= {
        file.name for file in (CHECKOUT / "workflow/report").iterdir()
    }
