"""Cut a format code into its sections, and each section into tokens."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Kind = Literal["literal", "digit", "sign", "exponent", "general", "text", "date", "elapsed", "noon"]

_NAMED_LOCALES = {
    "zh-cn": 0x804,
    "zh-tw": 0x404,
    "zh-hk": 0xC04,
    "ja-jp": 0x411,
    "de-de": 0x407,
    "fr-fr": 0x40C,
    "es-es": 0xC0A,
}
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_CONDITION = re.compile(r"(<>|[<>]=?|=)\s*(-?\d*\.?\d+(?:[eE][-+]?\d+)?)")
_TOKEN = re.compile(
    r"""
      "(?P<quoted>[^"]*)"? | (?:\\|!(?=\.))(?P<escaped>.) | (?P<space>_.) | (?P<fill>\*.)
    | \[(?P<elapsed>h+|m+|s+)\] | \[(?P<bracket>[^\]]*)\]
    | (?P<general>General|G/通用格式|G/標準) | (?P<noon>AM/PM|A/P|上午/下午)
    | (?P<exponent>E[-+](?=[0\#?])) | (?P<date>y+|m+|d+|h+|s+|e+|g+|a{3,4})
    | (?P<digit>[0\#?]) | (?P<sign>[.,%/]) | (?P<text>@) | (?P<end>;) | (?P<literal>.)
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)


class Token(NamedTuple):
    """One placeholder or literal of a format code."""

    kind: Kind
    text: str


@dataclass(slots=True)
class Section:
    """The part of a format code between two semicolons."""

    tokens: list[Token] = field(default_factory=list)
    condition: Callable[[float], bool] | None = None
    locale: int = 0  # a Windows language id
    numerals: int = 0  # the n of [DBNum n]

    def has(self, *kinds: Kind) -> bool:
        return any(token.kind in kinds for token in self.tokens)


def parse_sections(code: str) -> list[Section]:
    sections = [Section()]
    for found in _TOKEN.finditer(code):
        kind = found.lastgroup or "literal"
        text, tokens = found[kind], sections[-1].tokens
        if kind == "end":
            sections.append(Section())
        elif kind == "bracket":
            _apply_bracket(text, sections[-1])
        elif kind in ("quoted", "escaped", "space"):
            tokens.append(Token("literal", " " if kind == "space" else text))
        elif kind != "fill":
            text = text.lower() if kind in ("date", "elapsed") else text
            tokens.append(Token(kind, text))  # type: ignore[arg-type]
    return sections


def _apply_bracket(text: str, section: Section) -> None:
    """A currency and locale, a condition or a numeral style. Colours say nothing in text."""
    if text.startswith("$"):
        currency, _, locale = text[1:].partition("-")
        if currency:
            section.tokens.append(Token("literal", currency))
        locale = locale.partition(",")[0].lower()
        if re.fullmatch("[0-9a-f]+", locale):
            section.locale = int(locale, 16) & 0xFFFF
        else:
            section.locale = _NAMED_LOCALES.get(locale.removesuffix("-x-gannen"), 0)
    elif condition := _CONDITION.fullmatch(text):
        compare, bound = _COMPARISONS[condition[1]], float(condition[2])
        section.condition = lambda value: compare(value, bound)
    elif numerals := re.fullmatch("dbnum([1-3])", text.lower()):
        section.numerals = int(numerals[1])
