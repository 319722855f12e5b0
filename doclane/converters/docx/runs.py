"""Read what is inside a paragraph."""

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.controls import read_control
from doclane.converters.common.ooxml.embedded import read_embedded
from doclane.converters.common.ooxml.graphics import read_equations
from doclane.converters.common.ooxml.markup import (
    ALTERNATE_CONTENT,
    ON,
    M,
    R,
    W,
    child,
    chosen_branch,
)
from doclane.converters.common.ooxml.part import Part
from doclane.converters.common.symbols import from_symbol_font
from doclane.converters.common.unseen import gap_for, is_lost_in
from doclane.converters.docx.context import DocxContext, ReadBlocks
from doclane.converters.docx.drawings import read_drawing
from doclane.converters.docx.fields import Field, Fields, drawn_text, symbol, with_anchor
from doclane.converters.docx.formats import ParagraphFormat, RunFormat, run_settings
from doclane.converters.docx.line import ParagraphContent
from doclane.converters.docx.markup import REMOVED, WRAPPERS
from doclane.converters.docx.notes import COMMENT_MARKS
from doclane.converters.docx.shared import NUMBER
from doclane.converters.docx.styles import DocxStyle

RUN, TEXT, RUN_PROPERTIES = W + "r", W + "t", W + "rPr"
_CHARACTERS = {
    W + "tab": "\t",
    W + "ptab": "\t",
    W + "br": "\n",
    W + "cr": "\n",
    W + "noBreakHyphen": "-",
}
_DRAWINGS = frozenset({W + "drawing", W + "pict", W + "object"})
_NOTES = {W + "footnoteReference": "footnote", W + "endnoteReference": "endnote"}
_FIELD_CODE, _FIELD_MARK = W + "instrText", W + "fldChar"
_WITHOUT_TEXT = frozenset(W + name for name in ("pPr", "bookmarkStart", "bookmarkEnd", "proofErr"))


class RunReader:
    """Serves one story, since a field may begin in one paragraph and end in another."""

    def __init__(
        self, context: DocxContext, part: Part, root: Node, read_blocks: ReadBlocks
    ) -> None:
        self._context = context
        self._part = part
        self._read_blocks = read_blocks
        self._fields = Fields(root)
        self._style = DocxStyle()
        self._line = ParagraphContent()
        self._paragraph, self._ground = root, context.ground

    def read(
        self, paragraph: Node, format: ParagraphFormat, style: DocxStyle, line: ParagraphContent
    ) -> None:
        self._paragraph, self._style, self._line = paragraph, style, line
        ground = format.ground if format.states_ground or format.ground else style.ground
        self._ground = self._context.ground if ground is None else ground
        self._read_children(paragraph, None)
        if self._fields.open:
            self._fields.end_paragraph()
        if self._context.comments.open:
            self._context.comments.add_text("\n")

    def is_in_range(self) -> bool:
        """Whether a field or a comment's text goes on from the last paragraph."""
        return bool(self._fields.open or self._context.comments.open)

    def _read_children(self, parent: Node, link: str | None) -> None:
        for node in parent:
            tag = node.tag
            if tag == RUN:
                self._read_run(node, link)
            elif tag in _WITHOUT_TEXT:
                pass
            elif tag in WRAPPERS:
                self._read_children(node, link)
            else:
                self._read_other_child(node, link)

    def _read_other_child(self, node: Node, link: str | None) -> None:
        tag = node.tag
        if tag == W + "hyperlink":
            url = with_anchor(self._part.url(node.get(R + "id")), node.get(W + "anchor"))
            self._read_children(node, url or link)
        elif tag == W + "fldSimple":
            self._fields.begin(Field(code=node.get(W + "instr", "")))
            self._fields.separate()
            self._read_children(node, link)
            self._end_field(RunFormat(), link)
        elif tag == M + "oMath":
            self._line.add_math("".join(formula.text for formula in read_equations(node)))
        elif tag == M + "oMathPara":
            self._line.add_blocks(read_equations(node))
        elif tag in COMMENT_MARKS:
            self._context.comments.mark(node)
        elif tag == ALTERNATE_CONTENT:
            self._read_children(chosen_branch(node), link)
        elif tag == W + "subDoc":
            message = "A subdocument is only linked, not stored in the file. It was not fetched."
            self._part.conversion.warn("linked_content", message)
        elif tag == W + "altChunk":
            self._line.add_blocks(read_embedded(self._part, node.get(R + "id")))
        elif len(node) and tag not in REMOVED:  # template engines nest what they should not
            if tag == W + "p":
                self._line.add("\n")
            self._read_children(node, link)

    def _read_run(self, run: Node, link: str | None, format: RunFormat | None = None) -> None:
        if (number := run.get(NUMBER)) or format is None:
            format = self._style.run_formats.get(number)
            format = format or self._context.styles.shared_run_format(self._style, number)
        for node in run:
            tag = node.tag
            if tag == TEXT:
                text = node.text or ""
                if "\n" in text:  # Word shows a space; only w:br breaks a line
                    text = text.replace("\r", "").replace("\n", " ")
                self._add_text(text, format, link)
            elif tag == RUN_PROPERTIES:
                format = self._context.styles.run_format(self._style, run_settings(node))
            elif tag in _CHARACTERS:
                self._add_text(_CHARACTERS[tag], format, link)
            elif tag == _FIELD_CODE:
                self._fields.add_code(node.text or "")
            elif tag == _FIELD_MARK:
                self._read_field_mark(node, format, link)
            elif not format.hidden and not self._fields.in_code:
                if tag in _NOTES and self._refer_to_note(node, _NOTES[tag]):
                    return
                self._read_object(node, format, link)

    def _add_text(self, text: str, format: RunFormat, link: str | None) -> None:
        styles, hidden, symbol_font, may_be_unseen, _, _, _ = format
        fields = self._fields
        if fields.open:
            if fields.in_code:
                fields.add_code(text)
                return
            fields.open[-1].has_result = True
            link = link or fields.link
        if hidden:
            return
        if symbol_font:
            text = from_symbol_font(text, symbol_font, self._part.conversion)
        if may_be_unseen and self._is_unseen(text, format):
            self._part.conversion.unseen.add(text, self._paragraph)
            text, styles, link = gap_for(text), (), None
        if self._context.comments.open:
            self._context.comments.add_text(text)
        self._line.add(text, styles, link)

    def _is_unseen(self, text: str, format: RunFormat) -> bool:
        ground = self._ground if format.ground is None else format.ground
        if not format.is_tiny and not is_lost_in(format.ink, ground):
            return False
        if not text.strip():
            return self._part.conversion.unseen.goes_on_at(self._paragraph)
        is_covered = format.is_tiny or format.ground is not None
        return is_covered or not self._context.backdrops.may_be_behind(self._paragraph)

    def _read_object(self, node: Node, format: RunFormat, link: str | None) -> None:
        tag = node.tag
        if tag in _DRAWINGS and (shown := self._control(node)):
            self._add_text(shown, format._replace(symbol_font=None), link)
        elif tag in _DRAWINGS:
            self._line.add_drawing(read_drawing(node, self._part, self._read_blocks))
        elif tag == ALTERNATE_CONTENT:
            self._read_run(chosen_branch(node), link, format)
        elif tag == RUN:  # some exporters nest them
            self._read_run(node, link, format)
        elif tag == W + "sym":
            self._add_text(self._symbol(node), format._replace(symbol_font=None), link)
        elif tag == W + "ruby":
            if (base := child(node, W + "rubyBase")) is not None:
                self._line.begin_ruby()
                self._read_children(base, link)
            reading = (text.text or "" for text in node.iterfind(f"{W}rt/{RUN}/{TEXT}"))
            self._line.end_ruby("".join(reading))
        elif tag in COMMENT_MARKS:
            self._context.comments.mark(node)
        elif tag == W + "contentPart":
            self._part.conversion.warn("embedded_object", "Handwriting in ink was not read.")

    def _control(self, drawing: Node) -> str:
        control = child(drawing, W + "control")
        return "" if control is None else read_control(self._part, control.get(R + "id"))

    def _symbol(self, node: Node) -> str:
        try:
            code = int(node.get(W + "char", ""), 16)
        except ValueError:
            return ""
        return symbol(code, node.get(W + "font", ""), self._part)

    def _refer_to_note(self, reference: Node, kind: str) -> bool:
        """Whether the rest of the run is the note's own mark, which its label now stands for."""
        mark = ""
        if reference.get(W + "customMarkFollows") in ON:
            pieces = reference.itersiblings(TEXT, W + "sym")
            mark = "".join(piece.text or self._symbol(piece) for piece in pieces).strip()
        self._line.add_note(self._context.notes.refer(kind, reference.get(W + "id", ""), mark))
        return bool(mark)

    def _read_field_mark(self, mark: Node, format: RunFormat, link: str | None) -> None:
        kind = mark.get(W + "fldCharType")
        if kind == "begin":
            self._fields.begin(Field(child(mark, W + "ffData")))
        elif kind == "separate":
            self._fields.separate()
        elif kind == "end":
            self._end_field(format, link)

    def _end_field(self, format: RunFormat, link: str | None) -> None:
        field = self._fields.end()
        if field is None or format.hidden or self._fields.in_code:
            return
        if field.name == "SEQ":
            self._line.note_sequence_number()
        if field.has_result:
            return
        if field.name == "EQ":
            self._draw_equation_field(field, format, link)
        else:
            self._add_text(drawn_text(field, self._part), format._replace(symbol_font=None), link)

    def _draw_equation_field(self, field: Field, format: RunFormat, link: str | None) -> None:
        from doclane.converters.common.word.equation_field import circled_text, field_latex, ruby_of

        if ruby := ruby_of(field.code):
            self._line.begin_ruby()
            self._add_text(ruby[0], format, link)
            self._line.end_ruby(ruby[1])
        elif circled := circled_text(field.code):
            self._add_text(circled, format, link)
        else:
            self._line.add_math(field_latex(field.code))
