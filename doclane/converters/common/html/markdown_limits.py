"""Keep markdown-it's time and memory in proportion to the text."""

import re
from collections.abc import Callable
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType

from doclane.converters.common.html import tags
from doclane.converters.common.limits import check_nesting
from doclane.errors import DoclaneError

BATCH_TOKENS = 20_000  # a token takes some 500 bytes, and the shortest paragraph has four
MAX_PARAGRAPH_SIGNS = 500_000
FEW_BRACKETS = 100
DEEPEST_LABEL = 4  # of brackets inside a link's own

_SIGN = re.compile(r"[\\`*_~\[<&$\n]")
# A line without a sign, whose start can neither open another block nor change the one before.
_PLAIN_LINE = r"(?![\s#>+=|:-]|\d+[.)]\s)[^\\`*_~\[<&$\n]++(?<!\s)\n"
_PLAIN_PARAGRAPHS = re.compile(rf"(?:(?:{_PLAIN_LINE}){{1,50}}+\n){{1,5000}}")
_BRACKET = re.compile(r"\\.|`[^`]{1,200}`|[][]")
_CLOSED = "doclane_closed_brackets"


class BatchedBlocks(StateBlock):
    """Hands its tokens on in batches, so that they are never all in memory.

    A tight list that spans two batches becomes partly loose, which makes the same elements.
    """

    def __init__(
        self, text: str, parser: MarkdownIt, env: EnvType, take: Callable[[list[Token]], object]
    ) -> None:
        super().__init__(text, parser, env, [])
        self._take = take

    def read(self) -> None:
        self.md.block.tokenize(self, 0, self.lineMax)
        self._take(self.tokens)

    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        check_nesting(self.level)
        if len(self.tokens) >= BATCH_TOKENS and nesting >= 0 and ttype != "inline":
            self._take(self.tokens)
            self.tokens = []
        return super().push(ttype, tag, nesting)


def plain_paragraphs(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A block rule that makes one token, and so one node of the page, of a run of paragraphs."""
    found = None if state.level else _PLAIN_PARAGRAPHS.match(state.src, state.bMarks[start])
    if not found:
        return False
    state.push("html_block", "", 0).content = f'<p {tags.PARAGRAPHS}="1">{found[0][:-2]}</p>\n'
    state.line = start + found[0].count("\n")
    return True


def is_plain(text: str) -> bool:
    """Whether no inline rule could find anything in it."""
    return not _SIGN.search(text)


def check_paragraph(text: str) -> None:
    if len(text) > MAX_PARAGRAPH_SIGNS and _SIGN.subn("", text)[1] > MAX_PARAGRAPH_SIGNS:
        detail = f"A paragraph has more than {MAX_PARAGRAPH_SIGNS:,} lines and Markdown signs."
        raise DoclaneError("too_large", f"{detail} Split it, or name the file .txt.")


def idle_bracket(state: StateInline, silent: bool) -> bool:
    """An inline rule that takes a bracket as text if it can open no link.

    The link rule would search a hundred brackets on from each, to find that out.
    """
    if not state.src.startswith(("[", "!["), state.pos):
        return False
    known = vars(state)
    if _CLOSED not in known:
        known[_CLOSED] = _closed_brackets(state.src)
    at = state.src.index("[", state.pos)
    if known[_CLOSED] is None or at in known[_CLOSED]:
        return False
    if not silent:
        state.pending += state.src[state.pos]
    state.pos += 1
    return True


def _closed_brackets(text: str) -> set[int] | None:
    """Where those are that close, with few others inside. None if all may be tried."""
    if text.count("[") <= FEW_BRACKETS:
        return None
    closed: set[int] = set()
    opened: list[int] = []
    for found in _BRACKET.finditer(text):
        if found[0] == "[":
            opened = [*opened[-DEEPEST_LABEL:], found.start()]
        elif found[0] == "]" and opened:
            closed.add(opened.pop())
    return closed
