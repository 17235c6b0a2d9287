"""The predictions that the evidence rests on, for the jobs that assess them and draw them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from genewinnow.evaluate.evidence import Evidence
from genewinnow.evaluate.scores import ScoreFiles, Scores
from genewinnow.pipeline.jobs.final_fold import FinalFold
from genewinnow.pipeline.jobs.inputs import Json, Table
from genewinnow.search.model_file import load_signature
from genewinnow.search.signature import Signature


@dataclass
class Judged:
    final: FinalFold
    models: list[Path]
    inner_scores: Table
    baselines: ScoreFiles
    described: Json
    out_of_fold: Table | None
    permutation_test: Table | None
    headline: str
    horizons: list[float]

    @cached_property
    def signatures(self) -> dict[str, Signature]:
        """The headline model comes first."""
        files = sorted(self.models, key=lambda file: file.stem != self.headline)
        return {file.stem: load_signature(file) for file in files}

    @cached_property
    def ours(self) -> Scores:
        inner = self.inner_scores[self.headline].to_numpy()
        return self.final.prepared.scores(self.signatures, self.headline, inner)

    @property
    def titles(self) -> dict[str, str]:
        """Of all baselines, even one whose place a given model takes."""
        return {row["model"]: row["title"] for row in self.described["baselines"]}

    @cached_property
    def evidence(self) -> Evidence:
        final, test = self.final, self.permutation_test
        return Evidence(
            final.split,
            self.ours.joined(Scores.open(self.baselines)).predictions(self.horizons),
            self.out_of_fold,
            {name: title for name, title in self.titles.items() if name not in self.signatures},
            final.prepared.encoded[0],
            self.headline,
            self.horizons,
            final.seed,
            {} if test is None else dict(test[["metric", "p"]].to_numpy()),
        )
