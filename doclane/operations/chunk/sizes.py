"""How long chunks may be."""

from collections.abc import Callable
from dataclasses import dataclass

from doclane.document.elements import Element

PARENT_CHARS, PARENT_OVERLAP = 2200, 180
CHILD_CHARS, CHILD_OVERLAP = 800, 120
MIN_CHARS = 50
SMALLEST_LIMIT = 8  # characters; too few for any limit on tokens to be passed


@dataclass(frozen=True, slots=True)
class Sizes:
    """The options on length. Those that are None follow `max_chars`."""

    max_chars: int = CHILD_CHARS
    min_chars: int = MIN_CHARS
    overlap_chars: int | None = None
    parent_chars: int | None = None
    max_tokens: int | None = None
    count_tokens: Callable[[str], int] = len

    @property
    def parent_limit(self) -> int:
        return self.parent_chars or max(PARENT_CHARS, self.max_chars)

    @property
    def parent_overlap(self) -> int:
        if self.overlap_chars is None:
            return min(PARENT_OVERLAP, self.parent_limit // 4)
        return self.overlap_chars * PARENT_OVERLAP // CHILD_OVERLAP

    def child_overlap(self, limit: int) -> int:
        if self.overlap_chars is None:
            return min(CHILD_OVERLAP, limit * CHILD_OVERLAP // CHILD_CHARS)
        return min(self.overlap_chars, limit // 2)


class ChildLimits:
    """The most characters in a child, for each element: fewer where its text is dear in tokens."""

    def __init__(self, sizes: Sizes) -> None:
        self._sizes = sizes
        self._lowered: dict[str, int] = {}

    def of(self, element: Element) -> int:
        return self._lowered.get(element.id, self._sizes.max_chars)

    def lower_for(self, text: str, elements: list[Element]) -> bool:
        """Take note of a child. True if it has too many tokens, and must be cut again."""
        most = self._sizes.max_tokens
        if most is None or (tokens := self._sizes.count_tokens(text)) <= most:
            return False
        limit = max(int(0.95 * len(text) * most / tokens), SMALLEST_LIMIT)
        higher = [element.id for element in elements if self.of(element) > limit]
        self._lowered.update(dict.fromkeys(higher, limit))
        return bool(higher)
