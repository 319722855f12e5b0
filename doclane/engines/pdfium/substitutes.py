"""The fonts that stand in for those that a PDF names and does not embed.

PDFium would look for them on the machine, and it leaves out text for which it finds no glyph. So
it is shown none of the machine's fonts: it has its own for Latin, and gets one from Doclane's
dependencies for Chinese, Japanese and Korean. Text, boxes and pictures are then alike everywhere.
"""

import atexit
import ctypes
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import pypdfium2.raw as raw

_CJK_CHARSETS = (
    raw.FXFONT_SHIFTJIS_CHARSET,
    raw.FXFONT_HANGEUL_CHARSET,
    raw.FXFONT_GB2312_CHARSET,
    raw.FXFONT_CHINESEBIG5_CHARSET,
)
_CJK_HANDLE = 1
_CJK_NAME = b"Noto Sans CJK\0"
_WHOLE_FILE = 0  # in the place of a table's tag


def cjk_font_path() -> Path:
    return Path(str(files("noto_cjk_sans_jp_regular") / "NotoSansCJKjp-Regular.otf"))


@cache
def install_substitutes() -> object:
    """Holds for the whole process. The cache keeps alive what PDFium points to."""
    interface = raw.FPDF_SYSFONTINFO(version=1)
    kinds = dict(interface._fields_)
    interface.MapFont = kinds["MapFont"](_map_font)
    interface.GetFontData = kinds["GetFontData"](_font_data)
    interface.GetFaceName = kinds["GetFaceName"](_face_name)
    raw.FPDF_SetSystemFontInfo(interface)
    atexit.register(raw.FPDF_SetSystemFontInfo, None)
    return interface


def _map_font(_: Any, weight: int, italic: int, charset: int, *rest: Any) -> int | None:
    return _CJK_HANDLE if charset in _CJK_CHARSETS else None


def _font_data(_: Any, font: int, table: int, buffer: Any, room: int) -> int:
    if table != _WHOLE_FILE:
        return 0
    path = cjk_font_path()
    size = path.stat().st_size
    if buffer and room >= size:
        with path.open("rb") as stream:
            stream.readinto(ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ubyte * size)).contents)
    return size


def _face_name(_: Any, font: int, buffer: Any, room: int) -> int:
    """PDFium keeps a copy of the font for each name, so all requests get the same."""
    if buffer and room >= len(_CJK_NAME):
        ctypes.memmove(buffer, _CJK_NAME, len(_CJK_NAME))
    return len(_CJK_NAME)
