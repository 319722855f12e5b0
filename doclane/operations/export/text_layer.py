"""Write words on a PDF's pages so that they can be found and copied, but not seen."""

import io
from collections.abc import Sequence
from functools import cached_property

import pikepdf
from pikepdf import Dictionary, Matrix, Name

from doclane.engines.pdfium.frame import Frame
from doclane.scan.words import Word

EM, ASCENT, DESCENT = 1000, 800, -200
ADVANCE = 500  # of every character; each word is stretched to its printed width
_INVISIBLE = 3  # a text rendering mode


class TextLayer:
    """Uses one font with a single glyph, whose codes are UTF-16 and so serve any script."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf = pdf
        self._beyond_plane: dict[str, int] = {}  # such characters borrow the surrogates' codes
        self._used: dict[int, str] = {}

    def add(self, page: pikepdf.Page, words: Sequence[Word]) -> None:
        if not words:
            return
        name = page.add_resource(self._font, Name.Font, Name("/DoclaneOCR"))
        to_pdf = _from_shares(page)
        lines = [f"\nQ q BT {_INVISIBLE} Tr {name} 1 Tf"]
        for text, *corners in words:
            (x, y), (end_x, end_y), (top_x, top_y) = map(to_pdf.transform, corners)
            length, rise = len(text) * ADVANCE / EM, -DESCENT / EM
            up_x, up_y = top_x - x, top_y - y
            along = (end_x - x) / length, (end_y - y) / length
            matrix = (*along, up_x, up_y, x + rise * up_x, y + rise * up_y)
            codes = "".join(f"{self._code(character):04X}" for character in text)
            lines.append(f"{' '.join(f'{n:.3f}' for n in matrix)} Tm <{codes}> Tj")
        page.contents_add(b"q\n", prepend=True)  # the page may leave its own transformation on
        page.contents_add("\n".join([*lines, "ET Q\n"]).encode())
        self._font.ToUnicode.write(self._unicode_map())

    def _code(self, character: str) -> int:
        code = ord(character)
        if code > 0xFFFF:
            code = self._beyond_plane.setdefault(character, 0xD800 + len(self._beyond_plane))
        self._used[code] = character
        return code

    def _unicode_map(self) -> bytes:
        pairs = [
            f"<{c:04X}> <{t.encode('utf-16-be').hex()}>" for c, t in sorted(self._used.items())
        ]
        blocks = (pairs[start : start + 100] for start in range(0, len(pairs), 100))
        return "\n".join(
            [
                "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
                "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
                "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
                "1 begincodespacerange <0000> <FFFF> endcodespacerange",
                *(f"{len(block)} beginbfchar {' '.join(block)} endbfchar" for block in blocks),
                "endcmap CMapName currentdict /CMap defineresource pop end end",
            ]
        ).encode()

    @cached_property
    def _font(self) -> pikepdf.Object:
        pdf, name = self._pdf, Name("/DoclaneOCR")
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=name,
            Flags=5,  # of fixed pitch, and symbolic
            FontBBox=[0, DESCENT, ADVANCE, ASCENT],
            ItalicAngle=0,
            Ascent=ASCENT,
            Descent=DESCENT,
            CapHeight=ASCENT,
            StemV=80,
            FontFile2=pdf.make_stream(_font_file()),
        )
        glyphs = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=name,
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            FontDescriptor=pdf.make_indirect(descriptor),
            DW=ADVANCE,
            CIDToGIDMap=pdf.make_stream(b"\0\1" * 0x10000),
        )
        return pdf.make_indirect(
            Dictionary(
                Type=Name.Font,
                Subtype=Name.Type0,
                BaseFont=name,
                Encoding=Name("/Identity-H"),
                DescendantFonts=[pdf.make_indirect(glyphs)],
                ToUnicode=pdf.make_stream(b""),
            )
        )


def _from_shares(page: pikepdf.Page) -> Matrix:
    """From shares of the page as a viewer shows it to the PDF's own coordinates."""
    shown = pikepdf.Rectangle(page.cropbox) & pikepdf.Rectangle(page.mediabox)
    turns = int(page.obj.get("/Rotate", 0)) // 90 % 4
    frame = Frame((shown.llx, shown.lly, shown.urx, shown.ury), turns)
    return Matrix().scaled(*frame.size) @ Matrix(*frame.matrix).inverse()


def _font_file() -> bytes:
    """The glyph is a rectangle, since viewers take a selection's shape from the outline."""
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    pen = TTGlyphPen(None)
    pen.moveTo((0, DESCENT))
    for corner in ((0, ASCENT), (ADVANCE, ASCENT), (ADVANCE, DESCENT)):
        pen.lineTo(corner)
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "box": pen.glyph()}
    builder = FontBuilder(EM)
    builder.updateHead(created=0, modified=0)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (ADVANCE, 0)))
    builder.setupHorizontalHeader(ascent=ASCENT, descent=DESCENT)
    builder.setupNameTable({"familyName": "DoclaneOCR", "styleName": "Regular"})
    builder.setupPost()
    builder.save(data := io.BytesIO())
    return data.getvalue()
