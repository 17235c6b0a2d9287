import bz2
import gzip
import lzma

import pytest

from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.text import read_lines

LINES = ["id\tnote\n", "Åsa\t5 µg – 3 €, día À\n", "1\t2"]
PACKERS = {
    "plain": bytes,
    "gzip": gzip.compress,
    "gzip twice": lambda data: gzip.compress(gzip.compress(data)),
    "bzip2 -1": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
}


@pytest.mark.parametrize("packer", PACKERS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_content_alone_tells_compression_and_encoding(tmp_path, packer, encoding):
    (path := tmp_path / "t.gz").write_bytes(PACKERS[packer]("".join(LINES).encode(encoding)))
    assert list(read_lines(path)) == LINES


def test_a_late_accent_in_either_encoding(tmp_path):
    (path := tmp_path / "t").write_bytes(b"1" * 3_000_000 + "\né\n".encode("cp1252") + "é".encode())
    assert list(read_lines(path))[1:] == ["é\n", "é"]


@pytest.mark.parametrize("packer", list(PACKERS)[1:])
def test_a_cut_archive_is_refused(tmp_path, packer):
    (path := tmp_path / "t").write_bytes(PACKERS[packer]("".join(LINES).encode())[:-5])
    with pytest.raises(GenewinnowError, match="is cut off or damaged"):
        list(read_lines(path))
