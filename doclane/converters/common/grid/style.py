"""How the cells of one style display their stored values."""

import re
from datetime import datetime, timedelta

from doclane.converters.common.grid.fonts import PLAIN, CellFont
from doclane.converters.common.number_formats import number_format

MAX_REMEMBERED = 20_000


def names_a_colour(code: str) -> bool:
    """Whether a number format may colour its value, as [Red] does."""
    return bool(re.search(r"\[[^\W\d]{2}", code))


class CellStyle(dict[str, str]):
    """Maps a stored number to its display. Columns repeat their values, so it remembers them."""

    def __init__(
        self,
        code: str,
        date1904: bool,
        bold: bool = False,
        font: CellFont = PLAIN,
        is_unseen: bool = False,
    ) -> None:
        self.format = number_format(code, date1904)
        self.code, self.bold, self.font = code, bold, font
        self.is_unseen = is_unseen  # it is coloured like its ground
        self.is_marked = is_unseen or font != PLAIN
        self._date1904 = date1904

    def __missing__(self, stored: str) -> str:
        if self.format.is_general and stored.isdigit() and stored[0] != "0":
            return stored  # also keeps a long id whole, where a float would round it
        try:
            shown = self.format.number(float(stored))
        except ValueError:
            shown = stored.strip()
        if len(self) < MAX_REMEMBERED:
            self[stored] = shown
        return shown

    def iso_date(self, stored: str) -> str:
        """Strict files store dates and times as text."""
        epoch = datetime(1904, 1, 1) if self._date1904 else datetime(1899, 12, 30)
        is_time = ":" in stored[:4]
        try:
            moment = datetime.fromisoformat(
                f"{epoch.date()}T{stored.lstrip('T')}" if is_time else stored
            )
        except ValueError:
            return stored
        serial = (moment.replace(tzinfo=None) - epoch) / timedelta(days=1)
        return stored if self.format.is_general or serial < 0 else self.format.number(serial)
