"""What a page has beside its content: links, form fields, stamps and comments."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from doclane.converters.pdf.appearances import appearance_text, draws_text
from doclane.converters.pdf.sketches import depicted
from doclane.document.box import Box
from doclane.engines.pdfium.frame import Frame, PdfRect
from doclane.pages.content import PageContent, Run, Sketch, Style
from doclane.pages.drawn_marks import without_box_at
from doclane.pages.patterns import length_in_letters
from doclane.pages.result import Block

FIELD_STYLE = Style(font="form field")
FIELD_SIZE = 9.0
LINE_HEIGHT = 1.07  # ems
LARGEST_TICK = 26.0  # points
MAX_APPEARANCES = 40  # on one page, since each costs a copy of it
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TICKED_FIELDS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TEXT_FIELDS = (
    raw.FPDF_FORMFIELD_TEXTFIELD,
    raw.FPDF_FORMFIELD_COMBOBOX,
    raw.FPDF_FORMFIELD_LISTBOX,
)


@dataclass(slots=True)
class Annotations:
    """The links, typed text and comments of one page."""

    links: list[tuple[Box, str]] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)  # typed onto the page
    watermarks: list[Run] = field(default_factory=list)
    strikes: list[Box] = field(default_factory=list)  # as rules
    comments: list[Block] = field(default_factory=list)
    sketches: list[Sketch] = field(default_factory=list)  # ticks and crosses, drawn with a pen
    has_handwriting: bool = False  # anything else that was

    def add_to(self, content: PageContent) -> None:
        """A check box takes the place of the empty one that is printed under it."""
        for tick in [run for run in self.runs if run.text in ("☐ ", "☒ ")]:
            box = Box(tick.left, tick.top, tick.right, tick.bottom)
            content.runs = [piece for run in content.runs for piece in without_box_at(run, box)]
        content.runs += self.runs
        if self.watermarks:
            content.hidden.setdefault("watermark", []).extend(self.watermarks)


def read_annotations(
    pdf: pdfium.PdfDocument, page: pdfium.PdfPage, number: int, frame: Frame
) -> Annotations:
    reader = _AnnotationReader(pdf, number, frame)
    for index, annotation in enumerate(annotations_of(page)):
        if annotation:
            reader.read(annotation, index)
    return reader.found


def annotations_of(page: pdfium.PdfPage) -> Iterator[Any]:
    """Each is open until the next is asked for. One that is damaged is a null handle."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            yield annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def rect_of(annotation: Any) -> PdfRect:
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    return left, bottom, right, top


def wide_string(function: Callable[..., int], *arguments: Any) -> str:
    """Call one of PDFium's functions that fill a buffer with UTF-16."""
    size = function(*arguments, None, 0)
    if size <= 2:
        return ""
    buffer = (ctypes.c_ushort * (size // 2))()
    function(*arguments, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace").replace("\0", "")


class _AnnotationReader:
    """Sorts the annotations of one page by what they add to it."""

    def __init__(self, pdf: pdfium.PdfDocument, number: int, frame: Frame) -> None:
        self._pdf, self._number, self._frame = pdf, number, frame
        self._appearances = 0
        self.found = Annotations()

    def read(self, annotation: Any, index: int) -> None:
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_LINK:
            if url := " ".join(_url(self._pdf, annotation).split()):
                self.found.links.append((self._box(annotation), url))
        elif kind == raw.FPDF_ANNOT_POPUP or raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            return
        elif kind == raw.FPDF_ANNOT_WIDGET:
            value = _field_value(self._pdf, annotation)
            self._type(self._drawn(annotation, index) if value is None else value, annotation)
        elif kind == raw.FPDF_ANNOT_FREETEXT:
            self._type(
                _string(annotation, "Contents") or self._drawn(annotation, index), annotation
            )
        else:
            self._read_markup(annotation, index, kind)

    def _read_markup(self, annotation: Any, index: int, kind: int) -> None:
        drawn = ""
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            self.found.strikes += self._strikes(annotation)
        elif kind == raw.FPDF_ANNOT_INK:
            self._read_ink(annotation)
        elif kind in (raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_WATERMARK):
            drawn = self._drawn(annotation, index)
        if drawn:
            runs = self.found.runs if kind == raw.FPDF_ANNOT_STAMP else self.found.watermarks
            runs.append(replace(_typed(drawn, self._box(annotation), annotation), added=False))
        if (comment := _string(annotation, "Contents")) and comment.lower() != drawn.lower():
            self.found.comments.append(Block("comment", comment, self._box(annotation)))

    def _read_ink(self, annotation: Any) -> None:
        strokes = []
        for index in range(raw.FPDFAnnot_GetInkListCount(annotation)):
            count = raw.FPDFAnnot_GetInkListPath(annotation, index, None, 0)
            points = (raw.FS_POINTF * count)()
            raw.FPDFAnnot_GetInkListPath(annotation, index, points, count)
            strokes.append([self._frame.box((p.x, p.y, p.x, p.y))[:2] for p in points])
        corners = [Box(x, y, x, y) for stroke in strokes for x, y in stroke]
        box = Box.around(corners) if corners else None
        is_small = box is not None and max(box.width, box.height) < LARGEST_TICK
        if box and is_small and (kind := depicted(strokes)) in ("tick", "cross"):
            self.found.sketches.append(Sketch(kind, box))
        else:
            self.found.has_handwriting = True

    def _type(self, text: str, annotation: Any) -> None:
        if (text := " ".join(text.split())) and (box := self._box(annotation)).area:
            self.found.runs.append(_typed(text, box, annotation))

    def _drawn(self, annotation: Any, index: int) -> str:
        if self._appearances >= MAX_APPEARANCES or not draws_text(annotation):
            return ""
        self._appearances += 1
        try:
            return " ".join(appearance_text(self._pdf, self._number - 1, index).split())
        except pdfium.PdfiumError:  # the rest of the page is still worth reading
            return ""

    def _box(self, annotation: Any) -> Box:
        return self._frame.box(rect_of(annotation))

    def _strikes(self, annotation: Any) -> list[Box]:
        boxes = []
        quad = raw.FS_QUADPOINTSF()
        for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
            raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
            xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
            boxes.append(self._frame.box((min(xs), min(ys), max(xs), max(ys))))
        return [
            box._replace(top=box.centre[1], bottom=box.centre[1])
            for box in boxes or [self._box(annotation)]
        ]


def _string(annotation: Any, key: str) -> str:
    return " ".join(wide_string(raw.FPDFAnnot_GetStringValue, annotation, key.encode()).split())


def _url(pdf: pdfium.PdfDocument, annotation: Any) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    if not action or raw.FPDFAction_GetType(action) != raw.PDFACTION_URI:
        return ""
    buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(pdf, action, None, 0))
    raw.FPDFAction_GetURIPath(pdf, action, buffer, len(buffer))
    return buffer.value.decode("utf-8", "replace")


def _field_value(pdf: pdfium.PdfDocument, annotation: Any) -> str | None:
    """None where only its appearance tells, as with a signature."""
    kind = raw.FPDFAnnot_GetFormFieldType(pdf.formenv, annotation) if pdf.formenv else -1
    if kind < 0:  # widgets outlive their form when pages are copied to another file
        if state := _string(annotation, "AS"):
            return "☐" if state == "Off" else "☒"
        return _string(annotation, "V") if _string(annotation, "FT") == "Tx" else None
    if kind in _TICKED_FIELDS:
        return "☒" if raw.FPDFAnnot_IsChecked(pdf.formenv, annotation) else "☐"
    if kind not in _TEXT_FIELDS:
        return None if kind == raw.FPDF_FORMFIELD_SIGNATURE else ""
    flags = raw.FPDFAnnot_GetFormFieldFlags(pdf.formenv, annotation)
    if kind == raw.FPDF_FORMFIELD_TEXTFIELD and flags & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    chosen = [] if kind == raw.FPDF_FORMFIELD_TEXTFIELD else _chosen_options(pdf, annotation)
    return ", ".join(chosen) or wide_string(
        raw.FPDFAnnot_GetFormFieldValue, pdf.formenv, annotation
    )


def _chosen_options(pdf: pdfium.PdfDocument, annotation: Any) -> list[str]:
    """As they are shown. The value may be a code that stands for them."""
    return [
        wide_string(raw.FPDFAnnot_GetOptionLabel, pdf.formenv, annotation, index)
        for index in range(raw.FPDFAnnot_GetOptionCount(pdf.formenv, annotation))
        if raw.FPDFAnnot_IsOptionSelected(pdf.formenv, annotation, index)
    ]


def _typed(text: str, box: Box, annotation: Any) -> Run:
    """Text stands in the middle of a low box, and at the top of one with room for several lines."""
    size = max(min(FIELD_SIZE, box.height), 1)
    height = LINE_HEIGHT * size
    top = box.top + 2 if box.height > 3 * size else box.centre[1] - height / 2
    width = min(max(length_in_letters(text) * size / 2, 1.5 * size), box.width)
    alignment = ctypes.c_float()  # 0, 1 or 2: left, centre or right
    raw.FPDFAnnot_GetNumberValue(annotation, b"Q", alignment)
    left = box.left + (box.width - width) * min(max(alignment.value, 0), 2) / 2
    starts = [left] * (len(text) + 1)
    return Run(
        f"{text} ", left, top, left + width, top + height, size, FIELD_STYLE, starts, added=True
    )
