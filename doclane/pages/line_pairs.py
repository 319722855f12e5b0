"""Describe each line and the one above it, for the trees that say where paragraphs break."""

import re
from collections.abc import Sequence
from math import nan

import numpy as np
from numpy.typing import ArrayLike, NDArray

from doclane.pages.bidi import reads_backwards
from doclane.pages.lines import Line
from doclane.pages.patterns import (
    BULLETS,
    CAPTION,
    CJK,
    LEADER,
    LONE_LABEL,
    NUMBERED,
    SENTENCE_END,
    SOURCE_NOTE,
)

Floats = NDArray[np.float64]

ALIGNED = 0.25  # ems
WIDEST_STEP = 2.6  # ems; Chinese lines that a grid sets further apart are judged as if it did not
LEAST_AIRY = 4  # pairs of lines that show it
MONO_WIDTH = 0.6  # ems
WIDEST_STACKS = 24  # are enough to show a page's columns

# How a line may open, in an order in which like stands near like.
_OPENINGS = {
    "bullet": f"[{BULLETS}□☐\ufffd]",
    "numbered": f"(?x:{NUMBERED.pattern})",
    "clause": r"第\s*[一二三四五六七八九十百零〇\d]+\s*[条章节](?!第|[的规，、])"
    r"|(?:Article|Section) \d+\.? [A-Z]",
    "section": rf"(?:\d{{1,2}}|[A-Z])(?:\.\d{{1,2}})+\.?(?: [A-Z(]| ?[{CJK}]|$)",
    "dash": r"[-–—*] |——|o [A-Z]",
    "caption": f"(?x:{CAPTION.pattern})|{SOURCE_NOTE.pattern}",
    "field": rf"[{CJK} ]{{1,8}}[：:]|[A-Z][\w.-]*(?: [\w.-]+){{0,2}}:(?: |$)",
    "address": r"https?:|www\.",
    "digit": r"\d",
    "capital": "[A-Z]",
    "han": "[\u3040-\u9fff]",
    "bracket": r"[(\[（《“\"‘【]",
    "lower": "[a-z]",
    "stop": "[，。、；：）》”,.;:)]",
}
_OPENING = re.compile("|".join(f"(?P<{name}>{form})" for name, form in _OPENINGS.items()))
_OPENING_CODES = {name: code for code, name in enumerate([*_OPENINGS, "other"])}
_LABELS = _OPENING_CODES["dash"]  # it and all before it
_FIRST_WORD = re.compile(r"[“（]?(?!---|___)[^ \u2e80-\uffff]+")
_LABEL_END = re.compile(r"\S{1,8}? +|\S{0,5}[、）.．]|.")

_STOP, _COLON, _SEMICOLON, _ABBREVIATION, _BRACKET, _DIGIT, _WORD, _COMMA, _LINK, _HYPHEN = range(
    10
)
_ENDINGS = {
    **dict.fromkeys("：:", _COLON),
    **dict.fromkeys("；;", _SEMICOLON),
    **dict.fromkeys("，,、", _COMMA),
    **dict.fromkeys("-‐\u00ad–/(（《“&=+", _HYPHEN),
}
_LINKING_WORDS = frozenset(
    "a an and are as at be by for from in is of on or that the to which with".split()  # noqa: SIM905
)
_ABBREVIATIONS = frozenset("al. e.g. i.e. Fig. Eq. No. vs. cf. pp. Dr. Mr. U.S.".split())  # noqa: SIM905

_TRAITS = (
    *("opening", "ending", "letters", "words", "is_wide", "is_led", "is_tabbed", "first_run"),
    *("bold", "capitals", "has_stops"),
)


def describe_pairs(stacks: Sequence[Sequence[Line]], in_cell: bool = False) -> dict[str, ArrayLike]:
    """A case for each line that has one above it in its stack. Lengths are in ems."""
    lines = [line for stack in stacks for line in stack]
    table = np.array([_measure(line) for line in lines]).T
    left, right, bottom, size, word, text_left = table[:6]
    traits = dict(zip(_TRAITS, table[6:], strict=True))
    if reads_backwards("".join([line.text[:3] for line in lines])):
        left, right = -right, -left
    counts = np.array([len(stack) for stack in stacks])
    owner = np.repeat(np.arange(len(stacks)), counts)
    below = np.flatnonzero(owner[1:] == owner[:-1]) + 1
    pairs = _Pairs(below, owner, np.cumsum(counts) - counts, size[below])
    above = pairs.above
    joints = [(lines[index - 1], lines[index]) for index in below.tolist()]
    usual_size = np.sort(size)[len(size) // 2]
    return {
        **{f"above_{name}": values[above] for name, values in traits.items()},
        **{name: values[below] for name, values in traits.items()},
        **_spacing(pairs, bottom, traits, right - left > 12 * size),
        "same_joint": [upper.runs[-1].style == line.runs[0].style for upper, line in joints],
        "same_font": [upper.style.font == line.style.font for upper, line in joints],
        **_right_edges(pairs, left, right, word),
        **_left_edges(pairs, left, right),
        **_labels(pairs, left, text_left, traits["opening"]),
        "ending_before": pairs.at(-2, traits["ending"]),
        "opening_after": pairs.at(1, traits["opening"]),
        "size": pairs.em / usual_size,
        "points": pairs.em,
        "size_change": np.abs(size[above] / pairs.em - 1),
        "stack_lines": counts[owner[below]],
        "in_cell": np.full(len(below), in_cell),
    }


class _Pairs:
    """Where the two lines of each pair, and their neighbours, are in arrays of all the lines."""

    def __init__(
        self, below: NDArray[np.intp], owner: NDArray[np.intp], firsts: NDArray[np.intp], em: Floats
    ) -> None:
        self.below, self.above, self.em = below, below - 1, em
        self.firsts = firsts  # of each stack
        self.stack = owner[below]
        self._neighbours = {}
        for shift in (-3, -2, 1, 2):
            index = np.minimum(np.maximum(below + shift, 0), len(owner) - 1)
            is_there = (owner[index] == self.stack) & (index == below + shift)
            self._neighbours[shift] = index, np.where(is_there, 0, nan)

    def at(self, shift: int, values: Floats) -> Floats:
        """Of the line so far from the lower one; NaN beyond the ends of the stack."""
        index, missing = self._neighbours[shift]
        found: Floats = values[index] + missing
        return found

    def of_stack(self, reduce: np.ufunc, values: Floats) -> Floats:
        found: Floats = reduce.reduceat(values, self.firsts)[self.stack]
        return found

    def count_aligned(self, values: Floats, chosen: Floats) -> NDArray[np.intp]:
        """How many of the page's lines have an edge at each of the chosen places."""
        ordered, reach = np.sort(values), ALIGNED * self.em
        return ordered.searchsorted(chosen + reach) - ordered.searchsorted(chosen - reach)


def _spacing(
    pairs: _Pairs, bottom: Floats, traits: dict[str, Floats], is_long: NDArray[np.bool_]
) -> dict[str, ArrayLike]:
    above, below, em = pairs.above, pairs.below, pairs.em
    step = (bottom[below] - bottom[above]) / em
    on_grid = np.sort(step[traits["is_wide"][below] > 0])
    if len(on_grid) >= LEAST_AIRY and (airiness := on_grid[len(on_grid) // 4] / WIDEST_STEP) > 1:
        step, em = step / airiness, em * airiness
    before = (bottom[above] - pairs.at(-2, bottom)) / em
    after = (pairs.at(1, bottom) - bottom[below]) / em
    steps = np.full(len(bottom), np.inf)
    steps[below] = step
    # The usual step is that between lines of this size in the middle of a sentence.
    in_sentence = (traits["ending"][above] >= _WORD) & is_long[above]
    usual = np.full(len(step), nan)
    sizes = em.round()
    for size in set(sizes[in_sentence].tolist()):
        found = np.sort(step[in_sentence & (sizes == size)])
        usual[sizes == size] = found[len(found) // 3]
    return {
        "step": step,
        "step_over_usual": step - usual,
        "step_over_least": step - pairs.of_stack(np.minimum, steps),
        "step_over_before": step - before,
        "step_over_after": step - after,
        "step_over_neighbours": step - np.fmin(np.fmin(before, after), step),
    }


def _right_edges(pairs: _Pairs, left: Floats, right: Floats, word: Floats) -> dict[str, ArrayLike]:
    """Above all, whether the lower line's first word would have fitted on the upper."""
    above, below, em = pairs.above, pairs.below, pairs.em
    end, needed = right[above], word[below]
    edge = pairs.of_stack(np.maximum, right)
    # Text that flows round a picture, or is set in from the margin, has a nearer edge.
    near = np.fmax.reduce([end, right[below], *(pairs.at(n, right) for n in (-3, -2, 1, 2))])
    # A stack of short lines says nothing of the column, but the stacks over and under it do.
    lefts, rights = (
        np.minimum.reduceat(left, pairs.firsts),
        np.maximum.reduceat(right, pairs.firsts),
    )
    widest = np.argsort(lefts - rights, kind="stable")[:WIDEST_STACKS, None]
    overlaps = (lefts[widest] < end) & (rights[widest] > left[above])
    column = np.where(overlaps, rights[widest], edge).max(axis=0)
    return {
        "room": (edge - end) / em,
        "spare_room": (edge - end - needed) / em,
        "spare_room_nearby": (near - end - needed) / em,
        "spare_room_in_column": (column - end - needed) / em,
        "room_below": (edge - right[below]) / em,
        "longer": (right[below] - end) / em,
        "shorter_than_before": (pairs.at(-2, right) - end) / em,
        "ends_aligned": pairs.count_aligned(right, end),
        "edge_aligned": pairs.count_aligned(right, edge) / len(right),
        "above_width": (end - left[above]) / em,
        "width": (right[below] - left[below]) / em,
        "stack_width": (edge - lefts[pairs.stack]) / em,
    }


def _left_edges(pairs: _Pairs, left: Floats, right: Floats) -> dict[str, ArrayLike]:
    above, below, em = pairs.above, pairs.below, pairs.em
    edge, start = pairs.of_stack(np.minimum, left), left[below]
    shift, shift_after = (start - left[above]) / em, (pairs.at(1, left) - start) / em
    shift_before = (left[above] - pairs.at(-2, left)) / em
    return {
        "indent": (start - edge) / em,
        "above_indent": (left[above] - edge) / em,
        "shift": shift,
        "shift_before": shift_before,
        "shift_after": shift_after,
        "set_in": np.minimum(np.minimum(shift, -shift_after), shift + shift_before),
        "centre_shift": np.abs(start + right[below] - left[above] - right[above]) / em,
        "starts_aligned": pairs.count_aligned(left, start) / len(left),
        "above_starts_aligned": pairs.count_aligned(left, left[above]) / len(left),
    }


def _labels(
    pairs: _Pairs, left: Floats, text_left: Floats, opening: Floats
) -> dict[str, ArrayLike]:
    """How the lower line stands to the last one above it that has a bullet or a number."""
    below, em = pairs.below, pairs.em
    labelled = np.where(opening <= _LABELS, np.arange(len(left)), -1)
    last = np.maximum.accumulate(labelled)[pairs.above]
    missing = np.where(last >= pairs.firsts[pairs.stack], 0, nan)
    codes = opening.astype(np.intp)
    return {
        "shift_from_label": (left[below] - left[last]) / em + missing,
        "off_labelled_text": np.abs(left[below] - text_left[last]) / em + missing,
        "opens_as_label": (opening[below] == opening[last]) + missing,
        "opens_as_above": opening[below] == opening[pairs.above],
        "opening_share": np.bincount(codes)[codes[below]] / len(codes),
    }


def _measure(line: Line) -> tuple[float, ...]:
    """Its edges, size, first word's width and the start of its text; and then `_TRAITS`."""
    text = line.text
    opening = opening_of(text)
    is_wide = not text.isascii() and max(text[:1] + text[-2:] + text[len(text) // 2]) >= "\u2e80"
    words = text.count(" ") + 1
    label = _LABEL_END.match(text) if opening <= _LABELS else None
    return (
        line.left,
        line.right,
        line.bottom,
        line.size,
        _first_word_width(line),
        _left_of(line, label.end()) if label else line.left,
        opening,
        ending_of(text),
        len(text),
        words,
        is_wide,
        text[-1].isalnum() and text[-8:-3].count(".") > 1 and bool(LEADER.search(text[-24:])),
        is_labelled(line),
        min(len(line.runs[0].text) / len(text), 1),
        line.bold,
        text.isupper(),
        "，" in text or "。" in text or ", " in text,
    )


def _first_word_width(line: Line) -> float:
    """With the space before it. A path or an address is one word, however long."""
    if not (word := _FIRST_WORD.match(line.text)):
        return line.size
    letter = MONO_WIDTH if line.runs[0].style.mono else 0.5
    return (word.end() + 1) * letter * line.size


def opening_of(text: str) -> int:
    """A code for how the text opens: the lower, the more like the start of a paragraph."""
    if text[0].islower() and text[1:4].isalpha() and not text.startswith(("http", "www")):
        return _OPENING_CODES["lower"]
    found = _OPENING.match(text)
    return _OPENING_CODES[(found and found.lastgroup) or "other"]


def ending_of(text: str) -> int:
    """A code for how the text ends: the lower, the more like the end of a paragraph."""
    end = text[-1]
    if end.isalpha():
        return _LINK if text[text.rfind(" ") + 1 :] in _LINKING_WORDS else _WORD
    if end in _ENDINGS:
        return _ENDINGS[end]
    if SENTENCE_END.search(text[-8:]):
        return _ABBREVIATION if text[text.rfind(" ") + 1 :] in _ABBREVIATIONS else _STOP
    return _DIGIT if end.isdigit() else _BRACKET


def _left_of(line: Line, index: int) -> float:
    """Where a character near the start of the line stands."""
    first = line.runs[0]
    if index >= len(first.text.rstrip()):
        return line.runs[1].left if len(line.runs) > 1 else line.right
    if first.starts is None:
        return first.left + (first.right - first.left) * index / len(first.text)
    return first.starts[index]


def is_labelled(line: Line) -> bool:
    """Whether a label and a tab, or a raised number, start the line."""
    if len(line.runs) < 2:
        return False
    label, text = line.runs[0], line.runs[1]
    word = label.text.strip()
    if word.isdigit() and label.size < 0.86 * line.size and label.bottom < line.bottom - 1:
        return True
    tabbed = text.left - label.right > 0.8 * line.size and len(word) < 8
    return tabbed and bool(LONE_LABEL.fullmatch(word) or word.replace(".", "").isdigit())
