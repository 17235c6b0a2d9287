"""Fills the templates with a run's results."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from genewinnow.config.cohort import SOURCES, Source
from genewinnow.config.search import MODEL_NAMES
from genewinnow.config.settings import Settings, read_settings
from genewinnow.evaluate.estimate import CV_WIDENING
from genewinnow.evaluate.prepared import COMBINED, COMBINED_ALIAS
from genewinnow.evaluate.split import mostly_unused, too_small
from genewinnow.export.measured import as_measured
from genewinnow.formats.output import write_text
from genewinnow.report import provenance, published, signature
from genewinnow.report.citations import Citations
from genewinnow.report.results import Results
from genewinnow.report.templating import load_template
from genewinnow.search.model_file import load_signature


def write_report(run: Results, config: Mapping[str, Any], path: Path) -> None:
    page = load_template("page.html", run).render(_content(run, config))
    write_text(provenance.without_passwords(page), path)


def _content(run: Results, config: Mapping[str, Any]) -> dict[str, Any]:
    settings = read_settings(config)
    verdict, split = run.json("evaluate/verdict.json"), run.table("split/split.tsv")
    names = dict.fromkeys([verdict["model"], *MODEL_NAMES, *settings.evaluate.given])
    models = {name: load_signature(run.folder / "model" / f"{name}.json") for name in names}
    timed, source = bool(split["time"].notna().any()), settings.cohort
    is_uppsala = (
        timed and not settings.is_cv and not verdict["simulated"] and published.is_uppsala(split, source.geo)
    )
    cohort, headline = run.json("cohort/cohort.json"), verdict["model"]
    return {
        "settings": settings,
        "source": ", ".join(settings.cohorts) or _source_name(source),
        "verdict": verdict,
        "warnings": _warnings(settings, cohort, split, verdict),
        "headline": headline,
        "models": models,
        "combined": COMBINED_ALIAS if COMBINED in models else COMBINED,
        "measured": {name: as_measured(model).split("\n") for name, model in models.items()},
        "metrics": run.metrics("evaluate/metrics.tsv"),
        "baselines": run.json("evaluate/baselines/summary.json"),
        "cohort": cohort,
        "classes": {"poor": "poor", "good": "good"} | cohort.get("class_names", {}),
        "split": split,
        "flow": _patient_flow(split, settings.is_cv),
        "cv": settings.is_cv,
        "unseen": "cross-validated" if settings.is_cv else "held-out",
        "folds": run.table("split/folds.tsv")["fold"].nunique() if settings.is_cv else 0,
        "widening": CV_WIDENING,
        "timed": timed,
        "funnels": {name: signature.funnel(run, models[name]) for name in (headline, "paper")},
        "genes": signature.genes(run, models, settings.is_cv),
        "winnowed": signature.winnowed(run),
        "input_remarks": signature.input_remarks(run, models),
        "cite": Citations(),
        "published": published.side_by_side(run, split, len(models["paper"].inputs)) if is_uppsala else [],
        "versions": provenance.versions(),
        "config_text": provenance.config_text(config),
        "date": datetime.now(UTC).date().isoformat(),
    }


def _warnings(
    settings: Settings, cohort: Mapping[str, Any], split: pd.DataFrame, verdict: Mapping[str, Any]
) -> list[str]:
    of_split = [] if settings.is_cv else [too_small(split), mostly_unused(split)]
    return list(filter(None, [*cohort["doubts"], *cohort["warnings"], *verdict["warnings"], *of_split]))


def _patient_flow(split: pd.DataFrame, is_cv: bool) -> pd.DataFrame:
    """How many patients went to each set, and why. Duplicates share one row."""
    reasons = split["reason"].str.replace(r"^duplicate of .*", "duplicate of another sample", regex=True)
    if is_cv:
        return reasons[split["set"] != "train"].value_counts().rename("left out").reset_index()
    counts = pd.crosstab(reasons, split["set"]).reindex(columns=["train", "verify", "excluded"], fill_value=0)
    counts = counts.sort_values(["train", "excluded"], ascending=False).mask(counts == 0)
    return counts.set_axis(["training", "verification", "unlabelled"], axis=1).reset_index()


def _source_name(cohort: Source) -> str:
    if cohort.simulate:
        return "a simulated cohort"
    return Path(next(filter(None, (getattr(cohort, key) for key in SOURCES)), "a cohort")).name
