"""Set text in an embedded font of each type, with a Unicode map that says what a test wants."""

import io
from pathlib import Path

import pikepdf
import reportlab
import uharfbuzz as hb
from fontTools.pens.basePen import BasePen
from fontTools.ttLib import TTFont
from pikepdf import Dictionary, Name

from doclane.engines.pdfium.substitutes import cjk_font_path

FONTS = Path(reportlab.__file__).parent / "fonts"
VERA, NOTO = FONTS / "Vera.ttf", cjk_font_path()


def write(path, pages, claim=str, font=VERA, type3=False, size=11):
    """`pages` are lists of lines. `claim` gives a glyph's text in the map, or None for no entry."""
    letters = sorted({letter for lines in pages for letter in "".join(lines)})
    metrics = hb.Font(_subset(font, letters))
    metrics.scale = (1000, 1000)
    glyphs = {letter: metrics.get_nominal_glyph(ord(letter)) for letter in letters}
    pdf = pikepdf.new()
    if type3:
        codes = {letter: f"{130 + place:02x}" for place, letter in enumerate(letters)}
        embedded = _type3(pdf, metrics, glyphs)
    else:
        codes = {letter: f"{glyph:04x}" for letter, glyph in glyphs.items()}
        embedded = _composite(pdf, metrics, glyphs)
    if claims := {codes[letter]: claim(letter) for letter in letters if claim(letter)}:
        embedded.ToUnicode = pdf.make_stream(_unicode_map(claims))
    resources = Dictionary(Font=Dictionary(F=pdf.make_indirect(embedded)))
    for lines in pages:
        shown = "".join(f"<{''.join(map(codes.get, line))}>Tj T* " for line in lines)
        page = pdf.add_blank_page(page_size=(600, 800))
        page.Contents = pdf.make_stream(
            f"BT/F {size} Tf {size * 1.3} TL 40 600 Td {shown}ET".encode()
        )
        page.Resources = resources
    pdf.save(path)
    return path


def _subset(font, letters):
    """It keeps nothing that would tell which glyph is which, apart from the glyphs."""
    wanted = hb.SubsetInput()
    wanted.unicode_set.update(map(ord, letters))
    if font == NOTO:  # its glyphs are asked for by the numbers that they have in the whole font
        wanted.flags = hb.SubsetFlags.RETAIN_GIDS
    return hb.subset(hb.Face(hb.Blob.from_file_path(str(font))), wanted)


def _composite(pdf, metrics, glyphs):
    descriptor = Dictionary(Type=Name.FontDescriptor, FontName=Name.Made, Flags=4)
    descriptor.Ascent, descriptor.Descent = 850, -200
    widths = [x for glyph in glyphs.values() for x in (glyph, [metrics.get_glyph_h_advance(glyph)])]
    inner = Dictionary(Type=Name.Font, BaseFont=Name.Made, FontDescriptor=descriptor, W=widths)
    inner.CIDSystemInfo = Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0)
    if "CFF " in metrics.face.table_tags:
        program = pdf.make_stream(metrics.face.reference_table("CFF ").data)
        program.Subtype = Name.CIDFontType0C
        inner.Subtype, inner.FontDescriptor.FontFile3 = Name.CIDFontType0, program
    else:
        font, data = TTFont(io.BytesIO(metrics.face.blob.data)), io.BytesIO()
        del font["cmap"]
        font.save(data)
        inner.Subtype, inner.CIDToGIDMap = Name.CIDFontType2, Name.Identity
        inner.FontDescriptor.FontFile2 = pdf.make_stream(data.getvalue())
    return Dictionary(
        Type=Name.Font,
        Subtype=Name.Type0,
        BaseFont=Name.Made,
        Encoding=Name("/Identity-H"),
        DescendantFonts=[inner],
    )


class PathPen(BasePen):
    """Writes an outline with PDF's operators."""

    steps = ""

    def _moveTo(self, point):
        self.steps += "{:.0f} {:.0f} m ".format(*point)

    def _lineTo(self, point):
        self.steps += "{:.0f} {:.0f} l ".format(*point)

    def _curveToOne(self, *points):
        self.steps += "".join(f"{x:.0f} {y:.0f} " for x, y in points) + "c "


def _type3(pdf, metrics, glyphs):
    drawings = {}
    for glyph in glyphs.values():
        metrics.draw_glyph_with_pen(glyph, pen := PathPen())
        left, top, width, height = metrics.get_glyph_extents(glyph)
        head = (
            f"{metrics.get_glyph_h_advance(glyph)} 0 {left} {top + height} {left + width} {top} d1"
        )
        drawings[f"/s{glyph}"] = pdf.make_stream(f"{head} {pen.steps}f".encode())
    return Dictionary(
        Type=Name.Font,
        Subtype=Name.Type3,
        FontBBox=[-200, -250, 1200, 950],
        FontMatrix=[0.001, 0, 0, 0.001, 0, 0],
        FirstChar=130,
        LastChar=129 + len(glyphs),
        Widths=list(map(metrics.get_glyph_h_advance, glyphs.values())),
        Encoding=Dictionary(Differences=[130, *(Name(f"/s{glyph}") for glyph in glyphs.values())]),
        CharProcs=Dictionary(drawings),
    )


def _unicode_map(claims):
    pairs = "".join(
        f"1 beginbfchar <{code}> <{text.encode('utf-16-be').hex()}> endbfchar\n"
        for code, text in claims.items()
    )
    digits = len(next(iter(claims)))
    space = f"1 begincodespacerange <{'0' * digits}> <{'f' * digits}> endcodespacerange"
    return f"/CIDInit/ProcSet findresource begin begincmap {space}\n{pairs}endcmap end".encode()
