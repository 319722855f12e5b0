"""The ways in which headings are numbered."""

import re

_HAN = "[一二三四五六七八九十百零〇\\d]+"
# Schemes of numbering, from the outermost.
_SCHEMES = tuple(
    map(
        re.compile,
        (
            rf"第\s*{_HAN}\s*(?:[编篇卷]|部分)|(?i:part)\s+(?:\d+|[IVX]+)\b",
            rf"第\s*{_HAN}\s*章|(?i:chapter|kapitel|appendix|annex)\s+(?:\d+|[IVX]+|[A-Z])\b",
            rf"第\s*{_HAN}\s*节",
            r"[一二三四五六七八九十]+\s*[、．.]|(?:[IVX]{2,5}|[IVX])\.\s",
            r"[（(][一二三四五六七八九十]+[）)]|[A-Z]\.\s",
            r"\d{1,2}(?:[.、．]\s*|\s+)(?=[^\d\s.])",
            r"(?:\d{1,2}|[A-Z])\.\d{1,2}\.?\s*(?=[^\d\s.%])",
            r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2}){2}\.?\s*(?=[^\d\s.])",
            r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2}){3,}\.?\s*(?=[^\d\s.])",
            r"[（(]?\d{1,2}[）)]",
        ),
    )
)
UNNUMBERED = -1
HAN_SCHEMES = range(5)
DECIMAL_SCHEMES = range(6, 9)


def scheme_of(text: str) -> int:
    return next((i for i, scheme in enumerate(_SCHEMES) if scheme.match(text)), UNNUMBERED)


def without_number(text: str) -> str:
    found = next(filter(None, (scheme.match(text) for scheme in _SCHEMES)), None)
    return text[found.end() :] if found else text
