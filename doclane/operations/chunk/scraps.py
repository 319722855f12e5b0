"""Merge the children that are too short to be found or understood with their neighbours."""

from collections.abc import Sequence
from typing import NamedTuple

from doclane.operations.chunk.packing import Flow, shared_headings
from doclane.operations.chunk.sentences import Joint, Piece


class _Child(NamedTuple):
    """A child, with what decides whether it merges."""

    piece: Piece
    headings: tuple[str, ...]
    own_chars: int
    is_text: bool


def merge_scraps(flow: Flow, pieces: Sequence[Piece], min_chars: int) -> list[Piece]:
    """First within sections. Then across them from the deepest up, scraps with scraps first."""
    children = [_describe(flow, piece) for piece in pieces]
    deepest = max((len(child.headings) for child in children), default=0)
    for depth in range(deepest, -1, -1):
        for among_scraps in (True, False):
            merged: list[_Child] = []
            for child in children:
                if merged and _may_merge(flow, merged[-1], child, depth, among_scraps, min_chars):
                    child = _describe(flow, merged.pop().piece._replace(end=child.piece.end))
                merged.append(child)
            children = merged
    return [child.piece for child in children]


def _describe(flow: Flow, piece: Piece) -> _Child:
    blocks = flow.blocks_in(piece.start, piece.end)
    is_text = all(block.type == "text" for block in blocks)
    return _Child(piece, shared_headings(blocks), flow.own_chars(piece), is_text)


def _may_merge(
    flow: Flow, before: _Child, after: _Child, depth: int, among_scraps: bool, min_chars: int
) -> bool:
    """Whether they are to become one child, under the `depth` headings that they share."""
    scraps = [child for child in (before, after) if child.is_text and child.own_chars < min_chars]
    if len(scraps) < 1 + among_scraps or after.piece.joint is Joint.TOPIC:
        return False
    shared = before.headings[:depth]
    if len(shared) < depth or after.headings[:depth] != shared:
        return False
    # Chapters, sheets and the members of an archive have no parent, and stay apart.
    if not depth and (before.headings or after.headings):
        return False
    is_under_parent = any(len(scrap.headings) <= depth + 1 for scrap in scraps)
    return is_under_parent and flow.fits_child(before.piece, after.piece.end, Joint.SECTION)
