"""The content of one paragraph, as it is gathered."""

from doclane.converters.docx.drawings import DocxDrawing
from doclane.document.elements import Element, Formula
from doclane.document.metadata import Mark, MarkStyle
from doclane.document.richtext import RichText

Stretch = tuple[str, list[Mark]]

MAX_CAPTION_LABEL = 20  # characters up to the end of the number in "Figure 3-12"


class ParagraphContent:
    """Text, cut wherever a large picture or a displayed equation stands in it."""

    __slots__ = (
        *("_after", "_in_ruby", "_length", "_math_end", "_pieces", "_readings", "_text"),
        *("indent", "is_caption"),
    )

    def __init__(self) -> None:
        self.is_caption = False
        self.indent = ""  # the white space before the text, which only code keeps
        self._text = RichText()
        self._length = 0
        self._math_end = -1
        self._pieces: list[Stretch | list[Element]] = []
        self._after: list[DocxDrawing] = []
        self._readings: list[str] = []
        self._in_ruby = False

    def add(self, text: str, styles: tuple[MarkStyle, ...] = (), link: str | None = None) -> None:
        if self._readings and not self._in_ruby:
            self._add_readings()
        if not self._length and text[:1].isspace() and "underline" not in styles:
            words = text.lstrip()
            self.indent += text.removesuffix(words)
            text = words
        self._length += len(text)
        self._text.add(text, styles, link)

    def add_math(self, latex: str) -> None:
        # Equations that touch become one, and "\pi" must not run into "r".
        self.add(" " + latex if self._math_end == self._length else latex, ("math",))
        self._math_end = self._length

    def add_note(self, label: str) -> None:
        self._text.add_note(label)

    def begin_ruby(self) -> None:
        self._in_ruby = True

    def end_ruby(self, reading: str) -> None:
        """Readings wait for the end of the annotated stretch, so that its words stay whole."""
        self._in_ruby = False
        if reading.strip():
            self._readings.append(reading.strip())

    def note_sequence_number(self) -> None:
        self.is_caption = self.is_caption or 0 < self._length <= MAX_CAPTION_LABEL

    def add_drawing(self, drawing: DocxDrawing) -> None:
        if [type(element) for element in drawing.elements] == [Formula] and not drawing.is_floating:
            self.add_math(drawing.elements[0].text)
        elif drawing.is_floating or (drawing.is_small and self._length):
            self._after.append(drawing)
        else:
            self.add_blocks(drawing.elements)

    def add_blocks(self, blocks: list[Element]) -> None:
        if blocks:
            self._end_text()
            self._pieces.append(blocks)
            self._text, self._length, self._math_end = RichText(), 0, -1

    def finish(self) -> list[Stretch | list[Element]]:
        self._end_text()
        if self._after:
            # The file has floating shapes in the order in which they were drawn.
            self._after.sort(key=lambda drawing: (drawing.is_floating, drawing.offset))
            self._pieces.extend(drawing.elements for drawing in self._after)
        return self._pieces

    def _end_text(self) -> None:
        if self._readings:
            self._add_readings()
        text, marks = self._text.finish()
        if text or marks:
            self._pieces.append((text, marks))

    def _add_readings(self) -> None:
        gap = " " if self._readings[0][0] < "\u2e80" else ""  # between pinyin, not between kana
        self._text.add(f"({gap.join(self._readings)})")
        self._readings.clear()
