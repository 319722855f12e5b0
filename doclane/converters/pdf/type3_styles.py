"""Give Type 3 fonts the looks that their descriptors state, which PDFium does not read.

Chromium writes Chinese and variable fonts so. PDFium does not tell which of a page's dictionaries
a font came from, so they are matched by the order in which they are first used.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pypdfium2.raw import FPDF_PAGEOBJ_TEXT

from doclane.converters.pdf.characters import Characters
from doclane.converters.pdf.fonts import UNNAMED, style_named
from doclane.converters.pdf.glyph_names import DEEPEST_FORM
from doclane.engines.pdfium import calls
from doclane.engines.pdfium.objects import PageObjects
from doclane.engines.pdfium.source import PdfSource

if TYPE_CHECKING:
    import pikepdf

BOLD_WEIGHT = 600

_USE = re.compile(rb"(/\w+)\s+(?:[\d.]+\s+Tf|(Do))\b")


def style_type3_fonts(
    source: PdfSource, number: int, objects: PageObjects, characters: Characters
) -> None:
    if all(style.font != UNNAMED for style in characters.styles) or not source.objects:
        return
    import pikepdf

    addresses = dict.fromkeys(map(calls.font, objects.handles(objects.of_kind(FPDF_PAGEOBJ_TEXT))))
    try:
        page = source.objects.pages[number - 1].obj
        used = {font.objgen: font for font in _fonts_used(page, DEEPEST_FORM)}
        fonts = dict(zip(addresses, used.values(), strict=True))
        for at, (style, paint) in enumerate(zip(characters.styles, characters.paints, strict=True)):
            if style.font == UNNAMED and (stated := fonts[paint.font].get("/FontDescriptor")):
                named = style_named(str(stated.get("/FontName", "/"))[1:])
                is_bold = style.bold or int(stated.get("/FontWeight", 0)) >= BOLD_WEIGHT
                characters.styles[at] = style._replace(
                    bold=is_bold or named.bold, italic=named.italic
                )
    except (pikepdf.PdfError, LookupError, TypeError, ValueError, AttributeError):
        pass  # such as a font that is chosen and then not used


def _fonts_used(owner: "pikepdf.Object", depth: int) -> Iterator["pikepdf.Object"]:
    resources = owner.Resources
    streams = owner.get("/Contents", owner).wrap_in_array()
    content = b"\n".join(stream.read_bytes() for stream in streams)
    for name, is_object in dict.fromkeys(_USE.findall(content)):
        if not is_object:
            yield resources.Font[name.decode()]
        elif depth and "/Resources" in (form := resources.XObject[name.decode()]):
            yield from _fonts_used(form, depth - 1)
