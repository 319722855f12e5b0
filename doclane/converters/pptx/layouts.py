"""What a placeholder inherits from its layout and its master: a place, bullets and sizes."""

from typing import NamedTuple

from doclane.converters.common.archive import Node
from doclane.converters.common.flow.fitting import is_page_wording
from doclane.converters.common.ooxml.markup import A, P, child
from doclane.converters.common.ooxml.part import Part
from doclane.converters.common.ooxml.theme import Theme
from doclane.converters.pptx.geometry import frame_of
from doclane.converters.pptx.text import ListStyle, list_style

TITLES = ("title", "ctrTitle")
FOOTERS = ("dt", "ftr", "sldNum", "hdr")


class Inherited(NamedTuple):
    kind: str = ""  # the placeholder's type; empty for a shape that is none
    frame: Node | None = None
    styles: tuple[ListStyle, ...] = ()  # the nearest first
    levels: tuple[Node | None, ...] = ()  # the nodes of those styles
    bodies: tuple[Node | None, ...] = ()  # the a:bodyPr, likewise


def placeholder_of(shape: Node) -> Node | None:
    return child(shape, "*", P + "nvPr", P + "ph")


def is_slide_number(shape: Node) -> bool:
    """Decks from older versions number their slides in plain text boxes."""
    fields = shape.iter(A + "fld") if shape.tag == P + "sp" else ()
    if not any(field.get("type") == "slidenum" for field in fields):
        return False
    typed = "".join(run.findtext(A + "t", "") for run in shape.iter(A + "r"))
    return is_page_wording(typed)


class Template:
    """A layout, or a master."""

    def __init__(
        self, root: Node | None = None, master: "Template | None" = None, part: Part | None = None
    ) -> None:
        self.theme: Theme = master.theme if master else Theme(part)
        self._root = root
        self._master = master
        self._by_index: dict[str, tuple[Node, str]] = {}
        self._by_family: dict[str, tuple[Node, str]] = {}
        self._known: dict[tuple[str | None, str | None], Inherited] = {}
        shapes = child(root, P + "cSld", P + "spTree")
        for shape in () if shapes is None else shapes.iter(P + "sp", P + "pic"):
            if (placeholder := placeholder_of(shape)) is not None:
                kind = placeholder.get("type", "obj")
                self._by_index.setdefault(placeholder.get("idx", "0"), (shape, kind))
                self._by_family.setdefault(_family(kind), (shape, kind))

    def roots(self) -> list[Node]:
        """Its own, then its master's."""
        own = [] if self._root is None else [self._root]
        return own + (self._master.roots() if self._master else [])

    def inherited(self, kind: str | None, index: str | None) -> Inherited:
        if (kind, index) not in self._known:
            self._known[kind, index] = self._resolve(kind, index)
        return self._known[kind, index]

    def _resolve(self, kind: str | None, index: str | None) -> Inherited:
        match = self._by_index.get(index or "0") if self._master else None
        if match and kind and _family(kind) != _family(match[1]):
            match = None
        shape, matched_kind = match or self._by_family.get(_family(kind or "obj")) or (None, "obj")
        kind = kind or matched_kind
        if self._master:
            base = self._master.inherited(kind, None)
        else:
            name = {"title": "titleStyle", "body": "bodyStyle"}.get(_family(kind), "otherStyle")
            levels = child(self._root, P + "txStyles", P + name)
            base = Inherited(styles=(list_style(levels),), levels=(levels,))
        if shape is None:
            return base._replace(kind=kind)
        frame = frame_of(shape)
        own = child(shape, P + "txBody", "{*}lstStyle")
        return Inherited(
            kind,
            base.frame if frame is None else frame,
            (list_style(own), *base.styles),
            (own, *base.levels),
            (child(shape, P + "txBody", A + "bodyPr"), *base.bodies),
        )


class Templates:
    """Reads each layout and master once, and only those in use."""

    def __init__(self) -> None:
        self._known: dict[str | None, Template] = {}

    def layout_of(self, slide: Part) -> Template:
        return self._template(slide, "slideLayout")

    def _template(self, owner: Part, kind: str) -> Template:
        name = owner.target(owner.id_of(kind))
        if name not in self._known:
            part = owner.related(kind)
            master = self._template(part, "slideMaster") if part and kind == "slideLayout" else None
            self._known[name] = Template(part.root if part else None, master, part)
        return self._known[name]


def _family(kind: str) -> str:
    """The placeholder of the master that this type descends from."""
    return "title" if kind in TITLES else kind if kind in FOOTERS else "body"
