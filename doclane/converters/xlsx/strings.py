"""The strings of an xlsx workbook."""

import html
import re

from doclane.converters.common.archive import Archive, Node
from doclane.converters.common.grid.fonts import with_runs
from doclane.converters.common.limits import CellBudget
from doclane.converters.xlsx.fonts import read_font
from doclane.converters.xlsx.stream import Batches

_PLAIN_STRING = re.compile(
    r'<si><t(?: xml:space="preserve")?>([^<]*)</t>(?:<phoneticPr[^>]*/>)?</si>'
)
_ESCAPED_CHARACTERS = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def shared_strings(archive: Archive, part: str | None) -> list[str]:
    strings: list[str] = []
    if part is None:
        return strings
    budget = CellBudget()
    batches = Batches(archive, part, "sst", "si")
    for batch in batches:
        plain = _PLAIN_STRING.findall(batch)
        if batches.prefix or len(plain) != batch.count("<si") or "<!" in batch:
            found = [read_string(item) for item in batches.parse(batch).iterchildren("{*}si")]
        else:
            texts = map(html.unescape, plain) if "&" in batch else plain
            found = list(map(clean if "_x" in batch or "&#" in batch else str.strip, texts))
        budget.spend(len(found))
        strings += found
    return strings


def read_string(item: Node) -> str:
    if len(item) == 1 and not len(item[0]):
        return clean(item[0].text or "")
    runs = []
    for run in (item, *item.iterchildren("{*}r")):
        font = next(run.iterchildren("{*}rPr"), None)
        text = "".join([piece.text or "" for piece in run.iterchildren("{*}t")])
        runs.append((_typed(text), None if font is None else read_font(font)))
    return with_runs("".join([text for text, _ in runs]).strip(), runs)


def rich_text(item: Node) -> str:
    """The text of all runs, without the phonetic guides of Japanese input."""
    runs = [item, *item.iterchildren("{*}r")]
    return "".join([text.text or "" for run in runs for text in run.iterchildren("{*}t")])


def clean(text: str) -> str:
    return _typed(text).strip()


def _typed(text: str) -> str:
    if "_x" in text:
        text = _CONTROL.sub("", unescaped(text))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def unescaped(text: str) -> str:
    """Excel writes what XML cannot hold as _x000D_ and the like."""
    return _ESCAPED_CHARACTERS.sub(_unescape, text)


def _unescape(found: re.Match[str]) -> str:
    units = bytes.fromhex(found[0].replace("_x", "").replace("_", ""))
    return units.decode("utf-16-be", errors="replace")
