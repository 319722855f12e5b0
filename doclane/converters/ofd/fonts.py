"""The PDF fonts that stand for those of an OFD file."""

import re
import unicodedata
from functools import cached_property
from itertools import count
from typing import Any

import pikepdf
from pdfminer.fontmetrics import FONT_METRICS
from pikepdf import Dictionary, Name

from doclane.converters.ofd.text import Sign, is_stand_in

# The file names Adobe-GB1 so that PDFium draws with its CJK font. Past that collection's last
# character it goes by ToUnicode, so any character can have a code of its own there.
FIRST_CODE, LAST_CODE = 0x8000, 0xFFFF
_SYMBOLIC, _ITALIC = 4, 64
_HALF_WIDTH = re.compile(r"[^\0-\x7f]|sim|song|kai|hei|ming|fang", re.IGNORECASE)
_MONOSPACED = re.compile(r"courier|mono|consol", re.IGNORECASE)
_SANS_SERIF = re.compile(r"arial|helvet|sans|tahoma|verdana|yahei|雅黑", re.IGNORECASE)


class Font:
    """A font that gets its codes as text is set in it. It is written once all pages are."""

    def __init__(self, pdf: pikepdf.Pdf, name: str, bold: bool, italic: bool) -> None:
        self._pdf, self._name, self._bold, self._italic = pdf, name, bold, italic
        self.object = pdf.make_indirect(Dictionary(Type=Name.Font, Subtype=Name.Type0))
        self._signs: dict[int, tuple[str, int]] = {}  # the text and width of each code
        self._codes: dict[tuple[str, int], int] = {}
        self._free = count(FIRST_CODE)

    def take(self, sign: Sign, step: float | None) -> tuple[int, int]:
        """The code and the width, in thousandths of the size, like the `step` to the next sign."""
        width = sum(map(self._usual_width, sign.text)) or 1000
        if step and 0.45 * width < step < 1.25 * width:  # else there is a gap, or a new line
            width = round(step / 10) * 10
        text = " " if sign.text.isspace() else sign.text
        key = "\ufffd" if is_stand_in(text) and sign.glyph is not None else text, width
        if key not in self._codes:
            self._codes[key] = code = min(next(self._free), LAST_CODE)
            self._signs[code] = key if code < LAST_CODE else ("\ufffd", width)
        return self._codes[key], width

    def _usual_width(self, character: str) -> int:
        if unicodedata.east_asian_width(character) in "WF":
            return 1000
        if _MONOSPACED.search(self._name):
            return 600
        is_sans = bool(_SANS_SERIF.search(self._name))
        if _HALF_WIDTH.search(self._name) and not is_sans:
            return 500 if character < "\xa7" else 1000
        widths = FONT_METRICS["Helvetica" if is_sans else "Times-Roman"][1]
        return int(widths.get(character, 700))

    def write(self) -> None:
        label = re.sub(r"[^A-Za-z0-9]", lambda found: f"{ord(found[0]):x}", self._name)[:60]
        name = Name(f"/{label or 'Font'}{'-Bold' * self._bold}{'-Italic' * self._italic}")
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=name,
            Flags=_SYMBOLIC | _ITALIC * self._italic,
            FontBBox=[0, -140, 1000, 860],
            Ascent=860,
            Descent=-140,
            ItalicAngle=-12 * self._italic,
            StemV=160 if self._bold else 80,
        )
        widths = [item for code, (_, w) in sorted(self._signs.items()) for item in (code, [w])]
        face = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=name,
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="GB1", Supplement=4),
            FontDescriptor=descriptor,
            W=widths,
        )
        self._complete(face)
        self.object.BaseFont, self.object.Encoding = name, Name("/Identity-H")
        self.object.DescendantFonts = [face]
        if texts := {code: text for code, (text, _) in self._signs.items() if text}:
            self.object.ToUnicode = self._pdf.make_stream(_unicode_map(texts))

    def _complete(self, face: Dictionary) -> None:
        pass


class GlyphFont(Font):
    """A font from the file, for text that only its glyphs tell. Codes are glyph numbers."""

    def __init__(self, pdf: pikepdf.Pdf, name: str, program: bytes) -> None:
        import uharfbuzz

        super().__init__(pdf, name, False, False)
        self._program = program
        self._shaper: Any = uharfbuzz.Font(uharfbuzz.Face(program))  # type: ignore[attr-defined,unused-ignore]

    @cached_property
    def _characters(self) -> dict[int, str]:
        """What the font's own table says of its glyphs."""
        known = sorted(self._shaper.face.unicodes, reverse=True)
        # Radicals share their glyphs with the characters that they look like.
        usable = (c for c in known if not is_stand_in(chr(c)) and not 0x2E80 <= c < 0x2FE0)
        return {self._shaper.get_nominal_glyph(code): chr(code) for code in usable}

    def take(self, sign: Sign, step: float | None) -> tuple[int, int]:
        glyph, text = sign.glyph, ""
        if glyph is None:
            glyph = self._shaper.get_nominal_glyph(ord(sign.text[0])) or 0
            text = "" if is_stand_in(sign.text) else sign.text
        glyph &= LAST_CODE
        width = self._shaper.get_glyph_h_advance(glyph) * 1000 // self._shaper.face.upem
        self._signs.setdefault(glyph, (text or self._characters.get(glyph, ""), width))
        return glyph, width

    def _complete(self, face: Dictionary) -> None:
        face.CIDSystemInfo.Ordering, face.CIDToGIDMap = "Identity", Name.Identity
        if self._program.startswith((b"\0\1\0\0", b"true", b"ttcf")):
            face.FontDescriptor.FontFile2 = self._pdf.make_stream(self._program)
        else:
            face.Subtype = Name.CIDFontType0
            face.FontDescriptor.FontFile3 = self._pdf.make_stream(
                self._program, Subtype=Name.OpenType
            )


def _unicode_map(texts: dict[int, str]) -> bytes:
    pairs = (
        f"1 beginbfchar <{code:04X}> <{text.encode('utf-16-be').hex()}> endbfchar"
        for code, text in texts.items()
    )
    lines = ["begincmap 1 begincodespacerange <0000> <FFFF> endcodespacerange", *pairs, "endcmap"]
    return "\n".join(lines).encode()
