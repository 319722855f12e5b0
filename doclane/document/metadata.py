"""What an element may say of itself beyond its text. A key is present only where it applies."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from doclane.document.box import Box

"""Left, top, right, bottom; origin top left, on the page as a viewer shows it."""

MarkStyle = Literal[
    "bold", "italic", "underline", "strike", "code", "sup", "sub", "math", "link", "note"
]


class Mark(TypedDict):
    """A styled stretch of `text[start:end]`. Math is LaTeX; a note reference has no width."""

    start: int
    end: int
    style: MarkStyle
    target: NotRequired[str]  # a link's URL, or the label of the footnote


class Region(TypedDict):
    page: int
    bbox: Box
    start: NotRequired[int]  # where in the element's text this part begins


class Metadata(TypedDict, total=False):
    marks: list[Mark]
    regions: list[Region]  # every box of an element that crosses columns or pages
    role: str  # a finer kind than the type, such as "speaker_notes", "text_box" or "chart"
    hidden: bool  # kept in the JSON and left out of the Markdown
    quote: int  # how many block quotes it stands in
    indent: int  # how many list items it stands in, for a block that continues one
    confidence: float  # from 0 to 1, for text that a model read
    engine: str  # the model that read it
    angle: float  # by which the print of a scan is turned on its page, in degrees clockwise
    caption: str  # the id of its caption

    part: str  # the name of the member of an archive or a mail that it comes from
    sheet: str
    cell_range: str
    chapter: str
    time_span: tuple[float, float]  # seconds
    layer: str
    layout: str
    block: str
    tag: str  # the name of a block's attribute
    position: tuple[float, float]  # in drawing coordinates
    extents: tuple[float, float, float, float]  # least x and y, then greatest, likewise
    footprint: list[tuple[float, float]]  # corners in ground coordinates


class HeadingMetadata(Metadata, total=False):
    level: int  # from 1


class ListItemMetadata(Metadata, total=False):
    depth: int  # from 0
    label: str  # as shown, such as "2." or "（一）"; a bullet has none
    checked: bool


class ImageMetadata(Metadata, total=False):
    asset: str  # its path among the outputs
    url: str  # for a picture that the document only links to; never fetched
    alt: str
    description: str  # by a vision model


class CaptionMetadata(Metadata, total=False):
    of: str  # the id of its table or image


class FormulaMetadata(Metadata, total=False):
    latex: bool  # the text is LaTeX, not the characters as printed


class CodeMetadata(Metadata, total=False):
    language: str


class NoteMetadata(Metadata, total=False):
    label: str  # what a note mark's target names
    author: str
    anchor: str  # the text that a comment is about


class DrawingMetadata(ImageMetadata, total=False):
    units: str
    crs: str
    layers: list[str]
    entities: dict[str, int]  # how many of each type
