"""A line as styled text and atoms: formulas, symbols and code, which move untranslated."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from doclane.document.box import Box
from doclane.engines.pdfium.frame import IDENTITY, Matrix
from doclane.engines.translation.languages import is_cjk
from doclane.operations.translate.markup import Text
from doclane.operations.translate.pdf.glyphs import Bar, Glyph, Link, Paint
from doclane.operations.translate.pdf.lines import SCRIPT_SIZE, SourceLine
from doclane.operations.translate.pdf.source_fonts import UNKNOWN

SCRIPT_SHIFT = 0.1  # ems off the baseline
LONGEST_NAME = 4  # of a function that is not in the list

_FUNCTIONS = re.compile(
    r"(arc)?(sin|cos|tan|cot)h?|exp|log|ln|lim|max|min|sup|inf|det|dim|arg(max|min)?|mod|softmax"
)
_CITATION = re.compile(r"\[\d+(?:[,–-]\d+)*\](?:[,–-]?\[\d+\])*")
_ACCENTS = dict(
    zip(
        "¨´`ˆ˜ˇ¸˚˘˙˛˝",
        "\u0308\u0301\u0300\u0302\u0303\u030c\u0327\u030a\u0306\u0307\u0328\u030b",
        strict=True,
    )
)
_OPENING, _CLOSING, _PUNCTUATION = "([{", ")]}", ".,;:!?-–—“”„‘’\"'"
_TEX_ROMAN = re.compile(r"CM(R|BX|TI|SS)\d")


class InlineStyle(NamedTuple):
    """The looks and the links of source text, which its translation keeps."""

    paint: Paint
    bold: bool = False
    italic: bool = False
    underlined: bool = False
    struck: bool = False
    links: tuple[Link, ...] = ()
    shade: Paint | None = None


@dataclass(slots=True, eq=False)
class Atom:
    """Glyphs that are drawn again, in their own fonts, wherever their sentence takes them."""

    glyphs: list[Glyph]
    baseline: float
    bars: list[tuple[Bar, Box]] = field(default_factory=list)
    frame: Matrix = IDENTITY  # from the page to the boxes of its bars

    @property
    def box(self) -> Box:
        left, top, right, bottom = Box.around(
            [*(g.box for g in self.glyphs), *(b for _, b in self.bars)]
        )
        return Box(
            min(left, self.glyphs[0].left),
            top,
            max(right, *(g.right for g in self.glyphs)),
            bottom,
        )


Piece = Text[InlineStyle] | Atom


@dataclass(slots=True)
class _Token:
    """Neighbouring glyphs of one kind, before they are sorted into text and atoms."""

    glyphs: list[Glyph]
    kind: Literal["word", "symbol", "sign"]  # a sign is a digit or a mark that either side may own
    spaced: bool

    @property
    def text(self) -> str:
        return "".join(glyph.text for glyph in self.glyphs)


def pieces_of(line: SourceLine, body_font: str) -> list[Piece]:
    """`body_font` names the font that most of the page's prose is in."""
    tokens = _tokens(line, body_font)
    _claim_names(tokens, body_font)
    pieces: list[Piece] = []
    for is_word, group in groupby(tokens, lambda token: token.kind == "word"):
        run = list(group)
        first, end = (0, 0) if is_word else _formula_in(run)
        pieces += _texts(run[:first])
        if end > first:
            if run[first].spaced:
                pieces.append(Text(" ", style_of(run[first].glyphs[0])))
            pieces.append(
                Atom([g for token in run[first:end] for g in token.glyphs], line.baseline)
            )
        pieces += _texts(run[end:])
    return pieces


def style_of(glyph: Glyph) -> InlineStyle:
    slanted = glyph.font.italic or abs(glyph.matrix[2]) > 0.1 * abs(glyph.matrix[3])
    return InlineStyle(
        glyph.paint, glyph.bold, slanted, glyph.underlined, glyph.struck, glyph.links, glyph.shade
    )


def _tokens(line: SourceLine, body_font: str) -> list[_Token]:
    letters = "".join(glyph.text[0] for glyph in line.glyphs)
    cited = {at for found in _CITATION.finditer(letters) for at in range(*found.span())}
    ordinals = {
        at for found in re.finditer(r"(?<=\d)(st|nd|rd|th)", letters) for at in range(*found.span())
    }
    greek_prose = len(re.findall("[ά-ώ]", letters)) > len(letters) / 3
    tokens: list[_Token] = []
    for at, (glyph, spaced) in enumerate(zip(line.glyphs, line.spaces, strict=True)):
        kind: Literal["word", "symbol", "sign"] = "sign"
        if at in cited or (at not in ordinals and _is_symbol(glyph, line, body_font, greek_prose)):
            kind = "symbol"
        elif glyph.text.isalpha() or glyph.text in _ACCENTS or is_cjk(glyph.text):
            kind = "word"
        last = tokens[-1] if tokens else None
        if last and kind == last.kind == "word" and not spaced:
            last.glyphs.append(glyph)
        else:
            tokens.append(_Token([glyph], kind, spaced))
    return tokens


def _is_symbol(glyph: Glyph, line: SourceLine, body_font: str, greek_prose: bool) -> bool:
    font, text = glyph.font, glyph.text
    if glyph.math or text == UNKNOWN:
        return True
    if font.mono and font.name != body_font and not is_cjk(text):
        return True
    shift = abs(glyph.baseline - line.baseline)
    if glyph.anchor and shift > SCRIPT_SHIFT * line.size:
        return True
    if glyph.size < SCRIPT_SIZE * line.size and shift > SCRIPT_SHIFT * line.size:
        return not (is_cjk(text) and shift < 2 * SCRIPT_SHIFT * line.size)
    if text.isascii() or is_cjk(text):
        return False
    greek = "\u0391" <= text <= "\u03d6" and not greek_prose
    return greek or text >= "\U0001d400" or unicodedata.category(text[0]) in ("Sm", "So", "Co")


def _claim_names(tokens: list[_Token], body_font: str) -> None:
    """Upright function names and lone italic letters are parts of the formula that they touch."""
    words = [token for token in tokens if token.kind == "word"]
    if any(token.glyphs[0].math for token in tokens) and all(map(_may_be_variables, words)):
        for token in words:
            token.kind = "symbol"
    is_upright = 2 * sum(word.glyphs[0].font.italic for word in words) < len(words)
    for at, token in enumerate(tokens):
        if token.kind == "word" and all(character in _ACCENTS for character in token.text):
            token.kind = "sign"
        elif token.kind == "word" and _is_name(tokens, at, is_upright):
            token.kind = "symbol"
    # TeX sets formulas in its own roman whatever the prose is in.
    for token in tokens if not body_font.startswith("CM") else ():
        if _TEX_ROMAN.match(token.glyphs[0].font.name):
            token.kind = "symbol"


def _is_name(tokens: list[_Token], at: int, in_upright_prose: bool) -> bool:
    """Whether a word is the name of a function or of a variable."""
    text, after = tokens[at].text, tokens[at + 1 : at + 3]
    if len(text) <= LONGEST_NAME and text.isascii() and _takes_argument(after):
        return True
    is_letter = len(text.strip("".join(_ACCENTS))) == 1 and not is_cjk(text)
    if not (is_letter or _FUNCTIONS.fullmatch(text)):
        return False
    italic = tokens[at].glyphs[0].font.italic
    scripted = bool(after) and after[0].kind == "symbol" and not after[0].spaced
    near = any(other.kind == "symbol" for other in [*tokens[max(at - 1, 0) : at], *after])
    alone = is_letter and italic and in_upright_prose and text not in "aAI"
    return scripted or alone or (near and (italic or not is_letter))


def _may_be_variables(word: _Token) -> bool:
    """Some TeX fonts set variables in the prose's italic, so that "x dx" looks like a word."""
    short = word.glyphs[0].font.italic and len(word.glyphs) < LONGEST_NAME and word.text.isascii()
    return short or bool(_FUNCTIONS.fullmatch(word.text))


def _takes_argument(after: list[_Token]) -> bool:
    """What follows without a space is a variable, as a subscript or in brackets."""
    argument = after[1:] if after and after[0].text == "(" else after[:1]
    close = bool(argument) and not (after[0].spaced or argument[0].spaced)
    # Page analysis has said where its own formulas begin.
    first = argument[0].glyphs[0] if close else None
    return first is not None and first.math and not first.formula and first.text.isalpha()


def _formula_in(run: list[_Token]) -> tuple[int, int]:
    """The stretch from the first symbol to the last, with the signs that belong to it."""
    symbols = [at for at, token in enumerate(run) if token.kind == "symbol"]
    if not symbols:
        return 0, 0
    first, end = 0, len(run)

    def unmatched() -> int:
        inside = "".join(token.text for token in run[first:end])
        return sum(map(inside.count, _OPENING)) - sum(map(inside.count, _CLOSING))

    while True:
        head, tail = run[first].text, run[end - 1].text
        if first < symbols[0] and (
            head in _PUNCTUATION + _CLOSING or (head in _OPENING and unmatched() > 0)
        ):
            first += 1
        elif end > symbols[-1] + 1 and (
            tail in _PUNCTUATION + _OPENING or (tail in _CLOSING and unmatched() < 0)
        ):
            end -= 1
        else:
            return first, end


def _texts(tokens: Sequence[_Token]) -> Iterator[Text[InlineStyle]]:
    for token in tokens:
        space = " " * token.spaced
        for style, glyphs in groupby(token.glyphs, style_of):
            yield Text(space + _spelt(list(glyphs)), style)
            space = ""


def _spelt(glyphs: list[Glyph]) -> str:
    """Older TeX draws an accent and its letter as two glyphs, one over the other."""
    letters = [glyph.text for glyph in glyphs]
    for at, accent in enumerate(glyphs):
        if accent.text in _ACCENTS:
            middle = (accent.left + accent.right) / 2
            for other in (at + 1, at - 1):
                if 0 <= other < len(glyphs) and glyphs[other].left < middle < glyphs[other].right:
                    base = letters[other].replace("ı", "i")
                    letters[other], letters[at] = base + _ACCENTS[accent.text], ""
                    break
    return unicodedata.normalize("NFC", "".join(letters))
