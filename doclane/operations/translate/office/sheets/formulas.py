"""Find a workbook's formulas: in cells, names, tables, validations and conditional formats."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from openpyxl.utils import column_index_from_string

from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.ooxml.markup import integer
from doclane.converters.xlsx.strings import unescaped
from doclane.operations.translate.office.sheets.areas import (
    Area,
    Place,
    parse_area,
    parse_areas,
    spread_of,
)
from doclane.operations.translate.office.sheets.syntax import Term, column_names, parse
from doclane.operations.translate.office.sheets.uses import (
    Comparison,
    Flow,
    FormulaReader,
    Uses,
    joined,
)

FORMULA_TAGS = (
    *("{*}f", "{*}formula", "{*}formula1", "{*}formula2", "{*}definedName"),
    *("{*}calculatedColumnFormula", "{*}totalsRowFormula"),
)
_LETTERS = re.compile("[A-Za-z]{1,3}")


class SheetTable(NamedTuple):
    area: Area
    columns: list[str]


def cells_of(sheet: str, root: Node, only_text: bool = True) -> Iterator[tuple[Place, Node]]:
    """Those that may hold text, or all. One without an address follows the one before."""
    number = 0
    for row in root.iterfind("{*}sheetData/{*}row"):
        number, column = integer(row.get("r"), number + 1), 0
        for cell in row:
            letters = cell.get("r", "").rstrip("0123456789")
            column = (
                column_index_from_string(letters) if _LETTERS.fullmatch(letters) else column + 1
            )
            if not only_text or cell.get("t") or (len(cell) and local_name(cell[0]) == "f"):
                yield (sheet, number, column), cell


def listed_choices(formula: Node) -> list[str] | None:
    """The choices of a validation that spells them out."""
    rule = next(formula.iterancestors("{*}dataValidation"), None)
    if rule is None or rule.get("type") != "list":
        return None
    term = parse(formula.text or "")
    return [choice.strip() for choice in term.text.split(",")] if term.kind == "text" else None


class Formulas:
    """Reads formulas into `uses`, and knows where the text of each formula cell comes from."""

    def __init__(self, book: Node, sheets: list[str]) -> None:
        self.uses = Uses()
        self.results: dict[Place, Flow] = {}
        self.choices: list[list[str]] = []
        self.names: dict[str, list[str]] = {}
        self.span_ends: set[str] = set()  # the sheets that are named as in Jan:Dec!A1
        self._sheets = sheets
        self._tables: dict[str, SheetTable] = {}
        self._named: dict[str, Flow] = {}
        for node in book.iter("{*}definedName"):
            self.names.setdefault(node.get("name", "").lower(), []).append(node.text or "")

    def add_table(self, sheet: str, root: Node) -> None:
        columns = [unescaped(n.get("name", "")).lower() for n in root.iter("{*}tableColumn")]
        if area := parse_area(sheet, root.get("ref", "")):
            self._tables[root.get("displayName", "").lower()] = SheetTable(area, columns)

    def read_names(self) -> None:
        for name in self.names:
            self._name(name)

    def read_table(self, sheet: str, root: Node) -> None:
        for node in root.iter(*FORMULA_TAGS):
            self._read(node.text, sheet, spread_of(parse_areas(sheet, root.get("ref", ""))))

    def read_cells(self, cells: list[tuple[Place, Node]]) -> None:
        shared: dict[str | None, Flow] = {}
        for place, cell in cells:
            if (node := cell.find("{*}f")) is None:
                continue
            if node.get("t") != "shared":
                self.results[place] = self._read(node.text, place[0])
                continue
            if node.text:
                spread = spread_of(parse_areas(place[0], node.get("ref", "")))
                shared[node.get("si")] = self._read(node.text, place[0], spread)
            self.results[place] = shared.get(node.get("si"), Flow())

    def read_rules(self, sheet: str, root: Node) -> None:
        for holder in root.iter("{*}conditionalFormatting", "{*}dataValidation"):
            areas = parse_areas(sheet, holder.get("sqref") or holder.findtext("{*}sqref") or "")
            for rule in holder.findall("{*}cfRule") or [holder]:
                self._read_rule(rule, sheet, areas)

    def _read_rule(self, rule: Node, sheet: str, areas: list[Area]) -> None:
        kind, cells = rule.get("type"), Flow(areas=tuple(areas))
        if kind == "textLength":
            self.uses.read.add(cells)
        elif kind in ("duplicateValues", "uniqueValues"):
            self.uses.compared.add(Comparison(cells, cells))
        for node in (node for node in rule.iter(*FORMULA_TAGS) if node.text):
            if choices := listed_choices(node):
                self.choices.append(choices)
                self.uses.written |= dict.fromkeys(choices)
                flow = Flow(tuple(choices))
            else:
                flow = self._read(node.text, sheet, spread_of(areas))
            if kind in ("list", "cellIs"):
                by_order = kind == "cellIs" and rule.get("operator") not in ("equal", "notEqual")
                self.uses.compared.add(Comparison(cells, flow, by_order))

    def _read(self, formula: str | None, sheet: str, spread: tuple[int, int] = (0, 0)) -> Flow:
        reader = FormulaReader(self.uses, partial(self._resolve, sheet, spread))
        return reader.flow(parse(formula or ""))

    def _resolve(self, sheet: str, spread: tuple[int, int], term: Term) -> Flow:
        if term.kind == "columns" or term.text.lower() in self._tables:
            return self._columns(term, sheet)
        if term.owner.startswith("[") and not term.owner.startswith("[0]"):
            return Flow(is_built=True)  # another workbook's text, which is not translated
        if term.text.lower() in self.names:
            return self._name(term.text.lower())
        sheets = self._between(term.owner.lower()) if ":" in term.owner else [term.owner.lower()]
        areas = (parse_area(name or sheet, term.text, spread) for name in sheets)
        return Flow(areas=tuple(filter(None, areas)))

    def _between(self, span: str) -> list[str]:
        self.span_ends.update(span.split(":"))
        ends = [self._sheets.index(name) for name in span.split(":") if name in self._sheets]
        return self._sheets[min(ends) : max(ends) + 1] if ends else []

    def _name(self, name: str) -> Flow:
        if name not in self._named:
            self._named[name] = Flow()  # for a name that refers to itself
            self._named[name] = joined(self._read(formula, "") for formula in self.names[name])
        return self._named[name]

    def _columns(self, term: Term, sheet: str) -> Flow:
        name, wanted = (term.owner, term.text) if term.kind == "columns" else (term.text, "")
        named = self._tables.get(name.lower())
        areas = []
        for area, columns in [named] if named else self._tables.values():
            found = [columns.index(c) for c in column_names(wanted.lower()) if c in columns]
            if found:
                area = area._replace(left=area.left + min(found), right=area.left + max(found))
            if named or (found and area.sheet == sheet):
                has_header = "#headers" in wanted.lower() or "#all" in wanted.lower()
                areas.append(area._replace(top=area.top + (not has_header)))
        return Flow(areas=tuple(areas))
