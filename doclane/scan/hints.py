"""Get hints for page analysis from the orientation, layout and table models, if present."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from doclane.document import Document
from doclane.document.box import Box
from doclane.engines.ocr import published
from doclane.engines.ocr.base import Pixels
from doclane.engines.ocr.orientation import page_turns
from doclane.engines.ocr.structure import find_cells, find_regions
from doclane.pages.content import Hint, HintKind, PageContent
from doclane.pages.page import analyse_page
from doclane.pages.result import Block, Grid, GridCell, PageResult
from doclane.scan.pixels import crop

SAME_REGION = 0.6  # of the smaller of two
TABLE_MARGIN = 3.0  # points; the table model was trained on crops with some
TRUSTED_STRUCTURE = 0.95
PLACED_SHARE = 0.95  # of a table's text must lie in the model's cells

_KINDS: dict[str, HintKind] = {
    "doc_title": "title",
    "paragraph_title": "title",
    "table": "table",
    "image": "figure",
    "chart": "figure",
    "display_formula": "formula",
    "figure_title": "caption",
    "footnote": "footnote",
    "header": "header",
    "footer": "footer",
}

log = logging.getLogger(__name__)


@contextmanager
def _optional(part: Document, number: int) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # a damaged model, or a release that differs from the known one
        log.debug("An optional model failed", exc_info=True)
        message = (
            f"An optional model failed ({type(error).__name__}), and rules took its place."
            " Delete PaddlePaddle/ in DOCLANE_MODEL_DIR and run 'doclane models pull'."
        )
        part.warn("engine_failed", message, number)


def turns_by_model(image: Pixels, part: Document, number: int) -> list[float]:
    with _optional(part, number):
        return page_turns(image) or []
    return []


def analyse_with_models(
    content: PageContent, image: Pixels, scale: float, part: Document
) -> PageResult:
    """`scale` takes the image's pixels to the content's points."""
    tables: list[Hint] = []
    with _optional(part, content.page.number):
        content = replace(content, hints=_regions(image, scale))
        tables = list(_table_hints(content, image, scale))
    others = [hint for hint in content.hints if not any(_overlap(hint.box, t.box) for t in tables)]
    return analyse_page(replace(content, hints=[*tables, *others]))


def _regions(image: Pixels, scale: float) -> list[Hint]:
    model = published.optional_model(published.LAYOUT)
    hints: list[Hint] = []
    for region in find_regions(model, image) if model else ():
        box = region.box.scaled(scale)
        if region.label in _KINDS and not any(_overlap(box, hint.box) for hint in hints):
            hints.append(Hint(_KINDS[region.label], box))
    return hints


def _overlap(one: Box, other: Box) -> bool:
    return one.shared_area(other) > SAME_REGION * min(one.area, other.area)


def _table_hints(content: PageContent, image: Pixels, scale: float) -> Iterator[Hint]:
    """For the tables whose cells are not drawn: those that are, rules read better."""
    model = published.optional_model(published.TABLE_STRUCTURE)
    if model is None:
        return
    blocks = analyse_page(replace(content, save_picture=None)).blocks
    for box in _undrawn_tables(blocks, content.hints):
        left, top = max(box.left - TABLE_MARGIN, 0), max(box.top - TABLE_MARGIN, 0)
        around = Box(left, top, box.right + TABLE_MARGIN, box.bottom + TABLE_MARGIN)
        structure = find_cells(model, crop(image, around.scaled(1 / scale)))
        cells = []
        for row, column, rows, columns, within in structure.cells:
            x0, y0, x1, y1 = within.scaled(scale)
            place = Box(left + x0, top + y0, left + x1, top + y1)
            cells.append(GridCell(row, column, place, rows=rows, columns=columns))
        if structure.score > TRUSTED_STRUCTURE and _fits(cells, box, content):
            header_rows = max(cell.rows for cell in cells if cell.row == cells[0].row)
            yield Hint("table", box, Grid(cells, header_rows))


def _undrawn_tables(blocks: list[Block], hints: list[Hint]) -> list[Box]:
    found = [block for block in blocks if block.grid]
    missed = [
        hint.box
        for hint in hints
        if hint.kind == "table" and not any(_overlap(hint.box, block.box) for block in found)
    ]
    return [block.box for block in found if block.grid and not block.grid.ruled] + missed


def _fits(cells: list[GridCell], box: Box, content: PageContent) -> bool:
    """The model also gives confident grids that are ragged, or that miss the text."""
    if not cells:
        return False
    rows = max(cell.row + cell.rows for cell in cells)
    columns = max(cell.column + cell.columns for cell in cells)
    if sum(cell.rows * cell.columns for cell in cells) != rows * columns:
        return False
    texts = [Box(run.left, run.top, run.right, run.bottom) for run in content.runs]
    texts = [text for text in texts if box.holds_centre(text)]
    placed = sum(any(cell.box.holds_centre(text) for cell in cells) for text in texts)
    return bool(texts) and placed >= PLACED_SHARE * len(texts)
