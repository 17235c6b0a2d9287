"""Writes to the user: on a terminal a block that is drawn anew, and elsewhere a line a stage."""

import os
import re
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, TextIO

from genewinnow.cli.display.stages import Stage
from genewinnow.wording import counted, duration

WIDEST = 100
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # a gene's name must not steer the terminal
TOGETHER = re.compile(r"\([^()]{1,30}\)| [*/] |(?<= )[-+] | \[")  # an interval, a term, a gene and its probe
GLUE = "\0"


class Status(NamedTuple):
    stages: Sequence[Stage]
    elapsed: float
    left: float | None
    is_sure: bool
    note: str

    @property
    def time_left(self) -> str:
        if self.left is None:
            return ""
        return f"about {duration(self.left)} left" if self.is_sure else f"{duration(self.left)} or more left"


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") not in ("dumb", "unknown")


def fitted(text: str, stream: TextIO) -> str:
    """For a terminal, broken between words, so that paths and numbers stay whole."""
    text = CONTROL.sub("?", text)
    if not is_terminal(stream):
        return text
    width = min(_size(stream).columns, WIDEST)
    wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    lines = []
    for line in text.split("\n"):
        wrapper.subsequent_indent = "  " * line.startswith(("  ", "- "))
        glued = TOGETHER.sub(lambda found: found[0].replace(" ", GLUE), line) if width >= 60 else line
        lines.append(wrapper.fill(glued).replace(GLUE, " "))
    return "\n".join(lines)


def write(text: str, stream: TextIO) -> None:
    with suppress(OSError):  # a reader that has gone, such as `head`, must not stop the run
        os.write(stream.fileno(), f"{fitted(text, stream)}\n".encode(stream.encoding, "replace"))


class Lines:
    def __init__(self, stream: TextIO) -> None:
        self.stream, self.done = stream, set[str]()

    def say(self, text: str) -> None:
        write(text, self.stream)

    def show(self, status: Status) -> None:
        for stage in status.stages:
            if stage.is_done and stage.name not in self.done:
                self.done.add(stage.name)
                left = f", {status.time_left}" if status.left else ""
                self.say(f"[{_clock(status.elapsed)}] {stage.name}: done{left}")

    def close(self, keep: bool) -> None:
        """Its lines stay in any case."""


class Block:
    def __init__(self, stream: TextIO, in_colour: bool) -> None:
        from rich.console import Console
        from rich.live import Live

        self.stream, self.share = stream, 0.0
        self.console = Console(file=stream, no_color=None if in_colour else True, force_terminal=True)
        self.live = Live(
            console=self.console, auto_refresh=False, redirect_stdout=False, redirect_stderr=False
        )

    def say(self, text: str) -> None:
        with suppress(OSError):
            self.console.out(fitted(text, self.stream), highlight=False)

    def show(self, status: Status) -> None:
        from rich.console import Group
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        columns, rows = _size(self.stream)
        width = max(columns - len("^C "), 1)  # whose echo must not start a line, or one would be left behind
        self.console.size = width, rows
        tick, arrow = "+>" if self.console.options.ascii_only else "✓▸"
        stages = Table.grid(padding=(0, 1))
        stages.add_column(width=1)
        stages.add_column(no_wrap=True, overflow="crop", max_width=max(width - 9, 4))
        stages.add_column(no_wrap=True, overflow="crop", justify="right")
        for stage in status.stages:
            mark = tick if stage.is_done else arrow if stage.running else ""
            style = {tick: "green", arrow: "bold"}.get(mark, "dim")
            count = f"{stage.finished}/{stage.jobs}{'+' if stage.may_grow else ' '}"
            stages.add_row(mark, stage.name, count, style=style)

        is_over = bool(status.stages) and all(stage.is_done for stage in status.stages)
        share = 1 if is_over else status.elapsed / (status.elapsed + status.left) if status.left else 0
        # It goes back where work was added, but not with each wobble of the estimate.
        self.share = self.share if self.share - 0.1 < share < self.share else share
        jobs = counted(sum(stage.jobs for stage in status.stages), "job")
        words = jobs if is_over else status.time_left
        times = Text(f"{_clock(status.elapsed)}{', ' * bool(words)}{words}", no_wrap=True, overflow="crop")
        bar = Table.grid(padding=(0, 1))
        meter = ProgressBar(1, self.share, min(width - 28, 40) if width >= 40 else width)
        for row in [(meter, times)] if width >= 40 else [(meter,), (times,)]:
            bar.add_row(*row)
        note = [Text(CONTROL.sub("?", status.note))] * bool(status.note)
        with suppress(OSError):
            if not self.live.is_started:
                self.live.start()
                self.console.show_cursor()  # or a killed run would leave the terminal without one
            self.live.update(Group(stages, bar, *note), refresh=True)

    def close(self, keep: bool) -> None:
        self.live.transient = not keep
        with suppress(OSError):
            self.live.stop()


def _size(stream: TextIO) -> os.terminal_size:
    with suppress(OSError):
        if all(size := os.get_terminal_size(stream.fileno())):
            return size
    return os.terminal_size((80, 24))


def _clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
