"""New names for a workbook's sheets, within Excel's rules."""

import re
from itertools import chain, count

from doclane.operations.translate.attempts import Outcome
from doclane.operations.translate.office.sheets.syntax import needs_quotes
from doclane.operations.translate.office.sheets.wording import USED_BY_FORMULA
from doclane.operations.translate.office.stretches import plain_paragraph
from doclane.operations.translate.office.translating import Translating

LONGEST = 31
_RESERVED = "history"
_FORBIDDEN = re.compile(r"[\\/?*\[\]:\s]+")


def sheet_names(
    names: list[str], kept: set[str], span_ends: set[str], job: Translating, part: str
) -> dict[str, str]:
    """For the old names in lower case."""
    free = {name: plain_paragraph(name) for name in names if name not in kept}
    job.translate((paragraph, {"part": part}) for paragraph in free.values())
    for name in names:
        if name in kept and job.translation.wants(name):
            job.report.add("paragraph", name, Outcome(fault=USED_BY_FORMULA), part=part)
    wanted = {name: paragraph.text for name, paragraph in free.items() if paragraph.changed}
    taken = {_RESERVED, *(name.lower() for name in names if name not in wanted)}
    return {
        old.lower(): _allowed(new, taken, is_bare=old.lower() in span_ends)
        for old, new in wanted.items()
    }


def _allowed(name: str, taken: set[str], is_bare: bool) -> str:
    """LibreOffice cannot read a span of sheets in quotes, so its ends get names that need none."""
    name = _FORBIDDEN.sub(" ", name).strip("' ")
    if is_bare:
        name = re.sub(r"\W+", "_", name)
        name = "_" * needs_quotes(name) + name
    suffixes = chain([""], (f"_{n}" if is_bare else f" ({n})" for n in count(2)))
    choices = (name[: LONGEST - len(suffix)].rstrip("' ") + suffix for suffix in suffixes)
    made = next(choice for choice in choices if choice.lower() not in taken)
    taken.add(made.lower())
    return made
