"""Write a number that has no sign: plain, scientific or as a fraction."""

import re
from collections.abc import Callable, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import partial

from doclane.converters.common.number_formats.chinese import spell_numbers
from doclane.converters.common.number_formats.sections import Section, Token

Writer = Callable[[float], str]

MAX_QUICK_PLACES = 10
_EXACT = Context(prec=2000, rounding=ROUND_HALF_UP)
_POINT, _COMMA, _SLASH, _PERCENT = (Token("sign", sign) for sign in ".,/%")
_PADDING = {"0": "0", "?": " ", "#": ""}


def general(value: float) -> str:
    """All 15 digits that Excel keeps, as in a column that is wide enough."""
    text = f"{value:.15g}"
    if "e" not in text:
        return "0" if text == "-0" else text
    return f"{Decimal(text):f}" if 1e-9 <= abs(value) < 1e21 else text.upper()


def number_writer(section: Section) -> Writer:
    tokens = section.tokens
    shape = "".join(map(_shape, tokens))
    write: Writer
    if section.has("general", "text") or not section.has("digit"):
        write = partial(_write_general, tokens)
    elif fraction := re.search(r"(#+)/(#+|9[9#]*)", shape):
        write = partial(_write_fraction, tokens, fraction)
    elif "E" in shape:
        write = partial(_write_scientific, tokens, shape.index("E"))
    else:
        write = _Decimals(tokens).quickest()
    if section.numerals:
        spelled = section.has("general")
        return lambda value: spell_numbers(write(value), section, by_place=spelled)
    return write


def _shape(token: Token) -> str:
    if token.kind == "literal":
        return "9" if token.text.isdecimal() else " "
    return (
        token.text if token.kind == "sign" else {"digit": "#", "exponent": "E"}.get(token.kind, " ")
    )


def _write_general(tokens: Sequence[Token], value: float) -> str:
    return "".join(general(value) if t.kind in ("general", "text") else t.text for t in tokens)


class _Decimals:
    """Digits on either side of a point, with any text between them."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._shift = 2 * (_PERCENT in tokens)
        self._grouped = False
        kept: list[Token] = []
        for index, token in enumerate(tokens):
            if token != _COMMA or not kept or not (kept[-1].kind == "digit" or kept[-1] == _POINT):
                kept.append(token)
            elif any(after.kind == "digit" for after in tokens[index + 1 : index + 2]):
                self._grouped = True
            else:
                self._shift -= 3  # a comma after the digits counts in thousands
        point = kept.index(_POINT) if _POINT in kept else len(kept)
        self._whole, self._fraction = kept[:point], kept[point:]
        if not any(token.kind == "digit" for token in self._whole):
            self._whole.append(Token("digit", "#"))
        self.places = sum(token.kind == "digit" for token in self._fraction)
        self._step = Decimal(1).scaleb(-self.places)

    def quickest(self) -> Writer:
        """Most formats are like #,##0.00 between two texts, which Python can write itself."""
        tokens = [*self._whole, *self._fraction]
        shape = "".join(t.text if t.kind == "digit" or t == _POINT else " " for t in tokens)
        plain = re.fullmatch(r" *(#*0(?:\.0+)?) *", shape)
        if not plain or self.places > MAX_QUICK_PLACES:
            return self.write
        before = "".join(token.text for token in tokens[: plain.start(1)])
        after = "".join(token.text for token in tokens[plain.end(1) :])
        spec = f"{',' * self._grouped}.{self.places}f"
        factor, units = 10.0**self._shift, 10.0 ** (self._shift + self.places)

        def write(value: float) -> str:
            scaled = value * units
            # Python rounds a half to even, and shows digits beyond Excel's 15.
            if scaled > 1e12 or 0.49 < scaled % 1 < 0.51:
                return self.write(value)
            return f"{before}{value * factor:{spec}}{after}"

        return write

    def write(self, value: float) -> str:
        exact = Decimal(f"{value:.15g}").scaleb(self._shift)
        whole, _, fraction = f"{_EXACT.quantize(exact, self._step):f}".partition(".")
        before = _fill_whole(self._whole, whole.lstrip("0"), self._grouped)
        return before + _fill_fraction(self._fraction, fraction.rstrip("0"))


def _fill_whole(tokens: Sequence[Token], digits: str, grouped: bool = False) -> str:
    """Fill the places from the right. The leftmost takes all the digits that are left."""
    places = sum(token.kind == "digit" for token in tokens)
    parts: list[str] = []
    written = 0
    for kind, text in reversed(tokens):
        if kind != "digit":
            parts.append(text)
            continue
        places -= 1
        cut = -1 if places else 0
        taken, digits = digits[cut:] or _PADDING[text], digits[:cut]
        for digit in reversed(taken):
            if grouped and written and written % 3 == 0 and digit != " ":
                parts.append(",")
            parts.append(digit)
            written += 1
    return "".join(reversed(parts))


def _fill_fraction(tokens: Sequence[Token], digits: str) -> str:
    rest = iter(digits)
    return "".join(
        [next(rest, _PADDING[text]) if kind == "digit" else text for kind, text in tokens]
    )


def _write_scientific(tokens: Sequence[Token], at: int, value: float) -> str:
    mantissa = tokens[:at]
    whole = mantissa[: mantissa.index(_POINT)] if _POINT in mantissa else mantissa
    step = max(sum(token.kind == "digit" for token in whole), 1)
    decimals = _Decimals(mantissa)
    exact = Decimal(f"{value:.15g}")
    exponent = exact.adjusted() // step * step if value else 0
    if _EXACT.quantize(exact.scaleb(-exponent), Decimal(1).scaleb(-decimals.places)) >= 10**step:
        exponent += step
    letter, plus = tokens[at].text[0], tokens[at].text[1]
    sign = "-" if exponent < 0 else plus.strip("-")
    power = _fill_whole(tokens[at + 1 :], str(abs(exponent)))
    return f"{decimals.write(float(exact.scaleb(-exponent)))}{letter}{sign}{power}"


def _write_fraction(tokens: Sequence[Token], found: re.Match[str], value: float) -> str:
    before, after = tokens[: found.start()], tokens[found.end() :]
    below = "".join(token.text for token in tokens[found.start(2) : found.end()])
    is_mixed = any(token.kind == "digit" for token in before)
    if below.isdecimal() and int(below):
        denominator = int(below)
        numerator = int(Fraction(value) * denominator + Fraction(1, 2))
    else:
        numerator, denominator = (
            Fraction(value).limit_denominator(10 ** len(below) - 1).as_integer_ratio()
        )
    whole, numerator = divmod(numerator, denominator) if is_mixed else (0, numerator)
    digits = str(whole) if whole or not numerator else ""
    head = _fill_whole([t for t in before if t != _COMMA], digits, _COMMA in before)
    tail = "".join(token.text for token in after)
    if is_mixed and not numerator:
        return head.rstrip() + tail
    return f"{head}{numerator}/{denominator}{tail}"
