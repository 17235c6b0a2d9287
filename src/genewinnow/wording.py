"""Numbers and names as messages, figures and the report print them."""


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.3f}" if p < 0.1 else f"= {p:.2f}"


def listed(names: list[str]) -> str:
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def as_label(phrase: str) -> str:
    """A name made for the middle of a sentence, for a table or an axis."""
    phrase = phrase.removeprefix("the ")
    return phrase if phrase[1:2].isupper() else phrase[:1].upper() + phrase[1:]
