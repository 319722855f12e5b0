"""Find the title of a slide that has no placeholder for one."""

from collections.abc import Sequence

from doclane.document.box import Box
from doclane.document.elements import Element, Paragraph
from doclane.outline.siblings import is_sentence

# Many decks type their titles into plain text boxes. Such a title is short, high and large.
MAX_TITLE_LENGTH = 100
MAX_TITLE_LINES = 2
TITLE_BAND = 0.2  # of the slide's height, within which it starts; it ends within twice that
MIN_TITLE_POINTS = 20
LARGER = 1.2  # than the text under it in the same box
MAX_TITLE_BYTES = 240


def typed_title(
    shapes: Sequence[tuple[list[Element], Box | None, float]], slide_height: float
) -> int | None:
    """Which of the shapes with text, each with its box and type size in points, is the title."""
    band = slide_height * TITLE_BAND
    high = [
        i
        for i, (_, box, _) in enumerate(shapes)
        if box and box.top < band and box.bottom < 2 * band
    ]
    sizes = [shapes[index][2] for index in high]
    largest = max(sizes, default=0)
    if largest < MIN_TITLE_POINTS or sizes.count(largest) > 1:
        return None
    index = high[sizes.index(largest)]
    elements = shapes[index][0]
    lines = [element.text for element in elements if isinstance(element, Paragraph)]
    text = "".join(lines)
    is_short = len(elements) == len(lines) <= MAX_TITLE_LINES and len(text) <= MAX_TITLE_LENGTH
    return index if is_short and any(map(str.isalpha, text)) else None


def opens_with_title(
    elements: Sequence[Element], sizes: Sequence[float], box: Box | None, slide_height: float
) -> bool:
    """Whether a shape's first paragraph is the slide's title. `sizes` are those of its runs."""
    if len(elements) < 2 or len(sizes) < 2 or not box or box.top >= slide_height * TITLE_BAND:
        return False
    first = elements[0]
    is_large = sizes[0] >= max(MIN_TITLE_POINTS, LARGER * sizes[-1]) and sizes[-1] > 0
    is_short = len(first.text) <= MAX_TITLE_LENGTH and any(map(str.isalpha, first.text))
    return is_large and is_short and isinstance(first, Paragraph) and not is_sentence(first.text)


def is_prose(title: str) -> bool:
    """A title may be one sentence, but some authors fill its placeholder with their text."""
    return len(title.encode()) > MAX_TITLE_BYTES and is_sentence(title)
