"""Who is at risk at each event: the patients of its stratum who have entered and are still followed."""

import numpy as np


class RiskSets:
    """One set for each distinct event time of each stratum, in that order.

    Sums run along the rows of a table of strata × event times, so that no stratum costs a Python loop.
    """

    def __init__(
        self,
        time: np.ndarray,
        event: np.ndarray,
        entry: np.ndarray | None = None,
        stratum: np.ndarray | None = None,
    ) -> None:
        row = np.zeros(len(time), int) if stratum is None else np.unique(stratum, return_inverse=True)[1]
        grid = np.unique(time[event])
        base = row * (len(grid) + 1)
        keys, self.of_event, events = np.unique(
            (base + np.searchsorted(grid, time, "right"))[event], return_inverse=True, return_counts=True
        )
        self.events, self.times = events.astype(float), grid[keys % (len(grid) + 1) - 1]
        self._shape = (
            int(row.max(initial=0)) + 1,
            int(np.bincount(keys // (len(grid) + 1)).max(initial=0)) + 1,
        )

        def cells(moments: np.ndarray) -> np.ndarray:
            passed = np.searchsorted(keys, base + np.searchsorted(grid, moments, "right"), "right")
            return row * self._shape[1] + passed - np.searchsorted(keys, base)

        self._exit, self._entry = cells(time), None if entry is None else cells(start_of(time, entry))
        self._cells = np.empty(len(keys), int)
        self._cells[self.of_event] = self._exit[event]
        self._mirrored = self._cells + self._shape[1] - 1 - 2 * (self._cells % self._shape[1])

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Of the patients' values, which lie along the last axis, over each set."""
        size = self._shape[0] * self._shape[1]
        change = sum_by(self._exit, values, size)
        if self._entry is not None:
            change -= sum_by(self._entry, values, size)
        latest_first = change.reshape(values.shape[:-1] + self._shape)[..., ::-1].cumsum(axis=-1)
        return latest_first.reshape(change.shape).take(self._mirrored, axis=-1)

    def totals(self, hazard: np.ndarray) -> np.ndarray:
        """The `sums` of hazards. Taking away those yet to enter can round a small sum to nothing."""
        sums = self.sums(hazard)
        return sums if self._entry is None else np.maximum(sums, 1e-14 * hazard.max(initial=0))

    def accumulated(self, steps: np.ndarray) -> np.ndarray:
        """For each patient, the sum of the `steps` of the sets that hold them."""
        table = np.zeros(self._shape[0] * self._shape[1])
        table[self._cells] = steps
        table = table.reshape(self._shape).cumsum(axis=1).ravel()
        return table[self._exit] if self._entry is None else table[self._exit] - table[self._entry]


def start_of(time: np.ndarray, entry: np.ndarray) -> np.ndarray:
    """A patient is at risk after this: from the start if they entered at 0, and always at their own time."""
    return np.where(entry > 0, np.minimum(entry, np.nextafter(time, -np.inf)), -np.inf)


def sum_by(level: np.ndarray, values: np.ndarray, levels: int = 0) -> np.ndarray:
    """Along the last axis, which gets at least that many `levels`."""
    if values.ndim == 1:
        return np.bincount(level, values, levels).astype(float, copy=False)
    levels = max(levels, level.max(initial=-1) + 1)
    cells = level + levels * np.arange(len(values))[:, None]
    sums = np.bincount(cells.ravel(), values.ravel(), len(values) * levels)
    return sums.astype(float, copy=False).reshape(len(values), levels)


def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """0 where the whole is."""
    return np.divide(part, whole, out=np.zeros_like(part), where=whole > 1e-12)
