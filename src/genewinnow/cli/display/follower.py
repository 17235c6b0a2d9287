"""Follows a run by Snakemake's events and by what its jobs write, and shows it."""

import logging
import threading
import time
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent

from genewinnow.cli.display.messages import METER, FailedJob, Failures, Message, logged, messages_in
from genewinnow.cli.display.screen import Block, Lines, Status
from genewinnow.cli.display.stages import LAST, Timetable, stage_of

METER_LASTS = 30  # seconds; a long job writes its meter twice as often


class Follower:
    def __init__(self, screen: Block | Lines, folder: Path) -> None:
        self.screen, self.folder, self.started = screen, folder, time.time()
        self.timetable, self.failures, self.lock = Timetable(), Failures(), threading.RLock()
        self.logs: dict[int, list[Path]] = {}
        self.warned: set[str] = set()
        self.held: list[Message] = []  # the last stage's warnings, most of which the summary repeats
        self.meter, self.meter_until, self.meter_ends = "", 0.0, 0.0
        self.submits = self.is_stopping = False

    def take_event(self, record: logging.LogRecord) -> None:
        told, table = vars(record), self.timetable
        with self.lock:
            match told.get("event"):
                case LogEvent.RESOURCES_INFO:
                    self.submits |= "nodes" in told
                    table.cores = told.get("nodes") or told.get("cores") or table.cores
                case LogEvent.JOB_STARTED:
                    table.plan(told["unfinished"])
                case LogEvent.JOB_INFO:
                    job, threads = told["jobid"], 1 if self.submits else told["threads"]
                    table.start(job, told["rule_name"], threads, record.created)
                    self.logs[job] = [self.folder / log for log in told["log"]]
                    self.failures.jobs.pop(job, None)
                case LogEvent.JOB_FINISHED:
                    self._warn_of(told["job_id"])
                    table.finish(told["job_id"], record.created)
                case LogEvent.JOB_ERROR | LogEvent.GROUP_ERROR:
                    for failed in told.get("job_error_info", [told]):
                        self._fail(failed)
                case _ if record.levelno >= logging.ERROR:
                    self.failures.note_snakemakes(record.getMessage())
                case _ if record.levelno >= logging.WARNING:
                    self._warn(Message("WARNING", None, record.getMessage().strip()))

    def take_text(self, text: str) -> None:
        """Of the standard error stream, which the jobs share."""
        with self.lock:
            for what, done, total, left in METER.findall(text):
                seconds = sum(int(part) * 60**place for place, part in enumerate(left.split(":")[::-1]))
                self.meter, self.meter_ends = f"{what}: {done} of {total}", time.time() + seconds
                self.meter_until = min(self.meter_ends, time.time() + METER_LASTS)
            messages = list(messages_in(text))
            for message in messages:
                self.failures.ours.append(message) if message.level == "ERROR" else self._warn(message)
            if not messages and "\r" not in text and text.strip():
                self.failures.last_words = text.strip().splitlines()[-1]

    def show(self) -> None:
        with self.lock:
            table, now = self.timetable, time.time()
            left, note = table.seconds_left(now), ""
            if now < self.meter_until:
                left, note = max(left or 0, self.meter_ends - now), self.meter
            if self.is_stopping:
                left, note = None, "Stopping the jobs."
            elif failed := next(iter(self.failures.jobs.values()), None):
                cause = self.failures.cause_of(failed) or f"A job of {failed.rule} has failed."
                left, note = None, f"{cause}\nWaiting for the other jobs. Ctrl-C stops them."
            elif not table.rules:
                left, note = None, "Planning the jobs."
            self.screen.show(Status(table.stages(), now - self.started, left, table.is_sure, note))

    def close(self, succeeded: bool, summary: str) -> None:
        if has_worked := succeeded and bool(self.timetable.rules):
            self.timetable.plan({})
            self.meter_until = 0
            self.show()
        self.screen.close(keep=has_worked)
        for message in self.held:
            if message.text not in summary:
                self.screen.say(str(message))

    def _fail(self, told: dict[str, Any]) -> None:
        self._warn_of(job := told["jobid"])
        self.timetable.running.pop(job, None)
        logs = [self.folder / log for log in told["log"]]
        self.failures.jobs[job] = FailedJob(told["rule_name"], logs, told["rule_msg"] or "")

    def _warn_of(self, job: int) -> None:
        if running := self.timetable.running.get(job):
            for text in logged(self.logs[job], "WARNING"):
                self._warn(Message("WARNING", running.rule, text))

    def _warn(self, message: Message) -> None:
        if message.text not in self.warned:
            self.warned.add(message.text)
            rule = self.timetable.rules.get(message.rule or "")
            is_late = rule and stage_of(rule) == LAST
            self.held.append(message) if is_late else self.screen.say(str(message))
