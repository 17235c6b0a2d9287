"""Runs each exported scorer in its own interpreter, spreadsheet engine or browser."""

import ast
import io
import runpy
import shutil
import subprocess

import ironcalc
import numpy as np
import pandas as pd
import pytest

from genewinnow.cli import main
from support.browser import shared_browser

YEARS = [1, 3, 5]


def export(model, language, output):
    return main(["export", str(model), "--to", language, "--output", str(output)])


def by_python(file, table, years):
    nodes = [node for node in ast.walk(ast.parse(file.read_text())) if "Import" in type(node).__name__]
    imports = {getattr(node, "module", None) or node.names[0].name for node in nodes}
    assert imports == {"collections.abc", "typing", "numpy", "pandas"}
    module = runpy.run_path(file)
    found = module["predictions"](table, years)
    assert module["score"](table).equals(found["score"])
    return found


def by_r(file, table, years, read='read.csv(path, row.names = 1, check.names = FALSE, encoding = "UTF-8")'):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    table.to_csv(path := file.with_name("for_r.csv"), index_label="id")
    code = f"""given <- commandArgs(TRUE); source(given[1]); path <- given[2]
    write.csv(predictions({read}, as.numeric(given[-(1:2)])))"""
    command = ["Rscript", "--vanilla", "--default-packages=utils,stats", "-e", code, file, path]
    done = subprocess.run([*command, *map(str, years)], capture_output=True, encoding="utf-8")
    if done.returncode or done.stderr:
        raise ValueError(done.stderr)
    return pd.read_csv(io.StringIO(done.stdout), index_col=0).fillna({"warning": ""})


def by_xlsx(file, table, years):
    book = ironcalc.load_from_xlsx(str(file))
    columns = range(1, len(table.columns) + 30)
    headings = [book.get_cell_value(0, 1, column) for column in columns]
    for row, (sample, values) in enumerate(table.iterrows(), start=2):
        book.update_cell_with_text(0, row, 1, sample)
        for name, value in values.dropna().items():
            if name in headings:
                update = (
                    book.update_cell_with_text if isinstance(value, str) else book.update_cell_with_number
                )
                update(0, row, headings.index(name) + 1, value)
    book.evaluate()
    headings, *rows, empty = (
        [book.get_cell_value(0, row, column) for column in columns] for row in range(1, len(table) + 3)
    )
    assert not any(empty)
    found = pd.DataFrame(rows, columns=headings).set_index("sample")
    numbers = found.filter(regex="^(score|survival_|incidence_)").apply(pd.to_numeric)
    return numbers.replace({1e100: np.inf, -1e100: -np.inf}).join(found[["risk", "warning"]])


def by_html(file, table, years):
    """Through the page's own function; another test goes through its form."""
    browser = shared_browser()
    browser.open(file)
    script = """const [names, rows, horizons] = arguments;
    return rows.map((row) => {
      const genes = new Map(names.map((name, at) => [name, numberIn(row[at])]));
      const clinical = (MODEL.clinical?.columns ?? []).map((column) => row[names.indexOf(column.name)]);
      const { score, risk, warning } = predict(genes, clinical);
      const found = { score: String(score), risk, warning };
      for (const years of horizons)
        for (const [kind, values] of Object.entries(predict(genes, clinical, years).chances))
          values.forEach((value, at) => (found[`${kind}_${years}${["", "_low", "_high"][at]}`] = value));
      return found;
    });"""
    rows = table.astype(str).mask(table.isna(), "").to_numpy().tolist()
    return pd.DataFrame(browser.run(script, list(table.columns), rows, years), table.index).astype(
        {"score": float}
    )


SCORERS = {"python": (by_python, 1e-15), "r": (by_r, 1e-12), "xlsx": (by_xlsx, 1e-4), "html": (by_html, 1e-9)}


def assert_exports(model, language, table, expected, folder, **options):
    """`expected` is from `predict`, at YEARS if at any."""
    (run, tolerance), output = SCORERS[language], folder / f"scorer.{language}"
    assert export(model, language, output) == 0
    chances = expected.filter(regex="^(survival|incidence)_").columns
    found = run(output, table, YEARS * bool(len(chances)), **options)
    assert found["risk"].tolist() == expected["risk"].tolist()
    np.testing.assert_allclose(found["score"], expected["score"], rtol=tolerance, atol=tolerance)
    if language == "xlsx":
        chances = chances[~chances.str.match(r"incidence_.*_")]
    np.testing.assert_allclose(found.reindex(columns=chances), expected[chances], atol=1.01e-4)
    if language == "xlsx":  # it names one absent input, where the others count them
        assert found["warning"].astype(bool).tolist() == expected["warning"].astype(bool).tolist()
    else:
        np.testing.assert_array_equal(found["warning"], expected["warning"])
    return found
