"""What an xlsx cell's style says of how its value is displayed."""

from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.grid.fonts import PLAIN, CellFont
from doclane.converters.common.grid.style import CellStyle, names_a_colour
from doclane.converters.common.number_formats import BUILTIN_FORMATS
from doclane.converters.common.ooxml.markup import ALTERNATE_CONTENT, chosen_branch
from doclane.converters.common.ooxml.theme import Theme
from doclane.converters.common.unseen import Colour
from doclane.converters.xlsx.colours import Colours
from doclane.converters.xlsx.fonts import read_font


class XlsxStyles(dict[str, CellStyle]):
    """By a cell's `s` attribute. A workbook may list thousands, so each is read on first use."""

    def __init__(self, root: Node | None, date1904: bool, theme: Theme) -> None:
        def listed(kind: str, entry: str) -> list[Node]:
            """Hancom Office wraps some entries in alternatives, and they count too."""
            found = () if root is None else root.iterfind(f"{{*}}{kind}s/*")
            entries = (
                chosen_branch(node).find(f"{{*}}{entry}") if node.tag == ALTERNATE_CONTENT else node
                for node in found
            )
            return [node for node in entries if node is not None and local_name(node) == entry]

        self._date1904 = date1904
        self._codes = {str(number): code for number, code in BUILTIN_FORMATS.items()}
        for node in listed("numFmt", "numFmt"):
            self._codes[node.get("numFmtId", "")] = node.get("formatCode", "")
        self._fonts = listed("font", "font")
        self._fills = listed("fill", "fill")
        self._colours = Colours(root, theme)
        self._formats = listed("cellXf", "xf")
        self._grounds: dict[str, Colour] = {}
        self._shared: dict[tuple[str, bool, CellFont, bool], CellStyle] = {}

    def __missing__(self, index: str) -> CellStyle:
        code, bold, look, is_unseen = "General", False, PLAIN, False
        if (cell_format := _at(self._formats, index)) is not None:
            code = self._codes.get(cell_format.get("numFmtId", "0"), code)
            font = _at(self._fonts, cell_format.get("fontId", "0"))
            weight = None if font is None else font.find("{*}b")
            bold = weight is not None and weight.get("val") not in ("0", "false")
            look = PLAIN if font is None else read_font(font)
            fill = _at(self._fills, cell_format.get("fillId", "0"))
            is_unseen = self._colours.hide(font, fill) and not names_a_colour(code)
        if (key := (code, bold, look, is_unseen)) not in self._shared:
            self._shared[key] = CellStyle(code, self._date1904, bold, look, is_unseen)
        self[index] = self._shared[key]
        return self[index]

    def ground(self, index: str) -> Colour:
        if index not in self._grounds:
            cell_format = _at(self._formats, index)
            fill = None if cell_format is None else _at(self._fills, cell_format.get("fillId", "0"))
            self._grounds[index] = self._colours.ground(fill)
        return self._grounds[index]


def _at(nodes: list[Node], index: str) -> Node | None:
    position = int(index) if index.isdecimal() else 0
    return nodes[position] if position < len(nodes) else None
