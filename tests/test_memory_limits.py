import errno
import gzip
import resource
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from genewinnow import Cohort, GenewinnowError, discover, memory
from genewinnow.cli import main
from genewinnow.formats.tables import text
from genewinnow.memory import Limit, OutOfMemoryError, plain_memory_errors, require_room

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the limits are Linux's")
PATIENTS, GENES = 100, 15_000
CLINICAL = pd.DataFrame({"time": 1 + np.arange(PATIENTS) / 10, "event": np.arange(PATIENTS) % 2})
CLINICAL = CLINICAL.rename(index="p{}".format).rename_axis("sample")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("large"), np.random.default_rng(0)
    rows = ["\t".join(map(str, row)) for row in random.normal(8, 1, (500, PATIENTS)).round(3)]
    lines = [f"g{gene}\t{rows[gene % 500]}\n" for gene in range(GENES)]
    (folder / "matrix.tsv").write_text("\t".join(["gene", *CLINICAL.index]) + "\n" + "".join(lines))
    CLINICAL.to_csv(folder / "clinical.tsv", sep="\t")
    columns = "columns: {time: time, event: event}"
    (folder / "my.yaml").write_text(f"cohort: {{matrix: matrix.tsv, clinical: clinical.tsv, {columns}}}")
    return folder


def allow(monkeypatch, size):
    monkeypatch.setattr(memory, "limits", lambda: [Limit("this machine", size, 0, "Use a machine with more")])


@pytest.mark.parametrize(
    ("membership", "folder", "limit", "used"),
    [
        ("0::/job/step", "job", "memory.max", "anon"),
        ("3:cpu:/\n4:memory:/job/step\n0::/", "memory/job", "memory.limit_in_bytes", "total_rss"),
    ],
)
def test_a_control_group_above_this_process_limits_it(tmp_path, monkeypatch, membership, folder, limit, used):
    (tmp_path / folder / "step").mkdir(parents=True)
    (tmp_path / folder / "step" / limit).write_text("max\n")
    (tmp_path / folder / limit).write_text("90000000\n")
    (tmp_path / folder / "memory.stat").write_text(f"file 50000000\n{used}_huge 1\n{used} 30000000\n")
    (tmp_path / "cgroup").write_text(membership)
    monkeypatch.setattr(memory, "GROUPS", tmp_path)
    monkeypatch.setattr(memory, "MEMBERSHIP", tmp_path / "cgroup")
    require_room(60e6, "It")
    with pytest.raises(OutOfMemoryError, match=r"61 MB of memory, and this job .* only 60 MB of its 90 MB"):
        require_room(61e6, "It")


@pytest.mark.parametrize("pack", [bytes, lambda data: gzip.compress(data, 1)], ids=["plain", "gzip"])
def test_a_files_start_tells_its_size(files, tmp_path, monkeypatch, pack):
    monkeypatch.setattr(text, "START_BYTES", 3_000_000)
    (tmp_path / "matrix").write_bytes(pack((files / "matrix.tsv").read_bytes()))
    assert 0.6 < text.estimated_cells(tmp_path / "matrix") / (PATIENTS * GENES) < 1.05


@pytest.mark.parametrize("command", ["check my.yaml", "init --matrix matrix.tsv clinical.tsv"])
def test_a_matrix_beyond_the_memory_is_refused_unread(files, monkeypatch, capsys, command):
    allow(monkeypatch, 10e6)
    monkeypatch.chdir(files)
    monkeypatch.setattr("genewinnow.formats.matrices.reader.read_sheet", None)
    assert main(command.split()) == 1
    assert "needs about 18 MB of memory, and this machine allows 10 MB. Use" in capsys.readouterr().err


def test_discover_refuses_a_matrix_that_it_has_no_room_to_prepare(monkeypatch):
    expression = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (PATIENTS, GENES)), CLINICAL.index)
    cohort = Cohort.from_frames(expression.add_prefix("g"), CLINICAL, time="time", event="event")
    allow(monkeypatch, 10e6)
    with pytest.raises(GenewinnowError, match="needs about 12 MB of memory"):
        discover(cohort, progress=False)


@pytest.mark.parametrize("error", [MemoryError(), pa.ArrowMemoryError("malloc"), OSError(errno.ENOMEM, "")])
def test_a_lack_of_memory_is_not_taken_for_a_damaged_file(files, monkeypatch, error):
    def fail(file):
        raise error

    monkeypatch.setattr(text, "unpacked", fail)
    with pytest.raises(OutOfMemoryError, match=r"^Out of memory: this"), plain_memory_errors():
        next(text.read_lines(files / "matrix.tsv"))


def test_a_thread_that_cannot_start_is_put_down_to_memory_only_under_a_ulimit(monkeypatch):
    for found, raised in (([], RuntimeError), ([Limit("`ulimit -v`", 1, 0, "")], OutOfMemoryError)):
        monkeypatch.setattr(memory, "shell_limits", found.copy)
        with pytest.raises(raised), plain_memory_errors():
            raise RuntimeError("can't start new thread")


def test_a_ulimit_too_low_for_the_libraries_gets_one_line():
    done = subprocess.run(
        [sys.executable, "-m", "genewinnow", "check"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (300_000_000, 300_000_000)),
        capture_output=True,
        text=True,
    )
    assert done.stderr.endswith("`ulimit -v` allows 300 MB. Raise that limit.\n")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
