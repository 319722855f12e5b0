"""Fonts, which in RTF also settle how bytes become characters."""

from dataclasses import dataclass, field

from doclane.converters.common.symbols import SYMBOL_FONTS, from_symbol_font
from doclane.document import Document

_WESTERN = 0
_CODE_PAGES = {
    77: 10000, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258,
    177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850,
}  # fmt: skip
_CODECS = {936: "gb18030", 10000: "mac_roman", 65001: "utf-8"}
_MULTIBYTE = (932, 936, 949, 950, 65001)


@dataclass(slots=True)
class Font:
    """An entry of the font table."""

    name: str = ""
    charset: int | None = None
    code_page: int | None = None


@dataclass(slots=True)
class Fonts:
    """The font table, which decodes text by each font's code page."""

    document: Document
    code_page: int = 1252
    default: int = 0
    table: dict[int, Font] = field(default_factory=dict)

    def get(self, index: int) -> Font:
        return self.table.setdefault(self.default if index < 0 else index, Font())

    def decode(self, data: bytes, index: int, is_western: bool) -> str:
        font = self.get(index)
        if font.name in SYMBOL_FONTS:
            return from_symbol_font(data.decode("latin-1"), font.name, self.document)
        if data.isascii():
            return data.decode()
        pages = [font.code_page or _CODE_PAGES.get(font.charset or -1, self.code_page)]
        if font.charset == _WESTERN and not font.code_page:
            # Many programs write Chinese in a font that they call Western.
            pages = [*pages, 1252] if self.code_page in _MULTIBYTE and not is_western else [1252]
        for page in pages:
            try:
                return data.decode(_CODECS.get(page, f"cp{page}"))
            except (UnicodeDecodeError, LookupError):
                continue
        self.document.warn("undecodable_bytes", "Some text is not in its font's encoding.")
        return data.decode(_CODECS.get(pages[0], "cp1252"), "replace")
