"""Look up the type and alignment of a paragraph. Only those that may be headings are asked for."""

from doclane.converters.common.archive import Node
from doclane.converters.common.flow.set_apart import Face
from doclane.converters.common.ooxml.markup import W, integer
from doclane.converters.docx.formats import SIZE, ParagraphFormat, face_in
from doclane.converters.docx.markup import VAL, value
from doclane.converters.docx.shared import NUMBER, SharedProperties
from doclane.converters.docx.styles import DocxStyle, DocxStyles
from doclane.outline.flow import Setting

_TEXT = W + "t"


class ParagraphSettings:
    """A paragraph's size, font and colour are those of its first words."""

    def __init__(self, shared: SharedProperties, styles: DocxStyles) -> None:
        self._shared, self._styles = shared, styles
        self._sizes: dict[str | None, str | None] = {}  # by the number of a run's properties
        self._faces: dict[str | None, Face] = {}

    def of(self, paragraph: Node, format: ParagraphFormat, style: DocxStyle) -> Setting:
        size = None if (run := _first_run(paragraph)) is None else self._size(run)
        alignment = style.alignment if format.alignment is None else format.alignment
        return Setting(integer(size, style.half_points) / 2, alignment == "center")

    def face_of(self, paragraph: Node, style: DocxStyle) -> Face:
        own = Face() if (run := _first_run(paragraph)) is None else self._face(run)
        return own.over(style.face).over(self._styles.face)

    def _face(self, run: Node) -> Face:
        number = run.get(NUMBER)
        if not number or number not in self._faces:
            face = face_in(properties := self._shared.of(run))
            named = value(properties, "rStyle")
            self._faces[number] = face.over(self._styles.get(named).face) if named else face
        return self._faces[number]

    def _size(self, run: Node) -> str | None:
        number = run.get(NUMBER)
        if not number or number not in self._sizes:
            properties = self._shared.of(run) if number or len(run) > 1 else None
            sizes = () if properties is None else properties.iter(SIZE)
            self._sizes[number] = next((size.get(VAL) for size in sizes), None)
        return self._sizes[number]


def _first_run(paragraph: Node) -> Node | None:
    return next((t.getparent() for t in paragraph.iter(_TEXT) if (t.text or "").strip()), None)
