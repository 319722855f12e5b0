"""Walk a page's operators and note where each glyph and each thin bar is drawn."""

import math
import sys
import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pikepdf

from doclane.document.box import Box
from doclane.engines.pdfium.frame import IDENTITY, Frame, Matrix, PdfRect, concatenate
from doclane.operations.translate.pdf.geometry import as_matrix, as_rect, moved, placed
from doclane.operations.translate.pdf.glyphs import Bar, Content, Drawn, Glyph, Path
from doclane.operations.translate.pdf.source_fonts import SourceFont
from doclane.operations.translate.pdf.state import STATE_OPERATORS, State, resource

Fonts = dict[object, SourceFont | None]

DEEPEST_FORM = 12
THICKEST_BAR = 1.6  # points
TALLEST_SIGN = 60  # points; a root or a bracket that is drawn as a path
LONGEST_PLAIN_PATH = 12  # operators
UPRIGHT_SLOPE = 0.02

_PATH = frozenset({"m", "l", "c", "v", "y", "re", "h"})
_PAINT = frozenset({"S", "s", "f", "F", "f*", "B", "B*", "b", "b*", "n"})
_SHOW = frozenset({"Tj", "TJ", "'", '"'})
_MOVE = frozenset({"BT", "Td", "TD", "Tm", "T*"})
_FILLED_MODES, _STROKED_MODES = (0, 1, 2), (2,)


def operations_of(owner: pikepdf.Object) -> list[Any]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of streams that end in the middle of an operation
        return list(pikepdf.parse_content_stream(owner))


def read_page(page: pikepdf.Page, crop: PdfRect, fonts: Fonts) -> Drawn:
    """`fonts` keeps what is known of the document's fonts from page to page."""
    drawn = Drawn(Content(page.obj, page.obj.get("/Resources", pikepdf.Dictionary())), [], [])
    frames = [Frame(crop, turns).matrix for turns in range(4)]
    _Interpreter(drawn, drawn.content, State(crop), fonts, frames, ()).run()
    return drawn


class _Interpreter:
    """Follows one content stream, and records the glyphs and bars that it draws."""

    def __init__(
        self,
        drawn: Drawn,
        content: Content,
        state: State,
        fonts: Fonts,
        frames: list[Matrix],
        callers: tuple[object, ...],
    ) -> None:
        self._drawn, self._content, self._state = drawn, content, state
        self._fonts, self._frames, self._callers = fonts, frames, callers
        self._saved: list[State] = []
        self._text = self._line = IDENTITY
        self._path: list[Any] = []
        self._clips = self._after_space = False

    def run(self) -> None:
        operations = operations_of(self._content.owner)
        self._content.operators = operators = [sys.intern(str(o.operator)) for o in operations]
        for index, (operator, operation) in enumerate(zip(operators, operations, strict=True)):
            if operator in _PATH:
                self._path.append(operation)
                continue
            # Viewers pass over an operator with the wrong operands.
            try:
                self._do(index, operator, operation)
            except (ValueError, TypeError, LookupError, AttributeError):
                continue

    def _do(self, index: int, operator: str, operation: Any) -> None:
        state = self._state
        if operator in _SHOW:
            self._show(index, operator, list(operation.operands))
        elif operator in _MOVE:
            self._move(operator, list(operation.operands))
        elif operator in STATE_OPERATORS:
            state.apply(operator, list(operation.operands), self._content.resources)
        elif operator in _PAINT:
            self._paint(index, operator)
        elif operator == "q":
            self._saved.append(replace(state))
        elif operator == "Q":
            self._state = self._saved.pop()
        elif operator in ("W", "W*"):
            self._clips = True
        elif operator == "Tf":
            name, size = operation.operands
            state.font, state.size = self._font(self._resource("/Font", name)), float(size)
        elif operator == "gs":
            self._extend_state(self._resource("/ExtGState", operation.operands[0]))
        elif operator == "Do":
            self._enter_form(index, self._resource("/XObject", operation.operands[0]))
        elif operator == "INLINE IMAGE" and operation.iimage.size == (1, 1):
            self._add_bar(index, (0, 0, 1, 1), None)  # how dvips draws a rule

    def _resource(self, kind: str, name: Any) -> Any:
        return resource(self._content.resources, kind, name)

    def _font(self, font: Any) -> SourceFont | None:
        if font is None:
            return None
        key = font.objgen if font.is_indirect else font.unparse()
        if key not in self._fonts:
            try:
                self._fonts[key] = SourceFont(font)
            except Exception:  # damaged in one of countless ways; its text is left alone
                self._fonts[key] = None
        return self._fonts[key]

    def _extend_state(self, settings: Any) -> None:
        state = self._state
        if "/ca" in settings and (alpha := float(settings.ca)) != state.fill.alpha:
            state.fill = replace(state.fill, alpha=alpha)
        if "/LW" in settings:
            state.line_width = float(settings.LW)
        if "/Font" in settings:
            state.font, state.size = self._font(settings.Font[0]), float(settings.Font[1])

    def _enter_form(self, index: int, form: Any) -> None:
        callers = (*self._callers, form.objgen)
        if form.Subtype != "/Form" or form.objgen in self._callers or len(callers) > DEEPEST_FORM:
            return
        state = replace(self._state)
        state.matrix = concatenate(as_matrix(form.get("/Matrix", IDENTITY)), state.matrix)
        state.clip_to(as_rect(form.BBox))
        content = Content(form, form.get("/Resources", self._content.resources))
        self._content.forms[index] = content
        with suppress(pikepdf.PdfError):
            _Interpreter(self._drawn, content, state, self._fonts, self._frames, callers).run()

    def _paint(self, index: int, operator: str) -> None:
        path, clips, self._path, self._clips = self._path, self._clips, [], False
        if not 0 < len(path) <= LONGEST_PLAIN_PATH:
            return
        numbers: list[float] = []
        for step in path:
            values = [float(value) for value in step.operands]
            if str(step.operator) == "re":
                values[2:] = values[0] + values[2], values[1] + values[3]
            numbers += values
        box = (min(numbers[::2]), min(numbers[1::2]), max(numbers[::2]), max(numbers[1::2]))
        if clips:
            self._state.clip_to(box)
        elif operator != "n":
            state = self._state
            self._add_bar(index, box, Path(path, operator, state.matrix, state.line_width))

    def _add_bar(self, index: int, box: PdfRect, path: Path | None) -> None:
        state, stroked = self._state, path is not None and path.operator in "Ss"
        if stroked:
            x0, y0, x1, y1 = box
            half, flat = state.line_width / 2, x1 - x0 > y1 - y0
            dx, dy = (0, half) if flat else (half, 0)
            box = (x0 - dx, y0 - dy, x1 + dx, y1 + dy)
        x0, y0, x1, y1 = box = moved(box, state.matrix)
        thickness = min(x1 - x0, y1 - y0)
        is_level = thickness <= THICKEST_BAR and max(x1 - x0, y1 - y0) > 3 * thickness
        is_level &= not path or sum(str(step.operator) in ("m", "re") for step in path.steps) == 1
        if is_level or (path and thickness < TALLEST_SIGN):
            paint = state.stroke if stroked else state.fill
            self._content.bars[index] = bar = Bar(box, paint, None if is_level else path)
            self._drawn.bars.append(bar)

    def _move(self, operator: str, operands: list[Any]) -> None:
        if operator in ("BT", "Tm"):
            self._line = as_matrix(operands) if operator == "Tm" else IDENTITY
        else:
            x, y = (0, -self._state.leading) if operator == "T*" else map(float, operands)
            if operator == "TD":
                self._state.leading = -y
            self._line = concatenate((1, 0, 0, 1, x, y), self._line)
        self._text = self._line

    def _show(self, index: int, operator: str, operands: list[Any]) -> None:
        state = self._state
        if operator == '"':
            state.word_spacing, state.character_spacing = map(float, operands[:2])
        if operator in "'\"":
            self._move("T*", [])
        font, size = state.font, state.size
        if font is None or not size:
            return
        scaling = (size * state.stretch / 100, 0, 0, size, 0, state.rise)
        a, b, c, d, x, y = concatenate(concatenate(scaling, self._text), state.matrix)
        turns = None if font.vertical else _turns(a, b, c, d, font.drawn)
        frame = self._frames[turns or 0]
        a, b, c, d, x, y = concatenate((a, b, c, d, x, y), frame)
        along = math.hypot(a, b)
        height = abs(a * d - b * c) / along * font.em if along else 0
        bold = font.bold or state.mode in _STROKED_MODES
        visible = state.mode in _FILLED_MODES and height > 0
        step_x, step_y = (c, d) if font.vertical else (a, b)
        shown: list[Glyph | float] = []
        glyphs, advance = [], 0.0
        for item in operands[-1] if operator == "TJ" else operands[-1:]:
            if not isinstance(item, pikepdf.String):
                shown.append(float(item))
                advance -= float(item) / 1000
                continue
            for code, text, width in font.characters(bytes(item)):
                spacing = state.character_spacing + (state.word_spacing if code == b" " else 0)
                step = width + spacing / size
                e, f = x + advance * step_x, y + advance * step_y
                glyph = Glyph(
                    *(text, code, font, state.fill, (a, b, c, d, e, f), -1000 * step, turns),
                    *(e, e + abs(width) * along, f, height),
                    *(bold, self._after_space, visible, font.math),
                )
                shown.append(glyph)
                self._after_space = text.isspace()
                if not self._after_space:
                    glyphs.append(glyph)
                advance += step
        dx, dy = (0, advance * size) if font.vertical else (advance * scaling[0], 0)
        self._text = concatenate((1, 0, 0, 1, dx, dy), self._text)
        self._content.shown[index] = shown
        _clip(glyphs, placed(state.clip, frame))
        self._drawn.glyphs.extend(glyphs)


def _turns(a: float, b: float, c: float, d: float, may_mirror: bool) -> int | None:
    if a * d - b * c <= 0 and not may_mirror:
        return None
    if abs(b) <= UPRIGHT_SLOPE * abs(a):
        return 0 if a > 0 else 2
    if abs(a) <= UPRIGHT_SLOPE * abs(b):
        return 1 if b > 0 else 3
    return None


def _clip(glyphs: list[Glyph], clip: Box) -> None:
    """A cell's text may run on behind its edge. It belongs to the cell, and takes no room."""
    hidden = [glyph for glyph in glyphs if not clip.holds_point(*glyph.centre)]
    for glyph in hidden:
        if len(hidden) == len(glyphs):
            glyph.visible, glyph.is_cut_off = False, glyph.visible
        else:
            glyph.left = glyph.right = min(max(glyph.left, clip.left + 1), clip.right - 1)
