"""The strings, styles and cells of an xlsb workbook."""

import re
import struct
from functools import partial

from doclane.blame import Damage
from doclane.converters.common.grid.cells import Place, SheetGrid
from doclane.converters.common.grid.fonts import (
    BOLD_WEIGHT,
    PLAIN,
    CellFont,
    cell_font,
    runs_from,
    with_runs,
)
from doclane.converters.common.grid.spill import Columns
from doclane.converters.common.grid.style import CellStyle, names_a_colour
from doclane.converters.common.limits import CellBudget
from doclane.converters.common.number_formats import BUILTIN_FORMATS
from doclane.converters.common.ole.binary import number
from doclane.converters.common.unseen import UNKNOWN, WHITE, Colour, is_lost_in
from doclane.converters.common.values import unpacked
from doclane.converters.xlsb.records import records, string

_SHARED_STRING, _FONT, _FORMAT, _FILL, _STYLE, _CELL_STYLES = 19, 43, 44, 45, 47, 617
_BLANK, _PACKED, _ERROR, _BOOLEAN, _REAL, _TEXT, _SHARED, _RICH = 1, 2, 3, 4, 5, 6, 7, 62
_FORMULAS = {8: _TEXT, 9: _REAL, 10: _BOOLEAN, 11: _ERROR}  # by the kind of their result
_SHORT = {kind + 11: kind for kind in range(_BLANK, _SHARED + 1)}  # these follow the cell before
CELLS = frozenset({*_SHORT.values(), _RICH, *_FORMULAS, *_SHORT})
_ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}
_ROW, _COLUMNS, _ROW_HAS_STYLE = 0, 60, 0x40
_TEXT_FORMULA, _LITERAL, _HYPERLINK = 8, b"\x17", b"\x67\x01"
# After the address: no name, a cell's or a literal one, and then the call.
_REST_OF_LINK = re.compile(
    rb"(?:[\x24\x44\x64].{6}|\x17(?P<size>..)(?P<name>.*))?[\x22\x42\x62][\1\2]" + _HYPERLINK,
    re.DOTALL,
)
_IS_STRUCK, _FONT_COLOUR, _FONT_NAME = 8, 12, 21


class Cells:
    """Puts the records of cells into a grid, as their styles display them."""

    def __init__(self, styles: bytes, strings: bytes, date1904: bool, budget: CellBudget) -> None:
        self._budget = budget
        self._fonts: dict[int, CellFont] = {}
        self._grounds: dict[int, Colour] = {}  # by style
        self._general = CellStyle("General", date1904)
        self._styles = dict(enumerate(self._read_styles(styles, date1904)))
        self._strings = [self._rich(b) for kind, b in records(strings) if kind == _SHARED_STRING]

    def put(self, grid: SheetGrid, y: int, x_before: int, kind: int, body: bytes) -> int:
        """Returns the cell's column."""
        kind, body = _in_full(kind, body, x_before)
        x = int.from_bytes(body[:4], "little")
        style = self._styles.get(int.from_bytes(body[4:7], "little"), self._general)
        if kind == _BLANK or not (text := self._value(_FORMULAS.get(kind, kind), body[8:], style)):
            return x
        if kind == _TEXT_FORMULA and _HYPERLINK in body and (url := _address(body)):
            grid.links[y, x] = url
        row = grid.rows.setdefault(y, [])
        if style.bold and not row:
            grid.bold_rows.add(y)
        self._budget.spend(max(x + 1 - len(row), 1))
        row += [""] * (x + 1 - len(row))
        if style.is_unseen and type(text) is str:  # runs have colours of their own
            grid.unseen.append((y, x))
        row[x] = grid.in_font((y, x), text, style.font)
        return x

    def keep_spilled(self, grid: SheetGrid, sheet: bytes) -> None:
        """Unseen texts that run on over a cell of another colour are seen after all."""
        columns, unseen, rows = Columns(), set(grid.unseen), {y for y, _ in grid.unseen}
        grounds: dict[Place, Colour] = {}
        of_rows: dict[int, Colour] = {}
        texts, y, x = list[Place](), 0, -1
        for kind, body in records(sheet):
            if kind == _COLUMNS:
                first, last, width, style = unpacked("<4I", body)
                columns.add(first, last, width / 256, self._grounds.get(style, UNKNOWN))
            elif kind == _ROW:
                y, x = number(body, 0), -1
                if number(body, 11, 1) & _ROW_HAS_STYLE:
                    of_rows[y] = self._grounds.get(number(body, 4), UNKNOWN)
            elif kind in CELLS and y in rows:
                kind, body = _in_full(kind, body, x)
                x = number(body, 0)
                grounds[y, x] = self._grounds.get(number(body, 4, 3), UNKNOWN)
                if (y, x) in unseen and _FORMULAS.get(kind, kind) in (_TEXT, _SHARED, _RICH):
                    texts.append((y, x))

        def ground(y: int, x: int) -> Colour:
            return grounds.get((y, x), of_rows.get(y, columns.ground(x)))

        shown = {
            (y, x) for y, x in texts if columns.shows_beside(grid.rows[y], x, partial(ground, y))
        }
        grid.unseen = [place for place in grid.unseen if place not in shown]

    def _value(self, kind: int, data: bytes, style: CellStyle) -> str:
        if kind == _REAL:
            return style.format.number(unpacked("<d", data)[0])
        if kind == _PACKED:
            return style.format.number(_rk_number(data))
        if kind == _BOOLEAN:
            return "TRUE" if unpacked("B", data)[0] else "FALSE"
        if kind == _ERROR:
            return _ERRORS.get(unpacked("B", data)[0], "#N/A")
        if kind == _SHARED:
            if (index := int.from_bytes(data[:4], "little")) >= len(self._strings):
                raise Damage("a cell names a string that is not there")
            text = self._strings[index]
        else:
            text = self._rich(data if kind == _RICH else b"\0" + data)
        return style.format.text(text) if text and style.format.changes_text else text

    def _rich(self, data: bytes) -> str:
        stored, end = string(data, 1)
        text = stored.replace("\r\n", "\n").strip()
        if not data[0] & 1:
            return text
        count = int.from_bytes(data[end : end + 4], "little")
        starts = [unpacked("<HH", data, end + 4 + 4 * run) for run in range(count)]
        fonts = [(start, self._fonts.get(font, PLAIN)) for start, font in starts]
        return with_runs(text, runs_from(stored, fonts))

    def _read_styles(self, part: bytes, date1904: bool) -> list[CellStyle]:
        codes, bold, styles = dict(BUILTIN_FORMATS), set(), list[CellStyle]()
        inks: dict[int, Colour] = {}
        grounds: dict[int, Colour] = {}
        for kind, body in records(part):
            if kind == _FORMAT:
                codes[int.from_bytes(body[:2], "little")] = string(body, 2)[0]
            elif kind == _FONT:
                flags, weight, script = unpacked("<3H", body, 2)
                if weight >= BOLD_WEIGHT:
                    bold.add(len(self._fonts))
                name = string(body, _FONT_NAME)[0]
                inks[len(inks)] = _colour(body, _FONT_COLOUR)
                self._fonts[len(self._fonts)] = cell_font(name, bool(flags & _IS_STRUCK), script)
            elif kind == _FILL:
                by_pattern = {0: WHITE, 1: _colour(body, 4)}
                grounds[len(grounds)] = by_pattern.get(unpacked("<I", body)[0], UNKNOWN)
            elif kind == _CELL_STYLES:
                styles.clear()  # those before were the named styles
            elif kind == _STYLE:
                format, font, fill = unpacked("<3H", body, 2)
                code, look = codes.get(format) or "General", self._fonts.get(font, PLAIN)
                is_lost = is_lost_in(inks.get(font, UNKNOWN), grounds.get(fill, UNKNOWN))
                self._grounds[len(styles)] = grounds.get(fill, UNKNOWN)
                is_unseen = is_lost and not names_a_colour(code)
                styles.append(CellStyle(code, date1904, font in bold, look, is_unseen))
        return styles


def _in_full(kind: int, body: bytes, x_before: int) -> tuple[int, bytes]:
    if kind not in _SHORT:
        return kind, body
    return _SHORT[kind], struct.pack("<I", min(x_before + 1, 2**32 - 1)) + body


def _address(body: bytes) -> str:
    """That of a formula which is one call of HYPERLINK() with a literal address."""
    start = string(body, 8)[1] + 2
    tokens = body[start + 4 : start + 4 + number(body, start)]
    end = 3 + 2 * number(tokens, 1, 2)
    rest = _REST_OF_LINK.fullmatch(tokens, end) if tokens.startswith(_LITERAL) else None
    if not rest or len(rest["name"] or b"") != 2 * int.from_bytes(rest["size"] or b"", "little"):
        return ""
    url = tokens[3:end].decode("utf-16-le", "replace")
    return "" if url.startswith("#") else url


def _colour(data: bytes, offset: int) -> Colour:
    """A BrtColor. Beside a theme's or a palette's colour, Excel stores what that comes to."""
    flags, _, tint, rgb = unpacked("<BBh3s", data, offset)
    is_stated = flags & 1 and flags >> 1 and not tint
    return int.from_bytes(rgb) if is_stated else UNKNOWN


def _rk_number(data: bytes) -> float:
    """An RkNumber: 30 bits of an integer or of a double, perhaps in hundredths."""
    bits = int.from_bytes(data[:4], "little", signed=True)
    value: float = bits >> 2 if bits & 2 else struct.unpack("<d", struct.pack("<4xi", bits & ~3))[0]
    return value / 100 if bits & 1 else float(value)
