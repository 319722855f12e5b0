"""Turn the translated document into the bilingual one.

The translated pages keep their own coordinates, so their links, fields and bookmarks stay true.
"""

from typing import Any, NamedTuple

import pikepdf
from pikepdf import Name

from doclane.engines.pdfium.frame import Frame
from doclane.operations.translate.pdf.annotations import (
    annotations_of,
    copied_annotations,
    shift_annotation,
)
from doclane.operations.translate.pdf.geometry import rect_around

_LOOK = ("/Contents", "/Resources", "/Group", "/MediaBox", "/CropBox", "/Rotate", "/UserUnit")
_OTHER_BOXES = ("/TrimBox", "/BleedBox", "/ArtBox")
_LEFTWARDS = ((-1, 0), (0, -1), (1, 0), (0, 1))  # as a viewer sees it, by quarter turns


class Original(NamedTuple):
    """A page as it was before its translation."""

    page: pikepdf.Page
    frame: Frame
    entries: dict[str, Any]
    annotations: list[pikepdf.Dictionary]


def remember(page: pikepdf.Page, frame: Frame) -> Original:
    entries = {key: page.obj[key] for key in _LOOK if key in page.obj}
    return Original(page, frame, entries, copied_annotations(page))


def page_before(pdf: pikepdf.Pdf, original: Original) -> pikepdf.Object:
    page = pikepdf.Dictionary(original.entries)
    page.Type = Name.Page
    page.Annots = pikepdf.Array([pdf.make_indirect(copy) for copy in original.annotations])
    return pdf.make_indirect(page)


def put_beside(pdf: pikepdf.Pdf, original: Original) -> None:
    """Widen the translated page to its left, and draw the original there."""
    page, crop = original.page.obj, original.frame.crop
    dx, dy = (original.frame.size[0] * way for way in _LEFTWARDS[original.frame.turns])
    sides = {
        "/Original": _as_form(pdf, original.entries, crop),
        "/Translated": _as_form(pdf, {key: page[key] for key in _LOOK if key in page}, crop),
    }
    page.Resources = pikepdf.Dictionary(XObject=pikepdf.Dictionary(sides))
    content = f"q 1 0 0 1 {dx:.4f} {dy:.4f} cm /Original Do Q /Translated Do"
    page.Contents = pdf.make_stream(content.encode())
    left, bottom, right, top = crop
    beside = (left + dx, bottom + dy, right + dx, top + dy)
    page.MediaBox = page.CropBox = pikepdf.Array(rect_around([crop, beside]))
    for key in _OTHER_BOXES:
        if key in page:
            del page[key]
    for copy in original.annotations:
        shift_annotation(copy, dx, dy)
    if original.annotations:
        copies = map(pdf.make_indirect, original.annotations)
        page.Annots = pikepdf.Array([*annotations_of(original.page), *copies])


def _as_form(pdf: pikepdf.Pdf, entries: dict[str, Any], box: tuple[float, ...]) -> pikepdf.Object:
    contents = entries.get("/Contents")
    streams = contents.as_list() if isinstance(contents, pikepdf.Array) else [contents]
    form = pdf.make_stream(b"\n".join(map(_content_of, streams)))
    form.Type, form.Subtype, form.BBox = Name.XObject, Name.Form, pikepdf.Array(box)
    form.Resources = entries.get("/Resources", pikepdf.Dictionary())
    return form


def _content_of(stream: Any) -> bytes:
    try:
        return bytes(stream.read_bytes()) if isinstance(stream, pikepdf.Stream) else b""
    except pikepdf.PdfError:  # a viewer shows nothing of it either
        return b""
