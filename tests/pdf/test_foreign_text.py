"""Text that is on the page but not the document's: watermarks and line numbers."""

import textwrap

import pytest

from tests.pdf.building import HEIGHT, PROSE

TEXT = " ".join([PROSE] * 6)
TILES = [(x, y) for x in (70, 330) for y in (130, 330, 530)]


def hidden(document, role):
    return [e.text for e in document.elements if e.metadata.get("role") == role]


def shown(document):
    return " ".join(document.to_markdown().split())


def overlay(pdf, text, places, size, angle=0, grey=0.0, alpha=1.0):
    for x, y in places:
        pdf.canvas.saveState()
        pdf.canvas.translate(x, HEIGHT - y)
        pdf.canvas.rotate(angle)
        pdf.canvas.setFillGray(grey)
        pdf.canvas.setFillAlpha(alpha)
        pdf.canvas.setFont("Helvetica", size)
        pdf.canvas.drawString(0, 0, text)
        pdf.canvas.restoreState()


@pytest.mark.parametrize("angle", [0, 30, 60, -45])
@pytest.mark.parametrize("paint", [{"grey": 0.8}, {"alpha": 0.2}])
@pytest.mark.parametrize(("places", "size"), [([(100, 250)], 48), (TILES, 14)])
def test_a_watermark_is_hidden(pdf, angle, paint, places, size):
    pdf.prose(60, 100, TEXT)
    overlay(pdf, "Internal copy", places, size, angle, **paint)
    document = pdf.convert()
    assert shown(document) == TEXT
    assert hidden(document, "watermark") == ["Internal copy"] * len(places)


def test_steep_tiles_that_outnumber_the_text_do_not_turn_the_page(pdf):
    pdf.prose(60, 100)
    overlay(pdf, "Internal copy of the harbour board, 4471", TILES, 12, 60, grey=0.8)
    assert shown(pdf.convert()) == PROSE


def test_a_small_watermark_is_known_by_its_tag(pdf):
    pdf.prose(60, 100)
    pdf.canvas.addLiteral("/Artifact <</Type /Pagination /Subtype /Watermark>> BDC")
    overlay(pdf, "Sample", [(250, 450)], 14, 45)
    pdf.canvas.addLiteral("EMC")
    assert hidden(pdf.convert(), "watermark") == ["Sample"]


def test_slanted_and_pale_content_stays(pdf):
    overlay(pdf, "Harbour report", [(140, 400)], 44, grey=0.7)
    pdf.text(140, 440, "Spring 2025")
    pdf.next_page()
    pdf.prose(60, 100)
    for x, month in enumerate(["January", "February", "March", "April"]):
        overlay(pdf, month, [(100 + 40 * x, 300), (100 + 40 * x, 600)], 9, 45, grey=0.6)
    overlay(pdf, "PAID", [(300, 130)], 24, 20)
    overlay(pdf, "not known", [(400, y) for y in range(200, 700, 50)], 10, grey=0.7)
    assert not hidden(pdf.convert(), "watermark")


def numbered(pdf, x, number_x, letters, step=1, first=1, text=TEXT):
    lines = textwrap.wrap(text, letters)
    pdf.lines(x, 100, lines)
    numbers = [n for n in range(first, first + len(lines)) if n % step == 0]
    for n in numbers:
        pdf.canvas.setFont("Helvetica", 8)
        pdf.canvas.drawRightString(number_x, HEIGHT - 100 - 12 * (n - first), str(n))
    return list(map(str, numbers))


@pytest.mark.parametrize("step", [1, 5])
@pytest.mark.parametrize("first", [1, 93])
@pytest.mark.parametrize("number_x", [65, 440])
def test_line_numbers_are_hidden(pdf, step, first, number_x):
    numbers = numbered(pdf, 80, number_x, 70, step, first)
    document = pdf.convert()
    assert shown(document) == TEXT
    assert hidden(document, "line_number") == numbers


@pytest.mark.parametrize("step", [1, 5])
@pytest.mark.parametrize("number_x", [310, 560])
def test_line_numbers_of_two_columns_are_hidden(pdf, step, number_x):
    numbered(pdf, 60, 48, 45, step)
    numbered(pdf, 322, number_x, 45, step, first=31)
    assert shown(pdf.convert()) == f"{TEXT} {TEXT}"


def test_the_numbers_down_a_pleading_are_hidden(pdf):
    for n in range(28):
        pdf.text(40, 60 + 24 * n, str(n + 1))
    for n, line in enumerate(["IN THE HARBOUR COURT", *textwrap.wrap(PROSE, 70)]):
        pdf.text(80, 108 + 24 * n, line)
    assert len(hidden(pdf.convert(), "line_number")) == 28


@pytest.mark.parametrize("step", [1, 5])
@pytest.mark.parametrize(
    "cells",
    [
        ["Check every mooring on the north jetty before the tide"],
        ["the tenant keeps the berth clear of weed and rope;"],
        ["Mooring rope", "12", "4.50"],
    ],
)
def test_the_numbers_of_lists_and_tables_stay(pdf, cells, step):
    rows = [[str(step * n), *cells] for n in range(1, 29)]
    pdf.table(60, rows, ruled=False, width=30 if len(cells) == 1 else 80, height=22)
    assert not hidden(pdf.convert(), "line_number")


VERSE = [
    "The tide goes out,",
    "The boats lie down,",
    "And gulls patrol",
    "The sleeping town.",
] * 5


@pytest.mark.parametrize("step", [1, 4, 5])
@pytest.mark.parametrize("number_x", [65, 380])
def test_line_numbers_beside_verse_are_hidden(pdf, step, number_x):
    pdf.lines(80, 100, VERSE)
    numbers = range(step, len(VERSE) + 1, step)
    for n in numbers:
        pdf.canvas.setFont("Helvetica", 8)
        pdf.canvas.drawRightString(number_x, HEIGHT - 88 - 12 * n, str(n))

    document = pdf.convert()

    assert shown(document).split() == " ".join(VERSE).split()
    assert hidden(document, "line_number") == list(map(str, numbers))


def test_underlined_numbers_down_a_proof_are_hidden(pdf):
    for number in range(1, 41):
        pdf.text(40, 80 + 16 * number, str(number), 7)
        pdf.rule(40, 82 + 16 * number, 48, 82 + 16 * number)
    pdf.prose(80, 400)

    assert pdf.convert().to_markdown().strip() == PROSE
