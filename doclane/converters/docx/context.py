"""What the stories of one document share: its body, notes, text boxes, headers and footers."""

from collections.abc import Callable
from dataclasses import dataclass, field

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.part import Part
from doclane.converters.common.unseen import Colour
from doclane.converters.docx.grounds import Backdrops
from doclane.converters.docx.notes import Comments, Notes
from doclane.converters.docx.numbering import DocxNumbering
from doclane.converters.docx.shared import SharedProperties
from doclane.converters.docx.styles import DocxStyles
from doclane.document.elements import Element

ReadBlocks = Callable[[Node], list[Element]]


@dataclass(slots=True)
class DocxContext:
    """The styles, numbering, notes and comments that all stories of a docx share."""

    main: Part
    shared: SharedProperties
    styles: DocxStyles
    numbering: DocxNumbering
    notes: Notes
    comments: Comments
    backdrops: Backdrops
    ground: Colour  # of the page, or of the cell that is being read
    sections: list[Node] = field(default_factory=list)  # the w:sectPr that paragraphs hold
    nesting: int = 0  # how many tables and text boxes are open
