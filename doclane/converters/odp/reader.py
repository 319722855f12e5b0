"""Read an odp package."""

from doclane.converters.base import InputFile
from doclane.converters.common.archive import Archive, Node
from doclane.converters.common.libreoffice import read_with_fallback
from doclane.converters.common.odf.content import Content, open_content
from doclane.converters.common.odf.names import (
    DRAW,
    FO,
    OFFICE,
    PRESENTATION,
    STYLE,
    TEXT,
    points,
)
from doclane.converters.common.odf.styles import OdfStyles
from doclane.converters.common.slides.deck import (
    SlideShape,
    add_slide,
    as_footer,
    hide_repeated_footers,
    warn_of_hidden_slide,
)
from doclane.converters.odp.shapes import box_of, shapes_of
from doclane.converters.odp.unseen import Sight
from doclane.document import Document, Page
from doclane.document.elements import PageFooter

_PAGE_FURNITURE = ("header", "footer", "date-time", "page-number")


def read(file: InputFile, document: Document) -> None:
    read_with_fallback(_read_file, file, document)


def _read_file(file: InputFile, document: Document) -> None:
    with Archive(file.path) as archive:
        _read_slides(file, document, *open_content(archive, document, file))


def _read_slides(
    file: InputFile, document: Document, content: Content, root: Node, shared: Node
) -> None:
    slides = root.findall(f"{OFFICE}body/*/{DRAW}page")
    sizes = _master_sizes(shared)
    skipped = root.iterfind(f"{OFFICE}automatic-styles/*/*[@{PRESENTATION}visibility='hidden']/..")
    hidden_styles = {style.get(STYLE + "name") for style in skipped}
    sight = Sight(shared, content.styles)
    for number in file.options.page_numbers(len(slides)):
        slide = slides[number - 1]
        if slide.get(DRAW + "style-name", "") in hidden_styles:
            warn_of_hidden_slide(document, number)
        unseen = sight.take_unseen(slide)
        shapes = []
        for node in shapes_of(slide):
            kind = node.get(PRESENTATION + "class")
            elements = content.read([node])
            if kind in _PAGE_FURNITURE:
                elements = as_footer(elements, is_number=kind == "page-number")
            shapes.append(
                SlideShape(elements, box_of(node), kind == "title", _sizes(node, content.styles))
            )
        if footer := _declared_footer(slide, root):
            shapes.append(SlideShape([PageFooter(text=footer)], None))
        notes = slide.iterfind(f"{PRESENTATION}notes/{DRAW}*")
        spoken = [node for node in notes if node.get(PRESENTATION + "class") not in _PAGE_FURNITURE]
        width, height = sizes.get(slide.get(DRAW + "master-page-name"), (None, None))
        page = Page(number, width, height, "pt" if width else None)
        add_slide(document, page, shapes, content.read(spoken))
        document.elements += unseen.take(document, number)
    hide_repeated_footers(document.elements)


def _declared_footer(slide: Node, root: Node) -> str:
    """A slide may only name a text, which its master then shows."""
    name = slide.get(PRESENTATION + "use-footer-name")
    if name is None:
        return ""
    off = root.iterfind(f"{OFFICE}automatic-styles/*/*[@{PRESENTATION}display-footer='false']/..")
    if any(style.get(STYLE + "name") == slide.get(DRAW + "style-name") for style in off):
        return ""
    declared = root.iterfind(f"{OFFICE}body/*/{PRESENTATION}footer-decl")
    return "".join(d.text or "" for d in declared if d.get(PRESENTATION + "name") == name).strip()


def _sizes(shape: Node, styles: OdfStyles) -> list[float]:
    spans = shape.iter(TEXT + "span")
    return [styles.get("text", span.get(TEXT + "style-name", "")).size for span in spans]


def _master_sizes(shared: Node) -> dict[str | None, tuple[float, float]]:
    layouts = {}
    for layout in shared.iter(STYLE + "page-layout"):
        for page in layout.iterfind(STYLE + "page-layout-properties"):
            width, height = (
                points(page.get(FO + "page-width")),
                points(page.get(FO + "page-height")),
            )
            if width and height:
                layouts[layout.get(STYLE + "name")] = round(width, 1), round(height, 1)
    return {
        master.get(STYLE + "name"): size
        for master in shared.iter(STYLE + "master-page")
        if (size := layouts.get(master.get(STYLE + "page-layout-name")))
    }
