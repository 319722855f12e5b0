"""Work out the nesting depth of list items from how they look.

Levels say so within one list. Between lists only indents do: "List Bullet 2", and bullets typed
under a numbered step, are at level 0 of lists of their own.
"""

from doclane.converters.docx.numbering import Label

INDENT_TOLERANCE = 120  # twips; a smaller step to the right is not a level


class OpenLists:
    """Tracks the list items that enclose the next paragraph."""

    def __init__(self) -> None:
        self.items: list[tuple[Label, int]] = []  # with their depths, the outermost first

    def add(self, label: Label) -> int:
        """Open an item, and give its depth."""
        sibling_depth = label.level
        while self.items and not _stands_under(label, self.items[-1][0]):
            sibling_depth = min(self.items.pop()[1], label.level)
        depth = self.items[-1][1] + 1 if self.items else sibling_depth
        self.items.append((label, depth))
        return depth

    def continue_at(self, indent: int) -> int:
        """How many items a paragraph with this indent carries on. It closes the others."""
        while self.items and not 0 < (self.items[-1][0].indent or 0) <= indent + INDENT_TOLERANCE:
            self.items.pop()
        return len(self.items) if indent > 0 else 0


def _stands_under(item: Label, above: Label) -> bool:
    if item.list_id != above.list_id and item.indent is not None and above.indent is not None:
        step = item.indent - above.indent
        if abs(step) > INDENT_TOLERANCE and item.level <= above.level:
            return step > 0
    return item.level > above.level
