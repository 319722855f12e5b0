"""Write lines out as one text with its marks, and rejoin words broken at line ends."""

import re
import unicodedata
from collections.abc import Sequence

from doclane.document.metadata import Mark, MarkStyle
from doclane.pages.content import Run
from doclane.pages.formulas.writing import with_latex
from doclane.pages.hyphens import UNDECIDED
from doclane.pages.lines import SCRIPT_SIZE, Line, spaced_runs
from doclane.pages.patterns import WIDE

RAISED, LOWERED = 0.25, 0.03  # ems between the bottom of its box and that of the line

# Not an index, but the print of a form beside a value in larger type.
_WORDS = re.compile(f"{WIDE.pattern}{{4}}|：")
_ACCENTS = dict(
    zip(
        "´¨ˆ˜ˇ˘˙˚¸¯˝",
        "\u0301\u0308\u0302\u0303\u030c\u0306\u0307\u030a\u0327\u0304\u030b",
        strict=True,
    )
)
# Ligatures, and the radicals that some fonts give for the Chinese characters that they look like.
_NEEDS_MENDING = re.compile(
    f"[\ufb00-\ufb06\u2f00-\u2fd5]|\u00ad(?!$)|[{''.join(_ACCENTS)}][aeiouyıcnszrgAEIOUCSZ]"
)
_LAST_WORD = re.compile(r"\S+$")
_FIRST_WORD = re.compile(r"[\w-]+")
_URL = re.compile(r"(?:https?:|www\.)\S*[/_=&?-]$|https?:$|(?:https?://|www\.)\S*\.$")
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder", "bzw"})


def compose(lines: Sequence[Line]) -> tuple[str, list[Mark]]:
    """A hyphen that may be the word's own is left undecided, for `hyphens.settle_hyphens`."""
    text = ""
    marks: list[Mark] = []
    last: dict[MarkStyle, Mark] = {}
    for line in lines:
        if text:
            cut, glue = line_joint(text, line.text)
            text = text[: len(text) - cut] + glue
        pieces = spaced_runs(line.runs) if len(line.runs) > 1 else [(line.text, line.runs[0])]
        for piece, run in with_latex(pieces):
            start = len(text)
            text += piece if piece.isascii() else _NEEDS_MENDING.sub(_mended, piece)
            for style in _styles(run, line):
                end = len(text) - piece.endswith(" ")
                target = run.link if style == "link" else None
                mark = last.get(style)
                if mark and not text[mark["end"] : start].strip() and mark.get("target") == target:
                    mark["end"] = end
                    continue
                last[style] = Mark(start=start, end=end, style=style)
                marks.append(last[style])
                if target:
                    last[style]["target"] = target
    return (text[:-1] + "-" if text.endswith("\u00ad") else text), marks


def as_printed(line: Line) -> str:
    """For a text that carries no marks, and so cannot say which of it is LaTeX."""
    return line.text if any(run.typeset for run in line.runs) else compose([line])[0]


def _mended(found: re.Match[str]) -> str:
    text = found[0]
    if text[0] in _ACCENTS:  # TeX draws an accent, then its letter
        return unicodedata.normalize("NFC", text[1].replace("ı", "i") + _ACCENTS[text[0]])
    return "" if text == "\u00ad" else unicodedata.normalize("NFKC", text)


def _styles(run: Run, line: Line) -> list[MarkStyle]:
    if run.typeset and run.typeset.latex:
        return ["math"]
    styles: list[MarkStyle] = []
    style = run.style
    if style.bold:
        styles.append("bold")
    if style.italic:
        styles.append("italic")
    if run.struck:
        styles.append("strike")
    if run.link:
        styles.append("link")
    elif style.mono and not line.style.mono:
        styles.append("code")
    if run.size < SCRIPT_SIZE * line.size and style.font and not run.added:
        if line.bottom - run.bottom > RAISED * line.size:
            styles.append("sup")
        elif run.bottom - line.bottom > LOWERED * line.size and not _WORDS.search(run.text):
            styles.append("sub")
    return styles


def line_joint(before: str, after: str) -> tuple[int, str]:
    """How many characters to cut from the end of a line, and what to put before the next."""
    end = before[-1:]
    if end == "\u00ad":
        return 1, ""
    if WIDE.match(end) or WIDE.match(after):
        return 0, ""
    if end in "-‐" and before[-2:-1].strip():
        return _hyphen_joint(before, after)
    if end in "—–/\u2011" and before[-2:-1].strip():
        return 0, ""
    if end in "_=&?.:" and not after[:1].isupper() and _URL.search(before[-200:]):
        return 0, ""
    return 0, " "


def _hyphen_joint(before: str, after: str) -> tuple[int, str]:
    found_head, found_tail = _LAST_WORD.search(before[-80:]), _FIRST_WORD.match(after)
    if not found_head or not found_tail or not before[-2].isalpha():
        return 0, ""
    head, tail = found_head[0][:-1].lstrip("(“\"'"), found_tail[0]
    if tail in _CONJUNCTIONS:  # "pre- and post-war"
        return 0, " "
    is_compound = (
        not (tail.isupper() if head.isupper() else tail[0].islower())
        or len(head) < 2
        or "/" in head
        or (head.count("-") + tail.strip("-").count("-") > 1)  # "state-of-the-art"
    )
    return (0, "") if is_compound else (1, UNDECIDED)


def shifted(marks: Sequence[Mark], by: int) -> list[Mark]:
    """The marks of a text that has gained or lost characters at its start."""
    moved = []
    for mark in marks:
        if mark["end"] + by > 0:
            moved.append(mark.copy())
            moved[-1]["start"], moved[-1]["end"] = max(mark["start"] + by, 0), mark["end"] + by
    return moved


def concatenate(
    text: str, marks: Sequence[Mark], more: str, more_marks: Sequence[Mark]
) -> tuple[str, list[Mark]]:
    """Join the halves of a text that a column or a page broke."""
    cut, glue = line_joint(text, more) if text and more else (0, "")
    text = text[: len(text) - cut]
    for mark in marks:
        mark["end"] = min(mark["end"], len(text))
    joined = list(marks)
    ending = {
        (mark["style"], mark.get("target")): mark for mark in marks if mark["end"] == len(text)
    }
    for mark in shifted(more_marks, len(text) + len(glue)):
        before = ending.get((mark["style"], mark.get("target")))
        if before and mark["start"] == len(text) + len(glue):
            before["end"] = mark["end"]
        else:
            joined.append(mark)
    return text + glue + more, joined


def without_usual_type(marks: list[Mark], text: str, is_heading: bool) -> list[Mark]:
    """The type that a whole heading is set in is no emphasis."""
    return [
        mark
        for mark in marks
        if mark["start"] < mark["end"] <= len(text)
        and not (
            is_heading
            and mark["style"] in ("bold", "italic")
            and mark["end"] - mark["start"] == len(text)
        )
    ]
