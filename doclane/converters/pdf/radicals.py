"""Browsers and macOS name a Chinese character by the radical that shares its glyph."""

import numpy as np

from doclane.engines.pdfium.native import Ints

FIRST_RADICAL, LAST_RADICAL = 0x2E80, 0x2FD5
DOOR = 0x2F3E  # it stands for one character in simplified Chinese, and another in traditional

# The radicals that Unicode has no decomposition for. The others are mended with the ligatures.
_CHARACTERS = str.maketrans(
    "⺎⺐⺒⺓⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻗⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲",
    "兀尢巳幺民虎西见角贝车長长门雨青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀",
)


def mend_radicals(codes: Ints) -> None:
    rows = np.flatnonzero((codes >= FIRST_RADICAL) & (codes <= LAST_RADICAL))
    if not len(rows):
        return
    codes[rows] = [_CHARACTERS.get(code, code) for code in codes[rows].tolist()]
    if DOOR in codes[rows] and _is_simplified(codes):
        codes[codes == DOOR] = ord("户")


def _is_simplified(codes: Ints) -> bool:
    text = "".join(map(chr, codes[(codes >= 0x4E00) & (codes <= 0x9FFF)].tolist()))
    return len(text.encode("gb2312", "ignore")) > len(text.encode("big5", "ignore"))
