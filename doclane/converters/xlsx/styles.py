"""What an xlsx cell's style says of how its value is displayed."""

from doclane.converters.common.archive import Node
from doclane.converters.common.grid.fonts import PLAIN, CellFont
from doclane.converters.common.grid.style import CellStyle
from doclane.converters.common.number_formats import BUILTIN_FORMATS
from doclane.converters.xlsx.fonts import read_font


class XlsxStyles(dict[str, CellStyle]):
    """By a cell's `s` attribute. A workbook may list thousands, so each is read on first use."""

    def __init__(self, root: Node | None, date1904: bool) -> None:
        def listed(path: str) -> list[Node]:
            return [] if root is None else root.findall(path)

        self._date1904 = date1904
        self._codes = {str(number): code for number, code in BUILTIN_FORMATS.items()}
        for node in listed("{*}numFmts/{*}numFmt"):
            self._codes[node.get("numFmtId", "")] = node.get("formatCode", "")
        self._fonts = listed("{*}fonts/{*}font")
        self._formats = listed("{*}cellXfs/{*}xf")
        self._shared: dict[tuple[str, bool, CellFont], CellStyle] = {}

    def __missing__(self, index: str) -> CellStyle:
        code, bold, look = "General", False, PLAIN
        if (cell_format := _at(self._formats, index)) is not None:
            code = self._codes.get(cell_format.get("numFmtId", "0"), code)
            font = _at(self._fonts, cell_format.get("fontId", "0"))
            weight = None if font is None else font.find("{*}b")
            bold = weight is not None and weight.get("val") not in ("0", "false")
            look = PLAIN if font is None else read_font(font)
        if (code, bold, look) not in self._shared:
            self._shared[code, bold, look] = CellStyle(code, self._date1904, bold, look)
        self[index] = self._shared[code, bold, look]
        return self[index]


def _at(nodes: list[Node], index: str) -> Node | None:
    position = int(index) if index.isdecimal() else 0
    return nodes[position] if position < len(nodes) else None
