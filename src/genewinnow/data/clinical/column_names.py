"""What a clinical column's name says about its content: a unit, a coding, or that 1 means no event."""

import re

from genewinnow.formats.tables.quantities import TIME_UNITS

NO_EVENT = r"no|not|non|none|without|alive|living|cens\w*|\w*free|surviv(ed|or|ing)"
EVENT = r"yes|event|dead|death|died|deceased|relapse\w*|recur\w*|progress\w*|metasta\w*|fail\w*|uncens\w*"
CODE_FIRST = re.compile(r"(?<![\w.])(\d)\s*[=:]\s*([a-z][^=:;,]*?)(?=$|[;,]|\W+\d\s*[=:])")
CODE_LAST = re.compile(r"([a-z][a-z -]*)[=:]\s*(\d)(?![\w.])")


def words(name: str) -> list[str]:
    """OS_MONTHS, OSMonths and os.months all have the words os and months."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return re.findall(r"[a-z]+", spaced.lower())


def says(name: str, pattern: str) -> bool:
    """Whether the pattern fits a word of the name, or several in a row."""
    return any(re.search(rf"\b({pattern})\b", " ".join(words(form))) for form in (name, name.lower()))


def stated_units(name: str) -> list[str]:
    in_brackets = re.findall(r"[(\[]([ymwd])[)\]]", name.lower())
    name = re.sub(r"(?<![a-z\d])\d+[- ]?[a-z]+|\d+_?(years?|yrs?)", "", name, flags=re.IGNORECASE)  # 5-year
    return [
        unit
        for unit, forms in TIME_UNITS.items()
        if says(name, rf"{forms}|\w+{unit}|{unit}\w+") or unit[0] in in_brackets
    ]


def stated_meanings(name: str) -> dict[str, str]:
    """The words for each code, from a name such as `status (1=dead, 0=alive)`."""
    text = name.lower()
    return dict(CODE_FIRST.findall(text) or [(code, meaning) for meaning, code in CODE_LAST.findall(text)])


def stated_coding(name: str) -> dict[str, bool]:
    """Whether each code means the event, by `stated_meanings`."""
    text, codes = name.lower(), stated_meanings(name).items()
    coding = {}
    for code, meaning in codes:
        if "not cens" in meaning:
            coding[code] = True
        elif first := re.search(rf"\b(?:({NO_EVENT}|\w+ free)|{EVENT})\b", " ".join(words(meaning))):
            answers_the_name = words(meaning) in (["yes"], ["no"]) and means_no_event(text.partition("(")[0])
            coding[code] = (not first[1]) != answers_the_name
    if len(codes) == 1 and coding.keys() & {"0", "1"}:
        ((code, is_event),) = coding.items()
        return {code: is_event, str(1 - int(code)): not is_event}
    # With two kinds of event, such as deaths of the disease and of other causes, the user must choose.
    return coding if len(coding) == len(codes) > 1 and sum(coding.values()) == 1 else {}


def means_no_event(name: str) -> bool:
    """As `censored` does, whose 1 is the event for some authors and its absence for others."""
    return says(name, r"\w*cens(or\w*)?|cnsr|alive|living|surviv(ed|or)|\w*free$")
