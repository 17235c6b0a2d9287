"""Stand-alone scorers in Python and R. Both repeat the float32 arithmetic of `predict`."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import jinja2
import numpy as np

from genewinnow import __version__
from genewinnow.data.scale import HIGHEST_LOG
from genewinnow.export.measured import as_measured, recipe_of
from genewinnow.prepare.counts import FEWEST_FOR_DEPTH
from genewinnow.prepare.rescaling import FEWEST_TO_MATCH, LINEAR_ABOVE
from genewinnow.search.gp.formula import Formula, Operation
from genewinnow.search.signature import MOST_MISSING, Signature

WIDTH = 100


def script(signature: Signature, language: str) -> str:
    """`language` is python or r."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"text": _r_text if language == "r" else ascii, "numbers": _numbers}
    places = {name: place for place, name in enumerate(signature.inputs, start=language == "r")}
    return templates.get_template(f"{language}.j2").render(
        comment=_comment(description(signature)),
        model=signature,
        recipe=recipe_of(signature),
        formulas=Counter(_postfix(tree, places) for tree in signature.trees),
        weighted=[places[name] for name in signature.linear],
        curve=signature.timed_curve,
        most_missing=MOST_MISSING,
        fewest_for_depth=FEWEST_FOR_DEPTH,
        fewest_in_batch=FEWEST_TO_MATCH,
        linear_above=LINEAR_ABOVE,
        highest_log=HIGHEST_LOG,
    )


def description(signature: Signature) -> list[str]:
    simulated = ["It was trained on SIMULATED data."] * bool(signature.details.get("simulated_data"))
    ends = signature.timed_curve.times[-1:] if signature.timed_curve else ()
    return [
        f"The model {signature.name}, exported by genewinnow {__version__}. A higher score is worse.",
        *simulated,
        *as_measured(signature).splitlines(),
        "A missing value counts as the training mean. A sample that lacks most inputs has no score.",
        *(f"Follow-up ended at {end:.1f} years, so survival beyond that is too hopeful." for end in ends),
    ]


def _postfix(formula: Formula, places: Mapping[str, int]) -> str:
    if isinstance(formula, Operation):
        return f"{_postfix(formula.left, places)} {_postfix(formula.right, places)} {formula.operator}"
    return f"x{places[formula]}" if isinstance(formula, str) else str(np.float32(formula))


def _numbers(values: Iterable[float]) -> str:
    return textwrap.fill(", ".join(map(str, values)), WIDTH, subsequent_indent="    ", break_on_hyphens=False)


def _comment(paragraphs: Iterable[str]) -> str:
    """In printable ASCII, so that no name can end a comment."""
    plain = ("".join(c if " " <= c <= "~" else ascii(c)[1:-1] for c in text) for text in paragraphs)
    lines = (textwrap.wrap(text, WIDTH, break_long_words=False, break_on_hyphens=False) for text in plain)
    return "\n".join(f"# {line}" for paragraph in lines for line in paragraph)


def _r_text(text: str) -> str:
    escaped = (c if " " <= c <= "~" else f"\\U{{{ord(c):x}}}" for c in text.replace("\\", "\\\\"))
    return '"' + "".join(escaped).replace('"', '\\"') + '"'
