import textwrap

import pytest

from tests.pdf.building import BOLD, CHINESE, HEIGHT, PROSE, texts
from tests.support.documents import of_type


def test_a_sentence_runs_on_through_columns_and_pages_past_a_footnote(pdf):
    lines = textwrap.wrap(" ".join([PROSE.lower().rstrip(".")] * 3), 40)
    pdf.lines(60, 600, lines[:5])
    pdf.text(60, 690, "1 A note at the foot of the column.", 7)
    pdf.lines(320, 600, lines[5:10])
    pdf.next_page()
    pdf.lines(60, 130, lines[10:])

    document = pdf.convert()

    (paragraph,) = of_type(document, "paragraph")
    assert paragraph.text == " ".join(lines)
    assert [region["page"] for region in paragraph.metadata["regions"]] == [1, 1, 2]
    assert texts(document, "footnote") == ["1 A note at the foot of the column."]


def test_columns_drawn_a_row_at_a_time_are_read_a_column_at_a_time(pdf):
    columns = [textwrap.wrap(f"{name} {PROSE}", 34) for name in ("First.", "Second.", "Third.")]
    for row in range(7):
        for number, lines in enumerate(columns):
            if row < len(lines):
                pdf.text(40 + 180 * number, 200 + 12 * row, lines[row])
    pdf.text(150, 150, "A title over all columns, drawn last", 18)

    assert texts(pdf.convert()) == ["A title over all columns, drawn last", *map(" ".join, columns)]


def test_hyphens_at_line_ends_are_mended_unless_the_word_has_one(pdf):
    pdf.lines(
        60,
        200,
        [
            "A well-known harbour needs a thorough and careful inspec-",
            "tion of all of its berths, and each year there is also a well-",
            "known race.",
        ],
    )

    (text,) = texts(pdf.convert())

    assert "careful inspection of" in text
    assert text.endswith("a well-known race.")


def test_wrapped_chinese_gains_no_spaces(pdf):
    lines = [
        "今年春季雨水偏多，园区内的乔木和灌木长势普遍",
        "良好，但低洼地段出现了积水，部分草坪因此发黄",
        "了一些。",
    ]
    pdf.lines(60, 200, lines, font=CHINESE)

    assert texts(pdf.convert()) == ["".join(lines)]


def test_text_drawn_twice_for_boldness_is_read_once(pdf):
    for shift in (0, 0.3):
        pdf.prose(60 + shift, 200, PROSE * 4)

    assert " ".join(texts(pdf.convert())).count("warden") == 4


def test_a_drop_cap_belongs_to_its_word(pdf):
    pdf.text(60, 224, "T", 42)
    pdf.prose(88, 200, PROSE[1:])

    assert texts(pdf.convert()) == [PROSE]


@pytest.mark.parametrize("bookmarked", [False, True])
def test_headings_get_levels_and_parents(pdf, bookmarked):
    headings = [
        ("1 Moorings", 16, 1),
        ("1.1 Chains", 13, 2),
        ("1.1.1 Links", 10, 3),
        ("2 Fuel", 16, 1),
    ]
    for number, (text, size, level) in enumerate(headings):
        pdf.text(60, 150 + 100 * number, text, size, BOLD)
        pdf.prose(60, 175 + 100 * number)
        if bookmarked:
            pdf.canvas.bookmarkPage(text)
            pdf.canvas.addOutlineEntry(text, text, level - 1)

    document = pdf.convert()

    found = of_type(document, "heading")
    assert [(h.text, h.metadata["level"]) for h in found] == [(t, n) for t, _, n in headings]
    assert [p.parent for p in of_type(document, "paragraph")] == [h.id for h in found]


def test_a_bookmark_makes_a_heading_of_plain_type(pdf):
    pdf.text(60, 150, "Night entry")
    pdf.prose(60, 175)
    pdf.canvas.bookmarkPage("key")
    pdf.canvas.addOutlineEntry("Night entry", "key")

    assert texts(pdf.convert(), "heading") == ["Night entry"]


def test_chinese_numbering_gives_levels_where_the_type_does_not(pdf):
    for number, text in enumerate(["一、总体情况", "（一）苗木清点"]):
        pdf.text(60, 150 + 60 * number, text, font=CHINESE)
        pdf.text(60, 175 + 60 * number, "园区内的乔木和灌木长势普遍良好。", font=CHINESE)

    assert [h.metadata["level"] for h in of_type(pdf.convert(), "heading")] == [1, 2]


def test_list_items_keep_their_labels_and_depth(pdf):
    for y, x, label, text in [
        (200, 60, "1.", "Rinse"),
        (214, 80, "•", "Twice"),
        (228, 60, "2.", "Dry"),
    ]:
        pdf.text(x, y, label)
        pdf.text(x + 20, y, text)

    assert pdf.convert().to_markdown() == "1. Rinse\n   - Twice\n2. Dry\n"


def test_running_headers_and_page_numbers_stay_out_of_the_markdown(pdf):
    for number in range(1, 4):
        pdf.text(60, 40, "Harbour office, internal", 8)
        pdf.prose(60, 200)
        pdf.text(290, 770, f"Page {number} of 3", 8)
        pdf.next_page()

    document = pdf.convert()

    assert document.to_markdown() == "\n".join([PROSE + "\n"] * 3)
    assert len(of_type(document, "page_header")) == len(of_type(document, "page_footer")) == 3


def test_code_keeps_its_lines_and_indentation(pdf):
    pdf.prose(60, 150)
    pdf.lines(60, 220, ["def tide(hour):", "    return hour % 12"], font="Courier")

    assert texts(pdf.convert(), "code") == ["def tide(hour):\n    return hour % 12"]


def test_a_displayed_formula_takes_its_number(pdf):
    pdf.prose(60, 150)
    pdf.text(180, 210, "h = a + b sin(t)", font="Times-Italic")
    pdf.text(370, 210, "(3)")
    pdf.prose(60, 240)

    assert texts(pdf.convert(), "formula") == [r"h=a+b\sin(t)\tag{3}"]


def test_links_fields_and_comments_are_read(pdf):
    pdf.text(60, 200, "Tide tables")
    pdf.canvas.linkURL("https://example.org/tides", (58, HEIGHT - 204, 115, HEIGHT - 190))
    pdf.text(60, 300, "Vessel:")
    pdf.canvas.acroForm.textfield(name="v", value="Petrel", x=100, y=HEIGHT - 304, height=14)
    pdf.canvas.textAnnotation("Check the draught", Rect=(400, 400, 420, 420))

    document = pdf.convert()

    assert "[Tide tables](https://example.org/tides)" in document.to_markdown()
    assert "Vessel: Petrel" in texts(document)
    assert texts(document, "comment") == ["Check the draught"]


def test_bold_that_is_printed_twice_in_different_pieces_is_given_once(pdf):
    pdf.text(60, 200, "Stock code 300118")
    pdf.text(60.25 + pdf.canvas.stringWidth("Stock code ", "Helvetica", 10), 200.25, "300118")

    assert texts(pdf.convert()) == ["Stock code 300118"]


@pytest.mark.parametrize("line", ["BUDGET 2026 IS 12,500", "TOTAL: 84", "$1,250.00"])
def test_letter_spaced_figures_stay_whole(pdf, line):
    pdf.canvas.drawString(60, 700, line, charSpace=3.6)

    assert texts(pdf.convert()) == [line]


def test_the_steps_of_a_scale_stay_apart(pdf):
    pdf.text(60, 100, "Rating: 1 2 3 4 5")

    assert texts(pdf.convert()) == ["Rating: 1 2 3 4 5"]
