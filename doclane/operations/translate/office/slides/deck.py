"""Fit the slides of a deck, and name the text that still does not fit."""

from pathlib import Path

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.markup import EMU_PER_POINT, P, R, attribute, child, integer
from doclane.converters.common.ooxml.package import Package
from doclane.converters.pptx.layouts import Template
from doclane.converters.pptx.reader import DEFAULT_SIZE
from doclane.document.box import Box
from doclane.operations.translate.office.parts import place_of
from doclane.operations.translate.office.slides.fit import fit_slide, overlap, sticks_out
from doclane.operations.translate.office.slides.measure import Shape, shapes_of
from doclane.operations.translate.report import Report

SMALL_SCALE = 0.7
# Lines have space above and below their letters, which may overlap unseen.
UNSEEN = 6  # points


class Deck:
    """The source's slides and their layouts as they stand, by the names of their parts."""

    def __init__(self, source: Path) -> None:
        self.numbers: dict[str, int] = {}
        self._layouts: dict[str, Template] = {}
        self._shapes: dict[str, list[Shape]] = {}
        with Package(source) as package:
            root = package.xml(main := package.main_part())
            size, links = child(root, P + "sldSz"), package.relationships(main)
            extent = (integer(attribute(size, name), usual) for name, usual in DEFAULT_SIZE.items())
            self._page = Box(0, 0, *(length / EMU_PER_POINT for length in extent))
            templates: dict[str | None, Template] = {None: Template()}
            for number, slide in enumerate(root.iterfind(f"{P}sldIdLst/{P}sldId"), 1):
                if (link := links.get(slide.get(R + "id", ""))) and link.target in package:
                    name = link.target
                    self.numbers[name] = number
                    self._layouts[name] = _layout(package, name, templates)
            self._layouts |= {name: templates[None] for name in templates if name}
            for name, layout in self._layouts.items():
                self._shapes[name] = shapes_of(package.xml(name), layout)

    def fit(self, name: str, root: Node) -> None:
        """A Strict file's names differ, so that it has no shapes here."""
        if name in self._layouts and (shapes := shapes_of(root, self._layouts[name])):
            fit_slide(self._shapes[name], shapes, self._page)

    def check(self, written: Path, report: Report) -> None:
        with Package(written) as package:
            for name, before in self._shapes.items():
                after = shapes_of(package.xml(name), self._layouts[name])
                pairs = [(old, new) for old, new in zip(before, after, strict=True) if old.text]
                self._check_slide(pairs, report, name)

    def _check_slide(self, pairs: list[tuple[Shape, Shape]], report: Report, name: str) -> None:
        boxes = [(old.text_box(), new.text_box()) for old, new in pairs]
        place = place_of(name, self.numbers.get(name))
        for at, ((old, new), (was, now)) in enumerate(zip(pairs, boxes, strict=True)):
            if old.text == new.text:
                continue
            others = boxes[:at] + boxes[at + 1 :]
            if sticks_out(now, Box.around([self._page, was])):
                report.find("text_off_page", new.text, **place)
            if any(overlap(now, b, UNSEEN) and not overlap(was, a) for a, b in others):
                report.find("text_overlap", new.text, **place)
        if any(_largest(new) < SMALL_SCALE * _largest(old) for old, new in pairs):
            message = f"Some text is under {SMALL_SCALE} of its size."
            report.warn("small_type", message, self.numbers.get(name))


def _largest(shape: Shape) -> float:
    return max((p.size for body in shape.bodies for p in body.paragraphs if p.text), default=0)


def _layout(package: Package, slide: str, known: dict[str | None, Template]) -> Template:
    if (name := package.related(slide, "slideLayout")) and name not in known:
        if (master := package.related(name, "slideMaster")) and master not in known:
            known[master] = Template(package.xml(master))
        known[name] = Template(package.xml(name), known[master])
    return known[name]
