"""Change the text of finished elements, and keep their marks and their tables in step."""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, count

from doclane.document.elements import Cell, Element, Table
from doclane.document.metadata import Mark, Region

Rewrite = Callable[[str, list[Mark]], tuple[str, list[Mark]]]


def rewrite_elements(elements: Iterable[Element], rewrite: Rewrite) -> None:
    """Of a table, only the places that its `cells` list are rewritten."""
    for element in elements:
        if isinstance(element, Table):
            _rewrite_table(element, rewrite)
            continue
        old = element.text
        element.text, marks = rewrite(old, element.metadata.get("marks", []))
        if marks:
            element.metadata["marks"] = marks
        regions = [region for region in element.metadata.get("regions", ()) if region.get("start")]
        if regions:
            _move_starts(regions, old, element.text)


def _move_starts(regions: Sequence[Region], old: str, new: str) -> None:
    """A rewrite adds and drops signs, but no letters or digits."""
    before, after = (array("q", compress(count(), map(str.isalnum, text))) for text in (old, new))
    for region in regions:
        letters = bisect_left(before, region["start"])
        region["start"] = after[letters] if letters < len(after) else len(new)


def _rewrite_table(table: Table, rewrite: Rewrite) -> None:
    rows = table.metadata.get("rows", [])
    changed = False
    for cell in table.metadata.get("cells", ()):
        row, column = rows[cell["row"]], cell["column"]
        text = _rewrite_cell(row[column], cell, rewrite)
        changed |= text != row[column]
        row[column] = text
    if changed:
        table.text = "\n".join(map("\t".join, rows))


def _rewrite_cell(text: str, cell: Cell, rewrite: Rewrite) -> str:
    if "blocks" not in cell:
        text, marks = rewrite(text, cell.get("marks", []))
        if marks:
            cell["marks"] = marks
        return text
    # The cell's text is that of its blocks, with the labels of list items between them.
    done = ""
    for block in cell["blocks"]:
        before, found, after = text.partition(_as_in_cell(block) or "\0")
        rewrite_elements([block], rewrite)
        if found:
            done, text = done + before + _as_in_cell(block), after
    return done + text


def _as_in_cell(block: Element) -> str:
    return block.text.replace("\t", " ").rstrip() if isinstance(block, Table) else block.text


def without_characters(
    text: str, marks: Sequence[Mark], places: Iterable[int]
) -> tuple[str, list[Mark]]:
    gone = sorted(set(places))
    kept = (text[a + 1 : b] for a, b in zip([-1, *gone], [*gone, len(text)], strict=True))
    moved = [mark.copy() for mark in marks]
    for mark in moved:
        mark["start"] -= bisect_left(gone, mark["start"])
        mark["end"] -= bisect_left(gone, mark["end"])
    return "".join(kept), moved
