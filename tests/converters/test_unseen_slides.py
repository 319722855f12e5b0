"""In odp and ppt as in pptx, text that nobody sees is hidden, and all other text stays."""

import pptx
import pytest
from pptx.dml.color import RGBColor
from pptx.enum.shapes import MSO_SHAPE
from pptx.util import Pt

from tests.converters.test_as_meant import read_as
from tests.converters.test_unseen import unseen
from tests.pptx.decks import node, text_box

NAVY, WHITE = RGBColor(0, 0, 128), RGBColor(255, 255, 255)
QUIZ = """<p:timing><p:tnLst><p:par><p:cTn id="1" nodeType="tmRoot"><p:childTnLst><p:seq>
<p:cTn id="2" nodeType="mainSeq"><p:childTnLst><p:par><p:cTn id="3"><p:childTnLst><p:par>
<p:cTn id="4"><p:childTnLst><p:par><p:cTn id="5" presetID="3" presetClass="emph"
nodeType="clickEffect"><p:childTnLst><p:animClr clrSpc="rgb"><p:cBhvr><p:cTn id="6" dur="500"/>
<p:tgtEl><p:spTgt spid="2"/></p:tgtEl><p:attrNameLst><p:attrName>style.color</p:attrName>
</p:attrNameLst></p:cBhvr><p:to><a:srgbClr val="FF0000"/></p:to></p:animClr></p:childTnLst></p:cTn>
</p:par></p:childTnLst></p:cTn></p:par></p:childTnLst></p:cTn></p:par></p:childTnLst></p:cTn>
</p:seq></p:childTnLst></p:cTn></p:par></p:tnLst></p:timing>"""


def paint(fill, colour=NAVY):
    fill.solid()
    fill.fore_color.rgb = colour


def filled(shapes, *place, kind=MSO_SHAPE.RECTANGLE):
    shape = shapes.add_shape(kind, *map(Pt, place))
    paint(shape.fill)
    return shape


def write(shape, text, colour=WHITE, size=18):
    run = shape.text_frame.paragraphs[0].add_run()
    run.text, run.font.color.rgb, run.font.size = text, colour, Pt(size)
    return run


class Deck:
    """Builds a slide for each case."""

    def __init__(self):
        self.file = pptx.Presentation()

    def new(self, layout=6):
        return self.file.slides.add_slide(self.file.slide_layouts[layout]).shapes

    def boxed(self, text, colour=WHITE, layout=6):
        write(text_box(shapes := self.new(layout), ""), text, colour)
        return shapes

    def add_unseen(self):
        box = text_box(shapes := self.new(), "Notice")
        write(box, "Pay twice")
        filled(shapes, 500, 450, 50, 50)
        write(filled(self.new(), 50, 50, 300, 90), "Navy in navy", NAVY)
        paint(self.boxed("Navy on navy", NAVY).parent.background.fill)
        write(text_box(self.new(), ""), "Speck", NAVY, size=1)
        write(self.new(5).title, "White title")

    def add_seen(self):
        paint(self.boxed("On a dark slide").parent.background.fill)
        self.boxed("On a gradient").parent.background.fill.gradient()
        paint(self.file.slide_layouts[1].background.fill)
        self.boxed("On a dark master", layout=1)
        band = filled(self.new(), 0, 150, 700, 150).element
        self.file.slide_layouts[2].shapes.element.append(band)
        self.boxed("On a band of the master", layout=2)
        paint(self.file.slide_layouts[3].placeholders[0].fill)
        write(self.new(3).title, "In an inherited fill")
        filled(shapes := self.new(), 40, 190, 300, 80)
        write(text_box(shapes, ""), "Over a shape")
        filled(shapes := self.new(), 140, 20, 40, 400).rotation = 90
        write(text_box(shapes, "", 250, 205, 80, 30), "Turned")
        filled(group := self.new().add_group_shape().shapes, 40, 190, 300, 80)
        write(text_box(group, ""), "In a group")
        write(filled(self.new(), 50, 50, 300, 90), "Boxed")
        write(filled(self.new(), 50, 50, 300, 300, kind=MSO_SHAPE.DONUT), "In a ring", NAVY)
        write(filled(self.new(), 200, 200, 8, 8), "Overflow", NAVY)
        (shapes := self.new()).add_connector(1, 0, Pt(245), Pt(600), Pt(245)).line.width = Pt(90)
        write(text_box(shapes, ""), "On a line")
        write(text_box(self.new(), ""), "A link").hyperlink.address = "https://example.com/"
        table = self.new().add_table(1, 1, Pt(50), Pt(50), Pt(300), Pt(50)).table
        write(table.cell(0, 0), "In a table")
        self.boxed("An answer").parent.element.append(node(QUIZ))
        write(self.new().parent.notes_slide.notes_placeholder, "In the notes")

    def add_shadowed(self):
        shadow = '<a:effectLst><a:outerShdw dist="40000"><a:srgbClr val="000000"/></a:outerShdw>'
        box = text_box(self.new(), "")
        write(box, "With a shadow")
        box.element.spPr.append(node(shadow + "</a:effectLst>"))


@pytest.mark.parametrize("format", ["odp", "ppt"])
def test_only_words_that_are_surely_unseen_are_hidden(tmp_path, format):
    deck = Deck()
    deck.add_unseen()
    deck.add_seen()
    if format == "odp":  # LibreOffice leaves this shadow out of a ppt
        deck.add_shadowed()
    deck.file.save(tmp_path / "a.pptx")
    document = read_as(tmp_path / "a.pptx", format)
    assert unseen(document) == ["Pay twice", "Navy in navy", "Navy on navy", "Speck", "White title"]
    assert [w.page for w in document.warnings if w.code == "unseen_text"] == [1, 2, 3, 4, 5]
    assert document.to_markdown().startswith("Notice\n")
