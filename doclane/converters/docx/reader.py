"""Read a Word document: headers, the body with its comments, notes, then footers."""

from functools import partial

from doclane.converters.base import InputFile
from doclane.converters.common.archive import Node
from doclane.converters.common.collector import collector_paused
from doclane.converters.common.ooxml.markup import W, child
from doclane.converters.common.ooxml.part import Part, open_main_part
from doclane.converters.common.unseen import UNKNOWN
from doclane.converters.docx.context import DocxContext
from doclane.converters.docx.from_pdf import is_from_pdf, mend
from doclane.converters.docx.furniture import read_furniture
from doclane.converters.docx.grounds import Backdrops, page_colour
from doclane.converters.docx.notes import Comments, Notes
from doclane.converters.docx.numbering import DocxNumbering
from doclane.converters.docx.shared import SharedProperties
from doclane.converters.docx.story import Story
from doclane.converters.docx.styles import DocxStyles
from doclane.document import Document
from doclane.errors import DoclaneError


@collector_paused()
def read(file: InputFile, document: Document) -> None:
    shared = SharedProperties()
    with open_main_part(file, document, shared.trim) as main:
        _read_parts(main, shared)
        document.elements.extend(main.conversion.unseen.take(document))


def _read_parts(main: Part, shared: SharedProperties) -> None:
    body = child(main.root, W + "body")
    if body is None:
        if main.root.tag == W + "document":
            return
        raise DoclaneError("corrupt_file", "The main part is not a Word document. Save it again.")
    if is_from_pdf(main.conversion.package):
        mend(body, shared)
    settings = _root(main, "settings")
    styles = DocxStyles(_root(main, "styles"), shared)
    numbering = DocxNumbering(partial(_root, main, "numbering"), styles, main.conversion)
    notes, comments = Notes(main, settings), Comments(main)
    paper = UNKNOWN if styles.shades_all else page_colour(main.root)
    context = DocxContext(main, shared, styles, numbering, notes, comments, Backdrops(main), paper)
    story = Story(context, main, body)
    blocks = story.read_body()
    blocks.extend(context.notes.read(story.read_aside))
    blocks.extend(context.comments.read_due(story.read_aside))
    sections = [*context.sections, *body.iterchildren(W + "sectPr")]
    elements = main.conversion.document.elements
    elements.extend(read_furniture(main, sections, settings, "header", story.read_aside))
    elements.extend(blocks)
    elements.extend(read_furniture(main, sections, settings, "footer", story.read_aside))


def _root(main: Part, kind: str) -> Node | None:
    part = main.related(kind)
    return part.root if part else None
