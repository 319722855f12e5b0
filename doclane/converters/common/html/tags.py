"""What HTML tags and inline styles mean for the text."""

import re
from functools import lru_cache
from typing import NamedTuple

from doclane.converters.common.archive import Node
from doclane.converters.common.flow.clauses import is_label
from doclane.document.metadata import MarkStyle

NOTE = "data-doclane-note"  # our own mark on a footnote and on the links to it: its label
PARAGRAPHS = "data-doclane-paragraphs"  # on a node whose text is many, between blank lines
MAX_COLUMN_SPAN = 1000  # as in the HTML standard
MAX_ROW_SPAN = 65534
PAGE_CELL_CHARACTERS = 1000  # a cell with headings and this much text is a column of the page


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


UNSEEN = words(
    "script style template title noframes noembed iframe rp datalist xml desc metadata defs"
    " video audio"
)
TABLE_ROLES = words("table grid treegrid")
HEADINGS = {f"h{level}": level for level in range(1, 7)}
LISTS = words("ul ol menu dir")
BLOCKS = {*HEADINGS, *LISTS} | words(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset"
    " figcaption figure footer form header hgroup hr legend li main nav p pre section summary"
    " table td textarea th tr xmp noscript"
)
SET_APART = words("button label text")  # in boxes of their own, with no space typed between
MARKS: dict[str, MarkStyle] = {
    "b": "bold", "strong": "bold", "dt": "bold", "i": "italic", "em": "italic", "cite": "italic",
    "var": "italic", "dfn": "italic", "s": "strike", "strike": "strike", "del": "strike",
    "code": "code", "kbd": "code", "samp": "code", "tt": "code", "sup": "sup", "sub": "sub",
    "u": "underline", "ins": "underline",
}  # fmt: skip
_STYLE_MARKS: dict[MarkStyle, tuple[str, str]] = {  # what turns each on, and off
    "bold": (r"font-weight:(bold|[6-9]00)", r"font-weight:(normal|[1-5]00)"),
    "italic": (r"font-style:(italic|oblique)", r"font-style:normal"),
    "strike": (r"text-decoration[\w-]*:[^;]*line-through", r"(?!)"),
    "underline": (r"text-decoration[\w-]*:[^;]*underline", r"(?!)"),
    "sup": (r"vertical-align:super", r"(?!)"),
    "sub": (r"vertical-align:sub", r"(?!)"),
}
_LIST_STYLES = {
    "lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A",
    "lower-roman": "i", "upper-roman": "I", "cjk-ideographic": "一", "chinese-informal": "一",
}  # fmt: skip


class TagStyle(NamedTuple):
    """What a tag and its inline CSS do to the text inside it."""

    hidden: bool
    marks_on: frozenset[MarkStyle]
    marks_off: frozenset[MarkStyle]
    keeps_lines: bool
    is_block: bool
    numbering: str
    word_list_level: int  # Word saves a list as paragraphs that name their level, from 1
    word_list_label: bool


@lru_cache(maxsize=4096)
def parse_style(attribute: str) -> TagStyle:
    css = ";" + "".join(attribute.lower().split())
    level = re.search(r";mso-list:l\d+level(\d)", css)
    return TagStyle(
        hidden=bool(re.search(r";(display:none|visibility:hidden)", css)),
        marks_on=frozenset(m for m, (on, _) in _STYLE_MARKS.items() if re.search(";" + on, css)),
        marks_off=frozenset(m for m, (_, off) in _STYLE_MARKS.items() if re.search(";" + off, css)),
        keeps_lines=";white-space:pre" in css,
        is_block=";display:block" in css,
        numbering=next((first for name, first in _LIST_STYLES.items() if name in css), ""),
        word_list_level=int(level[1]) if level else 0,
        word_list_label=";mso-list:ignore" in css,
    )


def is_hidden(node: Node) -> bool:
    is_marked = node.get("hidden") not in (None, "until-found")
    return is_marked or parse_style(node.get("style", "")).hidden


def integer(value: str | None, default: int) -> int:
    found = re.match(r"\s*(-?[0-9]{1,9})", value) if value else None
    return int(found[1]) if found else default


def spans_of(cell: Node) -> tuple[int, int]:
    rows, columns = integer(cell.get("rowspan"), 1), integer(cell.get("colspan"), 1)
    return min(max(rows or MAX_ROW_SPAN, 1), MAX_ROW_SPAN), min(max(columns, 1), MAX_COLUMN_SPAN)


def text_of(node: Node) -> str:
    return "".join(node.itertext())


def code_language(pre: Node) -> str:
    classes = " ".join(node.get("class", "") for node in (pre, *pre.findall("code")))
    found = re.search(r"\blang(?:uage)?-(\S+)", classes)
    return found[1] if found else ""


def is_header_row(row: Node) -> bool:
    parent = row.getparent()
    if parent is not None and parent.tag == "thead":
        return True
    return len(row) > 0 and all(c.tag == "th" or not (c.text or len(c)) for c in row)


def is_layout(table: Node) -> bool:
    """Whether the table only places things on the page, as in mail and on older sites."""
    if table.get("role") in ("presentation", "none", *TABLE_ROLES):
        return table.get("role") not in TABLE_ROLES
    rows = [*table.iterfind("tr"), *table.iterfind("*/tr")]
    cells = [cell for row in rows for cell in row]
    if any(cell.tag == "th" for cell in cells):
        return False
    if len(cells) == 1:
        return True
    if integer(table.get("border"), 0) or _opens_with_label(cells):
        return False
    holders = [c for c in cells if next(c.iter("table", *HEADINGS), None) is not None]
    filled = (sum(any(map(str.strip, cell.itertext())) for cell in row) for row in rows)
    data_rows = sum(count > 1 for count in filled)
    if holders and data_rows <= 1:
        return True
    if not data_rows:  # one column of text: values, unless it has lines or pictures
        return next(table.iter("br", "img"), None) is not None
    return any(len(text_of(cell)) > PAGE_CELL_CHARACTERS for cell in holders)


def _opens_with_label(cells: list[Node]) -> bool:
    """Such a table is a clause, whose cells are needed to tell its label from its text."""
    texts = (text_of(cell).strip() for cell in cells[:3] if cell.find(".//table") is None)
    return is_label(next(filter(None, texts), ""))
