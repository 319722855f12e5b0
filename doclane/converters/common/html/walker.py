"""Walk an HTML tree into elements.

The walk is a loop and not a recursion, since pages with unclosed tags nest very deep.
"""

from dataclasses import dataclass
from typing import NamedTuple

from lxml import etree

from doclane.converters.common.archive import Node
from doclane.converters.common.flow.blocks import PARAGRAPH, Role
from doclane.converters.common.flow.grid import TableBuilder
from doclane.converters.common.flow.margins import Margins
from doclane.converters.common.flow.mathml import mathml_to_latex
from doclane.converters.common.flow.numbers import format_number
from doclane.converters.common.html import tags
from doclane.converters.common.html.context import HtmlContext
from doclane.converters.common.html.inline import HtmlBlocks
from doclane.converters.common.limits import MAX_NESTING, check_nesting
from doclane.document.elements import Element, Formula, ListItem
from doclane.document.metadata import MarkStyle

NO_MARKS: frozenset[MarkStyle] = frozenset()


@dataclass(slots=True)
class _Counter:
    """Numbers the items of an ordered list."""

    first: str  # how the list writes one; empty for bullets
    next: int = 1
    step: int = 1


@dataclass(slots=True)
class _Item:
    """A list item, or a heading that Word numbered. Its first block takes the label."""

    depth: int
    label: str = ""
    checked: bool | None = None
    started: bool = False


class _State(NamedTuple):
    """What an element hands down to its content."""

    blocks: HtmlBlocks
    marks: frozenset[MarkStyle] = NO_MARKS
    link: str | None = None
    in_link: bool = False  # also one that is kept only as text
    role: Role = PARAGRAPH
    keeps_lines: bool = False
    quote: int = 0
    lists: int = 0
    counter: _Counter | None = None
    item: _Item | None = None
    grid: TableBuilder | None = None
    tables: int = 0


class Walker:
    """Reads an HTML tree into elements."""

    def __init__(self, context: HtmlContext) -> None:
        self._context = context
        self._margins = Margins()

    def read(self, root: Node) -> list[Element]:
        body = _State(HtmlBlocks())
        stack: list[tuple[_State, bool]] = [(body, False)]  # with whether the node is a block
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, node in walk:
            if event == "start":
                entered = self._enter(node, stack[-1][0])
                if entered is None:
                    walk.skip_subtree()
                elif node.text and node.get(tags.PARAGRAPHS):
                    _write_paragraphs(node.text, entered[0])
                elif node.text:
                    _write(node.text, entered[0])
                stack.append(entered or (stack[-1][0], False))
                continue
            inner, is_block = stack.pop()
            outer = stack[-1][0]
            if is_block:
                self._leave(node, inner, outer)
            if node.tail:
                _write(node.tail, outer)
        _close(body)
        return self._margins.around(body.blocks.elements)

    def _enter(self, node: Node, state: _State) -> tuple[_State, bool] | None:
        """The state inside the node and whether it is a block, or None if it needs no walk."""
        tag = str(node.tag)
        style = tags.parse_style(node.get("style", ""))
        if tag == "script" and node.get("type", "").startswith("math/tex"):  # MathJax 2
            _formula(tags.text_of(node).strip(), "display" in node.get("type", ""), state)
        if tag in tags.UNSEEN or tags.is_hidden(node):
            return None
        if self._read_whole(node, tag, style, state):
            return None
        is_block = tag in tags.BLOCKS or style.is_block
        if is_block:
            _close(state)
            if state.role.kind != "code":
                state = self._block_state(node, tag, style, state)
        if tag in tags.SET_APART:
            _write(" ", state)
        elif tag in tags.MARKS:
            state = state._replace(marks=state.marks | {tags.MARKS[tag]})
        elif tag == "a" and (href := node.get("href")):
            state = state._replace(link=self._context.link(href), in_link=True)
        if style.marks_on or style.marks_off:
            state = state._replace(marks=(state.marks | style.marks_on) - style.marks_off)
        if style.keeps_lines:
            state = state._replace(keeps_lines=True)
        return state, is_block

    def _read_whole(self, node: Node, tag: str, style: tags.TagStyle, state: _State) -> bool:
        """Read a node whose content is not running text. False if it is none of those."""
        if tag == "br":
            _break_line(state)
        elif tag in ("img", "image", "v:imagedata"):
            self._picture(node, state)
        elif tag in ("math", "m:math", "mml:math"):
            _formula(mathml_to_latex(node), node.get("display") == "block", state)
        elif tag == "rt":
            _write(f"({tags.text_of(node).strip()})", state)
        elif tag in ("input", "select"):
            _control(node, state)
        elif style.word_list_label and state.item:
            label = tags.text_of(node).strip()
            state.item.label = label if len(label) > 1 or label.isnumeric() else ""
        elif tag == "a" and (note := node.get(tags.NOTE)):
            state.blocks.refer_to_note(note)
        elif tag != "span" or node.get("class") != "katex-html":  # KaTeX repeats its MathML
            return False
        return True

    def _block_state(self, node: Node, tag: str, style: tags.TagStyle, state: _State) -> _State:
        if tag in ("td", "th") and state.grid:
            return _State(HtmlBlocks(), state.marks, state.link, state.in_link, tables=state.tables)
        if tag == "tr" and state.grid:
            state.grid.start_row(tags.is_header_row(node))
        elif tag == "table":
            grid = None if tags.is_layout(node) else TableBuilder(self._context.budget)
            check_nesting(state.tables)
            return state._replace(grid=grid, tables=state.tables + bool(grid))
        elif tag in tags.LISTS:
            lists = min(state.lists + 1, MAX_NESTING)
            return state._replace(lists=lists, counter=_counter(node, style))
        elif node.get(tags.NOTE):
            return _State(HtmlBlocks(), tables=state.tables)
        elif tag == "li":
            return state._replace(item=_item(node, state), role=PARAGRAPH)
        elif tag == "blockquote":
            return state._replace(quote=min(state.quote + 1, MAX_NESTING))
        elif tag in ("pre", "xmp"):
            return state._replace(role=Role("code", label=tags.code_language(node)))
        elif tag in ("caption", "figcaption") or node.get("class") == "MsoCaption":
            return state._replace(role=Role("caption"))
        elif node.get("class") == "MsoTitle":
            return state._replace(role=Role("title"))
        if tag in tags.HEADINGS:
            state = state._replace(role=Role("heading", tags.HEADINGS[tag]))
        elif node.get("role") == "heading":
            level = max(tags.integer(node.get("aria-level"), 2), 1)
            state = state._replace(role=Role("heading", level))
        if style.word_list_level:
            state = state._replace(item=_Item(style.word_list_level - 1))
        return state

    def _leave(self, node: Node, inner: _State, outer: _State) -> None:
        if outer.role.kind == "code":  # highlighters make a block of each line
            inner.blocks.breaks = 1
            return
        _close(inner, leaving=inner.role is not outer.role or inner.blocks is not outer.blocks)
        if inner.blocks is not outer.blocks:
            if node.tag in ("td", "th") and outer.grid:
                outer.grid.add(inner.blocks.elements, *tags.spans_of(node))
            else:
                self._margins.add_note(inner.blocks.elements, node.get(tags.NOTE, ""))
        elif node.tag == "table" and inner.grid:
            for table in inner.grid.finish(keeps_blanks=False):
                outer.blocks.anchor(_placed(table, outer))

    def _picture(self, node: Node, state: _State) -> None:
        if node.get("width") in ("0", "1") or node.get("height") in ("0", "1"):
            return  # a spacer or a tracking pixel
        alt = " ".join(node.get("alt", "").split())
        if alt and "emoji" in node.get("class", ""):
            _write(alt, state)
            return
        # Pages that load pictures late keep the real address aside.
        names = ("data-src", "data-original", "src", "xlink:href", "href")
        source = next(filter(None, map(node.get, names)), "").strip()
        source = source or next(iter(node.get("srcset", "").split()), "").rstrip(",")
        if image := self._context.picture(source, alt):
            state.blocks.anchor(_placed(image, state))


def _write(text: str, state: _State) -> None:
    if state.in_link and "underline" in state.marks:  # which is only how a link looks
        state = state._replace(marks=state.marks - {"underline"})
    if state.role.kind == "code":
        state.blocks.write_exact(text.replace("\xa0", " "), NO_MARKS, None)
    elif state.keeps_lines:
        state.blocks.write_exact(text, state.marks, state.link)
    else:
        state.blocks.write_collapsed(text, state.marks, state.link)


def _write_paragraphs(text: str, state: _State) -> None:
    for paragraph in text.split("\n\n"):
        _write(paragraph, state)
        _close(state)


def _break_line(state: _State) -> None:
    if state.role.kind == "code":
        state.blocks.write("\n")
    elif state.blocks.breaks and state.role is PARAGRAPH:
        _close(state)  # two breaks in a row are how many pages end a paragraph
    else:
        state.blocks.breaks = 1


def _close(state: _State, leaving: bool = False) -> None:
    """End the open block. Code and headings run on through the blocks inside them."""
    role, item = state.role, state.item
    if not state.blocks.has_text:
        if role.kind != "code":
            state.blocks.close()
        return
    if role.kind in ("code", "heading") and not leaving:
        state.blocks.breaks = 1
        return
    if item and not item.started:
        if role.kind == "paragraph":
            role = Role("list_item", item.depth, item.label)
        elif role.kind == "heading":
            role = role._replace(label=item.label)
    element = state.blocks.close(role)
    state.blocks.breaks = 0
    if element:
        _placed(element, state)
    if item and role.kind in ("list_item", "heading"):
        item.started = True
        if isinstance(element, ListItem) and item.checked is not None:
            element.metadata["checked"] = item.checked


def _placed(element: Element, state: _State) -> Element:
    if state.quote:
        element.metadata["quote"] = state.quote
    if state.item and element.type not in ("list_item", "heading"):
        has_line = state.item.started or state.blocks.has_text
        if indent := state.item.depth + has_line:
            element.metadata["indent"] = indent
    return element


def _counter(node: Node, style: tags.TagStyle) -> _Counter:
    if node.tag != "ol":
        return _Counter("")
    first = style.numbering or node.get("type") or "1"
    if node.get("reversed") is None:
        return _Counter(first, tags.integer(node.get("start"), 1))
    return _Counter(first, tags.integer(node.get("start"), len(node.findall("li"))), -1)


def _item(node: Node, state: _State) -> _Item:
    item, counter = _Item(max(state.lists - 1, 0)), state.counter
    if counter and counter.first:
        number = tags.integer(node.get("value"), counter.next)
        counter.next = number + counter.step
        item.label = format_number(number, counter.first) + ("、" if counter.first == "一" else ".")
    return item


def _formula(latex: str, is_displayed: bool, state: _State) -> None:
    if not is_displayed:
        state.blocks.write_exact(latex, frozenset({"math"}), None)
    elif latex:
        _close(state)
        state.blocks.anchor(_placed(Formula(text=latex, metadata={"latex": True}), state))


def _control(node: Node, state: _State) -> None:
    """A form shows what was filled in."""
    kind = node.get("type", "text").lower()
    if node.tag == "select":
        _write(", ".join(map(tags.text_of, node.iterfind(".//option[@selected]"))), state)
    elif kind in ("checkbox", "radio"):
        checked = node.get("checked") is not None
        if state.item and not state.item.started and not state.blocks.has_text:
            state.item.checked = checked
        elif node.get("role") != "button":
            _write("☒ " if checked else "☐ ", state)
    elif kind not in ("hidden", "password", "submit", "button", "reset", "image"):
        _write(node.get("value", ""), state)
