"""The formulas of one sample's row in a workbook. They check it as `predict` checks the inputs alone."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from openpyxl.utils import get_column_letter

from genewinnow.model.formula import LEAF, Formula, Operation, Text, joined
from genewinnow.prepare.soundness import CLIP, FEWEST_ALIKE, MESSAGES

ROW = "{row}"  # stands for each sample's
BASELINE = ("hazards", "variances", "drifts")
# A spreadsheet has no infinity and no signed zero. These stand in, far outside the range of float32.
ZERO, INFINITY = "1E-100", "1E+100"
LONGEST = 1000  # characters of a sum, before it goes on in another cell; Excel takes 8,192


class Cells:
    """`model` is from `portable`. The `steps` and the `texts` grow as the results are made."""

    def __init__(self, model: Mapping[str, Any]) -> None:
        self.model, self.checks = model, model["checks"]
        self.columns = model["clinical"]["columns"] if model["clinical"] else []
        self.given = [*self.checks["inputs"], *(column["name"] for column in self.columns)]
        self.cells = [f"scores!{get_column_letter(at + 2)}{ROW}" for at in range(len(self.given))]
        self.steps: dict[str, str] = {}  # by heading
        self.texts = list(self.given)  # in the sheet `model`, so that no name is ever part of a formula
        self.inputs: dict[str, str] = {}
        self.may_diverge = False

    def results(self, formula: Formula, horizons: int) -> dict[str, str]:
        """By heading."""
        self.may_diverge = _may_diverge(formula)
        points, clinical_faults = self._clinical()
        shift, input_faults = self._input_faults()
        value, other = self._score(formula, "0", points[0]), self._score(formula, shift, points[0])
        faults = [*clinical_faults, *input_faults, (f"ISERROR({value})", self._say("undefined"))]
        differs = f"({value}>=threshold)<>IFERROR({other}>=threshold,FALSE)"
        faults.append((differs, self._say("unsure", value=_signed(shift))))
        fault = '""'
        for condition, message in reversed(faults):
            fault = self._add("fault", f"IF({condition},{message},{fault})")
        score = self._add("result", f'IF({fault}="",{value},"")')
        results = {"score": score, "risk": f'IF({fault}="",IF({score}>=threshold,"high","low"),"undefined")'}
        for number in range(1, horizons + 1) if self.model["curve"] else ():
            results |= self._chances(score, points[1], f"years_{number}")
        filled = f'IF({self._lacking}>0,{self._say("filled", value=self._lacking)},"")'
        results["warning"] = f'IF({fault}="",{filled},{fault})'
        row = f"A{ROW}:{get_column_letter(len(self.given) + 1)}{ROW}"
        return {heading: f'IF(COUNTA({row})=0,"",{own})' for heading, own in results.items()}

    @property
    def _span(self) -> str:
        return f"scores!B{ROW}:{get_column_letter(len(self.checks['inputs']) + 1)}{ROW}"

    @property
    def _lacking(self) -> str:
        return f"({len(self.checks['inputs'])}-COUNT({self._span}))"

    def _clinical(self) -> tuple[list[str], list[tuple[str, str]]]:
        """What it adds to the score and to the competing events' log hazard; and conditions with messages."""
        part, faults = self.model["clinical"], []
        points = [f"({own})" for own in part["constants"]] if part else ["0", "0"]
        for column, cell in zip(self.columns, self.cells[len(self.checks["inputs"]) :], strict=True):
            name = self._text(column["name"])
            faults.append((f'TRIM({cell}&"")=""', self._say("gaps", name)))
            if "keys" in column:
                key = self._add("category", f'LOWER(SUBSTITUTE({cell}&""," ",""))')
                equal = [f"EXACT({key},{self._text(own)})" for own in column["keys"]]
                known = self._text(", ".join(column["categories"]))
                faults.append((f"NOT(OR({','.join(equal)}))", self._say("category", name, cell, known)))
                pairs = list(zip(equal, column["points"], strict=True))
                terms = ["+".join(f"IF({test},{own[kind]},0)" for test, own in pairs) for kind in (0, 1)]
            else:
                low, high = column["limits"]
                wrong = f"IF(ISNUMBER({cell}),OR({cell}<{low},{cell}>{high}),TRUE)"
                faults.append((wrong, self._say("value", name, cell)))
                terms = [f"({slope})*N({cell})" for slope in column["slopes"]]
            points = [self._add("points", f"{a}+{b}") for a, b in zip(points, terms, strict=True)]
        return points, faults

    def _input_faults(self) -> tuple[str, list[tuple[str, str]]]:
        """A shift under which the call must be the same; and conditions with messages."""
        checks, span, count = self.checks, self._span, len(self.checks["inputs"])
        cells, names = self.cells[:count], f"model!$A$2:$A${count + 1}"
        logs = [self._logged(cell, "0") for cell in cells]
        centred = [
            f'IF(ISNUMBER({cell}),{own}-({mean}),"")'
            for cell, own, mean in zip(cells, logs, checks["mean"], strict=True)
        ]
        deviations = self._block("deviation", centred)
        harms, gaps = [], []
        for at, (cell, own) in enumerate(zip(cells, deviations, strict=True)):
            mean, sd, low, high, weight = (checks[key][at] for key in ("mean", "sd", "low", "high", "weight"))
            coded = "" if checks["least"] is None else f",{cell}<{checks['least']}"
            harm = f"IF(OR({own}<{low - mean},{own}>{high - mean}),ABS({own})*{weight / sd},0)"
            harms.append(
                f"IF(ISNUMBER({cell}),IF(OR(ABS({own})>{checks['wild']}{coded}),{INFINITY},{harm}),0)"
            )
            gaps.append(f"IF(ISNUMBER({cell}),0,{-weight if checks['gappy'][at] else weight})")
        wrong, blank = _span(self._block("harm", harms)), _span(self._block("blank", gaps))
        worst, is_harmed = f"MATCH(MAX({wrong}),{wrong},0)", f"SUM({wrong})>{checks['most_lost']}"
        lost, is_new = f'SUMIF({blank},">0")-SUMIF({blank},"<0")', f"MAX({blank})>0"
        faults = [
            (f"AND(COUNT({span})>={checks['fewest_alike']},MIN({span})=MAX({span}))", self._say("flat")),
            (
                f"{lost}>IF({is_new},{checks['most_lost']},{checks['most_blank']})",
                self._say(
                    "gaps", f"INDEX({names},MATCH(IF({is_new},MAX({blank}),MIN({blank})),{blank},0),1)"
                ),
            ),
            (f'AND({is_harmed},COUNTIF({wrong},">0")>{max(1, count / 2)})', self._say("scale")),
            (is_harmed, self._say("value", f"INDEX({names},{worst},1)", f"INDEX({span},1,{worst})")),
        ]
        if not (level := checks["level"]):
            return "0", faults
        middle = self._add("median", f"IFERROR(MEDIAN({_span(deviations)}),0)")
        near = (
            f'IF(ISNUMBER({own}),MAX(MIN({own}-{middle},{CLIP * sd}),-{CLIP * sd}),"")'
            for own, sd in zip(deviations, checks["sd"], strict=True)
        )
        mean = f"{middle}+AVERAGE({_span(self._block('near', near))})-({level['centre']})"
        shift = self._add("shift", f"IF(COUNT({span})<{FEWEST_ALIKE},0,{mean})")
        distance = f"ABS({shift})*SQRT(COUNT({span})/{count})"
        faults.append((f"{distance}>{level['far']}", self._say("level", value=_signed(shift))))
        return self._add("unusual shift", f"IF({distance}>{level['usual']},{shift},0)"), faults

    def _logged(self, cell: str, shift: str) -> str:
        return f"LOG(MAX({cell}/2^{shift},1),2)" if self.checks["log2"] else f"({cell}-{shift})"

    def _score(self, formula: Formula, shift: str, points: str) -> str:
        for name, cell, mean in zip(self.checks["inputs"], self.cells, self.checks["mean"], strict=False):
            centred = self._add("input", f"IF(ISNUMBER({cell}),{self._logged(cell, shift)}-({mean}),0)")
            self.inputs[name] = self._add("signed", _in_range(centred)) if self.may_diverge else centred
        value = self._value(formula)[0]
        genes = self._add("score", f"IF(ABS({value})*1E+50<1,0,{value})" if self.may_diverge else value)
        if not (part := self.model["clinical"]):
            return genes
        return self._add(
            "score", f"{points}+({part['gene_weight']})*IFERROR({_scaled(genes, part['scale'])},0)"
        )

    def _value(self, formula: Formula) -> Text:
        if isinstance(formula, str):
            return self.inputs[formula], LEAF
        if not isinstance(formula, Operation):
            return f"({formula or ZERO})" if self.may_diverge else f"({formula})", LEAF
        first, sign, second = self._value(formula.left), formula.operator, self._value(formula.right)
        text, level = joined(sign, first, second)
        if not self.may_diverge:
            return (text, level) if len(text) < LONGEST else (self._add("step", text), LEAF)
        left, result = first[0], f"({text})"
        if sign in "+-":  # ∞ − ∞
            undefined = f"AND(ABS({left})>1E+50,{result}=0)"
        else:  # 0 × ∞, 0 / 0 and ∞ / ∞
            undefined = f"AND(ABS(LOG10(ABS({left})))>50,ABS(ABS({result})-1)<0.5)"
        return self._add("step", f"IF({undefined},NA(),{_in_range(result)})"), LEAF

    def _chances(self, score: str, offset: str, years: str) -> dict[str, str]:
        """Survival with its interval, by the delta method; and with competing events, the incidence."""
        curve, hazards, variances, ratios = self.model["curve"], [], [], []
        z = self._add("z", f"IF(ISNUMBER({score}),{_scaled(score, curve['scale'])},0)")
        reached = self._add("time", f"MATCH({years},curve_times_all,1)")
        for number, cause in enumerate(curve["causes"], start=1):
            log = f"(({cause['slope']})*{z}+{offset if cause['has_terms'] else 0})"
            ratios.append(ratio := self._add("hazard ratio", f"EXP({log})"))
            hazard, variance, drift = (f"INDEX({key}_{number}_all,{reached},1)" for key in BASELINE)
            by_slope = f"({log if cause['has_terms'] else z}*{hazard}-{drift})"
            hazards.append(f"{ratio}*{hazard}")
            variances.append(f"{ratio}^2*({variance}+{by_slope}^2*{cause['slope_variance']})")
        total = self._add("hazard", "+".join(hazards))
        reach = self._add(
            "reach", f"IF({total}>0,MIN({curve['z']}*SQRT({'+'.join(variances)})/{total},99),0)"
        )
        found = {("survival", ""): f"EXP(-{total})"}
        for end, sign in (("_low", ""), ("_high", "-")) if curve["has_intervals"] else ():
            found["survival", end] = f"EXP(-MIN({total}*EXP({sign}{reach}),700))"
        if len(ratios) > 1:
            own, other = (f"{ratio}*(hazards_{at}-hazards_{at}_before)" for at, ratio in enumerate(ratios, 1))
            before, after = (
                f"EXP(0-{ratios[0]}*hazards_1{end}-{ratios[1]}*hazards_2{end})" for end in ("_before", "")
            )
            share = f"{own}/({own}+{other}+{ZERO})"
            found["incidence", ""] = f"SUMPRODUCT((curve_times<={years})*({before}-{after})*{share})"
        known = f"AND(ISNUMBER({score}),{years}<=MAX(curve_times))"
        return {
            f'="{kind}_"&{years}&"{end}"': f'IF({known},ROUND({own},{curve["digits"]}),"")'
            for (kind, end), own in found.items()
        }

    def _say(self, key: str, name: str = "", value: str = "", known: str = "") -> str:
        """The message, whose parts are formulas."""
        parts = {"{name}": name, "{value}": value, "{known}": known}
        return "&".join(
            parts.get(own) or self._text(own) for own in re.split(r"({\w+})", MESSAGES[key]) if own
        )

    def _text(self, text: str) -> str:
        self.texts += [text] * (text not in self.texts)
        return f"model!$A${self.texts.index(text) + 2}"

    def _block(self, heading: str, formulas: Iterable[str]) -> list[str]:
        return [self._add(heading, formula) for formula in formulas]

    def _add(self, heading: str, formula: str) -> str:
        self.steps[f"{len(self.steps) + 1} {heading}"] = formula
        return f"steps!{get_column_letter(len(self.steps))}{ROW}"


def _span(cells: list[str]) -> str:
    return f"{cells[0]}:{cells[-1].removeprefix('steps!')}"


def _signed(value: str) -> str:
    return f'IF({value}<0,"","+")&TEXT({value},"0.00")'


def _scaled(value: str, scale: Mapping[str, float]) -> str:
    return f"(MIN(MAX({value},{scale['low']}),{scale['high']})-({scale['centre']}))/{scale['spread']}"


def _may_diverge(formula: Formula) -> bool:
    """A divisor that is a square plus a positive number is never 0."""
    match formula:
        case Operation("/", left, Operation("+", float(floor), Operation("*", a, b))) if floor > 0 and a == b:
            return _may_diverge(left) or _may_diverge(a)
        case Operation(sign, left, right):
            return sign == "/" or _may_diverge(left) or _may_diverge(right)
    return False


def _in_range(value: str) -> str:
    """Tiny numbers are scaled before a comparison, as some spreadsheets take them for 0."""
    size = f"ABS({value})"
    return f"SIGN(SIGN({value})+0.5)*IF({size}>3.4E+38,{INFINITY},IF({size}*1E+38<1.2,{ZERO},{size}))"
