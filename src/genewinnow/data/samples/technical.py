"""The groupings of the samples that have a technical cause: columns, scan dates and barcodes' sites."""

import re

import pandas as pd

from genewinnow.data.clinical.column_names import says, words
from genewinnow.data.clinical.covariates import ROLES
from genewinnow.formats.ids import barcode

SCAN_DATE, BARCODE_SITE = "the scan date", "the barcode's site"
SMALLEST_BATCH = 10  # so that each of five folds has two patients of it to compare
SESSION_GAP = pd.Timedelta(hours=1)

ALWAYS_TECHNICAL = (
    r"\w*batch\w*|plate(id|no)?|flow ?cell|scanner|sequencer|sentrix|source site|tss( code)?$|"
    r"(scan|hyb|seq|run|extract|process|librar|ship|amplif|assay|array|chip)\w* (date|day|year)|"
    r"date (of )?(scan|hyb|seq|run|extract|process|ship)\w*"
)
# These are technical only with nothing but a qualifier beside them: not tumour_site, nor hospital_days.
PLACES = r"site|cent(er|re)|hospital|institut(e|ion)|clinic|lab(oratory)?|cohort|study|data ?set|series"
PROCESSES = r"run|lane|kit|ivt|operator|technician|protocol|platform|instrument|machine|slide|chip|array"
QUALIFIERS = (
    r"id|no|nr|num(ber)?|code|name|ch|of|the|origin(al)?|source|sample|rna|geo|data|version|type|prep\w*|"
    r"clinical|medical|trial|treat(ing|ment)|(enrol|recruit|collect|contribut|submit|particip|refer)\w*|"
    r"(seq|hyb|extract|process|librar|amplif|label|scan)\w*"
)
TECHNICAL_NAME = re.compile(
    rf"(({QUALIFIERS}) )*({PLACES}|{PROCESSES})(id|no)?( ({QUALIFIERS}|{PLACES}|{PROCESSES}))*"
)
INSTITUTION = re.compile(r"hosp|univ|instit|cent(er|re)\b|clinic|college|\bbank", re.I)
BIOLOGY = re.compile(
    r"\b(left|right|upper|lower|distal|proximal|lobe|head|neck|body|tail|trunk|limbs?|extremit\w+|axial|"
    r"lungs?|liver|brain|bones?|marrow|blood|breast|colon|colorect\w+|rect(um|al|osigmoid)|sigmoid|ca?ecum|"
    r"(a|de)scending|transverse|stomach|gastric|cardia|antrum|fundus|corpus|o?esophag\w+|pancrea\w+|kidney|"
    r"renal|ureter|bladder|prostate|ovar(y|ies|ian)|fallopian|uter(us|ine)|cervi(x|cal)|endometri\w+|skin|"
    r"\w*cutaneous|acral|mucosal?|lymph|ln|nodes?|(extra)?nodal|periton\w+|omentum|pleural?|adrenal|thyroid|"
    r"oral|tongue|tonsil|\w*pharynx|larynx|frontal|temporal|parietal|occipital|cerebell\w+|spin(e|al)|femur|"
    r"tibia|humerus|pelvi[sc]|abdom\w+|thora\w+|soft tissue|visceral|primary|metasta\w+|recurr\w+|tumou?r|"
    r"normal|healthy|cases?|controls?|\w*responders?|\w*(carcin|sarc|blast|gli|lymph|melan)oma|adeno|"
    r"squamous|luminal|basal|stage|grade|luad|lusc|gbm|lgg|coad|kir[cp]|aml|c\d\d\.\d)\b",
    re.I,
)


def technical_groupings(clinical: pd.DataFrame, scan_dates: pd.Series | None = None) -> dict[str, pd.Series]:
    """By their source. `clinical` is indexed by sample."""
    found = {name: as_groups(column) for name, column in clinical.items() if is_technical(column)}
    if scan_dates is not None:
        found[SCAN_DATE] = periods(pd.to_datetime(scan_dates.reindex(clinical.index)))
    found[BARCODE_SITE] = pd.Series([_site(sample) for sample in clinical.index], clinical.index, object)
    return {name: groups for name, groups in found.items() if 1 < groups.nunique() <= groups.count() / 2}


def is_technical(column: pd.Series) -> bool:
    """By its name; but a `site` of organs, or a `cohort` of diseases, is biology."""
    name = str(column.name)
    if name in ROLES:
        return False
    if says(name, ALWAYS_TECHNICAL):
        return True
    if not TECHNICAL_NAME.fullmatch(" ".join(words(name))) or says(name, "site of origin"):
        return False
    shares = column.dropna().astype(str).str.replace("_", " ").value_counts(normalize=True)
    return (
        shares[[bool(BIOLOGY.search(at)) and not INSTITUTION.search(at) for at in shares.index]].sum() < 0.3
    )


def as_groups(column: pd.Series) -> pd.Series:
    """Text. Dates that are too many become months or years."""
    text = column.map(str, na_action="ignore").astype(object)
    if text.dropna().astype(str).str.match(r"\d{1,4}[-/.]\w{1,3}[-/.]\d{2,4}|\w{3} \d\d? \d{4}").mean() > 0.9:
        dates = pd.to_datetime(text, format="mixed", errors="coerce", utc=True)
        if dates.count() == text.count():
            return periods(dates)
    return text


def periods(dates: pd.Series) -> pd.Series:
    """The finest of days, months and years whose groups can stand alone; or the sittings of a single day."""
    if dates.dt.date.nunique() == 1:
        ordered = dates.dropna().sort_values()
        starts = ordered.groupby((ordered.diff() > SESSION_GAP).cumsum()).transform("first")
        return starts.dt.strftime("%Y-%m-%d %H:%M").reindex(dates.index).astype(object)
    options = [dates.dt.strftime(layout).astype(object) for layout in ("%Y-%m-%d", "%Y-%m", "%Y")]
    options = [groups for groups in options if groups.nunique() > 1] or options
    large = (own for own in options if (own.map(own.value_counts()).dropna() >= SMALLEST_BATCH).mean() >= 0.8)
    return next(large, options[-1])


def described(sources: list[str]) -> list[str]:
    return [name if name in (SCAN_DATE, BARCODE_SITE) else f"the column '{name}'" for name in sources]


def _site(sample: str) -> str | None:
    """TARGET's barcodes hold the disease in its place."""
    code = barcode(sample)
    return code.patient.split("-")[1] if code and code.patient.startswith("TCGA") else None
