"""Find pictures and drawings, and the text that belongs to them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from doclane.document.box import Box
from doclane.pages.bar_charts import MAX_BARS, MIN_BARS, find_bars
from doclane.pages.clusters import cluster_boxes
from doclane.pages.content import PageContent
from doclane.pages.figure_labels import LABEL_LETTERS, has_ticks_outside, is_caption, with_labels
from doclane.pages.lines import Line
from doclane.pages.patterns import NUMBER, length_in_letters
from doclane.pages.rules import Rules, find_lattices

PART_GAP = 7.0  # between the parts of one drawing
MIN_PICTURE = 14.0  # the shorter side; smaller ones are bullets and icons
MIN_DRAWING = 28.0
MAX_ICON = 40.0  # its longer side; the text beside it is not its label
MAX_FORMULAS = 24  # pictures on a page; more are the pieces of a pattern
MIN_OUTLINED = 5  # shapes in a word or a formula that was turned into curves
BACKGROUND = 0.85  # of the page
TEXT_COVER = 0.2  # a shape that is covered with more text than this is a box for that text
FORM_LINES, FORM_COVER = 12, 0.07
LARGE_SHAPE = 1500.0  # square points; only larger ones are asked whether they are such boxes
CAPTION_REACH = 80.0
LABEL_COVER = 0.25  # a table or a listing has more text on it than this
MIN_PARTS = 3  # of a diagram; a rule counts half, so that a frame has two
CARD_SHARE, CARD_WIDTH = 0.9, 150.0
FRAME_SHARE = 0.3  # of a frame that its figure takes, at least
MIN_POINTS = 12  # of a scatter plot

_FIGURE = re.compile("(?i)fig|abb|chart|diagram|图(?!表)|圖")
_POINTS = "●○■□▲△▼◆◇•+× "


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
            if has_ticks_outside(frame, lines):  # the frame is the axes of a plot
                box, inside = with_labels(box, inside, lines, prose, body_size)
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
    if box.height < PART_GAP or box.width < MAX_ICON or len(pictures) > MAX_FORMULAS:
        return False
    near = [line.box for line in lines if box.touches(line.box, 2 * line.size)]
    has_neighbours = any(box.touches(p, PART_GAP) and not box.encloses(p) for p in pictures)
    return bool(near) and not has_neighbours and not any(box.touches(x, 1) for x in near)


def _text_in(box: Box, lines: Sequence[Line]) -> list[Line]:
    return [line for line in lines if box.holds_centre(line.box) and not is_caption(line)]


def _unframed(
    box: Box, is_drawing: bool, lines: list[Line], prose: set[Line], body_size: float
) -> tuple[Box, list[Line]]:
    """A chart has labels round it, and a photograph or an icon has none."""
    inside = [line for line in _text_in(box, lines) if line not in prose]
    if (is_drawing or len(inside) > 3) and _shorter_side(box) > MIN_PICTURE and not _is_icon(box):
        return with_labels(box, inside, lines, prose, body_size)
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


def _alt_text(content: PageContent, box: Box) -> str:
    return next((p.alt for p in content.pictures if p.alt and box.holds_centre(p.box)), "")


def _shorter_side(box: Box) -> float:
    return min(box.width, box.height)


def _is_icon(box: Box) -> bool:
    return max(box.width, box.height) < MAX_ICON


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
    shapes += filter(is_free, _typed_points(lines))
    fills = list(filter(is_free, content.fills[:MAX_BARS]))
    captions = [line for line in lines if _FIGURE.match(_unmarked(line)) and is_caption(line)]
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


def _unmarked(line: Line) -> str:
    return line.text.lstrip(_POINTS)


def _typed_points(lines: Sequence[Line]) -> list[Box]:
    """R draws the points of a plot with a font. Bullets and a table's dots keep to columns."""
    points = [line.box for line in lines if not _unmarked(line)]
    columns = {round(box.left) for box in points}
    return points if len(columns) >= max(MIN_POINTS, len(points) / 3) else []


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
    panels = {x for x in large[-100:] if _holds_text(x, lines, prose) or _holds_form(x, lines)}
    return [box for box in shapes if box not in panels]


def _holds_form(box: Box, lines: Sequence[Line]) -> bool:
    """A form is mostly blanks, but it has far more words than any one shape of a drawing."""
    inside = [line for line in lines if box.encloses(line.box) and len(line.text) > 3]
    worded = [line.box.area for line in inside if not NUMBER.fullmatch(line.text)]
    return len(worded) >= FORM_LINES and sum(worded) > FORM_COVER * box.area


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
