"""The properties of runs and paragraphs that affect the extracted text."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.markup import OFF, W, integer
from doclane.converters.common.symbols import SYMBOL_FONTS
from doclane.converters.docx.markup import REMOVED, VAL, is_on, value
from doclane.document.metadata import MarkStyle

BODY_LEVEL = 9  # the outline level of what is not a heading
TWIPS_PER_POINT = 20

# Empty elements that are only about looks. Of fonts, only those of symbols change the text.
# Sizes and centring stay, since they show the headings that have no style.
LOOKS = re.compile(
    rb"<w:(?:s(?:zCs|hd|pacing|mallCaps|napToGrid)|l(?:ang|eft|sdException)|c(?:olor|nfStyle)"
    rb"|b(?:Cs|ottom|etween)|t(?:op|ab|cW|blW)|p(?:ageBreakBefore|roofErr)|ke(?:epNext|epLines|rn)"
    rb"|r(?:tl|ight|Fonts(?![^<>]*\"(?:Symbol|Wingd|Webd)))|i(?:Cs|nside[HV])|vAlign|gridCol"
    rb"|widowControl) w:[^<>]*+(?<=/)>"
)

Kind = Literal["", "title", "subtitle", "heading", "caption", "code", "quote", "toc"]
RunSettings = tuple[tuple[str, str | None], ...]  # tags and their values; later ones win

RUN_STYLE, FONTS, VANISH, ALIGNMENT = W + "rStyle", W + "rFonts", W + "vanish", W + "vertAlign"
UNDERLINE = W + "u"
CODE = "code"  # not a tag: it is set by the name of a character style
_SWITCHES: dict[str, MarkStyle] = {
    W + "b": "bold",
    W + "i": "italic",
    UNDERLINE: "underline",
    W + "strike": "strike",
    W + "dstrike": "strike",
    CODE: "code",
}
_SCRIPTS: dict[str | None, MarkStyle] = {"superscript": "sup", "subscript": "sub"}
_RUN_TAGS = frozenset({*_SWITCHES, RUN_STYLE, VANISH, ALIGNMENT})
_ASCII = W + "ascii"
_STYLE, _NUMBERING, _OUTLINE, _INDENT, _MARK, _SECTION, _FRAME = (
    W + name for name in ("pStyle", "numPr", "outlineLvl", "ind", "rPr", "sectPr", "framePr")
)


class RunFormat(NamedTuple):
    """The properties of a run that affect its text."""

    styles: tuple[MarkStyle, ...] = ()
    hidden: bool = False
    symbol_font: str | None = None


def run_settings(properties: Node) -> RunSettings:
    settings = []
    for node in properties:
        tag = node.tag
        if tag == UNDERLINE:  # without a kind, as where it only names a colour, there is no line
            settings.append((tag, "0" if node.get(VAL, "none") == "none" else None))
        elif tag in _RUN_TAGS:
            settings.append((tag, node.get(VAL)))
        elif tag == FONTS and (font := node.get(_ASCII)) in SYMBOL_FONTS:
            settings.append((FONTS, font))
    return tuple(settings)


def run_format(settings: RunSettings) -> RunFormat:
    values = dict(settings)
    styles = [style for tag, style in _SWITCHES.items() if values.get(tag, "0") not in OFF]
    if script := _SCRIPTS.get(values.get(ALIGNMENT)):
        styles.append(script)
    hidden = values.get(VANISH, "0") not in OFF
    return RunFormat(tuple(dict.fromkeys(styles)), hidden, values.get(FONTS))


@dataclass(slots=True)
class ParagraphFormat:
    """What one w:pPr says. None is left to the style."""

    style: str | None = None
    list_id: int | None = None
    list_level: int | None = None
    outline_level: int | None = None
    indent: int | None = None  # in twips
    mark_removed: bool = False  # its end is deleted, so the next paragraph carries it on
    mark_hidden: bool = False
    is_drop_cap: bool = False
    section: Node | None = None  # the one that it ends


def paragraph_format(properties: Node | None) -> ParagraphFormat:
    format = ParagraphFormat()
    for node in () if properties is None else properties:
        tag = node.tag
        if tag == _STYLE:
            format.style = node.get(VAL)
        elif tag == _MARK:
            _read_mark(node, format)
        elif tag == _INDENT:
            format.indent = _twips(node.get(W + "left") or node.get(W + "start"))
        elif tag == _NUMBERING:
            list_id, level = value(node, "numId"), value(node, "ilvl")
            format.list_id = None if list_id is None else integer(list_id)
            format.list_level = None if level is None else integer(level)
        elif tag == _OUTLINE:
            format.outline_level = integer(node.get(VAL), BODY_LEVEL)
        elif tag == _SECTION:
            format.section = node
        elif tag == _FRAME:
            format.is_drop_cap = node.get(W + "dropCap", "none") != "none"
    return format


def _read_mark(properties: Node, format: ParagraphFormat) -> None:
    for node in properties:
        tag = node.tag
        if tag in REMOVED:
            format.mark_removed = True
        elif tag == VANISH:
            # A style separator is a hidden mark too, but it ends a heading that runs in.
            format.mark_hidden = node.get(VAL) not in OFF and not is_on(properties, "specVanish")


def _twips(length: str | None) -> int | None:
    if length is None:
        return None
    if length.endswith("pt"):  # as Strict files have it
        return integer(length[:-2]) * TWIPS_PER_POINT
    return integer(length)
