"""Markdown: CommonMark with GitHub's tables, task lists, footnotes and math.

Markdown may hold any HTML, so it is rendered and then read as a page.
"""

import re
from functools import cache
from html import escape
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_core import StateCore, text_join
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType

from doclane.converters.common.collector import collector_paused
from doclane.converters.common.html import tags
from doclane.converters.common.html.markdown_limits import (
    BatchedBlocks,
    check_paragraph,
    idle_bracket,
    is_plain,
    plain_paragraphs,
)
from doclane.converters.common.html.page import HtmlContext, read_page
from doclane.converters.common.limits import MAX_NESTING
from doclane.document.elements import Element

_NOTE = re.compile(r"\[\^([^\s\]]{1,100})\](:[ \t]*)?")
_MATH = re.compile(r"\$\$([^$]+)\$\$|\$(?!\s)([^$\n]+)(?<![\s\\])\$(?!\d)")
# LaTeX's own brackets. Without a sign of math inside, they are only escaped punctuation.
_BRACKETED_MATH = re.compile(r"\\\[((?:[^\\]|\\[^][])++)\\\]|\\\(((?:[^\\]|\\[^()])++)\\\)")
_MATH_SIGN = re.compile(r"\\[a-zA-Z]|(?<!\\)[_^=]")
_TASK = re.compile(r"(<li>\s*(?:<p>)?)\[([ xX])\] ")
_KNOWN_TAGS = {*tags.BLOCKS, *tags.MARKS, *tags.UNSEEN} | tags.words(
    "a abbr big br col colgroup font img input ins mark picture q rt ruby small source span tbody"
    " tfoot thead u video wbr"
)


class _WholeRows(BatchedBlocks):
    """Keeps a row's cells beyond the width of its table's header, which markdown-it drops."""

    _row: Token
    _width = 0

    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        if ttype == "tr_close" and self._row.map:
            cells = escapedSplit(_line(self, self._row.map[0]).strip().removeprefix("|"))
            for cell in cells[self._width : None if cells[-1] else -1]:
                super().push("td_open", "td", 1)
                super().push("inline", "", 0).content = cell.strip()
                super().push("td_close", "td", -1)
        token = super().push(ttype, tag, nesting)
        if ttype == "tr_open":
            self._row, self._width = token, 0
        self._width += ttype in ("th_open", "td_open")
        return token


@collector_paused()
def read_markdown(text: str, context: HtmlContext) -> list[Element]:
    return read_page(_as_html(text), context)


def _as_html(text: str) -> str:
    parser, parts = _parser(), ["<body>"]
    text = re.sub(r"\r\n?", "\n", text).replace("\0", "\ufffd")
    env: EnvType = {}
    if "]:" in text:  # a link may be defined after its use
        BatchedBlocks(text, parser, env, lambda _: None).read()
    _WholeRows(text, parser, env, lambda tokens: parts.append(_render(tokens, env))).read()
    return _TASK.sub(_checkbox, "".join(parts))


def _render(tokens: list[Token], env: EnvType) -> str:
    parser = _parser()
    for token in tokens:
        if token.type != "inline":
            continue
        if is_plain(token.content):
            token.children = [Token("text", "", 0, content=token.content)]
        else:
            check_paragraph(token.content)
            token.children = parser.inline.parse(token.content, parser, env, [])
    text_join(StateCore("", parser, env, tokens))
    _keep_unknown_tags(tokens)
    markup: str = parser.renderer.render(tokens, parser.options, env)
    return markup


@cache
def _parser() -> MarkdownIt:
    # markdown-it drops in silence what nests deeper than its limit, so ours comes first.
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 5})
    parser.enable(["table", "strikethrough"])
    parser.block.ruler.before("table", "plain", plain_paragraphs)
    parser.block.ruler.before("reference", "note", _note, {"alt": ["paragraph", "reference"]})
    parser.block.ruler.before("fence", "math", _math_block, {"alt": ["paragraph"]})
    parser.inline.ruler.before("link", "note", _note_reference)
    parser.inline.ruler.before("link", "bracket", idle_bracket)
    parser.inline.ruler.before("escape", "math", _inline_math)
    return parser


def _checkbox(task: re.Match[str]) -> str:
    return f'{task[1]}<input type="checkbox"{" checked" * (task[2] != " ")}>'


def _keep_unknown_tags(tokens: list[Token]) -> None:
    """`List<String>` and `<your key>` are text that a browser would swallow."""
    for token in tokens:
        for child in token.children or ():
            name = re.match(r"</?([\w:-]+)", child.content) if child.type == "html_inline" else None
            if name and not child.meta and name[1].lower() not in _KNOWN_TAGS:
                child.type = "text"


def _line(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _note(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    found = _NOTE.match(_line(state, start))
    if not found or not found[2]:
        return False
    if silent:
        return True
    lines, following = [_line(state, start)[found.end() :]], start + 1
    while following < end and (
        state.isEmpty(following) or state.sCount[following] > state.blkIndent
    ):
        lines.append(_line(state, following))
        following += 1
    state.push("note_open", "aside", 1).attrSet(tags.NOTE, found[1])
    body = state.push("inline", "", 0)
    body.content, body.children = "\n".join(lines).strip(), []
    state.push("note_close", "aside", -1)
    state.line = following
    return True


def _math_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if _line(state, start).strip() != "$$":
        return False
    for last in range(start + 1, end):
        if _line(state, last).strip() == "$$":
            if not silent:
                latex = " ".join(_line(state, line) for line in range(start + 1, last))
                state.push("html_block", "", 0).content = _math(latex, "block")
                state.line = last + 1
            return True
    return False


def _note_reference(state: StateInline, silent: bool) -> bool:
    found = _NOTE.match(state.src, state.pos, state.posMax)
    if not found or state.src.startswith("(", found.end(1) + 1):
        return False
    return _push(state, silent, f'<a {tags.NOTE}="{escape(found[1])}"></a>', found.end(1) + 1)


def _inline_math(state: StateInline, silent: bool) -> bool:
    found = _MATH.match(state.src, state.pos, state.posMax)
    if not found:
        found = _BRACKETED_MATH.match(state.src, state.pos, state.posMax)
        if not found or not _MATH_SIGN.search(found[0]):
            return False
    markup = _math(found[1], "block") if found[1] else _math(found[2], "inline")
    return _push(state, silent, markup, found.end())


def _push(state: StateInline, silent: bool, markup: str, end: int) -> bool:
    if not silent:
        token = state.push("html_inline", "", 0)
        token.content, token.meta = markup, {"ours": True}
    state.pos = end
    return True


def _math(latex: str, display: str) -> str:
    annotation = f'<annotation encoding="application/x-tex">{escape(latex)}</annotation>'
    return f'<math display="{display}">{annotation}</math>'
