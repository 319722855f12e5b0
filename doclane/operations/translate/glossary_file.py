"""Read a glossary from a CSV file or a workbook, with or without a header, in either direction."""

import re
from pathlib import Path

from doclane.converters.convert import convert_file
from doclane.converters.options import ConvertOptions
from doclane.document import Notice
from doclane.document.elements import Table
from doclane.engines.translation.languages import alphabet_of, alphabets, language_tag
from doclane.errors import DoclaneError
from doclane.operations.translate.glossary import Term, term_key
from doclane.operations.translate.validation import cleaned

Rows = list[list[str]]

_SUFFIX = r"(?:[ _]?(?:terms?|text|language|names?|translations?|术语|名称|译名|译文|翻译))?"
_SOURCE = re.compile(
    rf"(?:source|src|terms?|original|from|原文|术语|源语言?|源|原词|词条){_SUFFIX}"
)
_TARGET = re.compile(
    rf"(?:target|tgt|dst|translations?|translated|to|译文|翻译|译名|译法|目标语言?|目标){_SUFFIX}"
)
_ROW_LANGUAGE = re.compile(r"(?:tgt|target)[ _](?:lng|lang|language)")
HEADER_ROWS = 3  # a title or two may stand above the header


def read_tables(path: Path) -> list[Rows]:
    name = path.name if path.suffix.lower() not in ("", ".txt") else "glossary.csv"
    try:
        document = convert_file(path, ConvertOptions.parse({"images": False}), name=name)
    except DoclaneError as error:
        raise DoclaneError(error.code, f"The glossary cannot be read. {error.detail}") from None
    tables = [e.metadata["rows"] for e in document.elements if isinstance(e, Table)]
    tables = [[[cleaned(cell) for cell in row] for row in rows] for rows in tables]
    if not any(sum(map(bool, row)) > 1 for rows in tables for row in rows):
        raise DoclaneError(
            "invalid_task",
            "The glossary holds no terms. Give a CSV or xlsx file with terms in one column and"
            " their translations in the next.",
        )
    return tables


def terms_of(tables: list[Rows], source: str, target: str) -> tuple[list[Term], list[Notice]]:
    terms: dict[tuple[str, ...], Term] = {}
    doubled, halves = [], []
    for rows in tables:
        for term in _pairs(rows, source, target):
            if not (key := term_key(term.source)) or not term_key(term.target):
                halves += [half for half in term if half]
            elif terms.setdefault(key, term).target != term.target:
                doubled.append(term.source)
    faults = {"have two translations, and the first is used": doubled, "have no pair": halves}
    warnings = [
        Notice("glossary_entry", f"{len(names)} glossary terms {fault}: {_some(names)}.")
        for fault, names in faults.items()
        if names
    ]
    if not terms:
        message = f"The glossary has no terms from {source} to {target}. Check its header."
        warnings.append(Notice("glossary_entry", message))
    return list(terms.values()), warnings


def _some(names: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:5])


def _pairs(rows: Rows, source: str, target: str) -> list[Term]:
    for at, row in enumerate(rows[:HEADER_ROWS]):
        names = [cell.lower() for cell in row]
        tags = [_language_named(name) for name in names]
        first = _column(names, tags, source, _SOURCE)
        second = _column(names, tags, target, _TARGET)
        if first is None or second is None or first == second:
            if at == 0 and sum(map(bool, tags)) > 1 and target not in tags:
                return []  # a sheet for other languages
            continue
        body = _rows_for_target(rows[at + 1 :], names, (first, second), target)
        return _in_direction([Term(r[first], r[second]) for r in body], source, target)
    return _pairs_without_header(rows, source, target)


def _rows_for_target(
    body: Rows, names: list[str], term_columns: tuple[int, int], target: str
) -> Rows:
    """A further column may name each row's target language."""
    for column, name in enumerate(names):
        if column not in term_columns and _ROW_LANGUAGE.fullmatch(name):
            body = [row for row in body if language_tag(row[column]) in (None, target)]
    return body


def _pairs_without_header(rows: Rows, source: str, target: str) -> list[Term]:
    columns = [
        column
        for column, cells in enumerate(zip(*rows, strict=True))
        if any(map(alphabets, cells[1:] or cells))  # not blank, and not the rows' numbers
    ]
    if len(columns) < 2:
        return []
    first, second = _by_alphabet(rows, columns, source, target) or columns[:2]
    return _in_direction([Term(row[first], row[second]) for row in rows], source, target)


def _by_alphabet(rows: Rows, columns: list[int], *languages: str) -> list[int] | None:
    """The first column in each language's alphabet, which passes over notes between them."""
    written = {c: alphabets("".join(row[c] for row in rows)).most_common(1)[0][0] for c in columns}
    found = [[c for c in columns if written[c] == alphabet_of(tag)] for tag in languages]
    return [matches[0] for matches in found] if all(found) and found[0] != found[1] else None


def _language_named(header: str) -> str | None:
    """Such as "English term", "Translation (de)" or "Chinese (Traditional)"."""
    name = re.sub(f"{_SUFFIX}$", "", re.sub(r"^(?:source|target)[ _:]+", "", header))
    remarks = re.findall(r"[(（](.+?)[)）]", header)
    bare = re.sub(r"[(（].*", "", name).strip()
    words = [name, *(f"{remark} {bare}" for remark in remarks), *remarks, bare]
    # "id" heads the rows' numbers far more often than Indonesian.
    return next((tag for word in words if word != "id" and (tag := language_tag(word))), None)


def _column(
    names: list[str], tags: list[str | None], language: str, role: re.Pattern[str]
) -> int | None:
    if language in tags:
        return tags.index(language)
    return next((at for at, name in enumerate(names) if role.fullmatch(name)), None)


def _in_direction(terms: list[Term], source: str, target: str) -> list[Term]:
    """One glossary serves both directions where the alphabets tell its columns apart."""
    ours, theirs = alphabet_of(source), alphabet_of(target)
    left = alphabets("".join(term.source for term in terms))
    right = alphabets("".join(term.target for term in terms))
    if left[theirs] > left[ours] and right[ours] > right[theirs]:
        return [Term(term.target, term.source) for term in terms]
    return terms
