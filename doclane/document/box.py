"""A rectangle on a page."""

from collections.abc import Iterable
from typing import NamedTuple


class Box(NamedTuple):
    """An upright rectangle, measured from the top left corner of the page: y grows downwards."""

    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def around(boxes: Iterable["Box"]) -> "Box":
        """The smallest box that holds all of `boxes`, of which there must be at least one."""
        whole, *rest = boxes
        if not rest:
            return whole
        left, top, right, bottom = whole
        for a, b, c, d in rest:  # twice as quick as min and max, and called for every block
            left, top = a if a < left else left, b if b < top else top
            right, bottom = c if c > right else right, d if d > bottom else bottom
        return Box(left, top, right, bottom)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    def span(self, axis: int) -> tuple[float, float]:
        """Left and right along axis 0, top and bottom along axis 1."""
        return (self.top, self.bottom) if axis else (self.left, self.right)

    def overlaps_horizontally(self, other: "Box") -> bool:
        return self.left < other.right and other.left < self.right

    def touches(self, other: "Box", gap: float = 0) -> bool:
        """Whether the two overlap, meet, or come within `gap` of one another."""
        return (
            self.left - gap <= other.right
            and other.left - gap <= self.right
            and self.top - gap <= other.bottom
            and other.top - gap <= self.bottom
        )

    def shared_area(self, other: "Box") -> float:
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return width * height if width > 0 and height > 0 else 0

    def holds_point(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def holds_centre(self, inner: "Box") -> bool:
        return (
            self.top <= (inner.top + inner.bottom) / 2 <= self.bottom
            and self.left <= (inner.left + inner.right) / 2 <= self.right
        )

    def encloses(self, inner: "Box", slack: float = 0) -> bool:
        """Whether `inner` sticks out by no more than `slack` on any side."""
        return (
            self.top - slack <= inner.top
            and inner.bottom <= self.bottom + slack
            and self.left - slack <= inner.left
            and inner.right <= self.right + slack
        )

    def scaled(self, factor: float) -> "Box":
        left, top, right, bottom = self
        return Box(left * factor, top * factor, right * factor, bottom * factor)

    def padded(self, margin: float) -> "Box":
        left, top, right, bottom = self
        return Box(left - margin, top - margin, right + margin, bottom + margin)

    def rounded(self, digits: int) -> "Box":
        left, top, right, bottom = self
        return Box(
            round(left, digits), round(top, digits), round(right, digits), round(bottom, digits)
        )


def box_as_list(value: object) -> list[float]:
    """The `default` for orjson, which writes plain tuples but not named ones."""
    if not isinstance(value, Box):
        raise TypeError
    return list(value)
