"""Styles, with what they inherit. They are known by name: ids differ in every language."""

import re
from dataclasses import dataclass, field, replace

from doclane.converters.common.archive import Node
from doclane.converters.common.flow.set_apart import Face
from doclane.converters.common.limits import MAX_NESTING
from doclane.converters.common.ooxml.markup import ON, W, child, integer
from doclane.converters.common.unseen import Colour
from doclane.converters.common.word.fields import LINK_STYLES
from doclane.converters.docx.formats import (
    BODY_LEVEL,
    CODE,
    NO_FORMAT,
    RUN_STYLE,
    UNDERLINE,
    Kind,
    ParagraphFormat,
    RunFormat,
    RunSettings,
    face_in,
    paragraph_format,
    run_format,
    run_settings,
)
from doclane.converters.docx.grounds import has_shading
from doclane.converters.docx.markup import value
from doclane.converters.docx.shared import NUMBER, SharedProperties

DEFAULT_HALF_POINTS = 20

_PARAGRAPH_PROPERTIES = W + "pPr"
_HEADING = re.compile(
    r"(?:heading|标题|標題|見出し|제목|überschrift|titre|t[ií]tulo|заголовок)([1-9])"
)
_CONTENTS = re.compile(r"(?:toc|目录|目錄|contents)[1-9]|tableoffigures")
_NAMES: dict[Kind, tuple[str, ...]] = {
    "title": ("title", "标题", "標題"),
    "subtitle": ("subtitle", "副标题", "副標題"),
    "caption": ("caption", "题注", "標號", "imagecaption", "tablecaption"),
    "quote": ("quote", "intensequote", "blocktext", "quotations", "blockquotation", "引用"),
    "code": (
        *("code", "sourcecode", "codeblock", "htmlpreformatted", "preformattedtext", "代码"),
        *("htmlcode", "verbatimchar", "sourcetext", "inlinecode"),
    ),
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names}


@dataclass(slots=True)
class DocxStyle:
    """A Word style, with what it inherits."""

    lineage: tuple[str, ...] = ()  # its id, then those of the styles that it is based on
    kind: Kind = ""
    outline_level: int = BODY_LEVEL
    list_id: int | None = None
    list_level: int | None = None
    indent: int | None = None
    half_points: int = DEFAULT_HALF_POINTS
    alignment: str = ""
    settings: RunSettings = ()
    face: Face = field(default_factory=Face)
    ground: Colour | None = None
    # By their settings, or by the number of their shared properties.
    run_formats: dict[RunSettings | str | None, RunFormat] = field(default_factory=dict)


class DocxStyles:
    """Looks up a docx file's styles, and works out the format of a run."""

    def __init__(self, root: Node | None, shared: SharedProperties) -> None:
        self._shared = shared
        self._paragraph_formats: dict[str, ParagraphFormat] = {}
        self._shaded: dict[str | None, bool] = {}
        nodes = [] if root is None else list(root.iterchildren(W + "style"))
        self._nodes = {node.get(W + "styleId"): node for node in nodes}
        self._resolved: dict[str | None, DocxStyle] = {}
        usual = child(root, W + "docDefaults", W + "rPrDefault", W + "rPr")
        self._half_points = integer(value(usual, "sz"), DEFAULT_HALF_POINTS)
        self.face = face_in(usual)
        defaults = (n for n in nodes if n.get(W + "default") in ON)
        by_type = {n.get(W + "type"): n.get(W + "styleId") for n in reversed(list(defaults))}
        self._default, self._default_table = by_type.get("paragraph"), by_type.get("table")
        self.shades_all = has_shading(child(root, W + "docDefaults"))

    def get(self, id: str | None) -> DocxStyle:
        style = self._resolved.get(id)
        if style is None:
            style = self._resolved[id] = self._resolve(id or self._default, ())
        return style

    def run_format(self, paragraph: DocxStyle, settings: RunSettings) -> RunFormat:
        format = paragraph.run_formats.get(settings)
        if format is None:
            inherited = paragraph.settings
            if id := dict(settings).get(RUN_STYLE):
                character = self.get(id)
                inherited += character.settings + ((CODE, None),) * (character.kind == "code")
            format = paragraph.run_formats[settings] = run_format(inherited + settings)
        return format

    def shared_run_format(self, paragraph: DocxStyle, number: str | None) -> RunFormat:
        properties = self._shared.numbered(number) if number else None
        settings = () if properties is None else run_settings(properties)
        format = paragraph.run_formats[number] = self.run_format(paragraph, settings)
        return format

    def paragraph_format(self, paragraph: Node) -> ParagraphFormat:
        """It may be that of other paragraphs too."""
        if not (number := paragraph.get(NUMBER)):
            first = next(iter(paragraph), None)
            is_stated = first is not None and first.tag == _PARAGRAPH_PROPERTIES
            return paragraph_format(first) if is_stated else NO_FORMAT
        format = self._paragraph_formats.get(number)
        if format is None:
            format = paragraph_format(self._shared.numbered(number))
            self._paragraph_formats[number] = format
        return format

    def shades_cells(self, id: str | None) -> bool:
        """Whether a table style colours any."""
        id = id or self._default_table
        if id not in self._shaded:
            lineage = self.get(id).lineage if id else ()
            self._shaded[id] = any(has_shading(self._nodes.get(each)) for each in lineage)
        return self._shaded[id]

    def _resolve(self, id: str | None, heirs: tuple[str, ...]) -> DocxStyle:
        if id is None or id in heirs or len(heirs) > MAX_NESTING:
            return DocxStyle(half_points=self._half_points)
        node = self._nodes.get(id)
        base = self._resolve(value(node, "basedOn"), (*heirs, id))
        style = replace(base, lineage=(id, *base.lineage), run_formats={})
        own = paragraph_format(child(node, W + "pPr"))
        if own.outline_level is not None:
            style.outline_level = own.outline_level
            if style.kind == "heading":
                style.kind = ""
        if own.list_id is not None:
            style.list_id, style.list_level = own.list_id, own.list_level
        elif own.list_level is not None:
            style.list_level = own.list_level
        if own.indent is not None or own.list_id:
            style.indent = own.indent
        if (properties := child(node, W + "rPr")) is not None:
            style.settings += run_settings(properties)
            style.face = face_in(properties).over(style.face)
            style.half_points = integer(value(properties, "sz"), style.half_points)
        style.alignment = own.alignment or style.alignment
        if own.states_ground or own.ground:
            style.ground = own.ground
        # Generated files often use a built-in style without defining it.
        _apply_name(style, value(node, "name") or id)
        return style


def _apply_name(style: DocxStyle, name: str) -> None:
    name = "".join(name.partition(",")[0].lower().split())  # aliases follow a comma
    if heading := _HEADING.fullmatch(name):
        style.kind, style.outline_level = "heading", int(heading[1]) - 1
    elif _CONTENTS.fullmatch(name):
        style.kind, style.outline_level = "toc", BODY_LEVEL
    elif name.endswith(LINK_STYLES):
        style.settings += ((UNDERLINE, "0"),)
    elif name in _KINDS:
        style.kind = _KINDS[name]
    elif style.kind == "title" and style.outline_level != BODY_LEVEL:
        style.kind = ""  # a heading that only borrows the title's looks
