"""Limits on what a file may unfold into. They stand well above what people really bring."""

from doclane.errors import DoclaneError

MAX_UNPACKED_BYTES = 4 * 1024**3  # all the members of a zip
MAX_MEMBER_BYTES = 512 * 1024**2  # one member that is read whole, and not as a stream
MAX_XML_TAGS = 16_000_000  # in one part that is parsed whole; 1,000 pages of Word have 2 million
MAX_MEMBERS = 100_000
MAX_NESTING = 100  # tables, groups, lists or messages inside one another
MAX_FILE_DEPTH = 2  # objects embedded in one another, such as a workbook in a Word file
MAX_MEMBER_DEPTH = 8  # archives, mails and attachments inside one another
MAX_INNER_FILES = 10_000  # the members of all of them together
MAX_CELLS = 30_000_000  # of one document's tables, with merged and empty ones


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise DoclaneError(
            "too_large",
            f"The document nests its parts more than {MAX_NESTING} deep. Flatten it.",
        )


def check_member_size(subject: str, size: int) -> None:
    if size > MAX_MEMBER_BYTES:
        raise DoclaneError(
            "too_large",
            f"{subject} {size >> 20} MB; the limit is {MAX_MEMBER_BYTES >> 20} MB."
            " Split the document.",
        )


class CellBudget:
    """Counts places before they are made, so that a small file cannot fill the memory."""

    def __init__(self) -> None:
        self._left = MAX_CELLS

    def spend(self, cells: int) -> None:
        self._left -= cells
        if self._left < 0:
            detail = f"The document's tables have more than {MAX_CELLS:,} cells. Split it."
            raise DoclaneError("too_large", detail)
