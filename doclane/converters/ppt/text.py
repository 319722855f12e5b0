"""One shape's text as paragraphs and list items."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from doclane.converters.common.flow.blocks import PARAGRAPH, Blocks, Role
from doclane.converters.common.numerals import numeral
from doclane.converters.common.ole.binary import NOTHING, OleRecord, number, utf16_units
from doclane.converters.common.symbols import PRIVATE, SYMBOL_FONTS
from doclane.converters.common.unseen import UnseenText, gap_for
from doclane.converters.common.word.fields import paired_surrogates
from doclane.converters.ppt.runs import CharacterRun, Numbering, read_numberings, read_runs
from doclane.document.elements import Element

TEXT_HEADER = 0xF9F
TITLE_TYPES, BODY_TYPE, DERIVED_BODY_TYPES = (0, 6), 1, (5, 7, 8)
_WIDE_TEXT, _NARROW_TEXT, _STYLES, _ACTION, _ACTION_RANGE = 0xFA0, 0xFA8, 0xFA1, 0xFF2, 0xFDF
_ACTION_TARGET = 0xFF3
_PLACEHOLDERS = (0xFD8, 0xFF7, 0xFF8, 0xFF9, 0xFFA, 0x1015)  # a "*" for a number, date or footer
_SCHEMES = (
    *(("lowerLetter", "{}."), ("upperLetter", "{}."), ("decimal", "{})"), ("decimal", "{}.")),
    *(("lowerRoman", "({})"), ("lowerRoman", "{})"), ("lowerRoman", "{}."), ("upperRoman", "{}.")),
    *(("lowerLetter", "({})"), ("lowerLetter", "{})"), ("upperLetter", "({})")),
    *(("upperLetter", "{})"), ("decimal", "({})"), ("decimal", "{}"), ("upperRoman", "({})")),
    *(("upperRoman", "{})"), ("chineseCounting", "{}"), ("chineseCounting", "{}.")),
    *[("decimalEnclosedCircle", "{}")] * 3,
    *(("chineseCounting", "{}"), ("chineseCounting", "{}.")),
)
_PLAIN = dict.fromkeys(range(32)) | {9: "\t", 0x0B: "\n", 0x0A: "\n"}


@dataclass(slots=True)
class TextBody:
    records: Sequence[OleRecord]  # from its header on
    numberings: OleRecord = NOTHING

    @property
    def type(self) -> int:
        return number(self._find(TEXT_HEADER).body, 0)

    @property
    def sizes(self) -> list[int]:
        """Of its largest type, in points."""
        return [run.size for run in self.runs]

    @property
    def runs(self) -> list[CharacterRun]:
        return read_runs(self._find(_STYLES), len(self.text()))[1]

    def text(self) -> str:
        wide = utf16_units(bytes(self._find(_WIDE_TEXT).body))
        return wide or bytes(self._find(_NARROW_TEXT).body).decode("latin-1")

    def read(
        self,
        master_bullets: dict[int, bool],
        urls: dict[int, str],
        fonts: dict[int, str],
        hides: Callable[[CharacterRun], bool],
        unseen: UnseenText,
    ) -> list[Element]:
        text = self.text()
        paragraphs, characters = read_runs(self._find(_STYLES), len(text))
        numberings, links = read_numberings(self.numberings), self._links(urls)
        unfilled = {number(r.body, 0) for r in self.records if r.kind in _PLACEHOLDERS}
        cuts = {run.end for run in characters} | {at for link in links for at in link[:2]}
        ordered = sorted(cuts | unfilled | {at + 1 for at in unfilled})
        blocks, counters = Blocks(), dict[int, tuple[Numbering, int]]()
        for found in re.finditer("[^\r]+", text):
            first, last = found.span()
            inside = ordered[bisect_right(ordered, first) : bisect_right(ordered, last - 1)]
            for start, end in pairwise([first, *inside, last]):
                run = characters[bisect_right(characters, start, key=lambda run: run.end)]
                link = next((url for low, high, url in links if low <= start < high), None)
                if start in unfilled:
                    continue
                shown = _shown(text[start:end], *(fonts.get(font, "") for font in run.fonts))
                if hides(run) and not self._is_linked(start, end):
                    unseen.add(shown, found)
                    shown = gap_for(shown) if shown.strip() else shown
                blocks.write(shown, run.marks, link)
            _, level, bullet = paragraphs[bisect_right(paragraphs, first, key=lambda run: run.end)]
            has_bullet = master_bullets.get(level, False) if bullet is None else bullet
            index = characters[bisect_right(characters, first, key=lambda run: run.end)].numbering
            numbering = numberings[index] if has_bullet and index < len(numberings) else None
            label = _count(counters, level, numbering)
            blocks.close(Role("list_item", level, label) if has_bullet else PARAGRAPH)
        return blocks.elements

    def _find(self, kind: int) -> OleRecord:
        return next((record for record in self.records if record.kind == kind), NOTHING)

    def _is_linked(self, start: int, end: int) -> bool:
        """A link has a colour of its own, also one to another slide."""
        spans = (record.body for record in self.records if record.kind == _ACTION_RANGE)
        return any(number(span, 0) < end and start < number(span, 4) for span in spans)

    def _links(self, urls: dict[int, str]) -> list[tuple[int, int, str]]:
        return [
            (number(span.body, 0), number(span.body, 4), url)
            for action, span in pairwise(self.records)
            if (action.kind, span.kind) == (_ACTION, _ACTION_RANGE)
            and (url := urls.get(number(action.find(_ACTION_TARGET).body, 4)))
        ]


def _shown(text: str, font: str, symbol_font: str) -> str:
    text = paired_surrogates(text).translate(_PLAIN).translate(SYMBOL_FONTS.get(font, {}))
    return PRIVATE.sub(lambda found: found[0].translate(SYMBOL_FONTS.get(symbol_font, {})), text)


def _count(counters: dict[int, tuple[Numbering, int]], level: int, own: Numbering | None) -> str:
    """A number runs on while the paragraphs at its level keep one numbering."""
    before = counters.get(level)
    for deeper in [at for at in counters if at >= level]:
        del counters[deeper]
    if own is None:
        return ""
    counters[level] = own, before[1] + 1 if before and before[0] == own else own.start
    format, template = _SCHEMES[own.scheme if own.scheme < len(_SCHEMES) else 3]
    return template.format(numeral(counters[level][1], format))
