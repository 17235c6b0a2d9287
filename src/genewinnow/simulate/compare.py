"""Sets what the simulation planted beside what the workflow found."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from genewinnow.formats.output import read_json, read_tsv, write_tsv
from genewinnow.prepare.chips.images import CENTRE, read_mask
from genewinnow.simulate.planted import Flaw

Row = tuple[str, str, bool, str]
FLAGGED_SHARE = 0.1  # of a flaw's cells; chance flags 1 in 10,000, and a flaw's rim is never flagged


def compare_with_truth(
    truth: Path, kept: Path, usage: list[Path], chips: Path, scans: list[Path], found: Path
) -> None:
    """`usage` has each pass's table, `chips` is the table of qc/, and `scans` are triplets.tsv files."""
    planted = read_json(truth)
    rows = [
        *_probes(planted["prognostic"], set(read_tsv(kept)["feature"]), usage),
        *_flaws(planted["flaws"], chips),
        _triplet(planted["triplet"], scans),
    ]
    table = pd.DataFrame(rows, columns=["kind", "planted", "found", "detail"])
    write_tsv(table.assign(found=table["found"].map({True: "yes", False: "no"})), found)


def _probes(planted: Sequence[str], kept: set[str], usage: list[Path]) -> Iterator[Row]:
    uses = (read_tsv(table).set_index("feature")["uses"] for table in usage)
    passes = [counts.rank(ascending=False, method="min") for counts in uses]
    for name in planted:
        places = (
            f"rank {ranks[name]:.0f} in pass {number}" if name in ranks else f"unused in pass {number}"
            for number, ranks in enumerate(passes, start=1)
        )
        yield "probe", name, name in kept, "; ".join([*places, f"{len(kept):,} kept at the end"])


def _flaws(planted: Sequence[dict[str, Any]], table: Path) -> Iterator[Row]:
    masks = read_tsv(table).set_index(["sample", "chip_type"])["mask"]
    for flaw in (Flaw(**fields) for fields in planted):
        flagged = read_mask(table.parent / masks[flaw.sample, flaw.chip_type]) == CENTRE
        cells = flaw.cells(len(flagged))
        inside, outside = flagged[cells].mean(), flagged[~cells].mean()
        name = f"{'bright' if flaw.shift > 0 else 'dark'} {flaw.shape} on {flaw.sample}, {flaw.chip_type}"
        detail = f"{inside:.0%} of its cells flagged, and {outside:.1%} of the rest of the chip"
        yield "flaw", name, inside >= max(FLAGGED_SHARE, 10 * outside), detail


def _triplet(planted: Sequence[str], scans: list[Path]) -> Row:
    """Found only as the strongest of a scan: among many triplets, a lower place may be chance."""
    places = []
    for scan in scans:
        triplets = read_tsv(scan, ("x", "y", "z"))
        ranks = triplets["la"].abs().rank(ascending=False, method="min")
        for row in triplets.index[triplets[["x", "y", "z"]].isin(planted).all(axis=1)]:
            score = f"LA {triplets.loc[row, 'la']:.2f}, q {triplets.loc[row, 'q']:.2g}"
            places.append((ranks[row], f"rank {ranks[row]:.0f} in the scan '{scan.parent.name}'; {score}"))
    rank, detail = min(places, default=(0, "not among the triplets that the scans kept"))
    return "triplet", ", ".join(planted), rank == 1, detail
