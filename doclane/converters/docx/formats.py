"""The properties of runs and paragraphs that affect the extracted text."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from doclane.converters.common.archive import Node
from doclane.converters.common.flow.set_apart import Face
from doclane.converters.common.ooxml.markup import OFF, W, integer
from doclane.converters.common.symbols import SYMBOL_FONTS
from doclane.converters.common.unseen import (
    BLACK,
    MAX_UNSEEN_SIZE,
    UNKNOWN,
    WHITE,
    Colour,
    hex_colour,
)
from doclane.converters.docx.grounds import SHADING, shading, stated_colour
from doclane.converters.docx.markup import REMOVED, VAL, is_on, value
from doclane.document.metadata import MarkStyle

BODY_LEVEL = 9  # the outline level of what is not a heading
TWIPS_PER_POINT = 20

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
SIZE, _COLOUR, _HIGHLIGHT = W + "sz", W + "color", W + "highlight"
_THEME_COLOUR = W + "themeColor"
_HIGHLIGHTS = {"white": WHITE, "black": BLACK, "yellow": 0xFFFF00, "red": 0xFF0000}
# With one of these, letters show whatever their colour. Word 2010's are known by their endings.
_EFFECTS = frozenset(W + name for name in ("outline", "shadow", "emboss", "imprint"))
_NEW_EFFECTS = ("glow", "shadow", "textOutline", "textFill", "props3d")
_RUN_TAGS = frozenset({*_SWITCHES, *_EFFECTS, RUN_STYLE, VANISH, ALIGNMENT, SIZE, _HIGHLIGHT})
_EFFECT = "effect"  # not a tag
_JUSTIFICATION = W + "jc"
_ASCII, _ASIAN = W + "ascii", W + "eastAsia"
_STYLE, _NUMBERING, _OUTLINE, _INDENT, _MARK, _SECTION, _FRAME = (
    W + name for name in ("pStyle", "numPr", "outlineLvl", "ind", "rPr", "sectPr", "framePr")
)


class RunFormat(NamedTuple):
    """The properties of a run that affect its text."""

    styles: tuple[MarkStyle, ...] = ()
    hidden: bool = False
    symbol_font: str | None = None
    may_be_unseen: bool = False  # it has a colour of its own, or is tiny
    is_tiny: bool = False
    ink: Colour = UNKNOWN
    ground: Colour | None = None


def run_settings(properties: Node) -> RunSettings:
    settings = []
    for node in properties:
        tag = node.tag
        if tag == UNDERLINE:  # without a kind, as where it only names a colour, there is no line
            settings.append((tag, "0" if node.get(VAL, "none") == "none" else None))
        elif tag == _COLOUR:
            settings.append((tag, f"{stated_colour(node.get(VAL), node.get(_THEME_COLOUR)):06X}"))
        elif tag in _RUN_TAGS:
            settings.append((tag, node.get(VAL)))
        elif tag == FONTS and (font := node.get(_ASCII)) in SYMBOL_FONTS:
            settings.append((FONTS, font))
        elif tag == SHADING:
            settings.append((tag, None if (fill := shading(node)) is None else f"{fill:06X}"))
        elif len(node) and str(tag).endswith(_NEW_EFFECTS) and not _is_plain(node):
            settings.append((_EFFECT, None))
    return tuple(settings)


def face_in(properties: Node | None) -> Face:
    """As far as these properties of a run state it. A theme's font is known by its role."""
    face = Face()
    for node in () if properties is None else properties.iterchildren(FONTS, _COLOUR):
        if node.tag == FONTS:
            latin, asian = (
                node.get(f"{key}Theme") or node.get(key, "") for key in (_ASCII, _ASIAN)
            )
            face = face._replace(latin=latin, asian=asian)
        else:
            face = face._replace(ink=max(hex_colour(node.get(VAL)), BLACK))
    return face


def _is_plain(effect: Node) -> bool:
    """Word repeats a theme's colour as a fill, and writes outlines that draw nothing."""
    kinds = [str(node.tag) for node in effect]
    return kinds[0].endswith("solidFill" if str(effect.tag).endswith("Fill") else "noFill")


def run_format(settings: RunSettings) -> RunFormat:
    values = dict(settings)
    styles = [style for tag, style in _SWITCHES.items() if values.get(tag, "0") not in OFF]
    if script := _SCRIPTS.get(values.get(ALIGNMENT)):
        styles.append(script)
    hidden = values.get(VANISH, "0") not in OFF
    has_effect = any(values.get(tag, "0") not in OFF for tag in (*_EFFECTS, _EFFECT))
    ink = UNKNOWN if has_effect else hex_colour(values.get(_COLOUR))
    is_tiny = 0 < integer(values.get(SIZE)) <= 2 * MAX_UNSEEN_SIZE
    sight = is_tiny or ink != UNKNOWN, is_tiny, ink, _ground(values)
    return RunFormat(tuple(dict.fromkeys(styles)), hidden, values.get(FONTS), *sight)


def _ground(values: dict[str, str | None]) -> Colour | None:
    if (highlight := values.get(_HIGHLIGHT)) and highlight != "none":
        return _HIGHLIGHTS.get(highlight, UNKNOWN)
    return hex_colour(fill) if (fill := values.get(SHADING)) else None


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
    alignment: str | None = None
    ground: Colour | None = None
    states_ground: bool = False  # if only to take away that of its style


NO_FORMAT = ParagraphFormat()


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
        elif tag == _JUSTIFICATION:
            format.alignment = node.get(VAL, "")
        elif tag == SHADING:
            format.states_ground = True
            if (fill := shading(node)) is not None:
                format.ground = fill
        elif tag == _SECTION:
            format.section = node
        elif tag == _FRAME:
            format.is_drop_cap = node.get(W + "dropCap", "none") != "none"
            format.ground = UNKNOWN  # a frame may lie over anything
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
