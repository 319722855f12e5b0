"""What all workbook formats share: which sheets are read, and how each joins the document."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from doclane.blame import Damage
from doclane.converters.base import InputFile
from doclane.converters.common.grid.cells import Area, SheetGrid, cell_name
from doclane.converters.common.grid.layout import Layout
from doclane.converters.common.limits import CellBudget
from doclane.converters.common.unseen import unseen_paragraph, warn_of_unseen
from doclane.document import Document, Page
from doclane.document.elements import Comment, Element, Heading

CELLS_TO_NAME = 5
MAX_SHEETS = 10_000  # of an ods file, in LibreOffice


class Workbook:
    """Chooses the sheets to read, and adds each to the document."""

    def __init__(self, file: InputFile, document: Document, sheet_count: int | None) -> None:
        """`sheet_count` is None where it shows only once all is read."""
        self.file, self.options = file, file.options
        self.budget = CellBudget()  # for the readers' grids
        self._table_budget = CellBudget()
        self._progress = file.progress
        self.document = document
        self._count = sheet_count or 0
        count = MAX_SHEETS if sheet_count is None else sheet_count
        self._chosen = set(file.options.page_numbers(count)) if file.options.pages else None

    def report(self, number: int) -> None:
        self._progress.report("sheets", number - 1, max(self._count, number))

    def wants(self, number: int, name: str, hidden: bool) -> bool:
        self.report(number)
        if self._chosen is not None and number not in self._chosen:
            return False
        if hidden and not self.options.hidden_sheets:
            message = f"The hidden sheet '{name}' was left out. Set 'hidden_sheets' to include it."
            self.document.warn("hidden_sheet", message, number)
            return False
        return True

    def add(self, number: int, name: str, grid: SheetGrid) -> None:
        if min(grid.rows, default=0) < 0:
            raise Damage("a row lies before the first")
        self.document.pages.append(Page(number, name=name))
        self._warn_of_formulas(number, name, grid)
        _clear_covered_cells(grid, CellBudget())
        unseen = list(_take_unseen(grid))
        if any(character.isalnum() for element in unseen for character in element.text):
            warn_of_unseen(self.document, number, f"The sheet '{name}'")
        _write_boxes(grid, self.budget)
        elements = [*Layout(grid, self._table_budget).elements(), *unseen]
        if any(not element.metadata.get("hidden") for element in elements):
            elements.insert(0, Heading(text=name, metadata={"level": 1, "role": "sheet_name"}))
        for element in elements:
            element.page = number
            element.metadata["sheet"] = name
        self.document.elements += elements

    def _warn_of_formulas(self, number: int, name: str, grid: SheetGrid) -> None:
        if places := grid.uncalculated:
            cells = ", ".join(cell_name(*place) for place in places[:CELLS_TO_NAME])
            self.document.warn(
                "formula_not_calculated",
                f"{len(places)} formula(s) on '{name}' have no calculated value ({cells}"
                f"{', …' if len(places) > CELLS_TO_NAME else ''}). Open the workbook in a"
                " spreadsheet program, recalculate it and save it.",
                number,
            )


def add_comment(grid: SheetGrid, y: int, x: int, text: str, author: str = "") -> None:
    # Excel starts a note with its author's name.
    text = text.strip().removeprefix(f"{author}:\n").strip()
    if not text:
        return
    comment = Comment(text=text)
    if author:
        comment.metadata["author"] = author
    if anchor := grid.text(y, x):
        comment.metadata["anchor"] = anchor
    grid.attach((y, x), [comment])


def _clear_covered_cells(grid: SheetGrid, budget: CellBudget) -> None:
    """A merge can hide values under it, which are not displayed."""
    ys = sorted(grid.rows) if grid.merges else []
    for area in grid.merges:
        for y in ys[bisect_left(ys, area.top) : bisect_right(ys, area.bottom)]:
            row = grid.rows.get(y, [])
            start, end = area.left + (y == area.top), min(area.right + 1, len(row))
            budget.spend(max(end - start, 1))
            if any(row[start:end]):
                row[start:end] = [""] * (end - start)
                grid.put_row(y, row)


def _take_unseen(grid: SheetGrid) -> Iterator[Element]:
    """A paragraph for those of each row."""
    for y, places in groupby(sorted(grid.unseen), key=itemgetter(0)):
        if texts := {x: text for _, x in places if (text := grid.text(y, x))}:
            grid.put_row(y, ["" if x in texts else text for x, text in enumerate(grid.rows[y])])
            for x in texts:
                grid.marks.pop((y, x), None)
            paragraph = unseen_paragraph("\t".join(texts.values()), None)
            paragraph.metadata["cell_range"] = Area(y, min(texts), y, max(texts)).name()
            yield paragraph


def _write_boxes(grid: SheetGrid, budget: CellBudget) -> None:
    """A check box reads as part of the cell under it."""
    for (y, x), box in sorted(grid.boxes, key=lambda item: item[0]):
        budget.spend(len(grid.merges) + x)
        over = (a for a in grid.merges if a.top <= y <= a.bottom and a.left <= x <= a.right)
        top, left = next(over, (y, x))[:2]
        row = grid.rows.setdefault(top, [])
        row += [""] * (left + 1 - len(row))
        is_its_state = row[left] in ("", "TRUE", "FALSE")
        if is_its_state:
            grid.marks.pop((top, left), None)
        row[left] = box if is_its_state else f"{row[left]} {box}"
