"""What TeX does: rules drawn a row at a time, tight columns, loose accents, theorems."""

import pytest
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth

from doclane.pages.formulas.atoms import Atom, Kind
from doclane.pages.formulas.rows import write
from tests.pdf.building import BOLD, CHINESE, PROSE, texts
from tests.pdf.test_formulas import Pen
from tests.support.documents import of_type

TOP, PITCH = 200, 14
WALLS = [100, 200, 280, 360]


def ruled_by_rows(pdf, rows, level_rules, spanned=()):
    """Each row draws its own piece of every upright rule, but those that are `spanned`."""
    for y, row in enumerate(rows):
        for x, text in zip(WALLS, row, strict=False):
            pdf.text(x + 6, TOP + PITCH * y + 10, text)
        for x in WALLS:
            if (y, x) not in spanned:
                pdf.rule(x, TOP + PITCH * y, x, TOP + PITCH * (y + 1))
    for y in level_rules:
        pdf.rule(WALLS[0], TOP + PITCH * y, WALLS[-1], TOP + PITCH * y)


def table_of(pdf):
    (table,) = of_type(pdf.convert(), "table")
    return table


def test_two_rows_between_rules_are_two(pdf):
    rows = [["Berth", "Boats", "Open"], ["north", "86", "yes"], ["south", "48", "partly"]]
    ruled_by_rows(pdf, rows, (0, 1, 3))

    assert table_of(pdf).metadata["rows"] == rows


def test_rows_of_small_words_are_not_one_wrapped_row(pdf):
    rows = [["Berth", "Work", "Crew"], ["north", "paint", "day"], ["south", "clear", "night"]]
    rows += [["east", "count", "both"], ["west", "mend", "day"]]
    ruled_by_rows(pdf, rows, (0, 1, 5))

    assert table_of(pdf).metadata["rows"] == rows


def test_a_heading_is_not_cut_at_a_rule_that_starts_under_it(pdf):
    pdf.text(256, TOP + 10, "Moorings")
    rows = [[], ["Berth", "Loose", "Sound"], ["North", "12", "30"], ["South", "7", "41"]]
    ruled_by_rows(pdf, rows, (0, 2, 4), spanned=[(0, 280)])

    assert table_of(pdf).metadata["rows"][0][1] == "Moorings"


def test_the_upright_rules_of_a_table_are_no_bars_of_its_formulas(pdf):
    for y, name in enumerate("abc"):
        baseline = TOP + 18 * y + 13
        for x in (200, 250):
            pdf.rule(x, TOP + 18 * y, x, TOP + 18 * (y + 1))
        pdf.text(150, baseline, "Berth", 12)
        Pen(pdf, 206, baseline).put(name).sign("∈").put("S")
        Pen(pdf, 256, baseline).put(name).sign("≠").put("y")

    assert "left|" not in pdf.convert().to_markdown()


def test_an_underlined_cell_is_no_fraction_with_the_cell_under_it(pdf):
    for y, (name, left) in enumerate((("North", "x"), ("South", "y"))):
        pdf.text(130, 220 + 14 * y, name, 12)
        pen = Pen(pdf, 200, 220 + 14 * y).put(left).sign("∈").put("S")
    pdf.rule(200, 223, pen.x, 223)

    assert "frac" not in pdf.convert().to_markdown()


def test_columns_that_are_half_an_em_apart_are_parted(pdf):
    rows = [["Berth", "Ebbs", "Flood"], *[[f"Pier{c}", "12 m", "3 of 4"] for c in "ABES"]]
    second = 100 + stringWidth("PierA", "Helvetica", 10) + 6
    for y, row in enumerate(rows):
        for x, text in zip((100, second, second + 28.5), row, strict=True):
            pdf.text(x, TOP + PITCH * y + 10, text)
    pdf.text(240, TOP + 10, "Depth")
    for y in range(1, 5):
        pdf.text(240, TOP + PITCH * y + 10, f"{y}.5")
    for y in (0, 1, 5):
        pdf.rule(95, TOP + PITCH * y, 280, TOP + PITCH * y)

    assert [row[:3] for row in table_of(pdf).metadata["rows"]] == rows


@pytest.mark.parametrize(
    ("before", "letter", "raised", "after", "whole"),
    [("Poincar", "e", 0, " and Hardy", "Poincaré and Hardy"), ("By ", "A", 2, "kos", "By Ákos")],
)
def test_an_accent_that_is_drawn_after_its_words_is_on_its_letter(
    pdf, before, letter, raised, after, whole
):
    pdf.text(60, 200, before + letter + after)
    middle = 60 + stringWidth(before, "Helvetica", 10) + stringWidth(letter, "Helvetica", 10) / 2
    pdf.text(middle - 1.7, 200 - raised, "´")

    assert texts(pdf.convert()) == [whole]


def headings(document):
    return [(e.metadata["level"], e.text) for e in of_type(document, "heading")]


def test_subsections_that_run_into_their_paragraphs_are_headings(pdf):
    pdf.text(60, 130, "2. Tides", 13, BOLD)
    pdf.prose(60, 150)
    for y, number, name in ((240, "2.1.", "Spring tides."), (330, "2.2.", "Neap tides.")):
        pdf.text(60, y, number)
        pdf.text(80, y, name, font=BOLD)
        pdf.text(85 + stringWidth(name, BOLD, 10), y, "They come twice in a month, and then all of")
        pdf.lines(
            60, y + 12, ["the boats that lie at the north pier are moved to the inner basin."]
        )

    assert headings(pdf.convert()) == [
        (1, "2. Tides"),
        (2, "2.1. Spring tides."),
        (2, "2.2. Neap tides."),
    ]


@pytest.mark.parametrize("name", ["Theorem 2 (Spring tides)", "Lemma 4.1:"])
def test_the_name_of_a_theorem_is_no_heading(pdf, name):
    for y, text in ((130, "Tides"), (260, name), (390, "Winds")):
        pdf.text(60, y, text, font=BOLD)
        pdf.prose(60, y + 16, PROSE)

    assert headings(pdf.convert()) == [(1, "Tides"), (1, "Winds")]


def test_a_filled_field_is_no_heading(pdf):
    pdf.text(60, 130, "购买方名称：北港船务公司", 11.5, CHINESE)
    pdf.lines(
        60, 155, ["港口管理人员应当在每日早潮之前巡查北侧码头，清点系泊设施。"] * 3, font=CHINESE
    )

    assert headings(pdf.convert()) == []


@pytest.mark.parametrize(
    ("gap", "stop", "names"), [(10, "", ["Spring tides", "Neap tides"]), (3, "", []), (10, ".", [])]
)
def test_bold_names_one_em_before_their_text_are_headings(pdf, gap, stop, names):
    for y, name in ((240, f"Spring tides{stop}"), (330, f"Neap tides{stop}")):
        pdf.text(60, y, name, font=BOLD)
        start = 60 + gap + stringWidth(name, BOLD, 10)
        pdf.text(start, y, "They come twice in a month, and then all of")
        pdf.lines(
            60, y + 12, ["the boats that lie at the north pier are moved to the inner basin."]
        )

    assert [text for _, text in headings(pdf.convert())] == names


@pytest.mark.parametrize(("letter", "sign"), [("c", "©"), ("R", "®")])
def test_a_letter_in_a_ring_is_one_sign(pdf, letter, sign):
    registerFont(UnicodeCIDFont("HeiseiMin-W3"))
    pdf.text(60, 200, "Tides")
    pdf.text(88, 200, "◯", 10, "HeiseiMin-W3")
    pdf.text(90, 199.7, letter, 9)
    pdf.text(102, 200, "2024")

    assert texts(pdf.convert()) == [f"Tides {sign} 2024"]


def test_a_bold_name_that_opens_a_page_does_not_go_on_from_a_full_sentence(pdf):
    line = "潮水每天涨落两次船只应当提前查看时刻表并且在进港之前向值班人员报告吃水深度"
    pdf.lines(60, 700, [line, line, line[:-1] + "。"], 10, CHINESE)
    pdf.next_page()
    pdf.text(60, 80, "Proposition 4.1:", font=BOLD)
    pdf.lines(60, 100, [line, line[:9] + "。"], 10, CHINESE)

    assert "Proposition 4.1:" in texts(pdf.convert())


def test_an_underlined_cell_on_a_rule_of_its_table_is_no_fraction(pdf):
    for y, (name, left) in enumerate((("North", "x"), ("South", "y"))):
        pdf.text(130, 220 + 14 * y, name, 12)
        pen = Pen(pdf, 200, 220 + 14 * y).put(left).sign("∈").put("S")
    pdf.rule(200, 223, pen.x, 223)
    pdf.rule(120, 223.8, 300, 223.8)

    assert "frac" not in pdf.convert().to_markdown()


def test_the_hook_of_an_f_does_not_take_the_space_after_if():
    word = Atom(Kind.WORD, "if", r"\mathrm{if}", 0, 0, 7, 10, 5, 10, [])
    variable = Atom(Kind.VARIABLE, "x", "x", 8.7, 0, 13, 10, 5, 10, [])

    assert write([word, variable]).latex == r"\text{if }x"


@pytest.mark.parametrize("name", ["MAPE", "mAP50", "GraphX"])
def test_the_name_of_a_measure_is_no_caption(pdf, name):
    pdf.text(60, 190, name, font=BOLD)
    pdf.prose(60, 210)

    assert texts(pdf.convert(), "caption") == []


def test_an_author_over_two_columns_does_not_cut_them(pdf):
    left = [PROSE.replace("north", name) for name in ("first", "second", "third", "fourth")]
    pdf.text(250, 100, "The Office of the Harbour")
    pdf.text(60, 125, "Abstract")
    for index, text in enumerate(left):
        pdf.prose(60, 145 + 70 * index, text, 52)
    for index in range(3):
        pdf.text(420, 125 + 70 * index, "Note")
        pdf.prose(420, 145 + 70 * index, PROSE[:70], 24)
    pdf.prose(330, 355, PROSE, 52)

    assert texts(pdf.convert())[2:6] == left


def test_a_heading_between_a_spread_header_and_an_algorithm_is_in_no_table(pdf):
    for index, character in enumerate("港务管理局学位论文"):
        pdf.text(180 + 26 * index, 100, character, 12, CHINESE)
    for y in (110, 190, 208, 300):
        pdf.rule(80, y, 520, y)
    pdf.text(80, 168, "2.3", 14, BOLD)
    pdf.text(116, 168, "潮汐算法", 14, CHINESE)
    pdf.text(90, 203, "算法 2.1: 计算潮位", 11, CHINESE)
    pdf.prose(100, 224)
    document = pdf.convert()

    assert texts(document, "table") == []
    assert texts(document, "caption") == ["算法 2.1: 计算潮位"]
