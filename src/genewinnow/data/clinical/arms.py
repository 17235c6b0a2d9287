"""Which values of the treatment's column mean the control arm, and which the treated one."""

import re
from typing import Any

import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data.clinical.events import about, is_one_of
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.reader import listed

CONTROL = re.compile(
    r"0(\.0*)?|0 ?:.*|n|f|false|-|none|nil|never|un(treated|exposed)|(no|not|non|without)(\b|_).*|nontreated"
    r"|(placebo|control|ctrl|observation|obs|sham|vehicle|standard|soc|usual care)([ _-](arm|group|only|"
    r"alone|care|of care|therapy))?|surgery[ _-](alone|only)"
    r"|surveillance|watchful waiting|best supportive care"
)
TREATED = re.compile(
    r"y|t|yes|true|\+|(treated|treatment|active|experimental|intervention)([ _-](arm|group))?"
)


def read_arms(column: pd.Series, cohort: Source) -> dict[str, Any]:
    """The values of `control` and of `treated`, and whether it `is_assumed` which is which."""
    cells = column.fillna("")
    control, treated = (
        sorted(cells[is_one_of(column, wanted, f"cohort.{key}")].unique()) if wanted else []
        for key, wanted in (("control_value", cohort.control_value), ("treated_value", cohort.treated_value))
    )
    if both := sorted({*control} & {*treated}):
        raise GenewinnowError(f"cohort.control_value and .treated_value both name {listed(both)}. Mend one.")
    rest = sorted({*cells} - {"", *control, *treated})
    untreated = [cell for cell in rest if CONTROL.fullmatch(cell.casefold())]
    others = [cell for cell in rest if cell not in untreated]
    plain = [cell for cell in others if TREATED.fullmatch(cell.casefold()) or (cell == "1" and untreated)]
    is_assumed = False
    if control or treated:
        control, treated = control or untreated or rest, treated or rest
    elif len(rest) < 2 or (untreated and others and (len(others) == 1 or others == plain)):
        control, treated = untreated, others
    elif len(rest) > 2:
        raise GenewinnowError(
            f"{about(column)} has {len(rest)} treatments, and two arms are compared: {listed(rest)}. Set "
            "cohort.control_value to compare all others with it, and .treated_value to choose among them."
        )
    else:  # CHOP goes before R-CHOP, and A before B
        first, second = sorted(rest, key=lambda cell: (cell in plain, not all(cell in own for own in rest)))
        control, treated, is_assumed = [first], [second], len(plain) != 1
    return {"control": control, "treated": treated, "is_assumed": is_assumed}
