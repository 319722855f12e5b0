"""Say which of the lines that OCR read may be wrong, however sure it is of them."""

import re
from collections.abc import Iterator, Sequence
from statistics import median

from doclane.document.box import Box
from doclane.engines.ocr.base import Pixels, Reading
from doclane.scan.crossings import crossed_lines
from doclane.scan.level_tiles import possible_tiles
from doclane.scan.omissions import has_unread_print
from doclane.scan.quads import bounds, sizes
from doclane.scan.recognition import RecognizedLine
from doclane.scan.runs import is_math
from doclane.scan.scripts import has_lost_scripts
from doclane.scan.upright import Upright
from doclane.scan.watermarks import is_of_its_tone

QUOTED_LINES, QUOTED_CHARACTERS = 3, 30
LARGE_SIGNS = frozenset("∑∫∏√∂")
SURE_OF_A_FORMULA = 0.9
SURE_OF_A_CHARACTER = 0.5
FEWEST_LETTERS = 3
AROUND = 10  # characters to either side, in a quote
TWO_STOREYS = 1.6  # times the height of a usual line

_TICK = re.compile(r"√(?![0-9(]|[a-z]\b)")  # as forms have, and no root


def doubts(
    upright: Upright,
    lines: Sequence[RecognizedLine],
    pictures: Sequence[Box],
    tiles: Sequence[RecognizedLine] = (),
) -> Iterator[str]:
    """Messages for the reader. The labels of a picture are not vouched for anyway."""
    image, shade = upright.image, upright.shade
    boxes = {id(line): bounds(line.quad) for line in lines}
    text = [x for x in lines if not any(_holds(box, boxes[id(x)]) for box in pictures)]
    if tiles:
        yield (
            f"Pale words all over the page were hidden as a watermark: {_quoted(tiles)}."
            " Where they meet the print, words may be wrong or added."
        )
    if repeated := possible_tiles(image, text):
        yield (
            f"Words that repeat across the page may be a watermark: {_quoted(repeated)}. They were"
            " read as text, and where they meet the print, words may be wrong or added."
        )
    crossed = crossed_lines(image, lines, text)
    if shade is not None:
        crossed += [line for line in text if is_of_its_tone(image, shade, line.quad)]
    if crossed:
        yield (
            "A seal, a watermark or other ink lies over the print, and cannot be told from it."
            f" Words may be wrong or missing in and near {_quoted(crossed)}."
        )
    if formulas := _formulas(image, text):
        yield (
            "A formula is given as the characters that OCR saw, and its fractions, limits and"
            f" scripts may be wrong or out of order: {_quoted(formulas)}."
        )
    named = set(map(id, [*crossed, *formulas]))
    if gapped := [x for x in text if id(x) not in named and has_unread_print(image, x)]:
        yield f"Some print could not be read in {_quoted(gapped)}."
    named.update(map(id, gapped))
    if unsure := [word for x in text if id(x) not in named for word in _unsure_words(x.reading)]:
        yield f"A character may be misread in {_listed(unsure, 'places')}."


def _unsure_words(reading: Reading) -> Iterator[str]:
    """The surroundings of its least sure letter or digit, if that is in doubt."""
    text = reading.text
    letters = [(chance, at) for at, chance in enumerate(reading.chances) if text[at].isalnum()]
    if len(letters) >= FEWEST_LETTERS and min(letters)[0] < SURE_OF_A_CHARACTER:
        at = min(letters)[1]
        yield text[max(at - AROUND, 0) : at + AROUND + 1]


def _formulas(image: Pixels, lines: Sequence[RecognizedLine]) -> list[RecognizedLine]:
    """Those that may not be one plain row of signs."""
    usual = median(float(sizes(line.quad)[1]) for line in lines) if lines else 0
    return [line for line in lines if _is_tangled(line, usual) or has_lost_scripts(image, line)]


def _is_tangled(line: RecognizedLine, usual_height: float) -> bool:
    return is_math(_TICK.sub("", line.reading.text)) and (
        not LARGE_SIGNS.isdisjoint(line.reading.text)
        or line.reading.confidence < SURE_OF_A_FORMULA
        or bool(sizes(line.quad)[1] > TWO_STOREYS * usual_height)
    )


def _holds(picture: Box, line: Box) -> bool:
    return picture.encloses(line, line.height)


def _quoted(lines: Sequence[RecognizedLine]) -> str:
    return _listed([line.reading.text for line in lines], "lines")


def _listed(texts: Sequence[str], what: str) -> str:
    texts = list(dict.fromkeys(" ".join(text.split()) for text in texts))
    quotes = [f"'{t[:QUOTED_CHARACTERS]}{'…' * (len(t) > QUOTED_CHARACTERS)}'" for t in texts]
    more = f" and {len(texts) - QUOTED_LINES} more {what}" if len(texts) > QUOTED_LINES else ""
    return ", ".join(quotes[:QUOTED_LINES]) + more
