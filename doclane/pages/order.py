"""Put a page's blocks in reading order.

The page is cut along its white space, into bands and columns (recursive XY-cut: Nagy and Seth,
1984). Where it could be read by rows or by columns, the order of the content decides.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from doclane.document.box import Box
from doclane.pages.result import Block

OVERLAP = 1.5  # boxes may reach this far into the white space between them
COLUMN_BREAK = 30.0  # a gap across all columns that ends them, where the content gives no order
TITLE_SIZE = 1.15  # times the size of all that is under it
DIVIDER_SLACK = 0.05  # of the width of the columns
LOOK_AHEAD = 4  # bands
MAX_DEPTH = 40


@dataclass(slots=True, eq=False)
class Placed:
    """A block, with what decides its place in the reading order."""

    block: Block
    order: int | None  # in the content, if that means anything
    is_backdrop: bool = False
    core: Box | None = None  # of a paragraph that flows round an inset: the part beside that
    dividers: tuple[Box, ...] = ()  # wide rules and bands that start just over it

    @property
    def box(self) -> Box:
        return self.core or self.block.box


def reading_order(items: Sequence[Placed], backwards: bool = False, depth: int = 0) -> list[Placed]:
    """`backwards` is for scripts whose columns run from right to left."""
    if len(items) < 2:
        return list(items)
    parts = _sections(_cut(items, 1))
    if len(parts) == 1:
        parts = _cut(items, 0)[:: -1 if backwards else 1]
    if len(parts) == 1 or depth > MAX_DEPTH:
        return _untangle(items, backwards, depth)
    return [item for part in parts for item in reading_order(part, backwards, depth + 1)]


def _cut(items: Sequence[Placed], axis: int) -> list[list[Placed]]:
    """Columns along axis 0, bands along axis 1."""
    parts: list[list[Placed]] = []
    end = 0.0
    for item in sorted(items, key=lambda item: item.box.span(axis)[0]):
        start, stop = item.box.span(axis)
        if not parts or start > end - OVERLAP:
            parts.append([])
            end = stop
        parts[-1].append(item)
        end = max(end, stop)
    return parts


def _sections(bands: list[list[Placed]]) -> list[list[Placed]]:
    """Join the bands that the same columns run through."""
    sections = [bands[0]]
    index = 1
    while index < len(bands):
        ahead = bands[index : index + LOOK_AHEAD]
        is_apart = _ends_stack(sections[-2:]) or any(
            parts(sections[-1], ahead) for parts in (_is_divided, _is_title, _opens_section)
        )
        count = 0 if is_apart else _bands_in_columns(sections[-1], ahead)
        if not (count or is_apart) and (parts := _without_bridge(sections[-1], ahead)):
            sections[-1:], count = parts, _bands_in_columns(parts[-1], ahead)
        if count:
            sections[-1] = sections[-1] + [i for band in bands[index : index + count] for i in band]
        else:
            sections.append(bands[index])
        index += count or 1
    return sections


def _without_bridge(section: list[Placed], bands: list[list[Placed]]) -> list[list[Placed]]:
    """A centred line over two columns fits into one for as long as the other is narrow."""
    first, *rest = section
    is_line = len(rest) > LOOK_AHEAD and first.block.lines == 1 and first.order is not None
    if not is_line or first.box.bottom > min(item.box.top for item in rest):
        return []
    return [[first], rest] if len(_cut(rest, 0)) > 1 and _bands_in_columns(rest, bands) else []


def _ends_stack(sections: list[list[Placed]]) -> bool:
    """The last line of an address opens no column, away from the lines over it."""
    if [len(section) for section in sections] != [1, 1]:
        return False
    (above,), (line,) = sections
    if above.order is None or line.order != above.order + 1 or line.block.lines > 1:
        return False
    size = line.block.size
    is_under = abs(above.box.left - line.box.left) < 1 and line.box.top - above.box.bottom < size
    return is_under and (above.block.size, above.block.bold) == (size, line.block.bold)


def _is_divided(upper: list[Placed], bands: list[list[Placed]]) -> bool:
    """No column goes on past a rule or a band that runs across all of them."""
    dividers = {divider for item in bands[0] for divider in item.dividers}
    if not dividers:
        return False
    left, _, right, _ = _around([*upper, *bands[0]])
    foot, slack = _around(upper).bottom - OVERLAP, DIVIDER_SLACK * (right - left)
    return any(d.top > foot and d.left < left + slack and d.right > right - slack for d in dividers)


def _is_title(upper: list[Placed], bands: list[list[Placed]]) -> bool:
    """A large line that is centred over the columns may fit into the middle one."""
    if len(upper) > 1:
        return False
    title, below = upper[0].block, [item for band in bands for item in band]
    return abs(title.box.centre[0] - _around(below).centre[0]) < 2 * title.size and all(
        item.block.size * TITLE_SIZE < title.size for item in below
    )


def _opens_section(upper: list[Placed], bands: list[list[Placed]]) -> bool:
    """Headings may fit into the columns over them, while the text that they head does not."""
    if len(bands) < 2 or any(item.block.lines > 1 or not item.block.text for item in bands[0]):
        return False
    box = _around(bands[0])
    above, below = box.top - _around(upper).bottom, _around(bands[1]).top - box.bottom
    if above < max(2 * below, 2 * bands[0][0].block.size):
        return False
    return len(_cut([*upper, *bands[0], *bands[1]], 0)) < len(_cut(upper, 0))


def _around(items: Sequence[Placed]) -> Box:
    return Box.around(item.box for item in items)


def _bands_in_columns(upper: list[Placed], bands: list[list[Placed]]) -> int:
    """How many of the next bands go on in its columns. One column may start before another."""
    lower: list[Placed] = []
    above = set(upper)
    for count, band in enumerate(bands, 1):
        lower = lower + band
        if len(columns := _cut([*upper, *lower], 0)) < 2:
            return 0
        if any(above.intersection(column) and not above.issuperset(column) for column in columns):
            return count if _read_by_columns(upper, lower, columns) else 0
    return 0


def _read_by_columns(upper: list[Placed], lower: list[Placed], columns: list[list[Placed]]) -> bool:
    above, below = set(upper), set(lower)
    last_begun = max(i for i, column in enumerate(columns) if above.intersection(column))
    earlier, later = _orders(upper), _orders(lower)
    if earlier and later and any(below.intersection(column) for column in columns[:last_begun]):
        return min(later) < max(earlier)
    gap = min(item.box.top for item in lower) - max(item.box.bottom for item in upper)
    has_text = any(item.block.lines > 2 or item.block.kind != "text" for item in (*upper, *lower))
    if earlier and later and last_begun == 0:
        return has_text and gap < COLUMN_BREAK and not _is_drawn_downwards([*upper, *lower])
    return has_text and gap < COLUMN_BREAK * (2 if earlier or later else 1)


def _is_drawn_downwards(items: Sequence[Placed]) -> bool:
    """A centred title between two short lines is in no column of its own."""
    orders = [order for band in _cut(items, 1) for order in sorted(_orders(band))]
    return orders == sorted(orders)


def _orders(items: Sequence[Placed]) -> list[int]:
    return [item.order for item in items if item.order is not None]


def _untangle(items: Sequence[Placed], backwards: bool, depth: int) -> list[Placed]:
    """No white space divides them: text flows round a figure, or blocks overlap."""
    figures = [item for item in items if item.block.kind == "figure"]
    if figures and len(figures) < len(items) and depth <= MAX_DEPTH:
        ordered = reading_order([i for i in items if i not in figures], backwards, depth + 1)
        for figure in figures:
            ordered.insert(_place_for(figure.block, ordered), figure)
        return ordered
    if all(item.order is not None for item in items):
        return sorted(items, key=lambda item: item.order or 0)
    return sorted(items, key=lambda item: (item.box.top, item.box.left))


def _place_for(figure: Block, ordered: Sequence[Placed]) -> int:
    left, top, right, _ = figure.box
    under = [
        (item.box.top, index)
        for index, item in enumerate(ordered)
        if item.box.top >= top and item.box.left < right and item.box.right > left
    ]
    return min(under)[1] if under else len(ordered)
