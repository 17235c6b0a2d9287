"""Another cohort's clinical columns, under our names and in our categories. No outcome is read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import pandas as pd

from genewinnow.data.clinical.column_names import words
from genewinnow.data.clinical.covariates import ROLES
from genewinnow.data.clinical.leakage import is_named_as_outcome
from genewinnow.data.cohort import Cohort
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.reader import find_column, listed
from genewinnow.prepare.categories import ROMAN, category_of
from genewinnow.prepare.covariates import Encoder
from genewinnow.wording import counted

EMPTY_WORDS = {"status", "type", "score", "group", "tumor", "tumour", "patient", "therapy", "at", "of", "in"}
LIKE_NAMES = 0.75  # by difflib's ratio
FEW = 0.05  # of the patients
OTHER_UNIT = 5  # means that are so many times apart
RANK = re.compile(r"(?:stage|grade|g)?(iv|i{1,3}|\d)")
ANSWERS = {"yes": "1", "true": "1", "positive": "1", "pos": "1", "+": "1", "male": "m", "female": "f"}
ANSWERS |= {"no": "0", "false": "0", "negative": "0", "neg": "0", "-": "0"}


@dataclass(frozen=True)
class Covariates:
    """The tables are by sample, with our names for the columns."""

    given: pd.DataFrame  # as the cohort has them, for its own table and regression
    coded: pd.DataFrame  # as the training patients had them, for a model that knows them
    lacking: list[str]
    unknown: list[str]  # clauses on the values that a model cannot take as they are


def match_covariates(
    cohort: Cohort,
    encoder: Encoder | None,
    mapping: Mapping[str, str | None],
    setting: str,
    extra: Sequence[str] = (),
) -> Covariates:
    """`mapping` is what the user put in `setting`. `extra` are further columns, which no model knows."""
    ours, table = list(encoder.fills) if encoder else [], _offered(cohort)
    if strange := [name for name in mapping if name not in ours]:
        known = f"Its keys must be among {listed(ours, 20)}" if ours else "There are none, so remove it"
        raise GenewinnowError(f"{setting} names {listed(strange)}, which is none of our covariates. {known}.")
    age, by_key = cohort.summary["columns"].get("age"), {_key(name): name for name in table}
    by_key |= {"age": age} if age else {}
    places = {name: by_key.get(_key(name)) for name in ours}
    places |= {name: own and find_column(table, own, f"{setting}.{name}") for name, own in mapping.items()}
    given = {name: _read(cohort, own, setting) for name, own in places.items() if own}
    given = {name: column for name, column in given.items() if column.notna().any()}
    lacking, coded, unknown = [name for name in ours if name not in given], {}, list[str]()
    if encoder:
        roles = {name for role, name in cohort.summary["columns"].items() if role not in ("age", "treatment")}
        unused = table.drop(columns=[*roles, *places.values()], errors="ignore").dropna(axis=1, how="all")
        _require_lack(encoder, [name for name in lacking if name not in mapping], unused, setting)
        for name, column in given.items():
            about = f"Its column '{places[name]}'", f"{setting} to {{{name}: null}}"
            if name in encoder.categories:
                coded[name] = _categories(name, column, encoder.categories[name], unknown, *about)
            else:
                coded[name] = _numbers(name, column, encoder, *about)
            if (blanks := column[column.index.isin(cohort.samples["sample"])].isna()).mean() >= FEW:
                unknown.append(f"{name} is blank for {blanks.mean():.0%} of the patients")
    for name in [*[age] * bool(age and not encoder), *extra]:
        if (own := find_column(table, name, "--covariates")) not in places.values():
            given["age" if own == age else own] = _read(cohort, own, "--covariates")
    samples = pd.Index(cohort.clinical["sample"])
    return Covariates(pd.DataFrame(given, samples), pd.DataFrame(coded, samples), lacking, unknown)


def _offered(cohort: Cohort) -> pd.DataFrame:
    """The columns that could be covariates, under the user's names."""
    table = cohort.clinical.drop(columns=[role for role in ROLES if role != "age"], errors="ignore")
    names = {name: name.removesuffix(" (as given)") for name in table}
    table = table.rename(columns=names | {"age": cohort.summary["columns"].get("age", "age")})
    return table.loc[:, ~table.columns.duplicated()]


def _read(cohort: Cohort, column: str, setting: str) -> pd.Series:
    """Typed, and checked for giving the outcome away, as the training cohort's are."""
    found = cohort.covariates([column], setting)
    return found["age" if column == cohort.summary["columns"].get("age") else column]


def _require_lack(encoder: Encoder, lacking: Sequence[str], unused: pd.DataFrame, setting: str) -> None:
    """Without a covariate the genes take its credit, so one that may be there is not dropped unasked."""
    unused = unused[[name for name in unused if not is_named_as_outcome(name)]]
    suspects = {name: found for name in lacking if (found := list(_like(name, encoder, unused)))}
    if suspects:
        causes = [f"no column '{name}', but {listed(own, 3)} may be it" for name, own in suspects.items()]
        example = ", ".join(f"{name}: {own[0]}" for name, own in suspects.items())
        raise GenewinnowError(
            f"It has {'; and '.join(causes)}. Set {setting} to {{{example}}} if so, with null in place of "
            "the column for one that it truly lacks."
        )


def _like(name: str, encoder: Encoder, unused: pd.DataFrame) -> Iterator[str]:
    """Those of a like name, and then those of like values."""
    named = [own for own in unused if _are_like_names(name, own)]
    yield from named
    for own, column in unused.drop(columns=named).items():
        if name in encoder.categories:
            known, values = set(map(_level, encoder.categories[name])), column.dropna().map(_level)
            is_like = values.isin(known).mean() > 0.9 and len(known & set(values)) > max(1, len(known) / 2)
        else:
            (mean, sd), values = _moments(name, encoder), pd.to_numeric(column.dropna(), errors="coerce")
            is_like = values.nunique() > 2 and abs(values.mean() - mean) < sd and 0.5 < values.std() / sd < 2
        if is_like:
            yield own


def _are_like_names(ours: str, theirs: str) -> bool:
    short, long = sorted((_key(ours), _key(theirs)), key=len)
    return (
        bool(set(words(ours)) & set(words(theirs)) - EMPTY_WORDS)
        or (len(short) > 3 and short in long)
        or (SequenceMatcher(None, short, long).ratio() >= LIKE_NAMES and short[:1] == long[:1])
    )


def _categories(
    name: str, column: pd.Series, known: Mapping[str, str], unknown: list[str], theirs: str, remedy: str
) -> pd.Series:
    """A category that training lacked is new if all of ours are there too; else it may be one of them."""
    text = column.map(lambda value: value if isinstance(value, str) else f"{value:g}", na_action="ignore")
    levels = {_level(value): value for value in known}
    spelt = {
        value: value if value in known else levels.get(_level(value)) or levels.get(_stage(value))
        for value in text.dropna().unique()
    }
    strange = sorted(value for value, own in spelt.items() if own is None)
    unseen = sorted(set(known.values()) - {known[own] for own in spelt.values() if own})
    if (count := text.isin(strange).sum()) and unseen and count >= FEW * text.count():
        raise GenewinnowError(
            f"{theirs} has {listed(strange)} where the training patients had {listed(unseen)}. Write its "
            f"categories as theirs, or set {remedy} to do without it."
        )
    if count:
        counts_as = {category_of(value, known) or "blank" for value in strange}
        unknown.append(
            f"for {counted(count, 'patient')}, a {name} that training lacked ({listed(strange, 3)}) counts "
            f"as {' or '.join(sorted(counts_as))}"
        )
    return text.map({value: own or value for value, own in spelt.items()}).astype(object)


def _numbers(name: str, column: pd.Series, encoder: Encoder, theirs: str, remedy: str) -> pd.Series:
    values, (mean, sd) = pd.to_numeric(column, errors="coerce"), _moments(name, encoder)
    if strange := list(column[column.notna() & values.isna()].unique()):
        raise GenewinnowError(
            f"{theirs} has {listed(strange, 3)} where the training patients had numbers. Write numbers, or "
            f"set {remedy} to do without it."
        )
    if sd < mean and not 1 / OTHER_UNIT < values.mean() / mean < OTHER_UNIT:
        raise GenewinnowError(
            f"{theirs} averages {values.mean():.3g}, against {mean:.3g} in the training patients, which "
            f"suggests another unit. Convert it, or set {remedy} to do without it."
        )
    return values.astype(float)


def _moments(name: str, encoder: Encoder) -> tuple[float, float]:
    return next((term.mean, term.sd) for term in encoder.terms if term.column == name)


def _key(name: object) -> str:
    return re.sub(r"[\s_.]", "", str(name).removesuffix(".0").casefold())


def _level(value: object) -> str:
    """The same for Stage II and 2, and for Positive and 1."""
    key = "".join(str(value).removesuffix(".0").casefold().replace("_", " ").split())
    return (
        str(ROMAN.get(rank[1].upper(), rank[1])) if (rank := RANK.fullmatch(key)) else ANSWERS.get(key, key)
    )


def _stage(value: str) -> str:
    """Of a sub-stage."""
    return _level(re.sub(r"(?i)(?<=[iv\d])[a-c]\d?$", "", value))
