"""The EQ field: Word's oldest equations, and its ruby and circled characters in East Asia."""

import re
from collections.abc import Iterator

from doclane.document.latex import as_math, environment, tidy

_RUBY = re.compile(
    r"\\o(?:\s*\\a[a-z])?\s*\(\s*\\s\s*\\up\s*\d+\s*\(([^()]*)\)\s*[,;]([^()]*)\)", re.I
)
_CIRCLED = re.compile(r"\\o(?:\s*\\ac)?\s*\([○◯□△◇][,;]([^()]*)\)", re.I)
# A command with its switches and its bracket; an escaped character; or any other character.
_TOKEN = re.compile(
    r"((?:\\[a-z]{1,2}(?:\\[^a-z]|\s*-?\d+)?\s*){1,8})\(|\\(.)|([^\x00-\x7f]+|.)", re.I | re.S
)
_FORMAT_SWITCH = re.compile(r"\\\* *\w+")  # such as \* MERGEFORMAT
_OPERATORS = {"\\su": "\\sum", "\\pr": "\\prod"}


def ruby_of(code: str) -> tuple[str, str] | None:
    """The base text and its reading."""
    found = _RUBY.search(code) if "\\* jc" in code else None
    return (found[2], found[1]) if found else None


def circled_text(code: str) -> str | None:
    if not (found := _CIRCLED.search(code)):
        return None
    text = found[1].strip()
    is_listed = text.isdecimal() and len(text) <= 2 and 1 <= int(text) <= 20
    return chr(ord("①") + int(text) - 1) if is_listed else f"({text})"


def field_latex(code: str) -> str:
    latex = ",".join(
        _arguments(_TOKEN.finditer(_FORMAT_SWITCH.sub("", code).strip()[len("EQ") :]), ",")
    )
    return tidy(latex)


def _arguments(tokens: Iterator[re.Match[str]], separators: str = ",;") -> list[str]:
    """Reads up to the bracket that closes them."""
    arguments, open_brackets = [""], 0
    for token in tokens:
        command, escaped, sign = token.groups()
        if command:
            arguments[-1] += _command(command, _arguments(tokens))
        elif sign == ")" and not open_brackets:
            break
        elif sign and sign in separators and not open_brackets:
            arguments.append("")
        else:
            open_brackets += (sign == "(") - (sign == ")")
            arguments[-1] += as_math(escaped or sign)
    return arguments


def _command(switches: str, arguments: list[str]) -> str:
    switches = switches.lower()
    name, first, last = switches[1], arguments[0], arguments[-1]
    if name == "f" and len(arguments) == 2:
        return f"\\frac{{{first}}}{{{last}}}"
    if name == "r":
        degree = first.strip() if len(arguments) > 1 else ""
        return f"\\sqrt[{degree}]{{{last}}}" if degree else f"\\sqrt{{{last}}}"
    if name == "s" and len(arguments) == 1:
        return f"{{}}{'_' if 'do' in switches else '^'}{{{first}}}"
    if name == "i" and len(arguments) == 3:
        operator = next((v for k, v in _OPERATORS.items() if k in switches), "\\int")
        return f"{operator}_{{{first}}}^{{{arguments[1]}}} {last}"
    if name == "x" and "\\to" in switches:
        return f"\\overline{{{first}}}"
    if name == "b":
        return _bracketed(switches, ",".join(arguments))
    if name in "as":
        columns = re.search(r"\\co\s*([1-9])", switches)
        width = int(columns[1]) if columns else 1
        rows = (" & ".join(arguments[i : i + width]) for i in range(0, len(arguments), width))
        return environment("matrix", list(rows))
    return ("," if name == "l" else "").join(arguments)


def _bracketed(switches: str, inside: str) -> str:
    signs = dict(re.findall(r"\\([lrb])c\\(.)", switches)) or {"b": "("}
    both = signs.get("b", ".")
    left = signs.get("l", both)
    right = signs.get("r", {"(": ")", "[": "]", "{": "}", "<": ">"}.get(both, both))
    return f"\\left{as_math(left)}{inside}\\right{as_math(right)}"
