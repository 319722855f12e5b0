"""RTF's destinations: groups whose content is something other than running text."""

import re

from lxml import etree

from doclane.converters.base import InputFile
from doclane.converters.common.flow.blocks import Blocks
from doclane.converters.common.flow.margins import Margins, comment_of
from doclane.converters.common.flow.pictures import keep_picture
from doclane.converters.common.limits import CellBudget
from doclane.converters.common.ole.binary import bitmap_file
from doclane.converters.common.ole.controls import stored_control_text
from doclane.converters.common.ole.pasted import pasted_content
from doclane.converters.common.ooxml.markup import M
from doclane.converters.common.ooxml.math import to_latex
from doclane.converters.common.word import fields
from doclane.converters.common.word.story import Story
from doclane.converters.rtf.state import Field, RowDefinition, State
from doclane.document import Document
from doclane.document.elements import Element, Formula, Paragraph

_OLE_DIGITS = "d0cf11e0a1b11ae1"
_RUNNING = {f"{kind}{pages}" for kind in ("header", "footer") for pages in ("", "l", "r", "f")}
_STORIES = {"footnote", "annotation", "shptxt", "dptxbxtext", *_RUNNING}
_COLLECTED = {
    "listtext",
    "pntext",
    "atnauthor",
    "objclass",
    "sn",
    "sv",
    "pict",
    "fldinst",
    "ffl",
    "objdata",
}
_READ_THROUGH = {"shpinst", "shppict", "ud", "do", "formfield", "mmath", "picprop"}
_OTHERS = {
    "fonttbl",
    "stylesheet",
    "field",
    "fldrslt",
    "nesttableprops",
    "upr",
    "object",
    "result",
    "moMathPara",
    "moMath",
}
DESTINATIONS = _STORIES | _COLLECTED | _READ_THROUGH | _OTHERS
# Any other group that starts with \* is skipped too. The last few repeat content for old readers.
SKIPPED = {
    *("colortbl", "info", "listtable", "listoverridetable", "revtbl", "xe", "tc", "txe", "pn"),
    *("ftnsep", "ftnsepc", "aftnsep", "aftnsepc", "filetbl", "mmathPr"),
    *("nonshppict", "nonesttables", "shprslt", "mmathPict"),
}


class Groups:
    """Handles the groups that hold something other than running text."""

    def __init__(self, document: Document, file: InputFile) -> None:
        self.margins, self.budget = Margins(), CellBudget()
        self.labels: dict[Story, str] = {}  # as stored for the paragraph that each is writing
        self._document, self._file = document, file
        self._program = ""
        self._is_object_read = False
        self._author = self._property = self._alt = ""

    def open(self, word: str, state: State) -> None:
        if word in _STORIES:
            self._open_story(word, state)
        elif word in _COLLECTED:
            self._open_collected(word, state)
        elif word in ("fonttbl", "stylesheet", "upr", "ud"):
            state.destination = "text" if word == "ud" else word
        elif word == "nesttableprops":
            state.row = RowDefinition()
        elif word == "object":
            self._program, self._is_object_read = "", False
            state.on_close = self._close_object
        elif word == "result" and self._is_object_read:
            state.story, state.row = Story(self.budget), RowDefinition()  # a preview, left unread
        elif word == "field":
            state.field = Field()
            state.on_close = lambda: self._close_field(state)
        elif word == "fldrslt" and state.field:
            state.link = fields.link_of("".join(state.field.code)) or state.link
        elif word == "moMathPara":
            state.destination = word
        elif word == "moMath":
            self._open_math(state)

    def _open_story(self, word: str, state: State) -> None:
        outer, is_shown = (
            state.story,
            not state.deleted and (word == "annotation" or not state.hidden),
        )
        state.story, state.row = Story(self.budget), RowDefinition()
        state.destination, state.collected, state.link, state.field = "text", None, None, None
        state.apply("pard", None)
        state.apply("plain", None)

        def close() -> None:
            elements = state.story.finish()
            if not is_shown:
                return
            if word == "footnote":
                outer.text.refer_to_note(self.margins.add_note(elements))
            elif word == "annotation":
                outer.text.anchor(comment_of(elements, self._author))
            elif word in _RUNNING:
                self.margins.add_running(elements, word.startswith("header"))
            else:
                outer.text.anchor(*elements)

        state.on_close = close

    def _open_collected(self, word: str, state: State) -> None:
        collected: list[str] = []
        if word == "fldinst" and state.field:
            collected = state.field.code
        elif word == "ffl" and state.field:
            state.field.choices.append(collected)
        state.destination, state.collected = word, collected
        state.on_close = lambda: self._close_collected(word, "".join(collected), state)

    def _close_collected(self, word: str, text: str, state: State) -> None:
        if word in ("listtext", "pntext"):
            self.labels[state.story] = fields.paired_surrogates(text).strip()
        elif word == "atnauthor":
            self._author = fields.paired_surrogates(text).strip()
        elif word == "objclass":
            self._program = text.strip()
        elif word == "sn":
            self._property = text.strip()
        elif word == "sv" and self._property == "wzDescription":
            self._alt = " ".join(fields.paired_surrogates(text).split())
        elif state.deleted or state.hidden:
            return
        elif word == "sv" and self._property == "gtextUNICODE" and text.strip():
            state.story.text.anchor(Paragraph(text=fields.paired_surrogates(text).strip()))
        elif word == "pict":
            state.story.text.anchor(*self._picture(text))
        elif word == "objdata":
            self._read_object(text, state.story.text)

    def _read_object(self, digits: str, text: Blocks) -> None:
        """The OLE file follows a header with the program's name."""
        digits = "".join(digits.split()).lower()
        try:
            data = bytes.fromhex(digits[digits.index(_OLE_DIGITS) :])
        except ValueError:
            return
        if shown := stored_control_text(data):
            text.write(shown)
        elements = pasted_content(data, self._program, self._file, self._document, None)
        text.add_object(elements)
        self._is_object_read = bool(shown or elements)

    def _close_object(self) -> None:
        if self._program and not self._is_object_read:
            fields.warn_of_object(self._program, self._document)

    def _picture(self, digits: str) -> list[Element]:
        alt, self._alt = self._alt, ""
        try:
            data = bytes.fromhex("".join(digits.split()))
        except ValueError:
            self._document.warn("unreadable_part", "A picture is damaged.")
            return []
        if data.startswith(b"\x28\0\0\0"):
            data = bitmap_file(data)
        return [keep_picture(self._document, data, self._file.options.images, alt)] if data else []

    def _close_field(self, state: State) -> None:
        field, text = state.field, state.story.text
        if not field or field.has_result or state.deleted or state.collected is not None:
            return
        code = fields.paired_surrogates("".join(field.code))
        if "FORMCHECKBOX" in code:
            text.write("☒" if field.choice else "☐")
        elif field.choice < len(field.choices):
            text.write(fields.paired_surrogates("".join(field.choices[field.choice])))
        else:
            fields.draw_field(code, text, self._document)

    def _open_math(self, state: State) -> None:
        """An equation is Word's XML with other brackets, so it is turned back into that."""
        is_displayed = state.destination == "moMathPara"
        state.math = equation = etree.Element(M + "oMath")

        def close() -> None:
            if state.deleted or not (latex := to_latex(equation)):
                return
            if is_displayed:
                state.story.text.anchor(Formula(text=latex, metadata={"latex": True}))
            else:
                state.story.text.write(latex, ("math",))

        state.on_close = close


def write_math(state: State, text: str) -> None:
    if state.math is None:
        return
    text = re.sub("[\0-\x1f\ufffe\uffff]", "", fields.paired_surrogates(text))
    parent = state.math.getparent()
    if parent is not None and str(parent.tag).endswith("Pr"):
        state.math.set(M + "val", text.strip())
    else:
        run = state.math if state.math.tag == M + "r" else etree.SubElement(state.math, M + "r")
        etree.SubElement(run, M + "t").text = text
