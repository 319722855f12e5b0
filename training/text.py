"""A labelled page's text, as it reaches the decisions about lines and paragraphs."""

from doclane.pages.drawn_bullets import with_drawn_bullets
from doclane.pages.gutters import split_at_gutters
from doclane.pages.lines import Line, build_lines
from doclane.pages.rules import mend_rules
from doclane.pages.stacks import close_justified
from doclane.pages.tables.ruled import take_ruled_tables
from training.labels import LabelledDocument, LabelledPage

# Their authors broke lines by hand within one paragraph, or LibreOffice numbers their lines.
MISLEADING = {"pdf-wild/zh-standard-003", "pdf-wild/zh-thesis-003", "office-wild/zh-guideline-018"}


def teaches_paragraphs(document: LabelledDocument) -> bool:
    is_form = "-form-" in document.name  # its tags follow its fields
    is_misleading = f"{document.source}/{document.name}" in MISLEADING
    return "paragraphs" in document.trusted and not (is_form or is_misleading)


def running_text(page: LabelledPage) -> tuple[list[list[Line]], list[list[Line]]]:
    """The lines of each pane outside tables, and those of each cell of the ruled tables."""
    content = page.content
    tables, lines = take_ruled_tables(build_lines(content.runs), mend_rules(content.rules), [])
    lines = with_drawn_bullets(close_justified(lines), [*content.shapes, *content.fills])
    lines = [x for x in lines if not ((label := page.label(x.box)) and label.table)]
    panes = split_at_gutters(lines, content.ordered)
    return panes, [cell.lines for table in tables for cell in table.cells]
