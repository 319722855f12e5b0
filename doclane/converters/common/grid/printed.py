"""The header and footer that Excel prints on a sheet's pages."""

import re

from doclane.converters.common.grid.cells import AFTER_ALL_CELLS, SheetGrid
from doclane.document.elements import PageFooter, PageHeader

# A font, a colour, a size, or a letter for a position, a style or a field such as the page number.
_PRINT_CODE = re.compile(r'&(&|"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-Za-z+-])')
_PRINT_TEXT = {"&": "&", "L": " ", "C": " ", "R": " "}


def add_printed(grid: SheetGrid, header: str, footer: str) -> None:
    for printed, kind in ((header, PageHeader), (footer, PageFooter)):
        if text := _PRINT_CODE.sub(lambda code: _PRINT_TEXT.get(code[1], ""), printed).strip():
            grid.floating.append((AFTER_ALL_CELLS, kind(text=text, metadata={"hidden": True})))
