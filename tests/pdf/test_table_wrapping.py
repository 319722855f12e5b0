"""Cells that take several lines: long names, account numbers, and those that a page break cuts."""

import pytest

from tests.pdf.building import BOLD, CHINESE
from tests.support.documents import of_type

HEADER = ["Item", "Note", "2025", "2024"]
ROWS = [["Plant", "12", "135,849", "739,165"], ["Stock", "16", "357,073", "772,636"]]
NAME = ["Investments in associates and joint", "ventures accounted for using the", "equity method"]
FIGURES = ["14", "52,293", "77,444"]


def write_row(pdf, y, row, font="Helvetica", lefts=(60, 280, 350, 440)):
    for x, text in zip(lefts, row, strict=False):
        pdf.text(x, y, text, font=font)


def rows_of(pdf):
    (table,) = of_type(pdf.convert(), "table")
    return table.metadata["rows"]


def write_grid(pdf, top, rows, width):
    for y, row in enumerate(rows):
        for x, lines in enumerate(row):
            pdf.lines(64 + x * width, top + 30 * y + 14, lines)
    for y in range(len(rows) + 1):
        pdf.rule(60, top + 30 * y, 60 + 3 * width, top + 30 * y)
    for x in range(4):
        pdf.rule(60 + x * width, top, 60 + x * width, top + 30 * len(rows))


@pytest.mark.parametrize(
    ("lines", "width", "joint"),
    [
        (["6222175570409461", "374"], 100, ""),
        (["DE808459360", "56504433200"], 76, ""),
        (["11010519491231002", "X"], 105, ""),
        (["6222175570409461", "374"], 150, " "),
        (["13800138000", "87654321"], 72, " "),
        (["PO20250001", "PO20250002"], 70, " "),
        (["1250000000", "USD"], 66, " "),
    ],
)
def test_a_number_that_fills_its_cell_goes_on_in_the_next_line(pdf, lines, width, joint):
    entry = [["Ames"], lines, ["12.50"]]
    write_grid(pdf, 200, [[["Name"], ["Number"], ["Paid"]], entry, entry], width)

    assert rows_of(pdf)[1] == ["Ames", joint.join(lines), "12.50"]


def test_an_account_number_that_a_page_break_cuts_is_whole(pdf):
    header, entry = [["Name"], ["Account"], ["Paid"]], [["Ames"], ["6222175570409461", "374"]]
    write_grid(pdf, 650, [header, [*entry, ["12.50"]], [["Bell"], ["6222888863636652"]]], 100)
    pdf.next_page()
    write_grid(pdf, 60, [header, [[], ["542"]], [*entry, ["14.00"]]], 100)

    assert rows_of(pdf)[2:] == [
        ["Bell", "6222888863636652542", ""],
        ["Ames", "6222175570409461374", "14.00"],
    ]


@pytest.mark.parametrize("level", [0, 1, 2])
def test_a_long_name_beside_a_note_and_amounts_is_no_paragraph(pdf, level):
    for y, row in zip((200, 218, 236), [HEADER, *ROWS], strict=True):
        write_row(pdf, y, row, BOLD if row is HEADER else "Helvetica")
    pdf.lines(60, 254, NAME)
    write_row(pdf, 254 + 12 * level, ["", *FIGURES])
    for y, row in zip((296, 314), ROWS, strict=True):
        write_row(pdf, y, row)

    assert rows_of(pdf) == [HEADER, *ROWS, [" ".join(NAME), *FIGURES], *ROWS]


def test_a_first_cell_that_starts_over_its_row_is_whole(pdf):
    pdf.lines(60, 200, ["Contoso Pharmaceuticals International", "Holdings Ltd"])
    write_row(pdf, 212, ["", *FIGURES])
    for y, row in enumerate(ROWS * 2):
        write_row(pdf, 230 + 18 * y, row)

    assert rows_of(pdf)[0] == ["Contoso Pharmaceuticals International Holdings Ltd", *FIGURES]


def test_the_rest_of_a_cut_cell_does_not_part_a_header_from_its_rows(pdf):
    lefts = (60, 280, 440)
    write_row(pdf, 60, ["Item", "Description", "Amount"], BOLD, lefts)
    pdf.lines(280, 80, ["and carted away from the", "site by the contractor"])
    for y in (120, 140, 160):
        write_row(pdf, y, ["Trench", "Dug by hand", f"{y}.50"], lefts=lefts)
    for y in (66, 104, 126, 146, 166):
        pdf.rule(56, y, 500, y)

    assert rows_of(pdf)[:2] == [
        ["Item", "Description", "Amount"],
        ["", "and carted away from the site by the contractor", ""],
    ]


def test_chinese_cells_that_start_over_a_latin_one_are_no_second_header(pdf):
    lefts = (60, 150, 280, 420)
    pdf.lines(60, 200, ["Case", "number"], font=BOLD)
    write_row(pdf, 206, ["", "Item", "Steps", "Result"], BOLD, lefts)
    for y in range(240, 400, 40):
        pdf.text(60, y + 6, f"TC-{y}")
        pdf.lines(150, y, ["批量导入订单", "数据"], font=CHINESE)
        pdf.lines(280, y, ["输入正确的用户名", "点击登录按钮"], font=CHINESE)
        pdf.text(380, y + 6, "首页", font=CHINESE)
        pdf.lines(420, y, ["不通", "过"], font=CHINESE)
    for y in range(184, 400, 40):
        pdf.rule(56, y, 500, y)

    assert rows_of(pdf)[0][0] == "Case number"
