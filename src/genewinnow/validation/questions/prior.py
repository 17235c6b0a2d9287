"""What did the prior from other patients contribute?"""

from genewinnow.config.search import WITHOUT_PRIOR
from genewinnow.stats.intervals import Estimate, interval
from genewinnow.training.prepared import Prepared
from genewinnow.validation.questions.answer import Answer
from genewinnow.validation.result import Result
from genewinnow.wording import counted

CLAIMS = {
    "better": "The prior helps.",
    "worse": "The prior does harm.",
    "unclear": "The prior is not shown to help.",
    "too few": "Too few patients were tested to tell whether the prior helps.",
}
UNUSED = {"weight": 0.0, "features": 0}


def answer(result: Result, data: Prepared) -> Answer:
    headline, gain = result.evidence.headline, result.evidence.gain_over(WITHOUT_PRIOR)
    learnt = result.models["committee" if headline == "paper" else headline].details.get("prior", UNUSED)
    method = (
        f"A prior from other patients gave a z-score for {counted(learnt['features'], 'feature')}. Its "
        "weight in the committee and the compact model was learnt from the training patients"
        f"{', anew in each fold' * result.settings.is_cv}."
    )
    if gain is None:
        sentence = f"The {headline} model does not use the prior."
        return Answer(sentence, {}, f"{method} {sentence}", learnt)
    ratio = "hazard" if data.learning.objective == "survival" else "odds"
    found = (
        f"With it the C-index changes by {interval(Estimate(*gain[:3]), '+.3f')}. "
        f"Its weight is {learnt['weight']:.2f} (log {ratio} ratio per SD)."
    )
    method += f" The {headline} model was compared with the same model without it, on the same pairs. {found}"
    return Answer(f"{CLAIMS[gain.result]} {found}", {}, method, {**learnt, **gain._asdict()})
