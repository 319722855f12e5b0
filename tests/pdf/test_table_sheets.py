"""Tables as a spreadsheet prints them: figures flush right, in rows of any height."""

from tests.pdf.building import BOLD, HEIGHT
from tests.support.documents import of_type

HEADER = ["Name", "Salary", "Overtime", "Tax", "Paid"]
ROWS = [
    ["Ames", "12,485.28", "484.02", "35.88", "6,885.98"],
    ["Bell", "7,578.35", "", "183.06", "11,727.76"],
    ["Cole", "9,565.99", "435.06", "192.88", "7,316.38"],
    ["Dunn", "4,526.15", "", "17.98", "13,243.25"],
]


def write_right(pdf, x, y, text, font="Helvetica"):
    pdf.canvas.setFont(font, 10)
    pdf.canvas.drawRightString(x, HEIGHT - y, text)


def write_row(pdf, y, row):
    font = BOLD if row is HEADER else "Helvetica"
    pdf.text(60, y, row[0], font=font)
    for x, text in enumerate(row[1:]):
        write_right(pdf, 240 + 80 * x, y, text, font)


def rows_of(pdf):
    (table,) = of_type(pdf.convert(), "table")
    return table.metadata["rows"]


def test_tall_rows_of_figures_with_blanks_are_one_table(pdf):
    for y, row in enumerate([HEADER, *ROWS]):
        write_row(pdf, 200 + 36 * y, row)

    assert rows_of(pdf) == [HEADER, *ROWS]


def test_a_sparse_row_over_the_first_rule_belongs_to_the_table(pdf):
    rows = [["Eads", "", "", "", "1,625.29"], *ROWS]
    for y, row in enumerate(rows):
        write_row(pdf, 100 + 18 * y, row)
        pdf.rule(56, 104 + 18 * y, 484, 104 + 18 * y)

    assert rows_of(pdf) == rows


def test_figures_and_grades_that_touch_part_where_their_headings_do(pdf):
    rows = [["Course", "Credits", "Grade", "Points"]]
    rows += [["Algebra", "3.0", grade, "12.50"] for grade in ("A", "B+", "A-", "C")]
    for at, (name, credit, grade, points) in enumerate(rows):
        y, font = 200 + 16 * at, "Helvetica" if at else BOLD
        pdf.text(60, y, name, font=font)
        write_right(pdf, 300, y, credit, font)
        pdf.text(302, y, grade, font=font)
        write_right(pdf, 440, y, points, font)

    assert rows_of(pdf) == rows
