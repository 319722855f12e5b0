"""Find the title of a slide that has no placeholder for one."""

from collections.abc import Sequence

from doclane.document.box import Box
from doclane.document.elements import Element, Paragraph

# Many decks type their titles into plain text boxes. Such a title is short, high and large.
MAX_TITLE_LENGTH = 100
MAX_TITLE_LINES = 2
TITLE_BAND = 0.2  # of the slide's height, within which it starts; it ends within twice that
MIN_TITLE_POINTS = 20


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
