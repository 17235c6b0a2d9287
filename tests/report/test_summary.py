import json

from genewinnow import Result
from genewinnow.report.summary import shortened, write_summary


def test_it_holds_the_verdict_and_the_reports_formula_with_its_genes(demo):
    text, result = (demo / "summary.txt").read_text(), Result.load(demo)
    verdict = json.loads((demo / "evaluate/verdict.json").read_text())
    assert text.startswith("Simulated data")
    assert all(own in text for own in (verdict["reason"], verdict["baselines_reason"], *verdict["warnings"]))
    (formula,) = (line.strip() for line in text.splitlines() if line.startswith("  "))
    assert formula in (demo / "report.html").read_text()
    genes = result.annotation.set_index("feature")["gene"][result.models["compact"].inputs].dropna()
    assert all(f"{gene} [{probe}]" in text for probe, gene in genes.items())
    assert len(genes)


def test_a_committee_is_told_in_words(demo, tmp_path):
    result = Result.load(demo)
    result.verdict = result.verdict | {"model": "committee"}
    write_summary(result, tmp_path / "summary.txt")
    text = (tmp_path / "summary.txt").read_text()
    assert "The committee model has" in text
    assert len(text) < 4000


def test_a_long_formula_is_cut_between_terms_and_says_so():
    terms = [f"0.5 * ([gene (a - {number}] - 7.25)" for number in range(100)]
    start, note = shortened(" + ".join(terms)).split(" ... ")
    assert start.split(" + ") == terms[:12]
    assert "88 more terms" in note
    assert shortened(" + ".join(terms[:8])) == " + ".join(terms[:8])
