from dataclasses import replace
from pathlib import Path

import pandas as pd

from genewinnow import __version__
from genewinnow.backends import Cpu
from genewinnow.config.search import Gp, ModelRules
from genewinnow.data.files import MatrixFiles
from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.jobs.inputs import read_tables
from genewinnow.prepare.kinds import load_preparer
from genewinnow.prepare.preparer import PreparerFiles
from genewinnow.search.calibration import out_of_fold_scores, with_curves
from genewinnow.search.model_file import save_signature
from genewinnow.search.pairs import interacting_pairs
from genewinnow.search.search import build_signatures
from genewinnow.search.training import Training


def models(
    training: MatrixFiles,
    labels: Path,
    preparer: PreparerFiles,
    first_winners: list[str],
    final_winners: list[str],
    objective: str,
    gp: Gp,
    rules: ModelRules,
    simulated: bool,
    seed: int,
    files: list[Path],
    inner_scores: Path,
    threads: int,
) -> None:
    patients, backend = Training.open(training, labels, objective), Cpu(threads)
    data, plan = (patients.features, patients.objective), patients.plan(gp, rules, seed)
    pairs = interacting_pairs(*data, backend) if rules.interactions else []
    found = build_signatures([read_tables(first_winners), read_tables(final_winners)], *data, plan, pairs)
    inner = out_of_fold_scores(*data, plan, backend, found, pairs)
    found, fitted = with_curves(found, patients.features, patients.outcome, inner), load_preparer(preparer)
    size = {
        "grid": plan.parameters.grid,
        "tile": plan.parameters.tile,
        "generations": plan.parameters.generations,
    }
    facts = {
        "genewinnow": __version__,
        "seed": seed,
        "training_patients": len(patients.outcome),
        "simulated_data": simulated,
        "objective": objective,
        "search": size,
    }
    for file in files:
        model = found[file.stem]
        save_signature(replace(model, preparer=fitted, details={**model.details, **facts}), file)
    write_tsv(pd.DataFrame({"sample": patients.features.samples, **inner}), inner_scores)
