from pathlib import Path

from genewinnow.formats.output import scratch_beside
from genewinnow.pipeline.external import about_external
from genewinnow.pipeline.inputs import Hgnc, Table
from genewinnow.pipeline.job import job
from genewinnow.pipeline.results import SoFar
from genewinnow.pipeline.setups import FinalFold
from genewinnow.prepare.preparer import PreparerFiles, Work
from genewinnow.report.figures.catalogue import drawings
from genewinnow.training.train import Trained
from genewinnow.validation.external import Outsiders, validate


@job
def evaluate_external(
    external: str,
    run: SoFar,
    final: FinalFold,
    folder: Path,
    preparer: PreparerFiles,
    inner_scores: Table,
    genes: Table,
    table: Hgnc,
    recalibrated: Path,
) -> None:
    result, inner = run.result, {name: own.to_numpy() for name, own in inner_scores.items()}
    trained = Trained(final.data_with(preparer), result.ordered_models, inner, [], {})
    with about_external(external), scratch_beside(folder) as scratch:
        found = validate(
            external,
            Outsiders.open(folder, genes, table),
            trained,
            run.settings,
            Work(scratch, final.threads),
        )
    result.external = {external: found}
    recalibrated.mkdir(exist_ok=True)  # a cohort with too few events leaves it empty
    result.write_parts(run.outdir)
    for drawing in drawings(result).values():
        drawing.save(run.outdir, run.settings.simulated)
