"""RNA-seq counts as the search sees them: divided by a size factor, stabilised in variance, and centred."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.scale import (
    FEWEST_FOR_DEPTH,
    HIGHEST_LOG,
    log2,
    looks_like_logged_counts,
    looks_per_million,
    some_rows,
    whole_share,
    why_not_counts,
)
from genewinnow.data.sources.new_matrix import read_new_counts
from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import read_json, read_tsv, write_json, write_tsv
from genewinnow.formats.records import NOT_EMPTY, Finite, as_record
from genewinnow.formats.tables.reader import listed
from genewinnow.prepare.dispersion import Trend, fit_trend, gene_dispersions, trend_genes
from genewinnow.prepare.likeness import (
    MOMENTS,
    RANGES,
    Stored,
    fit_panel,
    panel_record,
    read_panel,
    summarise,
    training_record,
)
from genewinnow.prepare.preparer import Expected, Inputs, Preparer, PreparerFiles, Work
from genewinnow.prepare.rescaling import centred, rescaled
from genewinnow.prepare.soundness import FEWEST_WHOLE, Depth, Panel, say

if TYPE_CHECKING:
    from genewinnow.config.chips import Chips

BLOCK_VALUES = 1 << 19
FEW_WITHOUT_ZEROS = 0.05  # of the kept genes: too few to stand for the rest
SHALLOW = 0.05  # a size factor

Positive = Annotated[Finite, ("gt", 0)]
Unit = Literal["whole", "logged", "per_million", "other"]  # logged is log2(count + 1)


@dataclass(kw_only=True)
class _Record(Stored):
    dispersion: Positive
    extra_poisson: Annotated[float, ("ge", 0)]
    geometric_mean: Annotated[dict[str, Positive], NOT_EMPTY]
    unit: Unit = "other"
    shallowest: Positive = SHALLOW


@dataclass(frozen=True)
class CountsPreparer(Preparer[FeatureMatrix]):
    kind = "counts"

    trend: Trend
    training: pd.DataFrame  # by gene: mean, sd, low, high and missing, once stabilised
    geometric_means: pd.Series  # of the genes that give a sample's size factor
    notes: Sequence[str] = field(default=())
    unit: Unit = "other"  # of the training values
    shallowest: float = SHALLOW  # the least size factor of a sample that gets a score
    panel: Panel | None = None

    @classmethod
    def fit(cls, data: FeatureMatrix, training: Sequence[str], rules: "Chips", work: Work) -> Self:
        columns, filters = data.sample_positions(training), rules.counts
        if logged := looks_like_logged_counts(some_rows(data.values)[:, columns]):
            data = _unlogged(data)
        fewest = max(2, int(np.ceil(filters.min_share * len(columns) - 1e-9)))
        summaries = [_summarise(block, filters.min_count) for block in _blocks(data, None, columns)]
        reached, varies, has_zero, log_means = map(np.concatenate, zip(*summaries, strict=True))
        gappy = np.isnan(log_means)
        kept = np.flatnonzero((reached >= fewest) & varies & ~gappy)
        rule = f"{filters.min_count:g} reads in at least {fewest} of the {len(columns)} training samples"
        if len(kept) < 2:
            raise GenewinnowError(
                f"Only {len(kept)} of the {len(gappy):,} genes vary, lack no value and have {rule}. Check "
                "the counts, or lower chips.counts.min_count or chips.counts.min_share."
            )
        sparse = np.mean(~has_zero[kept]) < FEW_WITHOUT_ZEROS
        standards = kept if sparse else kept[~has_zero[kept]]
        geometric_means = np.exp(log_means[standards])
        factors = _size_factors(data, standards, columns, geometric_means)
        columns, factors = columns[~np.isnan(factors)], factors[~np.isnan(factors)]
        if sparse:  # zeros pull these means down, so bring the typical size factor back to 1
            typical = np.exp(np.log(factors).mean())
            geometric_means, factors = geometric_means * typical, factors / typical
        trend = _trend(data, kept, columns, factors)
        stabilised = (trend.stabilised(block / factors) for block in _blocks(data, kept, columns))
        genes = data.features.rename("feature")
        table = pd.concat(map(summarise, stabilised)).set_axis(genes[kept])

        def values_of(own: pd.Index) -> np.ndarray:
            return trend.stabilised(data.values[np.ix_(genes.get_indexer(own), columns)] / factors)

        panel = fit_panel(table, values_of) if work.for_new_samples else None
        notes = [
            f"Kept {len(kept):,} of {len(gappy):,} genes: those that vary and have {rule}."
            + (f" {gappy.sum():,} were left out for missing values." if gappy.any() else ""),
            "A sample's size factor is its median ratio to the training samples' geometric means, over "
            f"{len(standards):,} genes{', leaving zeros aside' if sparse else ' that have no zero there'}. "
            f"In training they range from {factors.min():.2f} to {factors.max():.2f}.",
            f"The variance is stabilised as by DESeq2, for a dispersion of {trend.dispersion:.3g} + "
            f"{trend.extra_poisson:.3g} / mean, and each gene is centred on its training mean.",
        ]
        return cls(
            trend,
            table[MOMENTS + RANGES],
            pd.Series(geometric_means, genes[standards]),
            notes,
            "logged" if logged else _unit(data, standards, columns),
            min(SHALLOW, float(f"{0.9 * factors.min():.2g}")),
            panel,
        )

    def size_factors(self, data: FeatureMatrix) -> np.ndarray:
        """From the genes that the data have. NaN for a sample with no count in any of them."""
        rows, known = data.features.get_indexer(self.geometric_means.index), len(self.geometric_means)
        if (found := rows >= 0).sum() < min(FEWEST_FOR_DEPTH, known / 2):
            raise GenewinnowError(
                f"The counts have {found.sum()} of the {known:,} genes that tell a sample's depth, such as "
                f"{listed(list(self.geometric_means.index[:3]))}; theirs are named like "
                f"{listed(list(data.features[:3]))}. Give the counts of all genes, not only the model's "
                "inputs, with the training data's kind of id."
            )
        columns = np.arange(len(data.samples))
        return _size_factors(data, rows[found], columns, self.geometric_means.to_numpy()[found])

    def transform(self, data: FeatureMatrix, work: Work) -> FeatureMatrix:
        data = _unlogged(data) if self.unit == "logged" else data
        names, means, factors = self.training.index, self.training["mean"].to_numpy(), self.size_factors(data)
        values, done = np.empty((len(names), len(data.samples)), np.float32), 0
        for block in _blocks(data, self._rows(data, list(names)), None):
            rows = slice(done, done := done + len(block))
            values[rows] = centred(self.trend.stabilised(block / factors), means[rows])
        return FeatureMatrix(values, names, data.samples)

    def adapt(self, data: FeatureMatrix, scale: str, work: Work, needed: Sequence[str]) -> Inputs:
        rows = self._rows(data, needed)
        data = _unlogged(data) if looks_like_logged_counts(data.values) else data
        training, values = self.training[rows >= 0], np.asarray(data.values[rows[rows >= 0]], float)
        if cause := why_not_counts(data.values):
            if scale == "frozen":
                raise GenewinnowError(
                    f"The model was trained on raw counts, and these values are none: {cause}. Give raw "
                    "counts, or set the scale to `match`."
                )
            notes, cautions = [], [f"Unlike the training data, these values are not raw counts: {cause}."]
            shallow = []
        else:
            factors = self.size_factors(data)
            values, shallow = (
                self.trend.stabilised(values / factors),
                list(data.samples[~(factors >= self.shallowest)]),
            )
            cautions = self._depth_warnings(data)
            notes = ["Counts were divided by size factors and stabilised in variance, as in training."]
        found = rescaled(FeatureMatrix(values, training.index, data.samples), training, False, scale)
        return replace(
            found,
            matrix=found.matrix.padded(self.training.index),
            notes=notes + found.notes,
            warnings=cautions + found.warnings,
            faults={**found.faults, **dict.fromkeys(shallow, say("shallow"))},
        )

    def _rows(self, data: FeatureMatrix, needed: Sequence[str]) -> np.ndarray:
        rows = data.features.get_indexer(self.training.index)
        if absent := list(self.training.index[(rows < 0) & self.training.index.isin(needed)]):
            raise GenewinnowError(
                f"The counts lack {len(absent)} of the model's {len(needed)} inputs: {listed(absent)}. "
                f"Their genes are named like {listed(list(data.features[:3]))}. Give the counts of all "
                "genes, those with no reads too, or train on the genes that both have."
            )
        return rows

    def _depth_warnings(self, data: FeatureMatrix) -> list[str]:
        found = data.features.get_indexer(self.geometric_means.index) >= 0
        return [
            f"The size factors rest on only {found.sum():,} of the {len(found):,} genes that gave them in "
            "training. Give the counts of all genes if you can."
        ] * bool(found.mean() < 0.5)

    def expected(self) -> Expected:
        means = self.geometric_means
        fewest = min(FEWEST_FOR_DEPTH, len(means) / 2)
        depth = Depth(
            list(means.index), means.tolist(), *self.trend, fewest, self.shallowest, self.unit, HIGHEST_LOG
        )
        return Expected(self.training, least=0.0, panel=self.panel, depth=depth)

    def read(self, paths: Sequence[Path], samples_in: str | None) -> list[tuple[str, FeatureMatrix]]:
        genes = list(self.training.index.union(self.geometric_means.index))
        return [(str(path), read_new_counts(path, genes, samples_in)) for path in paths]

    def select(self, inputs: Sequence[str]) -> Self:
        return replace(self, training=self.training.loc[list(inputs)])

    def record(self, folder: Path) -> dict[str, Any]:
        """With f the median of count / geometric_mean over those genes that have a count above 0 (taken on
        a log scale), an input is `Trend.stabilised(count / f) - mean`."""
        geometric_means = {"geometric_mean": self.geometric_means.to_dict()}
        return self._description() | training_record(self.training) | geometric_means

    def _description(self) -> dict[str, Any]:
        depth = {"unit": self.unit, "shallowest": self.shallowest}
        return {"kind": self.kind, **self.trend._asdict(), **depth, **panel_record(self.panel)}

    @classmethod
    def from_record(cls, record: Mapping[str, Any], inputs: Sequence[str], folder: Path) -> Self:
        own = as_record(_Record, record, all_finite=True)
        trend, means = Trend(own.dispersion, own.extra_poisson), pd.Series(own.geometric_mean)
        return cls(trend, own.training(inputs), means, (), own.unit, own.shallowest, own.panel)

    def save(self, files: PreparerFiles) -> None:
        table = pd.concat([self.training, self.geometric_means.rename("geometric_mean")], axis=1)
        write_tsv(table.rename_axis("feature").reset_index(), files.table)
        write_json(self._description() | {"notes": self.notes}, files.description)

    @classmethod
    def load(cls, files: PreparerFiles) -> Self:
        own, table = read_json(files.description), read_tsv(files.table).set_index("feature")
        trend, means = Trend(own["dispersion"], own["extra_poisson"]), table.pop("geometric_mean").dropna()
        return cls(
            trend, table.dropna(), means, own["notes"], own["unit"], own["shallowest"], read_panel(own)
        )


def _unit(data: FeatureMatrix, rows: np.ndarray, columns: np.ndarray) -> Unit:
    if min(map(whole_share, data.values[np.ix_(rows, columns)].T)) > 2 * FEWEST_WHOLE:
        return "whole"
    return "per_million" if looks_per_million(data.values[:, columns[:20]]) else "other"


def without_depth(data: FeatureMatrix, logged: bool) -> FeatureMatrix:
    """Counts, or log2(count + 1), over size factors that these very samples give; if `logged`, in log2."""
    from genewinnow.config.chips import Chips  # slow to import, and seldom needed to score

    data = _unlogged(data) if looks_like_logged_counts(data.values) else data
    values = data.values / CountsPreparer.fit(data, list(data.samples), Chips(), Work(Path())).size_factors(
        data
    )
    return replace(data, values=log2(values + 1) if logged else values)


def _unlogged(data: FeatureMatrix) -> FeatureMatrix:
    """Rounded, so that a count of 10 is not 9.9999."""
    with np.errstate(over="ignore"):
        return replace(data, values=(np.exp2(data.values, dtype=float) - 1).round(1).astype(np.float32))


def _blocks(data: FeatureMatrix, rows: np.ndarray | None, columns: np.ndarray | None) -> Iterator[np.ndarray]:
    """A few of these rows at a time, so that the counts are never copied whole. None stands for all."""
    rows = np.arange(len(data.features)) if rows is None else rows
    step = max(1, BLOCK_VALUES // len(data.samples))
    for start in range(0, len(rows), step):
        block = data.values[rows[start : start + step]]
        yield np.asarray(block if columns is None else np.take(block, columns, axis=1), float)


def _summarise(counts: np.ndarray, min_count: float) -> tuple[np.ndarray, ...]:
    """For each gene: the samples that reach the count, whether it varies or has a zero, and its mean log."""
    lowest, logs = counts.min(axis=1), np.log(np.where(counts == 0, 1, counts))
    return (counts >= min_count).sum(axis=1), counts.max(axis=1) > lowest, lowest == 0, logs.mean(axis=1)


def _size_factors(
    data: FeatureMatrix, rows: np.ndarray, columns: np.ndarray, geometric_means: np.ndarray
) -> np.ndarray:
    factors, step = np.full(len(columns), np.nan), 64
    for start in range(0, len(columns), step):
        ratios = data.values[np.ix_(rows, columns[start : start + step])].T / geometric_means
        for at, sample in enumerate(ratios, start):
            if len(positive := sample[sample > 0]):
                factors[at] = np.exp(np.median(np.log(positive)))
    return factors


def _trend(data: FeatureMatrix, kept: np.ndarray, columns: np.ndarray, factors: np.ndarray) -> Trend:
    means = np.concatenate([(block / factors).mean(axis=1) for block in _blocks(data, kept, columns)])
    chosen = trend_genes(means)
    dispersions = [gene_dispersions(block, factors) for block in _blocks(data, kept[chosen], columns)]
    return fit_trend(means[chosen], np.concatenate(dispersions))
