"""Formulas set as equation editors do: in Times and Symbol, with rules for bars."""

import pikepdf
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pikepdf import Dictionary, Name
from reportlab.pdfbase.pdfmetrics import stringWidth

import doclane
from tests.pdf.building import HEIGHT, PROSE, Pdf, texts

ITALIC, ROMAN, SYMBOL = "Times-Italic", "Times-Roman", "Symbol"
SIZE, SCRIPT = 12, 8
BASELINE = 220
AXIS = BASELINE - 3


class Pen:
    """Sets a formula from left to right."""

    def __init__(self, pdf, x=200, y=BASELINE):
        self.pdf, self.x, self.y = pdf, x, y

    def put(self, text, font=ITALIC, size=SIZE, lowered=0):
        self.pdf.text(self.x, self.y + lowered, text, size, font)
        self.x += stringWidth(text, font, size)
        return self

    def sign(self, text):
        return self.skip(3).put(text, SYMBOL).skip(3)

    def skip(self, points):
        self.x += points
        return self

    def scripts(self, lower="", upper=""):
        start = self.x
        self.put(lower, ITALIC, SCRIPT, 3)
        end, self.x = self.x, start
        self.put(upper, ROMAN, SCRIPT, -5)
        self.x = max(self.x, end)
        return self

    def centred(self, text, middle, lowered, font=ITALIC, size=SIZE):
        left = middle - stringWidth(text, font, size) / 2
        self.pdf.text(left, self.y + lowered, text, size, font)

    def fraction(self, over, under, font=ITALIC):
        width = max(stringWidth(part, font, SIZE) for part in (over, under)) + 2
        self.centred(over, self.x + width / 2, -7, font)
        self.centred(under, self.x + width / 2, 9, font)
        self.pdf.rule(self.x, self.y - 3, self.x + width, self.y - 3)
        return self.skip(width)

    def tall(self, bracket, times=2.6):
        canvas = self.pdf.canvas
        canvas.saveState()
        canvas.translate(self.x, HEIGHT - self.y + 3 - 2.9 * times)
        canvas.scale(1, times)
        canvas.setFont(SYMBOL, SIZE)
        canvas.drawString(0, 0, bracket)
        canvas.restoreState()
        return self.skip(stringWidth(bracket, SYMBOL, SIZE) + 1)

    def grid(self, rows, step=26):
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                self.pdf.text(self.x + x * step, self.y - 8 + 16 * y, cell, SIZE, ITALIC)
        return self.skip(step * (len(rows[0]) - 1) + 8)


@pytest.fixture
def page(pdf):
    pdf.prose(60, 150)
    pdf.prose(60, 280)
    return pdf


def formulas(pdf):
    found = [element for element in pdf.convert().elements if element.type == "formula"]
    return [(element.text, element.metadata.get("latex", False)) for element in found]


def sum_with_limits(pen):
    middle = pen.x + 6.4
    pen.put("∑", SYMBOL, 18, 2.5)
    pen.centred("i", middle, 12, size=SCRIPT)
    pen.centred("n", middle, -13, size=SCRIPT)
    pen.skip(2).put("x").scripts("i")


def limit(pen):
    pen.centred("k", pen.x + 8, 9, size=SCRIPT)
    pen.put("min", ROMAN).skip(2).put("a").scripts("k")


def drawn_root(pen):
    x = pen.x
    path = pen.pdf.canvas.beginPath()
    path.moveTo(x, HEIGHT - AXIS)
    for across, down in ((3, 4), (7, -8), (15, -8)):
        path.lineTo(x + across, HEIGHT - AXIS - down)
    pen.pdf.canvas.drawPath(path)
    pen.skip(8).put("a")


def overline(pen):
    pen.pdf.rule(pen.x, BASELINE - 10, pen.x + 7, BASELINE - 10)
    pen.put("A")


def accent(pen):
    pen.pdf.text(pen.x + 1.5, BASELINE, "ˆ", SIZE, ROMAN)
    pen.put("x")


def drawn_bars(pen):
    for x in (pen.x + 1, pen.x + 10):
        pen.pdf.rule(x, AXIS - 7, x, AXIS + 7)
    pen.skip(3).put("x")


@pytest.mark.parametrize(
    ("draw", "latex"),
    [
        (
            lambda pen: pen.put("x").scripts("i", "2").sign("+").put("α", SYMBOL),
            r"x_{i}^{2}+\alpha",
        ),
        (lambda pen: pen.fraction("ab", "c"), r"\frac{ab}{c}"),
        (lambda pen: pen.put("sin", ROMAN).skip(2).put("θ", SYMBOL), r"\sin\theta"),
        (lambda pen: pen.put("W", "Times-Bold").put("x"), r"\mathbf{W}x"),
        (
            lambda pen: pen.tall("(").fraction("a", "b").skip(1).tall(")"),
            r"\left(\frac{a}{b}\right)",
        ),
        (
            lambda pen: pen.tall("[").grid(["ab", "cd"]).tall("]"),
            r"\begin{bmatrix}a & b \\ c & d\end{bmatrix}",
        ),
        (lambda pen: pen.tall("{").grid(["ab", "cd"]), r"\begin{cases}a & b \\ c & d\end{cases}"),
        (sum_with_limits, r"\sum_{i}^{n}x_{i}"),
        (limit, r"\min_{k}a_{k}"),
        (drawn_root, r"\sqrt{a}"),
        (drawn_bars, r"\left|x\right|"),
        (overline, r"\overline{A}"),
        (accent, r"\hat{x}"),
    ],
)
def test_a_displayed_formula_becomes_latex(page, draw, latex):
    draw(Pen(page).put("y").sign("="))

    assert formulas(page) == [(f"y={latex}", True)]


def test_the_order_of_drawing_does_not_matter(page):
    for x, text, font in [(206, "(", ROMAN), (216, ")", ROMAN), (200, "g", ITALIC)]:
        page.text(x, BASELINE, text, SIZE, font)
    for x, text, font in [(210.5, "x", ITALIC), (233, "x", ITALIC), (223, "=", SYMBOL)]:
        page.text(x, BASELINE, text, SIZE, font)

    assert formulas(page) == [("g(x)=x", True)]


def test_a_formula_keeps_its_number_and_its_box_holds_all_of_it(page):
    Pen(page).put("y").sign("=").fraction("a", "g")
    page.text(370, BASELINE, "(2.1)")

    (formula,) = [element for element in page.convert().elements if element.type == "formula"]

    assert formula.text == r"y=\frac{a}{g}\tag{2.1}"
    left, top, right, bottom = formula.bbox
    assert left <= 200 and right > 388
    assert top < BASELINE - 12 and bottom > BASELINE + 11


@pytest.mark.parametrize(
    ("numbered", "expected"),
    [
        (False, [r"\begin{aligned}y&=a+b \\ z&=c+b\end{aligned}"]),
        (True, [r"y=a+b\tag{1}", r"z=c+b\tag{2}"]),
    ],
)
def test_aligned_rows_are_one_formula_unless_each_has_a_number(page, numbered, expected):
    for number, (name, term) in enumerate(["ya", "zc"], 1):
        y = 195 + 17 * number
        Pen(page, 206 - stringWidth(name, ITALIC, SIZE), y).put(name)
        Pen(page, 206, y).sign("=").put(term).sign("+").put("b")
        if numbered:
            page.text(370, y, f"({number})")

    assert formulas(page) == [(latex, True) for latex in expected]


def test_a_formula_with_something_unread_gives_its_characters(page):
    Pen(page).put("y").sign("=").put("x").scripts(upper="2").sign("+").fraction("a", "b")
    page.canvas.circle(219, HEIGHT - AXIS, 4)

    document = page.convert()

    (formula,) = [element for element in document.elements if element.type == "formula"]
    assert formula.text == "y = x^2 + a/b"
    assert "latex" not in formula.metadata
    assert [warning.code for warning in document.warnings] == ["doubtful_layout"]


def test_a_formula_in_a_sentence_is_a_math_mark(pdf):
    pen = Pen(pdf, 60).put("The load is ", ROMAN).put("w").scripts("i").sign("=")
    pen.fraction("a", "b").put(", where the rope is wet.", ROMAN)

    assert pdf.convert().to_markdown().strip() == (
        r"The load is $w_{i}=\frac{a}{b}$, where the rope is wet."
    )


def test_amounts_units_note_marks_and_italic_words_stay_text(pdf):
    pen = Pen(pdf, 60).put("Rope of 5 ", ROMAN).put("μ", SYMBOL).put("m was used ", ROMAN)
    pen.put("in situ").put(" at 20", ROMAN).sign("±").put("3 knots", ROMAN).scripts(upper="4")
    pen.put(" by crew ", ROMAN).put("B").put(" with ", ROMAN).put("β", SYMBOL).put("-tar.", ROMAN)

    (paragraph,) = pdf.convert().elements

    assert "math" not in {mark["style"] for mark in paragraph.metadata["marks"]}


def test_a_rule_between_two_rows_of_a_table_is_no_fraction(page):
    Pen(page, 120, 210).put("α", SYMBOL)
    page.text(200, 205, "Depth", SIZE, ROMAN)
    page.rule(199, 208, 230, 208)
    page.text(201, 219, "metre", SIZE, ROMAN)

    assert "frac" not in page.convert().to_markdown()


def test_a_cell_has_latex_only_where_text_would_not_do(pdf):
    pdf.table(200, [["Rule", "Value"], ["First", ""], ["Second", ""]], height=36)
    Pen(pdf, 176, 258).put("α", SYMBOL).sign("=").put("5", ROMAN)
    Pen(pdf, 176, 292).put("α", SYMBOL).sign("=").fraction("a", "b")

    (table,) = pdf.convert().elements

    assert [row[1] for row in table.metadata["rows"][1:]] == ["α = 5", r"\alpha=\frac{a}{b}"]


def test_a_formula_that_ends_a_paragraph_stays_in_it(pdf):
    pdf.lines(60, 150, [PROSE[:70], PROSE[71:141]])
    Pen(pdf, 60, 174).put("y").sign("=").put("x").sign("+").put("b")

    assert texts(pdf.convert(), "formula") == []


PLACES = st.tuples(st.integers(0, 40), st.integers(0, 30))
GLYPHS = st.sampled_from(
    [(sign, SYMBOL) for sign in "∑∫=+−α()[]{}|√→′"]
    + [(text, ROMAN) for text in ("ˆ", "¯", "1", ".", "/", "lim", "arg", "max", "word")]
    + [(letter, ITALIC) for letter in "xh"]
)


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.tuples(PLACES, GLYPHS, st.sampled_from([6, 8, 12, 24])), min_size=3, max_size=25),
    st.lists(st.tuples(PLACES, PLACES), max_size=3),
)
def test_any_heap_of_signs_gives_latex_whose_groups_are_closed(tmp_path, glyphs, lines):
    pdf = Pdf(tmp_path)
    for (x, y), (text, font), size in glyphs:
        pdf.text(200 + x, 200 + y, text, size, font)
    for (x, y), (width, height) in lines:
        pdf.rule(200 + x, 200 + y, 200 + x + width, 200 + y + height * (height % 3 == 0))

    for element in pdf.convert().elements:
        marks = [mark for mark in element.metadata.get("marks", ()) if mark["style"] == "math"]
        pieces = [element.text[mark["start"] : mark["end"]] for mark in marks]
        for latex in [element.text] if element.metadata.get("latex") else pieces:
            bare = latex.replace("\\{", "").replace("\\}", "").replace("arrow", "")
            assert bare.count("{") == bare.count("}")
            assert bare.count("\\left") == bare.count("\\right")


@pytest.mark.parametrize(("code", "other"), [(0x58, 0x59), (12, 13)], ids=["TeX's", "renumbered"])
def test_a_large_sign_is_known_by_its_name_whatever_its_code(tmp_path, code, other):
    with pikepdf.new() as file:
        page = file.add_blank_page()
        ink = file.make_stream(b"900 0 0 0 800 700 d1 0 0 800 700 re f")
        large = Dictionary(
            Subtype=Name.Type3,
            BaseFont=Name("/ABCDEF+CMEX10"),
            FontMatrix=[0.001, 0, 0, 0.001, 0, 0],
            FontBBox=[0, 0, 800, 700],
            Encoding={"/Differences": [code, Name.summationdisplay, Name.productdisplay]},
            CharProcs={"/summationdisplay": ink, "/productdisplay": ink},
            FirstChar=code,
            LastChar=other,
            Widths=[900, 900],
        )
        plain = Dictionary(Subtype=Name.Type1, BaseFont=Name.Helvetica)
        large.Type = plain.Type = Name.Font
        page.Resources = Dictionary(Font={"/F": large, "/T": plain})
        shown = f"/T 10 Tf (The sign ) Tj /F 10 Tf <{code:02x}> Tj /T 10 Tf ( adds them up.) Tj"
        page.Contents = file.make_stream(f"BT 60 600 Td {shown} ET".encode())
        file.save(tmp_path / "sum.pdf")

    [text] = texts(doclane.convert(tmp_path / "sum.pdf", ocr="never"))

    assert "∑" in text or r"\sum" in text


def test_a_formula_on_a_page_of_tight_type_is_read(pdf):
    for row in range(8):
        pen = pdf.canvas.beginText(60, HEIGHT - 400 - 12 * row)
        pen.setFont(ROMAN, 10)
        pen.setCharSpace(-0.9)
        pen.textOut("the harbour master wrote the height of the tide in the book")
        pen.setCharSpace(0)
        pdf.canvas.drawText(pen)
    Pen(pdf).put("y").sign("=").fraction("a", "b").sign("+").put("α", SYMBOL)

    assert texts(pdf.convert())[0] == r"y=\frac{a}{b}+\alpha"


def test_signed_numbers_of_tight_columns_are_no_part_of_a_formula(page):
    pen = Pen(page, 60).put("The fit gives ", ROMAN).put("α", SYMBOL).sign("=").put("12", ROMAN)
    pen.skip(5).put("−", SYMBOL).put("34", ROMAN)

    assert r"$\alpha=12$ −34" in page.convert().to_markdown()


def test_the_upright_rules_of_a_table_that_overlap_from_row_to_row_are_no_bars(page):
    for row in range(6):
        y = 200 + 13 * row
        for x in (196, 224):
            page.rule(x, y - 10, x, y + 3.8)
        Pen(page, 198, y).put(f"{row}1.5", ROMAN).put("×", SYMBOL)

    assert "left" not in page.convert().to_markdown()
