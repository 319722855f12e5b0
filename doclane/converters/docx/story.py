"""Read a story: the flow of blocks in the body, a note, a text box, a header or a footer."""

from functools import cached_property

from doclane.converters.common.archive import Node
from doclane.converters.common.flow.fitting import without_outline
from doclane.converters.common.flow.set_apart import Face, with_headings
from doclane.converters.common.limits import check_nesting
from doclane.converters.common.ooxml.embedded import read_embedded
from doclane.converters.common.ooxml.graphics import read_equations
from doclane.converters.common.ooxml.markup import M, R, W
from doclane.converters.common.ooxml.part import Part
from doclane.converters.common.unseen import UNKNOWN
from doclane.converters.docx.context import DocxContext
from doclane.converters.docx.formats import NO_FORMAT, ParagraphFormat
from doclane.converters.docx.line import ParagraphContent, Stretch
from doclane.converters.docx.lists import OpenLists
from doclane.converters.docx.markup import unwrapped
from doclane.converters.docx.notes import COMMENT_MARKS
from doclane.converters.docx.numbering import Label
from doclane.converters.docx.paragraphs import heading_level, join_code, paragraph_element
from doclane.converters.docx.runs import RunReader
from doclane.converters.docx.setting import ParagraphSettings
from doclane.converters.docx.styles import DocxStyle
from doclane.converters.docx.tables import read_table
from doclane.document.elements import Element, ListItem
from doclane.outline.flow import Setting

PARAGRAPH, TABLE = W + "p", W + "tbl"
BLOCKS_PER_REPORT = 2000


class Story:
    """Reads the blocks of the body, a note, a text box, a header or a footer."""

    def __init__(self, context: DocxContext, part: Part, root: Node) -> None:
        self._context = context
        self._part = part
        self._root = root
        self._has_code = False
        self._sources: dict[int, tuple[Element, Node, ParagraphFormat, DocxStyle]] = {}  # by id
        self._runs = RunReader(context, part, root, self._read_text_box)

    def read(self) -> list[Element]:
        return self._read_blocks(self._root)

    def read_body(self) -> list[Element]:
        settings = ParagraphSettings(self._context.shared, self._context.styles)

        def setting_of(element: Element) -> Setting:
            source = self._sources.get(id(element))
            return settings.of(*source[1:]) if source else Setting()

        def face_of(element: Element) -> Face:
            source = self._sources.get(id(element))
            return settings.face_of(source[1], source[3]) if source else Face()

        elements = with_headings(self.read(), setting_of, face_of)
        self._sources.clear()  # now, rather than by the collector of cycles
        return elements

    def _read_blocks(self, container: Node) -> list[Element]:
        blocks: list[Element] = []
        lists = OpenLists()
        line = None  # of a paragraph that the next one carries on
        is_body = not self._context.nesting
        comments = self._context.comments
        for number, (tag, node) in enumerate(unwrapped(container), 1):
            if tag == PARAGRAPH:
                line = self._read_paragraph(node, line, lists, blocks)
            elif len(node) or tag == W + "altChunk":
                if others := self._read_other(node):
                    self._end_line(line, lists, blocks)
                    line = None
                    lists.items.clear()
                    blocks.extend(others)
            elif tag in COMMENT_MARKS:
                comments.mark(node)
            if is_body and (comments.due or number % BLOCKS_PER_REPORT == 0):
                self._follow_block(number, lists, blocks)
        self._end_line(line, lists, blocks)
        return join_code(blocks) if self._has_code else blocks

    def _follow_block(self, number: int, lists: OpenLists, blocks: list[Element]) -> None:
        """Comments stand after the paragraph or the table that they are about."""
        if self._context.comments.due:
            comments = self._context.comments.read_due(self.read_aside)
            blocks.extend(_inside(list(comments), len(lists.items)))
        if number % BLOCKS_PER_REPORT == 0:
            total = max(self._size, number)
            self._part.conversion.file.progress.report("blocks", number, total)

    @cached_property
    def _size(self) -> int:
        return len(self._root)

    def _read_other(self, node: Node) -> list[Element]:
        tag = node.tag
        if tag == TABLE:
            return read_table(node, self._context, self._read_nested)
        if tag == W + "altChunk":
            return read_embedded(self._part, node.get(R + "id"))
        if tag in (M + "oMathPara", M + "oMath"):
            return read_equations(node)
        return []

    def _read_nested(self, container: Node) -> list[Element]:
        self._context.nesting += 1
        check_nesting(self._context.nesting)
        blocks = self._read_blocks(container)
        self._context.nesting -= 1
        return blocks

    def _read_text_box(self, content: Node) -> list[Element]:
        outside, self._context.ground = self._context.ground, UNKNOWN
        blocks = Story(self._context, self._part, content)._read_nested(content)
        self._context.ground = outside
        return blocks

    def read_aside(self, part: Part, root: Node) -> list[Element]:
        """Another story, whose headings are no part of the outline."""
        return without_outline(Story(self._context, part, root)._read_nested(root))

    def _read_paragraph(
        self, node: Node, line: ParagraphContent | None, lists: OpenLists, blocks: list[Element]
    ) -> ParagraphContent | None:
        """Returns the line if the paragraph has no end of its own."""
        format = self._context.styles.paragraph_format(node)
        style = self._context.styles.get(format.style)
        if line is None and not len(node) and self._is_idle(format, style):
            return None
        line = line or ParagraphContent()
        self._runs.read(node, format, style, line)
        if format.section is not None:
            self._context.sections.append(format.section)
        if format.mark_removed or format.is_drop_cap:
            return line
        count = len(blocks)
        self._add_line(line, format, style, lists, blocks)
        if not self._context.nesting:
            for element in blocks[count:]:
                self._sources[id(element)] = element, node, format, style
        return None

    def _is_idle(self, format: ParagraphFormat, style: DocxStyle) -> bool:
        """Whether an empty paragraph, as authors type for space, changes nothing."""
        counts = format.list_id or style.list_id or style.kind == "code"
        return not counts and format.section is None and not self._runs.is_in_range()

    def _end_line(
        self, line: ParagraphContent | None, lists: OpenLists, blocks: list[Element]
    ) -> None:
        if line is not None:
            self._add_line(line, NO_FORMAT, DocxStyle(), lists, blocks)

    def _add_line(
        self,
        line: ParagraphContent,
        format: ParagraphFormat,
        style: DocxStyle,
        lists: OpenLists,
        blocks: list[Element],
    ) -> None:
        pieces = line.finish()
        label = self._label(format, style, pieces) if format.list_id or style.list_id else None
        level = heading_level(format, style)
        kind = style.kind or ("caption" if line.is_caption and not level else "")
        if lists.items and pieces and (level or not label):
            lists.continue_at(0 if level else _indent(format, style))
        if kind == "code" and not label:
            pieces = self._as_code(pieces, line.indent)
        for piece in pieces:
            if isinstance(piece, list):
                blocks.extend(_inside(piece, len(lists.items)))
                continue
            element = paragraph_element(*piece, kind, level, label, lists)
            if lists.items and not isinstance(element, ListItem):
                element.metadata["indent"] = len(lists.items)
            blocks.append(element)
            label = None

    def _as_code(
        self, pieces: list[Stretch | list[Element]], indent: str
    ) -> list[Stretch | list[Element]]:
        if not all(map(_is_text, pieces)):
            return pieces
        self._has_code = True
        return [(indent + "".join(p[0] for p in pieces if isinstance(p, tuple)), [])]

    def _label(
        self, format: ParagraphFormat, style: DocxStyle, pieces: list[Stretch | list[Element]]
    ) -> Label | None:
        """Empty and hidden paragraphs take their numbers, but a bare section break does not."""
        if not pieces and format.section is not None:
            return None
        label = self._context.numbering.next_label(format, style)
        if _shows_label_alone(label, format, pieces):
            pieces.insert(0, ("", []))
        return label


def _shows_label_alone(
    label: Label | None, format: ParagraphFormat, pieces: list[Stretch | list[Element]]
) -> bool:
    """A label shows even without text, as in a column of row numbers."""
    return bool(label and label.text) and not format.mark_hidden and not any(map(_is_text, pieces))


def _indent(format: ParagraphFormat, style: DocxStyle) -> int:
    return (style.indent if format.indent is None else format.indent) or 0


def _inside(blocks: list[Element], open_items: int) -> list[Element]:
    for block in blocks if open_items else ():
        block.metadata["indent"] = open_items
    return blocks


def _is_text(piece: Stretch | list[Element]) -> bool:
    return isinstance(piece, tuple)
