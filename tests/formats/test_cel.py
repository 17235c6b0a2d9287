import gzip
import re
import struct

import numpy as np
import pytest

from genewinnow.errors import GenewinnowError
from genewinnow.formats.affymetrix.cel import UNKNOWN_TYPE, read_cel, read_cel_header
from support.chip_files import CEL_WRITERS, binary_cel, calvin_cel, text_cel

pytestmark = pytest.mark.kernel

VALUES = np.array([[0, 65535, 89.3], [46144.8, 7, 0.5]], dtype=np.float32)  # not square; zero; saturated
TEXT = text_cel(VALUES)

# What affyio's read.celfile gives: type, side, sum, and the cells (1, 0), (0, 1) and (100, 7).
AFFYIO = {
    "hgu133a/GSM23372.CEL.gz": ("HG-U133A", 712, 176005123.6, 6860.3, 6645.0, 97.3),
    "hgu133a/GSM23377.CEL.gz": ("HG-U133A", 712, 235152219.0, 14479.3, 13622.3, 127.0),
    "hgfocus/sample01.CEL.gz": ("HG-Focus", 448, 68073425.0, 5229.0, 5028.0, 98.0),
    "hgfocus/sample12.CEL.gz": ("HG-Focus", 448, 74918179.5, 5573.0, 5949.0, 188.8),
    "formats/Test3-1-121502.calvin.CEL": ("Test3", 126, 11028279.7, 11263.3, 11184.0, 295.5),
    "formats/Test3-1-121502.v3.CEL": ("Test3", 126, 11028279.7, 11263.3, 11184.0, 295.5),
    "formats/Test3-2-121502.calvin.CEL": ("Test3", 126, 11457860.3, 11900.8, 11686.3, 406.5),
    "formats/apt_test.v3.CEL": ("Test3", 126, 17630760.6, 744.3, 650.0, 738.0),
    "formats/apt_test.v4.CEL": ("Test3", 126, 17630760.7, 744.3, 650.0, 738.0),
}


@pytest.fixture
def read(tmp_path):
    def read_bytes(data, name="chip.CEL"):
        (tmp_path / name).write_bytes(data)
        return read_cel(tmp_path / name)

    return read_bytes


@pytest.mark.parametrize("name", AFFYIO)
def test_real_chips_equal_affyio(real_data, name):
    chip_type, side, total, *cells = AFFYIO[name]
    chip = read_cel(real_data / "chips" / name)
    assert (chip.chip_type, chip.intensities.shape) == (chip_type, (side, side))
    assert chip.intensities.sum(dtype=float) == pytest.approx(total, rel=1e-8)
    assert chip.intensities[[0, 1, 7], [1, 0, 100]].tolist() == np.float32(cells).tolist()


@pytest.mark.parametrize("writer", CEL_WRITERS)
@pytest.mark.parametrize(("pack", "name"), [(bytes, "a.CEL.gz"), (gzip.compress, "a b'c.cel")])
def test_version_and_compression_are_told_by_content(read, tmp_path, writer, pack, name):
    chip = read(pack(writer(VALUES, "HG-U133_Plus_2")), name)
    assert chip.chip_type == "HG-U133_Plus_2"
    assert chip.intensities.tolist() == VALUES.tolist()
    header = read_cel_header(tmp_path / name)
    assert (header.columns, header.rows) == (3, 2)


@pytest.mark.parametrize(
    "data",
    [
        TEXT.replace(b"\n", b"\r\n"),
        TEXT.replace(b"\n", b"\r"),
        TEXT.replace(b"\n", b" \n\n"),
        TEXT.replace(b"\t", b"  "),
        TEXT.replace(b"=", b" = "),
        b"\xef\xbb\xbf" + TEXT,
        TEXT.replace(b"Cols", b"TotalX").replace(b"Rows", b"TotalY"),
        re.sub(rb"(Version|NumberCells|CellHeader)=.*\n", b"", TEXT),
        TEXT.replace(b"\t10.5\t 16", b""),
        TEXT.replace(b"65535.0", b"6.5535e+04").replace(b"89.3", b"89.30000000000000000000001"),
        TEXT[: TEXT.index(b"\n\n[MASKS]")],
        re.sub(rb"(  0\t  0.*\n)(.*\n)", rb"\2\1", TEXT),
    ],
    ids=range(12),
)
def test_odd_text_gives_the_same_intensities(read, data):
    assert read(data).intensities.tolist() == VALUES.tolist()


@pytest.mark.parametrize(("cell", "largest"), [(">u2", 65535), (">i2", 32767)])
def test_calvin_intensities_may_be_16_bit_integers(read, cell, largest):
    values = np.array([[0, largest, 89], [256, 7, 1]])
    intensities = read(calvin_cel(values, cell=cell)).intensities
    assert (intensities.dtype, intensities.tolist()) == (np.float32, values.tolist())


def test_a_header_without_a_type_is_read(read):
    assert read(re.sub(rb"DatHeader.*\n", b"", TEXT)).chip_type == UNKNOWN_TYPE


def test_a_type_cannot_name_another_folder(read):
    assert read(calvin_cel(VALUES, "../../x")).chip_type == "_.._x"


def test_binary_files_with_rows_before_columns_are_read(read):
    data = binary_cel(VALUES)
    assert read(data[:8] + struct.pack("<2i", 2, 3) + data[16:]).intensities.tolist() == VALUES.tolist()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "it is empty"),
        (b"<html>Not found</html>", "does not start as"),
        (TEXT[: TEXT.index(b"144.8")], "cut off at line 15, after 3 of 6 cells"),
        (TEXT.replace(b"89.3", b"89,3"), "not X, Y, MEAN.*line 14"),
        (TEXT.replace(b"89.3", b"89 3"), "not X, Y, MEAN.*line 14"),
        (TEXT.replace(b"89.3", b"NaN"), "line 14"),
        (TEXT.replace(b"  2\t  0", b"  1\t  0"), "listed twice"),
        (TEXT.replace(b"  2\t  0", b"  3\t  0"), "outside the chip"),
        (TEXT.replace(b"MEAN\tSTDV", b"STDV\tMEAN"), "CellHeader"),
        (TEXT.replace(b"Rows=2", b"Rows=1"), "NumberCells is 6"),
        (TEXT.replace(b"[MASKS]\nNumberCells=1", b"[MASKS]\nNumberCells=90"), "cut off in the lists"),
        (b"[CEL]\nCols=40000\nRows=25000\n[INTENSITY]\n0 0 1\n", "40,000 × 25,000 cells, and the limit"),
        (struct.pack("<8i", 64, 4, 40000, 25000, 10**9, 0, 0, 0), "the limit is 10,000,000"),
        (binary_cel(VALUES * np.nan), "x=0, y=0 has the intensity nan"),
        (calvin_cel(VALUES - 1), "x=0, y=0 has the intensity -1"),
        (binary_cel(VALUES) + b"more", "past its end"),
        (calvin_cel(VALUES).replace(b"calvin-intensity", b"probeset-analyse"), "Calvin file of"),
        (gzip.compress(TEXT)[:-9], "cut or damaged gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_refused_with_the_file_and_the_cause(read, data, cause):
    with pytest.raises(GenewinnowError, match=f"chip.CEL .*{cause}"):
        read(data)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(GenewinnowError, match=r"absent\.CEL: No such file"):
        read_cel(tmp_path / "absent.CEL")
