"""The header of a table, its merged cells, tables inside it, and what only looks like one."""

import textwrap

import pytest
from reportlab.lib import colors
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from tests.pdf.building import BOLD, CHINESE, HEIGHT, PROSE, convert
from tests.support.documents import of_type

GRID = [("GRID", (0, 0), (-1, -1), 0.5, colors.black)]
DEPTHS = [["North", "1.5", "4.5"], ["South", "1.2", "4.9"], ["East", "2.2", "5.1"]]


def built(folder, table):
    SimpleDocTemplate(str(folder / "made.pdf")).build([Paragraph(PROSE), table])
    return convert(folder / "made.pdf")


def three_rules(pdf, rows, header_rows=1, right=390):
    pdf.table(200, rows, ruled=False)
    for y in (200, 200 + 20 * header_rows, 200 + 20 * len(rows)):
        pdf.rule(60, y, right, y)


def spans_of(table):
    return [(s["row"], s["column"], s["rows"], s["columns"]) for s in table.metadata["spans"]]


@pytest.mark.parametrize(
    "rows",
    [
        DEPTHS,
        [["Name:", "Ames"], ["Berth:", "North"], ["Boat:", "Heron"]],
        [["Berth", "North jetty by the crane"], ["Boat", "Heron"], ["Owner", "Ames"]],
    ],
)
def test_a_table_with_no_header_has_none(pdf, rows):
    pdf.table(200, rows, width=130)

    document = pdf.convert()

    (table,) = document.elements
    assert (table.metadata["header_rows"], table.metadata["rows"]) == (0, rows)
    assert document.to_markdown().splitlines()[0] == "|" + " |" * len(rows[0])


@pytest.mark.parametrize("head", [["Berth", "2023", "2024"], ["Berth", "Low", "High"]])
def test_years_and_words_head_columns_of_numbers(pdf, head):
    pdf.table(200, [head, *DEPTHS])

    assert of_type(pdf.convert(), "table")[0].metadata["header_rows"] == 1


def test_a_header_of_four_rows_is_one_header(tmp_path):
    rows = [["Alloy", "Share", "", "", ""], ["", "Main", "Impurities", "", ""]]
    rows += [["", "", "Iron", "Others", ""], ["", "", "", "Each", "All"]]
    rows += [[f"TA{n}", "98.5", "0.2", "0.1", "0.4"] for n in range(3)]
    spans = [(0, 0, 0, 3), (1, 0, 4, 0), (1, 1, 1, 3), (2, 1, 4, 1), (2, 2, 2, 3), (3, 2, 4, 2)]
    style = [*GRID, *(("SPAN", span[:2], span[2:]) for span in spans)]

    (table,) = of_type(built(tmp_path, Table(rows, 60, style=style)), "table")

    assert table.metadata["header_rows"] == 4


@pytest.mark.parametrize("padding", [0, 6])
def test_a_table_inside_a_cell_stays_inside_it(tmp_path, padding):
    inner = Table(DEPTHS, 50, style=GRID)
    rows = [["Item", "Details"], ["Depths", [inner, Paragraph("At spring tides")]], ["Fee", "Free"]]
    style = [*GRID, ("TOPPADDING", (1, 1), (1, 1), padding)]

    document = built(tmp_path, Table(rows, [80, 170], style=style))

    (table,) = of_type(document, "table")
    assert [row[0] for row in table.metadata["rows"]] == ["Item", "Depths", "Fee"]
    (cell,) = [cell for cell in table.metadata["cells"] if "blocks" in cell]
    nested, note = cell["blocks"]
    assert (cell["row"], cell["column"], nested.metadata["rows"]) == (1, 1, DEPTHS)
    assert note.text == "At spring tides"
    assert table.metadata["rows"][1][1].startswith("North 1.5 4.5\nSouth")
    assert document.to_markdown().count("<table>") == 2


def test_a_heading_centred_over_columns_spans_them_beside_a_name_between_its_rows(pdf):
    rows = [["", "", "", ""], ["", "Low", "Mean", "High"], *([*row, "9.5"] for row in DEPTHS)]
    three_rules(pdf, rows, header_rows=2, right=440)
    pdf.text(64, 224, "Berth")
    pdf.text(258, 214, "Depth of the water")

    (table,) = of_type(pdf.convert(), "table")

    assert table.metadata["rows"][:2] == [["Berth", "Depth of the water", "", ""], rows[1]]
    assert spans_of(table) == [(0, 0, 2, 1), (0, 1, 1, 3)]


def test_a_name_centred_beside_rows_spans_them(pdf):
    body = [["", tide, depth] for tide, depth in zip(["Ebb", "Flood"] * 2, "1234", strict=True)]
    three_rules(pdf, [["Berth", "Tide", "Depth"], *body])
    pdf.text(64, 244, "North")
    pdf.text(64, 284, "South")

    (table,) = of_type(pdf.convert(), "table")

    assert [row[0] for row in table.metadata["rows"]] == ["Berth", "North", "", "South", ""]
    assert spans_of(table) == [(1, 0, 2, 1), (3, 0, 2, 1)]


def test_the_title_of_a_group_of_rows_spans_the_table(pdf):
    three_rules(pdf, [["Berth", "Low", "High"], *DEPTHS[:2], ["", "", ""], *DEPTHS[1:]], right=310)
    pdf.rule(60, 260, 310, 260)
    pdf.text(168, 274, "Winter", 10, BOLD)

    (table,) = of_type(pdf.convert(), "table")

    assert table.metadata["rows"][3] == ["Winter", "", ""]
    assert spans_of(table) == [(3, 0, 1, 3)]


def test_a_typewritten_table_loses_its_dots_and_dashes_and_parts_its_amounts(pdf):
    lines = ["Berth            No  Spring Autumn", "-" * 34]
    names = ("North", "South", "East", "West")
    lines += [
        f"{name} {'.' * (15 - len(name))}  {n}  11,{n}00 12,{n}50" for n, name in enumerate(names)
    ]
    pdf.lines(60, 200, lines, font="Courier")

    (table,) = pdf.convert().elements

    assert table.metadata["rows"][1:] == [
        [name, str(n), f"11,{n}00", f"12,{n}50"] for n, name in enumerate(names)
    ]


def test_two_rows_of_amounts_between_the_same_rules_are_parted(pdf):
    rows = [["Berth", "Low", "High"], *DEPTHS, ["West", "3.2", "6.1"]]
    pdf.table(200, rows, ruled=False)
    pdf.canvas.grid([60, 170, 280, 390], [HEIGHT - y for y in (200, 220, 260, 280, 300)])

    assert of_type(pdf.convert(), "table")[0].metadata["rows"] == rows


def test_a_cell_that_keeps_several_amounts_is_warned_of(pdf):
    pdf.table(200, [["Berth", "Fee"], ["North", ""], ["South", "9.50"]], height=40)
    pdf.lines(174, 254, ["12.50", "14.75"])

    assert [warning.code for warning in pdf.convert().warnings] == ["doubtful_layout"]


def test_wrapped_chinese_cells_stay_whole_between_three_rules(pdf):
    rows = [
        ["泊位", "工作内容", "班组"],
        ["北堤", "清除旧船台脚下的水草和绳索并且修补护栏", "夜班"],
    ]
    rows += [["南堤", "油漆栏杆", "日班"], ["东堤", "清点风暴中松脱的系泊并逐一加固", "夜班"]]
    y = 214
    for name, work, crew in rows:
        pdf.text(64, y, name, font=CHINESE)
        pdf.lines(130, y, textwrap.wrap(work, 10), font=CHINESE)
        pdf.text(260, y, crew, font=CHINESE)
        y += 12 * len(textwrap.wrap(work, 10)) + 5
    for top in (200, 219, y - 10):
        pdf.rule(60, top, 300, top)

    assert of_type(pdf.convert(), "table")[0].metadata["rows"] == rows


def test_narrow_columns_of_prose_drawn_by_rows_are_read_one_after_another(pdf):
    texts = [
        "The warden walked along the north jetty before the tide and counted the moorings.",
        "A night crew cleared the old slipway of weed and rope while the town was asleep.",
        "Nobody could recall a storm that did so little harm to the boats in the harbour.",
    ]
    for y, row in enumerate(zip(*([*textwrap.wrap(text, 20), ""] for text in texts), strict=False)):
        for x, line in enumerate(row):
            pdf.text(60 + 130 * x, 200 + 12 * y, line)

    assert [element.text for element in pdf.convert().elements] == texts


def test_the_articles_of_a_law_are_not_a_table(pdf):
    articles = [
        "船舶进港应当报告。",
        "泊位由港务长分配。",
        "夜间作业须经批准。",
        "本办法自公布之日起施行。",
    ]
    for y, (number, text) in enumerate(zip("一二三四", articles, strict=True)):
        pdf.text(60, 200 + 20 * y, f"第{number}条", font=CHINESE)
        pdf.text(102, 200 + 20 * y, text, font=CHINESE)

    assert not of_type(pdf.convert(), "table")


def test_a_name_beside_rows_that_no_rule_parts_spans_them(pdf):
    rows = [["Group", "Route", "Low", "High"], *(["", *row] for row in DEPTHS)]
    rows += [["", "All", "4.9", "14.5"]]
    rows[2][0] = "Jetties"
    pdf.table(200, rows, ruled=False)
    pdf.canvas.grid(range(60, 501, 110), [HEIGHT - y for y in (200, 220, 300)])
    pdf.rule(170, 280, 500, 280)

    (table,) = pdf.convert().elements

    assert [row[1:] for row in table.metadata["rows"]] == [row[1:] for row in rows]
    assert spans_of(table) == [(1, 0, 4, 1)]


def test_currency_signs_go_with_the_figures_after_them(pdf):
    three_rules(pdf, [["Item"], ["Cash"], ["Stock"], ["Debts"]])
    for y, row in enumerate([["2023", "2024"], ["1,200", "1,350"], ["800", "75"], ["90", "64"]]):
        for right, text in zip((290, 385), row, strict=True):
            pdf.canvas.drawRightString(right, HEIGHT - 214 - 20 * y, text)
            if y == 1:
                pdf.text(right - 90, 234, "$")

    (table,) = pdf.convert().elements

    assert table.metadata["rows"][1:3] == [["Cash", "$ 1,200", "$ 1,350"], ["Stock", "800", "75"]]


def test_a_header_well_over_the_rules_of_its_figures_is_theirs(pdf):
    three_rules(pdf, DEPTHS)
    pdf.table(170, [["Berth", "Low", "High"]], ruled=False)

    (table,) = pdf.convert().elements

    assert table.metadata["rows"] == [["Berth", "Low", "High"], *DEPTHS]


def test_words_between_upright_rules_are_a_table(pdf):
    rows = [["cod", "dab", "eel"], ["gar", "hake", "ling"], ["pike", "ray", "sole"]]
    pdf.table(200, rows, ruled=False, width=50, height=14)
    for x in (110, 160):
        pdf.rule(x, 203, x, 246)

    assert [table.metadata["rows"] for table in of_type(pdf.convert(), "table")] == [rows]


def test_dates_centred_over_pairs_of_columns_head_them(pdf):
    rows = [["", "Low", "High", "Low", "High"], *([*row, *row[1:]] for row in DEPTHS)]
    pdf.table(220, rows, width=80)
    pdf.canvas.grid([60, 140, 460], [HEIGHT - 200, HEIGHT - 220])
    for x, date in [(220, "2023.6.30"), (380, "2024.6.30")]:
        pdf.canvas.drawCentredString(x, HEIGHT - 214, date)

    (table,) = pdf.convert().elements

    assert (table.metadata["header_rows"], spans_of(table)) == (2, [(0, 1, 1, 2), (0, 3, 1, 2)])


@pytest.mark.parametrize("look", [("TEXTCOLOR", colors.navy), ("ALIGN", "CENTER")])
def test_a_long_heading_in_a_look_of_its_own_is_a_header(tmp_path, look):
    rows = [["Boat", "Relation to the harbour trust"], ["Heron", "Owned"], ["Tern", "Hired"]]
    table = Table(rows, [150, 250], style=[*GRID, (look[0], (0, 0), (-1, 0), look[1])])

    assert of_type(built(tmp_path, table), "table")[0].metadata["header_rows"] == 1


def test_a_rule_under_a_row_of_fields_makes_no_header(pdf):
    rows = [["Name:", "Ames", "Age:", "38"], ["Berth:", "North", "Dues:", "12.50"]]
    rows += [["Boat:", "Heron", "Length:", "9.5"], ["Flag:", "Red", "Crew:", "4"]]
    three_rules(pdf, rows, right=500)

    assert of_type(pdf.convert(), "table")[0].metadata["header_rows"] == 0


def test_a_heading_between_two_tables_with_no_rules_parts_them(pdf):
    rows = [["Berth", "Low", "High"], *DEPTHS]
    pdf.table(200, rows, ruled=False)
    pdf.text(64, 302, "Last year", 13, BOLD)
    pdf.table(308, rows, ruled=False)

    first, heading, second = pdf.convert().elements

    assert first.metadata["rows"] == second.metadata["rows"] == rows
    assert heading.text == "Last year"


def test_figures_after_a_blank_row_of_a_statement_keep_its_headings(pdf):
    rows = [
        ["", "2023", "2024"],
        ["Mooring fees", "12,039", "17,272"],
        ["Dredging", "(4,589)", "(6,737)"],
        ["Free cash", "7,450", "10,535"],
    ]
    more = [[name, "(6,450)", "(9,876)"] for name in ("Investing", "Financing", "Leasing")]
    pdf.table(200, rows, ruled=False, width=140, height=14)
    pdf.table(284, more, ruled=False, width=140, height=14)

    (table,) = [element for element in pdf.convert().elements if element.type == "table"]
    assert table.metadata["rows"] == rows + more


def test_the_first_of_an_invoices_totals_is_no_header(pdf):
    pdf.canvas.setFillGray(0.9)
    pdf.canvas.rect(60, 580, 220, 20, stroke=0, fill=1)
    pdf.canvas.setFillGray(0)
    pdf.table(200, [["Subtotal", "$ 262.90"], ["Tax", "$ 16.94"], ["Total", "$ 279.84"]])

    assert pdf.convert().elements[0].metadata["header_rows"] == 0


def test_the_name_of_a_constant_that_a_cell_cuts_is_whole(pdf):
    pdf.table(200, [["Name", "Value"], ["", "3"], ["MODE_TIDE", "4"]], width=150, height=30)
    pdf.lines(64, 242, ["MODE_SPRING_TIDE_HIG", "H"])

    assert pdf.convert().elements[0].metadata["rows"][1] == ["MODE_SPRING_TIDE_HIGH", "3"]
