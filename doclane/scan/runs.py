"""Turn lines that OCR read into runs as tidy as a PDF's: tight boxes, few sizes, bold or not."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from doclane.document.box import Box
from doclane.engines.ocr.base import Pixels
from doclane.pages.content import Run, Style
from doclane.pages.patterns import length_in_letters
from doclane.scan.handwriting import added_by_hand
from doclane.scan.ink import HAN, INDEX, Ink, measure_ink
from doclane.scan.lookalikes import settle_bars
from doclane.scan.quads import bounds, cut_out, sizes, weighted_median
from doclane.scan.recognition import RecognizedLine

# In ems.
ASCENT, DESCENT = 0.88, 0.22
GAP_BETWEEN_NUMBERS = 0.75
GAP_BETWEEN_WORDS = 1.25  # justified lines stretch their spaces nearly this far
PUNCTUATION_BLANK = 0.6  # of a full-width mark's square

SIZE_NOISE = 0.09  # of a long line's measured size; a short one's is twice that
LONG_LINE = 12  # letters
BOLD_STROKE = 1.25  # times the page's usual
FEW_LETTERS, CHANCE_STROKE = 8, 0.05  # so few may be this much heavier by their shapes alone
BOLD_SPREADS = 3  # and this far outside what is usual, on a page that measures unevenly

_OPERATOR = re.compile(r"[∑∫∂∇√∈∀∃]|[a-zα-ω)\]] ?[=+−≤≥] ?[-−(a-zA-Zα-ω]")
_WORD = re.compile(r"\b[a-z]{4,}\b|[\u3400-\u9fff]{2}")
_ODD_BRACKETS = re.compile(r"\([^()（）]*）|（[^()（）]*\)")
_NARROW_STOP = re.compile(r"(?<=[\u3400-\u9fff])[,;](?=[\u3400-\u9fff])")
_BARS = frozenset("一二三_-–—―=")  # what one stroke is read as, with the rules beside it
_SUPERSCRIPTS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_DIGITS = re.compile(r"""[0-9]++(?![.,:][0-9]| ?[%％‰°℃'"’”*])""")  # these signs have raised parts
_NUMBER_SO_FAR = re.compile(r"[0-9][.,:]?$| $")
_NEW_WORD = re.compile("[0-9.,;:)][A-Z][A-Za-z]")
_CLOSING = tuple("，。、；：！？）》】」』")
_OPENING = tuple("（《【「『")


def build_runs(image: Pixels, lines: Sequence[RecognizedLine]) -> list[Run]:
    """In the image's pixels."""
    if not lines:
        return []
    inks = [measure_ink(cut_out(image, line.quad), line.reading.text) for line in lines]
    texts = [line.reading.text for line in lines]
    runs: list[Run] = []
    bars: list[Run] = []
    looks = zip(_settled_sizes(inks, texts), _boldness(inks, texts), strict=True)
    by_hand, usual = added_by_hand(image, lines, inks)
    for at, (line, ink, (size, bold)) in enumerate(zip(lines, inks, looks, strict=True)):
        style = Style("", bold, ink.italic, math=is_math(line.reading.text), color=ink.color)
        if line.sideways:
            box, (text, confidence, *_) = bounds(line.quad), line.reading
            runs.append(Run(text.strip(), *box, size, sideways=True, confidence=confidence))
        elif at in by_hand and not style.math:
            runs.extend(replace(run, size=usual) for run in _pieces(line, ink, size, Style()))
        else:
            runs.extend(_pieces(line, ink, size, style))
            if ink.is_bar and line.reading.text.strip() in _BARS:
                bars.append(runs[-1])
    settle_bars(runs, bars)
    return runs


def is_math(text: str) -> bool:
    return bool(_OPERATOR.search(text)) and len(_WORD.findall(text)) < 2


def with_wide_punctuation(text: str) -> str:
    """The two widths look alike to a model, but in these cases Chinese leaves no doubt."""
    text = _ODD_BRACKETS.sub(lambda match: f"（{match[0][1:-1]}）", text)
    return _NARROW_STOP.sub(lambda match: "，" if match[0] == "," else "；", text)


def usual_size(runs: Sequence[Run]) -> float:
    lengths = np.array([length_in_letters(run.text) for run in runs])
    return weighted_median(np.array([run.size for run in runs]), lengths)


def _settled_sizes(inks: Sequence[Ink], texts: Sequence[str]) -> list[float]:
    """Sizes that differ by no more than measuring does become one, the commonest first."""
    measured = np.log([ink.size for ink in inks])
    lengths = np.array([length_in_letters(text) for text in texts])
    pixel = np.exp(-np.median(measured))  # in ems; coarse ones add to the noise
    noise = np.where(lengths < LONG_LINE, 2 * SIZE_NOISE + 1.2 * pixel, SIZE_NOISE + 0.3 * pixel)
    settled, unsettled = measured.copy(), np.ones(len(inks), bool)
    while unsettled.any():
        candidates = np.unique(measured[unsettled].round(2))
        near = np.abs(candidates[:, None] - measured) < SIZE_NOISE * 0.6
        members = near[(near @ (lengths * unsettled)).argmax()] & unsettled
        centre = weighted_median(measured[members], lengths[members])
        members |= unsettled & (np.abs(measured - centre) < noise)
        settled[members], unsettled[members] = centre, False
    return [float(size) for size in np.exp(settled)]


def _boldness(inks: Sequence[Ink], texts: Sequence[str]) -> list[bool]:
    """Chinese is weighed against Chinese, and letters against letters."""
    strokes = np.array([ink.stroke or 0 for ink in inks])
    heights = np.array([ink.size for ink in inks])
    lengths = np.array([length_in_letters("".join(filter(str.isalpha, t))) for t in texts])
    chinese = np.array([bool(HAN.search(text)) for text in texts])
    bold = np.zeros(len(inks), bool)
    for script in (chinese, ~chinese):
        if (judged := script & (lengths >= 4)).any():
            usual = weighted_median(strokes[judged], lengths[judged])
            size = weighted_median(heights[judged], lengths[judged])
            # Blur adds the same to every stroke, so it flatters small print and starves large.
            fair = strokes * (heights / size) ** np.where(heights < size, 1, 0.2)
            spread = weighted_median(np.abs(fair - usual)[judged], lengths[judged])
            least = max(BOLD_STROKE * usual, usual + BOLD_SPREADS * spread)
            bold |= judged & (fair > least + CHANCE_STROKE * usual * (lengths < FEW_LETTERS))
    return [bool(flag) for flag in bold]


def _pieces(line: RecognizedLine, ink: Ink, size: float, style: Style) -> Iterator[Run]:
    """A detector's box may take in several cells of a row, or lines of two columns."""
    width, height = map(float, sizes(line.quad))
    text, centres = with_lost_spaces(line.reading.text, _centres(line, ink, width), ink.gaps)
    text = _with_superscripts(with_wide_punctuation(text), centres, ink)
    text = _with_subscripts(text, centres, ink)
    cuts = [(0, ink.left, ink.left)]
    for start, end in ink.gaps:
        index = bisect_left(centres, (start + end) / 2)
        before, after = text[cuts[-1][0] : index].strip(), text[index:].strip()
        if not index and ink.gaps[0] == (start, end) and start - ink.left < size:
            cuts[0] = (0, end, end)  # a mark that was not read, such as a bullet
        elif before and after and end - start > _least_gap(before, after) * size:
            cuts.append((index, start, end))
    cuts.append((len(text), ink.right, ink.right))

    origin = line.quad[0]
    along, down = (line.quad[1] - origin) / width, (line.quad[3] - origin) / height
    for (first, _, left), (last, right, _) in pairwise(cuts):
        piece = text[first:last].strip()
        first += text[first:last].index(piece)
        left -= PUNCTUATION_BLANK * size * piece.startswith(_OPENING)
        right += PUNCTUATION_BLANK * size * piece.endswith(_CLOSING)
        x, y = (origin + along * (left + right) / 2 + down * ink.baseline).tolist()
        shift = x - (left + right) / 2
        between = [(a + b) / 2 for a, b in pairwise(centres[first : first + len(piece)])]
        starts = [shift + min(max(place, left), right) for place in (left, *between)]
        box = Box(shift + left, y - ASCENT * size, shift + right, y + DESCENT * size)
        ending = " " * piece[-1].isascii()  # a box ends where a word does
        starts += [box.right] * len(ending)
        yield Run(piece + ending, *box, size, style, starts, confidence=line.reading.confidence)


def with_lost_spaces(
    text: str, centres: list[float], gaps: Sequence[tuple[float, float]]
) -> tuple[str, list[float]]:
    """The recogniser may pass over a wide space, such as that after a heading's number."""
    for start, end in reversed(gaps):
        index = bisect_left(centres, middle := (start + end) / 2)
        if index and _NEW_WORD.match(text, index - 1):
            text = f"{text[:index]} {text[index:]}"
            centres = [*centres[:index], middle, *centres[index:]]
    return text, centres


def _with_superscripts(text: str, centres: Sequence[float], ink: Ink) -> str:
    """The recogniser gives most raised digits as plain ones, and 10⁶ is not 106."""
    raised = {}
    placed = [index for index, character in enumerate(text) if not character.isspace()]
    for middle, sticks_out in ink.raised:
        index = min(placed, key=lambda each: abs(centres[each] - middle))
        if abs(centres[index] - middle) < ink.size / 3:
            raised[index] = sticks_out
    for digits in _DIGITS.finditer(text) if raised else ():
        start = end = digits.end()
        while start > digits.start() and start - 1 in raised:
            start -= 1
        start -= text[start - 1 : start] in ("-", "−")
        in_a_number = _NUMBER_SO_FAR.search(text[:start])
        if 0 < start < end and end - 1 in raised and (raised[end - 1] or not in_a_number):
            text = text[:start] + text[start:end].translate(_SUPERSCRIPTS) + text[end:]
    return text


def _with_subscripts(text: str, centres: Sequence[float], ink: Ink) -> str:
    def is_lowered(index: int) -> bool:
        is_seen = any(abs(centres[index] - middle) < ink.size / 3 for middle in ink.lowered)
        return is_seen or not text[index].isascii()

    def set_down(digits: re.Match[str]) -> str:
        is_index = all(map(is_lowered, range(*digits.span())))
        return digits[0].translate(_SUBSCRIPTS) if is_index else digits[0]

    return INDEX.sub(set_down, text) if ink.lowered else text


def _centres(line: RecognizedLine, ink: Ink, width: float) -> list[float]:
    """From the engine, or else spread evenly over the ink."""
    if line.reading.centres is not None:
        return [centre * width for centre in line.reading.centres]
    widths = np.array([length_in_letters(character) for character in line.reading.text])
    shares = (np.cumsum(widths) - widths / 2) / widths.sum()
    return [float(ink.left + share * (ink.right - ink.left)) for share in shares]


def _least_gap(before: str, after: str) -> float:
    if (before[-1].isdigit() or before[-1] == "%") and (after[0].isdigit() or after[0] in "-−"):
        return GAP_BETWEEN_NUMBERS
    blanks = before.endswith((*_CLOSING, ",", ".", ":", ";", "”")) + after.startswith(_OPENING)
    return GAP_BETWEEN_WORDS + PUNCTUATION_BLANK * blanks
