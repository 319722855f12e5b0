"""The head of a short section stands on one page only, and is no heading for that."""

import pytest

from tests.pdf.building import BOLD, PROSE, texts
from tests.pdf.test_furniture import hidden

ITALIC = "Helvetica-Oblique"


def page(pdf, head, heading="", number_y=770):
    number = pdf.canvas.getPageNumber()
    pdf.text(60, 50, head, 10, ITALIC)
    pdf.text(520, number_y, str(number + 40))
    if heading:
        pdf.text(60, 200, heading, 14, BOLD)
    for top in (75, 220, 280):
        pdf.prose(60, top, PROSE.replace("north", f"no. {number}-{top}"))
    pdf.next_page()


def test_a_head_that_repeats_a_heading_is_hidden(pdf):
    page(pdf, "Harbour Guide")
    page(pdf, "2.1. Moorings", "2.1 Moorings")
    page(pdf, "Harbour Guide")
    page(pdf, "2.2. Slipways", "2.2 Slipways")
    document = pdf.convert()

    assert texts(document, "heading") == ["2.1 Moorings", "2.2 Slipways"]
    assert {"2.1. Moorings", "2.2. Slipways"} < set(hidden(document))


def test_a_head_beside_the_page_number_is_shown_but_is_no_heading(pdf):
    page(pdf, "2.1. Moorings", number_y=50)
    page(pdf, "Harbour Guide", "2.2 Slipways", number_y=50)
    page(pdf, "Harbour Guide", "2.3 Cranes", number_y=50)
    document = pdf.convert()

    assert texts(document, "heading") == ["2.2 Slipways", "2.3 Cranes"]
    assert "2.1. Moorings" in texts(document, "page_header")
    assert "2.1. Moorings" not in hidden(document)


@pytest.mark.parametrize("sheets", [2, 3])
def test_both_numbers_of_each_sheet_with_two_pages_are_hidden(pdf, sheets):
    numbers = [f"Page {number} of 6" for number in range(1, 2 * sheets + 1)]
    for left, right in zip(numbers[::2], numbers[1::2], strict=True):
        pdf.prose(60, 200)
        pdf.text(100, 770, left, 8)
        pdf.text(420, 770, right, 8)
        pdf.next_page()

    assert hidden(pdf.convert()) == numbers


def test_heads_that_take_turns_after_the_title_page_are_hidden(pdf):
    heads = ["", *["Counting Moorings", "The Harbour Office"] * 2]
    for number, head in enumerate(heads):
        pdf.text(250, 120, head, 10, BOLD)
        pdf.prose(60, 136, PROSE.replace("north", f"no. {number}"))
        pdf.next_page()

    assert hidden(pdf.convert()) == heads[1:]


def test_what_ends_every_other_page_of_a_few_is_kept(pdf):
    for number in range(6):
        pdf.prose(60, 670, PROSE.replace("north", f"no. {number}"))
        pdf.text(60, 706, "Checked and found in order." if number in (1, 3) else "")
        pdf.next_page()

    assert hidden(pdf.convert()) == []


def test_a_notice_of_copyright_on_the_first_page_is_not_part_of_its_last_sentence(pdf):
    pdf.lines(60, 700, [PROSE[:94], PROSE[95:-6]])
    pdf.text(340, 775, "Copyright © 2024 by the Harbour Office")
    pdf.next_page()
    pdf.lines(60, 80, ["rope.", "The night crew went home."])
    document = pdf.convert()

    assert texts(document, "page_footer") == ["Copyright © 2024 by the Harbour Office"]
    assert texts(document, "paragraph")[0].startswith(PROSE)


def test_the_bars_at_the_foot_of_slides_are_no_table(pdf):
    for number in (1, 2, 3):
        pdf.prose(60, 200, PROSE.replace("north", f"no. {number}"))
        for top, shade in ((760, 0.8), (780, 0.6)):
            pdf.canvas.setFillGray(shade)
            pdf.canvas.rect(0, 780 - top, 600, 20, stroke=0, fill=1)
        pdf.canvas.setFillGray(0)
        for y, left, right in (
            (773, "The warden", "Harbour Office"),
            (793, "Tides", f"{number} / 3"),
        ):
            pdf.text(15, y, left, 8, BOLD)
            pdf.canvas.drawRightString(585, 800 - y, right)
        pdf.next_page()
    document = pdf.convert()

    assert texts(document, "table") == []
    assert "Harbour Office" not in document.to_markdown()
