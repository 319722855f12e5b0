"""Set the letters and digits that a page prints beside those that its blocks will write.

Nothing else is compared, since spaces, hyphens and accents are mended on the way.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from doclane.document.box import Box
from doclane.pages.bidi import RIGHT_TO_LEFT
from doclane.pages.lines import Line
from doclane.pages.order import Placed
from doclane.pages.result import Block

SLACK = 2.0  # points by which a line may lie outside its block

_NOT_LETTERS = re.compile(r"[\W_\u02b0-\u02ff]+")  # Unicode counts loose accents as letters
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())


class _Letters(dict[int, str]):
    """The letters and digits of each character, worked out when it is first met."""

    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKD", chr(code)).replace("ı", "i")
        return self.setdefault(code, _NOT_LETTERS.sub("", plain))


_LETTERS = _Letters()


def letters(text: str) -> str:
    if text.isascii():
        return text.encode().translate(None, _ASCII_SIGNS).decode()
    return text.translate(_LETTERS)


class Comparison:
    """One page as printed and as written. Lines are matched to blocks only where needed."""

    def __init__(self, items: Sequence[Placed], lines: Sequence[Line]) -> None:
        self.printed = {line: letters(line.text) for line in lines}
        self.written = {item: letters(_text_of(item.block)) for item in items}
        self._latex = [item.block.box.padded(SLACK) for item in items if _has_latex(item.block)]

    @cached_property
    def torn(self) -> dict[Placed, list[Line]]:
        """The lines that are not written in one piece, by the block that they lie in."""
        whole = "".join(self.written.values())
        found = defaultdict(list)
        for line, printed in self.printed.items():
            if printed in whole or self._is_near_latex(line) or RIGHT_TO_LEFT.search(line.text):
                continue
            if host := self._host(line):
                found[host].append(line)
        return found

    def miscounted(self) -> tuple[list[Placed], list[Line]] | None:
        """If letters are lost or doubled: the blocks at fault, and the lines that lie in them."""
        if sum(map(len, self.written.values())) == sum(map(len, self.printed.values())):
            return None
        wrong = [
            item
            for item in self.written
            if not any(box.touches(item.block.box) for box in self._latex)
            and not self.holds_its_lines(item)
        ]
        strays = [line for line in self._lines[None] if not self._is_near_latex(line)]
        lines = [*strays, *(line for item in wrong for line in self.lines_of(item))]
        written = Counter("".join([self.written[item] for item in wrong]))
        return None if written == self._count(lines) else (wrong, lines)

    def lines_of(self, item: Placed) -> list[Line]:
        return self._lines[item]

    def holds_its_lines(self, item: Placed) -> bool:
        """Whether it has the letters of the lines that lie in it and no others, in any order."""
        lines, written = self.lines_of(item), self.written[item]
        in_order = "".join([self.printed[line] for line in lines])
        return in_order == written or self._count(lines) == Counter(written)

    def _count(self, lines: Sequence[Line]) -> Counter[str]:
        return Counter("".join([self.printed[line] for line in lines]))

    @cached_property
    def _lines(self) -> dict[Placed | None, list[Line]]:
        found = defaultdict(list)
        for line in self.printed:
            found[self._host(line)].append(line)
        return found

    def _host(self, line: Line) -> Placed | None:
        """The smallest block round the line, of those that have its letters if any has."""
        x, y = line.box.centre
        around = [
            item
            for item, (left, top, right, bottom) in self._reaches
            if top <= y <= bottom and left <= x <= right
        ]
        if len(around) < 2:
            return around[0] if around else None
        printed = self.printed[line]
        return min(around, key=lambda i: (printed not in self.written[i], i.block.box.area))

    @cached_property
    def _reaches(self) -> list[tuple[Placed, Box]]:
        return [
            (item, item.block.box.padded(SLACK)) for item in self.written if not item.is_backdrop
        ]

    def _is_near_latex(self, line: Line) -> bool:
        return any(box.touches(line.box) for box in self._latex)


def _text_of(block: Block) -> str:
    return " ".join([cell.text for cell in block.grid.cells]) if block.grid else block.text


def _has_latex(block: Block) -> bool:
    """LaTeX has letters of its own. The formula's parser accounts for each of its glyphs."""
    marks = [m for cell in block.grid.cells for m in cell.marks] if block.grid else block.marks
    return block.kind == "formula" or any(mark["style"] == "math" for mark in marks)
