"""Tell a table from other text that lines up: columns, lists, forms, formulas, charts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median
from typing import Literal, NamedTuple

from doclane.document.box import Box
from doclane.pages.lines import Line
from doclane.pages.patterns import CAPTION, LONE_LABEL, SECTION_NUMBER, length_in_letters
from doclane.pages.rules import REACH, Rules
from doclane.pages.stacks import PROSE_LETTERS
from doclane.pages.tables.cells import DraftCell, DraftTable
from doclane.pages.tables.plain_cases import (
    SHORT_CELL,
    is_plainly_a_table,
    is_plainly_no_table,
    is_slight,
)
from doclane.pages.tables.values import is_value
from doclane.pages.trees import by_name, trees

SURE = 0.8  # the chance that it is a table
BEYOND_DOUBT = 0.97
MAX_ROWS = 24  # that are looked at
FAR = 6.0  # ems; text that is further off says nothing of the table

_TABLE_WORDS = ("tab", "表", "续", "附表", "图表", "exhibit")
_ARTICLES = ("条", "章", "节")


class Surroundings(NamedTuple):
    """How a supposed table was found, and what else is on its page."""

    frame: Literal["grid", "rules", "none"]
    lines: Sequence[Line]
    rules: Rules
    prose: set[Line]
    drawings: Sequence[Box] = ()  # inside it


def is_table(table: DraftTable, around: Surroundings) -> bool:
    """Notes the chance on the table."""
    if not table.ruled and is_plainly_no_table(table, around.lines, around.rules):
        return False
    is_framed = around.frame != "none"
    is_plain = not around.drawings and is_plainly_a_table(table, around.rules, is_framed)
    table.chance = 1 if is_plain else table_chance(table, around)
    return table.chance > (0.5 if is_framed else _least_chance(table))


def _least_chance(table: DraftTable) -> float:
    """With no frame. Words written far apart, or beside long lines, are likely columns of prose."""
    lines = table.lines
    orders = [line.order for line in lines]
    is_wordy = 4 * sum(is_value(line.text) for line in lines) < len(lines)
    names = [len(line.text) for cell in table.cells if not cell.column for line in cell.lines]
    is_apart = max(orders) - min(orders) > 2 * len(lines)
    if is_wordy and (is_apart or median(names or [0]) > PROSE_LETTERS):
        return BEYOND_DOUBT
    return SURE if is_slight(table) else 0.5


def table_chance(table: DraftTable, around: Surroundings) -> float:
    return float(trees("table").chances(by_name([table_features(table, around)]))[0])


def table_features(table: DraftTable, around: Surroundings) -> dict[str, float]:
    cells = [cell for cell in table.cells if cell.lines and cell.row < MAX_ROWS]
    lines = [line for cell in cells for line in cell.lines]
    size = median([line.size for line in lines])
    by_column: dict[int, list[DraftCell]] = {}
    for cell in cells:
        by_column.setdefault(cell.column, []).append(cell)
    columns = [by_column[column] for column in sorted(by_column)]
    texts = [[" ".join([line.text for line in c.lines]) for c in column] for column in columns]
    return {
        "has_grid": around.frame == "grid",
        "is_framed": around.frame != "none",
        "is_read_from_grid": table.ruled,
        "has_fonts": bool(lines[0].style.font),
        "width_in_ems": table.box.width / size,
        "drawings": len(around.drawings),
        **_shape(table, cells),
        **_contents(texts),
        **_punctuation([text for column in texts for text in column]),
        **_type(cells, lines, around.prose),
        **_spacing(columns, size),
        **_flow(cells, columns, lines),
        **_ruling(table, around.rules),
        **_neighbours(table, around.lines, size),
    }


def _share(flags: Iterable[object]) -> float:
    values = list(map(bool, flags))
    return sum(values) / len(values) if values else 0


def _shape(table: DraftTable, cells: list[DraftCell]) -> dict[str, float]:
    counts = Counter(cell.row for cell in cells)
    width, height = len(table.edges) - 1, min(table.row_count, MAX_ROWS)
    spans = [(c.column, c.columns) for c in cells if c.columns > 1 and c.row >= table.header_rows]
    return {
        "rows": height,
        "columns": width,
        "header_rows": table.header_rows,
        "filled": len(cells) / width / height,
        "first_row_filled": counts[0] / width,
        "full_rows": _share(count == width for count in counts.values()),
        "rows_of_several": sum(count > 1 for count in counts.values()),
        "lone_rows": _share(count == 1 for count in counts.values()),
        "spanning": len(spans) / len(cells),
        "different_spans": len(set(spans)),
        "lines_in_a_cell": sum(len(cell.lines) for cell in cells) / len(cells),
        "most_lines_in_a_cell": max(len(cell.lines) for cell in cells),
    }


def is_label(text: str) -> bool:
    """Of an item, a clause or a reference; or a bullet that its font gives as a letter."""
    return len(text) < 9 and bool(
        len(text) == 1
        or LONE_LABEL.fullmatch(text)
        or SECTION_NUMBER.fullmatch(text)
        or (text[0] == "第" and text.endswith(_ARTICLES))
    )


def _contents(texts: list[list[str]]) -> dict[str, float]:
    """Of each column's cells."""
    letters = [length_in_letters("".join(column)) / len(column) for column in texts]
    values = [_share(map(is_value, column)) for column in texts]
    labels = [_share(map(is_label, column)) for column in texts]
    before_text = [a > 0.6 and b > SHORT_CELL for a, b in zip(labels, letters[1:], strict=False)]
    return {
        "values": sum(values) / len(values),
        "columns_of_values": sum(
            v > 0.5 and len(t) > 1 for v, t in zip(values, texts, strict=True)
        ),
        "values_in_last_column": values[-1],
        "labels_in_first_column": labels[0],
        "labels_before_text": sum(before_text) / len(texts),
        "columns_but_labels": sum(share < 0.6 for share in labels),
        "letters_in_first_column": letters[0],
        "letters_in_last_column": letters[-1],
        "fewest_letters": min(letters),
        "most_letters": max(letters),
    }


def _punctuation(every: list[str]) -> dict[str, float]:
    return {
        "single_words": _share(" " not in text and text.isascii() for text in every),
        "single_characters": _share(len(text) == 1 for text in every),
        "colons": _share(text[-1] in ":：" or "：" in text for text in every),
        "sentence_ends": _share(text[-1] in ".。；;?？" for text in every),
        "open_ends": _share(text[-1] in ",，、-(（" and len(text) > 1 for text in every),
        "small_initials": _share(text[0].islower() for text in every),
        "equals_signs": _share("=" in text or "＝" in text for text in every),
        "leaders": _share("...." in text or ". . ." in text for text in every),
    }


def _type(cells: list[DraftCell], lines: list[Line], prose: set[Line]) -> dict[str, float]:
    sizes = sorted(line.size for line in lines)
    head = _share(line.style.bold for cell in cells if not cell.row for line in cell.lines)
    return {
        "bold_first_row": head - _share(line.style.bold for line in lines),
        "largest_type": sizes[-1] / sizes[len(sizes) // 2],
        "smallest_type": sizes[0] / sizes[len(sizes) // 2],
        "mathematics": _share(line.style.math for line in lines),
        "typewritten": _share(line.style.mono for line in lines),
        "sideways": _share(line.sideways for line in lines),
        "prose": _share(line in prose for line in lines),
    }


def _spacing(columns: list[list[DraftCell]], size: float) -> dict[str, float]:
    own = [[x for c in column if c.columns == 1 for x in c.lines] for column in columns]
    own = [lines for lines in own if lines] or [columns[0][0].lines]
    ends = [(min(x.left for x in lines), max(x.right for x in lines)) for lines in own]
    widths = [max(right - left, 0.1) for left, right in ends]
    gutters = [(b[0] - a[1]) / size for a, b in pairwise(ends)] or [0]
    tops = sorted({round(c.lines[0].top) for column in columns[:2] for c in column})
    pitches = [(b - a) / size for a, b in pairwise(tops)] or [0]
    return {
        "narrowest_gutter": min(gutters),
        "widest_gutter": max(gutters),
        "evenness_of_widths": min(widths) / max(widths),
        "aligned": sum(_count_aligned(lines, size) for lines in own) / sum(map(len, own)),
        "least_pitch": min(pitches),
        "usual_pitch": median(pitches),
        "greatest_pitch": max(pitches),
    }


def _count_aligned(lines: list[Line], size: float) -> int:
    """How many keep to the column's left, its right or its middle."""
    if len(lines) < 2:
        return 0
    sides = [x.left for x in lines], [x.right for x in lines], [x.box.centre[0] for x in lines]
    middles = map(median, sides)
    return max(
        sum(abs(place - middle) < 0.25 * size for place in side)
        for side, middle in zip(sides, middles, strict=True)
    )


def _flow(
    cells: list[DraftCell], columns: list[list[DraftCell]], lines: list[Line]
) -> dict[str, float]:
    """Whether it was written a row at a time, and whether its sentences run down the columns."""
    orders = [min(line.order for line in cell.lines) for cell in cells]
    stacks = [[line.text for cell in column for line in cell.lines] for column in columns]
    running = [
        _share(" " in a and " " in b and b[0].islower() for a, b in pairwise(stack))
        for stack in stacks
    ]
    return {
        "written_by_rows": _share(a <= b for a, b in pairwise(orders)),
        "written_among_others": (max(orders) - min(orders)) / len(lines),
        "least_running_down": min(running),
        "most_running_down": max(running),
        "level_neighbours": _share(
            abs(a.lines[0].bottom - b.lines[0].bottom) < 0.15 * a.lines[0].size
            for a, b in pairwise(cells)
            if a.row == b.row
        ),
    }


def _ruling(table: DraftTable, rules: Rules) -> dict[str, float]:
    own = rules.within(table.box.padded(REACH))
    long = sum(rule.width > 0.8 * table.box.width for rule in own.across)
    return {
        "long_rules": min(long, MAX_ROWS),
        "long_rules_to_a_row": long / table.row_count,
        "short_rules_to_a_row": (len(own.across) - long) / table.row_count,
        "upright_rules_to_a_column": len(own.down) / len(table.edges),
    }


def _neighbours(table: DraftTable, lines: Sequence[Line], size: float) -> dict[str, float]:
    """A table stands apart, often by a caption. Part of a column of text has more of it next."""
    left, top, right, bottom = box = table.box
    reach = FAR * size
    near = [
        x for x in lines if top - reach < x.top < bottom + reach and not box.holds_centre(x.box)
    ]
    level = [x for x in near if top < x.top + x.size / 2 < bottom]
    beside = [max(x.left - right, left - x.right) for x in level]
    near = [x for x in near if x.left < right and x.right > left]
    over = min([top - x.bottom for x in near if x.top < top] + [reach]) / size
    under = min([x.top - bottom for x in near if x.bottom > bottom] + [reach]) / size
    captions = [x.text.lower().startswith(_TABLE_WORDS) for x in near if CAPTION.match(x.text)]
    return {
        "least_space_around": min(over, under),
        "most_space_around": max(over, under),
        "space_beside": min([*beside, reach]) / size,
        "caption_of_a_table": any(captions),
        "caption_of_a_figure": not all(captions),
    }
