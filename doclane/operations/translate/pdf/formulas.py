"""Hold each inline formula together, however far above and below its line it reaches.

Each glyph of a formula is anchored to the word beside it, and then goes to that word's region and
line. Page analysis says which glyphs are one formula. Signs that it left over follow one another in
the content, between the words of their sentence.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from doclane.document.box import Box
from doclane.engines.translation.languages import is_cjk
from doclane.operations.translate.pdf.glyphs import Formula, Glyph

# In ems of the prose.
FARTHEST_ACROSS = 1.3
FARTHEST_DOWN = 0.8
SAME_LEVEL = 0.3
TALL = 1.8  # a bracket that may open a matrix
COLUMN_GAP = 3.5
LINE_RETURN = 3.0
STACKED_SIZE = 0.8  # words this small, off the line, are a script or a note over an arrow


def anchor_formulas(glyphs: Sequence[Glyph], displayed: Sequence[Box]) -> None:
    """The glyphs are in the order of the content. `displayed` are in the frame of the formulas."""
    _anchor_loose_signs(glyphs)
    formulas: dict[Formula, list[Glyph]] = {}
    levels: dict[int, list[Glyph]] = {}
    for glyph in glyphs:
        if glyph.formula:
            formulas.setdefault(glyph.formula, []).append(glyph)
        elif glyph.text.isalpha() and not (glyph.math or glyph.anchor):
            levels.setdefault(round(glyph.baseline), []).append(glyph)
    for formula, parts in formulas.items():
        is_displayed = any(box.holds_centre(formula.ink) for box in displayed)
        word = None if is_displayed else _word_beside(formula, parts[0].turns, levels)
        anchor = word or min(parts, key=lambda part: abs(part.baseline - formula.baseline))
        for glyph in parts:
            glyph.anchor = anchor


def _word_beside(
    formula: Formula, turns: int | None, levels: dict[int, list[Glyph]]
) -> Glyph | None:
    def gap(word: Glyph) -> float:
        return max(formula.ink.left - word.right, word.left - formula.ink.right)

    reach, level = round(SAME_LEVEL * formula.size), round(formula.baseline)
    words = [w for y in range(level - reach, level + reach + 1) for w in levels.get(y, ())]
    words = [w for w in words if w.turns == turns and w.size > STACKED_SIZE * formula.size]
    word = min(words, key=gap, default=None)
    return word if word and gap(word) < FARTHEST_ACROSS * formula.size else None


def _anchor_loose_signs(glyphs: Sequence[Glyph]) -> None:
    prose, start = _prose(glyphs), 0
    for is_prose, group in groupby(prose):
        end = start + len(list(group))
        run = glyphs[start:end]
        if not is_prose and any(glyph.math for glyph in run):
            words = [*glyphs[max(start - 1, 0) : start], *glyphs[end : end + 1]]
            for cluster in _clusters(run, words[0].size) if words else ():
                anchor = next((word for word in words if _stands_beside(word, cluster)), None)
                for glyph in cluster:
                    glyph.anchor = anchor
        start = end


def _prose(glyphs: Sequence[Glyph]) -> list[bool]:
    letters = [glyph.text.isalpha() and not glyph.math for glyph in glyphs]
    prose = [False] * len(glyphs)
    last: Glyph | None = None
    for at, glyph in enumerate(glyphs):
        if not letters[at]:
            continue
        if not (any(letters[at - 1 : at]) or any(letters[at + 1 : at + 2]) or is_cjk(glyph.text)):
            continue
        if not (last and _is_stacked(glyph, last)):
            prose[at], last = True, glyph
    return prose


def _is_stacked(glyph: Glyph, last: Glyph) -> bool:
    small = glyph.size < STACKED_SIZE * last.size and glyph.left > last.left
    return small and 0.1 < abs(glyph.baseline - last.baseline) / last.size < 1


def _clusters(run: Sequence[Glyph], size: float) -> Iterator[list[Glyph]]:
    cluster, box = [run[0]], run[0].box
    for glyph in run[1:]:
        left, top, right, bottom = glyph.box
        returned = cluster[-1].left - left > LINE_RETURN * size and left < box.left + size / 2
        tall = box.height > TALL * size
        if (
            returned
            or glyph.turns != cluster[0].turns
            or max(left - box.right, box.left - right)
            > (COLUMN_GAP if tall else FARTHEST_ACROSS) * size
            or max(top - box.bottom, box.top - bottom)
            > (FARTHEST_DOWN + (left >= box.right - 1)) * size
        ):
            yield cluster
            cluster, box = [], glyph.box
        cluster.append(glyph)
        box = Box.around([box, glyph.box])
    yield cluster


def _stands_beside(word: Glyph, cluster: Sequence[Glyph]) -> bool:
    left, top, right, bottom = Box.around(glyph.box for glyph in cluster)
    gap = max(left - word.right, word.left - right) / word.size
    level = top < word.baseline and word.baseline - 0.6 * word.size < bottom
    return word.turns == cluster[0].turns and level and -0.5 < gap < FARTHEST_ACROSS
