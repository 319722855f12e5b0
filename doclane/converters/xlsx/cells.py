"""Read the cells of an xlsx worksheet into a grid.

Nearly every program writes cells in one plain form, which a pattern reads several times faster
than a tree can be walked. A batch with any other form in it goes through the XML parser.
"""

import html
import re
from collections.abc import Callable, Iterator

from doclane.blame import Damage
from doclane.converters.common.archive import Node
from doclane.converters.common.grid.cells import Place, SheetGrid, cell_name, column_index
from doclane.converters.common.limits import CellBudget
from doclane.converters.common.values import whole_number
from doclane.converters.xlsx.stream import Batches
from doclane.converters.xlsx.strings import clean, read_string, rich_text
from doclane.converters.xlsx.styles import XlsxStyles

# Column letters, row number, style, type, formula (after a ">") and stored value, all escaped.
RawCell = tuple[str, str, str, str, str, str]

_PLAIN_CELL = re.compile(
    r'<c(?: r="([A-Z]{1,3})(\d+)"(?: s="(\d+)")?(?: t="(\w+)")?(?:>'
    r"(?:<f[^>]*?(?:/(?=>))?(>[^<]*)(?:</f>)?)?"
    r'(?:<(?:v|is><t)(?: xml:space="preserve")?>([^<]*)</(?:v|t></is)>|<v ?/>)?</c>| ?/>)|[\s>/])'
)
_TEXT_KINDS = ("s", "str", "inlineStr")
_OTHER_FORM = ("",) * 6
_REFERENCE = re.compile(r"([A-Za-z]{1,3})(\d+)")
_HYPERLINK = re.compile(r'>\s*HYPERLINK\(\s*"([^"#][^"]*)"\s*[,)]', re.IGNORECASE)
_WPS_PICTURE = re.compile(r'DISPIMG\("(\w+)"')


class CellReader:
    """Reads the cells of one worksheet into its grid."""

    def __init__(self, strings: list[str], styles: XlsxStyles, budget: CellBudget) -> None:
        self.grid = SheetGrid()
        self.zero_formulas: list[Place] = []
        self.unseen_texts: list[Place] = []  # unlike numbers, they may run on over other cells
        self.has_other_results = False  # whether any formula holds a result other than 0
        self.pictures: list[tuple[Place, str]] = []  # in cells, by WPS's name or Excel's number
        self._strings, self._styles, self._budget = strings, styles, budget
        self._row_number = 0

    def read(self, batches: Batches, report: Callable[[], None]) -> None:
        for batch in batches:
            report()
            prefix = batches.prefix
            if not any(f"<{prefix}{tag}" in batch for tag in ("v", "is", "f")):
                self._row_number += batch.count(f"<{prefix}row")  # only styled, empty cells
                continue
            cells: list[RawCell] = _PLAIN_CELL.findall(batch)
            if prefix or not cells or _OTHER_FORM in cells or "<!" in batch:
                cells = list(self._walk(batches.parse(batch)))
            else:
                self._row_number = int(cells[-1][1])
            self._place(cells)

    def _place(self, cells: list[RawCell]) -> None:
        """The hot loop: common cells pass through it without a call to Python code."""
        strings, styles, rows = self._strings, self._styles, self.grid.rows
        row: list[str] = []
        current, blanks = "", 0
        for letters, number, style_index, kind, formula, stored in cells:
            if formula:
                self._note_formula((int(number) - 1, column_index(letters)), kind, formula, stored)
            if not stored:
                blanks += 1
                continue
            style = styles[style_index]
            if kind == "s":
                try:
                    text = strings[int(stored)]
                except (ValueError, IndexError):
                    raise Damage("a cell names a string that is not there") from None
                if style.format.changes_text and text:
                    text = style.format.text(text)
            elif not kind or kind == "n":
                text = style[stored]
            else:
                text = self._other_value(kind, stored, style_index)
            if not text:
                continue
            if style.is_marked or type(text) is not str:
                place = int(number) - 1, column_index(letters)
                if style.is_unseen and type(text) is str:  # runs have colours of their own
                    self._note_unseen(place, kind)
                text = self.grid.in_font(place, text, style.font)
            if number != current:
                current, row = number, rows.setdefault(int(number) - 1, [])
                if style.bold and not row:
                    self.grid.bold_rows.add(int(number) - 1)
            x = column_index(letters)
            if x == len(row):
                row.append(text)
                continue
            if x > len(row):
                self._budget.spend(x - len(row))
                row += [""] * (x + 1 - len(row))
            row[x] = text
        self._budget.spend(len(cells) - blanks)

    def _note_unseen(self, place: Place, kind: str) -> None:
        self.grid.unseen.append(place)
        if kind in _TEXT_KINDS:
            self.unseen_texts.append(place)

    def _other_value(self, kind: str, stored: str, style_index: str) -> str:
        if kind == "b":
            return "FALSE" if stored.strip() in ("0", "false") else "TRUE"
        style = self._styles[style_index]
        if kind == "d":
            return style.iso_date(stored.strip())
        text = clean(html.unescape(stored))
        return style.format.text(text) if text and kind != "e" else text

    def _note_formula(self, place: Place, kind: str, formula: str, stored: str) -> None:
        if "DISPIMG" in formula and (picture := _WPS_PICTURE.search(html.unescape(formula))):
            self.pictures.append((place, picture[1]))
        if "HYPERLINK" in formula and (link := _HYPERLINK.match(html.unescape(formula))):
            self.grid.links[place] = link[1]
        if stored == "0" and kind != "b":
            self.zero_formulas.append(place)
        elif stored or kind == "str":
            self.has_other_results = True
        else:
            self.grid.uncalculated.append(place)

    def _walk(self, rows: Node) -> Iterator[RawCell]:
        for row in rows.iterchildren("{*}row"):
            self._row_number = whole_number(row.get("r") or str(self._row_number + 1))
            x = -1
            for cell in row.iterchildren("{*}c"):
                reference = _REFERENCE.fullmatch(cell.get("r", ""))
                letters = reference[1] if reference else cell_name(0, x + 1)[:-1]
                number = reference[2] if reference else str(self._row_number)
                x = column_index(letters)
                if cell.get("vm") and cell.get("t") == "e":
                    self.pictures.append(((int(number) - 1, x), cell.get("vm", "")))
                if cell.get("t") == "inlineStr" and (run := cell.find("{*}is/{*}r/..")) is not None:
                    self._strings.append(read_string(run))  # a raw cell cannot hold its fonts
                    yield letters, number, cell.get("s", ""), "s", "", str(len(self._strings) - 1)
                elif len(cell):
                    yield letters, number, cell.get("s", ""), cell.get("t", ""), *_content(cell)


def _content(cell: Node) -> tuple[str, str]:
    formula = stored = ""
    for child in cell:
        name = str(child.tag).rpartition("}")[2]
        if name == "f":
            formula = ">" + (child.text or "")
        elif name in ("v", "is"):
            stored = (child.text if name == "v" else rich_text(child)) or stored
    return formula.replace("&", "&amp;"), stored.replace("&", "&amp;")
