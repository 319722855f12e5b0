"""Links and highlights follow their words. Annotations are copied to the bilingual edition."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pikepdf

from doclane.engines.pdfium.frame import PdfRect
from doclane.operations.translate.pdf.geometry import as_rect, rect_around

FOLLOW_WORDS = ("/Link", "/Highlight", "/Underline", "/StrikeOut", "/Squiggly")

_POINT_LISTS = ("/Rect", "/QuadPoints", "/Vertices", "/L", "/CL")
# What ties an annotation to its page, its field or another annotation.
_NOT_COPIED = ("/P", "/Parent", "/Popup", "/IRT", "/StructParent", "/NM", "/Kids")
_SEEN_OF_A_FIELD = ("/Type", "/Rect", "/AP", "/AS", "/F")


def annotations_of(page: pikepdf.Page) -> list[Any]:
    found = page.obj.get("/Annots")
    return list(found.as_list()) if isinstance(found, pikepdf.Array) else []


def annotation_boxes(page: pikepdf.Page, subtype: str) -> list[tuple[int, PdfRect]]:
    """With the annotation's index. A link over several lines has a box for each."""
    boxes = []
    for index, annotation in enumerate(annotations_of(page)):
        if isinstance(annotation, pikepdf.Dictionary) and annotation.get("/Subtype") == subtype:
            with suppress(ValueError, TypeError, AttributeError):
                boxes += [(index, box) for box in _boxes(annotation)]
    return boxes


def _boxes(annotation: Any) -> list[PdfRect]:
    points = [float(number) for number in annotation.get("/QuadPoints", ())]
    quads = [points[at : at + 8] for at in range(0, len(points) - 7, 8)]
    boxes = [(min(q[::2]), min(q[1::2]), max(q[::2]), max(q[1::2])) for q in quads]
    return boxes if len(boxes) > 1 else [as_rect(annotation.Rect)]


def move_link(
    page: pikepdf.Page, index: int, boxes: Sequence[PdfRect], stayed: Sequence[PdfRect]
) -> None:
    """`stayed` are the glyphs under it that were not translated."""
    link = annotations_of(page)[index]
    is_mark = link.Subtype != "/Link"
    if stayed and not is_mark:  # such as a line of contents, with its page number
        return
    if is_mark and "/AP" in link:
        del link["/AP"]  # viewers draw it anew from its boxes
    boxes = [*boxes, *stayed]
    link.Rect = pikepdf.Array(rect_around(boxes))
    if len(boxes) > 1 or is_mark:
        corners = [(x0, y1, x1, y1, x0, y0, x1, y0) for x0, y0, x1, y1 in boxes]
        link.QuadPoints = pikepdf.Array([number for corner in corners for number in corner])
    elif "/QuadPoints" in link:
        del link["/QuadPoints"]


def copied_annotations(page: pikepdf.Page) -> list[pikepdf.Dictionary]:
    """A field can be filled in one place only, so its copy is a picture of it."""
    copies = []
    for annotation in annotations_of(page):
        if not isinstance(annotation, pikepdf.Dictionary) or annotation.get("/Subtype") == "/Popup":
            continue
        entries = {key: value for key, value in annotation.items() if key not in _NOT_COPIED}
        if annotation.get("/Subtype") == "/Widget":
            if "/AP" not in annotation:
                continue
            entries = {key: entries[key] for key in _SEEN_OF_A_FIELD if key in entries}
            entries["/Subtype"] = pikepdf.Name.Stamp
        copies.append(pikepdf.Dictionary(entries))
    return copies


def shift_annotation(annotation: pikepdf.Dictionary, dx: float, dy: float) -> None:
    for key in _POINT_LISTS:
        if isinstance(points := annotation.get(key), pikepdf.Array):
            with suppress(ValueError, TypeError):
                shifted = [float(n) + (dx, dy)[at % 2] for at, n in enumerate(points.as_list())]
                annotation[key] = pikepdf.Array(shifted)
