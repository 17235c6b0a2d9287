"""A scan's last step: triplets.tsv, summary.json and plots/."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from genewinnow.association.blocks import PlanFiles, merge_blocks
from genewinnow.association.plan import read_scope
from genewinnow.association.plots import draw_profile, draw_scan, draw_triplet
from genewinnow.association.segments import MIN_POINTS
from genewinnow.association.source import Source
from genewinnow.association.table import profile_table, triplet_table
from genewinnow.config.association import ROLES, Scan
from genewinnow.figures import save_figure
from genewinnow.formats.output import atomic, read_json, write_json, write_tsv

log = logging.getLogger(__name__)

SIGNIFICANT = 0.05


class ScanResults(NamedTuple):
    triplets: Path
    summary: Path
    plots: Path


def write_results(
    scan: Scan,
    source: Source,
    work: PlanFiles,
    blocks: Iterable[Path],
    files: ScanResults,
    top: int,
    plots: int,
    simulated: bool,
) -> None:
    plan, scope = read_json(work.plan), read_scope(work, source)
    table, triplets = triplet_table(source, scope, scope.order[merge_blocks(work, blocks, top)], top)
    drawn = []
    with atomic(files.plots) as partial:
        title = f"Scan {scan.name}: {len(table):,} kept of {plan['triplets']:,} triplets"
        overview = ("scan", draw_scan(table, title, SIGNIFICANT), "Every kept triplet.")
        figures = chain(_triplet_figures(source, table, triplets, plots), [overview])
        if plan["along"] and len(table):
            profile = profile_table(source, plan["along"], *triplets[0, 1:])
            write_tsv(profile, partial / "profile.tsv")
            figures = chain(
                [("profile", draw_profile(profile, source.who), "LA along the listed x.")], figures
            )
        for name, figure, caption in figures:
            save_figure(figure, partial / f"{name}.png", partial / f"{name}.svg", simulated=simulated)
            drawn.append({"file": f"plots/{name}.png", "caption": caption})
    summary: dict[str, Any] = {
        "name": scan.name,
        "description": plan["description"],
        "simulated": simulated,
        "samples": len(source.samples),
        "held_out_samples": len(source.held_out),
        "members": len(scope.order),
        "triplets_scanned": plan["triplets"],
        "triplets_kept": len(table),
        "significant": int((table["q"] < SIGNIFICANT).sum()),
        "notes": [*plan["notes"], *_cautions(scan, source, table, plan["triplets"])],
        "plots": drawn if len(table) else [],
    }
    write_tsv(table, files.triplets)
    write_json(summary, files.summary)
    log.info("Kept %d triplets, of which %d have q < %g", len(table), summary["significant"], SIGNIFICANT)


def _triplet_figures(
    source: Source, table: pd.DataFrame, triplets: np.ndarray, count: int
) -> Iterator[tuple[str, Figure, str]]:
    drawable = table[table["n"] >= MIN_POINTS]
    strongest = drawable.sort_values("la", key=abs, ascending=False, kind="stable")[:count]
    for place, row in enumerate(strongest.itertuples(), start=1):
        x, y, z = (_with_gene(getattr(row, role), getattr(row, f"{role}_gene", None)) for role in ROLES)
        caption = (
            f"{x} against {y}, for low, middle and high {z}: LA {row.la:.3f}, q {row.q:.2g}. "
            f"The cuts are fitted to these {source.who}, so they flatter the contrast."
        )
        yield f"triplet_{place}", draw_triplet(source, triplets[row.Index]), caption


def _with_gene(name: str, gene: object) -> str:
    return f"{name} ({gene})" if isinstance(gene, str) else name


def _cautions(scan: Scan, source: Source, table: pd.DataFrame, scanned: int) -> Iterator[str]:
    significant = table[table["q"] < SIGNIFICANT]
    if len(table) and (scan.uses("winnowed") or scan.uses("model")):
        yield (
            "These features were chosen for predicting the training patients' outcome, which p and q do "
            f"not allow for. The score in {'held-out' if source.held_out else 'new'} patients is the fair "
            f"test."
        )
    if 0 < len(significant) == len(table) < scanned:
        yield "Every kept triplet is significant, so there may be more; raise la.top to see them."
    if doubtful := int((significant["p_complete"] > 100 * significant["p"]).sum()):
        yield (
            f"For {doubtful:,} significant triplets, p_complete is over 100 times p: their members lack the "
            "same samples, which makes p too small. Filter the scan with min_complete."
        )
