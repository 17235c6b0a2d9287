"""RMA that is fitted once, and then summarises each chip on its own.

On disk it is the folder rma/ of a reference: reference.json, chips.tsv of its sources, a TYPE.tsv of each
chip type's probes, and probe_sets.tsv with each probe set's mean and sd over the sources.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from genewinnow.errors import GenewinnowError
from genewinnow.formats.affymetrix.cdf import read_cdf
from genewinnow.formats.output import read_tsv, sha256, write_tsv
from genewinnow.prepare.chips import rma
from genewinnow.prepare.chips.average import read_sized
from genewinnow.prepare.chips.quantiles import by_doubled_rank, rank
from genewinnow.prepare.chips.reference import Reference, describe_reference
from genewinnow.prepare.chips.streaming import ChipStack, in_order
from genewinnow.progress import progress

FOLDER, SUMMARY_FILE = "rma", "probe_sets.tsv"
POLISHED_VALUES = 1 << 18  # at a time, to stay in the processor's cache
DECIMALS = 6

Shapes = Mapping[str, tuple[int, int]]


class FrozenRma:
    """`probes` has feature, x, y, effect and target, ordered so that probe sets of one size lie together.

    The target is the distribution that chips are brought to, in rising order whatever the row's probe.
    """

    def __init__(self, probes: pd.DataFrame) -> None:
        self.features = pd.Index(probes["feature"].unique())
        self._cells, self._effects = (
            (probes["y"].to_numpy(), probes["x"].to_numpy()),
            probes["effect"].to_numpy(),
        )
        self._targets, self._runs = (
            _log_targets(probes["target"].to_numpy()),
            list(_runs(probes, len(probes))),
        )

    @classmethod
    def open(cls, reference: Reference, chip_type: str) -> "FrozenRma":
        file = reference.folder / f"{chip_type}.tsv"
        if not file.is_file() or sha256(file) != reference.chip_types[chip_type]["sha256"]:
            raise GenewinnowError(
                f"{file} is missing or differs from its checksum. Copy the whole reference again."
            )
        return cls(read_tsv(file))

    def expression(self, intensities: np.ndarray) -> np.ndarray:
        """Log2. Background correction keeps a chip's order, so only the target needed it."""
        values = self._targets[rank(intensities[self._cells])[0]] - self._effects
        return np.concatenate(
            [rma.median(values[span.start : span.stop].reshape(-1, size), 1) for span, size in self._runs]
        )


def read_probe_sets(layouts: Mapping[str, Path], shapes: Shapes) -> dict[str, pd.DataFrame]:
    """Each chip type's perfect matches: feature, probe_set, x, y. A name's second use is marked #2."""
    tables, uses = {}, pd.Series(dtype=int)
    for chip_type, (rows, columns) in shapes.items():
        if chip_type not in layouts:
            raise GenewinnowError(
                f"chips.features: probe_sets needs the layout of the {chip_type} chips. Set cohort.layouts "
                f"to {{{chip_type}: FILE}}, with its CDF file or Bioconductor cdf package, or use `probes`."
            )
        probes = read_cdf(layouts[chip_type], columns, rows).query("probe_type == 'pm'")
        if probes.empty:
            raise GenewinnowError(f"{layouts[chip_type]} has no perfect-match probes. Check cohort.layouts.")
        sizes = probes["probe_set"].value_counts()
        uses = uses.add(sizes.clip(upper=1), fill_value=0).astype(int)
        features = {name: name if use == 1 else f"{name}#{use}" for name, use in uses.items()}
        probes = probes.assign(feature=probes["probe_set"].map(features), size=probes["probe_set"].map(sizes))
        tables[chip_type] = probes.sort_values(["size", "feature", "probe_number"])[
            ["feature", "probe_set", "x", "y"]
        ]
    return tables


def fit_rma(
    files: Mapping[str, Sequence[Path]],
    shapes: Shapes,
    layouts: Mapping[str, Path],
    source: str,
    folder: Path,
    threads: int,
) -> None:
    """From the `files` of each chip type. Their ranks wait in `folder`, not in memory."""
    folder.mkdir(parents=True)
    summaries, types = [], {}
    for chip_type, probes in read_probe_sets(layouts, shapes).items():
        with TemporaryDirectory(prefix=".ranks-", dir=folder) as scratch:
            target, stack = _target(files[chip_type], shapes[chip_type], probes, Path(scratch), threads)
            effect, mean, sd = _polish(stack, probes, target, threads)
        file = folder / f"{chip_type}.tsv"
        write_tsv(probes[["feature", "x", "y"]].assign(effect=effect, target=target), file)
        types[chip_type] = (shapes[chip_type], len(files[chip_type]), sha256(file))
        summary = {"feature": probes["feature"].unique(), "mean": mean, "sd": sd, "chip_type": chip_type}
        summaries.append(pd.DataFrame(summary).sort_values("feature"))
    write_tsv(pd.concat(summaries), folder / SUMMARY_FILE)
    describe_reference(folder, source, types)


def _target(
    files: Sequence[Path], shape: tuple[int, int], probes: pd.DataFrame, scratch: Path, threads: int
) -> tuple[np.ndarray, ChipStack]:
    """The mean distribution of the corrected intensities, and each chip's ranks."""
    cells = probes["y"].to_numpy(), probes["x"].to_numpy()
    spooled = [scratch / f"{number}.npy" for number in range(len(files))]

    def spool(number: int) -> np.ndarray:
        ranks, ordered = rank(read_sized(files[number], shape)[cells])
        np.save(spooled[number], ranks)
        if not np.isfinite(corrected := rma.without_background(ordered)).all():
            raise GenewinnowError(
                f"{files[number]} has too few different intensities to estimate RMA's background. Leave the "
                "chip out, or check cohort.layouts."
            )
        return corrected

    total = np.zeros(len(probes))
    for corrected in progress(in_order(spool, range(len(files)), threads), "Correcting", "chips", len(files)):
        total += corrected
    return np.maximum(total / len(files), 10**-DECIMALS).round(DECIMALS), ChipStack(spooled)


def _polish(stack: ChipStack, probes: pd.DataFrame, target: np.ndarray, threads: int) -> Iterator[np.ndarray]:
    """The probes' effects, and the probe sets' means and standard deviations."""
    targets, chips = _log_targets(target), len(stack.files)

    def polish(run: tuple[range, int]) -> tuple[np.ndarray, ...]:
        values = targets[stack.read(run[0])].reshape(-1, run[1], chips)
        effects = rma.probe_effects(values)
        expression = rma.median(values - effects[:, :, None], 1)
        return effects.ravel(), expression.mean(axis=1), expression.std(axis=1)

    results = in_order(polish, _runs(probes, POLISHED_VALUES // chips), threads)
    return (np.concatenate(parts).round(DECIMALS) for parts in zip(*results, strict=True))


def _log_targets(target: np.ndarray) -> np.ndarray:
    return np.log2(by_doubled_rank(target, np.float64))


def _runs(probes: pd.DataFrame, longest: int) -> Iterator[tuple[range, int]]:
    """Runs of rows that hold whole probe sets of one size, and that size."""
    start = 0
    for size, count in probes["feature"].value_counts().value_counts().sort_index().items():
        stop, step = start + size * count, size * max(1, longest // size)
        yield from ((range(first, min(first + step, stop)), size) for first in range(start, stop, step))
        start = stop
