"""A displayed formula keeps its pixels, and an inline one moves as one piece."""

from reportlab.pdfbase.pdfmetrics import stringWidth

from doclane.document.elements import Formula, Paragraph
from doclane.operations.translate import job
from tests.translate.pdf.pages import PROSE, assert_sound, characters, paragraph, picture, saved
from tests.translate.support import run

ROMAN, ITALIC, SIGNS = "Times-Roman", "Times-Italic", "Symbol"


def _write(page, x, y, *parts):
    """Each part is a font and a text. Returns where they end."""
    for font, text in parts:
        page.setFont(font, 10)
        page.drawString(x, y, text)
        x += stringWidth(text, font, 10)
    return x


def test_words_in_a_displayed_fraction_stay(page, engine):
    paragraph(page, PROSE)
    x = _write(page, 150, 280, (SIGNS, "φ"), (SIGNS, " = "), (ROMAN, "tan"))
    for y, name in ((287, "Im"), (273, "Re")):
        end = _write(page, x + 3, y, (ROMAN, name), (ITALIC, "c"), (SIGNS, "(α + β)"))
    page.rect(x + 2, 282.5, end - x - 1, 0.5, stroke=0, fill=1)
    paragraph(page, PROSE, y=250)
    result = run(source := saved(page))
    assert engine.texts == [PROSE]
    assert (picture(source)[205:265] == picture(result.pdf)[205:265]).all()


def test_variables_in_the_font_of_the_text_move_with_their_formula(page, engine):
    formula = (ITALIC, "r"), (ROMAN, "("), (ITALIC, "x"), (ROMAN, ")"), (SIGNS, " = α + β")
    _write(page, 40, 340, (ROMAN, "The wave is given by "), *formula, (ROMAN, " and by "))
    _write(page, 212, 340, (ITALIC, "E"), (ROMAN, " alone."))
    run(saved(page))
    assert engine.texts == ["The wave is given by [1] and by [2] alone."]


def test_a_root_that_is_drawn_as_a_path_moves_with_its_formula(page, engine):
    x = _write(page, 40, 340, (ROMAN, "The flow through the valve is "), (SIGNS, "φ = "))
    root = page.beginPath()
    root.moveTo(x, 343)
    for point in ((x + 1.5, 344), (x + 3.5, 339), (x + 6, 349), (x + 31, 349)):
        root.lineTo(*point)
    page.setLineWidth(0.5)
    page.drawPath(root)
    _write(page, x + 7, 340, (SIGNS, "α + β"), (ROMAN, " at all times."))
    engine.answer = lambda _: "[1]始终是流量。"
    result = run(source := saved(page))
    made, pixels = characters(result.pdf), picture(result.pdf)
    start = round(2 * made.boxes[made.text.index("α")][0])
    assert pixels[:, 2 * 160 :].min() == 255
    assert pixels[100:104, start : start + 44].min(axis=0).max() < 200  # the root's bar
    assert_sound(source, result)


def test_a_sideways_table_is_translated_in_its_cells(page, engine):
    page.drawString(40, 380, "Annual report")
    page.translate(400, 0)
    page.rotate(90)
    page.grid([40, 200, 360], [280, 260, 240, 220])
    for y, name in ((266, "Greatest height"), (246, "Weight when empty"), (226, "Price of parts")):
        page.drawString(44, y, name)
        page.drawString(204, y, f"{y}.5")
    result = run(source := saved(page))
    assert len(result.boxes) == 4
    assert not any(letter.isascii() and letter.isalpha() for letter in characters(result.pdf).text)
    assert_sound(source, result)


def test_digits_stay_under_a_root_that_is_only_drawn(page, engine):
    page.setFont("STSong-Light", 10)
    page.drawString(40, 340, "椭圆的长轴是")
    page.drawString(128, 340, "而短轴只有它的一半")
    page.lines([(103, 343, 106, 339), (106, 339, 109, 349), (109, 349, 126, 349)])
    _write(page, 110, 340, (ROMAN, "165"))
    result = run(source := saved(page), to="en")
    assert (picture(source)[100:124, 206:252] == picture(result.pdf)[100:124, 206:252]).all()


def test_formulas_do_not_count_when_the_language_is_detected():
    latex = r"\boldsymbol{x}_{1\min}\leq\boldsymbol{x}_{1}"
    marks = [{"start": 2, "end": 2 + len(latex), "style": "math"}]
    sentence = Paragraph(text=f"式中{latex}为约束", metadata={"marks": marks})
    assert [job._prose(e) for e in (sentence, Formula(text=latex))] == ["式中 为约束", ""]
