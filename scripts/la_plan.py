from genewinnow.association.blocks import PlanFiles
from genewinnow.association.plan import estimate, write_plan
from genewinnow.config.association import Scan
from genewinnow.pipeline.inputs import Json, Table
from genewinnow.pipeline.job import job
from genewinnow.pipeline.scanned import Scanned


@job
def la_plan(
    data: Scanned,
    usage: Table | None,
    kept: Table | None,
    model: Json,
    settings: Scan,
    winnowed_limit: int,
    max_triplets: int,
    triplets_per_job: int,
    work: PlanFiles,
) -> None:
    named = {"model": model["inputs"]} if model else {}
    if usage is not None and kept is not None:
        named["winnowed"] = [*usage["feature"][usage["kept"] == 1][:winnowed_limit], *kept["feature"]]
    source = data.open()
    write_plan(source, *estimate(settings, source, named, max_triplets), triplets_per_job, work)
