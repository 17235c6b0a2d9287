"""A model's numbers in the units of a patient's own values, so that a reader can compute their chances."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from genewinnow.figures import rendered

if TYPE_CHECKING:
    from genewinnow.model.signature import Signature
    from genewinnow.validation.result import Result


class Row(NamedTuple):
    variable: str
    level: str  # the values that count as one category; empty for a number
    weight: float
    competing: float


@dataclass(frozen=True)
class ByHand:
    model: "Signature"

    @property
    def rows(self) -> list[Row]:
        """The score is the sum of each weight times its number, or of the patient's categories' weights."""
        part, curve = self.model.clinical, self.model.curve
        assert part
        terms, scale = part.encoder.terms, part.gene_scale
        others = (
            curve.competing.weights if curve and curve.competing and curve.needs_terms else [0.0] * len(terms)
        )
        slopes = np.array([part.weights, others]).T / np.array([term.sd for term in terms])[:, None]
        constant, genes = -np.array([term.mean for term in terms]) @ slopes, part.gene_weight / scale.spread
        rows = [
            Row("constant", "", constant[0] - genes * scale.centre, constant[1]),
            Row("G", "", genes, 0.0),
        ]
        for place, (term, own) in enumerate(zip(terms, slopes, strict=True)):
            known = part.encoder.categories.get(term.column, {})
            if known and (not place or terms[place - 1].column != term.column):
                used = {other.category for other in terms if other.column == term.column}
                rows.append(Row(term.column, _values(known, set(known.values()) - used), 0.0, 0.0))
            rows.append(Row(term.column, _values(known, {term.category}) or term.category or "", *own))
        return rows

    def baselines(self, horizons: Sequence[float]) -> list[tuple[float, ...]]:
        """At each horizon within the follow-up: the chances of no event, and of no competing one."""
        curve = self.model.curve
        assert curve
        hazards = [curve.hazards, curve.competing.hazards if curve.competing else np.zeros(len(curve.times))]
        survival = np.exp(-np.pad(np.array(hazards), ((0, 0), (1, 0))))
        return [
            (years, *survival[:, np.searchsorted(curve.times, years, "right")])
            for years in horizons
            if years <= curve.times[-1]
        ]


def _values(known: dict[str, str], categories: set[str | None] | set[str]) -> str:
    return " or ".join(value for value, category in known.items() if category in categories)


def calibration_of(result: "Result", model: str) -> str:
    """The address of a figure of one model's calibration in the unseen patients."""
    # Every page loads the filters, and only the report needs these.
    from genewinnow.report.figures.horizons import calibration_figure
    from genewinnow.validation.evidence.horizons import calibration_table

    settings, title = result.settings, f"{model}: calibration in unseen patients"
    table = calibration_table(result.evidence.once(model), settings.horizons, settings.seed)
    figure = calibration_figure(table, title, result.classes["poor"], settings.endpoint)
    content = next(rendered(figure, ["svg"], result.verdict["simulated"]))
    return f"data:image/svg+xml;base64,{base64.b64encode(content).decode()}"
