"""Put PDFium's two generic fonts into one known shape.

They stand in for Latin fonts that a file does not embed. PDFium bends them to the weight and width
of each glyph that it draws, and later measures glyphs in whatever shape they were left. Boxes would
then depend on which pages, even of other files, the process had drawn before.
"""

from itertools import cycle

import pypdfium2 as pdfium

_SANS, _SERIF = 32, 34  # a font descriptor's flags
_FONT = (  # without a width, the glyph would keep the one that it was left with
    b"<</Subtype/Type1/BaseFont/Plain%d/FirstChar 110/LastChar 110/Widths[530]"
    b"/FontDescriptor<</Flags %d/StemV 80>>>>"
)
_TEXT = b"BT/A 4 Tf 1 1 Td(n)Tj/B 4 Tf(n)Tj ET"
_FILE = (
    b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
    b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
    b"3 0 obj<</Type/Page/MediaBox[0 0 8 8]/Contents 4 0 R/Resources<</Font<</A%s/B%s>>>>>>endobj\n"
    b"4 0 obj<</Length %d>>stream\n%s\nendstream endobj\ntrailer<</Root 1 0 R>>"
) % (_FONT % (_SANS, _SANS), _FONT % (_SERIF, _SERIF), len(_TEXT), _TEXT)
# A glyph that was drawn before at the same size comes from a cache, and bends nothing.
_SIDES = cycle(range(8, 200))  # pixels


def straighten_generic_fonts() -> None:
    """The caller holds PDFium's lock."""
    with pdfium.PdfDocument(_FILE) as pdf:
        pdf[0].render(next(_SIDES) / 8).close()
