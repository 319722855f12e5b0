"""Write the lines of a displayed formula: its typeset runs, and the text between them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from doclane.document.box import Box
from doclane.document.latex import as_text
from doclane.pages.content import Run
from doclane.pages.formulas.signs import latex_of
from doclane.pages.lines import Line, spaced_runs
from doclane.pages.patterns import WIDE

SCRIPT_SIZE = 0.86  # of the line's size
RAISED = 0.25  # ems between the bottom of a raised run and that of its line

_PHRASE = r"[^\W\d_Α-ϵ\U0001d400-\U0001d7ff]"
_TOKENS = re.compile(rf" ?{_PHRASE}{{2,}}(?:\.? {_PHRASE}{{2,}})* ?|\S")
_TO_ASCII = str.maketrans("–′’", "-''")
_NUMBER = re.compile(r"[(（](.*)[)）]")


def with_latex(pieces: list[tuple[str, Run]]) -> Iterator[tuple[str, Run]]:
    """The pieces of a line of text, with LaTeX for the characters of each formula."""
    for at, (text, run) in enumerate(pieces):
        if run.typeset is None:
            yield text, run
        elif latex := run.typeset.latex:
            if latex[-1] in "-/":  # it is no hyphen, if the line ends there
                latex = f"{latex[:-1]} {latex[-1]}".lstrip()
            goes_on = at + 1 < len(pieces) and pieces[at + 1][1].typeset is not None
            yield latex + " " * (goes_on or text.endswith(" ")), run
        elif run.typeset.plain:
            yield from ((piece, _shifted(run, shift)) for piece, shift in run.typeset.plain)
            yield " " * text.endswith(" "), run
        else:
            yield text, run


def _shifted(run: Run, shift: int) -> Run:
    if not shift:
        return run
    by = (0.15 if shift > 0 else -0.45) * run.size
    return replace(run, size=0.7 * run.size, top=run.top + by, bottom=run.bottom + by)


def prefer_characters(lines: Sequence[Line]) -> None:
    """A table's cells are read as values, so they have LaTeX only where text would not do."""
    for run in (run for line in lines for run in line.runs):
        if run.typeset and run.typeset.plain:
            run.typeset = run.typeset._replace(latex=None)


def ink_of(line: Line) -> Box:
    boxes = [Box(run.left, run.top, run.right, run.bottom) for run in line.runs]
    return Box.around([*boxes, *(run.typeset.ink for run in line.runs if run.typeset)])


def tag_of(number: str) -> str:
    label = _NUMBER.search(number.replace(" ", ""))
    plain = unicodedata.normalize("NFKC", label[1]).translate(_TO_ASCII) if label else ""
    return plain and f"\\tag{{{plain}}}"


def aligned_row_latex(lines: Sequence[Line], at_relation: bool) -> str | None:
    """A row of several, with an & before its first relation, or else at its start."""
    runs = (run for line in lines for run in line.runs)
    marked = next(
        (run for run in runs if at_relation and run.typeset and run.typeset.relation), None
    )
    latex = row_latex(lines, marked)
    return latex if marked or latex is None else "&" + latex


def row_latex(lines: Sequence[Line], marked: Run | None = None) -> str | None:
    """None if anything in it is not understood."""
    parts: list[str] = []
    for before, line in zip([None, *lines], lines, strict=False):
        if before and not (_is_sign(before) or _is_sign(line)):
            parts.append("\\quad ")
        if not _is_legible(line):
            return None
        for text, run in _in_context(line):
            latex = run.typeset.latex if run.typeset else _run_latex(text, run, line)
            if latex is None:
                return None
            if run is marked and run.typeset and run.typeset.relation:
                at = run.typeset.relation[1]
                latex = f"{latex[:at]}&{latex[at:]}"
            parts.append(_after(parts[-1] if parts else "", latex))
    return "".join(parts)


def _is_sign(line: Line) -> bool:
    return len(line.text) == 1 and not line.text.isalnum()


def _is_legible(line: Line) -> bool:
    """What OCR read, or what is printed over itself, is not known well enough."""
    runs = line.runs
    return all(run.style.font and run.confidence is None for run in runs) and all(
        b.left > a.right - 0.3 * line.size for a, b in pairwise(runs)
    )


def _in_context(line: Line) -> list[tuple[str, Run]]:
    """Each run's text, with the spaces on both sides of it."""
    pieces = spaced_runs(line.runs)
    before = ["", *(text for text, _ in pieces)]
    return [
        (" " * (previous.endswith(" ") and not previous[-3:-1].isalpha()) + text, run)
        for previous, (text, run) in zip(before, pieces, strict=False)
    ]


def _after(before: str, latex: str) -> str:
    """Keeps a command from running into a letter, and a script from being a second one."""
    if latex[:1] in ("^", "_", "'") and re.search(r"[\^_]|'$", before):
        return "{}" + latex
    return " " + latex if latex[:1].isalpha() and re.search(r"\\[A-Za-z]+$", before) else latex


def _run_latex(text: str, run: Run, line: Line) -> str | None:
    latex = ""
    for token in _TOKENS.findall(text):
        piece = latex_of(token.strip(), "italic" if run.style.italic else "upright", run.style.bold)
        if piece is None:
            return None
        is_words = piece.startswith(("\\mathrm", "\\text")) or " " in token.strip()
        is_spaced = token != token.strip() and len(token.strip()) > 1
        latex += as_text(token) if is_words and is_spaced else _after(latex, piece)
    if run.size > SCRIPT_SIZE * line.size or WIDE.match(text.strip()) or not text.strip(" .,;"):
        return latex
    if line.bottom - run.bottom > RAISED * line.size:
        return f"^{{{latex}}}"
    return f"_{{{latex}}}" if run.bottom > line.bottom else None
