"""Follow texts through formulas, to find how each is used.

A text that is only shown may become anything. One that is compared whole must change alike
everywhere, and stay apart from the others. One whose letters are read must stay as it is.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from doclane.operations.translate.office.sheets.areas import LAST_COLUMN, LAST_ROW, Area
from doclane.operations.translate.office.sheets.syntax import COMPARISONS, Term

CRITERION = re.compile(r"(<>|=)?(.*)", re.DOTALL)  # as in COUNTIF(A:A, "<>done")


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_READS_LETTERS = _names(
    "LEFT LEFTB RIGHT RIGHTB MID MIDB LEN LENB FIND FINDB SEARCH SEARCHB SUBSTITUTE REPLACE"
    " REPLACEB TEXTBEFORE TEXTAFTER TEXTSPLIT VALUE NUMBERVALUE DATEVALUE TIMEVALUE CODE UNICODE"
    " EXACT REGEXTEST REGEXEXTRACT REGEXREPLACE FILTERXML ENCODEURL WEBSERVICE ADDRESS CONVERT"
    " GETPIVOTDATA ARABIC DECIMAL EVALUATE SORT SORTBY LAMBDA MAP REDUCE SCAN BYROW BYCOL"
    # Their criteria match the start of a text.
    " DSUM DCOUNT DCOUNTA DGET DMAX DMIN DAVERAGE DPRODUCT DSTDEV DSTDEVP DVAR DVARP"
)
_BUILDS = _names("& CONCAT CONCATENATE TEXTJOIN REPT TRIM CLEAN UPPER LOWER PROPER ASC DBCS")
_CALCULATES = _names(
    "+ - * / ^ % YEAR MONTH DAY HOUR MINUTE WEEKDAY WEEKNUM DAYS DAYS360 DATEDIF EDATE EOMONTH"
    " NETWORKDAYS WORKDAY YEARFRAC"
)
_PASSES_ALL = _names("IFERROR IFNA IFS T TRANSPOSE VSTACK HSTACK SINGLE ANCHORARRAY") | {""}
_PASSES_FIRST = _names("INDEX TAKE DROP CHOOSECOLS CHOOSEROWS TOCOL TOROW WRAPROWS WRAPCOLS")
# Where the first range stands that is followed by its criterion, and whether more pairs follow.
_CRITERIA = {"COUNTIF": (0, False), "SUMIF": (0, False), "AVERAGEIF": (0, False)}
_CRITERIA |= {"COUNTIFS": (0, True)}
_CRITERIA |= dict.fromkeys(("SUMIFS", "AVERAGEIFS", "MAXIFS", "MINIFS"), (1, True))
_WILDCARD = re.compile(r"[*?]|^[<>=].*[^\W\d]")


class Flow(NamedTuple):
    """Where the text that a formula, or a part of one, gives may come from."""

    texts: tuple[str, ...] = ()
    areas: tuple[Area, ...] = ()
    is_built: bool = False  # it may be a piece of such text, or several joined


def joined(flows: Iterable[Flow], is_built: bool = False) -> Flow:
    flows = list(flows)
    return Flow(
        tuple(text for flow in flows for text in flow.texts),
        tuple(area for flow in flows for area in flow.areas),
        is_built or any(flow.is_built for flow in flows),
    )


class Comparison(NamedTuple):
    key: Flow
    among: Flow
    by_order: bool = False
    takes_wildcards: bool = False


@dataclass(slots=True)
class Uses:
    """All that a workbook's formulas do with text."""

    written: dict[str, None] = field(default_factory=dict)  # the texts in formulas, in order
    read: set[Flow] = field(default_factory=set)
    calculated: set[Flow] = field(default_factory=set)  # a text there is read as a number or date
    compared: set[Comparison] = field(default_factory=set)
    searched: set[tuple[str, Flow]] = field(default_factory=set)  # only for whether it is there
    functions: set[str] = field(default_factory=set)


class FormulaReader:
    """Notes the uses of one formula. `resolve` gives the flow of a reference or of columns."""

    def __init__(self, uses: Uses, resolve: Callable[[Term], Flow]) -> None:
        self._uses, self._resolve = uses, resolve
        self._variables: dict[str, Flow] = {}

    def flow(self, term: Term) -> Flow:
        if term.kind == "text":
            self._uses.written[term.text] = None
            return Flow((term.text,) * bool(term.text))
        if term.kind == "reference" and term.text.lower() in self._variables:
            return self._variables[term.text.lower()]
        if term.kind != "call":
            return Flow() if term.kind == "sign" else self._resolve(term)
        self._uses.functions.add(name := term.text)
        if name in COMPARISONS:
            return self._comparison(name, term.arguments)
        if name in _CRITERIA:
            return self._criteria(name, term.arguments)
        if name == "LET":
            return self._let(term.arguments)
        if name in ("ISNUMBER", "ISERROR", "ISERR") and self._is_plain_search(term.arguments[0]):
            return Flow()
        flows = [*map(self.flow, term.arguments), *[Flow()] * 4]  # those left out give nothing
        if name in ("VLOOKUP", "HLOOKUP", "LOOKUP", "XLOOKUP", "MATCH", "XMATCH"):
            return self._lookup(name, term.arguments, flows)
        return self._special(name, term.arguments, flows) or self._usual(name, flows)

    def _usual(self, name: str, flows: list[Flow]) -> Flow:
        if name in _READS_LETTERS:
            self._uses.read.update(flows)
            return Flow(is_built=name not in ("LEN", "LENB", "FIND", "SEARCH", "VALUE"))
        if name in _BUILDS or name in _PASSES_ALL:
            return joined(flows, name in _BUILDS)
        if name in ("IF", "CHOOSE"):
            return joined(flows[1:])
        if name in _PASSES_FIRST:
            return flows[0]
        self._uses.read.add(Flow(joined(flows).texts))  # a unit or an option, such as "filename"
        if name in _CALCULATES:
            self._uses.calculated.add(Flow(areas=joined(flows).areas))
        return Flow()

    def _special(self, name: str, terms: Sequence[Term], flows: list[Flow]) -> Flow | None:
        match name:
            case "INDIRECT":
                self._uses.read.add(flows[0])
                return Flow(areas=(Area(""),))
            case "HYPERLINK":
                self._uses.read.add(flows[0])
                return flows[1]
            case "TEXT":
                self._uses.read.add(flows[1])
                self._uses.calculated.add(flows[0])
                return flows[0]._replace(is_built=True)
            case "OFFSET":
                return Flow(areas=tuple(_reach(area, terms) for area in flows[0].areas))
            case "FILTER":
                return joined([flows[0], flows[2]])
            case "UNIQUE":
                self._uses.compared.add(Comparison(flows[0], flows[0]))
                return flows[0]
            case "SWITCH":
                self._uses.compared.add(Comparison(flows[0], joined(flows[1 : len(terms) - 1 : 2])))
                return joined([*flows[2::2], flows[len(terms) - 1]])
        return None

    def _let(self, terms: Sequence[Term]) -> Flow:
        for name, term in zip(terms[::2], terms[1::2], strict=False):
            self._variables[name.text.lower()] = self.flow(term)
        return self.flow(terms[-1])

    def _comparison(self, sign: str, terms: Sequence[Term]) -> Flow:
        if terms[0].text == "LEN" and terms[0].arguments and terms[1].text == "0":
            self.flow(terms[0].arguments[0])  # it asks only whether there is text
        else:
            first, *others = map(self.flow, terms)
            self._uses.compared.add(Comparison(first, joined(others), sign not in ("=", "<>")))
        return Flow()

    def _is_plain_search(self, term: Term) -> bool:
        if term.text not in ("SEARCH", "FIND") or len(term.arguments) != 2:
            return False
        sought = term.arguments[0]
        if sought.kind != "text" or _WILDCARD.search(sought.text):
            return False
        self.flow(sought)
        self._uses.searched.add((sought.text, self.flow(term.arguments[1])))
        return True

    def _criteria(self, name: str, terms: Sequence[Term]) -> Flow:
        first, has_more = _CRITERIA[name]
        places = range(first + 1, len(terms) if has_more else min(first + 2, len(terms)), 2)
        for at, term in enumerate(terms):
            if at in places:
                key, by_order = self._criterion(term)
                self._uses.compared.add(Comparison(key, self.flow(terms[at - 1]), by_order, True))
            elif at + 1 not in places:
                self.flow(term)
        return Flow()

    def _criterion(self, term: Term) -> tuple[Flow, bool]:
        """What is sought, and whether by its order."""
        if term.kind == "call" and term.text == "&" and len(term.arguments) == 2:
            sign, rest = term.arguments
            if sign.kind == "text" and sign.text in COMPARISONS:
                return self.flow(rest), sign.text not in ("=", "<>")
        found = CRITERION.fullmatch(term.text)
        if term.kind != "text" or not found:
            return self.flow(term), False
        if not re.search(r"[^\W\d]", found[2]):  # ">5", or "*" for any text
            return Flow(), False
        return self.flow(Term("text", found[2])), False

    def _lookup(self, name: str, terms: Sequence[Term], flows: list[Flow]) -> Flow:
        def setting(at: int) -> str | None:
            return terms[at].text.upper() if at < len(terms) else None

        among, by_order, gives = (
            flows[1],
            True,
            joined(flows[2:4] if flows[2] != Flow() else flows[1:2]),
        )
        if name in ("VLOOKUP", "HLOOKUP"):
            among, gives = _line(flows[1], name, "1"), _line(flows[1], name, setting(2))
            by_order = setting(3) not in ("0", "FALSE", "")
        elif name == "MATCH":
            by_order, gives = setting(2) not in ("0", "FALSE", ""), Flow()
        elif name != "LOOKUP":
            by_order = setting(4 if name == "XLOOKUP" else 2) not in (None, "", "0", "2")
            gives = gives if name == "XLOOKUP" else Flow()
        self._uses.compared.add(Comparison(flows[0], among, by_order, takes_wildcards=True))
        return gives


def is_pattern(text: str) -> bool:
    return bool(_WILDCARD.search(text))


def _line(table: Flow, function: str, number: str | None) -> Flow:
    """One column of a VLOOKUP's table, or one row of an HLOOKUP's."""
    if not (number and number.isdecimal() and len(table.areas) == 1 and table.areas[0].sheet):
        return table
    area, step = table.areas[0], int(number) - 1
    if function == "VLOOKUP":
        return table._replace(areas=(area._replace(left=area.left + step, right=area.left + step),))
    return table._replace(areas=(area._replace(top=area.top + step, bottom=area.top + step),))


def _reach(area: Area, terms: Sequence[Term]) -> Area:
    """Where an OFFSET from the area may lead."""
    rows, columns, height, width = [*(term.text for term in terms[1:]), "", "", "", ""][:4]
    if rows not in ("0", "") or height not in ("1", ""):
        area = area._replace(top=area.top if rows.isdecimal() else 1, bottom=LAST_ROW)
    if columns not in ("0", "") or width not in ("1", ""):
        area = area._replace(left=area.left if columns.isdecimal() else 1, right=LAST_COLUMN)
    return area
