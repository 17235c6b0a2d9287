"""What `genewinnow run` shows. A small workflow stands in for ours where only the display is at stake."""

import os
import pty
import re
import signal
import subprocess
import sys
import termios
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genewinnow.cli import main
from genewinnow.cli.display.follower import Follower
from genewinnow.cli.display.messages import FailedJob, Failures
from genewinnow.cli.display.screen import Lines, fitted
from genewinnow.cli.display.stages import STAGE_OF, Timetable
from genewinnow.pipeline.snakemake_internals import Rule
from support.workflow import CHECKOUT

SNAKEFILE = """
from genewinnow.pipeline.snakemake_internals import Invocation

Invocation(workflow)
config["outdir"] = "out"

def trials(wildcards):
    checkpoints.plan_permutations.get()
    return ["out/1", "out/2"]

rule write_report:
    input: trials
    output: "out/report.html", "out/summary.txt"
    shell: "echo 'genewinnow WARNING in write_report: Few events.' >&2; "
           "echo 'A signal. Few events.' | tee {output} >/dev/null"
checkpoint plan_permutations:
    output: "out/plan"
    shell: "echo chatter >&2; touch {output}"
rule permute:
    output: "out/{number,[12]}"
    log: "out/{number}.log"
    shell: config.get("job", "touch {output}")
"""
# As a job on a cluster, whose words reach nobody but its log.
LOGGING = "echo '2030-01-01 12:00:00 %s' >{log}; "
RUN = [sys.executable, "-m", "genewinnow", "run", "--snakefile=Snakefile", "--cores=2", "--scheduler=greedy"]
SHOWN = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def with_job(job="touch {output}"):
        (tmp_path / "Snakefile").write_text(f"config['job'] = {job!r}\n{SNAKEFILE}")
        return RUN

    return with_job


@pytest.mark.workflow
def test_it_is_a_line_a_stage_and_ends_with_the_summary_even_with_nothing_to_do(command, tmp_path):
    words = command(LOGGING % "WARNING Odd chips." + "touch {output}")
    first = subprocess.run(words, capture_output=True, text=True, check=True)
    assert re.sub(r"\[\d+:\d\d\] |, .* left", "", first.stderr).splitlines() == [
        "genewinnow WARNING in permute: Odd chips.",
        "Permuting the outcomes: done",
        "Writing the results: done",
    ]
    ending = "\nA signal. Few events.\n\nReport: out/report.html\n"
    assert first.stdout == ending
    (log,) = tmp_path.glob(".snakemake/log/*")
    assert all(words in log.read_text() for words in ("chatter", "rule permute", "4 of 4 steps"))
    assert subprocess.run(words, **SHOWN).stdout == "Nothing to do: the results are up to date.\n" + ending


@pytest.mark.workflow
def test_a_dry_run_is_snakemakes_own(command):
    assert "Job stats" in subprocess.run([*command(), "-n"], check=True, **SHOWN).stdout


def test_verbose_is_plain_snakemake_without_its_debugging(monkeypatch):
    monkeypatch.setattr(os, "execv", lambda _, words: started.extend(words))
    started = []
    main(["run", "--verbose", "qc"])
    assert (started[3], started[5:]) == ("snakemake", ["qc"])


@pytest.mark.workflow
def test_jobs_that_fail_alike_show_their_cause_once_and_alone(command):
    done = subprocess.run(
        command(LOGGING % "ERROR Fold {wildcards.number} is empty. Use fewer." + "false"), **SHOWN
    )
    assert done.returncode == 1
    assert re.fullmatch(r"genewinnow ERROR in permute: Fold [12] is empty. Use fewer.\n", done.stdout)


@pytest.mark.workflow
def test_a_narrow_terminal_shows_the_bar_while_a_second_run_is_refused_and_then_ctrl_c(command, tmp_path):
    words, shown = command("sleep 60"), b""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 36))
    options = {"env": os.environ | {"TERM": "xterm", "PYTHONUTF8": "1"}, "start_new_session": True}
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(words, stdout=theirs, stderr=theirs, **options) as run:
        os.close(theirs)
        try:
            while b"1/3" not in shown:
                shown += os.read(ours, 4096)
            second = subprocess.run(words, **SHOWN)
        finally:
            os.killpg(run.pid, signal.SIGINT)
        with suppress(OSError):  # the terminal's end
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    assert second.returncode == 1
    assert re.fullmatch(r"genewinnow ERROR: Another run is using this folder.*--unlock`.\n", second.stdout)
    assert run.returncode == 130
    text = re.sub(r"\x1b\[[\d;?]*\w", "", shown.decode())
    assert re.search(r"▸ Permuting the outcomes +1/3.*━.* left", text, re.S)
    assert max(map(len, text.splitlines())) <= 36
    assert " ".join(text.split()).endswith("Interrupted. The same command carries on from here.")
    assert not any(tmp_path.glob(".snakemake/locks/*"))


BUG = """ERROR This is a bug in genewinnow; please report it.
Traceback (most recent call last):
  File "job.py", line 3, in _run
    scores[name]
    ~~~~~~^^^^^^
KeyError: 'age'
"""


@pytest.mark.parametrize(
    ("logged", "status", "expected"),
    [
        (
            BUG,
            "",
            "This is a bug in genewinnow; please report it.\nKeyError: 'age'\nThe traceback is in own.log",
        ),
        (
            "INFO Reading",
            "TIMEOUT. For further error details see",
            "TIMEOUT.\nThe job was killed.*\nSee own.log",
        ),
        (None, "", "qsub: no such queue"),
    ],
)
def test_a_failure_with_no_remedy_of_its_own_is_short(logged, status, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if logged:
        (tmp_path / "own.log").write_text(f"2030-01-01 12:00:00 {logged}")
    failures = Failures(
        {7: FailedJob("models", [tmp_path / "own.log"], status)}, last_words="qsub: no such queue"
    )
    failures.note_snakemakes("RuleException:\nCalledProcessError in file ...")
    (cause,) = failures.causes(None)
    assert re.fullmatch(f"genewinnow ERROR in models: {expected}", str(cause))


def test_a_long_jobs_own_meter_counts_in_the_time_left(tmp_path):
    class Screen(Lines):
        def show(self, status):
            self.status = status

    follower = Follower(screen := Screen(sys.stderr), tmp_path)
    follower.timetable.plan({Rule("download_series", "cohort.smk", False): 1})
    follower.take_text("\rFetching:  40%|####      | 100/250 [40:00<1:00:00, 24.00s/ chips]")
    follower.show()
    assert screen.status.note == "Fetching: 100 of 250"
    assert screen.status.left == pytest.approx(3600, abs=60)


def test_users_text_cannot_steer_the_terminal(tmp_path):
    with (tmp_path / "file").open("w") as stream:
        assert fitted("TP53\x1b[2J\r", stream) == "TP53?[2J?"


def test_every_rule_has_a_stage_and_every_name_in_a_stage_exists():
    rules = {
        file.name: re.findall(r"^ *(?:rule|checkpoint) (\w+):", file.read_text(), re.M)
        for file in (CHECKOUT / "rules").glob("*.smk")
    }
    assert {file for file, names in rules.items() if names} <= set(STAGE_OF)
    assert set(STAGE_OF) <= set(rules).union(*rules.values())


PERMUTE = Rule("permute", "cross_validation.smk", False)
PLAN = Rule("plan_permutations", "cross_validation.smk", True)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(1, 8), st.integers(2, 9), st.integers(1, 1000))
def test_the_time_left_of_equal_jobs_is_exact_once_one_is_timed(cores, waves, seconds):
    table = Timetable(cores)
    table.plan({PERMUTE: cores * waves})
    assert not table.is_sure
    for wave in range(waves - 1):
        for job in range(cores):
            table.start(job, "permute", 1, wave * seconds)
        for job in range(cores):
            table.finish(job, (wave + 1) * seconds)
        assert table.is_sure
        assert table.seconds_left((wave + 1) * seconds) == pytest.approx((waves - wave - 1) * seconds)


def test_a_stage_is_open_and_the_time_a_lower_bound_until_its_checkpoints_jobs_are_known():
    table = Timetable()
    table.plan({PERMUTE: 1, PLAN: 1})
    for job, rule in enumerate(["permute", "plan_permutations"]):
        table.start(job, rule, 1, 0)
        table.finish(job, 10)
    assert not table.stages()[0].is_done
    assert not table.is_sure
    table.plan({PERMUTE: 4})
    assert table.stages() == [("Permuting the outcomes", 2, 0, 6, False)]
    assert table.seconds_left(20) == 40
    table.start(2, "permute", 1, 20)
    assert table.seconds_left(500) > 30  # a job that overruns is not taken for finished
