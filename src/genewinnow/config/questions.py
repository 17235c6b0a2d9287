"""The questions that follow a signature, and when each is asked. Light, as Snakemake plans its jobs by it.

Each has an `answer` in validation/questions/, `FIGURES` in report/figures/questions/, and a section of the
report in report/templates/questions/, all under its name.
"""

from typing import NamedTuple

from genewinnow.config.settings import Settings


class Question(NamedTuple):
    name: str
    title: str
    tables: tuple[str, ...]  # parts of the result; these and the figures lie in evaluate/
    figures: tuple[str, ...]
    is_asked: bool
    is_up_front: bool = True  # whether its sentence is on the report's first screen


def questions(settings: Settings) -> list[Question]:
    evaluate, has_arms = settings.evaluate, any(own.columns.treatment for own in settings.sources)
    curve = ("learning_curve",) * settings.is_cv
    return [
        Question("genes", "Genes", ("gene_ratios",), ("gene_ratios",), True),
        Question("gene_count", "How many genes?", ("sizes",), ("sizes",), True, is_up_front=False),
        Question("prior", "Prior", (), (), bool(settings.prior.table)),
        Question("given", "Published signatures", ("published",), ("published",), bool(evaluate.given)),
        Question("subgroups", "Subgroups", ("subgroups",), ("subgroups",), bool(evaluate.subgroups)),
        Question(
            "treatment",
            "Treatment",
            ("treatment", "treatment_curves", "treatment_scores"),
            ("treatment",),
            has_arms,
        ),
        Question(
            "enrichment", "Gene sets", ("enrichment", "score_sets"), ("enrichment",), bool(evaluate.gene_sets)
        ),
        Question("size", "Enough patients?", ("validation_size", *curve), curve, evaluate.learning_curve),
    ]


def asked(settings: Settings) -> list[Question]:
    return [question for question in questions(settings) if question.is_asked]
