"""What is said about a slide: the speaker's notes, and comments."""

from collections.abc import Iterator

from doclane.converters.common.ooxml.markup import A, P, attribute, child, drawing_text
from doclane.converters.common.ooxml.part import Part
from doclane.converters.pptx.layouts import FOOTERS, is_slide_number, placeholder_of
from doclane.converters.pptx.tables import read_table
from doclane.converters.pptx.text import read_text
from doclane.document.elements import Comment, Element


def read_notes(slide: Part) -> Iterator[Element]:
    """They are quoted, which sets them apart from the slide in Markdown."""
    if (part := slide.related("notesSlide")) is None:
        return
    for shape in part.root.iter(P + "sp", A + "tbl"):
        placeholder = placeholder_of(shape)
        is_fallback = next(shape.iterancestors("{*}Fallback"), None) is not None
        if is_fallback or attribute(placeholder, "type") in FOOTERS or is_slide_number(shape):
            continue
        if shape.tag == A + "tbl":
            elements = read_table(shape, part)
        else:
            elements = read_text(child(shape, P + "txBody"), part)
        for element in elements:
            element.metadata["role"] = "speaker_notes"
            element.metadata["quote"] = 1
            yield element


def read_authors(presentation: Part) -> dict[str, str]:
    """Names by id, for classic comments and for threaded ones."""
    parts = filter(None, map(presentation.related, ("commentAuthors", "authors")))
    return {author.get("id", ""): author.get("name", "") for part in parts for author in part.root}


def read_comments(slide: Part, authors: dict[str, str]) -> Iterator[Element]:
    for id, link in slide.relationships.items():
        part = slide.follow(id, "list of comments") if link.kind == "comments" else None
        for node in part.root.iter("{*}cm", "{*}reply") if part else ():
            text = node.findtext(P + "text") or drawing_text(child(node, "{*}txBody"))
            if text.strip():
                author = authors.get(node.get("authorId", ""))
                yield Comment(text=text.strip(), metadata={"author": author} if author else {})
