"""Choose a font for each character of the new text, and embed what was used of each."""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple

import pikepdf
import uharfbuzz as hb
from pikepdf import Dictionary, Name

from doclane.engines import fonts
from doclane.engines.translation.languages import is_cjk
from doclane.operations.translate.pdf.glyphs import CJK_EXTENT, FIRST_CJK, LATIN_EXTENT

_CJK_SCRIPTS = ("Hans", "Hant", "Jpan", "Hang")
_WIDE_IN_CJK = "“”‘’…—·"
_UNUSED_TABLES = ("GSUB", "GPOS", "GDEF", "BASE", "kern", "MATH", "vhea", "vmtx", "VORG")
_SYMBOLIC = 4


class MissingGlyph(Exception):
    """No installed font has the character."""


class LetterMetrics(NamedTuple):
    """A character in a font. Lengths are in ems."""

    face: "Typeface"
    advance: float
    above: float
    below: float


@dataclass(eq=False)
class Typeface:
    """A font for new text, and the characters of it that must be embedded."""

    font: fonts.Font
    object: pikepdf.Object  # empty until `embed`
    used: set[str] = field(default_factory=set)
    _codes: dict[str, bytes] = field(default_factory=dict)

    def advance(self, character: str) -> float:
        """In ems."""
        metrics = self.font.metrics
        glyph = metrics.get_nominal_glyph(ord(character)) or 0
        return round(float(metrics.get_glyph_h_advance(glyph) / self.font.face.upem), 3)

    def shape(self, character: str) -> LetterMetrics:
        """Never less tall than is usual, so that lines do not depend much on their letters."""
        metrics, units = self.font.metrics, self.font.face.upem
        above, below = CJK_EXTENT if character >= FIRST_CJK else LATIN_EXTENT
        if ink := metrics.get_glyph_extents(metrics.get_nominal_glyph(ord(character)) or 0):
            above = max(above, ink.y_bearing / units)
            below = max(below, -(ink.y_bearing + ink.height) / units)
        return LetterMetrics(self, self.advance(character), above, below)

    def encode(self, text: str) -> bytes:
        """Only after `embed`: the subset numbers the glyphs anew."""
        return b"".join(map(self._codes.__getitem__, text))

    def embed(self, pdf: pikepdf.Pdf) -> None:
        subset = self._subset()
        metrics = hb.Font(subset)
        glyphs = {c: metrics.get_nominal_glyph(ord(c)) or 0 for c in sorted(self.used)}
        self._codes = {character: glyph.to_bytes(2) for character, glyph in glyphs.items()}
        digest = hashlib.sha256("".join(glyphs).encode()).digest()
        tag = "".join(chr(ord("A") + byte % 26) for byte in digest[:6])
        name = Name(f"/{tag}+{self.font.name}")
        characters = {glyph: character for character, glyph in reversed(glyphs.items())}
        widths = [
            item
            for glyph, character in sorted(characters.items())
            for item in (glyph, [round(1000 * self.advance(character))])
        ]
        descendant = Dictionary(
            Type=Name.Font,
            BaseFont=name,
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            FontDescriptor=pdf.make_indirect(self._descriptor(name)),
            W=widths,
        )
        if "CFF " in subset.table_tags:
            program = pdf.make_stream(
                subset.reference_table("CFF ").data, Subtype=Name.CIDFontType0C
            )
            descendant.Subtype, descendant.FontDescriptor.FontFile3 = Name.CIDFontType0, program
        else:
            program = pdf.make_stream(subset.blob.data, Length1=len(subset.blob.data))
            descendant.Subtype, descendant.FontDescriptor.FontFile2 = Name.CIDFontType2, program
            descendant.CIDToGIDMap = Name.Identity
        font = self.object
        font.Type, font.Subtype, font.BaseFont = Name.Font, Name.Type0, name
        font.Encoding = Name("/Identity-H")
        font.DescendantFonts = [pdf.make_indirect(descendant)]
        font.ToUnicode = pdf.make_stream(_to_unicode(characters))

    def _subset(self) -> hb.Face:
        plan = hb.SubsetInput()
        plan.unicode_set.update(map(ord, self.used))
        plan.drop_table_tag_set.update(int.from_bytes(tag.encode()) for tag in _UNUSED_TABLES)
        # With the identity charset a glyph's CID is its index, as it is in a TrueType font.
        plan.flags = hb.SubsetFlags.CFF_IDENTITY_CHARSET | hb.SubsetFlags.NO_LAYOUT_CLOSURE
        if self.font.face.has_var_data:
            plan.pin_all_axes_to_default(self.font.face)
        return hb.subset(self.font.face, plan)

    def _descriptor(self, name: pikepdf.Object) -> Dictionary:
        return Dictionary(
            Type=Name.FontDescriptor,
            FontName=name,
            Flags=_SYMBOLIC,
            FontBBox=[-200, -300, 1300, 1100],
            ItalicAngle=-12 if self.font.italic else 0,
            Ascent=850,
            Descent=-150,
            CapHeight=700,
            StemV=140 if self.font.bold else 80,
            FontWeight=round(self.font.weight),
        )


class Typefaces:
    """The fonts for a document's new text. It picks one for each character."""

    def __init__(self, pdf: pikepdf.Pdf, font_path: str | None, script: str) -> None:
        self._pdf, self._font_path, self._script = pdf, font_path, script
        self.is_cjk = script in _CJK_SCRIPTS
        self._faces: dict[fonts.Font, Typeface] = {}
        self._chains: dict[tuple[str, bool, bool, bool], list[fonts.Font]] = {}
        self._chosen: dict[tuple[str, bool, bool, bool], LetterMetrics] = {}

    def choose(self, character: str, serif: bool, bold: bool, italic: bool) -> LetterMetrics:
        """In the first font of the chain that has the character."""
        key = (character, serif, bold, italic)
        if key not in self._chosen:
            chain = self._chain(self._script_of(character), serif, bold, italic)
            font = next((font for font in chain if font.covers(character)), None)
            if font is None:
                raise MissingGlyph(character)
            if font not in self._faces:
                self._faces[font] = Typeface(font, self._pdf.make_indirect(Dictionary()))
            self._chosen[key] = self._faces[font].shape(character)
        return self._chosen[key]

    @property
    def names(self) -> set[str]:
        return {face.font.name for face in self._faces.values() if face.used}

    def embed(self) -> None:
        for face in self._faces.values():
            if face.used:
                face.embed(self._pdf)

    def _script_of(self, character: str) -> str:
        if self.is_cjk:
            return (
                "Latn" if character < FIRST_CJK and character not in _WIDE_IN_CJK else self._script
            )
        return "Hans" if is_cjk(character) else self._script

    def _chain(self, script: str, serif: bool, bold: bool, italic: bool) -> list[fonts.Font]:
        key = (script, serif, bold, italic)
        if key not in self._chains:
            self._chains[key] = fonts.ranked(self._font_path, *key)
        return self._chains[key]


def _to_unicode(characters: dict[int, str]) -> bytes:
    pairs = [f"<{g:04X}> <{c.encode('utf-16-be').hex()}>" for g, c in sorted(characters.items())]
    sections = [pairs[at : at + 100] for at in range(0, len(pairs), 100)]
    lines = [
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
        "1 begincodespacerange <0000> <FFFF> endcodespacerange",
        *("\n".join([f"{len(s)} beginbfchar", *s, "endbfchar"]) for s in sections),
        "endcmap CMapName currentdict /CMap defineresource pop end end",
    ]
    return "\n".join(lines).encode()
