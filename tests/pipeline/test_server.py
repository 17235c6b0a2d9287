import subprocess
import sys

import pytest

BEFORE = """
import os, sys
from genewinnow.pipeline.server import start_early
start_early()
os.execv(sys.executable, [sys.executable, "-c", sys.argv[1]])
"""
AFTER = """
import psutil, subprocess, sys
from genewinnow.pipeline.server import start_server
subprocess.run(["bash", "-c", f"{start_server()} {sys.executable} ./.snakemake/scripts/job.py"], check=True)
print(*(child.pid for child in psutil.Process().children()))
"""


@pytest.mark.workflow
def test_a_server_that_was_started_early_serves_the_next_program_and_ends_with_it(tmp_path):
    (scripts := tmp_path / ".snakemake/scripts").mkdir(parents=True)
    (scripts / "job.py").write_text("import os; print(os.getppid())")
    # The server holds the pipe of errors, so this returns only once it has ended.
    said = subprocess.check_output(
        [sys.executable, "-c", BEFORE, AFTER], cwd=tmp_path, stderr=subprocess.PIPE
    )
    parent, only_child = map(int, said.split())
    assert parent == only_child
