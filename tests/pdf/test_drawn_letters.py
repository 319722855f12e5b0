"""Single letters and signs that are curves in a line of text."""

import pikepdf
import pytest
import uharfbuzz as hb
from fontTools.pens.basePen import BasePen

from tests.pdf.building import CHINESE, HEIGHT, convert, texts
from tests.pdf.false_fonts import NOTO, VERA
from tests.support.documents import codes


class _Pen(BasePen):
    """Draws on a path of the canvas."""

    def __init__(self, path):
        super().__init__()
        self.path = path

    def _moveTo(self, point):
        self.path.moveTo(*point)

    def _lineTo(self, point):
        self.path.lineTo(*point)

    def _curveToOne(self, *points):
        self.path.curveTo(*(value for point in points for value in point))


def line(pdf, marked, font="Helvetica", outlines=VERA):
    """What stands between two bars is drawn as curves."""
    shapes, x, canvas = hb.Font(hb.Face(hb.Blob.from_file_path(str(outlines)))), 60, pdf.canvas
    scale = 10 / shapes.scale[0]
    for place, piece in enumerate(marked.split("|")):
        if not place % 2:
            pdf.text(x, 200, piece, font=font)
            x += canvas.stringWidth(piece, font, 10)
            continue
        for glyph in (shapes.get_nominal_glyph(ord(letter)) for letter in piece):
            shapes.draw_glyph_with_pen(glyph, pen := _Pen(canvas.beginPath()))
            canvas.saveState()
            canvas.transform(scale, 0, 0, scale, x, HEIGHT - 200)
            canvas.drawPath(pen.path, stroke=0, fill=1, fillMode=1)
            canvas.restoreState()
            x += scale * shapes.get_glyph_h_advance(glyph)


@pytest.mark.parametrize(
    "marked",
    [
        "The caf|é| on the quay is open.",
        "The fee is |€|40 for a draught |≤| 3 m.",
        "The ne|x|t berth is |v|acant.",
        "Berths |A| and |E| are closed.",
        "The total is 4,|75|0 euros.",
        "The balance is |-|250 euros.",
    ],
)
def test_they_are_read_in_their_places_without_ocr(pdf, marked):
    line(pdf, marked)

    document = pdf.convert()

    assert (texts(document), codes(document)) == ([marked.replace("|", "").replace("-", "−")], [])


@pytest.mark.parametrize("rotation", [90, 180])
def test_on_a_turned_page_too(pdf, rotation):
    line(pdf, "The fee is |€|40.")
    with pikepdf.open(pdf.save(), allow_overwriting_input=True) as file:
        file.pages[0].Rotate = rotation
        file.save(pdf.path)

    assert texts(convert(pdf.path)) == ["The fee is €40."]


def test_a_chinese_character_is_read_by_ocr_or_warned_of(pdf):
    line(pdf, "东侧码头由王|鑫|负责检修。", CHINESE, NOTO)
    path = pdf.save()

    document = convert(path, ocr="auto")

    assert (texts(document), codes(document)) == (["东侧码头由王鑫负责检修。"], [])
    assert codes(convert(path)) == ["doubtful_text"]


def test_a_drawing_in_the_place_of_a_letter_is_warned_of_and_is_no_cross(pdf):
    pdf.text(60, 200, "OIL AND G")
    pdf.text(120, 200, "S")
    pdf.canvas.setLineWidth(0.3)
    pdf.canvas.lines([(112, 600, 115.5, 608), (115.5, 608, 119, 600)])
    pdf.canvas.lines([(113, 601, 118, 605), (113, 605, 118, 601)])
    for y in 195, 197, 199:
        pdf.rule(111, y, 120, y)

    document = pdf.convert()

    assert "✗" not in document.to_markdown()
    assert codes(document) == ["doubtful_text"]


def test_an_icon_in_another_colour_stays_out_of_the_text(pdf):
    pdf.text(60, 200, "Press")
    pdf.text(100, 200, "to go on.")
    pdf.canvas.setFillColor("red")
    ring = pdf.canvas.beginPath()
    ring.circle(92, 603.5, 3.5)
    ring.circle(92, 603.5, 2.5)
    pdf.canvas.drawPath(ring, stroke=0, fill=1)

    document = pdf.convert()

    assert (" ".join(texts(document)), codes(document)) == ("Press to go on.", [])
