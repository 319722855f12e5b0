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
