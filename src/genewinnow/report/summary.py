"""The verdict and the headline formula in plain text, with which `genewinnow run` ends."""

from pathlib import Path

from genewinnow.export.measured import as_measured
from genewinnow.formats.output import write_text
from genewinnow.model.signature import Signature
from genewinnow.report.formatting import summands
from genewinnow.validation.result import Result
from genewinnow.wording import counted, listed

MOST_TERMS = 24  # more would push the verdict off the screen
MOST_GENES = 20
ANSWERS = {"yes": "A signal.", "too close to call": "Too close to call."}


def write_summary(result: Result, path: Path) -> None:
    verdict = result.verdict
    answer, *reasons = (own for own in result.sentences if own not in verdict["warnings"])
    claims = [own.summary["claim"] for own in result.external.values() if own.summary.get("claim")]
    lines = ["Simulated data: no real patient is shown here."] * verdict["simulated"]
    lines.append(f"{ANSWERS.get(verdict['answer'], 'No clear signal.')} {answer}")
    lines += [f"- {sentence}" for sentence in (*reasons, *claims)]
    lines += [f"- Warning: {warning}" for warning in verdict["warnings"]]
    lines += ["", *_model_lines(result, result.models[verdict["model"]])]
    write_text("\n".join(lines) + "\n", path)


def _model_lines(result: Result, model: Signature) -> list[str]:
    score, threshold = as_measured(model).split("\n")[:2]
    title = f"The {model.name} model has {counted(len(model.inputs), 'input')}."
    if model.is_vote:
        lines, inputs = [f"{title} {score} {threshold}"], model.vote.most_used(MOST_GENES)
    else:
        lines = [f"{title} On values as measured, its score is:", f"  {shortened(score)}", threshold]
        inputs = model.inputs
    genes = result.known_features["gene"].reindex(inputs).dropna()
    names = [name if genes.get(name, name) == name else f"{genes[name]} [{name}]" for name in inputs]
    if inputs and (model.is_vote or names != inputs):
        lead = "Its formulas use most" if model.is_vote else "Its genes"
        lines.append(f"{lead}: {listed(names, MOST_GENES)}.")
    return lines


def shortened(formula: str) -> str:
    if len(terms := summands(formula)) <= MOST_TERMS:
        return formula
    shown = MOST_TERMS // 2
    return f"{''.join(terms[:shown])}... and {len(terms) - shown} more terms, which the report has"
