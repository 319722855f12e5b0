"""The operators that draw new text over a page."""

from collections.abc import Iterable, Sequence
from typing import Any

import pikepdf

from doclane.document.box import Box
from doclane.engines.pdfium.frame import Frame, Matrix, PdfRect, concatenate
from doclane.operations.translate.pdf.geometry import inverse, moved, placed, rect_around, rotation
from doclane.operations.translate.pdf.glyphs import FIRST_CJK, Bitmap, Cover, Link, Paint, Path
from doclane.operations.translate.pdf.inline import Atom, InlineStyle, style_of
from doclane.operations.translate.pdf.lie import LEVEL, Lie
from doclane.operations.translate.pdf.typefaces import Typeface
from doclane.operations.translate.pdf.words import Letter, Row

# In ems.
SLANT = 0.2
FALSE_BOLD_STROKE = 0.03
UNDERLINE = (0.13, 0.18)
STRIKE = (-0.33, -0.28)
LINK_EXTENT = (0.85, 0.2)
SHADE_EXTENT = (0.86, 0.14)
STRAIGHT_RUN = 1.5  # on a bent page


class Drawing:
    """Text is kept as text until the fonts are subset, which gives their glyphs new numbers."""

    def __init__(self, resources: pikepdf.Object) -> None:
        self._resources = resources
        self._names: dict[object, str] = {}
        self._parts: list[str | tuple[Typeface, str]] = []
        self._frame: Frame | None = None
        self._lie = LEVEL
        self._paint: Paint | None = None
        self.links: dict[Link, list[PdfRect]] = {}  # where each link's words now are
        self.atoms: list[PdfRect] = []  # and where the atoms are

    def encode(self) -> bytes:
        text = (p if isinstance(p, str) else f"<{p[0].encode(p[1]).hex()}>" for p in self._parts)
        return "".join(text).encode() + (b"Q\n" if self._frame else b"")

    def turn_to(self, frame: Frame, lie: Lie = LEVEL) -> None:
        """What follows is given in this frame, along print that lies so."""
        if (frame, lie) != (self._frame, self._lie):
            matrix = concatenate(rotation(lie.skew, frame.size), inverse(frame.matrix))
            self._write("Q " * bool(self._frame) + "q", matrix, "cm")
            self._frame, self._lie, self._paint = frame, lie, None

    def cover(self, pdf: pikepdf.Pdf, cover: Cover) -> None:
        image = _image(pdf, cover.paper, pikepdf.Name.DeviceRGB)
        image.SMask = _image(pdf, cover.mask, pikepdf.Name.DeviceGray)
        image.Interpolate = True
        box, name = cover.box, self._name("/XObject", image.objgen, image)
        self._write("q", (box.width, 0, 0, -box.height, box.left, box.bottom), f"cm {name} Do Q")

    def row(self, row: Row, size: float, scale: float) -> None:
        x = start = row.left
        run: list[tuple[Letter, float]] = []  # each with the extra space after it
        for word in row.words:
            last = word is row.words[-1]
            for part in [*word.parts, *([word.space] if word.space and not last else [])]:
                if run and self._ends_run(run[0][0], part, (x - start) / size):
                    self._run(run, (start, x), row.baseline, size * scale)
                    run = []
                if isinstance(part, Atom):
                    self.atom(part, x, row.baseline, scale)
                    x += part.box.width * scale
                else:
                    start = start if run else x
                    run.append((part, 0))
                    x += part.width * scale
            extra = (
                0
                if last
                else row.stretch * word.stretches + (0 if word.space else word.gap * scale)
            )
            x += extra
            if run:
                run[-1] = (run[-1][0], extra)
        if run:
            self._run(run, (start, x), row.baseline, size * scale)

    def _ends_run(self, first: Letter, part: Letter | Atom, ems: float) -> bool:
        is_long = self._lie.bend is not None and ems > STRAIGHT_RUN
        return is_long or isinstance(part, Atom) or not _look_alike(part, first)

    def atom(self, atom: Atom, x: float, baseline: float, scale: float) -> None:
        move = (scale, 0, 0, scale, x - atom.box.left * scale, baseline - atom.baseline * scale)
        span, size = (x, x + atom.box.width * scale), atom.glyphs[0].size * scale
        self._shade(style_of(atom.glyphs[0]), span, baseline, size)
        for glyph in (twin for own in atom.glyphs for twin in (own, *own.twins)):
            matrix = concatenate(glyph.matrix, move)
            font = self._name("/Font", glyph.font, glyph.font.object)
            self._set_paint(glyph.paint)
            self._write(f"BT {font} 1 Tf", matrix, f"Tm <{glyph.code.hex()}> Tj ET")
            left, _, right, _ = moved(Box(glyph.left, 0, glyph.right, 0), move)
            y = baseline + (glyph.baseline - atom.baseline) * scale
            self._decorate(style_of(glyph), (left, right), y, glyph.size * scale)
        for bar, box in atom.bars:
            if bar.path:
                self._path(bar.path, bar.paint, concatenate(atom.frame, move))
            else:
                self._fill(placed(box, move), bar.paint)
        assert self._frame
        self.atoms.append(moved(atom.box, concatenate(move, inverse(self._frame.matrix))))

    def _path(self, path: Path, paint: Paint, move: Matrix) -> None:
        self._set_paint(paint)
        steps = pikepdf.unparse_content_stream(path.steps).decode("latin-1")
        matrix = " ".join(f"{value:.7f}" for value in concatenate(path.matrix, move))
        stroke = self._colour(paint, stroking=True)
        self._write("q", matrix, "cm", stroke, [path.line_width], "w", steps, path.operator, "Q")

    def _run(
        self, run: Sequence[tuple[Letter, float]], span: tuple[float, float], y: float, size: float
    ) -> None:
        face, style = run[0][0].face, run[0][0].style
        self._shade(style, span, y, size)
        self._set_paint(style.paint)
        false_bold = style.bold and not face.font.bold
        if false_bold:
            self._write(
                "q", self._colour(style.paint, stroking=True), [FALSE_BOLD_STROKE * size], "w 2 Tr"
            )
        # Chinese has no italics, and is hard to read when it is slanted.
        slanted = style.italic and not face.font.italic and run[0][0].character < FIRST_CJK
        squeeze = run[0][0].squeeze
        start, end = self._lie.bend.drop(span, y).tolist() if self._lie.bend else (0, 0)
        slope = (end - start) / max(span[1] - span[0], 1)
        matrix = (squeeze, squeeze * slope, SLANT * slanted, -1, span[0], y + start)
        self._write("BT", self._name("/Font", face, face.object), [size], "Tf", matrix, "Tm [")
        text = ""
        for letter, extra in run:
            text += letter.character
            if extra:
                self._parts += [(face, text), f"{-1000 * extra / size / squeeze:.1f}"]
                text = ""
        self._parts += [(face, text), "] TJ ET Q\n" if false_bold else "] TJ ET\n"]
        face.used.update(letter.character for letter, _ in run)
        self._decorate(style, span, y, size)

    def _shade(self, style: InlineStyle, span: tuple[float, float], y: float, size: float) -> None:
        if style.shade:
            above, below = SHADE_EXTENT
            self._fill(Box(span[0], y - above * size, span[1], y + below * size), style.shade)

    def _decorate(
        self, style: InlineStyle, span: tuple[float, float], y: float, size: float
    ) -> None:
        assert self._frame
        for top, bottom in [UNDERLINE] * style.underlined + [STRIKE] * style.struck:
            self._fill(Box(span[0], y + top * size, span[1], y + bottom * size), style.paint)
        for link in style.links:
            box = Box(span[0], y - LINK_EXTENT[0] * size, span[1], y + LINK_EXTENT[1] * size)
            rect = moved(box, inverse(self._frame.matrix))
            boxes = self.links.setdefault(link, [])
            if boxes and _side_by_side(boxes[-1], rect, size):
                rect = rect_around([boxes.pop(), rect])
            boxes.append(rect)

    def _fill(self, box: Box, paint: Paint) -> None:
        self._set_paint(paint)
        self._write([box.left, box.top, box.width, box.height], "re f")

    def _set_paint(self, paint: Paint) -> None:
        if paint.alpha != (self._paint.alpha if self._paint else 1):
            state = pikepdf.Dictionary(ca=paint.alpha, CA=paint.alpha)
            self._write(self._name("/ExtGState", paint.alpha, state), "gs")
        if paint != self._paint or paint.space is not None:
            self._write(self._colour(paint, stroking=False))
        self._paint = paint

    def _colour(self, paint: Paint, stroking: bool) -> str:
        select, operator = ("CS", paint.operator.upper()) if stroking else ("cs", paint.operator)
        colour = f"{_numbers(paint.values)} {operator}"
        if paint.operator != "scn":
            return colour
        if isinstance(paint.space, pikepdf.Name):
            return f"{paint.space} {select} {colour}"
        return f"{self._name('/ColorSpace', paint.space.unparse(), paint.space)} {select} {colour}"

    def _name(self, kind: str, key: object, value: Any) -> str:
        if key not in self._names:
            if kind not in self._resources:
                self._resources[kind] = pikepdf.Dictionary()
            number = len(self._names)
            while f"/Doclane{number}" in self._resources[kind]:  # a translation of a translation
                number += 1
            self._names[key] = f"/Doclane{number}"
            self._resources[kind][self._names[key]] = value
        return self._names[key]

    def _write(self, *items: str | Iterable[float]) -> None:
        self._parts.append(" ".join(i if isinstance(i, str) else _numbers(i) for i in items) + "\n")


def _image(pdf: pikepdf.Pdf, bitmap: Bitmap, space: pikepdf.Name) -> pikepdf.Stream:
    return pdf.make_stream(
        bitmap.deflated,
        Subtype=pikepdf.Name.Image,
        Width=bitmap.width,
        Height=bitmap.height,
        ColorSpace=space,
        BitsPerComponent=8,
        Filter=pikepdf.Name.FlateDecode,
    )


def _look_alike(a: Letter, b: Letter) -> bool:
    return a.face is b.face and a.style == b.style


def _numbers(values: Iterable[float]) -> str:
    return " ".join(f"{value:.4f}".rstrip("0").rstrip(".") for value in values)


def _side_by_side(a: PdfRect, b: PdfRect, size: float) -> bool:
    left, bottom, right, top = rect_around([a, b])
    return min(right - left, top - bottom) < 1.6 * size
