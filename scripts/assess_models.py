from pathlib import Path

from genewinnow.pipeline.inputs import Table
from genewinnow.pipeline.job import job
from genewinnow.pipeline.outdated import remove_outdated
from genewinnow.pipeline.results import SoFar
from genewinnow.pipeline.setups import FinalFold
from genewinnow.validation.judge import judge
from genewinnow.validation.run import FoldFiles, FoldResult
from genewinnow.validation.scores import ScoreFiles, Scores


@job
def assess_models(
    run: SoFar,
    final: FinalFold,
    baselines: ScoreFiles,
    variants: Table,
    tested: list[Path],
    permuted: list[Table],
) -> None:
    result, width = run.result, len(FoldFiles._fields)
    folds = [FoldResult.open(FoldFiles(*tested[at : at + width])) for at in range(0, len(tested), width)]
    scores = Scores.by(final.data, result.ordered_models).joined(Scores.open(baselines))
    judge(result, final.data, scores, variants, folds, permuted)
    result.write_parts(run.outdir)
    remove_outdated(run.settings)
