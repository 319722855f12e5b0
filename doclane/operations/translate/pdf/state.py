"""The graphics state of a content stream, and the operators that do nothing but change it."""

from dataclasses import dataclass, field, replace
from typing import Any

import pikepdf

from doclane.engines.pdfium.frame import IDENTITY, Matrix, PdfRect, concatenate
from doclane.operations.translate.pdf.geometry import as_matrix, moved
from doclane.operations.translate.pdf.glyphs import Paint
from doclane.operations.translate.pdf.source_fonts import SourceFont

_NUMBERS = {
    "Tc": "character_spacing",
    "Tw": "word_spacing",
    "Tz": "stretch",
    "TL": "leading",
    "Ts": "rise",
    "Tr": "mode",
    "w": "line_width",
}
_COLOURS = {"g", "rg", "k", "cs", "sc", "scn"}
_BLACKS = {("g", (0,)), ("rg", (0, 0, 0))}
STATE_OPERATORS = frozenset({"cm", *_NUMBERS, *_COLOURS, *map(str.upper, _COLOURS)})


@dataclass(slots=True)
class State:
    """The graphics state at one point of a content stream."""

    clip: PdfRect  # the box round the clipping path
    matrix: Matrix = IDENTITY
    fill: Paint = field(default_factory=Paint)
    stroke: Paint = field(default_factory=Paint)
    line_width: float = 1
    font: SourceFont | None = None
    size: float = 0
    character_spacing: float = 0
    word_spacing: float = 0
    stretch: float = 100
    leading: float = 0
    rise: float = 0
    mode: float = 0

    def apply(self, operator: str, operands: list[Any], resources: pikepdf.Object) -> None:
        if operator == "cm":
            self.matrix = concatenate(as_matrix(operands), self.matrix)
        elif operator in _NUMBERS:
            setattr(self, _NUMBERS[operator], float(operands[0]))
        elif operator in _COLOURS:
            self.fill = _painted(self.fill, operator, operands, resources)
        else:
            self.stroke = _painted(self.stroke, operator.lower(), operands, resources)

    def clip_to(self, box: PdfRect) -> None:
        x0, y0, x1, y1 = moved(box, self.matrix)
        left, bottom, right, top = self.clip
        self.clip = max(left, x0), max(bottom, y0), min(right, x1), min(top, y1)


def resource(resources: pikepdf.Object, kind: str, name: Any) -> Any:
    found = resources.get(kind)
    return found.get(name) if isinstance(found, pikepdf.Dictionary) else None


def _painted(paint: Paint, operator: str, operands: list[Any], resources: pikepdf.Object) -> Paint:
    if operator == "cs":
        space = resource(resources, "/ColorSpace", operands[0])
        return Paint(space=operands[0] if space is None else space, alpha=paint.alpha)
    if isinstance(operands[-1], pikepdf.Name):  # a pattern is tied to its place; black is not
        return Paint(alpha=paint.alpha)
    values = tuple(map(float, operands))
    if operator in ("sc", "scn") and paint.space is not None:
        return replace(paint, operator="scn", values=values)
    operator = {1: "g", 3: "rg", 4: "k"}[len(values)]
    if (operator, values) in _BLACKS:
        return Paint(alpha=paint.alpha)
    return Paint(operator, values, alpha=paint.alpha)
