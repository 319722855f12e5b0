"""Take the text that nobody sees out of an odt file's body: white on white, or tiny."""

from functools import cache, cached_property

from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.odf.colours import (
    Names,
    block_properties,
    ground_of,
    ink_of,
    take_unseen_of,
    text_properties,
)
from doclane.converters.common.odf.names import DRAW, FO, OFFICE, STYLE, TABLE, TEXT, points
from doclane.converters.common.odf.styles import OdfStyles
from doclane.converters.common.unseen import (
    MAX_UNSEEN_SIZE,
    UNKNOWN,
    WHITE,
    Colour,
    UnseenText,
    is_lost_in,
)

_NAME = TEXT + "style-name"
_BLOCKS = (TABLE + "table-cell", TABLE + "table-row", TABLE + "table", TEXT + "section")
_APART = (OFFICE + "annotation", TEXT + "tracked-changes")


def take_unseen(root: Node, shared: Node, styles: OdfStyles) -> UnseenText:
    sight, unseen = _Sight(root, shared, styles), UnseenText()
    for paragraph in root.iter(TEXT + "p", TEXT + "h"):
        take_unseen_of(paragraph, sight.hides, unseen)
    return unseen


class _Sight:
    """What the text of one file stands on. Anything that may be in between leaves it in sight."""

    def __init__(self, root: Node, shared: Node, styles: OdfStyles) -> None:
        self._roots, self._styles = (root, shared), styles
        self._look = cache(self._read_look)

    def hides(self, names: Names, paragraph: Node) -> bool:
        is_tiny, ink, ground = self._look(names)
        if not is_tiny and ink == UNKNOWN:
            return False
        if not is_tiny and not is_lost_in(
            ink, self._under(paragraph) if ground is None else ground
        ):
            return False
        return next(paragraph.iterancestors(*_APART), None) is None

    def _read_look(self, names: Names) -> tuple[bool, Colour, Colour | None]:
        own = self._styles.lineage("paragraph", names[-1])
        spans = [style for name in names[:-1] for style in self._styles.lineage("text", name)]
        holders = text_properties([*spans, *own])
        size = points(next(filter(None, (h.get(FO + "font-size") for h in holders)), None))
        ground = ground_of(holders)
        if ground is None:
            ground = ground_of(block_properties(own))
        return 0 < (size or 0) <= MAX_UNSEEN_SIZE, ink_of(holders), ground

    def _under(self, paragraph: Node) -> Colour:
        if not self._is_page_bare:
            return UNKNOWN
        for block in paragraph.iterancestors():
            if str(block.tag).startswith(DRAW):
                return UNKNOWN
            if block.tag in _BLOCKS and (ground := self._fill(block)) is not None:
                return ground
        return WHITE

    def _fill(self, block: Node) -> Colour | None:
        name = block.get(TABLE + "style-name") or block.get(_NAME)
        if name is None and block.tag == _BLOCKS[0]:
            return UNKNOWN  # its column, its row or a template may give it one
        return ground_of(block_properties(self._styles.lineage(local_name(block), name or "")))

    @cached_property
    def _is_page_bare(self) -> bool:
        """Of a colour, and of anything that floats."""
        kinds = ("page-layout", "drawing-page")
        pages = self._roots[1].iter(*(f"{STYLE}{kind}-properties" for kind in kinds))
        if any(ground_of([page]) not in (None, WHITE) for page in pages):
            return False
        shapes = (shape for root in self._roots for shape in root.iter(DRAW + "*"))
        return all(shape.get(TEXT + "anchor-type", "as-char") == "as-char" for shape in shapes)
