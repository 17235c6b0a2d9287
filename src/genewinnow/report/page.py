"""Fills the templates with a result."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from genewinnow.config.cohort import SOURCES, Source
from genewinnow.config.search import COMBINED
from genewinnow.export.measured import as_measured
from genewinnow.formats.output import write_text
from genewinnow.report import provenance, published, signature
from genewinnow.report.checklists import checklists
from genewinnow.report.citations import Citations
from genewinnow.report.figures.catalogue import drawings
from genewinnow.report.metrics import Metrics
from genewinnow.report.pictures import Pictures
from genewinnow.report.templating import load_template
from genewinnow.stats.intervals import CV_WIDENING
from genewinnow.validation.result import Result
from genewinnow.wording import without_folders, without_passwords

STRATA = {"cohort": "study", "batch": "batch"}


def write_report(result: Result, path: Path) -> None:
    page = load_template("page.html", _pictures(result)).render(_content(result))
    write_text(
        without_folders(without_passwords(page), result.settings.reported(), result.cohort.summary), path
    )


def summary_html(result: Result) -> str:
    """For a notebook: the verdict, the main figures and the formula."""
    headline = result.models[result.verdict["model"]]
    lists = result.settings.evaluate.lists if result.settings else {}
    content = {"verdict": result.verdict, "metrics": Metrics(result.metrics), "headline": headline.name}
    content |= {
        "names": [name for name in result.models if name not in lists],
        "formula": as_measured(headline).split("\n"),
    }
    return load_template("notebook.html", _pictures(result)).render(content)


def _pictures(result: Result) -> Pictures:
    return Pictures(result.folder, drawings(result) if result.settings else {}, result.verdict["simulated"])


def _content(result: Result) -> dict[str, Any]:
    settings, verdict, split, headline = (
        result.settings,
        result.verdict,
        result.split,
        result.verdict["model"],
    )
    apart = {COMBINED, *settings.evaluate.lists}  # given lists have a section of their own
    models = {name: model for name, model in result.ordered_models.items() if name not in apart}
    timed, source = bool(split["time"].notna().any()), settings.cohort
    is_uppsala = (
        timed and not settings.is_cv and not verdict["simulated"] and published.is_uppsala(split, source.geo)
    )
    return {
        "result": result,
        "settings": settings,
        "source": ", ".join(settings.cohorts) or _source_name(source),
        "verdict": verdict,
        "headline": headline,
        "models": models,
        "combined": COMBINED,
        "measured": {name: as_measured(model).split("\n") for name, model in models.items()},
        "metrics": Metrics(result.metrics),
        "external": {name: Metrics(own.metrics) for name, own in result.external.items()},
        "baselines": result.baselines,
        "cohort": result.cohort.summary,
        "classes": result.classes,
        "split": split,
        "checklists": checklists(),
        "strata": " and ".join(
            word for name, word in STRATA.items() if split.get(name, pd.Series()).nunique() > 1
        ),
        "cv": settings.is_cv,
        "unseen": "cross-validated" if settings.is_cv else "held-out",
        "folds": result.folds["fold"].nunique(),
        "widening": CV_WIDENING,
        "timed": timed,
        "has_risks": models[headline].curve is not None,
        "funnels": {name: signature.funnel(result, models[name]) for name in (headline, "paper")},
        "genes": signature.genes(result, models),
        "terms": {
            name: signature.terms(model, result.known_features["gene"]) for name, model in models.items()
        },
        "winnowed": signature.winnowed(result),
        "input_remarks": signature.input_remarks(result.known_features, models),
        "questions": result.questions,
        "cite": Citations(),
        "published": published.side_by_side(result) if is_uppsala else [],
        "versions": provenance.versions(),
        "date": datetime.now(UTC).date().isoformat(),
    }


def _source_name(cohort: Source) -> str:
    if cohort.simulate:
        return "a simulated cohort"
    return Path(next(filter(None, (getattr(cohort, key) for key in SOURCES)), "a cohort")).name
