"""Join a caption's label to its words, where a new line or a wide gap parts them."""

from collections.abc import Sequence

from doclane.document.box import Box
from doclane.pages.lines import Line
from doclane.pages.paragraphs import TextGroup
from doclane.pages.patterns import CAPTION
from doclane.pages.stacks import same_size

# In ems.
MAX_LINE_GAP = 0.6
MAX_WORD_GAP = 4.0
ALIGNED = 0.5

MAX_LABEL = 16  # characters


def with_whole_captions(groups: list[TextGroup]) -> list[TextGroup]:
    for group in [group for group in groups if _is_label(group.lines)]:
        label = group.lines[0]
        words = next((g for g in groups if g is not group and _follows(label, g.lines[0])), None)
        if words:
            words.lines = [label, *words.lines]
            words.box = Box.around([label.box, words.box])
            groups = [other for other in groups if other is not group]
    return groups


def _is_label(lines: Sequence[Line]) -> bool:
    text = lines[0].text
    return len(lines) == 1 and len(text) < MAX_LABEL and bool(CAPTION.fullmatch(text.rstrip(".:")))


def _follows(label: Line, line: Line) -> bool:
    size = label.size
    if line.order != label.order + 1 or not same_size(size, line.size, line.style.font):
        return False
    if abs(line.bottom - label.bottom) < ALIGNED * size:
        return 0 < line.left - label.right < MAX_WORD_GAP * size and not CAPTION.match(line.text)
    shift = min(abs(line.left - label.left), abs(line.box.centre[0] - label.box.centre[0]))
    is_under = -size / 2 < line.top - label.bottom < MAX_LINE_GAP * size
    # A Chinese caption under its figure may be only a number, and the text goes on below it.
    return is_under and shift < ALIGNED * size and label.text.isascii()
