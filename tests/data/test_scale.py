import numpy as np
import pytest

from genewinnow.data.scale import looks_like_logged_counts


@pytest.mark.parametrize("lowest", [0, 20, 500])
@pytest.mark.parametrize("seed", range(3))
def test_logged_counts_are_told_from_other_logarithms_at_any_depth(lowest, seed):
    random = np.random.default_rng(seed)
    counts = lowest + random.geometric(0.02, (300, 20)).astype(float)
    counts[random.random(counts.shape) < 0.05] = np.nan
    assert looks_like_logged_counts(np.log2(counts + 1).round(4).astype(np.float32))
    assert not looks_like_logged_counts(np.log2(counts + random.random(counts.shape)).astype(np.float32))
    assert not looks_like_logged_counts(np.log2(counts % 20 + 1))  # too few different ones to tell
