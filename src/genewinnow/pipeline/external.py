"""What the rules of rules/external.smk need to know. Imports stay light."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from genewinnow.config.cohort import Source
from genewinnow.config.evaluate import External
from genewinnow.config.settings import Settings
from genewinnow.data.sources.own_files import needs_downloads, study_files
from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.pipeline.cohort import with_mirror
from genewinnow.pipeline.resources import plain_errors


def about_external(name: str) -> AbstractContextManager[None]:
    """The cohort's readers speak of the settings under `cohort`; this says which cohort they mean."""
    return errors_about(f"In evaluate.external.{name}")


@dataclass(frozen=True)
class ExternalJobs:
    """Input functions and parameters, by the wildcard `external`."""

    settings: Settings

    def folder(self, name: str) -> Path:
        return Path(self.settings.outdir, "external", name)

    def source(self, wildcards: Any) -> Source:
        given = self.settings.evaluate.external[wildcards.external].cohort
        with plain_errors(), about_external(wildcards.external):
            if given.simulate:
                raise GenewinnowError(
                    "It cannot be simulated. Set cohort.geo, cohort.chips or cohort.matrix."
                )
            if not given.has_outcome:
                raise GenewinnowError(
                    "Set cohort.columns.time and cohort.columns.event, or cohort.columns.label. To score "
                    "patients whose outcome is unknown, use `genewinnow predict`."
                )
        return with_mirror(given, self.settings)

    def rules(self, wildcards: Any) -> External:
        return self.settings.evaluate.external[wildcards.external].model_copy(
            update={"cohort": self.source(wildcards)}
        )

    def own_files(self, wildcards: Any) -> list[Path]:
        source = self.source(wildcards)
        with plain_errors(), about_external(wildcards.external):
            return study_files(source)

    def downloads(self, wildcards: Any) -> Path | list[Path]:
        return (
            self.folder(wildcards.external) / "downloads.json"
            if needs_downloads(self.source(wildcards))
            else []
        )
