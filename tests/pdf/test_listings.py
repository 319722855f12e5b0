from doclane.pages.text import line_joint
from tests.pdf.building import BOLD, HEIGHT, PROSE, texts


def listing(pdf, top, lines, first=1):
    """In a frame, with a pale number beside each line."""
    pdf.canvas.rect(60, HEIGHT - top - 12 * len(lines) - 4, 460, 12 * len(lines) + 4)
    for index, line in enumerate(lines):
        y, number = top + 11 + 12 * index, str(first + index)
        pdf.canvas.setFillGray(0.7)
        pdf.text(80 - pdf.canvas.stringWidth(number, "Helvetica", 9), y, number, 9)
        pdf.canvas.setFillGray(0)
        pdf.text(88, y, line, font="Courier")


def test_the_numbers_of_blank_lines_do_not_make_a_table_of_a_listing(pdf):
    lines = ["import tides", "", "tides.rise()", "", "tides.fall()", "tides.stop()"]
    pdf.prose(60, 130)
    listing(pdf, 180, lines, first=9)

    assert pdf.convert().to_markdown() == "\n".join([PROSE, "", "```", *lines, "```", ""])


def test_the_last_line_of_a_listing_on_the_next_page_loses_its_number(pdf):
    listing(pdf, 150, ["tides.fall()"], first=14)
    pdf.prose(60, 200)

    document = pdf.convert()

    assert texts(document, "code") == ["tides.fall()"]
    assert "14" not in document.to_markdown()


def test_the_text_between_two_framed_listings_is_no_table(pdf):
    listing(pdf, 130, ["tides rise", "tides fall"])
    pdf.text(60, 190, "As a library", font=BOLD)
    pdf.text(60, 215, "The same can be done from a program, with these functions.")
    pdf.text(60, 250, "Rising", font=BOLD)
    pdf.text(100.56, 250, "Basic usage:")
    listing(pdf, 265, ["import tides", "tides.rise()"])

    document = pdf.convert()

    assert "table" not in [element.type for element in document.elements]
    assert texts(document, "heading") == ["As a library", "Rising"]


def test_a_word_that_is_broken_at_a_non_breaking_hyphen_gets_no_space():
    assert line_joint("a proof\u2011of\u2011", "concept") == (0, "")
