"""Numbers and names as messages, figures and the report print them."""

import math
import re
from pathlib import Path

from markupsafe import escape


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.3f}" if p < 0.1 else f"= {p:.2f}"


def listed(names: list[str], most: int | None = None) -> str:
    """As in "a, b and c", or with `most` at 2, "a, b and 3 more"."""
    if most and len(names) > most:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"


def as_label(phrase: str) -> str:
    """A name made for the middle of a sentence, for a table or an axis."""
    phrase = phrase.removeprefix("the ")
    return phrase if phrase[1:2].isupper() else phrase[:1].upper() + phrase[1:]


def without_passwords(text: str) -> str:
    """A report is made to be passed on, and a mirror's address may hold a login."""
    return re.sub(r"(?<=://)[^/\s@<>]+@", "", text)


def without_folders(text: str, *mentions: object) -> str:
    """With the bare name of each absolute path that the `mentions` hold, as a page is passed on."""
    paths = (Path(found) for found in re.findall(r"""['"](?:file://)?(/[^'"]+)""", str(mentions)))
    for folder in sorted({str(path.parent) for path in paths} - {"/"}, key=len, reverse=True):
        text = re.sub(rf"(?<![\w+/])(file://)?{re.escape(escape(folder))}/", "", text)
    return text


def p_of_trials(p: float, as_good: int | None) -> str:
    """Where no trial did as well, their number alone has set it."""
    return f"≤ {math.ceil(p * 1000 - 1e-9) / 1000:g}" if as_good == 0 else p_value(p)
