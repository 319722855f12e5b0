"""Settle characters that look alike, such as a dash and 一, by what stands round them."""

import re
from collections.abc import Sequence

from doclane.pages.content import Run

LEAST_SYMBOLS = 4  # in one row or column, for it to list chemical elements

_SYMBOLS = (
    "Li|Be|Na|Mg|Si|Ca|Ti|Cr|Mn|Fe|Co|Ni|Cu|Zn|As|Zr|Nb|Mo|Ru|Pd|Ag|Cd|Sn|Sb|Ba|Nd|Ta|Pb|Bi|Hg"
)
_SYMBOL = re.compile(f"(?:{_SYMBOLS})(?![a-z])")
_MISREAD_SYMBOL = {"A1": "Al", "AI": "Al", "C1": "Cl", "CI": "Cl", "0": "O"}
_ALLOY = re.compile(rf"\b(?:{_SYMBOLS})-[\d.]+[A-Za-z][\w.-]*")
_ALUMINIUM = re.compile(r"(?<=\d)A[1I]l?(?![\d.a-z])")
_NUMERALS = frozenset("二三四五六七八九十")


def settle_lookalikes(runs: Sequence[Run], bars: Sequence[Run]) -> None:
    """`bars` are those of the runs whose ink is one level stroke."""
    is_bar = set(map(id, bars))
    numerals = [run for run in runs if run.text.strip() in _NUMERALS and id(run) not in is_bar]
    for bar in bars:
        is_numbering = any(_in_one_column(bar, run) or _in_one_row(bar, run) for run in numerals)
        in_a_cell = any(run.right < bar.left and _in_one_row(bar, run) for run in runs)
        if bar.text.strip() != "-" and in_a_cell and not is_numbering:
            _rewrite(bar, "—")
        elif is_numbering and bar.text.strip() in "一二":
            _rewrite(bar, "一")
    symbols = [run for run in runs if _SYMBOL.fullmatch(run.text.strip())]
    for run in runs:
        if (symbol := _MISREAD_SYMBOL.get(run.text.strip())) and _is_among(run, symbols):
            _rewrite(run, f"{symbol} ")
        elif (text := _ALLOY.sub(lambda m: _ALUMINIUM.sub("Al", m[0]), run.text)) != run.text:
            _rewrite(run, text)


def _is_among(run: Run, symbols: Sequence[Run]) -> bool:
    return any(
        sum(together(run, symbol) for symbol in symbols) >= LEAST_SYMBOLS
        for together in (_in_one_row, _in_one_column)
    )


def _in_one_row(run: Run, other: Run) -> bool:
    return run.top < (other.top + other.bottom) / 2 < run.bottom


def _in_one_column(run: Run, other: Run) -> bool:
    return run.left < other.right and other.left < run.right


def _rewrite(run: Run, text: str) -> None:
    run.starts = run.starts if len(text) == len(run.text) else None
    run.text = text
