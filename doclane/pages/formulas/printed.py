"""Find displayed formulas by their characters alone, where no glyphs were read, as in a scan."""

import re
from collections.abc import Sequence

from doclane.document.box import Box
from doclane.pages.clusters import cluster_boxes
from doclane.pages.lines import Line
from doclane.pages.patterns import BULLET, CJK, EQUATION_NUMBER, LONE_LABEL, NUMBERED

# In ems.
REACH_ACROSS, REACH_DOWN = 1.2, 0.2
SCRAP_LETTERS = 12
MAX_WORDS = 2  # such as "for all"
MAX_WORD_SHARE = 0.3  # of a formula's characters

_RELATION = re.compile("[=<>≤≥≈≠≡∼≃≅∝∈⊂⊆⊃⊇→⇒⇔↦∑∏∫]")
# Of values, as in a table: "$30,000-<$50,000", or a limit such as "<200 mg/dL".
_BAND = re.compile(r"[\d\s.,%$€£¥<>≤≥–-]+|[<>≤≥].*")
_MARKUP = re.compile(r"</|/>|<\w+>|--+>|<--|==|https?:")
_WORD = re.compile(rf"[A-Za-zÀ-ÿА-я]{{3,}}|[{CJK}]")
_CHINESE_SENTENCE = re.compile("[\u4e00-\u9fff].*[。，；]")
_SPACED_WORD = re.compile(r"(?<!\S)[A-Za-zÀ-ÿ][a-zà-ÿ]{2,}[.,:]?(?!\S)")
_NUMBERED_HEADING = re.compile(rf"[1-9]\d?(?:\.\d\d?)+\s+(?:[{CJK}]{{2}}|[A-Z][a-z]{{2}})")
_FUNCTIONS = re.compile(
    "(?:arc)?(?:sin|cos|tan|cot)h?|log|exp|lim|m(?:ax|in|od)|arg.*|sup|inf|det|dim"
)


def take_printed(lines: list[Line]) -> tuple[list[list[Line]], list[Line]]:
    related = [x for x in lines if _RELATION.search(x.text) and not _BAND.fullmatch(x.text)]
    seeds = set(filter(_is_symbolic, related))
    if not seeds:
        return [], lines
    symbolic = set(filter(_is_symbolic, lines))
    words = [line for line in lines if line not in symbolic]
    numbers = [line for line in lines if EQUATION_NUMBER.fullmatch(line.text)]
    scraps = [line for line in words if len(line.text) < SCRAP_LETTERS and line.text[-1] != ":"]
    scraps = [line for line in scraps if not _NUMBERED_HEADING.match(line.text)]
    formulas = []
    taken: set[Line] = set()
    for members in _clusters([x for x in lines if x in symbolic], numbers, words):
        if not seeds.isdisjoint(members) and sum(len(line.text) for line in members) > 4:
            members += _scraps_of(members, _without(scraps, taken))
            members += _number_of(members, _without(numbers, taken), words)
            formulas.append(members)
            taken.update(members)
    return formulas, _without(lines, taken)


def _without(lines: list[Line], taken: set[Line]) -> list[Line]:
    return [line for line in lines if line not in taken]


def _clusters(symbolic: list[Line], numbers: list[Line], words: list[Line]) -> list[list[Line]]:
    parts = [
        line
        for line in symbolic
        if not _is_label(line)
        and (_number_of([line], numbers, words) or not _is_inline(line, words))
    ]
    reaches = [
        Box(
            line.left - REACH_ACROSS * line.size,
            line.top - REACH_DOWN * line.size,
            line.right + REACH_ACROSS * line.size,
            line.bottom + REACH_DOWN * line.size,
        )
        for line in parts
    ]
    return [[x for x in parts if box.holds_centre(x.box)] for box in cluster_boxes(reaches, 0)]


def _is_symbolic(line: Line) -> bool:
    if line.sideways or line.style.mono or any(run.typeset for run in line.runs):
        return False
    if _CHINESE_SENTENCE.search(line.text):
        return False
    words = [
        word
        for run in line.runs
        if not run.style.math and run.size > 0.86 * line.size
        for word in _WORD.findall(run.text)
        if not _FUNCTIONS.fullmatch(word)
    ]
    if len(words) > MAX_WORDS and len(_SPACED_WORD.findall(line.text)) > MAX_WORDS:
        return False
    return not _MARKUP.search(line.text) and sum(map(len, words)) <= MAX_WORD_SHARE * (
        len(line.text) - line.text.count(" ")
    )


def _is_label(line: Line) -> bool:
    text = line.text
    if EQUATION_NUMBER.fullmatch(text) or (len(text) > 1 and LONE_LABEL.fullmatch(text)):
        return True
    return bool(NUMBERED.match(text) or (BULLET.match(text) and text[0] not in "-–·"))


def _is_inline(line: Line, words: Sequence[Line]) -> bool:
    """Whether it stands in a line of text, or is the next line of a paragraph."""
    size = line.size
    for other in words:
        if other.bottom < line.top - 0.4 * size or other.top > line.bottom:
            continue
        if other.bottom < line.top + 0.3 * size:
            if abs(other.left - line.left) < 0.2 * size and len(other.text) > 25:
                return True
        elif (
            other.top < line.bottom - 0.3 * size
            and len(other.text) > 12
            and other.box.touches(line.box, 0.7 * size)
        ):
            return True
    return False


def _scraps_of(formula: list[Line], scraps: list[Line]) -> list[Line]:
    """Words that are part of it: "otherwise", or the limit of a sum."""
    left, top, right, bottom = Box.around(line.box for line in formula)
    return [
        line
        for line in scraps
        if line.left > left and Box(left, top, right + 2 * line.size, bottom).touches(line.box, -1)
    ]


def _number_of(formula: list[Line], numbers: list[Line], words: list[Line]) -> list[Line]:
    _, top, right, bottom = Box.around(line.box for line in formula)
    beside = [n for n in numbers if n.left >= right - n.size and n.top < bottom and n.bottom > top]
    return [
        number
        for number in beside
        if not any(
            Box(right, number.top, number.left, number.bottom).touches(w.box, -1) for w in words
        )
        and number.left < min(other.left for other in beside) + 2 * number.size
    ]
