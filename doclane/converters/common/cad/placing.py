"""Unfold a layout's blocks. What they would unfold into is counted first, without doing it."""

from typing import NamedTuple

import numpy as np

from doclane.converters.common.cad.clipping import clip
from doclane.converters.common.cad.model import (
    BLACK,
    Array,
    Boundary,
    Cad,
    CadShape,
    CadSheet,
    CadText,
    Insert,
    Item,
    Layer,
    Layout,
    Origin,
    transform,
    translation,
)
from doclane.converters.common.cad.primitives import MAX_COORDINATE
from doclane.converters.common.limits import MAX_NESTING
from doclane.document import Document
from doclane.errors import DoclaneError

# What the blocks of one drawing may unfold into. A long shape or text counts as several.
MAX_SHAPES = 500_000
MAX_TEXTS = 300_000
POINTS_PER_SHAPE, CHARACTERS_PER_TEXT = 20, 100
DEFINITION_POINTS = "defpoints"  # the layer of a dimension's grips, which is never plotted


class _Size(NamedTuple):
    """How much a block would unfold into."""

    shapes: int = 0
    texts: int = 0
    depth: int = 0


class _Scope(NamedTuple):
    """What the items of a block inherit from the inserts round them."""

    matrix: Array | None = None
    parent: Origin | None = None
    hidden: bool = False
    texts_only: bool = False


class Placer:
    """Unfolds layouts into sheets, within a limit on shapes and texts."""

    def __init__(self, cad: Cad, document: Document) -> None:
        self._cad, self._document = cad, document
        self._block_sizes: dict[str, _Size] = {}
        self._sizes: dict[int, _Size] = {}  # by the insert's id
        self._open: set[str] = set()
        self._shapes_left, self._texts_left = MAX_SHAPES, MAX_TEXTS

    def place(self, layout: Layout) -> CadSheet:
        inserts = [item for item in layout.items if isinstance(item, Insert)]
        self._texts_left -= sum(self._measure(insert, 0).texts for insert in inserts)
        if self._texts_left < 0:
            raise _too_large(f"unfold into more than {MAX_TEXTS:,} texts")
        heavy = set()
        for insert in sorted(inserts, key=lambda insert: self._sizes[id(insert)].shapes):
            if (shapes := self._sizes[id(insert)].shapes) <= self._shapes_left:
                self._shapes_left -= shapes
            else:
                heavy.add(id(insert))
        if heavy:
            self._document.warn(
                "geometry_truncated",
                f"The blocks unfold into more than {MAX_SHAPES:,} shapes. The {len(heavy)} largest"
                f" inserts of '{layout.name}' keep their text, but not their geometry.",
            )
        sheet = CadSheet(layout)
        for item in layout.items:
            self._put(item, _Scope(texts_only=id(item) in heavy), sheet)
        return sheet

    def _measure(self, item: Item, depth: int) -> _Size:
        if isinstance(item, CadShape):
            points = sum(map(len, item.parts))
            return _Size(shapes=len(item.parts) + points // POINTS_PER_SHAPE)
        if isinstance(item, CadText):
            return _Size(texts=1 + len(item.text) // CHARACTERS_PER_TEXT)
        inner = self._content_size(item, depth) if depth <= MAX_NESTING else None
        if inner is None or inner.depth > MAX_NESTING:
            raise _too_large(f"are nested more than {MAX_NESTING} deep")
        texts = inner.texts + sum(self._measure(text, depth).texts for text in item.attributes)
        copies = item.grid[0] * item.grid[1]
        # Each copy is a step of work in itself, even of a block that is empty.
        size = _Size(copies * (inner.shapes + 1), copies * (texts + bool(texts)), inner.depth + 1)
        self._sizes[id(item)] = size
        return size

    def _content_size(self, insert: Insert, depth: int) -> _Size:
        """Also empties an insert that would lead back to itself, or to nothing."""
        name = insert.content
        if not isinstance(name, str):
            return self._total(name, depth)
        if name in self._open or name not in self._cad.blocks:
            insert.content = []
            if name in self._open:
                message = f"Block '{name}' contains itself. The inner copy is left out."
                self._document.warn("cyclic_block", message)
            else:
                message = f"Block '{name}' is inserted, but the file does not define it."
                self._document.warn("missing_block", message)
            return _Size()
        if name not in self._block_sizes:
            self._open.add(name)
            self._block_sizes[name] = self._total(self._cad.blocks[name], depth)
            self._open.remove(name)
        return self._block_sizes[name]

    def _total(self, items: list[Item], depth: int) -> _Size:
        sizes = [self._measure(item, depth + 1) for item in items]
        shapes, texts, depths = zip(_Size(), *sizes, strict=True)
        return _Size(sum(shapes), sum(texts), max(depths))

    def _put(self, item: Item, scope: _Scope, sheet: CadSheet) -> None:
        if scope.texts_only and isinstance(item, CadShape):
            return
        origin, matrix = self._inherit(item.origin, scope), scope.matrix
        if isinstance(item, Insert):
            self._put_insert(item, origin, scope, sheet)
        elif isinstance(item, CadText):
            sheet.texts.append(_placed_text(item, origin, matrix))
        elif item.kind != "point" or origin.layer.lower() != DEFINITION_POINTS:
            sheet.shapes.append(_placed_shape(item, origin, matrix))

    def _put_insert(self, insert: Insert, origin: Origin, scope: _Scope, sheet: CadSheet) -> None:
        if scope.texts_only and not self._sizes[id(insert)].texts:
            return
        items = insert.content
        if isinstance(items, str):
            if not items.startswith("*"):  # an anonymous block's name says nothing
                origin = origin._replace(block=items)
            items = self._cad.blocks[items]
        # A frozen layer hides a whole insert; one that is off, only the parts that take its layer.
        hidden = scope.hidden or insert.origin.hidden or self._layer(origin.layer).frozen
        for column, row in np.ndindex(insert.grid):
            beside = scope.matrix
            if column or row:
                shift = translation(column * insert.steps[0] + row * insert.steps[1])
                beside = shift if beside is None else shift @ beside
            matrix = insert.matrix if beside is None else insert.matrix @ beside
            if not np.abs(matrix).max() < MAX_COORDINATE:
                self._cad.unread[origin.entity] += 1
                continue
            inside = _Scope(matrix, origin, hidden, scope.texts_only)
            self._put_block(items, insert.boundary, inside, sheet)
            for attribute in insert.attributes:
                self._put(attribute, inside._replace(matrix=beside), sheet)

    def _put_block(
        self, items: list[Item], boundary: Boundary | None, scope: _Scope, sheet: CadSheet
    ) -> None:
        if boundary is None:
            for item in items:
                self._put(item, scope, sheet)
            return
        block = CadSheet(sheet.layout)
        self._put_block(items, None, scope._replace(matrix=None), block)
        clip(block, boundary)
        sheet.texts += (_placed_text(text, text.origin, scope.matrix) for text in block.texts)
        sheet.shapes += (_placed_shape(s, s.origin, scope.matrix) for s in block.shapes)

    def _inherit(self, origin: Origin, scope: _Scope) -> Origin:
        entity, handle, name, color, hidden, block, role = origin
        if parent := scope.parent:
            # A dimension, leader or table is one entity, on one layer, to those who drew it.
            if parent.role:
                entity, handle, role = parent.entity, parent.handle, parent.role
                hidden = hidden or parent.hidden
            name = parent.layer if name == "0" else name
            block = parent.block
        layer = self._layer(name)
        if color == "layer":
            color = layer.color
        elif color == "block":
            color = parent.color if parent else BLACK
        hidden = hidden or scope.hidden or layer.off or layer.frozen
        return Origin(entity, handle, name, color, hidden, block, role)

    def _layer(self, name: str) -> Layer:
        return self._cad.layers.get(name.lower()) or Layer()


def _placed_text(text: CadText, origin: Origin, matrix: Array | None) -> CadText:
    frame = text.frame
    if matrix is not None:
        frame = frame @ matrix[:3, :3]
        frame[0] += matrix[3, :3]
    return CadText(origin, text.text, frame, text.lines, text.box, text.tag)


def _placed_shape(shape: CadShape, origin: Origin, matrix: Array | None) -> CadShape:
    parts = shape.parts if matrix is None else [transform(part, matrix) for part in shape.parts]
    return CadShape(origin, shape.kind, parts)


def _too_large(fault: str) -> DoclaneError:
    detail = f"The drawing's blocks {fault}. Split the drawing, or remove the nested inserts."
    return DoclaneError("too_large", detail)
