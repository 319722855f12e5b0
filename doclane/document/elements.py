"""The typed elements that every format becomes."""

from dataclasses import dataclass, field
from typing import Literal, NotRequired, Self

from typing_extensions import TypedDict

from doclane.document.box import Box
from doclane.document.metadata import (
    CaptionMetadata,
    CodeMetadata,
    DrawingMetadata,
    FormulaMetadata,
    HeadingMetadata,
    ImageMetadata,
    ListItemMetadata,
    Mark,
    Metadata,
    NoteMetadata,
)


@dataclass(slots=True, kw_only=True)
class BaseElement:
    """`text` is plain. Converters leave `id` and `parent` to `outline.link_elements`."""

    id: str = ""
    type: str
    text: str = ""
    page: int | None = None
    bbox: Box | None = None
    parent: str | None = None
    metadata: Metadata = field(default_factory=Metadata)


@dataclass(slots=True, kw_only=True)
class Title(BaseElement):
    type: Literal["title"] = "title"


@dataclass(slots=True, kw_only=True)
class Heading(BaseElement):
    """A number such as "2.1" or "第一章" is part of the text."""

    type: Literal["heading"] = "heading"
    metadata: HeadingMetadata = field(default_factory=HeadingMetadata)


@dataclass(slots=True, kw_only=True)
class Paragraph(BaseElement):
    """A newline in the text is a line break that the author meant."""

    type: Literal["paragraph"] = "paragraph"


@dataclass(slots=True, kw_only=True)
class ListItem(BaseElement):
    type: Literal["list_item"] = "list_item"
    metadata: ListItemMetadata = field(default_factory=ListItemMetadata)


class Span(TypedDict):
    """A merged cell. Its text is in its top left place; the places that it covers are empty."""

    row: int
    column: int
    rows: int
    columns: int


class Cell(TypedDict):
    """What one place in `rows` has beyond its plain text."""

    row: int
    column: int
    marks: NotRequired[list[Mark]]
    blocks: NotRequired[list["Element"]]  # nested lists, tables and pictures, with their text
    page: NotRequired[int]
    bbox: NotRequired[Box]


class TableMetadata(Metadata, total=False):
    rows: list[list[str]]  # all of one length
    header_rows: int
    spans: list[Span]
    cells: list[Cell]
    sheet_rows: list[int]  # each row's number in its sheet, if they are not consecutive


@dataclass(slots=True, kw_only=True)
class Table(BaseElement):
    type: Literal["table"] = "table"
    metadata: TableMetadata = field(default_factory=TableMetadata)

    @classmethod
    def of(
        cls,
        rows: list[list[str]],
        *,
        header_rows: int = 1,
        spans: list[Span] | None = None,
        cells: list[Cell] | None = None,
        page: int | None = None,
        bbox: Box | None = None,
    ) -> Self:
        """Pads short rows in place. The text has tabs between cells and a line for each row."""
        text = "\n".join(map("\t".join, rows))
        width = max(map(len, rows), default=0)
        for row in rows:
            if len(row) < width:
                row.extend([""] * (width - len(row)))
        metadata = TableMetadata(rows=rows, header_rows=header_rows, spans=spans or [])
        if cells:
            metadata["cells"] = cells
        return cls(text=text, page=page, bbox=bbox, metadata=metadata)


@dataclass(slots=True, kw_only=True)
class Image(BaseElement):
    """The text is what is written inside the picture."""

    type: Literal["image"] = "image"
    metadata: ImageMetadata = field(default_factory=ImageMetadata)


@dataclass(slots=True, kw_only=True)
class Caption(BaseElement):
    type: Literal["caption"] = "caption"
    metadata: CaptionMetadata = field(default_factory=CaptionMetadata)


@dataclass(slots=True, kw_only=True)
class Formula(BaseElement):
    type: Literal["formula"] = "formula"
    metadata: FormulaMetadata = field(default_factory=FormulaMetadata)


@dataclass(slots=True, kw_only=True)
class Code(BaseElement):
    type: Literal["code"] = "code"
    metadata: CodeMetadata = field(default_factory=CodeMetadata)


@dataclass(slots=True, kw_only=True)
class Footnote(BaseElement):
    type: Literal["footnote"] = "footnote"
    metadata: NoteMetadata = field(default_factory=NoteMetadata)


@dataclass(slots=True, kw_only=True)
class Comment(BaseElement):
    type: Literal["comment"] = "comment"
    metadata: NoteMetadata = field(default_factory=NoteMetadata)


@dataclass(slots=True, kw_only=True)
class PageHeader(BaseElement):
    """One that repeats on several pages is marked `hidden`."""

    type: Literal["page_header"] = "page_header"


@dataclass(slots=True, kw_only=True)
class PageFooter(BaseElement):
    """One that repeats on several pages, or numbers them, is marked `hidden`."""

    type: Literal["page_footer"] = "page_footer"


@dataclass(slots=True, kw_only=True)
class Drawing(BaseElement):
    type: Literal["drawing"] = "drawing"
    metadata: DrawingMetadata = field(default_factory=DrawingMetadata)


Element = (
    Title
    | Heading
    | Paragraph
    | ListItem
    | Table
    | Image
    | Caption
    | Formula
    | Code
    | Footnote
    | Comment
    | PageHeader
    | PageFooter
    | Drawing
)
