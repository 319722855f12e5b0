"""Tell the labels of drawn things from a table by the lines around them, however they line up."""

from functools import cached_property

import numpy as np
import shapely

from doclane.converters.common.cad.model import Array, CadTable, Extents
from doclane.converters.common.cad.rules import joined

# In text heights.
OVERHANG = 4  # of a table's own lines; a wall runs further
REACH = 4  # from a pin's label to the body
TOUCH = 0.2
NARROWEST_BODY = 2  # less is a double line

FEWEST_PINS = 3
MOST_SAMPLES = 20
# Of the neighbours in a row and in a column. A symbol may hold two lines of text.
PARTED_SHARES = (0.7, 0.4)


class Linework:
    """The lines of a sheet, as rows of two points."""

    def __init__(self, segments: Array) -> None:
        self._segments = segments

    @cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree(shapely.linestrings(self._segments))

    def are_labels(self, table: CadTable) -> bool:
        """For texts that only stand in rows and columns."""
        return (
            self._is_walled(table)
            or self.has_pins(table)
            or self._has_body_between(table)
            or self._are_in_symbols(table)
        )

    def has_pins(self, table: CadTable) -> bool:
        """At most rows, a level line leaves an upright one, away from the texts' middle."""
        height, (left, bottom, right, top) = table.text_height, table.extents
        level, upright = self._rules(table, REACH)
        touch = TOUCH * height
        sides = upright[(upright[:, 1] < bottom + height) & (upright[:, 2] > top - height), 0]
        level = level[(level[:, 0] > bottom - height) & (level[:, 0] < top + height)]
        starts, ends = ((abs(level[:, [at]] - sides) < touch).any(axis=1) for at in (1, 2))
        middle = (left + right) / 2
        outward = np.where(starts, level[:, 1] > middle - height, level[:, 2] < middle + height)
        rows = np.unique((level[(starts != ends) & outward, 0] / touch).round())
        return len(rows) >= max(FEWEST_PINS, len(table.rows) / 2) and not self._has_row_rule(table)

    def has_rules(self, table: CadTable) -> bool:
        """A line parts two of its rows, or stands between two of its columns."""
        return self._has_row_rule(table) or len(self._uprights_within(table)) > 0

    def _has_row_rule(self, table: CadTable) -> bool:
        height, (left, bottom, right, top) = table.text_height, table.extents
        place, start, end = self._rules(table, 0)[0].T
        is_inner = (place > bottom + height / 2) & (place < top - height / 2)
        slack = (right - left) / 10 + height  # the texts' widths are estimates
        return bool((is_inner & (start < left + slack) & (end > right - slack)).any())

    def _uprights_within(self, table: CadTable) -> Array:
        height, (left, bottom, right, top) = table.text_height, table.extents
        place, start, end = self._rules(table, 0)[1].T
        is_long = (start < bottom + height) & (end > top - height)
        return np.asarray(place[is_long & (place > left + height) & (place < right - height)])

    def _is_walled(self, table: CadTable) -> bool:
        _, bottom, _, top = table.extents
        ys, reach = self._within(table.extents)[..., 1], OVERHANG * table.text_height
        return bool(((ys < bottom - reach) | (ys > top + reach)).any())

    def _has_body_between(self, table: CadTable) -> bool:
        """Two lines with no text between them, where a table would have one."""
        sides = self._uprights_within(table)
        middles = np.sort([(box[0] + box[2]) / 2 for box in table.cells.values()])
        is_empty = np.diff(middles.searchsorted(sides)) == 0
        is_wide = np.diff(sides) > NARROWEST_BODY * table.text_height
        return len(middles) > 0 and bool((is_empty & is_wide).any())

    def _are_in_symbols(self, table: CadTable) -> bool:
        """From a text to the next, the way leads out of one outline and into another."""
        middles = {at: np.add(box[:2], box[2:]) / 2 for at, box in table.cells.items()}
        for (down, across), share in zip(((0, 1), (1, 0)), PARTED_SHARES, strict=True):
            ways = [
                shapely.LineString([middle, middles[row + down, column + across]])
                for (row, column), middle in middles.items()
                if (row + down, column + across) in middles
            ][:MOST_SAMPLES]
            parted = sum(self._crosses_twice(way, table.text_height) for way in ways)
            if parted <= share * len(ways):
                return False
        return True

    def _crosses_twice(self, way: shapely.LineString, height: float) -> bool:
        crossed = self._tree.geometries[self._tree.query(way, "intersects")]
        points = shapely.get_coordinates(shapely.intersection(crossed, way))
        return len(points) > 1 and np.ptp(points, axis=0).max() > TOUCH * height

    def _rules(self, table: CadTable, reach: float) -> tuple[Array, Array]:
        """The level lines and the upright ones, as rows of place, start and end."""
        height, (left, bottom, right, top) = table.text_height, table.extents
        room = reach * height
        near = self._within((left - room, bottom - height, right + room, top + height))
        level, upright = (joined(s[:, 0], s[:, 1], TOUCH * height) for s in (near, near[..., ::-1]))
        return level, upright

    def _within(self, box: Extents) -> Array:
        return np.asarray(self._segments[self._tree.query(shapely.box(*box), "intersects")])
