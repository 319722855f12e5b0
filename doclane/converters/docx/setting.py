"""Look up the size and alignment of a paragraph. Only those that may be headings are asked for."""

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.markup import W, integer
from doclane.converters.docx.formats import SIZE, ParagraphFormat
from doclane.converters.docx.markup import VAL
from doclane.converters.docx.shared import NUMBER, SharedProperties
from doclane.converters.docx.styles import DocxStyle
from doclane.outline.flow import Setting

_TEXT = W + "t"


class ParagraphSettings:
    """A paragraph's size is that of its first words."""

    def __init__(self, shared: SharedProperties) -> None:
        self._shared = shared
        self._sizes: dict[str | None, str | None] = {}  # by the number of a run's properties

    def of(self, paragraph: Node, format: ParagraphFormat, style: DocxStyle) -> Setting:
        size = None
        for text in paragraph.iter(_TEXT):
            if (text.text or "").strip() and (run := text.getparent()) is not None:
                size = self._size(run)
                break
        alignment = style.alignment if format.alignment is None else format.alignment
        return Setting(integer(size, style.half_points) / 2, alignment == "center")

    def _size(self, run: Node) -> str | None:
        number = run.get(NUMBER)
        if not number or number not in self._sizes:
            properties = self._shared.of(run) if number or len(run) > 1 else None
            sizes = () if properties is None else properties.iter(SIZE)
            self._sizes[number] = next((size.get(VAL) for size in sizes), None)
        return self._sizes[number]
