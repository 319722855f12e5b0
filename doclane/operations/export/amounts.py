"""Tell a column's amounts from its identifiers. What is in doubt stays text, and loses nothing."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

MOST_DIGITS = 15  # that Excel keeps
LONG_CODE = 10  # bare digits: a telephone or account number, unless its column is one of amounts

_TRIANGLES = ("△", "▲")  # minus, in Japanese, Korean and Taiwanese accounts
_CURRENCY = r"(?:US|HK|NT|A|C|R)?\$|[€£¥₹₩₽元]"
_SHAPE = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−–△▲])? ?(?P<before>(?:{_CURRENCY}) ?)?"
    r"(?P<late_sign>[-−(△▲])?"
    rf"(?P<digits>[0-9](?:[0-9,. ']*[0-9])?)(?P<after> ?(?:%|{_CURRENCY}))?(?P<close>\))?"
    r"(?P<last_sign>[-−])?"
)
_POINT = re.compile(
    r"(0|[1-9]\d*|[1-9]\d{0,2}(?:[, ']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?"
)
_COMMA = re.compile(r"(0|[1-9]\d*|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,(\d+))?")
_NO_AMOUNT = re.compile(r"\(\d\d?\)|\+[\d ]{10,}")  # a list's label, or a telephone number
_RISE_AND_FALL = re.compile(r"[▽▼] ?\D? ?\d")  # beside which a triangle on its base is a rise
_CODE_HEADER = re.compile(
    r"\b(id|no|nr|code|zip|postcode|phone|telephone|tel|mobile|fax|isbn|sku|ean|account|ref|version"
    r"|section|clause|number(?! of))\b|#|(?<!序)[号號]|[编代条]码|[編代條]碼"
    r"|邮编|电话|電話|手机|传真|身份证|联系方式|版本",
    re.IGNORECASE,
)
_AMOUNT_HEADER = re.compile(
    r"amount|total|balance|revenue|sales|price|cost|value|assets|population|\b(no\.?|#) of"
    r"|[额額价價]|收入|支出|合计|资产|数量",
    re.IGNORECASE,
)


class Amount(NamedTuple):
    value: Decimal
    format: str  # Excel's, which shows it as the document does


def column_amounts(column: Sequence[str], header_rows: int) -> list[Amount | None]:
    """For each cell, its amount if it is one."""
    header = " ".join(column[: header_rows or 1]).replace("_", " ")
    of_amounts = bool(_AMOUNT_HEADER.search(header))
    shapes = [_SHAPE.fullmatch(_plain(text)) for text in column[header_rows:]]
    digits = [shape["digits"] for shape in shapes if shape]
    of_codes = not of_amounts and (
        bool(_CODE_HEADER.search(header)) or any(map(_looks_like_code, digits))
    )
    # Only a figure that cannot be read otherwise shows that commas are decimal.
    by_comma = sum(bool(_COMMA.fullmatch(d)) - bool(_POINT.fullmatch(d)) for d in digits) > 0
    grammar = _COMMA if by_comma else _POINT
    if _triangles_may_be_rises(column, shapes):
        shapes = [shape if shape and _sign(shape) not in _TRIANGLES else None for shape in shapes]
    amounts: list[Amount | None] = [None] * min(header_rows, len(column))
    for shape in shapes:
        is_code = shape and of_codes and not (shape["before"] or shape["after"] or "," in shape[0])
        amounts.append(_amount(shape, grammar) if shape and not is_code else None)
    return amounts


def _triangles_may_be_rises(column: Sequence[str], shapes: Sequence[re.Match[str] | None]) -> bool:
    """In accounts, a solid triangle stands among gains that have no sign."""
    signs = {_sign(shape) for shape in shapes if shape and shape["digits"].strip("0.,")}
    return not signs & {"", "△"} or any(map(_RISE_AND_FALL.search, column))


def _plain(text: str) -> str:
    """Full-width digits and fixed spaces become the usual ones; raised and ringed digits do not."""
    if text.isascii():
        return text.strip()
    wide = (unicodedata.decomposition(c).startswith(("<wide>", "<noBreak>")) for c in text)
    pairs = zip(text, wide, strict=True)
    return "".join(unicodedata.normalize("NFKC", c) if w else c for c, w in pairs).strip()


def _looks_like_code(digits: str) -> bool:
    return digits.isdigit() and (len(digits) >= LONG_CODE or (digits[0] == "0" and digits != "0"))


def _sign(shape: re.Match[str]) -> str:
    """All that stand before or after the digits, other than brackets."""
    signs = shape.group("sign", "late_sign", "last_sign")
    return "".join(sign for sign in signs if sign and sign != "(")


def _amount(shape: re.Match[str], grammar: re.Pattern[str]) -> Amount | None:
    number = grammar.fullmatch(shape["digits"])
    bracketed = bool(shape["open"] or shape["late_sign"] == "(")
    sign = _sign(shape)
    if not number or bracketed != bool(shape["close"]) or len(sign) > 1:
        return None
    whole, fraction = re.sub(r"\D", "", number[1]), number[2] or ""
    if len((whole + fraction).lstrip("0")) > MOST_DIGITS or _NO_AMOUNT.fullmatch(shape[0]):
        return None
    value = Decimal(f"{whole}.{fraction or 0}")
    if shape["last_sign"] and not fraction and whole == number[1]:
        return None  # "2020-" and "18-" are open ranges
    if bracketed or sign not in ("", "+"):
        value = -value
    format = ("0" if whole == number[1] else "#,##0") + f".{'0' * len(fraction)}".rstrip(".")
    before, after = shape["before"] or "", shape["after"] or ""
    if after.endswith("%"):
        value, format, after = value / 100, f"{format}%", ""
    format = f'"{before}"{format}"{after}"'.replace('""', "")
    if bracketed:
        return Amount(value, f"{format};({format})")
    return Amount(value, f'{format};"{sign}"{format}' if sign in _TRIANGLES else format)
