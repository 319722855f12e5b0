"""A drawing's strings without their format codes, and the room that they take."""

import re
from collections.abc import Iterator

import numpy as np
from ezdxf.lldxf.encoding import decode_mif_to_unicode
from ezdxf.math import Vec3
from ezdxf.tools.text import MTextParser, TokenType, caret_decode

from doclane.converters.common.cad.model import CadText, Origin

# In text heights, between those of the usual stroke fonts and of TrueType ones.
NARROW, WIDE = 0.68, 1.1
LINE_PITCH = 5 / 3
WRAP_SLACK = 1.15  # widths are estimates, so a line that nearly fits is taken to fit
FIRST_WIDE = "\u2e80"

_UNICODE = re.compile(r"\\[Uu]\+([0-9A-Fa-f]{4})")
_PERCENT = re.compile(r"%%([cdpuok%]|[0-9]{3})", re.IGNORECASE)
_SYMBOLS = {"c": "Ø", "d": "°", "p": "±", "%": "%", "u": "", "o": "", "k": ""}
_GDT = re.compile(r"\{\\[Ff](?:amgdt|gdt)[^;]*;([a-z])\}", re.IGNORECASE)
_GDT_SYMBOLS = dict(zip("abcdefghijklmnprstuvwxyz", "∠⊥⏥⌓○∥⌭↗⌯⌖⌒ⓁⓂØⓅ◎Ⓢ⌰⏤⌴⌵↧⌲⌳", strict=True))
_MTEXT_CODE = re.compile(r"^(?![A-Za-z]:\\|\\\\).*(\\P|\\[ACFHQTWfp][^;\\]*;)")  # and not a path
# DXF writes a caret as "^ " and controls as "^I", "^J" and "^M". DWG has the caret bare.
_BARE_CARET = re.compile(r"\^(?![ IJM])")
_BARE_DIVIDER = re.compile(r"(\\S[^;^]*)\^(?! )")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_WORD = re.compile(rf"[^ {FIRST_WIDE}-\U0010ffff]+ *|.")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def plain_name(raw: str) -> str:
    """Old files escape what their code page lacks, and UTF-16 pairs come in two escapes."""
    if "\\" in raw:
        raw = _UNICODE.sub(lambda match: chr(int(match[1], 16)), decode_mif_to_unicode(raw))
    if not raw.isascii():
        raw = raw.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _CONTROLS.sub("", raw)


def plain_text(raw: str) -> str:
    return _tidy(_PERCENT.sub(_symbol, caret_decode(_BARE_CARET.sub("^ ", plain_name(raw)))))


def plain_mtext(raw: str) -> str:
    raw = _GDT.sub(lambda match: _GDT_SYMBOLS.get(match[1], match[1]), plain_name(raw))
    raw = _BARE_CARET.sub("^ ", _BARE_DIVIDER.sub(r"\1^ ", raw))
    parts: list[str] = []
    for token in MTextParser(_PERCENT.sub(_symbol, raw)):
        if token.type == TokenType.WORD:
            parts.append(token.data)
        elif token.type == TokenType.STACK:
            parts.append(_stack(parts[-1] if parts else "", *token.data))
        elif token.type in (TokenType.SPACE, TokenType.NBSP, TokenType.TABULATOR):
            parts.append(" ")
        else:
            parts.append("\n")
    return _tidy("".join(parts))


def plain_attribute(raw: str) -> str:
    """Before R2018, an attribute of several lines keeps MTEXT codes in its one-line value."""
    return plain_mtext(raw) if _MTEXT_CODE.search(raw) else plain_text(raw)


def plain_tolerance(raw: str) -> str:
    """A feature control frame, with a bar between its boxes."""
    rows = plain_mtext(re.sub("%%[vV]", "|", raw)).splitlines()
    return "\n".join(" | ".join(filter(None, row.split("|"))) for row in rows)


def _stack(before: str, upper: str, lower: str, divider: str) -> str:
    upper, lower = upper.strip(), lower.strip()
    if divider == "^" and not lower and upper.isdecimal():
        return upper.translate(_RAISED)
    # Without the space, 1 and a stacked 1/2 would read as eleven halves.
    return " " * before[-1:].isdigit() + "/".join(filter(None, (upper, lower)))


def _symbol(match: re.Match[str]) -> str:
    if not match[1].isdigit():
        return _SYMBOLS[match[1].lower()]
    # Codes from 127 to 159 mean what the font says, such as grades of reinforcing steel.
    character = chr(int(match[1]))
    return character if character.isprintable() else match[0]


def _tidy(text: str) -> str:
    lines = (" ".join(line.split()) for line in _CONTROLS.sub("", text).splitlines())
    return "\n".join(filter(None, lines))


def width_of(line: str) -> float:
    wide = 0 if line.isascii() else sum(character >= FIRST_WIDE for character in line)
    return wide * WIDE + (len(line) - wide) * NARROW


def lettered(
    origin: Origin,
    text: str,
    frame: tuple[Vec3, Vec3, Vec3],
    anchor: tuple[float, float] = (0, 0),
    wrap: float = 0,
) -> CadText:
    """`anchor` is a share of the box from its lower left, and `wrap` a width in text heights."""
    lines = text.split("\n")
    if wrap > WIDE:
        lines = [part for line in lines for part in _wrapped(line, wrap * WRAP_SLACK)]
    width, height = max(map(width_of, lines)), 1 + LINE_PITCH * (len(lines) - 1)
    left, bottom = -anchor[0] * width, -anchor[1] * height
    box = left, bottom, left + width, bottom + height
    return CadText(origin, text, np.array([vector.xyz for vector in frame]), lines, box)


def _wrapped(line: str, limit: float) -> Iterator[str]:
    current, used = "", 0.0
    for word in _WORD.findall(line):
        if current and used + width_of(word.rstrip()) > limit:
            yield current.rstrip()
            current, used = "", 0.0
        current += word
        used += width_of(word)
    yield current
