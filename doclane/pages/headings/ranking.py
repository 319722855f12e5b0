"""Give the headings of paged text their levels, by describing them to the outline."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from doclane.outline.contents import mark_listed, mark_repeats
from doclane.outline.entries import Entry, Look
from doclane.outline.levels import SIZE_TOLERANCE, levels_of
from doclane.outline.numbering import number_of
from doclane.pages.headings.candidates import entry_of, text_of
from doclane.pages.headings.parts import is_label, opens_in_bold
from doclane.pages.result import Block, PageResult

ESTIMATED_SIZE_TOLERANCE = 0.15
RUN_IN_RANK = 0.9  # of its size: it is under a heading in the same type on a line of its own


def set_levels(
    pages: Sequence[PageResult], title: Block | None, contents: Mapping[str, int]
) -> None:
    headings = list(_entries(pages, title))
    entries = [entry for entry, _ in headings]
    if title and title.level and all(entry.stated != 1 for entry in entries):
        for entry in entries:  # the file counts its title as a level
            entry.stated = max(entry.stated - 1, 0)
    if title:
        mark_repeats(entries, title.text)
    mark_listed(entries, contents)
    is_estimated = 2 * sum(not entry.look.font for entry in entries) > len(entries)
    named = [(entry, blocks[-1]) for entry, blocks in headings]
    _mend_mixed_type(named)
    _mend_centring(named)
    levels = levels_of(entries, ESTIMATED_SIZE_TOLERANCE if is_estimated else SIZE_TOLERANCE)
    for (_, blocks), level in zip(headings, levels, strict=True):
        for block in blocks:
            block.level = level


def _entries(
    pages: Sequence[PageResult], title: Block | None
) -> Iterator[tuple[Entry, list[Block]]]:
    """The headings. "Chapter 7" and the name under it have one place in the outline."""
    blocks: list[Block] = []
    for block, following in pairwise([*(block for _, block in text_of(pages)), None]):
        if not block or block.kind != "heading" or block is title:
            continue
        blocks.append(block)
        under = following if following and following.kind == "heading" else None
        if under and under is not title and is_label(block) and _is_name(under, block):
            continue
        entry = replace(entry_of(block), text=" ".join(part.text for part in blocks))
        if block.run_in and not entry.number:
            entry.look = entry.look._replace(size=RUN_IN_RANK * entry.look.size)
        entry.is_bare = under is not None
        yield entry, blocks
        blocks = []


def _is_name(heading: Block, label: Block) -> bool:
    return not number_of(heading.text) and heading.size > 0.95 * label.size


def _mend_mixed_type(headings: Sequence[tuple[Entry, Block]]) -> None:
    """A block has the font of most of its letters, which says nothing of a heading's rank where
    it only opens in bold, or is a Latin name among Chinese ones."""
    is_chinese = 2 * sum(_has_chinese(entry) for entry, _ in headings) > len(headings)
    mixed = []
    usual: dict[Hashable, Counter[Look]] = defaultdict(Counter)
    for entry, block in headings:
        if not block.bold and opens_in_bold(block):
            entry.look = entry.look._replace(bold=True, font="bold", color=0)
            mixed.append(entry)
        elif is_chinese and not _has_chinese(entry):
            mixed.append(entry)
        else:
            usual[round(block.size), block.bold][entry.look] += 1
    for entry in mixed:
        for look, _ in usual[round(entry.look.size), entry.look.bold].most_common(1):
            entry.look = look._replace(centred=entry.look.centred)


def _has_chinese(entry: Entry) -> bool:
    return any("一" <= character <= "鿿" for character in entry.text)


def _mend_centring(headings: Sequence[tuple[Entry, Block]]) -> None:
    """A line that starts where others in its type do is in the middle only by chance."""
    starts = {(_type_of(e), round(block.box.left)) for e, block in headings if not block.centred}
    for entry, block in headings:
        if (_type_of(entry), round(block.box.left)) in starts:
            entry.look = entry.look._replace(centred=False)


def _type_of(entry: Entry) -> Look:
    return entry.look._replace(size=round(entry.look.size), centred=False)
