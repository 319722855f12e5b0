"""Pictures that are words of a page's text: a clause's number, a heading, an address."""

import pikepdf
import pytest
from fontTools.pens.reportLabPen import ReportLabPen
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont
from reportlab.graphics import renderPDF, shapes
from reportlab.lib.utils import ImageReader

from tests.pdf.building import HEIGHT, PROSE, convert, texts
from tests.pdf.false_fonts import VERA
from tests.support.documents import codes

HEADING = "Moorings that came loose in the storm"


def place(pdf, image, x, top):
    width, height = image.width / 4, image.height / 4
    pdf.canvas.drawImage(ImageReader(image), x, HEIGHT - top - height, width, height)


def picture_of(text, size=10):
    font = ImageFont.truetype(VERA, 4 * size)
    image = Image.new("L", (round(font.getlength(text)) + 4, round(4.8 * size)), "white")
    ImageDraw.Draw(image).text((2, 0), text, font=font)
    return image


def clause(pdf):
    place(pdf, picture_of("4.12."), 60, 191)
    pdf.prose(100, 200)


def test_numbers_and_lines_that_are_pictures_are_read_in_their_places(pdf):
    place(pdf, picture_of(HEADING, 14), 60, 160)
    clause(pdf)
    pdf.text(60, 300, "Write to")
    place(pdf, picture_of("warden@quay.example"), 100, 291)
    pdf.text(222, 300, "by Friday.")

    document = pdf.convert(ocr="auto")

    assert texts(document) == [HEADING, f"4.12. {PROSE}", "Write to warden@quay.example by Friday."]
    assert codes(document) == []


def test_a_picture_whose_margin_reaches_under_the_next_word_is_read(pdf):
    wide = Image.new("L", (140, 48), "white")
    wide.paste(picture_of("91"), (60, 0))
    place(pdf, wide, 60, 291)
    pdf.text(88, 300, "-100 points")
    pdf.prose(60, 340)

    assert texts(pdf.convert(ocr="auto")) == ["91-100 points", PROSE]


def test_without_ocr_they_are_warned_of(pdf):
    clause(pdf)

    assert codes(pdf.convert()) == ["no_text"]


def test_a_formula_in_a_line_is_warned_of_and_not_guessed(pdf):
    pdf.text(60, 300, "The warden knew that")
    place(pdf, picture_of("x = 2y"), 162, 291)

    document = pdf.convert(ocr="auto")

    assert (texts(document), codes(document)) == (["The warden knew that"], ["doubtful_text"])


def bars(widths):
    image = Image.new("L", (900, 60), "white")
    for index, x in enumerate(range(0, 900, 15)):
        ImageDraw.Draw(image).rectangle((x, 4, x + widths[index % len(widths)], 56), "black")
    return image


@pytest.mark.parametrize(
    "image",
    [bars([2, 9, 5, 11]), picture_of("* " * 40), picture_of("Quayside", 20)],
    ids=["bar code", "ornament", "logo"],
)
def test_other_low_pictures_need_no_ocr(pdf, image):
    place(pdf, image, 60, 160)
    pdf.prose(60, 200)

    assert codes(pdf.convert()) == []


def test_a_drawing_that_is_stored_in_slices_needs_no_ocr(pdf):
    drawing = picture_of("8&S8&S", 16).crop((0, 15, 280, 59))
    for top, bottom in ((0, 9), (9, 35), (35, 44)):
        place(pdf, drawing.crop((0, top, 280, bottom)), 90, 191 + top / 4)
    pdf.prose(170, 200)

    assert codes(pdf.convert()) == []


def test_a_bullet_that_is_a_picture_makes_an_item(pdf):
    dot = Image.new("L", (20, 20), "black")
    for y, text in ((200, "coil the ropes;"), (220, "sweep the slipway.")):
        place(pdf, dot, 60, y - 6)
        pdf.text(76, y, text)

    assert texts(pdf.convert(), "list_item") == ["coil the ropes;", "sweep the slipway."]


def test_a_title_of_several_pictures_is_read_where_it_stands_alone(pdf):
    for top, line in ((200, HEADING), (225, "of last winter")):
        place(pdf, picture_of(line, 20), 60, top)
    pdf.prose(60, 600)

    assert " ".join(texts(pdf.convert(ocr="auto"))[:-1]) == f"{HEADING} of last winter"


def test_the_short_lines_next_to_a_pictured_line_are_read_with_it(pdf):
    place(pdf, picture_of("Storm report", 24), 60, 160)
    place(pdf, picture_of(HEADING, 14), 60, 196)
    place(pdf, picture_of("today", 14), 60, 217)
    pdf.prose(60, 600)

    assert " ".join(texts(pdf.convert(ocr="auto"))[:-1]) == f"Storm report {HEADING} today"


def check_box(sign, frame="black", ground="white", ink="black"):
    image = Image.new("RGB", (40, 40), "white")
    draw = ImageDraw.Draw(image)
    draw.rectangle((1, 1, 38, 38), ground, frame, 2)
    for stroke in sign:
        draw.line(stroke, ink, 4)
    return image


TICK, CROSS = [[(9, 21), (17, 30), (31, 9)]], [[(9, 9), (31, 31)], [(9, 31), (31, 9)]]


def test_check_boxes_and_ticks_that_are_pictures_are_told_apart(pdf):
    choices = {
        "☐ Fuel": check_box([]),
        "☑ Water": check_box(TICK),
        "☒ Power": check_box(CROSS),
        "☑ Ice": check_box(TICK, "blue", "blue", "white"),
        "✓ Crane": check_box(TICK, "white", ink="green"),
        "Menu": check_box([[(9, y), (31, y)] for y in (12, 20, 28)]),
    }
    for row, (text, image) in enumerate(choices.items()):
        place(pdf, image, 60, 191 + 30 * row)
        pdf.text(74, 200 + 30 * row, text.split()[-1])

    assert texts(pdf.convert()) == list(choices)


def radio_button(ground="white", dot=None, frame="black"):
    image = Image.new("RGB", (160, 160), "white")
    draw = ImageDraw.Draw(image)
    draw.ellipse((4, 4, 155, 155), ground, frame, 10)
    if dot:
        draw.ellipse((44, 44, 115, 115), dot)
    return image.resize((40, 40), Image.Resampling.LANCZOS)


@pytest.mark.parametrize(
    "looks", [("white", "black"), ("white", "blue", "blue"), ("blue", "white")]
)
def test_radio_buttons_that_are_pictures_are_told_apart(pdf, looks):
    choices = {"☐ Fuel": radio_button(), "◉ Water": radio_button(*looks)}
    for row, (text, image) in enumerate(choices.items()):
        place(pdf, image, 60, 191 + 30 * row)
        pdf.text(74, 200 + 30 * row, text.split()[-1])

    assert texts(pdf.convert()) == list(choices)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_pictures_at_the_edge_of_a_turned_page_are_read(pdf, rotation):
    place(pdf, picture_of("4.12."), 0, 191)
    pdf.prose(40, 200)
    place(pdf, check_box(TICK), 0, 0)
    pdf.text(14, 9, "Fuel")
    with pikepdf.open(pdf.save(), allow_overwriting_input=True) as file:
        file.pages[0].Rotate = rotation
        file.save(pdf.path)

    assert texts(convert(pdf.path, ocr="auto")) == ["☑ Fuel", f"4.12. {PROSE}"]


def outline(pdf, text, x, top, size):
    font = TTFont(VERA)
    glyphs, scale = font.getGlyphSet(), size / font["head"].unitsPerEm
    for name in (font.getBestCmap()[ord(letter)] for letter in text):
        pen = ReportLabPen(glyphs, shapes.Path(fillColor=shapes.colors.black, strokeColor=None))
        glyphs[name].draw(pen)
        drawing = shapes.Drawing(1, 1, shapes.Group(pen.path, transform=(scale, 0, 0, scale, 0, 0)))
        renderPDF.draw(drawing, pdf.canvas, x, HEIGHT - top)
        x += glyphs[name].width * scale


@pytest.mark.parametrize("size", [9, 16])
def test_a_line_that_was_turned_into_curves_is_read_or_warned_of(pdf, size):
    outline(pdf, HEADING, 60, 170, size)
    pdf.prose(60, 200)
    path = pdf.save()

    document = convert(path, ocr="auto")

    assert (texts(document), codes(document)) == ([HEADING, PROSE], [])
    assert codes(convert(path)) == ["no_text"]


def test_the_title_of_a_chart_stays_in_its_picture(pdf):
    outline(pdf, HEADING, 60, 170, 9)
    pdf.canvas.lines([(60, HEIGHT - 180, 60, HEIGHT - 300), (60, HEIGHT - 300, 300, HEIGHT - 190)])
    pdf.prose(60, 340)

    assert codes(pdf.convert()) == []
