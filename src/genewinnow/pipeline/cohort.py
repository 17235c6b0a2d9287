"""What the rules need to know about a cohort's settings. Imports stay light."""

from pathlib import Path

from genewinnow import simulate
from genewinnow.config.cohort import Columns, Source
from genewinnow.config.settings import Settings
from genewinnow.data.sources.own_files import cohort_files, needs_downloads, study_files
from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.pipeline.resources import plain_errors


def cache_of(settings: Settings) -> Path:
    return Path(settings.outdir, "simulated/cache") if settings.simulated else Path(settings.cache)


def for_reading(source: Source) -> Source:
    """Without the keys that name probes, which change no sample."""
    return source.model_copy(update={"layouts": {}, "annotation": None})


def source_of(settings: Settings) -> Source:
    """The section `cohort` as its readers use it: a simulated cohort is a series in a mirror folder."""
    source = for_reading(settings.cohort)
    if not settings.simulated:
        return source
    columns, mirror = (
        Columns(**simulate.COLUMNS | source.columns.named),
        str(Path(settings.outdir, "simulated/geo")),
    )
    return source.model_copy(
        update={"simulate": None, "geo": simulate.ACCESSION, "mirror": mirror, "columns": columns}
    )


def with_mirror(source: Source, settings: Settings) -> Source:
    """Another cohort's mirror defaults to that of the section `cohort`."""
    is_own = "mirror" in source.model_fields_set
    return source if is_own else source.model_copy(update={"mirror": settings.cohort.mirror})


def studies_of(settings: Settings) -> dict[str, Source]:
    return {name: with_mirror(source, settings) for name, source in settings.cohorts.items()}


def has_downloads(settings: Settings) -> bool:
    return bool(source_of(settings).geo) or any(map(needs_downloads, settings.cohorts.values()))


def own_files(settings: Settings) -> list[Path]:
    files = [] if settings.cohorts else cohort_files(settings.cohort)
    for name, source in settings.cohorts.items():
        with errors_about(f"In cohorts.{name}"):
            files += study_files(source)
    return files


def checked_files(settings: Settings) -> list[Path]:
    with plain_errors():
        return own_files(settings)


def require_outcome(settings: Settings) -> list[Path]:
    """An input function's check: it adds no file."""
    with plain_errors():
        settings.sources[0].require_one()
        if not settings.has_outcome:
            raise GenewinnowError(
                "This target needs an outcome. Set cohort.columns.time and cohort.columns.event, or "
                "cohort.columns.label for two classes. The targets qc and la need none."
            )
    return []
