import tracemalloc
from itertools import product

import numpy as np
import pytest
from scipy import ndimage, stats

from genewinnow.errors import GenewinnowError
from genewinnow.prepare.chips import flaws, streaming
from genewinnow.prepare.chips.average import average_chip
from genewinnow.prepare.chips.quantiles import AverageChip
from support.chip_files import write_chips

TIED = np.float32([[5, 2, 2, 9, 7, 2, 7, 1], [4, 4, 4, 4, 8, 3, 6, 6], [10, 30, 20, 80, 60, 70, 50, 40]])
# preprocessCore: t(normalize.quantiles.use.target(t(TIED), 2^(0:7))) and
# t(normalize.quantiles(log2(t(TIED)))).
TO_TARGET = [[16, 4, 4, 128, 48, 4, 48, 1], [6, 6, 6, 6, 128, 1, 48, 48], [1, 4, 2, 128, 32, 64, 16, 8]]
TO_MEAN = [
    [3.32192809, 2.63563020, 2.63563020, 4.16395103, 3.80346808, 2.63563020, 3.80346808, 1.63563020],
    [2.70480312, 2.70480312, 2.70480312, 2.70480312, 4.16395103, 1.63563020, 3.80346808, 3.80346808],
    [1.63563020, 2.63563020, 2.44064270, 4.16395103, 3.76640267, 3.84053348, 3.32192809, 2.77397603],
]


def average_of(folder, chips, trim=0.2, threads=1):
    return average_chip(write_chips(folder, dict(enumerate(chips))), chips[0].shape, trim, folder, threads)


def test_ties_take_the_value_at_their_mean_rank_as_in_preprocesscore():
    average = AverageChip(np.float32([8, 1, 64, 2, 128, 4, 32, 16]))
    assert [(average.deviations(chip) + average.values).tolist() for chip in TIED] == TO_TARGET


def test_a_negative_zero_is_the_smallest_intensity():
    assert AverageChip(np.float32([1, 2, 3])).deviations(np.float32([-0.0, 5, 9])).tolist() == [0, 0, 0]


@pytest.mark.parametrize(("trim", "centre"), [(0, np.mean), (0.4, np.median)])
def test_the_average_is_taken_over_preprocesscores_values(tmp_path, trim, centre):
    found = average_of(tmp_path, TIED.reshape(3, 2, 4), trim)
    assert found.ravel() == pytest.approx(centre(TO_MEAN, axis=0), abs=1e-6)


def test_the_average_is_scipys_trimmed_mean_whatever_the_blocks_and_threads(tmp_path, monkeypatch):
    chips = np.random.default_rng(1).integers(0, 60, (11, 9, 13)).astype(np.float32)  # ties, and zeros
    flat = chips.reshape(11, -1)
    distribution = np.log2(np.maximum(np.sort(flat), 1)).mean(axis=0)
    normalised = np.interp(stats.rankdata(flat, axis=1) - 1, np.arange(flat.shape[1]), distribution)
    whole = average_of(tmp_path, chips)
    assert whole.ravel() == pytest.approx(stats.trim_mean(normalised, 0.2), abs=1e-5)
    monkeypatch.setattr(streaming, "BLOCK_VALUES", 100)
    assert np.array_equal(average_of(tmp_path, chips, threads=3), whole)


def test_memory_does_not_grow_with_the_number_of_chips(tmp_path, monkeypatch):
    monkeypatch.setattr(streaming, "BLOCK_VALUES", 200_000)
    files = write_chips(tmp_path, {"one": np.random.default_rng(2).uniform(1, 9000, (200, 200))})
    peaks = []
    for count in (10, 100):
        tracemalloc.start()
        average_chip(files * count, (200, 200), 0.2, tmp_path, 1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]  # holding the chips would take four times as much


def test_a_chip_of_another_size_is_named_and_leaves_no_scratch_files(tmp_path):
    with pytest.raises(GenewinnowError, match=r"1\.CEL has 4 × 3 cells"):
        average_of(tmp_path, [np.ones((3, 3)), np.ones((3, 4))])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["0.CEL", "1.CEL"]


def test_flags_follow_the_rule_cell_by_cell():
    deviations = ndimage.gaussian_filter(np.random.default_rng(3).normal(size=(30, 41)), 1).round(2)

    def block(y, x):
        if not (0 < y < 29 and 0 < x < 40):
            return 0
        signs = np.sign([deviations[y, x], *deviations[y - 1 : y + 2 : 2, x - 1 : x + 2 : 2].ravel()])
        return signs[0] if len(set(signs)) == 1 else 0

    expected = np.zeros(deviations.shape, dtype=bool)
    for y, x in np.ndindex(deviations.shape):
        alike = sum(
            block(y + down, x + right) == block(y, x) for down, right in product((-3, 0, 3), repeat=2)
        )
        expected[y, x] = block(y, x) != 0 and alike - 1 >= 3
    assert expected.sum() > 10
    assert np.array_equal(flaws.flag(deviations), expected)


def test_noise_is_flagged_at_the_rate_that_theory_gives():
    noise = np.random.default_rng(4).standard_normal((3000, 3000), dtype=np.float32)
    theory = 2 / 32 * stats.binom.sf(2, 8, 1 / 32)
    assert theory == pytest.approx(9.49e-5, rel=1e-3)
    assert flaws.flag(noise)[4:-4, 4:-4].mean() == pytest.approx(theory, rel=0.15)


@pytest.mark.parametrize("radius", [0, 1, 4])
def test_regions_are_a_square_dilation(radius):
    flagged = np.random.default_rng(5).random((20, 33)) < 0.02
    expected = ndimage.binary_dilation(flagged, np.ones((2 * radius + 1,) * 2))
    assert np.array_equal(flaws.grow(flagged, radius), expected)
