"""Read a formula as a tree, and write it again with other texts and names.

openpyxl's tokenizer leaves sheets and columns inside their references, and fails on their escapes.
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

_BRACKETS = r"\[(?:'.|[^\[\]']|\[(?:'.|[^\[\]'])*+\])*+\]"
_NAME = r"""[^\s!"'#%&()*+,\-/:;<=>@\[\]^{}]++"""
_SHEET = rf"'(?:[^']|'')++'|(?:\[\d+\])?{_NAME}(?::{_NAME})?|\[\d+\]"
_TOKEN = re.compile(
    r'(?P<text>"(?:[^"]|"")*+")|(?P<error>#[A-Z/0]+[!?]?)'
    # In "A1:Sheet!A9", the cell is not the first of two sheets.
    r"|(?P<corner>\$?[A-Z]{1,3}\$?\d+:(?=[^!:,()]+!))"
    rf"|(?:(?P<sheet>{_SHEET})!)?(?:(?P<call>{_NAME})\("
    rf"|(?P<table>{_NAME})?(?P<columns>{_BRACKETS})|(?P<name>{_NAME}(?::{_NAME}(?![(!]))?|#REF!))"
    r"|(?P<sign><>|<=|>=|\S)",
    re.DOTALL,
)
_COLUMN = re.compile(r"\[(@?)((?:'.|[^\[\]'])+)\]", re.DOTALL)
_BARE_SHEET = re.compile(r"(?!\d|[a-z]{1,3}\d+$|(r\d*)?(c\d*)?$|true$|false$)\w+", re.IGNORECASE)
COMPARISONS = ("=", "<>", "<", ">", "<=", ">=")
_OPERATORS = (COMPARISONS, ("&",), ("+", "-", "*", "/", "^", "%"))  # the loosest first


class Term(NamedTuple):
    """A text, a reference, a table's columns, a sign, or a call. An operator is a call too."""

    kind: str
    text: str = ""
    arguments: tuple["Term", ...] = ()
    owner: str = ""  # a reference's sheet, or the columns' table


def parse(formula: str) -> Term:
    opened: list[tuple[str, list[list[Term]]]] = [("", [[]])]  # calls, with their arguments so far
    for token in _TOKEN.finditer(formula):
        if token["call"] or token["sign"] in ("(", "{"):
            opened.append(((token["call"] or "").upper().rpartition(".")[2], [[]]))
        elif token["sign"] in (")", "}") and len(opened) > 1:
            name, arguments = opened.pop()
            terms = tuple(map(_expression, arguments))
            is_grouping = not name and len(terms) == 1
            opened[-1][1][-1].append(terms[0] if is_grouping else Term("call", name, terms))
        elif token["sign"] in (",", ";"):
            opened[-1][1].append([])
        else:
            opened[-1][1][-1].append(_term(token))
    return _expression([term for argument in opened[0][1] for term in argument])


def _term(token: re.Match[str]) -> Term:
    if token["text"]:
        return Term("text", _unquoted(token["text"]))
    if token["columns"]:
        return Term("columns", token["columns"], owner=token["table"] or "")
    if token["name"]:
        return Term("reference", token["name"], owner=_unquoted(token["sheet"] or ""))
    return Term("sign", token[0])


def _expression(terms: list[Term]) -> Term:
    for signs in _OPERATORS:
        cuts = [at for at, term in enumerate(terms) if term.kind == "sign" and term.text in signs]
        if cuts:
            spans = zip([-1, *cuts], [*cuts, len(terms)], strict=True)
            operands = tuple(_expression(terms[start + 1 : end]) for start, end in spans)
            return Term("call", terms[cuts[0]].text, operands)
    return terms[0] if len(terms) == 1 else Term("call", "", tuple(terms))


def _unquoted(text: str) -> str:
    return text[1:-1].replace(text[0] * 2, text[0]) if text.startswith(("'", '"')) else text


def column_names(columns: str) -> list[str]:
    names = (found[2] for found in _COLUMN.finditer(columns))
    return [re.sub("'(.)", r"\1", name) for name in names if not name.startswith("#")]


def rewritten(
    formula: str,
    text: Callable[[str], str],
    sheets: Mapping[str, str],
    columns: Mapping[str, str],
) -> str:
    """`sheets` and `columns` give the new names for old ones in lower case."""

    def token(found: re.Match[str]) -> str:
        if found["text"]:
            return '"{}"'.format(text(_unquoted(found["text"])).replace('"', '""'))
        sheet = found["sheet"] or ""
        if _unquoted(sheet).startswith("[") and not sheet.startswith("[0]"):  # another workbook
            return found[0]
        rest = found[0][len(sheet) :]
        if found["columns"]:
            rest = rest.removesuffix(found["columns"]) + _with_columns(found["columns"], columns)
        return _with_sheets(sheet, sheets) + rest

    return _TOKEN.sub(token, formula)


def needs_quotes(sheet: str) -> bool:
    return not _BARE_SHEET.fullmatch(sheet)


def _with_sheets(written: str, sheets: Mapping[str, str]) -> str:
    old = _unquoted(written).split(":")
    new = [sheets.get(name.lower(), name) for name in old]
    if new == old:
        return written
    if len(new) > 1 and not any(map(needs_quotes, new)):
        return ":".join(new)
    return "'{}'".format(":".join(new).replace("'", "''"))


def _with_columns(written: str, columns: Mapping[str, str]) -> str:
    def column(found: re.Match[str]) -> str:
        old = column_names(found[0])
        if not old or (new := columns.get(old[0].lower())) is None:
            return found[0]
        escaped = re.sub(r"([\[\]#'@])", r"'\1", new)
        if found[0] == written and (found[1] or re.search(r"[^\w ]", new)):
            return f"[{found[1]}[{escaped}]]"
        return f"[{escaped}]"

    return _COLUMN.sub(column, written)
