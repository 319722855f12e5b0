"""What stands in the way of running text: insets, bands, side margins and a header's rule."""

import textwrap

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from tests.pdf.building import BOLD, CHINESE, HEIGHT, PROSE, texts
from tests.support.documents import codes

BERTHS = ["north", "south", "east", "west"]


def shown(document):
    return [e.text for e in document.elements if not e.metadata.get("hidden")]


def hidden(document):
    return [e.text for e in document.elements if e.metadata.get("hidden")]


def prose(berth):
    return PROSE.replace("north", berth)


def test_numbers_and_headers_in_a_side_margin_are_hidden(pdf):
    for number, berth in enumerate(BERTHS, 166):
        pdf.lines(30, 150, ["Quay", "Review"], 12)
        pdf.text(30, 215, str(number), 12, BOLD)
        pdf.prose(170, 148, f"{prose(berth)} {PROSE} {PROSE}")
        pdf.next_page()

    document = pdf.convert()

    assert shown(document) == [f"{prose(berth)} {PROSE} {PROSE}" for berth in BERTHS]
    assert {"166", "167", "168", "169"} <= set(hidden(document))


def test_labels_and_numbers_that_open_a_text_from_the_margin_stay(pdf):
    for number, berth in enumerate(BERTHS, 1):
        for y, label in ((200, str(number)), (400, "Remarks")):
            pdf.text(30, y, label)
            pdf.prose(260, y, prose(berth), 55)
        pdf.next_page()

    assert hidden(pdf.convert()) == []


def test_a_header_in_the_type_of_the_text_is_parted_from_it_by_its_rule(pdf):
    header = "Survey of the buildings and the moorings of the outer harbour"
    for berth in BERTHS:
        pdf.text(60, 70, header)
        pdf.rule(60, 73, 540, 73)
        pdf.prose(60, 84, prose(berth).lower())
        pdf.next_page()

    assert hidden(pdf.convert()) == [header] * 4


def test_a_header_whose_lines_are_grouped_otherwise_on_one_page_is_hidden(pdf):
    for berth in BERTHS:
        pdf.text(60, 50, "Harbour survey")
        pdf.text(130 if berth == "east" else 400, 50, "Second edition")
        pdf.prose(60, 200, prose(berth))
        pdf.next_page()

    assert shown(pdf.convert()) == list(map(prose, BERTHS))


def test_a_sentence_goes_on_after_a_table_and_its_source(pdf):
    first, rest = (
        f"{PROSE} Each district",
        "was given a warden of its own, and a boat to go with it.",
    )
    pdf.prose(60, 640, first)
    pdf.next_page()
    pdf.table(100, [["Year", "Boats"], ["1870", "130"], ["1880", "267"]])
    pdf.text(60, 180, "Source: the register.")
    pdf.prose(60, 220, f"{rest} {PROSE}")

    assert texts(pdf.convert())[0] == f"{first} {rest} {PROSE}"


def test_a_chinese_paragraph_goes_on_in_the_next_column(pdf):
    text = (
        "港务员在早潮之前沿着北堤巡视，清点了风暴中松脱的每一根缆绳，夜班的工人清除了船台上的水草"
        * 3
        + "。"
    )
    lines = textwrap.wrap(text, 20)
    pdf.lines(60, 300, lines[:4], font=CHINESE)
    pdf.lines(320, 300, lines[4:], font=CHINESE)

    assert texts(pdf.convert()) == [text]


def test_an_inset_is_read_whole_after_the_text_that_flows_round_it(pdf):
    first, second = prose("south"), f"{prose('east')} {PROSE}"
    pdf.prose(60, 200, first, 34)
    narrow = textwrap.wrap(second, 34)[:4]
    pdf.lines(60, 290, narrow + textwrap.wrap(second[len(" ".join(narrow)) + 1 :], 100))
    pdf.text(270, 200, "Boats in port", 9, BOLD)
    pdf.table(
        215, [["Year", "Boats"], *[[str(1870 + n), str(130 + n)] for n in range(3)]], left=270
    )
    pdf.text(270, 315, "From the register", 7)

    document = pdf.convert()

    assert texts(document)[:3] == [first, second, "Boats in port"]
    assert (texts(document)[-1], codes(document)) == ("From the register", [])


def test_no_column_goes_on_past_a_band_across_the_page(pdf):
    for y in (200, 340):
        pdf.canvas.setFillGray(0.8)
        pdf.canvas.roundRect(50, HEIGHT - y - 8, 500, 24, 5, stroke=0, fill=1)
    pdf.canvas.setFillGray(0)
    for x, name, berths in ((60, "Duty", BERTHS[:2]), (320, "Finding", BERTHS[2:])):
        for y, berth in zip((200, 340), berths, strict=True):
            pdf.text(x, y, name, 13)
            pdf.prose(x, y + 30, prose(berth), 45)

    found = [text for text in texts(pdf.convert()) if len(text) > 20]

    assert found == list(map(prose, ["north", "east", "south", "west"]))


@pytest.mark.parametrize("place", [(60, 412), (115, 400)])
def test_a_caption_is_joined_to_its_label(pdf, place):
    pdf.prose(60, 200)
    pdf.text(60, 400, "Figure 2.", font=BOLD)
    pdf.text(*place, "Boats in port by year")

    assert texts(pdf.convert(), "caption") == ["Figure 2. Boats in port by year"]


def test_boxes_and_lines_over_a_caption_are_one_figure(pdf):
    for x, name in ((100, "Quay"), (240, "Store"), (380, "Market")):
        pdf.canvas.rect(x, HEIGHT - 250, 80, 50)
        pdf.text(x + 20, 228, name)
    pdf.rule(180, 225, 240, 225)
    pdf.rule(320, 225, 380, 225)
    pdf.text(200, 280, "Figure 1. The way of the catch")

    assert texts(pdf.convert(), "image") == ["Quay Store Market"]


def test_the_ticks_outside_the_axes_of_a_plot_belong_to_it(pdf):
    pdf.canvas.rect(100, HEIGHT - 400, 300, 200)
    pdf.canvas.bezier(105, HEIGHT - 395, 200, HEIGHT - 300, 300, HEIGHT - 350, 395, HEIGHT - 205)
    for step in range(4):
        pdf.text(82, 400 - 60 * step, f"{step}.5", 8)
        pdf.text(100 + 95 * step, 412, f"{step}00", 8)
    pdf.prose(60, 500)

    document = pdf.convert()

    assert ([e.type for e in document.elements], codes(document)) == (["image", "paragraph"], [])


def test_the_shaded_cells_of_a_table_are_no_bar_chart(pdf):
    rows = [[f"Berth {n} dues", f"{n},727", f"{n},539"] for n in range(1, 8)]
    pdf.canvas.setFillGray(0.9)
    for row, cut in enumerate([6, 64, 64, 70, 6, 64, 64]):
        for left, width in ((280, cut), (280 + cut, 70 - cut)):
            pdf.canvas.rect(left, HEIGHT - 240 - 20 * row, width, 20, stroke=0, fill=1)
    pdf.canvas.setFillGray(0)
    pdf.table(200, [["Item", "2021", "2020"], *rows], ruled=False, left=180)

    [table] = pdf.convert().elements

    assert table.metadata["rows"][1:] == rows


def test_a_byline_in_the_margin_is_no_part_of_the_first_line(pdf):
    pdf.text(60, 200, "Ada Marsh", 8, "Times-Roman")
    pdf.prose(160, 200)

    assert texts(pdf.convert()) == ["Ada Marsh", PROSE]


def test_the_last_line_of_a_numbered_reference_stays_with_it(pdf):
    full = "Marsh A, Stone B. Moorings and how they come loose in a storm. Proc of the Quay."
    for number in range(3):
        pdf.text(60, 200 + 39 * number, f"[{number + 1}]", 8)
        for row, line in enumerate([full, full, "New York: Harbour Press, 2014"]):
            pdf.text(80, 200 + 39 * number + 13 * row, line, 8)

    assert texts(pdf.convert()) == [f"{full} {full} New York: Harbour Press, 2014"] * 3


def test_the_values_of_a_side_bar_stay_with_their_labels(pdf):
    rows = [
        ["Rating", "Hold"],
        ["Close", "5.65"],
        ["Market value", "27,136 m"],
        ["Volume", "364 m"],
    ]
    pdf.prose(40, 200, f"{PROSE} {PROSE}", 60)
    for row, (label, _) in enumerate(rows):
        pdf.text(380, 205 + 8 * row, label, 6)
    for row, (_, value) in enumerate(rows):
        pdf.canvas.drawRightString(560, HEIGHT - 205 - 8 * row, value)

    assert pdf.convert().elements[1].metadata["rows"] == rows


def test_a_sentence_goes_on_past_a_starred_note_at_the_foot_of_its_column(pdf):
    lines = textwrap.wrap(f"{PROSE} {PROSE}".replace("the storm", "1998"), 45)
    pdf.lines(60, 600, lines[:5])
    pdf.text(60, 690, "* Author for correspondence.", 7)
    pdf.lines(320, 600, lines[5:])

    assert [element.type for element in pdf.convert().elements] == ["paragraph", "footnote"]


@pytest.mark.parametrize("is_underlined", [False, True])
def test_a_line_does_not_run_on_into_a_side_bar(pdf, is_underlined):
    line = "The harbour board met in April to discuss all of the following topics:"
    pdf.text(60, 200, line)
    pdf.lines(80, 220, ["1) Moorings", "2) Dues"])
    pdf.lines(395, 200, ["New harbour", "rules are online"], font=BOLD)
    if is_underlined:
        pdf.rule(395, 201, 395 + pdf.canvas.stringWidth("New harbour"), 201)

    assert texts(pdf.convert()) == [line, "Moorings", "Dues", "New harbour rules are online"]


def test_the_slices_of_a_pattern_are_no_figures(pdf):
    stripe = ImageReader(Image.new("L", (45, 8), "grey"))
    for row in range(30):
        pdf.canvas.drawImage(stripe, 0, 100 + 20 * row, 45, 8)
    pdf.prose(60, 200)

    assert [element.type for element in pdf.convert().elements] == ["paragraph"]
