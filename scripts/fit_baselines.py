from pathlib import Path

from genewinnow.data.subgroups import levels_of
from genewinnow.formats.output import write_json, write_tsv
from genewinnow.pipeline.job import job
from genewinnow.pipeline.setups import FinalFold
from genewinnow.progress import log
from genewinnow.validation.baselines import baseline_scores
from genewinnow.validation.scores import ScoreFiles


@job
def fit_baselines(
    final: FinalFold, size: int, subgroups: list[str], scores: ScoreFiles, covariates: Path, summary: Path
) -> None:
    levels_of(final.setup.cohort, subgroups)
    found, described = baseline_scores(final.data, size)
    for note in described["notes"]:
        log.info("%s", note)
    found.save(scores)
    write_tsv(final.data.encoded.reset_index(), covariates)
    write_json(described, summary)
