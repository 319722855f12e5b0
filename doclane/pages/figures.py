"""Find pictures and drawings, and the text that belongs to them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.clusters import cluster_boxes
from doclane.pages.content import PageContent
from doclane.pages.lines import Line
from doclane.pages.patterns import CAPTION, LONE_LABEL, NUMBER, SOURCE_NOTE, length_in_letters
from doclane.pages.rules import Rules, find_lattices

PART_GAP = 7.0  # between the parts of one drawing
MIN_PICTURE = 14.0  # the shorter side; smaller ones are bullets and icons
MIN_DRAWING = 28.0
MIN_BARS, MAX_BARS = 3, 2000
MAX_ICON = 40.0  # its longer side; the text beside it is not its label
MIN_OUTLINED = 5  # shapes in a word or a formula that was turned into curves
BACKGROUND = 0.85  # of the page
TEXT_COVER = 0.2  # a shape that is covered with more text than this is a box for that text
LARGE_SHAPE = 1500.0  # square points; only larger ones are asked whether they are such boxes
LABEL_REACH = 1.3  # ems from a drawing to its labels
TICK_REACH = 2.2
AXIS_NAME_REACH = 3.5
LABEL_LETTERS = 32
CAPTION_REACH = 80.0
LABEL_COVER = 0.25  # a table or a listing has more text on it than this
MIN_PARTS = 3  # of a diagram; a rule counts half, so that a frame has two
DIFFERENT_BARS = 0.8  # of those of a chart whose stacks all end level
LABEL_ROUNDS = 4
CARD_SHARE, CARD_WIDTH = 0.9, 150.0
FRAME_SHARE = 0.3  # of a frame that its figure takes, at least

_FIGURE = re.compile("(?i)fig|abb|chart|diagram|图(?!表)|圖")


@dataclass(slots=True)
class Figure:
    """A picture or a drawing, with the lines of text inside it."""

    box: Box
    lines: list[Line]
    alt: str = ""
    is_backdrop: bool = False  # text is printed over it


def take_figures(
    content: PageContent,
    lines: list[Line],
    rules: Rules,
    prose: set[Line],
    taken: Sequence[Box],
    body_size: float,
) -> tuple[list[Figure], list[Line]]:
    """`taken` are the boxes of tables and of figures that are known already."""
    figures: list[Figure] = []
    drawings = _find_drawings(content, lines, rules, prose, taken)
    pictures, backdrops = _pictures_and_backdrops(content, lines, prose)
    lattices = find_lattices(rules) if drawings or pictures else []
    frames = [each.box for each in lattices if len(each.across) == len(each.down) == 2]
    for box in cluster_boxes([*drawings, *pictures], 0):
        if any(figure.box.encloses(box) for figure in figures):
            continue
        if _holds_text(box, lines, prose):
            backdrops += filter(box.encloses, pictures)
            continue
        if frame := _frame_round(box, frames, lines, [*taken, *(f.box for f in figures)]):
            box, inside = frame, _text_in(frame, lines)
            if _has_ticks_outside(frame, lines):  # the frame is the axes of a plot
                box, inside = _with_labels(box, inside, lines, prose, body_size)
        else:
            box, inside = _unframed(box, any(map(box.touches, drawings)), lines, prose, body_size)
        figures.append(Figure(box, inside, _alt_text(content, box)))
        own = set(inside)
        lines = [line for line in lines if line not in own]
    figures += [
        Figure(box, [], is_backdrop=True)
        for box in backdrops
        if _shorter_side(box) >= 3 * MIN_DRAWING
    ]
    return figures, lines


def _pictures_and_backdrops(
    content: PageContent, lines: list[Line], prose: set[Line]
) -> tuple[list[Box], list[Box]]:
    boxes = [
        picture.box
        for picture in content.pictures
        if not lines or picture.box.area < BACKGROUND * content.width * content.height
    ]
    backdrops = [box for box in boxes if _holds_text(box, lines, prose)]
    pictures = cluster_boxes([box for box in boxes if box not in backdrops], 0.5)
    kept = [b for b in pictures if _shorter_side(b) >= MIN_PICTURE or _is_line(b, boxes, lines)]
    return kept, backdrops


def _is_line(box: Box, pictures: Sequence[Box], lines: Sequence[Line]) -> bool:
    """A displayed formula may be no higher than an icon. A slice of a backdrop has neighbours."""
    if box.height < PART_GAP or box.width < MAX_ICON:
        return False
    near = [line.box for line in lines if box.touches(line.box, 2 * line.size)]
    has_neighbours = any(box.touches(p, PART_GAP) and not box.encloses(p) for p in pictures)
    return bool(near) and not has_neighbours and not any(box.touches(x, 1) for x in near)


def _text_in(box: Box, lines: Sequence[Line]) -> list[Line]:
    return [line for line in lines if box.holds_centre(line.box) and not _is_caption(line)]


def _unframed(
    box: Box, is_drawing: bool, lines: list[Line], prose: set[Line], body_size: float
) -> tuple[Box, list[Line]]:
    """A chart has labels round it, and a photograph or an icon has none."""
    inside = [line for line in _text_in(box, lines) if line not in prose]
    if (is_drawing or len(inside) > 3) and _shorter_side(box) > MIN_PICTURE and not _is_icon(box):
        return _with_labels(box, inside, lines, prose, body_size)
    return box, inside


def _frame_round(
    box: Box, frames: Sequence[Box], lines: list[Line], taken: Sequence[Box]
) -> Box | None:
    """The border of a chart, which also holds its labels and its legend."""
    frame = min(
        (frame for frame in frames if frame.encloses(box)), key=lambda each: each.area, default=None
    )
    if frame is None or box.area < FRAME_SHARE * frame.area:
        return None
    inside = [line for line in lines if frame.holds_centre(line.box)]
    has_text = any(length_in_letters(line.text) > 1.5 * LABEL_LETTERS for line in inside)
    return None if has_text or any(frame.touches(other, -1) for other in taken) else frame


def _has_ticks_outside(frame: Box, lines: Sequence[Line]) -> bool:
    near = [x for x in lines if frame.touches(x.box, TICK_REACH * x.size) and len(x.text) < 9]
    return sum(x.text[-1].isdigit() and not frame.holds_centre(x.box) for x in near) > 2


def _alt_text(content: PageContent, box: Box) -> str:
    return next((p.alt for p in content.pictures if p.alt and box.holds_centre(p.box)), "")


def _shorter_side(box: Box) -> float:
    return min(box.width, box.height)


def _is_icon(box: Box) -> bool:
    return max(box.width, box.height) < MAX_ICON


def _is_caption(line: Line) -> bool:
    return bool(CAPTION.match(line.text) or SOURCE_NOTE.match(line.text))


def _holds_text(box: Box, lines: Sequence[Line], prose: set[Line]) -> bool:
    inside = [line for line in lines if box.holds_centre(line.box)]
    covered = sum(line.box.area * (3 if line in prose else 1) for line in inside)
    return covered > TEXT_COVER * box.area and (
        sum(line in prose for line in inside) > 1
        or covered > 2 * TEXT_COVER * box.area
        or any(length_in_letters(line.text) > LABEL_LETTERS for line in inside)
    )


def _find_drawings(
    content: PageContent, lines: list[Line], rules: Rules, prose: set[Line], taken: Sequence[Box]
) -> list[Box]:
    if not (content.shapes or rules.down) and len(content.fills) < MIN_BARS:
        return []
    limit = BACKGROUND * content.width * content.height

    def is_free(box: Box) -> bool:
        return box.area < limit and not any(other.holds_centre(box) for other in taken)

    shapes = _without_text_boxes(list(filter(is_free, content.shapes)), lines, prose)
    fills = list(filter(is_free, content.fills[:MAX_BARS]))
    captions = [line for line in lines if _FIGURE.match(line.text) and CAPTION.match(line.text)]
    if not (shapes or captions or len(fills) >= MIN_BARS):
        return []
    strokes = list(filter(is_free, (*rules.across, *rules.down)))
    captioned = _captioned([*fills, *shapes], strokes, captions, lines, prose)
    seeds = cluster_boxes([*shapes, *find_bars(fills, lines), *captioned], PART_GAP)
    seeds = [box for box in seeds if max(box.width, box.height) >= MIN_DRAWING / 2]
    if not seeds:
        return []
    return [
        box
        for box in cluster_boxes(_joined_by_strokes(seeds, strokes, lines, prose), PART_GAP)
        if _shorter_side(box) >= MIN_DRAWING or _is_outlined_text(box, shapes, lines)
        if not _is_card(box, shapes, lines)
    ]


def _is_card(box: Box, shapes: Sequence[Box], lines: Sequence[Line]) -> bool:
    """One shape with words on it, such as a rounded frame or a banner, draws nothing."""
    own = [shape for shape in shapes[:MAX_BARS] if box.encloses(shape, 1)]
    if not own or any(shape.area < CARD_SHARE * box.area for shape in own):
        return False
    inside = [line for line in lines if box.encloses(line.box)]
    worded = sum(length_in_letters(x.text) > 3 and not NUMBER.fullmatch(x.text) for x in inside)
    return box.width > CARD_WIDTH and worded > len(inside) / 3


def _without_text_boxes(shapes: list[Box], lines: list[Line], prose: set[Line]) -> list[Box]:
    large = sorted((box for box in shapes if box.area > LARGE_SHAPE), key=lambda each: each.area)
    boxes_for_text = {box for box in large[-100:] if _holds_text(box, lines, prose)}
    return [box for box in shapes if box not in boxes_for_text]


def _joined_by_strokes(
    seeds: list[Box], strokes: list[Box], lines: list[Line], prose: set[Line]
) -> list[Box]:
    """Axes, grids and frames hold the parts together, unless they take in running text."""
    drawings = []
    for box in cluster_boxes([*seeds, *strokes], PART_GAP / 2):
        own = [seed for seed in seeds if box.encloses(seed)]
        if not own:
            continue
        is_slight = sum(shape.area for shape in own) < 0.02 * box.area
        has_prose = sum(box.holds_centre(line.box) for line in prose) > 2
        drawings += own if is_slight or has_prose or _holds_text(box, lines, prose) else [box]
    return drawings


def _is_outlined_text(box: Box, shapes: Sequence[Box], lines: Sequence[Line]) -> bool:
    """Letters that are drawn as curves cannot be read, but a picture of them keeps them."""
    return (
        not _is_icon(box)
        and _shorter_side(box) > PART_GAP
        and not any(box.touches(line.box) for line in lines)
        and sum(box.encloses(shape) for shape in shapes[:MAX_BARS]) >= MIN_OUTLINED
    )


def _captioned(
    solids: list[Box], strokes: list[Box], captions: list[Line], lines: list[Line], prose: set[Line]
) -> list[Box]:
    """Boxes, arrows or dots with only labels on them, over the caption of a figure."""
    return [
        box
        for box in (cluster_boxes([*solids, *strokes], PART_GAP) if captions else ())
        if _shorter_side(box) > MIN_DRAWING
        and any(_is_caption_of(box, line, prose) for line in captions)
        and sum(map(box.encloses, solids)) + sum(map(box.encloses, strokes)) / 2 >= MIN_PARTS
        and not any(box.holds_centre(line.box) for line in (*prose, *captions))
        and sum(x.box.area for x in lines if box.holds_centre(x.box)) < LABEL_COVER * box.area
    ]


def _is_caption_of(box: Box, caption: Line, prose: set[Line]) -> bool:
    between = Box(box.left, box.bottom, box.right, caption.top)
    return (
        0 < caption.top - box.bottom < CAPTION_REACH
        and box.overlaps_horizontally(caption.box)
        and not any(between.holds_centre(line.box) for line in prose)
    )


def find_bars(fills: list[Box], lines: list[Line]) -> list[Box]:
    """Rectangles that stand on one line and differ in length, as those of a bar chart do."""
    bars = []
    for upright in (True, False):
        groups: dict[tuple[int, int], list[Box]] = {}
        for box in fills[:MAX_BARS]:
            base, thickness = (box.bottom, box.width) if upright else (box.left, box.height)
            groups.setdefault((round(base), round(thickness)), []).append(box)
        for group in groups.values():
            lengths = {round(box.height if upright else box.width) for box in group}
            if len(lengths) < MIN_BARS or _are_shaded_cells(group, len(lengths), fills, upright):
                continue
            worded = [line for line in lines if not NUMBER.fullmatch(line.text)]
            plain = [box for box in group if not any(box.touches(line.box, -1) for line in worded)]
            if len(plain) > len(group) / 2:
                bars.append(Box.around(group))
    return bars


def _are_shaded_cells(group: list[Box], lengths: int, fills: list[Box], upright: bool) -> bool:
    """Cells that span more or fewer columns differ in length too, but their rows end level."""
    if lengths >= DIFFERENT_BARS * len(group):
        return False
    along, across = (1, 0) if upright else (0, 1)
    ends = set()
    for box in group:
        start, end = box.span(along)
        side = box.span(across)[0]
        in_row = [fill.span(along) for fill in fills if abs(fill.span(across)[0] - side) < 1]
        for first, last in sorted(in_row, reverse=upright):
            if first < end + 1 and last > start - 1:
                start, end = min(start, first), max(end, last)
        ends.add(round(start if upright else end))
    return len(ends) < MIN_BARS


def _with_labels(
    box: Box, inside: list[Line], lines: list[Line], prose: set[Line], body_size: float
) -> tuple[Box, list[Line]]:
    """Take in ticks, legends and the names of axes."""
    own = set(inside)
    barriers = [line for line in lines if line in prose or _is_caption(line)]
    barriers += [a for a, b in pairwise(lines) if _numbers_text(a, b) and a not in own]
    candidates = [line for line in lines if _may_be_label(line, body_size) and line not in barriers]
    ticks = _ticks(candidates)
    for _ in range(LABEL_ROUNDS):
        count = len(own)
        for line in candidates:
            ems = AXIS_NAME_REACH if line.sideways else TICK_REACH if line in ticks else LABEL_REACH
            reach = ems * line.size
            is_near = line not in own and box.touches(line.box, reach)
            if is_near and not _is_barred(line, box, barriers):
                box = Box.around([box, line.box])
                own.add(line)
        if len(own) == count:
            break
    own.update(_enclosed_labels(box, set(lines).difference(barriers), body_size))
    return box, [line for line in lines if line in own]


def _enclosed_labels(box: Box, lines: set[Line], body_size: float) -> list[Line]:
    """Between the panels of a figure, labels may be as large as the text."""
    return [x for x in lines if box.encloses(x.box, 1) and _may_be_label(x, 2 * body_size)]


def _numbers_text(label: Line, text: Line) -> bool:
    """Whether it is the number of a note or a heading that stands close to the figure."""
    is_beside = abs(label.bottom - text.bottom) < 1 and 0 < text.left - label.right < 4 * text.size
    return is_beside and len(text.text) > 8 and bool(LONE_LABEL.fullmatch(label.text))


def _is_barred(line: Line, box: Box, barriers: Sequence[Line]) -> bool:
    """Whether the figure would grow over a caption or a paragraph, or the line ends one."""
    grown = Box.around([box, line.box])
    return any(
        (grown.touches(other.box, -1) and not box.touches(other.box, -1))
        or (other.bottom <= line.bottom and other.box.touches(line.box, 0.4 * line.size))
        for other in barriers
    )


def _ticks(lines: Sequence[Line]) -> set[Line]:
    """Numbers that stand in a row or a column with others, as a page's number does not."""
    numbers = [line for line in lines if len(line.text) < 7 and NUMBER.fullmatch(line.text)]
    rights = Counter(round(line.right) for line in numbers)
    bottoms = Counter(round(line.bottom) for line in numbers)
    return {n for n in numbers if max(rights[round(n.right)], bottoms[round(n.bottom)]) > 2}


def _may_be_label(line: Line, body_size: float) -> bool:
    if line.sideways:  # a large one is a banner in the margin
        return line.size < 1.5 * body_size
    if line.size < 0.92 * body_size:
        return length_in_letters(line.text) < 2 * LABEL_LETTERS
    is_brief = len(line.text) < 4 or bool(NUMBER.fullmatch(line.text))
    return is_brief and line.size < 1.2 * body_size
