"""Estimate how text wraps. The fonts that it will be shown in are not known here."""

import re
from functools import lru_cache

from doclane.engines.translation.languages import CJK, is_cjk

# In ems, near those of Verdana and of DejaVu Sans, which stands in for fonts that are missing.
# Most fonts are narrower, so text that fits by these widths fits in them too.
_WIDTHS = {
    **dict.fromkeys("ijlI'|", 0.28),
    **dict.fromkeys(" .,:;!/", 0.33),
    **dict.fromkeys("frt()[]-", 0.39),
    **dict.fromkeys("cksvxyzJ", 0.56),
    **dict.fromkeys("ABCDGHKNOQRUVXZw&", 0.74),
    **dict.fromkeys("mMW%@—", 0.97),
}
_USUAL_WIDTH = 0.63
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
