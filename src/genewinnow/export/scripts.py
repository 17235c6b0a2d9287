"""Stand-alone scorers in Python, in R and as a web page. Each repeats the float32 arithmetic of `predict`."""

import inspect
import textwrap
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from genewinnow import __version__
from genewinnow.export.measured import as_measured, recipe_of
from genewinnow.export.portable import RULES, portable
from genewinnow.model.checks import checks_of
from genewinnow.model.signature import Signature
from genewinnow.prepare import soundness

WIDTH = 100


class _Syntax(NamedTuple):
    text: Callable[[str], str]
    words: tuple[str, str, str]  # for None, True and False
    vector: str
    sequence: str
    mapping: str
    assign: str


def script(signature: Signature, language: str) -> str:
    """`language` is python, r or html."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        autoescape=language == "html",
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"python": partial(_literal, PYTHON), "r": partial(_literal, R), "comment": _comment}
    return templates.get_template(f"{language}.j2").render(
        model=portable(signature),
        signature=signature,
        rules=RULES,
        description=description(signature),
        values=recipe_of(signature).values.replace("`", ""),
        checks_source=inspect.getsource(soundness).split('"""', 2)[2].strip(),
    )


def description(signature: Signature) -> list[str]:
    simulated = ["It was trained on SIMULATED data."] * bool(signature.details.get("simulated_data"))
    ends = signature.timed_curve.times[-1:] if signature.timed_curve else ()
    spared = checks_of(signature).most_lost
    lacking = f"over {spared:.0%} of the inputs' weight" if spared else "an input"
    return [
        f"The model {signature.name}, exported by genewinnow {__version__}. A higher score is worse.",
        *simulated,
        *as_measured(signature).splitlines(),
        f"A sample that lacks {lacking}, or is unlike the training samples, has no score, and its warning "
        "says why.",
        "Its weights sum to zero, so a shift in all of a sample's values changes no score."
        if signature.ignores_level
        else "From the inputs alone, a small shift in all values cannot be told from a patient's risk.",
        *(f"Follow-up ended at {end:.1f} years, so no chance is given beyond that." for end in ends),
    ]


def _literal(syntax: _Syntax, value: Any, indent: str = "") -> str:
    inner = indent + "  "
    if isinstance(value, dict):
        items = (
            f"{syntax.text(key)}{syntax.assign}{_literal(syntax, own, inner)}" for key, own in value.items()
        )
        return syntax.mapping.format(f"\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}")
    if isinstance(value, list | tuple):
        lines = [""]
        for item in (_literal(syntax, own, inner) for own in value):
            lines += [""] * (len(lines[-1]) + len(item) > WIDTH - len(inner) and bool(lines[-1]))
            lines[-1] += f"{item}, "
        is_nested = any(isinstance(own, dict | list) for own in value)
        joined = f"\n{inner}".join(line.rstrip() for line in lines).removesuffix(",")
        return (syntax.sequence if is_nested else syntax.vector).format(joined)
    if value is None or isinstance(value, bool):
        return syntax.words[(None, True, False).index(value)]
    return syntax.text(value) if isinstance(value, str) else str(value)


def _comment(paragraphs: Iterable[str]) -> str:
    """In printable ASCII, so that no name can end a comment."""
    plain = ("".join(c if " " <= c <= "~" else ascii(c)[1:-1] for c in text) for text in paragraphs)
    lines = (textwrap.wrap(text, WIDTH, break_long_words=False, break_on_hyphens=False) for text in plain)
    return "\n".join(f"# {line}" for paragraph in lines for line in paragraph)


def _r_text(text: str) -> str:
    escaped = (c if " " <= c <= "~" else f"\\U{{{ord(c):x}}}" for c in text.replace("\\", "\\\\"))
    return '"' + "".join(escaped).replace('"', '\\"') + '"'


PYTHON = _Syntax(ascii, ("None", "True", "False"), "[{}]", "[{}]", "{{{}}}", ": ")
R = _Syntax(_r_text, ("NULL", "TRUE", "FALSE"), "c({})", "list({})", "list({})", " = ")
