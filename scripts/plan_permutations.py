from pathlib import Path

from genewinnow.config.rounds import Round
from genewinnow.formats.output import read_json, write_json
from genewinnow.model.file import load_model
from genewinnow.pipeline.inputs import Table
from genewinnow.pipeline.job import job
from genewinnow.pipeline.outdated import remove_later_rounds
from genewinnow.pipeline.setups import FinalFold
from genewinnow.validation.permutation import first_round, next_round


@job
def plan_permutations(
    final: FinalFold,
    earlier: list[Path],
    trials: Table | None,
    committee: Path,
    wanted: int | None,
    plan: Path,
) -> None:
    if trials is None:
        found = first_round(final.data, load_model(committee).details["terms"], wanted)
    else:
        found = next_round([Round(**read_json(file)) for file in earlier], trials, wanted)
    if not found.blocks or wanted:
        remove_later_rounds(plan)
    write_json(found.model_dump(), plan)
