"""The paragraphs of a shape or a table cell, with their bullets and numbers."""

import re
from collections.abc import Sequence

from doclane.converters.common.archive import Node
from doclane.converters.common.flow.fitting import with_marks
from doclane.converters.common.numerals import numeral
from doclane.converters.common.ooxml.graphics import read_equations
from doclane.converters.common.ooxml.markup import (
    ALTERNATE_CONTENT,
    EMU_PER_POINT,
    ON,
    A,
    R,
    attribute,
    child,
    chosen_branch,
    integer,
)
from doclane.converters.common.ooxml.part import Part
from doclane.converters.common.symbols import (
    PRIVATE,
    SYMBOL_FONTS,
    from_private_codes,
    from_symbol_font,
)
from doclane.document.elements import Element, Formula, ListItem, Paragraph
from doclane.document.metadata import ListItemMetadata, Mark, MarkStyle
from doclane.document.richtext import RichText

ListStyle = dict[int, Node]
"""By level, the a:buNone, a:buChar, a:buBlip or a:buAutoNum of the levels that have one."""

LEAST_INDENT = 10 * EMU_PER_POINT
_BULLETS = tuple(A + name for name in ("buNone", "buChar", "buBlip", "buAutoNum"))
_LEVELS = {f"{A}lvl{level + 1}pPr": level for level in range(9)}
_RUN, _FIELD, _BREAK, _TEXT = A + "r", A + "fld", A + "br", A + "t"
_RUN_PROPERTIES, _PARAGRAPH_PROPERTIES = A + "rPr", A + "pPr"
_ESCAPED_CONTROL = re.compile(r"_x00([01][0-9A-F])_")  # XML cannot hold these characters
# A scheme's name is that of its numerals, then that of its punctuation.
_NUMERALS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "circleNum": "decimalEnclosedCircle",
    "arabicDb": "decimalFullWidth",
    "ea1": "chineseCounting",
}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "DbPeriod": "{}．", "Period": "{}."}


def list_style(node: Node | None) -> ListStyle:
    bullets = {}
    for level in () if node is None else node:
        if level.tag in _LEVELS and (bullet := _own_bullet(level)) is not None:
            bullets[_LEVELS[level.tag]] = bullet
    return bullets


def read_text(
    body: Node | None, part: Part, inherited: Sequence[ListStyle] = (), link: str | None = None
) -> list[Element]:
    """`link` is where a click on the whole shape leads."""
    if body is None:
        return []
    styles = (list_style(child(body, A + "lstStyle")), *inherited)
    counts: dict[int, tuple[str, int, int]] = {}  # by level: the scheme, its start and its number
    elements: list[Element] = []
    items: list[tuple[ListItem, Node | None]] = []
    for paragraph in body.iterchildren(A + "p"):
        rich = RichText()
        _add_runs(paragraph, rich, part, link)
        text, marks = rich.finish()
        if not text:  # it shows no bullet and takes no number
            continue
        properties = child(paragraph, _PARAGRAPH_PROPERTIES)
        level, bullet = 0, None
        if properties is not None:
            level, bullet = min(max(integer(properties.get("lvl")), 0), 8), _own_bullet(properties)
        if bullet is None:
            bullet = next((style[level] for style in styles if level in style), None)
        elements.append(_element(text, marks, level, bullet, _label(bullet, level, counts)))
        if isinstance(item := elements[-1], ListItem):
            items.append((item, properties))
    if len(items) > 1 and not any(item.metadata["depth"] for item, _ in items):
        _nest_by_indent(items)
    return elements


def _nest_by_indent(items: list[tuple[ListItem, Node | None]]) -> None:
    """Authors who drag the ruler indent an item without giving it a level."""
    bullets: list[int] = []  # where those of the open items stand
    for item, properties in items:
        margin, hanging = (attribute(properties, name) for name in ("marL", "indent"))
        left = integer(margin) + integer(hanging) if margin and hanging else 0
        while bullets and left < bullets[-1] + LEAST_INDENT:
            bullets.pop()
        item.metadata["depth"] = len(bullets)
        bullets.append(left)


def _own_bullet(properties: Node) -> Node | None:
    return next((node for node in properties if node.tag in _BULLETS), None)


def _element(text: str, marks: list[Mark], level: int, bullet: Node | None, label: str) -> Element:
    if bullet is not None and bullet.tag != A + "buNone":
        metadata = ListItemMetadata(depth=level)
        if label:
            metadata["label"] = label
        if marks:
            metadata["marks"] = marks
        return ListItem(text=text, metadata=metadata)
    if marks == [{"start": 0, "end": len(text), "style": "math"}]:
        return Formula(text=text, metadata={"latex": True})
    return Paragraph(text=text, metadata=with_marks(marks))


def _label(bullet: Node | None, level: int, counts: dict[int, tuple[str, int, int]]) -> str:
    """Counting goes on until a paragraph of this level or above is not numbered alike."""
    before = counts.get(level)
    for ended in [other for other in counts if other >= level]:
        del counts[ended]
    if bullet is None or bullet.tag != A + "buAutoNum":
        return ""
    scheme, start = bullet.get("type", "arabicPeriod"), integer(bullet.get("startAt"), 1)
    number = before[2] + 1 if before and before[:2] == (scheme, start) else start
    counts[level] = scheme, start, number
    format = next((v for name, v in _NUMERALS.items() if scheme.startswith(name)), "decimal")
    pattern = next((v for name, v in _PUNCTUATION.items() if scheme.endswith(name)), "{}")
    return pattern.format(numeral(number, format))


def _add_runs(parent: Node, rich: RichText, part: Part, link: str | None) -> None:
    for node in parent:
        tag = node.tag
        if tag in (_RUN, _FIELD):
            _add_run(node, rich, part, link)
        elif tag == _BREAK:
            rich.add("\n")
        elif tag == ALTERNATE_CONTENT:
            _add_runs(chosen_branch(node), rich, part, link)
        elif str(tag).endswith("}m"):
            rich.add(" ".join(formula.text for formula in read_equations(node)), ("math",))


def _add_run(run: Node, rich: RichText, part: Part, link: str | None) -> None:
    text, properties = "", None
    for node in run:
        if node.tag == _TEXT:
            text = node.text or ""
        elif node.tag == _RUN_PROPERTIES:
            properties = node
    if "_x00" in text:
        text = _ESCAPED_CONTROL.sub(lambda found: "\n" * (found[1] in ("0A", "0B")), text)
    if properties is None:
        rich.add(text, (), link)
        return
    if len(properties):
        link = part.url(attribute(child(properties, A + "hlinkClick"), R + "id")) or link
        if (face := attribute(child(properties, A + "latin"), "typeface")) in SYMBOL_FONTS:
            text = from_symbol_font(text, face, part.conversion)
        elif PRIVATE.search(text):
            font = attribute(child(properties, A + "sym"), "typeface")
            text = from_private_codes(text, font, part.conversion)
    rich.add(text, _styles(properties), link)


def _styles(properties: Node) -> list[MarkStyle]:
    styles: list[MarkStyle] = []
    for name, setting in properties.items():
        if name in ("b", "i") and setting in ON:
            styles.append("bold" if name == "b" else "italic")
        elif name == "u" and setting != "none":
            styles.append("underline")
        elif name == "strike" and setting != "noStrike":
            styles.append("strike")
        elif name == "baseline" and (shift := integer(setting.rstrip("%"))):
            styles.append("sup" if shift > 0 else "sub")
    return styles
