"""MathType and Equation Editor objects as LaTeX: whole, or not at all."""

import io
import re
from collections.abc import Sequence
from itertools import groupby

from doclane.converters.common.ooxml.mtef import (
    CHARACTER,
    LINE,
    MATRIX,
    PILE,
    MtefReader,
    MtefRecord,
)
from doclane.document.latex import FUNCTIONS, as_math, as_text, environment, tidy

MAX_BYTES = 1024**2
TEXT, FUNCTION, VECTOR, EAST_ASIAN_TEXT = 1, 2, 7, 12  # typefaces
_SPACES = re.compile("[\ueb00-\ueb08\uef00-\uef08]")  # MathType's own, and its alignment mark
_UNREADABLE = re.compile("[\x00-\x08\ud800-\uf8ff]")

# In these patterns, #1, #2 and #3 stand for the slots.
_ACCENTS = {
    2: r"\dot{#1}", 3: r"\ddot{#1}", 4: r"\dddot{#1}", 5: "#1'", 6: "#1''", 8: r"\tilde{#1}",
    9: r"\hat{#1}", 10: r"\not{#1}", 11: r"\vec{#1}", 12: r"\overleftarrow{#1}",
    13: r"\overleftrightarrow{#1}", 14: r"\vec{#1}", 17: r"\bar{#1}", 18: "#1'''",
    19: r"\overset{\frown}{#1}", 20: r"\breve{#1}", 29: r"\underline{#1}",
}  # fmt: skip
_FENCES = ("⟨⟩", "()", "{}", "[]", "||", "‖‖", "⌊⌋", "⌈⌉")
_OLD_INTERVALS = {8: "[[", 9: "]]", 10: "][", 11: "[)", 12: "(]"}
_SCRIPTS, _ROOT, _FRACTION = "_{#1}^{#2}", r"\sqrt[#2]{#1}", r"\frac{#1}{#2}"
_LIMIT, _ARC = r"\mathop{#1}_{#2}^{#3}", r"\overset{\frown}{#1}"
_OVERBRACE, _UNDERBRACE = r"\overbrace{#1}^{#2}", r"\underbrace{#1}_{#2}"
_TEMPLATES = {
    3: {
        13: _ROOT, 14: _FRACTION, 15: _SCRIPTS, 16: r"\underline{#1}", 17: r"\overline{#1}",
        27: _OVERBRACE, 28: _UNDERBRACE, 39: _LIMIT, 41: "{#1}/{#2}", 44: "{}" + _SCRIPTS, 48: _ARC,
    },
    5: {
        10: _ROOT, 11: _FRACTION, 12: r"\underline{#1}", 13: r"\overline{#1}", 23: _LIMIT,
        24: _UNDERBRACE, 27: _SCRIPTS, 28: _SCRIPTS, 29: _SCRIPTS, 31: r"\overrightarrow{#1}",
        32: r"\widetilde{#1}", 33: r"\widehat{#1}", 34: _ARC, 37: r"\boxed{#1}",
    },
}  # fmt: skip
_OPERATORS = {
    3: dict(enumerate("∫∬∭∫∬∭", 21)) | dict(enumerate("∑∑∏∏∐∐⋃⋃⋂⋂", 29)),
    5: dict(enumerate("∫∑∏∐⋃⋂", 15)),
}
# The variations of each integral that have a loop.
_OLD_LOOPS = {21: (3, 4), 22: (2, 3), 23: (2, 3), 24: (2,), 25: (0,), 26: (0,)}
_SLOT = re.compile(r"([_^]\{|\[)?#([1-3])(?(1)[}\]])")


def object_latex(data: bytes) -> str | None:
    """`data` is an OLE compound file."""
    import olefile

    if not data.startswith(olefile.MAGIC) or len(data) > MAX_BYTES:
        return None
    try:
        with olefile.OleFileIO(io.BytesIO(data)) as container:
            native = container.openstream("Equation Native").read(MAX_BYTES)
        return mtef_latex(native[int.from_bytes(native[:2], "little") :]) or None
    except Exception:  # olefile fails on damaged data in many ways; the preview is the fallback
        return None


def mtef_latex(data: bytes) -> str:
    """Raises ValueError or KeyError for what has no LaTeX here."""
    reader = MtefReader(data)
    return tidy(_line(reader.records(), reader.version))


def _line(records: Sequence[MtefRecord], version: int) -> str:
    latex, after_scripts = "", False
    for typeface, group in groupby(records, key=_plain_typeface):
        alike = list(group)
        pieces = (
            [_record(record, version) for record in alike]
            if typeface is None
            else [_characters("".join(chr(record.value) for record in alike), typeface)]
        )
        for piece in pieces:
            is_scripts = piece.startswith(("_", "^"))
            latex += "{}" + piece if is_scripts and (after_scripts or not latex) else piece
            after_scripts = is_scripts
    return latex


def _plain_typeface(record: MtefRecord) -> int | None:
    return record.detail if record.kind == CHARACTER and not record.children else None


def _characters(text: str, typeface: int) -> str:
    text = _SPACES.sub(" ", text)
    if _UNREADABLE.search(text):
        raise ValueError("a sign of MathType's own")
    if typeface in (TEXT, EAST_ASIAN_TEXT) and any(map(str.isalpha, text)):
        return as_text(text)
    if typeface == FUNCTION:  # brackets and commas have this typeface too
        pieces = re.split("([A-Za-z]+)", text)
        return "".join(_function(p) if i % 2 else as_math(p) for i, p in enumerate(pieces))
    return f"\\mathbf{{{as_math(text)}}}" if typeface == VECTOR else as_math(text)


def _function(name: str) -> str:
    return f"\\{name} " if name in FUNCTIONS else f"\\mathrm{{{name}}}"


def _record(record: MtefRecord, version: int) -> str:
    if record.kind == LINE:
        return _line(record.children, version)
    if record.kind == CHARACTER:
        latex = _characters(chr(record.value), record.detail)
        for accent in record.children:
            latex = _filled(_ACCENTS[accent.value], [latex])
        return latex
    # A template's characters only draw its own brackets and signs.
    slots = [_record(slot, version) for slot in record.children if slot.kind != CHARACTER]
    if record.kind == PILE:
        return "".join(slots) if len(slots) < 2 else environment("matrix", slots)
    if record.kind == MATRIX:
        starts = range(0, len(slots), record.value)
        return environment("matrix", [" & ".join(slots[i : i + record.value]) for i in starts])
    return _filled(_pattern(record.value, record.detail, version), slots)


def _pattern(selector: int, variation: int, version: int) -> str:
    if selector < len(_FENCES):
        sides = variation if version == 5 else variation or 3
        left, right = _FENCES[selector][0], _FENCES[selector][1]
        return _fenced(left if sides & 1 else ".", right if sides & 2 else ".")
    if sign := _OPERATORS[version].get(selector):
        if version == 5 and sign == "∫":
            sign = ("∮∮∯∰" if variation & 0xC else "∫∫∬∭")[variation & 3]
        elif version == 3 and variation in _OLD_LOOPS.get(selector, ()):
            sign = "∮∯∰"["∫∬∭".index(sign)]
        return as_math(sign) + "_{#2}^{#3} #1"
    if version == 3:
        if selector == 47:
            direction = {0: "left", 1: "right", 2: "leftright"}[variation]
            return f"\\over{direction}arrow{{#1}}"
        interval = _OLD_INTERVALS.get(selector)
        return _fenced(interval[0], interval[1]) if interval else _TEMPLATES[3][selector]
    return _varied_pattern(selector, variation)


def _varied_pattern(selector: int, variation: int) -> str:
    """Version 5 has fewer templates, and more variations of each."""
    if selector == 9:
        return _fenced("()[]"[variation & 3], "()[]"[variation >> 4 & 3])
    if selector == 11 and variation & 2:
        return "{#1}/{#2}"
    if selector == 14:
        single = "leftrightarrow" if variation & 0x30 == 0x30 else "leftarrow"
        arrow = single if variation & 0x10 else "rightarrow"
        return f"\\x{'rightleftharpoons' if variation & 3 else arrow}[#2]{{#1}}"
    if selector == 24 and variation & 1:
        return _OVERBRACE
    if selector == 31 and variation & 5:
        direction = {1: "left", 2: "right", 3: "leftright"}[variation & 3]
        return f"\\{'under' if variation & 4 else 'over'}{direction}arrow{{#1}}"
    precedes = _TEMPLATES[5][selector] == _SCRIPTS and variation & 1
    return "{}" + _SCRIPTS if precedes else _TEMPLATES[5][selector]


def _fenced(left: str, right: str) -> str:
    return f"\\left{as_math(left)}#1\\right{as_math(right)}"


def _filled(pattern: str, slots: list[str]) -> str:
    """A script or an option whose slot is empty is left out."""

    def fill(found: re.Match[str]) -> str:
        latex = "".join(slots[int(found[2]) - 1 :][:1])
        return found[0].replace(f"#{found[2]}", latex) if latex else ""

    return _SLOT.sub(fill, pattern)
