"""Find the print that gives no characters at all, as where Word 2007 maps a formula to spaces."""

import numpy as np
import pypdfium2 as pdfium

from doclane.converters.pdf.syllables import stated_text
from doclane.converters.pdf.text_layer import TextLayer
from doclane.document.box import Box
from doclane.engines.pdfium.frame import Matrix, transform_boxes
from doclane.engines.pdfium.native import Floats
from doclane.engines.pdfium.rendering import render
from doclane.pages.clusters import cluster_boxes
from doclane.pages.content import PageContent, Picture

# In points.
LEAST_INK = 2.0
GLYPH_GAP = 5.0
SIDE_ROOM = 6.0  # a formula has wider gaps along its line

COVERED = 0.4  # of a glyph by a run, which then has its character: it was printed twice
MAX_GLYPHS = 2000
LEAST_CONTRAST = 48  # grey levels


def unread_glyphs(
    page: pdfium.PdfPage, text: TextLayer, content: PageContent, matrix: Matrix
) -> list[Box]:
    """The boxes round groups of them."""
    objects = text.objects
    owners = [characters.objects for characters in (text.characters, text.unseen) if characters]
    unread = objects.texts_other_than(np.concatenate([np.empty(0, np.int64), *owners]))
    if text.is_on_scan or not len(unread):
        return []
    rows = unread[:MAX_GLYPHS]
    boxes = transform_boxes(objects.bounds(rows), matrix)
    is_inked = (boxes[:, 2:] - boxes[:, :2]).min(axis=1) > LEAST_INK
    is_inked[is_inked] = [not stated_text(objects, row)[1].strip() for row in rows[is_inked]]
    boxes = boxes[is_inked]
    if not len(boxes):
        return []
    runs = [*content.runs, *(run for hidden in content.hidden.values() for run in hidden)]
    read = np.array([(run.left, run.top, run.right, run.bottom) for run in runs]).reshape(-1, 4)
    whole = Box(0, 0, content.width, content.height)
    glyphs = [Box(*box.tolist()) for box in boxes if not _is_covered(box, read)]
    wide = [Box(x0 - SIDE_ROOM, y0, x1 + SIDE_ROOM, y1) for x0, y0, x1, y1 in glyphs]
    groups = cluster_boxes(list(filter(whole.encloses, wide)), GLYPH_GAP)
    return [box for box in groups if _shows(page, content.to_page(box) if content.to_page else box)]


def standing_alone(groups: list[Box], content: PageContent) -> list[Picture]:
    """A displayed formula that cannot be read is kept as a picture."""
    runs = [Box(run.left, run.top, run.right, run.bottom) for run in content.runs if groups]
    return [Picture(box) for box in groups if not any(box.touches(run, -1) for run in runs)]


def _is_covered(box: Floats, runs: Floats) -> bool:
    shared = np.minimum(runs[:, 2:], box[2:]) - np.maximum(runs[:, :2], box[:2])
    return bool(shared.clip(0).prod(axis=1).sum() > COVERED * (box[2:] - box[:2]).prod())


def _shows(page: pdfium.PdfPage, box: Box) -> bool:
    return bool(np.ptp(np.asarray(render(page, 2, box).convert("L"))) > LEAST_CONTRAST)
