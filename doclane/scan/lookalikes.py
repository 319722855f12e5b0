"""Tell a dash from 一, which looks the same, by what stands round it."""

from collections.abc import Sequence

from doclane.pages.content import Run

_NUMERALS = frozenset("二三四五六七八九十")


def settle_bars(runs: Sequence[Run], bars: Sequence[Run]) -> None:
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


def _in_one_row(run: Run, other: Run) -> bool:
    return run.top < (other.top + other.bottom) / 2 < run.bottom


def _in_one_column(run: Run, other: Run) -> bool:
    return run.left < other.right and other.left < run.right


def _rewrite(run: Run, text: str) -> None:
    run.starts = run.starts if len(text) == len(run.text) else None
    run.text = text
