"""What an xlsx sheet holds beside its cells: merges, links, comments, header and footer."""

from doclane.converters.common.archive import Node
from doclane.converters.common.grid.cells import SheetGrid, parse_area
from doclane.converters.common.grid.printed import add_printed
from doclane.converters.common.grid.workbook import add_comment
from doclane.converters.common.ooxml.part import Part
from doclane.converters.xlsx.strings import clean, rich_text


def relationship_id(node: Node) -> str:
    """In the usual namespace or the Strict one."""
    return next((value for name, value in node.items() if name.endswith("}id")), "")


def read_notes(book: Part, sheet: Part, grid: SheetGrid) -> None:
    areas = (parse_area(node.get("ref", "")) for node in sheet.root.iter("{*}mergeCell"))
    grid.merges += filter(None, areas)
    _read_links(sheet, grid)
    _read_comments(book, sheet, grid)
    printed = (sheet.root.findtext(f"{{*}}headerFooter/{{*}}odd{t}") for t in ("Header", "Footer"))
    add_printed(grid, *(clean(text or "") for text in printed))


def _read_links(sheet: Part, grid: SheetGrid) -> None:
    for link in sheet.root.iter("{*}hyperlink"):
        url, area = sheet.url(relationship_id(link)), parse_area(link.get("ref", ""))
        if url and area and not url.startswith("#"):  # not a jump within the workbook
            fragment = link.get("location")
            grid.link(area, f"{url}#{fragment}" if fragment else url)


def _read_comments(book: Part, sheet: Part, grid: SheetGrid) -> None:
    """Each thread has a note for older programs too, which would repeat it."""
    threaded = set()
    if threads := sheet.related("threadedComment"):
        listing = book.related("person")
        people = {p.get("id"): p.get("displayName", "") for p in (listing.root if listing else ())}
        for node in threads.root.iter("{*}threadedComment"):
            threaded.add(node.get("ref"))
            _add(grid, node, node.findtext("{*}text") or "", people.get(node.get("personId"), ""))
    if notes := sheet.related("comments"):
        authors = {str(i): node.text or "" for i, node in enumerate(notes.root.iter("{*}author"))}
        for node in notes.root.iter("{*}comment"):
            if node.get("ref") not in threaded:
                text = "".join(map(rich_text, node.iterchildren("{*}text")))
                _add(grid, node, text, authors.get(node.get("authorId", ""), ""))


def _add(grid: SheetGrid, comment: Node, text: str, author: str) -> None:
    if area := parse_area(comment.get("ref", "")):
        add_comment(grid, area.top, area.left, clean(text), author)
