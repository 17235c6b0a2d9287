from dataclasses import replace
from pathlib import Path

from genewinnow.errors import GenewinnowError
from genewinnow.pipeline.jobs.final_fold import FinalFold
from genewinnow.prepare.kinds import load_preparer
from genewinnow.prepare.preparer import PreparerFiles
from genewinnow.search import given as formulas
from genewinnow.search.model_file import save_signature


def given_model(final: FinalFold, preparer: PreparerFiles, given: str, formula: str, model: Path) -> None:
    prepared = final.prepared
    if given == "clinical" and len(prepared.covariates):
        raise GenewinnowError("A baseline is already called 'clinical'. Rename that model in evaluate.given.")
    try:
        inputs = final.features.select(
            formulas.given_formula(given, formula).inputs, prepared.trained_on["sample"]
        )
    except GenewinnowError as error:
        raise GenewinnowError(
            f"evaluate.given.{given} cannot be used. {str(error).rstrip('.')}. Write each input as [NAME], "
            "with a name from features/features.tsv, or remove the model."
        ) from None
    found = formulas.given_model(given, formula, inputs, prepared.outcome)
    save_signature(replace(found, preparer=load_preparer(preparer)), model)
