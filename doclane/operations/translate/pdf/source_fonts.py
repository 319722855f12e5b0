"""The source's fonts: how a string falls into codes, and each code's text and width."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from statistics import median
from typing import Any, NamedTuple

import pikepdf
from pdfminer.cmapdb import CMap
from pdfminer.pdffont import PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFResourceManager
from pdfminer.pdftypes import PDFStream
from pdfminer.psparser import LIT

from doclane.converters.common.symbols import SYMBOL_FONTS
from doclane.converters.pdf.math_fonts import math_font

UNKNOWN = "\ufffd"

_TEX_MATH = re.compile(
    r"^(CM(MI|SY|EX|BSY)|MS[AB]M|EU[FSRE]|RSFS|BBM|DSROM|STMARY|WASY|LASY|XY|LINE\d|LCIRCLE"
    r"|R?N?[TP]X(B?MI|B?SY|EX)|MT(MI|SY|EX|2)|RMTMI)|Math",
    re.IGNORECASE,
)
_SIGNS = re.compile(r"Symbol|MT.?Extra|dings|Dingbats|Pi$", re.IGNORECASE)
_BOLD = re.compile(r"bold|black|heavy|demi|-medi(ital)?$|^(CM|SF|EC)(BX|B\d|BI|SX|SSBX)|粗", re.I)
_ITALIC = re.compile(r"ital|obli|-it$|^(CM|SF|EC)(TI|BI|SL|BXTI)", re.I)
_MONO = re.compile(r"mono(?!type)|courier|consol|menlo|NimbusMon|^(CM|SF|EC|TX)TT|typewriter", re.I)
_SANS = re.compile(
    r"sans|NimbusSan|arial|helvet|calibri|verdana|tahoma|segoe|gothic|univers|frutiger|myriad"
    r"|roboto|lato|futura|aptos|carlito|trebuchet|grotes|hei|deng|pingfang|^inter\b|黑|等线"
    r"|montserrat|poppins|raleway|nunito|ubuntu|avenir|gotham|proxima|franklin|candara|corbel|arimo"
    r"|barlow|oswald|rubik|manrope|mulish|optima|geneva|grande|impact|bahnschrift|whitney|meiryo"
    r"|^(din|gill|\.?SF(Pro|NS|UI))|^(CM|SF|EC)S[SX]",
    re.IGNORECASE,
)
_ITALIC_FLAG, _FORCE_BOLD_FLAG = 1 << 6, 1 << 18
# What pdfminer needs of a font. Its other entries can be large, or lead back to the page.
_NEEDED = frozenset(
    """Type Subtype BaseFont Encoding BaseEncoding Differences FirstChar Widths ToUnicode W DW W2
    DW2 DescendantFonts CIDSystemInfo Registry Ordering FontDescriptor FontName MissingWidth Flags
    FontBBox FontMatrix CMapName""".split()  # noqa: SIM905
)
# The two standard fonts with encodings of their own, and the usual width of their signs.
_SIGN_WIDTHS = {"Symbol": 650, "ZapfDingbats": 790}
_HEX_RANGE = re.compile(rb"<([0-9a-fA-F]+)>\s*(?:<([0-9a-fA-F]+)>\s*)?(\d+)")


class Character(NamedTuple):
    """One code of a string, with its text and width."""

    code: bytes
    text: str
    width: float  # in units of the font's size


class SourceFont:
    """A font of the source, which splits strings into characters."""

    def __init__(self, font: pikepdf.Object) -> None:
        self.object = font
        self._miner = PDFResourceManager().get_font(None, _for_pdfminer(font))
        self._composite = font.get("/Subtype") == "/Type0"
        self._maps_codes = isinstance(font.get("/ToUnicode"), pikepdf.Stream)
        self._ranges = _cid_ranges(font.get("/Encoding"))
        widths = enumerate(font.get("/Widths", ()), int(font.get("/FirstChar", 0)))
        self._widths = {code: float(width) for code, width in widths}
        self._known: dict[bytes, Character] = {}
        self.vertical = bool(self._miner.is_vertical())
        self.drawn = font.get("/Subtype") == "/Type3"
        self._units = float(font.FontMatrix[0]) if self.drawn else 0.001
        self.em = self._drawn_em() if self.drawn else 1.0
        self.name = name = _name(font)
        descriptor = self._miner.descriptor
        flags = int(descriptor.get("Flags") or 0)
        self.math = bool(_TEX_MATH.search(name) or _SIGNS.search(name) or math_font(name))
        self.bold = bool(_BOLD.search(name) or flags & _FORCE_BOLD_FLAG)
        self.italic = bool(_ITALIC.search(name) or flags & _ITALIC_FLAG)
        self.mono = bool(_MONO.search(name))
        self.serif = not _SANS.search(name)

    def characters(self, string: bytes) -> Iterator[Character]:
        for code, cid in self._codes(string):
            if (known := self._known.get(code)) is None:
                text = self._text(code, cid)
                width = self._width(cid, text) * self._units
                known = self._known[code] = Character(code, text, width)
            yield known

    def _width(self, cid: int, text: str) -> float:
        """For a font with a standard name, pdfminer passes over the widths that the file gives."""
        if cid in self._widths:
            return self._widths[cid]
        if self.name in _SIGN_WIDTHS and not self._composite:
            return float(self._miner.widths.get(text, _SIGN_WIDTHS[self.name]))
        return self._miner.char_width(cid) / self._miner.hscale

    def _codes(self, string: bytes) -> Iterator[tuple[bytes, int]]:
        at = 0
        while at < len(string):
            length, cid = self._next_code(string, at) if self._composite else (1, string[at])
            yield string[at : at + length], cid
            at += length

    def _next_code(self, string: bytes, at: int) -> tuple[int, int]:
        for low, high, first in self._ranges:
            if low <= (code := string[at : at + len(low)]) <= high:
                return len(low), first + int.from_bytes(code) - int.from_bytes(low)
        cmap = getattr(self._miner, "cmap", None)
        node: Any = cmap.code2cid if isinstance(cmap, CMap) else None
        for length, byte in enumerate(string[at : at + 4], 1):
            node = node.get(byte) if node else None
            if isinstance(node, int):
                return length, node
        return 2, int.from_bytes(string[at : at + 2])

    def _text(self, code: bytes, cid: int) -> str:
        unmapped = not (self._maps_codes or self._composite)
        if unmapped and cid == ord(" ") and self.math:
            return UNKNOWN if _TEX_MATH.search(self.name) else " "  # TeX has a sign there
        if unmapped and self.name == "Symbol":
            return SYMBOL_FONTS["Symbol"].get(cid, UNKNOWN)
        try:
            text = self._miner.to_unichr(int.from_bytes(code) if self._maps_codes else cid)
        except (PDFUnicodeNotDefined, ValueError):
            return UNKNOWN
        if not text or (not text.isspace() and unicodedata.category(text[0]) in ("Cc", "Cs")):
            return UNKNOWN
        # Ligatures, and the radicals that some fonts give for the characters they look like.
        compatible = "\ufb00" <= text <= "\ufb06" or "\u2e80" <= text <= "\u2fdf"
        return unicodedata.normalize("NFKC", text) if compatible else text.replace("\xad", "-")

    def _drawn_em(self) -> float:
        """A Type 3 font has a scale of its own. A letter is about half an em wide."""
        widths = [abs(w * self._units) for w in self._miner.widths.values() if w]
        usual = median(widths) if widths else 0.5
        return 1.0 if 0.25 < usual < 1.2 else 2 * usual


def _name(font: pikepdf.Object) -> str:
    named = font.get("/BaseFont")
    if named is None and "/FontDescriptor" in font:
        named = font.FontDescriptor.get("/FontName")
    spelt = named.unparse()[1:] if isinstance(named, pikepdf.Name) else b""
    data = re.sub(rb"#([0-9a-fA-F]{2})", lambda code: bytes([int(code[1], 16)]), spelt)
    try:
        return data.decode().rpartition("+")[2]
    except UnicodeDecodeError:
        return data.decode("gb18030", "replace").rpartition("+")[2]


def _for_pdfminer(value: Any, depth: int = 0) -> Any:
    if isinstance(value, Decimal):
        return float(value)
    if not isinstance(value, pikepdf.Object):
        return value
    if depth > 6:
        return None
    if isinstance(value, pikepdf.Name):
        return LIT(value.unparse()[1:].decode("latin-1"))
    if isinstance(value, pikepdf.Array):
        return [_for_pdfminer(item, depth + 1) for item in value.as_list()]
    if isinstance(value, pikepdf.String):
        return bytes(value)
    entries = {
        key: _for_pdfminer(value[f"/{key}"], depth + 1) for key in _NEEDED if f"/{key}" in value
    }
    if (
        "/FontDescriptor" in value
        and "/Encoding" not in value
        and "/FontFile" in value.FontDescriptor
    ):
        program = value.FontDescriptor.FontFile  # holds the encoding
        length = {"Length1": int(program.get("/Length1", 0))}
        entries["FontDescriptor"]["FontFile"] = PDFStream(length, program.read_bytes())
    return PDFStream(entries, value.read_bytes()) if isinstance(value, pikepdf.Stream) else entries


def _cid_ranges(encoding: pikepdf.Object | None) -> list[tuple[bytes, bytes, int]]:
    """pdfminer knows the standard CMaps by name, and does not read one that is embedded."""
    if not isinstance(encoding, pikepdf.Stream):
        return []
    sections = re.findall(rb"begincid(?:range|char)(.*?)endcid", encoding.read_bytes(), re.DOTALL)
    return [
        (bytes.fromhex(low.decode()), bytes.fromhex((high or low).decode()), int(cid))
        for section in sections
        for low, high, cid in _HEX_RANGE.findall(section)
    ]
