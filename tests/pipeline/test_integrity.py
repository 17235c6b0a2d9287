"""Results that were cut short."""

import pytest

from genewinnow import GenewinnowError
from genewinnow.pipeline.integrity import record_lengths, require_whole

TABLE = b"sample\tset\na\tverify\nb\ttrain\n"


@pytest.mark.parametrize("name", ["split.tsv", "folder/matrix.npy"])
@pytest.mark.parametrize("left", [0, 20, len(TABLE) - 2])
def test_a_file_that_was_cut_short_is_named(name, left, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / name).write_bytes(TABLE)
    declared = [tmp_path / name.split("/")[0]]
    record_lengths(declared, tmp_path)
    require_whole(declared, tmp_path)
    (tmp_path / name).write_bytes(TABLE[:left])
    with pytest.raises(GenewinnowError, match=f"{name} has been cut short"):
        require_whole(declared, tmp_path)


def test_a_table_may_be_edited_but_not_lose_rows(tmp_path):
    (table := tmp_path / "split.tsv").write_bytes(TABLE)
    record_lengths([table], tmp_path)
    table.write_bytes(TABLE.replace(b"verify", b"train"))
    require_whole([table], tmp_path)
    table.write_bytes(TABLE.replace(b"a\tverify\n", b""))
    with pytest.raises(GenewinnowError, match="cut short"):
        require_whole([table], tmp_path)
