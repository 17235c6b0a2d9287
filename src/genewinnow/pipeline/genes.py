"""The user's files that the rules of rules/genes.smk read. Imports stay light."""

from pathlib import Path

from genewinnow.config.settings import Settings
from genewinnow.data.sources.own_files import existing, gene_set_file, given_file
from genewinnow.pipeline.resources import plain_errors


def list_files(settings: Settings) -> list[Path]:
    lists = settings.evaluate.lists.items()
    with plain_errors():
        return sorted({given_file(name, own) for name, own in lists if isinstance(own, str)})


def set_files(settings: Settings) -> list[Path]:
    given = settings.evaluate.gene_sets
    with plain_errors():
        return [gene_set_file(given, "evaluate.gene_sets")] if isinstance(given, str) else []


def prior_files(settings: Settings) -> list[Path]:
    with plain_errors():
        return [existing(settings.prior.table, "prior.table")] if settings.prior.table else []
