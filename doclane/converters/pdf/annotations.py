"""What a page has beside its content: links, filled form fields and comments."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from doclane.document.box import Box
from doclane.engines.pdfium.frame import Frame
from doclane.pages.content import Run, Style
from doclane.pages.result import Block

FIELD_STYLE = Style(font="form field")
FIELD_SIZE = 9.0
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
    comments: list[Block] = field(default_factory=list)


def read_annotations(pdf: pdfium.PdfDocument, page: pdfium.PdfPage, frame: Frame) -> Annotations:
    found = Annotations()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if annotation := raw.FPDFPage_GetAnnot(page, index):
            try:
                _read(pdf, annotation, frame, found)
            finally:
                raw.FPDFPage_CloseAnnot(annotation)
    return found


def wide_string(function: Callable[..., int], *arguments: Any) -> str:
    """Call one of PDFium's functions that fill a buffer with UTF-16."""
    size = function(*arguments, None, 0)
    if size <= 2:
        return ""
    buffer = (ctypes.c_ushort * (size // 2))()
    function(*arguments, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace").replace("\0", "")


def _read(pdf: pdfium.PdfDocument, annotation: Any, frame: Frame, found: Annotations) -> None:
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if kind == raw.FPDF_ANNOT_LINK:
        text = _url(pdf, annotation)
    elif kind == raw.FPDF_ANNOT_POPUP or raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
        return
    elif kind == raw.FPDF_ANNOT_WIDGET:
        text = _field_value(pdf, annotation)
    else:
        text = wide_string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    rect = raw.FS_RECTF()
    if not (text := " ".join(text.split())) or not raw.FPDFAnnot_GetRect(annotation, rect):
        return
    box = frame.box((rect.left, rect.bottom, rect.right, rect.top))
    if kind == raw.FPDF_ANNOT_LINK:
        found.links.append((box, text))
    elif kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT):
        found.runs.append(_typed(text, box))
    else:
        found.comments.append(Block("comment", text, box))


def _url(pdf: pdfium.PdfDocument, annotation: Any) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    if not action or raw.FPDFAction_GetType(action) != raw.PDFACTION_URI:
        return ""
    buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(pdf, action, None, 0))
    raw.FPDFAction_GetURIPath(pdf, action, buffer, len(buffer))
    return buffer.value.decode("utf-8", "replace")


def _field_value(pdf: pdfium.PdfDocument, annotation: Any) -> str:
    if not pdf.formenv:  # widgets outlive their form when pages are copied to another file
        is_text = wide_string(raw.FPDFAnnot_GetStringValue, annotation, b"FT") == "Tx"
        return wide_string(raw.FPDFAnnot_GetStringValue, annotation, b"V") if is_text else ""
    kind = raw.FPDFAnnot_GetFormFieldType(pdf.formenv, annotation)
    if kind in _TICKED_FIELDS:
        return "☒" if raw.FPDFAnnot_IsChecked(pdf.formenv, annotation) else ""
    if kind not in _TEXT_FIELDS:
        return ""
    flags = raw.FPDFAnnot_GetFormFieldFlags(pdf.formenv, annotation)
    if kind == raw.FPDF_FORMFIELD_TEXTFIELD and flags & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    return wide_string(raw.FPDFAnnot_GetFormFieldValue, pdf.formenv, annotation)


def _typed(text: str, box: Box) -> Run:
    left, top, right, bottom = box
    size = max(min(FIELD_SIZE, bottom - top), 1)
    return Run(f"{text} ", left, top, right, bottom, size, FIELD_STYLE, [left] * (len(text) + 1))
