"""What a font's name and flags say of its looks."""

import ctypes
import re
from functools import lru_cache

from doclane.engines.pdfium.native import unchecked
from doclane.pages.content import Style

_base_name = unchecked("FPDFFont_GetBaseFontName")
_flags = unchecked("FPDFFont_GetFlags")

# Font descriptor flags (ISO 32000-1, table 123). Fixed pitch is not used: Chinese fonts set it.
_ITALIC_FLAG = 1 << 6
_FORCE_BOLD_FLAG = 1 << 18

UNNAMED = "unnamed"

_SUBSET = re.compile(r"^[A-Z]{6}\+")
# The short forms are TeX's (CMBX10, SFTI1095), URW's (NimbusRomNo9L-Medi) and Libertine's.
_BOLD = re.compile(
    r"(?i:bold|black|heavy|demi(?!light)|semibd)|-Medi(Ital)?$|[-.,](Bd|B|BI|Blk|Sb|Hv)(It|Cn)?\b"
    r"|^(CM|SF|EC|cm|ec)(?i:B|SSBX|SX|RB)|^Lin\w+[TO][BZ]I?$|^Kp-.*Medium|W[6-9]$|粗"
)
_ITALIC = re.compile(r"(?i:ital|oblique|slant)|It$|[-.]B?I$|^(CM|SF|EC)(BX)?(TI|SL|BI)|^Lin\w+I$")
_MONO = re.compile(
    r"(?i)courier|mono(?!type)|consol|menlo|monaco|typewriter|nimbusmon|(?<!uni)code(pro|-|$)"
    r"|^(cm|sf|ec|tx|t1x)tt"
)
_MATH = re.compile(
    r"(?i)math|^(cm(mi|sy|ex|bsy)|ms[ab]m|eu[fsre][mbx]|rsfs|stmary|wasy|esint|mt(mi|sy|ex)"
    r"|r?n?[tp]xb?(mi|sy|ex)|new[tp]xb?mi|rmtmi|mt2|blex|bbm|dsrom|kp--m|mt.?extra)"
)


def font_style(font: int | None) -> Style:
    if not font:
        return style_named("")
    handle = ctypes.c_void_p(font)
    name = ctypes.create_string_buffer(256)
    _base_name(handle, name, ctypes.c_size_t(len(name)))
    # Chinese producers write font names in GBK.
    return style_named(name.value.decode("gbk", "replace"), max(_flags(handle), 0))


@lru_cache(1024)
def style_named(name: str, flags: int = 0) -> Style:
    name = _SUBSET.sub("", name) or UNNAMED
    math = bool(_MATH.search(name))
    return Style(
        font=name,
        bold=bool(flags & _FORCE_BOLD_FLAG or _BOLD.search(name)),
        italic=not math and bool(flags & _ITALIC_FLAG or _ITALIC.search(name)),
        mono=bool(_MONO.search(name)),
        math=math,
    )
