"""Fields: their results are text, and their codes are not."""

import re
from dataclasses import dataclass
from functools import cached_property

from doclane.converters.common.archive import Node
from doclane.converters.common.limits import check_nesting
from doclane.converters.common.ooxml.markup import W, child, integer
from doclane.converters.common.ooxml.part import Part
from doclane.converters.common.symbols import PRIVATE_BASE, from_symbol_font
from doclane.converters.docx.markup import REMOVED, is_on, value

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_SWITCHES_WITH_VALUE = ("\\l", "\\o", "\\t", "\\f", "\\s", "\\*")


@dataclass(slots=True)
class Field:
    """A field whose end has not been read yet."""

    form: Node | None = None  # the w:ffData of a check box or a drop-down list
    code: str = ""
    in_result: bool = False
    has_result: bool = False
    link: str | None = None

    @property
    def name(self) -> str:
        return "".join(self.code.split(maxsplit=1)[:1]).upper()


class Fields:
    """The fields that are open at a point. They nest, and may run over many paragraphs."""

    def __init__(self, root: Node) -> None:
        self.open: list[Field] = []
        self.in_code = False
        self.link: str | None = None
        self._root = root

    def begin(self, field: Field) -> None:
        self.open.append(field)
        self.in_code = True
        check_nesting(len(self.open))

    def add_code(self, text: str) -> None:
        """The result of a field inside a code is a part of that code."""
        for field in reversed(self.open):
            if not field.in_result:
                field.code += text
                break

    def separate(self) -> None:
        if self.open:
            field = self.open[-1]
            field.in_result = True
            field.link = _link(field.code) if field.name == "HYPERLINK" else None
            self._update()

    def end(self) -> Field | None:
        field = self.open.pop() if self.open else None
        self._update()
        return field

    def end_paragraph(self) -> None:
        """A field that never ends must not take the rest of the document with it."""
        if not self._all_end:
            self.open.clear()
            self._update()

    @cached_property
    def _all_end(self) -> bool:
        kinds = [
            mark.get(W + "fldCharType")
            for mark in self._root.iter(W + "fldChar")
            if next(mark.iterancestors(*REMOVED), None) is None
        ]
        return kinds.count("begin") <= kinds.count("end")

    def _update(self) -> None:
        self.in_code = not all(field.in_result for field in self.open)
        self.link = next((field.link for field in reversed(self.open) if field.link), None)


def drawn_text(field: Field, part: Part) -> str:
    """What Word draws for the fields that store no result."""
    if (box := child(field.form, W + "checkBox")) is not None:
        state = "default" if child(box, W + "checked") is None else "checked"
        return "☒" if is_on(box, state) else "☐"
    if (choices := child(field.form, W + "ddList")) is not None:
        entries = [value(entry) or "" for entry in choices.iterchildren(W + "listEntry")]
        chosen = integer(value(choices, "result") or value(choices, "default"))
        return "".join(entries[chosen : chosen + 1])
    if field.name in ("MACROBUTTON", "GOTOBUTTON"):
        return "".join(field.code.split(maxsplit=2)[2:]).strip()
    if field.name == "SYMBOL":
        number, switches = _arguments(field.code)
        is_hex = re.fullmatch("0[xX][0-9a-fA-F]+", number)
        return symbol(int(number, 16) if is_hex else integer(number), switches.get("\\f", ""), part)
    if field.name in ("AUTONUM", "AUTONUMLGL", "AUTONUMOUT", "LISTNUM"):
        message = f"The numbers of {field.name} fields are not stored in the file, and left out."
        part.conversion.warn("unknown_numbering", message)
    return ""


def symbol(code: int, font: str, part: Part) -> str:
    if not 0x20 <= code <= 0xFFFF or 0xD800 <= code <= 0xDFFF:
        return ""
    if code <= 0xFF and "dings" in font:  # so that an unknown dingbat is not taken for a letter
        code += PRIVATE_BASE
    return from_symbol_font(chr(code), font, part.conversion)


def _arguments(code: str) -> tuple[str, dict[str, str]]:
    """A code's first argument, and the values of its switches."""
    words = iter([quoted or bare for quoted, bare in _WORD.findall(code)][1:])
    first, switches = "", {}
    for word in words:
        if word.lower() in _SWITCHES_WITH_VALUE:
            switches[word.lower()] = next(words, "")
        elif not first and not word.startswith("\\"):
            first = word
    return first, switches


def _link(code: str) -> str | None:
    """None for a link within the document, which has nowhere to lead in Markdown."""
    url, switches = _arguments(code)
    return with_anchor(url, switches.get("\\l"))


def with_anchor(url: str | None, anchor: str | None) -> str | None:
    if not url or url.startswith("#"):
        return None
    return f"{url}#{anchor}" if anchor and "#" not in url else url
