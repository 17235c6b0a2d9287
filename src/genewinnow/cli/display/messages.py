"""Finds the warnings and the cause of a failure in all that Snakemake and the jobs write."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

# As pipeline/job.py begins a message, on the terminal and in a log.
BEGINNING = re.compile(
    r"(?:genewinnow (WARNING|ERROR)(?: in (\w+))?:|^genewinnow:|^\d{4}-\d\d-\d\d [\d:]{8} ([A-Z]+)) ",
    re.MULTILINE,
)
METER = re.compile(r"\r([^\r\n|]+): +\d+%\|[^|]*\| (\d+)/(\d+) \[[\d:]+<([\d:]+),[^\r\n\]]*\]")  # tqdm's
TRACEBACK = "Traceback (most recent call last):"
# Snakemake's errors that a user is likely to meet, with our remedies.
REWORDED = {
    r"^LockException": "Another run is using this folder. Wait for it to end; or, if none is running on any "
    "machine, remove its lock with `genewinnow run --unlock`.",
    r"No rule to produce (.*) \(if you use": r"There is no target \1. `genewinnow run --help` lists them.",
    r"Config file is not valid": "The config is not valid YAML. `genewinnow check FILE` says where.",
}
KILLED = "The job was killed, perhaps at a limit. Give it more mem_mb or runtime, or use fewer --cores."
# What Snakemake says of every failed job.
NO_NEWS = re.compile(
    r"CalledProcessError|Exiting because a job|At least one job did not|For further error details see"
)
EXCEPTION_NAME = re.compile(r"\A(?:\w*(?:Error|Exception)\b(?: in [^\n]*)?:\s+)+")
FRAME = re.compile(r'^ +File ".*', re.MULTILINE)


class Message(NamedTuple):
    level: str
    rule: str | None
    text: str

    def __str__(self) -> str:
        return f"genewinnow {self.level}{f' in {self.rule}' * bool(self.rule)}: {self.text}"


class FailedJob(NamedTuple):
    rule: str
    logs: Sequence[Path]  # its own, and then the cluster's
    status: str  # the cluster's word on it


def messages_in(text: str) -> Iterator[Message]:
    parts = BEGINNING.split(text)[1:]
    for level, rule, logged_level, body in zip(*[iter(parts)] * 4, strict=True):
        yield Message(level or logged_level or "WARNING", rule, body.split("\r")[0].strip())


def logged(logs: Sequence[Path], level: str) -> list[str]:
    """A job on a cluster reaches us through its log alone."""
    with suppress(OSError, IndexError):
        text = logs[0].read_text(encoding="utf-8", errors="replace")
        return [message.text for message in messages_in(text) if message.level == level]
    return []


@dataclass
class Failures:
    jobs: dict[int, FailedJob] = field(default_factory=dict)  # but not one that is tried again
    ours: list[Message] = field(default_factory=list)  # the errors on the standard error stream
    snakemakes: list[str] = field(default_factory=list)
    last_words: str = ""  # the last line of any other program

    def note_snakemakes(self, text: str) -> None:
        known = [
            found.expand(ours) for theirs, ours in REWORDED.items() if (found := re.search(theirs, text))
        ]
        if known:
            self.ours.append(Message("ERROR", None, known[0]))
        elif not NO_NEWS.search(text):
            self.snakemakes.append(text)

    def causes(self, full_log: Path | None) -> list[Message]:
        """Each once, though jobs that fail alike differ in their numbers."""
        found = [cause for job in self.jobs.values() if (cause := self.cause_of(job))]
        found += [message for message in self.ours if not message.rule]
        found = found or [self._unexplained(full_log)]
        return list({re.sub(r"\d+", "", cause.text): cause for cause in reversed(found)}.values())[::-1]

    def cause_of(self, job: FailedJob) -> Message | None:
        # A full disk takes no log.
        texts = logged(job.logs, "ERROR") or [own.text for own in self.ours if own.rule == job.rule]
        if not texts:
            return None
        text, is_bug, trace = texts[-1].partition(TRACEBACK)
        where = f"{_raised(trace)}\nThe traceback is in {short(job.logs[0])}" if is_bug else ""
        return Message("ERROR", job.rule, text + where)

    def _unexplained(self, full_log: Path | None) -> Message:
        job = next(iter(self.jobs.values()), None)
        lines = [_raised(self.snakemakes[0])] if self.snakemakes else []
        if job:
            has_begun = any(map(_is_written, job.logs[:1]))
            status = NO_NEWS.split(job.status)[0].strip()
            lines += filter(None, [status, KILLED if has_begun else self.last_words])
        lines = lines or [KILLED if job else "The run stopped before its end. The same command carries on."]
        if job or any(FRAME.search(text) for text in self.snakemakes[:1]):
            logs = [log for log in (*(job.logs if job else ()), full_log) if log and _is_written(log)]
            lines += [f"See {' and '.join(map(short, logs))}"] * bool(logs)
        return Message("ERROR", job.rule if job else None, "\n".join(lines))


def short(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _is_written(log: Path) -> bool:
    return log.is_file() and log.stat().st_size > 0


def _raised(text: str) -> str:
    """An exception's own words, from Python's traceback or from Snakemake's account of it."""
    if TRACEBACK in text or FRAME.match(text.lstrip("\n")):
        after = re.split(r'^ +File ".*\n+(?: .*\n+)*', text, flags=re.MULTILINE)[-1]
        return after.strip().split("\n")[0]
    return EXCEPTION_NAME.sub("", FRAME.sub("", text).strip())
