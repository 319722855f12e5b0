"""Clauses that are laid out as tables: a label in one cell, and its text in the next."""

import re
from collections.abc import Iterable

from doclane.converters.common.flow.fitting import joined
from doclane.document.elements import Element, ListItem, Paragraph

_COUNT = r"(?:\d{1,3}[a-z]?|[a-zA-Z]{1,2}|[ivxl]{1,7}|[IVXL]{1,7}|[一二三四五六七八九十]{1,3})"
_BULLET = re.compile(r"[•·●○◦▪■➢—–]")
_BRACKETED = re.compile(rf"[(（]{_COUNT}[)）]|{_COUNT}[)）]")
_DOTTED = re.compile(
    r"\d{1,3}(\.\d{1,3})*[.．、]|[a-zA-Z]\.|[ivx]+\.|[IVX]+\.|[一二三四五六七八九十]+、"
)


def as_clauses(rows: Iterable[list[list[Element]]]) -> list[Element]:
    """List items for rows of filled cells, or nothing if they are a real table."""
    clauses = []
    for row in rows:
        if len(row) != 2 or not is_label(label := joined(row[0])[0]) or not _is_text(row[1][0]):
            return []
        clauses.append((label, row[1]))
    # Several rows that are numbered "1." may well be a table that lacks only its header.
    if len(clauses) > 1 and all(_DOTTED.fullmatch(label) for label, _ in clauses):
        return []
    return [element for clause in clauses for element in _clause(*clause)]


def is_label(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in (_BULLET, _BRACKETED, _DOTTED))


def _is_text(block: Element) -> bool:
    return isinstance(block, Paragraph) and any(map(str.isalpha, block.text))


def _clause(label: str, blocks: list[Element]) -> list[Element]:
    first, *rest = blocks
    item = ListItem(text=first.text, metadata={"depth": 0})
    if not _BULLET.fullmatch(label):
        item.metadata["label"] = label
    if marks := first.metadata.get("marks"):
        item.metadata["marks"] = marks
    for block in rest:
        if isinstance(block, ListItem):
            block.metadata["depth"] = block.metadata.get("depth", 0) + 1
        else:
            block.metadata["indent"] = block.metadata.get("indent", 0) + 1
    return [item, *rest]
