"""Set a page's doubtful glyphs as lines of their own words, and let OCR say what each one is.

The words give the recogniser the context that tells l from I, with nothing else of the page.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from PIL import Image, ImageOps

from doclane.converters.pdf.characters import Characters
from doclane.converters.pdf.glyph import Glyph
from doclane.converters.pdf.glyph_shapes import likeness_to_ideographs
from doclane.engines.ocr.base import LINE_HEIGHT, OcrEngine

EM, BASELINE = 38, 37  # pixels
LETTER_GAP, WORD_GAP = 3, 13
GLYPHS_A_LINE = 28
LONGEST_WORD, IDEOGRAPHS_A_WORD = 14, 6
VOTES, IDEOGRAPH_VOTES = 3, 1  # for each glyph; an ideograph hardly needs context
SETTLED = 0.75  # likeness to what was read

Votes = dict[Glyph, Counter[str]]


def gather_votes(
    engine: OcrEngine, characters: Characters, asked: Sequence[Glyph], others: Sequence[Glyph]
) -> Votes:
    """`others` are set too where they stand in the same words."""
    glyph_at = {row: glyph for glyph in (*others, *asked) for row in glyph.rows.tolist()}
    wanted = Counter({glyph: IDEOGRAPH_VOTES if glyph.is_square else VOTES for glyph in asked})
    votes: Votes = defaultdict(Counter)
    words = []
    for word in _words(characters, glyph_at):
        if any(wanted[glyph] > 0 for glyph in word):
            wanted.subtract(set(word))
            words.append(word)
    _read_words(engine, words, votes)
    # Out of its context, an ideograph is not bent towards a likelier word.
    again = [glyph for glyph in dict.fromkeys(asked) if _is_unsettled(glyph, votes.get(glyph))]
    _read_words(engine, [[glyph] for glyph in reversed(again)], votes)
    return votes


def _is_unsettled(glyph: Glyph, votes: Counter[str] | None) -> bool:
    if not (votes and glyph.is_square):
        return glyph.is_square
    return bool(likeness_to_ideographs([glyph.shape] * len(votes), list(votes)).max() < SETTLED)


def _read_words(engine: OcrEngine, words: list[list[Glyph]], votes: Votes) -> None:
    line: list[list[Glyph]] = []
    for word in words:
        line.append(word)
        if sum(map(len, line)) >= GLYPHS_A_LINE or word is words[-1]:
            _read_line(engine, line, votes)
            line = []


def _words(characters: Characters, glyph_at: dict[int, Glyph]) -> Iterator[list[Glyph]]:
    rows = np.array(sorted(glyph_at))
    boxes = characters.boxes[rows]
    heights = boxes[:, 3] - boxes[:, 1]
    gaps = np.maximum(boxes[1:, :2] - boxes[:-1, 2:], boxes[:-1, :2] - boxes[1:, 2:]).max(axis=1)
    apart = (np.diff(rows) > 1) | characters.spaced[rows[1:]] | (gaps > 0.3 * heights[1:])
    for start, end in pairwise([0, *(np.flatnonzero(apart) + 1).tolist(), len(rows)]):
        word = [glyph_at[row] for row in rows[start:end].tolist()]
        step = IDEOGRAPHS_A_WORD if any(glyph.is_square for glyph in word) else LONGEST_WORD
        yield from (word[first : first + step] for first in range(0, len(word), step))


def _read_line(engine: OcrEngine, words: list[list[Glyph]], votes: Votes) -> None:
    placed, right = [], 0
    for word in words:
        right += LETTER_GAP if word[0].is_square else WORD_GAP
        for glyph in word:
            picture, top = _picture(glyph)
            margin = max(EM - picture.width, 0) // 2 if glyph.is_square else 0
            placed.append((glyph, picture, right + margin, top))
            right += picture.width + 2 * margin + LETTER_GAP
    line = Image.new("L", (right + WORD_GAP, LINE_HEIGHT))
    for _, picture, left, top in placed:
        line.paste(picture, (left, top))
    reading = engine.recognise(np.asarray(ImageOps.invert(line)))
    read = [
        pair for pair in zip(reading.text, reading.centres or (), strict=True) if pair[0] != " "
    ]
    centres = np.array([left + picture.width / 2 for _, picture, left, _ in placed]) / line.width
    texts = [""] * len(placed)
    for index, (character, centre) in enumerate(read):
        in_step = len(read) == len(placed) and abs(centres[index] - centre) * line.width < EM
        texts[index if in_step else int(np.abs(centres - centre).argmin())] += character
    for (glyph, *_), text in zip(placed, texts, strict=True):
        if len(text) == 1:
            votes[glyph][text] += 1


def _picture(glyph: Glyph) -> tuple[Image.Image, int]:
    """Its ink at the size of a line, and how far that is from the line's top."""
    drawing = glyph.font.pen.draw(*glyph.key, EM * glyph.placing.scale)
    picture = drawing.picture if drawing else Image.new("L", (1, 1))
    picture = picture.crop(picture.getbbox())
    shape = glyph.shape
    top = BASELINE - round(EM * (shape.bottom + shape.height))
    return ImageOps.flip(picture) if glyph.placing.flipped else picture, top
