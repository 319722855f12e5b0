"""Read RTF token by token."""

import re
from copy import copy

from lxml import etree

from doclane.converters.base import InputFile
from doclane.converters.common.flow.blocks import Role
from doclane.converters.common.flow.set_apart import Face, with_headings
from doclane.converters.common.libreoffice import read_with_fallback
from doclane.converters.common.limits import check_nesting
from doclane.converters.common.ooxml.markup import M
from doclane.converters.common.symbols import SYMBOL_FONTS, from_symbol_font
from doclane.converters.common.unseen import UnseenText, gap_for
from doclane.converters.common.word.fields import paired_surrogates
from doclane.converters.common.word.story import Story, paragraph_role
from doclane.converters.rtf.colours import Colours
from doclane.converters.rtf.fonts import Fonts
from doclane.converters.rtf.groups import DESTINATIONS, SKIPPED, Groups, write_math
from doclane.converters.rtf.state import FORMAT_WORDS, ROW_WORDS, RowDefinition, State
from doclane.document import Document
from doclane.document.elements import Element
from doclane.errors import damaged
from doclane.outline.flow import Setting

GROUPS_PER_LEVEL = 10  # braces nest far more than the tables and boxes that they spell
_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]+)(?P<argument>-?\d{1,10})? ?"
    rb"|(?P<text>(?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)"
    rb"|(?P<open>\{)(?:\s*(?P<optional>\\\*)?\s*(?=\\(?P<first>[a-zA-Z]+)))?"
    rb"|(?P<close>\})|\\(?P<symbol>.)",
    re.DOTALL,
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n\0]+")
_STRUCTURE = re.compile(rb"[{}]|\\bin(\d+) ?|\\[\\{}]")
_CHARACTERS = {
    "tab": "\t", "line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘",
    "rquote": "’", "ldblquote": "“", "rdblquote": "”", "emspace": " ", "enspace": " ",
    "qmspace": " ", "~": "\xa0", "_": "-",
}  # fmt: skip
_BREAKS = {"par", "sect", "page", "\n", "\r", "cell", "nestcell", "row", "nestrow"}
_SETTINGS = {"ansicpg", "mac", "deff", "fcharset", "cpg", "ffres", "ffdefres"}
_BINARY = ("pict", "objdata")
_NO_CHOICE = 25


def read(file: InputFile, document: Document) -> None:
    read_with_fallback(_read_file, file, document)


def _read_file(file: InputFile, document: Document) -> None:
    document.elements.extend(_Parser(file, document).read())


class _Parser:
    """Reads the tokens of one RTF file into elements."""

    def __init__(self, file: InputFile, document: Document) -> None:
        self._name, self._data, self._document = file.name, file.path.read_bytes(), document
        self._position = self._data.index(b"{")
        self._groups, self._fonts = Groups(document, file), Fonts(document)
        self._state = State(Story(self._groups.budget), RowDefinition())
        self._stack: list[State] = []
        self._styles: dict[int, str] = {}
        self._colours, self._unseen = Colours(self._data), UnseenText()
        self._breaks = 0
        self._to_skip = 0
        self._high_surrogate = ""

    def read(self) -> list[Element]:
        while token := _TOKEN.match(self._data, self._position):
            self._position = token.end()
            if word := token["word"] or token["symbol"]:
                argument = token["argument"]
                self._control(word.decode("latin-1"), int(argument) if argument else None)
            elif token["text"]:
                self._bytes(token["text"])
            elif token["open"]:
                self._open((token["first"] or b"").decode(), bool(token["optional"]))
            elif len(self._stack) > 1:
                self._close()
            elif b"\\par" not in self._data[self._position : self._position + 4096]:
                break  # else it is a brace too many, which Word forgives
        else:
            if not self._data.rstrip(b"\0\x1a \r\n").endswith(b"}") or len(self._stack) > 2:
                raise damaged(self._name)
            while len(self._stack) > 1:
                self._close()
        if self._state.story.text.has_text:
            self._break("par")
        story = self._state.story
        body = with_headings(story.finish(), story.settings.of, story.face_of)
        return [*self._groups.margins.around(body), *self._unseen.take(self._document)]

    def _open(self, word: str, is_optional: bool) -> None:
        self._to_skip = 0
        is_replaced = self._state.destination == "upr" and word != "ud"
        if is_replaced or word in SKIPPED or (is_optional and word not in DESTINATIONS):
            self._skip_group()
            return
        self._stack.append(self._state)
        check_nesting(len(self._stack) // GROUPS_PER_LEVEL)
        self._state = state = copy(self._state)
        state.on_close = None
        if state.math is not None and word.startswith("m"):
            state.math = etree.SubElement(state.math, M + (word[1:] or "r"))
        elif word in DESTINATIONS:
            self._groups.open(word, state)

    def _close(self) -> None:
        self._to_skip = 0
        if self._state.on_close:
            self._state.on_close()
        self._state = self._stack.pop()

    def _skip_group(self) -> None:
        depth = 1
        while depth:
            if not (found := _STRUCTURE.search(self._data, self._position)):
                raise damaged(self._name)
            self._position = found.end() + int(found[1] or 0)
            depth += (found[0] == b"{") - (found[0] == b"}")

    def _control(self, word: str, argument: int | None) -> None:
        state = self._state
        if word in FORMAT_WORDS:
            state.apply(word, argument)
        elif word == "u":
            self._unicode(chr((argument or 0) % 65536))
        elif word in _CHARACTERS:
            self._write(_CHARACTERS[word])
        elif word in _BREAKS and state.collected is None:
            self._break(word)
        elif word in ROW_WORDS:
            state.row.apply(word, argument or 0)
        elif word in _SETTINGS:
            self._setting(word, argument or 0)
        elif word == "bin":
            start, self._position = self._position, self._position + max(argument or 0, 0)
            if state.destination in _BINARY:
                self._write(self._data[start : self._position].hex())

    def _setting(self, word: str, argument: int) -> None:
        field = self._state.field
        if word in ("ansicpg", "mac"):
            self._fonts.code_page = 10000 if word == "mac" else argument or 1252
        elif word == "deff":
            self._fonts.default = argument
        elif word == "fcharset":
            self._fonts.get(self._state.font).charset = argument
        elif word == "cpg":
            self._fonts.get(self._state.font).code_page = argument
        elif field and argument != _NO_CHOICE:
            field.choice = max(argument, 0 if word == "ffres" else field.choice)

    def _unicode(self, unit: str) -> None:
        self._to_skip = self._state.fallback_length
        if "\ud800" <= unit <= "\udbff":
            self._high_surrogate = unit
            return
        font = self._fonts.get(self._state.font).name
        if (font in SYMBOL_FONTS or "\uf020" <= unit <= "\uf0ff") and self._state.collected is None:
            unit = from_symbol_font(unit, font, self._document)
        self._write(paired_surrogates(self._high_surrogate + unit))
        self._high_surrogate = ""

    def _bytes(self, raw: bytes) -> None:
        state = self._state
        if state.destination in _BINARY:
            self._write(raw.decode("latin-1"))
            return
        data = _ESCAPE.sub(_unescaped, raw)
        data, self._to_skip = data[self._to_skip :], max(self._to_skip - len(data), 0)
        if state.destination == "fonttbl":
            self._fonts.get(state.font).name += data.decode("latin-1").rstrip(";")
        elif data:
            self._write(self._fonts.decode(data, state.font, state.script == "hich"))

    def _write(self, text: str) -> None:
        state = self._state
        if state.destination == "stylesheet":
            self._styles[state.style] = self._styles.get(state.style, "") + text
        elif state.collected is not None:
            state.collected.append(text)
        elif state.math is not None:
            write_math(state, text)
        elif state.destination == "text" and not (state.hidden or state.deleted):
            self._write_text(text, state)

    def _write_text(self, text: str, state: State) -> None:
        if state.field and text.strip():
            state.field.has_result = True
        if self._colours.hide(state) and (text.strip() or self._unseen.goes_on_at(self._breaks)):
            self._unseen.add(text, self._breaks)
            state.story.text.write(gap_for(text))
            return
        if not state.story.text.has_text:
            state.story.setting = Setting(state.half_points / 2, state.centred)
            font = self._fonts.get(state.font).name
            state.story.face = Face(font, font, self._colours.ink_of(state))
        is_link = state.field and "HYPERLINK" in "".join(state.field.code)
        marks = state.marks - {"underline"} if is_link else state.marks
        state.story.text.write(text, sorted(marks), state.link)

    def _break(self, word: str) -> None:
        state = self._state
        self._breaks += 1
        is_nested = word.startswith("nest")
        if word.endswith("row"):
            state.story.end_row(state.row.shape, max(state.depth, 2) if is_nested else 1)
        elif word.endswith("cell"):
            state.story.end_cell(self._role(), max(state.depth, 2) if is_nested else 1)
        elif not (state.deleted or state.hidden) and (word != "page" or state.story.text.has_text):
            state.story.end_paragraph(self._role(), state.depth)

    def _role(self) -> Role:
        """Writers store each item's label as they showed it, so nothing needs counting."""
        state, item = self._state, None
        if (label := self._groups.labels.pop(state.story, None)) is not None:
            is_bullet = len(label) == 1 and not (label.isnumeric() or label.isupper())
            item = Role("list_item", min(state.list_level, 8), "" if is_bullet else label)
            if not label and not state.list_level:
                item = None
        name = self._styles.get(state.style, "").partition(";")[0]
        return paragraph_role(name, state.outline_level, item)


def _unescaped(found: re.Match[bytes]) -> bytes:
    return bytes([int(found[1], 16)]) if found[1] else found[2] or b""
