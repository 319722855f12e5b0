"""Text that lines up like a table, or like one line, and is none."""

import textwrap

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from tests.pdf.building import BOLD, CHINESE, HEIGHT, PROSE, texts

LETTERS = [
    "Our ferry left the island late on Monday, and the crew had to wait for the tide to turn.",
    "I wonder whether anyone has found the oar that my son lost near the north jetty in May.",
    "Please thank the warden for the new lamp, which makes the steps far safer after dark.",
]
CHINESE_LETTERS = [
    "渡轮周一离岛较晚，船员只好等待潮水转向，乘客都在码头上休息了一个下午。",
    "五月我儿子在北边码头丢了一支船桨，不知有没有人拾到，请与管理处联系。",
    "感谢管理员新装的路灯，天黑以后台阶安全多了，老人和孩子都很放心。",
]


@pytest.mark.parametrize("by_rows", [True, False])
@pytest.mark.parametrize(
    ("letters", "width", "font"),
    [(LETTERS, 16, "Helvetica"), (LETTERS, 24, "Times-Roman"), (CHINESE_LETTERS, 8, CHINESE)],
)
def test_narrow_columns_of_prose_are_no_table(pdf, letters, width, font, by_rows):
    pieces = [
        (200 + 12 * row, 60 + 120 * column, line)
        for column, letter in enumerate(letters)
        for row, line in enumerate(textwrap.wrap(letter, width))
    ]
    for y, x, line in sorted(pieces) if by_rows else pieces:
        pdf.text(x, y, line, font=font)

    assert texts(pdf.convert(), "paragraph") == letters


def test_long_cells_beside_short_ones_stay_in_their_table(pdf):
    for x, name in zip((60, 140, 300), ("Writer", "Letter", "Received"), strict=True):
        pdf.text(x, 180, name, font=BOLD)
    for row, letter in enumerate(LETTERS):
        y = 200 + 62 * row
        pdf.text(60, y, f"Member {row}")
        pdf.lines(140, y, textwrap.wrap(letter, 24))
        pdf.text(300, y, f"{row + 3} June")

    assert [element.type for element in pdf.convert().elements] == ["table"]


def test_frames_on_baselines_of_their_own_are_read_one_after_another(pdf):
    words = PROSE.replace(",", "").rstrip(".").split()
    names = [" ".join(words[n : n + 3]).capitalize() for n in range(30)]
    pdf.text(255, 110, "Contents", 18, BOLD)
    for number, name in enumerate(names):
        column, row = divmod(number, 10)
        y = 150 + row * (17, 20.5, 23)[column]
        pdf.text(60 + 180 * column, y, str(4 * number + 2), font=BOLD)
        pdf.text(85 + 180 * column, y, name)

    read = " ".join(texts(pdf.convert())).split()

    assert (
        read == " ".join(["Contents", *(f"{4 * n + 2} {x}" for n, x in enumerate(names))]).split()
    )


def test_headings_that_fit_the_columns_above_stay_with_their_own_text(pdf):
    expected = [*LETTERS, "Moorings", PROSE, "Dues", PROSE]
    for column in (0, 1):
        pdf.text(60 + 250 * column, 330, expected[3 + 2 * column], 12, BOLD)
        pdf.prose(60 + 250 * column, 348, letters=48)
    for column, letter in enumerate(LETTERS):
        pdf.prose(60 + 170 * column, 200, letter, 32)

    assert texts(pdf.convert()) == expected


def test_a_subscript_that_is_drawn_later_goes_into_the_space_left_for_it(pdf):
    pdf.text(60, 200, "The beam starts at point p ; then it moves on.")
    pdf.text(60, 212, "A second picture is taken there.")
    pdf.text(60 + stringWidth("The beam starts at point p", "Helvetica", 10), 202, "1", 6)

    assert "at point p<sub>1</sub>; then it moves on." in pdf.convert().to_markdown()


def test_a_number_that_is_set_from_its_last_digit_is_read_from_its_first(pdf):
    pdf.prose(60, 200)
    text = pdf.canvas.beginText(300, HEIGHT - 400)
    text.setFont("Helvetica", 10)
    text.setCharSpace(-11.12)
    text.textOut("215")
    pdf.canvas.drawText(text)

    assert texts(pdf.convert()) == [PROSE, "512"]


def test_the_binding_line_in_a_margin_stays_out_of_the_text(pdf):
    for row, sign in enumerate("┊┊┊装┊┊订┊┊线┊┊┊"):
        pdf.text(50, 152 + 13 * row, sign, font=CHINESE)
    pdf.lines(85, 200, textwrap.wrap("".join(CHINESE_LETTERS), 30), font=CHINESE)

    assert texts(pdf.convert())[0] == "".join(CHINESE_LETTERS)


def test_a_drawing_ends_where_it_is_clipped(pdf):
    pdf.text(60, 300, "Dues are paid in March")
    frame = pdf.canvas.beginPath()
    frame.rect(300, HEIGHT - 400, 200, 200)
    pdf.canvas.clipPath(frame, stroke=0)
    pdf.canvas.circle(260, HEIGHT - 300, 230)

    document = pdf.convert()

    assert texts(document, "paragraph") == ["Dues are paid in March"]
    assert [e.bbox for e in document.elements if e.type == "image"] == [(300, 200, 491, 400)]


def test_a_band_of_amounts_in_a_table_is_no_formula(pdf):
    rows = [["Income", "Asked", "Share"], ["Under $30,000", "467", "5.3"]]
    rows += [["$30,000-<$50,000", "282", "6.8"], ["Over $50,000", "274", "6.9"]]
    pdf.table(200, rows, ruled=False)

    assert [element.metadata["rows"] for element in pdf.convert().elements] == [rows]


def test_narrow_columns_of_typewritten_prose_are_no_code(pdf):
    pdf.text(60, 130, "Harbour news", 14)
    for x in (60, 300):
        pdf.lines(x, 170, textwrap.wrap(PROSE * 2, 26), font="Courier")

    assert "```" not in pdf.convert().to_markdown()


def test_the_end_of_a_line_is_not_joined_to_a_short_line_of_the_next_column(pdf):
    pdf.text(60, 186, "2. Which of the boats left the north jetty before the tide")
    pdf.text(74, 200, "on Monday")
    pdf.text(272, 200, "(")
    pdf.text(286, 200, ")")
    pdf.prose(60, 300, letters=45)
    pdf.text(306, 188, "11. Which of the moorings came loose in the storm, and")
    pdf.text(324, 200, "was mended")
    pdf.prose(306, 300, letters=45)

    assert any(text.endswith("storm, and was mended") for text in texts(pdf.convert()))
