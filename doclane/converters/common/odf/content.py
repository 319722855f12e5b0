"""ODF's paragraphs, lists, tables and frames, which text and slides share."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

from doclane.converters.base import InputFile
from doclane.converters.common.archive import Archive, Node, local_name, parse_xml
from doclane.converters.common.flow.blocks import Blocks, Role
from doclane.converters.common.flow.fitting import joined
from doclane.converters.common.flow.grid import TableBuilder
from doclane.converters.common.flow.margins import Margins, comment_of
from doclane.converters.common.flow.mathml import mathml_to_latex
from doclane.converters.common.flow.pictures import keep_picture
from doclane.converters.common.flow.set_apart import Face
from doclane.converters.common.limits import CellBudget, check_nesting
from doclane.converters.common.odf.forms import control_texts
from doclane.converters.common.odf.names import (
    CHART,
    DRAW,
    FIELD,
    HREF,
    OFFICE,
    SVG,
    TABLE,
    TEXT,
    XML_ID,
    count,
)
from doclane.converters.common.odf.styles import (
    OdfNumbering,
    OdfStyle,
    OdfStyles,
    is_unmarked,
    styles_of,
)
from doclane.converters.common.ole.pasted import read_pasted
from doclane.converters.common.symbols import (
    PRIVATE,
    SYMBOL_FONTS,
    check_box,
    from_symbol_font,
)
from doclane.document import Document
from doclane.document.elements import Caption, Element, Formula, Image, Paragraph
from doclane.document.metadata import MarkStyle
from doclane.outline.flow import Setting, Settings

DEFAULT_POINTS = 12
MAX_SPACES = 100
MAX_COLUMN_SPAN = 1024
MAX_BLANK_COLUMNS = 63  # in one run; more are the rest of a sheet
_SPACE = re.compile(r"[ \t\r\n]+")
# Deleted text is kept among the tracked changes, and an index's source holds only templates.
_UNSEEN = re.compile(r"tracked-changes|forms|number|hidden-\w+|event-listeners|.*-(source|decls)")


class _OpenList(NamedTuple):
    """The list that is being read, and how deep it is nested."""

    numbering: OdfNumbering
    style_name: str | None
    level: int  # from 1


class Content:
    """Reads ODF paragraphs, lists, tables and frames into elements."""

    def __init__(
        self, archive: Archive, styles: OdfStyles, document: Document, file: InputFile
    ) -> None:
        self.styles = styles
        self.margins = Margins()
        self.settings = Settings()
        self._faces: dict[int, Face] = {}  # by the id of an element that `settings` keeps
        self.controls: dict[str, str] = {}
        self._archive, self._document, self._file = archive, document, file
        self._budget = CellBudget()
        self._outline = OdfNumbering()
        self._by_id: dict[str | None, OdfNumbering] = {}
        self._by_style: dict[str | None, OdfNumbering] = {}

    def read(self, nodes: Iterable[Node], depth: int = 0) -> list[Element]:
        blocks = Blocks()
        for node in nodes:
            self._block(node, blocks, depth + 1)
        blocks.close()
        return blocks.elements

    def _block(self, node: Node, blocks: Blocks, depth: int) -> None:
        check_nesting(depth)
        name = local_name(node)
        if node.tag in (TEXT + "p", TEXT + "h"):
            self._paragraph(node, blocks, depth)
        elif node.tag == TEXT + "list":
            self._list(node, blocks, None, depth)
        elif node.tag == TABLE + "table":
            blocks.anchor(*self._table(node, depth))
        elif node.tag == DRAW + "frame":
            blocks.anchor(*self._frame(node, depth))
        elif shown := self._control(node):
            blocks.anchor(Paragraph(text=shown))
        elif name == "annotation":
            author = node.findtext("{*}creator", "")
            blocks.anchor(comment_of(self.read(node, depth), author))
        elif not _UNSEEN.fullmatch(name) and node.get(TEXT + "display") != "none":
            for child in node:
                self._block(child, blocks, depth + 1)

    def _paragraph(self, node: Node, blocks: Blocks, depth: int, item: Role | None = None) -> None:
        style = self.styles.get("paragraph", node.get(TEXT + "style-name", ""))
        if style.hidden:
            return
        role = style.role
        if node.tag == TEXT + "h" and role.kind != "title":
            role = Role("heading", max(count(node, TEXT + "outline-level"), 1))
            if not item and style.list_style != "" and node.get(TEXT + "is-list-header") != "true":
                label = self._outline.next_label(self.styles.outline, role.level)
                role = role._replace(label=label)
        if item:
            role = role._replace(label=item.label) if role.kind == "heading" else item
        marks = style.marks_on if role.kind in ("paragraph", "list_item") else frozenset()
        self._inline(node, blocks, marks, None, depth)
        if element := blocks.close(role):
            self._note_type(element, node, style)

    def _note_type(self, element: Element, paragraph: Node, style: OdfStyle) -> None:
        size, face = style.size or DEFAULT_POINTS, style.face
        if not paragraph.text and (span := paragraph.find(TEXT + "span")) is not None:
            own = self.styles.get("text", span.get(TEXT + "style-name", ""))
            size, face = own.size or size, own.face.over(face)
        self.settings.add(element, Setting(size, style.centred))
        self._faces[id(element)] = face

    def face_of(self, element: Element) -> Face:
        return self._faces.get(id(element), Face())

    def _inline(
        self, node: Node, blocks: Blocks, marks: frozenset[MarkStyle], link: str | None, depth: int
    ) -> None:
        check_nesting(depth)
        if "underline" in marks and next(node.iterancestors(TEXT + "a"), None) is not None:
            marks -= {"underline"}  # how a link looks, also one within the document
        blocks.write(self._text(node.text, node), marks, link)
        for child in node:
            name = local_name(child)
            if name == "s":
                blocks.write(" " * min(count(child, TEXT + "c"), MAX_SPACES), marks, link)
            elif name in ("tab", "line-break"):
                blocks.write("\t" if name == "tab" else "\n", marks, link)
            elif name == "note":
                body = self.read(child.iterfind(TEXT + "note-body"), depth)
                blocks.refer_to_note(self.margins.add_note(body))
            elif shown := self._control(child):
                blocks.write(shown, (), link)
            elif name == "ruby-text":
                blocks.write(f"({child.text or ''})", marks, link)
            elif name == "annotation" or str(child.tag).startswith(DRAW):
                self._floating(child, blocks, depth)
            elif not _UNSEEN.fullmatch(name):
                style = self.styles.get("text", child.get(TEXT + "style-name", ""))
                target = _target(child) if name == "a" else link
                if not style.hidden:
                    self._inline(
                        child, blocks, (marks | style.marks_on) - style.marks_off, target, depth + 1
                    )
            blocks.write(self._text(child.tail, node), marks, link)

    def _control(self, node: Node) -> str:
        """What a form's control shows, or a check box that came from Word."""
        if node.tag == DRAW + "control":
            return self.controls.get(node.get(DRAW + "control", ""), "")
        if node.tag != FIELD + "fieldmark" or "CHECKBOX" not in node.get(FIELD + "type", ""):
            return ""
        ticked = f"*[@{FIELD}name='Checkbox_Checked'][@{FIELD}value='true']"
        return check_box(node.find(ticked) is not None)

    def _text(self, text: str | None, holder: Node) -> str:
        if not text:
            return ""
        family = "text" if holder.tag == TEXT + "span" else "paragraph"
        font = self.styles.get(family, holder.get(TEXT + "style-name", "")).font
        if font in SYMBOL_FONTS or PRIVATE.search(text):
            text = from_symbol_font(text, font, self._document)
        return _SPACE.sub(" ", text)

    def _floating(self, node: Node, blocks: Blocks, depth: int) -> None:
        elements = self.read([node], depth)
        parent = node.getparent()
        in_sentence = (
            blocks.has_text or (node.tail or "").strip() or (parent is not None and len(parent) > 1)
        )
        if in_sentence and len(elements) == 1 and isinstance(elements[0], Formula):
            blocks.write(elements[0].text, ("math",))
        else:
            blocks.anchor(*elements)

    def _list(self, node: Node, blocks: Blocks, outer: _OpenList | None, depth: int) -> None:
        check_nesting(depth)
        name = node.get(TEXT + "style-name") or (outer.style_name if outer else None)
        numbering = outer.numbering if outer else self._numbering(node, name)
        own = _OpenList(numbering, name, outer.level + 1 if outer else 1)
        for item in node:
            labelled = local_name(item) == "list-header"  # which has no label to give
            for child in item:
                if child.tag == TEXT + "list":
                    self._list(child, blocks, own, depth + 1)
                elif labelled or child.tag not in (TEXT + "p", TEXT + "h"):
                    self._block(child, blocks, depth + 1)
                else:
                    self._paragraph(child, blocks, depth, self._item(item, child, own))
                    labelled = True

    def _numbering(self, node: Node, style_name: str | None) -> OdfNumbering:
        numbering = self._by_id.get(node.get(TEXT + "continue-list", ""))
        if not numbering and node.get(TEXT + "continue-numbering") == "true":
            numbering = self._by_style.get(style_name)
        numbering = numbering or OdfNumbering()
        self._by_id[node.get(XML_ID)] = self._by_style[style_name] = numbering
        return numbering

    def _item(self, item: Node, paragraph: Node, within: _OpenList) -> Role:
        style = self.styles.get("paragraph", paragraph.get(TEXT + "style-name", ""))
        name = item.get(TEXT + "style-override") or within.style_name or style.list_style
        restart = count(item, TEXT + "start-value") if item.get(TEXT + "start-value") else None
        list_style = self.styles.list_style(name)
        label = within.numbering.next_label(list_style, within.level, restart)
        if not label and is_unmarked(list_style, within.level):
            return style.role  # Impress puts plain paragraphs in such lists
        return Role("list_item", within.level - 1, label)

    def _table(self, node: Node, depth: int) -> list[Element]:
        grid = TableBuilder(self._budget)
        for row in _rows(node):
            cells, column = [], 0
            for cell in row:
                repeats = count(cell, TABLE + "number-columns-repeated")
                elements = self.read(cell, depth) if cell.tag == TABLE + "table-cell" else None
                if elements is not None and (elements or repeats <= MAX_BLANK_COLUMNS):
                    self._budget.spend(repeats - 1)
                    cells += [(column + offset, elements, cell) for offset in range(repeats)]
                column += repeats
            is_blank = not any(elements for _, elements, _ in cells)
            copies = 1 if is_blank else count(row, TABLE + "number-rows-repeated")
            self._budget.spend((copies - 1) * len(cells))
            parent = row.getparent()
            for _ in range(copies):
                grid.start_row(parent is not None and local_name(parent) == "table-header-rows")
                for column, elements, cell in cells:
                    rows = max(count(cell, TABLE + "number-rows-spanned"), 1)
                    columns = max(count(cell, TABLE + "number-columns-spanned"), 1)
                    grid.place(column, elements, rows, min(columns, MAX_COLUMN_SPAN))
        # A pasted sheet brings along all the empty cells around its values.
        is_sheet = next(node.iterancestors(OFFICE + "spreadsheet"), None) is not None
        return grid.finish_or_unwrap(keeps_blanks=not is_sheet)

    def _frame(self, frame: Node, depth: int) -> list[Element]:
        """A frame offers one thing in several forms, the best first."""
        alt = " ".join(
            (frame.findtext(SVG + "desc") or frame.findtext(SVG + "title") or "").split()
        )
        for child in frame:
            if child.tag == DRAW + "image":
                return [*self._picture(child.get(HREF, ""), alt), *self.read(child, depth)]
            if child.tag in (DRAW + "text-box", TABLE + "table"):
                return self.read([child], depth)
            if child.tag == DRAW + "object-ole":
                name = _member(child.get(HREF, ""))
                data = self._archive.read(name) if name in self._archive else b""
                if elements := read_pasted(data, "", self._file, self._document):
                    return elements
            elif child.tag == DRAW + "object":
                if elements := self._object(child, depth):
                    return elements
                self._document.warn(
                    "embedded_object", "An embedded object is kept only as a picture."
                )
        return []

    def _object(self, node: Node, depth: int) -> list[Element]:
        """A formula as LaTeX; a chart, sheet or document as what it holds."""
        part = posixpath.join(_member(node.get(HREF, "")), "content.xml")
        if part == "content.xml" or part not in self._archive:
            root = node.find("{*}math")
        else:
            root = parse_xml(self._archive.read(part))
        if root is not None and local_name(root) == "math":
            return [Formula(text=mathml_to_latex(root), metadata={"latex": True})]
        # An object inside an object could lead back to the first.
        for inner in [] if root is None else list(root.iter(DRAW + "object")):
            inner.attrib.pop(HREF, None)
        if root is not None and (chart := root.find(f"{OFFICE}body/*/{CHART}chart")) is not None:
            return self._chart(chart, depth)
        return [] if root is None else self.read(root.iterfind(OFFICE + "body"), depth)

    def _chart(self, chart: Node, depth: int) -> list[Element]:
        """Its title, the values that it stores, and its other texts."""
        for cell in chart.iterfind(f".//{TABLE}table-cell[@{OFFICE}value='NaN']"):
            cell.clear()  # a gap in the data
        tables = self.read(chart.iterfind(TABLE + "table"), depth)
        if not tables:
            return []
        title = joined(self.read(chart.iterfind(CHART + "title"), depth))[0]
        others = (n for n in chart if n.tag not in (CHART + "title", TABLE + "table"))
        elements = [*([Caption(text=title)] if title else []), *tables, *self.read(others, depth)]
        for element in elements:
            element.metadata["role"] = "chart"
        return elements

    def _picture(self, href: str, alt: str) -> list[Element]:
        if _member(href) in self._archive:
            data = self._archive.read(_member(href))
            return [keep_picture(self._document, data, self._file.options.images, alt)]
        if href.startswith(("http:", "https:")):
            return [Image(metadata={"url": href, "alt": alt})]
        self._document.warn("unreadable_part", f"The picture '{href[:80]}' is not in the file.")
        return [Image(metadata={"alt": alt})] if alt else []


def _rows(table: Node) -> Iterable[Node]:
    for child in table:
        if child.tag == TABLE + "table-row":
            yield child
        elif "row" in local_name(child):  # header rows and groups
            yield from _rows(child)


def _member(href: str) -> str:
    return unquote(href).removeprefix("#").removeprefix("./")


def _target(link: Node) -> str | None:
    href = link.get(HREF, "")
    return None if href.startswith("#") else href


def open_content(
    archive: Archive, document: Document, file: InputFile
) -> tuple[Content, Node, Node]:
    """A package's reader, the root of its content, and that of the styles that its parts share."""
    root = parse_xml(archive.read("content.xml"))
    shared = parse_xml(archive.read("styles.xml")) if "styles.xml" in archive else root
    content = Content(archive, styles_of(root, shared), document, file)
    content.controls = control_texts(root)
    return content, root, shared
