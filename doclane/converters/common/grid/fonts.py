"""What a cell's fonts do to its text: strike it out, raise or lower it, or show signs for it."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from doclane.converters.common.symbols import SYMBOL_FONTS
from doclane.document.metadata import Mark, MarkStyle
from doclane.document.richtext import RichText

BOLD_WEIGHT = 700
_SCRIPTS: dict[int | str, MarkStyle] = {
    1: "sup",
    2: "sub",
    "superscript": "sup",
    "subscript": "sub",
}


class CellFont(NamedTuple):
    """As much of a font as changes what a text says."""

    marks: tuple[MarkStyle, ...] = ()
    symbols: str = ""  # its name, if it is a symbol font


Runs = Sequence[tuple[str, CellFont | None]]
"""A text in pieces. One without a font has that of its cell."""

PLAIN = CellFont()


class RunString(str):
    """A stored string whose pieces have fonts of their own."""

    runs: Runs = ()


def cell_font(name: str, is_struck: bool, script: int | str) -> CellFont:
    """`script` is as the binary formats number it, or as the XML formats name it."""
    marks: tuple[MarkStyle, ...] = ("strike",) if is_struck else ()
    if script in _SCRIPTS:
        marks += (_SCRIPTS[script],)
    return CellFont(marks, name if name in SYMBOL_FONTS else "")


def with_runs(text: str, runs: Runs) -> RunString:
    string = RunString(text)
    string.runs = runs
    return string


def runs_from(text: str, starts: Iterable[tuple[int, CellFont]]) -> Runs:
    """The binary formats say where each font starts, in UTF-16 units."""
    units = text.encode("utf-16-le", "replace")
    return [
        (units[2 * start : 2 * end].decode("utf-16-le", "replace").replace("\r", ""), font)
        for (start, font), (end, _) in pairwise([(0, None), *starts, (len(units), None)])
    ]


def displayed(text: str, font: CellFont) -> tuple[str, list[Mark]]:
    runs = text.runs if isinstance(text, RunString) else [(text, font)]
    if all((own or font) == PLAIN for _, own in runs):
        return str(text), []
    rich = RichText()
    for piece, own in runs:
        marks, symbols = own or font
        rich.add(piece.translate(SYMBOL_FONTS[symbols]) if symbols else piece, marks)
    return rich.finish()
