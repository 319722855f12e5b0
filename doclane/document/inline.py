"""Write text with its marks, as Markdown or as HTML."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from doclane.document.escaping import (
    escape_inline,
    escape_math,
    fence_for,
    paired_syntax,
    safe_url,
)
from doclane.document.metadata import Mark
from doclane.document.signs import without_signs

TAGS = {
    "sup": "sup",
    "sub": "sub",
    "code": "code",
    "italic": "i",
    "bold": "b",
    "strike": "s",
    "underline": "u",
}
DELIMITERS = {"italic": "*", "bold": "**", "strike": "~~"}
_WORDS = re.compile(r"[^\W_](.*[^\W_])?", re.DOTALL)


class Run(NamedTuple):
    text: str
    styles: frozenset[str]
    link: str | None = None
    note: str | None = None


def note_label(label: str) -> str:
    return re.sub(r"[\W_]", lambda found: f"-{ord(found[0]):x}", label)


def inline_markdown(text: str, marks: Sequence[Mark] | None) -> str:
    if not marks:
        return escape_inline(text)
    text, marks = without_signs(text, marks)
    used = {mark["style"] for mark in marks}
    paired = paired_syntax(text, has_links="link" in used or "note" in used)
    for character, style in (("$", "math"), ("~", "strike")):
        if style in used and character not in paired:
            paired += character
    if len(marks) == 1 and used <= TAGS.keys() and _covers(marks[0], text):  # as is commonest
        return _styled(Run(text, frozenset(used)), paired, "", "")
    parts: list[str] = []
    for link, group in groupby(_runs(text, marks), key=lambda run: run.link):
        written = _markdown_runs(list(group), paired)
        if parts and parts[-1].endswith("!") and (link or written.startswith("[")):
            parts[-1] = parts[-1][:-1] + "\\!"  # or the link would be a picture
        if link and written.strip():
            before, label, after = written.partition(written.strip())
            written = f"{before}[{label}]({link}){after}"
        parts.append(written)
    return "".join(parts)


def _covers(mark: Mark, text: str) -> bool:
    return mark["start"] == 0 and mark["end"] == len(text)


def inline_html(text: str, marks: Sequence[Mark] | None) -> str:
    parts = []
    for run in styled_runs(text, marks):
        if run.note:
            parts.append(f"<sup>[{html.escape(run.note)}]</sup>")
            continue
        written = html.escape(run.text, quote=False)
        written = f"${written}$" if "math" in run.styles else _in_tags(written, run.styles)
        parts.append(f'<a href="{html.escape(run.link)}">{written}</a>' if run.link else written)
    return "".join(parts).replace("\n", "<br>")


def styled_runs(text: str, marks: Sequence[Mark] | None) -> Iterator[Run]:
    """For a format that can raise and lower text itself."""
    return _runs(*without_signs(text, marks or ()))


def _runs(text: str, marks: Sequence[Mark]) -> Iterator[Run]:
    """Cut the text wherever a mark starts or ends."""
    starting: dict[int, list[Mark]] = defaultdict(list)
    for mark in marks:
        starting[mark["start"]].append(mark)
    cuts = sorted({0, len(text), *starting, *(mark["end"] for mark in marks)})
    active: list[Mark] = []
    for start, end in pairwise([*cuts, cuts[-1]]):
        for mark in starting.get(start, ()):
            if mark["style"] == "note":
                yield Run("", frozenset(), note=mark.get("target"))
            else:
                active.append(mark)
        active = [mark for mark in active if mark["end"] > start]
        if piece := text[start:end]:
            link = next((m.get("target") for m in active if m["style"] == "link"), None)
            yield Run(
                piece, frozenset(m["style"] for m in active), safe_url(link) if link else None
            )


def _markdown_runs(runs: list[Run], paired: str) -> str:
    parts: list[str] = []
    before = ""
    for run, following in zip(runs, [*runs[1:], None], strict=True):
        if run.note:
            written = f"[^{note_label(run.note)}]"
            if before == "!":
                parts[-1] = parts[-1][:-1] + "\\!"
        elif "math" in run.styles:
            written = f"${escape_math(run.text)}$"
        else:
            written = _styled(run, paired, before, following.text[:1] if following else "")
            if written[0] in "(:" and before == "]":
                written = "\\" + written  # or the note before it would be a link or a definition
        parts.append(written)
        before = written[-1]
    return "".join(parts)


def _styled(run: Run, paired: str, before: str, after: str) -> str:
    core = run.text.strip()
    styles = run.styles - {"link"}
    if not core or not styles:
        return escape_inline(run.text, paired)
    head, _, tail = run.text.partition(core)
    touches = not head and before in ("*", "~", "`")
    if styles == {"code"} and not touches and "\n" not in core:
        fence = fence_for(core, 1)
        padding = " " if "`" in core else ""
        return f"{head}{fence}{padding}{core}{padding}{fence}{tail}"
    words = _WORDS.search(core)
    if touches or styles - DELIMITERS.keys() or ("strike" in styles and len(styles) > 1):
        return f"{head}{_in_tags(escape_inline(core, paired), styles)}{tail}"
    if not words:
        return escape_inline(run.text, paired)
    # A delimiter between punctuation and a letter is not one (CommonMark's flanking rule), which
    # Chinese meets all the time. The punctuation moves outside.
    start = words.start() if before.strip() and not head else 0
    end = words.end() if after.strip() and not tail else len(core)
    delimiter = "".join(mark for style, mark in DELIMITERS.items() if style in styles)
    pieces = (head + core[:start], core[start:end], core[end:] + tail)
    return delimiter.join(escape_inline(piece, paired) for piece in pieces)


def _in_tags(written: str, styles: frozenset[str]) -> str:
    for style, tag in TAGS.items():
        if style in styles:
            written = f"<{tag}>{written}</{tag}>"
    return written
