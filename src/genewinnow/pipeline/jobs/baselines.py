import logging
from pathlib import Path

from genewinnow.evaluate.scores import ScoreFiles
from genewinnow.formats.output import write_json, write_tsv
from genewinnow.pipeline.jobs.final_fold import FinalFold
from genewinnow.progress import log


def fit_baselines(final: FinalFold, size: int, scores: ScoreFiles, covariates: Path, summary: Path) -> None:
    encoded, notes = final.prepared.encoded
    for note in notes:
        log.log(logging.WARNING if "is left out" in note else logging.INFO, "%s", note)
    found, baselines = final.prepared.baselines(size)
    described = [dict(zip(baseline._fields[:4], baseline, strict=False)) for baseline in baselines]
    found.save(scores)
    write_tsv(encoded.reset_index(), covariates)
    write_json({"baselines": described, "covariates": list(encoded), "notes": notes}, summary)
