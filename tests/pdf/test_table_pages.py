"""Tables that a page break divides."""

import pytest
from reportlab.lib import colors
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

from tests.pdf.building import BOLD, CHINESE, PROSE, convert
from tests.support.documents import of_type

GRID = [("GRID", (0, 0), (-1, -1), 0.5, colors.black), ("VALIGN", (0, 0), (-1, -1), "TOP")]


def over_pages(folder, *parts, style=()):
    """Each part is its rows, the widths of its columns, and the style of its own."""
    story = [Spacer(1, 500)]
    for rows, widths, own in parts:
        story += [Table(rows, widths, style=[*GRID, *style, *own]), PageBreak()]
    SimpleDocTemplate(str(folder / "made.pdf")).build(story[:-1])
    return of_type(convert(folder / "made.pdf"), "table")


@pytest.mark.parametrize("last", [False, True])
def test_a_row_that_the_page_cuts_is_one_row(tmp_path, last):
    rows = [
        ["No", "Work", "Cost"],
        ["1", "Paint the rails", "120"],
        ["2", f"{PROSE} {PROSE}", "340"],
    ]
    rows += [] if last else [["3", "Sweep the yard", "60"]]
    table = Table([list(map(Paragraph, row)) for row in rows], [40, 160, 60], splitInRow=1)
    table.setStyle(GRID)
    table.splitByRow = 0
    SimpleDocTemplate(str(tmp_path / "made.pdf")).build([Spacer(1, 580), table])

    document = convert(tmp_path / "made.pdf")

    assert len(document.pages) == 2
    assert [element.metadata["rows"] for element in document.elements] == [rows]


def test_a_chinese_name_and_a_long_number_that_the_page_cuts_are_whole(tmp_path):
    first = [
        ["项目", "期末", "期初"],
        ["存货", "12.50", "8.25"],
        ["负债和所有者权", "6,278,282,6", "5.75"],
    ]
    second = [["益总计", "83.24", ""], ["商誉", "3.50", "4.50"]]
    widths, font = [82, 62, 62], [("FONT", (0, 0), (-1, -1), CHINESE)]

    (table,) = over_pages(tmp_path, (first, widths, []), (second, widths, []), style=font)

    assert table.metadata["rows"][2:] == [
        ["负债和所有者权益总计", "6,278,282,683.24", "5.75"],
        second[1],
    ]


def test_the_name_of_a_group_at_the_top_of_a_page_is_a_row_of_its_own(tmp_path):
    first = [["Item", "Now", "Then"], ["Cash", "12.50", "8.25"], ["Stock", "3.25", "5.75"]]
    second = [["Debts", "", ""], ["Loans", "3.50", "4.50"]]

    (table,) = over_pages(tmp_path, (first, [120] * 3, []), (second, [120] * 3, []))

    assert table.metadata["rows"] == first + second


def test_a_name_beside_rows_on_two_pages_spans_them_all(tmp_path):
    first = [["Jetty", "Berth", "Depth"], ["North", "One", "2.5"], ["", "Two", "3.5"]]
    second = [["", "Three", "4.5"], ["South", "Four", "1.5"]]
    span = [("SPAN", (0, 1), (0, 2))]

    (table,) = over_pages(tmp_path, (first, [90] * 3, span), (second, [90] * 3, []))

    assert table.metadata["rows"] == first + second
    assert table.metadata["spans"] == [{"row": 1, "column": 0, "rows": 3, "columns": 1}]


def test_the_second_part_may_divide_a_column_further(tmp_path):
    first = [["Holder", "Kind", "Shares"], ["Ames", "Person", "1,200"], ["Bell", "Fund", "3,400"]]
    second = [["Cole", "Person", "Pledged", "560"], ["Dunn", "Fund", "Free", "780"]]

    (table,) = over_pages(tmp_path, (first, [90, 90, 180], []), (second, [90] * 4, []))

    assert table.metadata["rows"] == [*([*row, ""] for row in first), *second]


def test_a_heading_between_two_grids_is_in_neither(pdf):
    rows = [["Item", "Now", "Then"], ["Cash", "12.50", "8.25"], ["Stock", "3.25", "5.75"]]
    pdf.table(100, rows)
    for x, text in [(64, "Chair: Ames"), (174, "Treasurer: Bell"), (284, "Clerk: Cole")]:
        pdf.text(x, 180, text)
    pdf.text(160, 210, "Parent company", 10, BOLD)
    pdf.text(64, 232, "Harbour Ltd")
    pdf.text(320, 232, "In pounds")
    pdf.table(240, rows)

    document = pdf.convert()

    assert [table.metadata["rows"] for table in of_type(document, "table")] == [rows, rows]
    assert "Parent company" in [element.text for element in document.elements]


def test_a_header_left_alone_at_the_foot_of_a_page_heads_the_next(pdf):
    rows = [["Item", "Now", "Then"], ["Cash", "12.50", "8.25"], ["Stock", "3.25", "5.75"]]
    pdf.table(700, rows[:1])
    pdf.next_page()
    pdf.table(80, rows[1:])

    (table,) = pdf.convert().elements

    assert (table.metadata["header_rows"], table.metadata["rows"]) == (1, rows)


def test_a_table_with_no_rules_goes_on_however_long_its_last_cells_are(pdf):
    rows = [[f"10{n}", f"{n}.50", "Paid"] for n in range(10, 20)]
    rows[2][2] = "Paid in part, and the rest by the end of May"
    pdf.table(620, rows[:5], ruled=False)
    pdf.next_page()
    pdf.table(80, rows[5:], ruled=False)

    assert [table.metadata["rows"] for table in pdf.convert().elements] == [rows]


def test_a_caption_that_says_continued_is_not_the_end_of_the_first(pdf):
    rows = [["Item", "Now", "Then"], *([f"Berth {n}", "12.50", "8.25"] for n in range(6))]
    pdf.text(60, 630, "Dues of the berths on the north jetty, as they stood at the end of the year")
    pdf.table(640, rows[:4])
    pdf.next_page()
    pdf.text(60, 90, "dues of the berths (continued)")
    pdf.table(100, [rows[0], *rows[4:]])

    assert [table.metadata["rows"] for table in of_type(pdf.convert(), "table")] == [rows]


FINDINGS = [
    ["Finding", "Action"],
    ["The rails are loose.", "Tighten them."],
    ["The lamp is out.", "Change it."],
    ["The rope is frayed.\nThe ring is bent.", "Splice it.\nForge it."],
]


def test_a_row_that_is_cut_between_two_sentences_leaves_a_blank_that_no_other_has(tmp_path):
    second = [["The post leans.", ""], ["The gate sticks.", "Oil it."]]

    (table,) = over_pages(tmp_path, (FINDINGS, [200] * 2, []), (second, [200] * 2, []))

    assert table.metadata["rows"][3:] == [
        ["The rope is frayed. The ring is bent. The post leans.", "Splice it. Forge it."],
        second[1],
    ]


def test_a_row_whose_every_cell_may_go_on_is_warned_of(tmp_path):
    second = [["The post leans.", "Prop it."]]

    (table,) = over_pages(tmp_path, (FINDINGS, [200] * 2, []), (second, [200] * 2, []))

    assert table.metadata["rows"][4:] == second
    warnings = convert(tmp_path / "made.pdf").warnings
    assert [(warning.code, warning.page) for warning in warnings] == [("doubtful_layout", 2)]


def test_the_rest_of_a_cell_in_a_table_with_no_grid_is_no_paragraph(pdf):
    rows = [
        ["Berth", "Finding", "Cost"],
        *([f"No {n}", "Rails loose.", f"{n}.50"] for n in range(6)),
    ]
    pdf.table(600, rows[:4], ruled=False)
    pdf.rule(60, 620, 390, 620)
    pdf.next_page()
    pdf.lines(174, 60, ["Lamp out.", "Rope frayed."])
    pdf.table(130, rows[4:], ruled=False)

    (table,) = pdf.convert().elements

    rows[3][1] = "Rails loose. Lamp out. Rope frayed."
    assert table.metadata["rows"] == rows


@pytest.mark.parametrize("number", ["Page {}", "{}"])
def test_a_header_and_a_footer_that_keep_to_the_columns_are_no_rows(pdf, number):
    rows = [[f"Berth {n}", "Rope", f"{n}.50"] for n in range(80)]
    for page, (top, part) in enumerate([(400, rows[:18]), (40, rows[18:54]), (40, rows[54:])], 1):
        pdf.table(20, [["Annual return", "Draft", "March"]], ruled=False)
        pdf.table(top, part, ruled=False)
        pdf.table(760, [["Harbour Trust", "Private", number.format(page)]], ruled=False)
        pdf.next_page()

    shown = [e for e in pdf.convert().elements if not e.metadata.get("hidden")]

    assert [element.metadata.get("rows") for element in shown] == [rows]


def test_a_last_row_that_comes_again_on_every_page_is_warned_of(pdf):
    for page in (1, 2):
        rows = [[f"Berth {n}", "Rope", f"{n}.50"] for n in range(36 * page, 36 * page + 36)]
        pdf.table(40, [*rows, ["Harbour Trust", "Private", f"{page}"]], ruled=False)
        pdf.next_page()

    warnings = pdf.convert().warnings

    assert [warning.page for warning in warnings if "footer" in warning.message] == [1, 2]
