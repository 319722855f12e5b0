"""The letters and digits of a laid-out PDF, in the order in which they are drawn."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import pypdfium2 as pdfium
from pypdfium2 import raw

from doclane.document import Page
from doclane.document.box import Box
from doclane.document.metadata import Region
from doclane.engines.pdfium.source import PdfSource
from doclane.progress import Progress

WIDE_GAP = 0.6  # of the type's height: more than a space, as between cells or at a tab


@cache
def _letters_of_character(character: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", character).casefold()))


def letters_of(text: str) -> str:
    """What stays the same in print, whatever the spacing, capitals, ligatures and hyphens."""
    return "".join(map(_letters_of_character, text))


@dataclass(slots=True)
class Printed:
    """Each list has an entry for each letter. A letter's box takes in the punctuation beside it."""

    letters: str = ""
    page_of: list[int] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    starts_word: list[bool] = field(default_factory=list)
    starts_line: list[bool] = field(default_factory=list)  # or follows a wide gap
    pages: list[Page] = field(default_factory=list)
    pictures: list[Region] = field(default_factory=list)


def read_printed(path: Path, progress: Progress) -> Printed:
    printed, texts = Printed(), []
    with PdfSource(path, path.name, None) as source:
        for number in range(1, source.page_count + 1):
            progress.report("pages", number - 1, source.page_count)
            with source.page(number) as page:
                width, height = page.get_size()
                printed.pages.append(Page(number, round(width, 2), round(height, 2), "pt"))
                texts.append(_add_letters(printed, _glyphs(page, height), number))
                for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=1):
                    left, bottom, right, top = picture.get_bounds()
                    box = Box(left, height - top, right, height - bottom)
                    printed.pictures.append(Region(page=number, bbox=box))
    printed.letters = "".join(texts)
    printed.starts_word.append(True)  # so that the last letter ends one
    printed.starts_line.append(True)
    return printed


def _glyphs(page: pdfium.PdfPage, height: float) -> Iterator[tuple[str, Box | None]]:
    """White space has no box."""
    text_page, rect = page.get_textpage(), raw.FS_RECTF()
    handle = text_page.raw
    for index in range(text_page.count_chars()):
        character = chr(min(raw.FPDFText_GetUnicode(handle, index), 0x10FFFF))
        if character.isspace() or not raw.FPDFText_GetLooseCharBox(handle, index, rect):
            yield character, None
        else:
            yield character, Box(rect.left, height - rect.top, rect.right, height - rect.bottom)
    text_page.close()


def _add_letters(printed: Printed, glyphs: Iterator[tuple[str, Box | None]], page: int) -> str:
    found: list[str] = []
    previous: Box | None = None
    opening: Box | None = None  # punctuation or a bullet before the first letter of a line
    new_word = new_line = True
    for character, box in glyphs:
        if box is None:
            new_word = True
            continue
        if previous and _is_apart(previous, box):
            new_word = new_line = True
            opening = None
        previous = box
        if not (letters := _letters_of_character(character)):
            if new_line:
                opening = Box.around([opening, box]) if opening else box
            else:
                printed.boxes[-1] = Box.around([printed.boxes[-1], box])
            new_word = True
            continue
        for letter in letters:
            found.append(letter)
            printed.page_of.append(page)
            printed.boxes.append(Box.around([opening, box]) if opening else box)
            printed.starts_word.append(new_word)
            printed.starts_line.append(new_line)
            opening, new_word, new_line = None, False, False
    return "".join(found)


def _is_apart(one: Box, other: Box) -> bool:
    across = max(other.left - one.right, one.left - other.right)
    shared_height = min(one.bottom, other.bottom) - max(one.top, other.top)
    least, most = sorted((one.height, other.height))
    return across > WIDE_GAP * most or shared_height < 0.4 * least
