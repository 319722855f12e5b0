"""Estimate how text wraps. The fonts that it will be shown in are not known here."""

import re
from functools import lru_cache

from doclane.engines.translation.languages import CJK, is_cjk

# In ems, near Arial's, which is wider than most fonts of Office files.
_WIDTHS = {
    **dict.fromkeys("ijl'|", 0.23),
    **dict.fromkeys(" .,:;!ftI/[]", 0.29),
    **dict.fromkeys("r()-", 0.34),
    **dict.fromkeys("cksvxyzJ", 0.51),
    **dict.fromkeys("ABCDEFGHKLNOPQRSTUVXYZw&", 0.7),
    **dict.fromkeys("mMW%@—", 0.88),
}
_USUAL_WIDTH = 0.57
_UNBROKEN = re.compile(rf"[{CJK}][，。、；：！？）”]* *|[^ {CJK}]+ *| +")


@lru_cache(maxsize=4096)
def ems(text: str) -> float:
    return sum(
        _WIDTHS.get(c) or (1 if is_cjk(c) or "가" <= c <= "힣" else _USUAL_WIDTH) for c in text
    )


def line_widths(text: str, room: float) -> list[float]:
    """The width of each line, where `room` is the most. Both are in ems."""
    room, lines = max(room, 1), []
    for line in text.split("\n"):
        lines.append(0.0)
        for word in _UNBROKEN.findall(line):
            if lines[-1] and lines[-1] + ems(word.rstrip()) > room:
                lines.append(0)
            if (width := ems(word.rstrip())) > room:  # it is broken where the line ends
                lines[-1:] = [*[room] * int(width // room), width % room]
            else:
                lines[-1] += ems(word)
    return [min(width, room) for width in lines]


def widest_word(text: str) -> float:
    return max(
        (ems(word.rstrip()) for word in _UNBROKEN.findall(text.replace("\n", " "))), default=0
    )
