"""A page by itself has no bookmarks, and no neighbours to show its headers and its headings."""

import pytest

from tests.pdf.building import BOLD, PROSE, texts
from tests.support.documents import of_type

ITALIC = "Helvetica-Oblique"


def headings(document):
    return [e.text for e in document.elements if e.type in ("heading", "title")]


def between_paragraphs(pdf, text, size=10, font="Helvetica"):
    pdf.prose(60, 200)
    pdf.text(60, 252, text, size, font)
    pdf.prose(60, 270)


@pytest.mark.parametrize(
    ("text", "size", "font"),
    [
        ("Keeping the slipway clear", 10, ITALIC),
        ("Keeping the Slipway Clear", 10, "Helvetica"),
        ("Keeping the slipway clear of weed and rope", 11, "Times-Roman"),
        ("KEEPING THE SLIPWAY CLEAR", 8.5, "Helvetica"),
        ("3. Keeping the Slipway Clear", 10, "Helvetica"),
        ("Keeping it clear.", 10, BOLD),
        ("2.1 Tides when x = 0", 12, BOLD),
    ],
)
def test_a_slight_difference_makes_a_heading_between_paragraphs(pdf, text, size, font):
    between_paragraphs(pdf, text, size, font)

    assert headings(pdf.convert()) == [text]


def test_an_underlined_line_is_a_heading(pdf):
    between_paragraphs(pdf, "Fuel dock")
    pdf.rule(60, 254, 60 + pdf.canvas.stringWidth("Fuel dock"), 254)

    assert headings(pdf.convert()) == ["Fuel dock"]


def test_a_plain_line_midway_between_paragraphs_is_not_a_heading(pdf):
    pdf.prose(60, 200)
    pdf.text(60, 247, "Fuel dock")
    pdf.prose(60, 270)

    assert headings(pdf.convert()) == []


@pytest.mark.parametrize("text", ["It was a long night.", "Ada Marsh, Harbour Warden 2020."])
def test_an_aside_in_italics_is_not_a_heading(pdf, text):
    between_paragraphs(pdf, text, font=ITALIC)

    assert headings(pdf.convert()) == []


def test_a_chapter_label_over_a_heading_is_one_too(pdf):
    pdf.text(60, 150, "Chapter 7")
    pdf.text(60, 180, "Moorings", 14, BOLD)
    pdf.prose(60, 200)

    assert headings(pdf.convert()) == ["Chapter 7", "Moorings"]


def test_a_heading_right_under_the_running_header_is_a_heading(pdf):
    pdf.text(60, 36, "Harbour manual")
    pdf.text(520, 36, "16")
    pdf.text(60, 72, "6.3 Moorings", font=BOLD)
    pdf.prose(60, 98)

    document = pdf.convert()

    assert headings(document) == ["6.3 Moorings"]
    assert texts(document, "page_header") == ["Harbour manual", "16"]


def test_a_large_running_header_is_known_by_its_page_number(pdf):
    pdf.text(60, 38, "2 Harbour manual", 13, ITALIC)
    pdf.prose(60, 66)

    assert texts(pdf.convert(), "page_header") == ["2 Harbour manual"]


@pytest.mark.parametrize(("y", "other"), [(84, "BIO181"), (120, "12")])
def test_a_header_far_from_the_edge_is_known_by_its_other_half(pdf, y, other):
    pdf.text(60, y, "Harbour manual", font=BOLD)
    pdf.text(500, y, other)
    pdf.prose(60, y + 30, letters=100)

    assert texts(pdf.convert(), "page_header") == ["Harbour manual", other]


def test_a_heading_may_stand_at_a_narrow_top_margin(pdf):
    pdf.text(60, 54, "Moorings", font=BOLD)
    pdf.prose(60, 78)

    assert headings(pdf.convert()) == ["Moorings"]


def test_the_title_of_a_slide_is_found_over_a_wordy_table(pdf):
    pdf.text(60, 50, "Yearly review", 11)
    pdf.text(60, 76, "What the harbour must do before the winter", 20, BOLD)
    pdf.table(120, [["Clear the slipway of weed and rope"] * 2] * 6, width=200)

    assert headings(pdf.convert()) == ["What the harbour must do before the winter"]


def test_bold_labels_under_a_chart_are_not_headings(pdf):
    pdf.prose(60, 200)
    for x, label in [(80, "OFTEN"), (260, "SELDOM"), (440, "NEVER")]:
        pdf.canvas.roundRect(x, 400, 50, 60 + x / 10, 8, fill=1)
        pdf.text(x, 420, label, font=BOLD)

    assert headings(pdf.convert()) == []


def test_small_ticks_belong_to_their_chart(pdf):
    pdf.prose(60, 130)
    pdf.canvas.ellipse(100, 400, 300, 560)
    for step in range(4):
        pdf.text(85, 250 + 40 * step, str(40 - 10 * step), 5)

    assert of_type(pdf.convert(), "image")[0].text.split() == ["40", "30", "20", "10"]


def test_words_spread_beside_a_drop_cap_keep_their_order(pdf):
    pdf.text(60, 224, "T", 42)
    for y, words in [(200, ("he", "warden")), (212, ("walked", "along")), (224, ("the", "north"))]:
        pdf.text(88, y, words[0])
        pdf.canvas.drawRightString(180, 800 - y, words[1])
    pdf.prose(60, 236, PROSE.partition("north ")[2], 28)

    assert " ".join(texts(pdf.convert())) == PROSE
