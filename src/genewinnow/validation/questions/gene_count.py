"""What does each further gene buy?"""

import pandas as pd

from genewinnow.training.prepared import Prepared
from genewinnow.validation.patients import concordance
from genewinnow.validation.questions.answer import Answer
from genewinnow.validation.result import Result
from genewinnow.wording import counted, listed

METHOD = "The compact model was also refitted at other sizes, and judged on the same unseen patients."


def answer(result: Result, data: Prepared) -> Answer:
    evidence, allowed = result.evidence, result.settings.models.compact_inputs
    sizes = sorted(int(name) for name in evidence.variants["variant"].unique() if name.isdigit())
    # Once a size allows all the features, larger ones say nothing new.
    names = {
        size: str(size) for size in sizes[: 1 + sum(size < len(data.searched.features) for size in sizes)]
    }
    names |= {} if allowed == "auto" else {allowed: "compact"}
    pairs = concordance(evidence.patients(evidence.headline))
    rows = [(size, *pairs.estimate(evidence.variant(name))[:3]) for size, name in sorted(names.items())]
    table = pd.DataFrame(rows, columns=["genes", "c_index", "low", "high"])
    used = evidence.variants.query("variant == 'compact'").groupby(["repeat", "fold"])["inputs"].first()
    final, folds = len(result.models["compact"].inputs), used.tolist() * result.settings.is_cv
    facts = {"allowed": allowed, "final": final, "folds": folds}
    own = pairs.index(evidence.variant("compact"))
    return Answer(_in_words(table, allowed, own, final, folds), {"sizes": table}, METHOD, facts)


def _in_words(table: pd.DataFrame, allowed: int | str, own: float, final: int, folds: list[int]) -> str:
    """Of the ends and the size in use, and not of the best row, which chance favours."""
    shown = table[table["genes"].isin([*table["genes"].iloc[[0, -1]], allowed])].dropna(subset="c_index")
    if shown.empty:
        return "There are too few tested patients to compare numbers of genes."
    steps = [
        f"{row.c_index:.3f} with {counted(row.genes, 'gene')}{' (in use)' * (row.genes == allowed)}"
        for row in shown.itertuples()
    ]
    sentence = f"The compact model's C-index is {listed(steps)}"
    if allowed == "auto":
        sentence += f"; auto gives {own:.3f}, with {counted(final, 'gene')} in the final model"
        if folds:
            sentence += f" and {min(folds)}{f' to {max(folds)}' * (max(folds) > min(folds))} in the folds"
    return f"{sentence}."
