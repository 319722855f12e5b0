"""A heading that page analysis cut from the start of its paragraph is set with it again."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from doclane.operations.translate.pdf.glyphs import Glyph
from doclane.operations.translate.pdf.regions import SourceRegion

Gathered = Mapping[SourceRegion | None, list[Glyph]]  # in reading order


def with_run_ins_joined(gathered: Gathered) -> dict[SourceRegion | None, list[Glyph]]:
    """Such a heading has no box of its own: it has its paragraph's, or that of the first line."""
    entries = list(gathered.items())
    for at, (head, body) in reversed(list(enumerate(pairwise(gathered)))):
        if head and body and _opens(head, body) and not _has_own_line(head, gathered[head]):
            whole = replace(body, text=f"{head.text} {body.text}")
            entries[at : at + 2] = [(whole, gathered[head] + gathered[body])]
    return dict(entries)


def _opens(head: SourceRegion, body: SourceRegion) -> bool:
    is_over_text = head.kind in ("heading", "title") and body.kind == "paragraph"
    return is_over_text and head.box[:3] == body.box[:3]


def _has_own_line(head: SourceRegion, glyphs: list[Glyph]) -> bool:
    """Only glyphs that can be seen tell. Print is covered a box at a time."""
    shown = "".join(glyph.text for glyph in glyphs if glyph.visible)
    return sum(map(str.isalnum, shown)) == sum(map(str.isalnum, head.text))
