"""The records of MTEF, in which MathType (version 5) and Equation Editor (version 3) save."""

import io
from typing import NamedTuple

from doclane.converters.common.limits import MAX_NESTING

END, LINE, CHARACTER, TEMPLATE, PILE, MATRIX, ACCENT, RULER, FONT, SIZE = range(10)
COLOUR, COLOUR_DEFINITION, FONT_DEFINITION, PREFERENCES, ENCODING = range(15, 20)
FIRST_FUTURE = 100  # records from here on state their length
NUDGED = 8


class MtefRecord(NamedTuple):
    """One node of an equation, such as a line, a character or a template."""

    kind: int
    value: int = 0  # a character's code, a template's selector, an accent's type, or columns
    detail: int = 0  # a character's typeface, or a template's variation
    children: tuple["MtefRecord", ...] = ()


class MtefReader:
    """Raises ValueError for data that it cannot follow."""

    def __init__(self, data: bytes) -> None:
        self._stream = io.BytesIO(data)
        self.version = self._take(5)[0]
        if self.version not in (3, 5):
            raise ValueError(f"MTEF version {self.version}")
        if self.version == 5:
            self._skip_string()  # the program's name
            self._take(1)

    def records(self, depth: int = 0) -> tuple[MtefRecord, ...]:
        """Those up to the end of the present list, without the ones about looks."""
        if depth > MAX_NESTING:
            raise ValueError("nested too deeply")
        found = []
        while tag := self._byte():
            kind = tag if self.version == 5 else tag & 0xF
            if not LINE <= kind <= ACCENT:
                self._skip(kind)
                continue
            options = self._byte() if self.version == 5 else tag >> 4
            if options & NUDGED and self._take(2) == b"\x80\x80":
                self._take(4)
            record, has_children = self._fields(kind, options)
            children = self.records(depth + 1) if has_children else ()
            found.append(record._replace(children=children))
        return tuple(found)

    def _fields(self, kind: int, options: int) -> tuple[MtefRecord, bool]:
        if kind == CHARACTER:
            return self._character(options)
        if kind == ACCENT:
            return MtefRecord(kind, self._byte()), False
        if kind == TEMPLATE:
            selector, variation = self._take(2)
            if self.version == 5 and variation & 0x80:
                variation = variation & 0x7F | self._byte() << 8
            self._take(1)
            return MtefRecord(kind, selector, variation), True
        if kind == MATRIX:
            rows, columns = self._take(5)[3:]
            self._take(rows // 4 + 1 + columns // 4 + 1)  # two bits for each rule
            return MtefRecord(kind, columns), True
        if kind == PILE or options & 4:  # its alignment, or a line's spacing
            self._take(2)
        if options & 2:
            # MathType leaves out the tag that its description gives to this ruler.
            first = self._byte()
            self._take(3 * (self._byte() if first == RULER else first))
        return MtefRecord(kind), kind == PILE or not options & 1

    def _character(self, options: int) -> tuple[MtefRecord, bool]:
        if self.version == 5 and options & 0x20:
            raise ValueError("a character has only its place in a font")
        typeface, code = self._byte() - 128, int.from_bytes(self._take(2), "little")
        if self.version == 5:
            self._take(1 if options & 4 else 2 if options & 0x10 else 0)
        return MtefRecord(CHARACTER, code, typeface), bool(
            options & (1 if self.version == 5 else 2)
        )

    def _skip(self, kind: int) -> None:
        if kind == RULER:
            self._take(3 * self._byte())
        elif kind == FONT:
            self._take(2)
            if self.version == 3:
                self._skip_string()
        elif kind == SIZE:
            self._take({100: 3, 101: 2}.get(self._byte(), 1))
        elif kind == COLOUR:
            self._number()
        elif kind == COLOUR_DEFINITION:
            options = self._byte()
            self._take(8 if options & 1 else 6)
            if options & 4:
                self._skip_string()
        elif kind in (FONT_DEFINITION, ENCODING):
            self._take(int(kind == FONT_DEFINITION))
            self._skip_string()
        elif kind == PREFERENCES:
            self._skip_preferences()
        elif kind >= FIRST_FUTURE:
            self._take(self._number())
        elif not SIZE < kind < COLOUR:  # those between only switch the size
            raise ValueError(f"record {kind}")

    def _skip_preferences(self) -> None:
        self._take(1)
        for _ in ("sizes", "spacings"):
            remaining = self._byte()
            while remaining > 0:  # each is a run of half bytes that ends with 0xF
                remaining -= divmod(self._byte(), 16).count(0xF)
        for _style in range(self._byte()):
            if self._number():
                self._take(1)

    def _skip_string(self) -> None:
        while self._byte():
            pass

    def _number(self) -> int:
        first = self._byte()
        return int.from_bytes(self._take(2), "little") if first == 0xFF else first

    def _byte(self) -> int:
        return self._take(1)[0]

    def _take(self, count: int) -> bytes:
        data = self._stream.read(count)
        if len(data) < count:
            raise ValueError("cut short")
        return data
