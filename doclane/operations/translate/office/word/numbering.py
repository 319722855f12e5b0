"""Automatic numbering in the target language: its numerals, its punctuation and its words."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from doclane.converters.common.archive import Node, local_name
from doclane.operations.translate.markup import Text
from doclane.operations.translate.office import labels
from doclane.operations.translate.office.stretches import (
    PLAIN,
    Kept,
    OfficeParagraph,
    Piece,
    Stretch,
    sibling_tag,
)
from doclane.operations.translate.office.word.paragraphs import value

_HAN_FORMAT = re.compile(r"chinese|taiwanese|japanese|ideograph|aiueo|iroha")
_LETTER_FORMATS = ("ideographTraditional", "ideographZodiac")  # 甲, 乙, 丙
_WORD_FORMATS = ("cardinalText", "ordinalText", "ordinal")
_ROMAN_IN_CHINESE = {"%.": "%、", "(%)": "（%）"}
_PLACE = re.compile(r"%\d")


def renumber(root: Node, source: str, target: str) -> list[OfficeParagraph]:
    """Changes what follows rules, and gives the labels whose words need an engine."""
    if local_name(root) != "numbering":
        if labels.leaves_han(source, target):
            _use_western_numerals(root)
        return []
    return [p for level in root.iter("{*}lvl") for p in _renumber_level(level, source, target)]


def set_value(node: Node, text: str, name: str = "val") -> None:
    node.set(sibling_tag(node, name), text)


def _use_western_numerals(root: Node) -> None:
    """Of pages and notes in Word, and of a slide's lists."""
    for node in root.iter("{*}pgNumType", "{*}numFmt"):
        name = "fmt" if local_name(node) == "pgNumType" else "val"
        if _HAN_FORMAT.match(value(node, name)):
            set_value(node, "decimal", name)
    for node in root.iter("{*}buAutoNum"):
        if node.get("type", "").startswith("ea1"):
            node.set("type", "romanUcPeriod")


def _renumber_level(level: Node, source: str, target: str) -> Iterator[OfficeParagraph]:
    label, format = level.find("{*}lvlText"), level.find("{*}numFmt")
    if label is None or value(format) == "bullet":
        return
    pattern = value(label)
    ruled = labels.division_pattern(pattern, source, target)
    has_words = any(map(str.isalpha, pattern))
    if labels.leaves_han(source, target):
        pattern = _from_han(level, ruled or pattern, has_words)
    elif labels.is_chinese(target) and not labels.is_chinese(source):
        pattern = _into_chinese(level, ruled or pattern, is_division=bool(ruled))
    if pattern != value(label):
        set_value(label, pattern)
    if has_words and not ruled:
        yield _worded(label)


def _from_han(level: Node, pattern: str, has_words: bool) -> str:
    format = level.find("{*}numFmt")
    if format is not None and value(format) in _LETTER_FORMATS:
        set_value(format, "upperLetter")
    elif format is not None and _HAN_FORMAT.match(value(format)):
        set_value(format, "decimal" if has_words else "upperRoman")
    elif format is not None and value(format).startswith("decimalFullWidth"):
        set_value(format, "decimal")
    pattern = labels.with_narrow_punctuation(pattern).replace(").", ")")
    runs_into_text = pattern.strip() and value(level.find("{*}suff")) == "nothing"
    return f"{pattern.rstrip()} " if runs_into_text else pattern


def _into_chinese(level: Node, pattern: str, is_division: bool) -> str:
    format, own = level.find("{*}numFmt"), f"%{_depth(level) + 1}"
    if is_division and value(level.find("{*}suff")) == "nothing":
        pattern += " "
    # Under "第一章", the next level would read "一.1".
    others = (node for node in level.itersiblings("{*}lvl") if node.find("{*}isLgl") is None)
    if format is None or any(own in value(node.find("{*}lvlText")) for node in others):
        return pattern
    item = _ROMAN_IN_CHINESE.get(pattern.replace(own, "%")) if value(format) == "upperRoman" else ""
    is_counted = is_division and not value(format).endswith("Letter")
    if item or is_counted or value(format) in _WORD_FORMATS:
        set_value(format, labels.CHINESE_FORMAT)
    return item.replace("%", own) if item else pattern


def _depth(level: Node) -> int:
    return int(depth) if (depth := value(level, "ilvl")).isdecimal() else 0


def _worded(label: Node) -> OfficeParagraph:
    """The engine sees "附件[1]" for "附件%1"."""
    places: dict[Node, str] = {}
    pieces: list[Piece] = []
    for at, part in enumerate(re.split(r"(%\d(?:[.-]?%\d)*)", value(label))):
        if at % 2:
            places[node := label.makeelement("place")] = part
            pieces.append(Kept([node]))
        elif part:
            pieces.append(Text(part, PLAIN))
    return OfficeParagraph([Stretch(pieces)], partial(_write, label, places))


def _write(label: Node, places: dict[Node, str], pieces: Sequence[Piece], language: str) -> None:
    parts = (
        _PLACE.sub("", p.text) if isinstance(p, Text) else "".join(map(places.__getitem__, p.nodes))
        for p in pieces
    )
    set_value(label, "".join(parts))
