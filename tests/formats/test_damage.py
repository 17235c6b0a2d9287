"""Seeded property tests: a damaged CEL or CDF file gives our error, or values that its bytes really hold."""

import gzip
import struct
import subprocess
import sys

import numpy as np
import pytest

from genewinnow.errors import GenewinnowError
from genewinnow.formats.affymetrix.cdf import read_cdf
from genewinnow.formats.affymetrix.cel import read_cel
from support.chip_files import CEL_WRITERS, TINY_RDA, binary_cdf, binary_cel, calvin_cel, text_cdf, text_cel

VALUES = np.random.default_rng(1).uniform(20, 9000, (4, 6)).round(1).astype(np.float32)
PROBE_SETS = {"b_at": [(1, 0), (2, 0)], "a_at": [(0, 2), (5, 2)]}
LAYOUTS = {
    "text": text_cdf(PROBE_SETS, 6, 4),
    "binary": binary_cdf(PROBE_SETS, 6, 4),
    "binary4": binary_cdf(PROBE_SETS, 6, 4, version=4),
    "rda": gzip.decompress(TINY_RDA),
}
EXTREMES = (b"\xff\xff\xff\xff", b"\x7f\xff\xff\xff", b"\xff\xff\xff\x7f", bytes(4), b"9" * 30, b"-1", b"\n[")


def chip(path):
    return read_cel(path).intensities


def layout(path):
    return read_cdf(path, 6, 4)


def survivors(reader, path, variants):
    """What is read from those variants that are not refused. Any other exception fails the test."""
    for data in variants:
        path.write_bytes(data)
        try:
            yield reader(path)
        except GenewinnowError as error:
            assert path.name in str(error)  # noqa: PT017


def cuts(data):
    return (data[:size] for size in range(len(data)))


def one_byte_changed(data, seed, count=500):
    random = np.random.default_rng(seed)
    for at in random.integers(len(data), size=count):
        yield data[:at] + random.bytes(1) + data[at + 1 :]


def mangled(data, seed, count=500):
    random = np.random.default_rng(seed)
    for _ in range(count):
        changed = bytearray(data)
        for at in random.integers(len(data), size=random.integers(1, 4)):
            patch = [*EXTREMES, random.bytes(3), b""][random.integers(len(EXTREMES) + 2)]
            changed[at : at + random.choice([0, len(patch), 9])] = patch
        yield changed


@pytest.mark.kernel
@pytest.mark.parametrize("writer", CEL_WRITERS)
class TestChips:
    def test_any_chip_survives_a_round_trip(self, tmp_path, writer):
        random = np.random.default_rng(2)
        for _ in range(50):
            values = np.float32(2 ** random.uniform(-3, 17, random.integers(1, 9, 2)))
            assert next(survivors(chip, tmp_path / "x.CEL", [writer(values)])).tolist() == values.tolist()

    def test_a_cut_or_a_damaged_gzip_never_gives_a_wrong_value(self, tmp_path, writer):
        packed = gzip.compress(writer(VALUES), mtime=0)
        variants = [*cuts(writer(VALUES)), *cuts(packed), *one_byte_changed(packed, 3), *mangled(packed, 4)]
        found = list(survivors(chip, tmp_path / "x.CEL", variants))
        assert len(found) < len(variants) / 10
        assert all(np.array_equal(values, VALUES) for values in found)

    def test_one_changed_byte_changes_at_most_one_cell(self, tmp_path, writer):
        for values in survivors(chip, tmp_path / "x.CEL", one_byte_changed(writer(VALUES), 5)):
            assert np.count_nonzero(values != VALUES) <= 1

    def test_mangled_files_give_our_error_or_a_sound_chip(self, tmp_path, writer):
        for values in survivors(chip, tmp_path / "x.CEL", mangled(writer(VALUES), 6)):
            assert values.shape == VALUES.shape
            assert np.all((values >= 0) & np.isfinite(values))


@pytest.mark.parametrize("cell", [">u2", ">i2"])
def test_a_damaged_16_bit_calvin_file_gives_our_error_or_the_values_that_it_holds(tmp_path, cell):
    whole, path = VALUES.round(), tmp_path / "x.CEL"
    data = calvin_cel(whole, cell=cell)
    assert all(np.array_equal(values, whole) for values in survivors(chip, path, cuts(data)))
    found = list(survivors(chip, path, one_byte_changed(data, 10)))
    assert found
    assert all(np.count_nonzero(values != whole) <= 1 for values in found)
    assert all((values >= 0).all() for values in survivors(chip, path, mangled(data, 11)))


@pytest.mark.parametrize("form", LAYOUTS)
class TestLayouts:
    def test_a_cut_or_a_damaged_gzip_never_gives_a_wrong_probe(self, tmp_path, form):
        data, path = LAYOUTS[form], tmp_path / "x.CDF"
        (whole,) = survivors(layout, path, [data])
        variants = [*cuts(data), *one_byte_changed(gzip.compress(data, mtime=0), 7, count=200)]
        assert all(found.equals(whole) for found in survivors(layout, path, variants))

    def test_mangled_files_give_our_error_or_probes_on_the_chip(self, tmp_path, form):
        variants = [*one_byte_changed(LAYOUTS[form], 8, count=250), *mangled(LAYOUTS[form], 9, count=250)]
        for found in survivors(layout, tmp_path / "x.CDF", variants):
            assert found["x"].between(0, 5).all()
            assert found["y"].between(0, 3).all()


CAPPED_READER = """
import resource, sys, psutil
from genewinnow.errors import GenewinnowError
from genewinnow.formats.affymetrix import cdf
from genewinnow.formats.affymetrix import cdf_bioconductor
from genewinnow.formats.affymetrix import cel
cap = psutil.Process().memory_info().vms + 600_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    try:
        cel.read_cel(path) if path.endswith("CEL") else cdf.read_cdf(path, 6, 4)
    except GenewinnowError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_bombs_are_refused_under_a_memory_cap(tmp_path):
    four_gigabytes = gzip.compress(bytes(10_000_000)) * 400
    starts = {
        "text.CEL": text_cel(VALUES),
        "binary.CEL": binary_cel(VALUES),
        "largest.CEL": struct.pack("<8i", 64, 4, 4000, 2500, 10**7, 0, 0, 0),
        "text.CDF": LAYOUTS["text"],
        "binary.CDF": LAYOUTS["binary"],
        "layout.rda": LAYOUTS["rda"],
    }
    for name, start in starts.items():
        (tmp_path / name).write_bytes(gzip.compress(start) + four_gigabytes)
    command = [sys.executable, "-c", CAPPED_READER, *starts]
    lines = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert [line.split()[0] for line in lines if "more than the limit" in line] == list(starts)
