"""Tables that have the same columns, and only a heading between them."""

import pytest

from tests.pdf.building import BOLD
from tests.support.documents import of_type

HEADER = ["Course", "Title", "Credits", "Points"]
COURSES = [["CS 113", "Algorithms", "3.00", "12.00"], ["CS 279", "Databases", "4.00", "14.50"]]
TALKS = [
    ["09:00-09:45", "Opening remarks", "Hall A"],
    ["10:00-10:45", "Freight by rail", "Room 2"],
    ["11:00-11:45", "Customs reform", "Hall B"],
]
NAMES = ["First part", "Second part", "Third part"]


def write_row(pdf, y, row, ruled, font="Helvetica"):
    for x, text in enumerate(row):
        pdf.text(60 + 120 * x, y, text, font=font)
    if ruled:
        pdf.rule(56, y + 5, 520, y + 5)


def write_sections(pdf, names, header, rows, ruled, y=150):
    for name in names:
        pdf.text(60, y, name, font=BOLD)
        for row in filter(None, [header, *rows]):
            y += 17
            write_row(pdf, y, row, ruled, BOLD if row is header else "Helvetica")
        y += 22


@pytest.mark.parametrize("ruled", [False, True])
@pytest.mark.parametrize(("header", "rows"), [(HEADER, COURSES * 2), (None, TALKS)])
def test_each_table_stands_under_its_own_heading(pdf, header, rows, ruled):
    write_sections(pdf, NAMES, header, rows, ruled)

    elements = pdf.convert().elements

    assert [element.text for element in elements[::2]] == NAMES
    expected = [header, *rows] if header else rows
    assert [table.metadata["rows"] for table in elements[1::2]] == [expected] * 3


@pytest.mark.parametrize("ruled", [False, True])
def test_groups_under_one_header_stay_one_table_with_a_row_for_each_name(pdf, ruled):
    write_row(pdf, 130, ["Time", "Talk", "Place"], ruled, BOLD)
    write_sections(pdf, NAMES, None, TALKS, ruled)

    (table,) = of_type(pdf.convert(), "table")

    assert table.metadata["rows"][1:] == [row for x in NAMES for row in [[x, "", ""], *TALKS]]
