"""The logger plugin, which takes the place of Snakemake's terminal output but not of its log file."""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from snakemake.logging import logger
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent, logger_plugin_module_prefix
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from genewinnow.pipeline.snakemake_internals import Invocation

NAME = "genewinnow"


class LogHandler(LogHandlerBase):
    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False
    receiver: ClassVar[Callable[[logging.LogRecord], None]]
    full_log: ClassVar[Path | None] = None

    def emit(self, record: logging.LogRecord) -> None:
        LogHandler.receiver(record)


def register(receiver: Callable[[logging.LogRecord], None]) -> None:
    """By hand: Snakemake's own search misses an editable install, and would load it in every other run."""
    LogHandler.receiver = receiver
    LoggerPluginRegistry().register_plugin(logger_plugin_module_prefix + NAME, sys.modules[__name__])
    logger.addFilter(_in_step_with_the_scheduler)


def _in_step_with_the_scheduler(record: logging.LogRecord) -> bool:
    """A filter runs in the scheduler's thread, unlike a handler, so the plan and the jobs hold still."""
    if (event := getattr(record, "event", None)) == LogEvent.JOB_STARTED:
        record.unfinished = Invocation.latest.unfinished()
    for log in vars(record)["log"] if event == LogEvent.JOB_INFO else ():
        with suppress(OSError):  # if a cluster never starts the job, an earlier log would pass for its own
            Path(log).unlink()
    for handler in logger.handlers:
        if isinstance(handler, logging.FileHandler):
            LogHandler.full_log = Path(handler.baseFilename)
    return True
