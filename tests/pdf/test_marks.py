import pytest

from tests.pdf.building import CHINESE, HEIGHT, PROSE, texts

TICK = [(0, 5), (3.5, 9), (10, 0)]
THICK_TICK = [(0, 5.5), (1.4, 4), (3.6, 6.2), (8.6, 0), (10, 1.4), (3.6, 9), (0, 5.5)]
STROKES = {
    "tick": [[TICK]],
    "tick in two paths": [[TICK[:2]], [TICK[1:]]],
    "cross": [[[(1, 1), (9, 9)], [(1, 9), (9, 1)]]],
    "cross in two paths": [[[(1, 1), (9, 9)]], [[(1, 9), (9, 1)]]],
    "filled tick": [[THICK_TICK]],
}


def draw(pdf, name, x, top):
    for outlines in STROKES[name]:
        path = pdf.canvas.beginPath()
        for outline in outlines:
            for index, (across, down) in enumerate(outline):
                (path.lineTo if index else path.moveTo)(x + across, HEIGHT - top - down)
        pdf.canvas.drawPath(path, stroke="filled" not in name, fill="filled" in name)


def box(pdf, x, top, fill=False):
    pdf.canvas.rect(x, HEIGHT - top - 10, 10, 10, fill=fill)


@pytest.mark.parametrize("name", STROKES)
def test_ticks_and_crosses_drawn_in_cells_are_read(pdf, name):
    rows = [["Service", "Basic", "Full"], ["Pool", "", ""], ["Sauna", "", ""], ["Gym", "", ""]]
    pdf.table(100, rows)
    for y, x in ((1, 1), (1, 2), (2, 2), (3, 1), (3, 2)):
        draw(pdf, name, 70 + 110 * x, 105 + 20 * y)
        rows[y][x] = "✓" if "tick" in name else "✗"
    (table,) = pdf.convert().elements
    assert table.metadata["rows"] == rows


def test_a_small_cross_on_a_disc_is_read(pdf):
    pdf.table(100, [["Service", "Basic"], ["Pool", ""], ["Sauna", "Extra"]])
    pdf.canvas.circle(185, HEIGHT - 130, 5.5, stroke=0, fill=1)
    pdf.canvas.setStrokeGray(1)
    pdf.rule(183, 128, 187, 132)
    pdf.rule(183, 132, 187, 128)
    assert pdf.convert().elements[0].metadata["rows"][1] == ["Pool", "✗"]


def test_drawn_boxes_are_told_apart(pdf):
    for row, word in enumerate(["Empty", "Ticked", "Crossed", "Filled", "Typed"]):
        pdf.text(76, 109 + 18 * row, word)
        box(pdf, 60, 100 + 18 * row, fill=word == "Filled")
    draw(pdf, "tick", 61, 117)
    draw(pdf, "cross in two paths", 60, 136)
    pdf.text(62, 181, "X", 9)
    assert texts(pdf.convert()) == ["☐ Empty", "☑ Ticked", "☒ Crossed", "■ Filled", "☒ Typed"]


def test_boxes_within_a_line_keep_their_places(pdf):
    for x, word in ((60, "Insured?"), (134, "Yes"), (184, "No")):
        pdf.text(x, 109, word)
    box(pdf, 120, 100)
    box(pdf, 170, 100)
    draw(pdf, "tick", 170, 100)
    assert texts(pdf.convert()) == ["Insured? ☐ Yes ☑ No"]


def test_drawn_radio_buttons_are_told_apart(pdf):
    for y, word in ((100, "Post"), (118, "Courier")):
        pdf.text(76, y + 4, word)
        pdf.canvas.circle(65, HEIGHT - y, 5)
    pdf.canvas.circle(65, HEIGHT - 118, 2.5, stroke=0, fill=1)
    assert texts(pdf.convert()) == ["☐ Post", "◉ Courier"]


def test_a_tick_drawn_on_a_printed_box_ticks_it(pdf):
    pdf.text(60, 109, "□同意 □不同意", 12, CHINESE)
    draw(pdf, "tick", 61, 99)
    assert texts(pdf.convert())[0].replace(" ", "") == "☑同意□不同意"


def test_a_full_box_is_a_choice_among_empty_ones_and_else_a_bullet(pdf):
    pdf.lines(60, 100, ["□不接受联合体投标。", "■接受联合体投标。"], 12, CHINESE)
    for _ in range(2):
        pdf.next_page()
    pdf.lines(60, 300, ["■提交报价。", "■提交资质。"], 12, CHINESE)
    document = pdf.convert()
    assert texts(document, "paragraph") == ["□不接受联合体投标。", "■接受联合体投标。"]
    assert texts(document, "list_item") == ["提交报价。", "提交资质。"]


@pytest.mark.parametrize(
    ("signs", "expected"), [("✓✓", ["Oars", "Flares"]), ("✓✗", ["✓ Oars", "✗ Flares"])]
)
def test_ticks_are_bullets_unless_they_say_what_was_chosen(pdf, signs, expected):
    for y, sign, word in zip((100, 114), signs, ["Oars", "Flares"], strict=True):
        pdf.text(60, y, sign, font="ZapfDingbats")
        pdf.text(74, y, word)
    assert texts(pdf.convert()) == expected


def test_a_radical_and_the_key_of_a_chart_are_no_marks(pdf):
    pdf.text(60, 109, "The root")
    draw(pdf, "tick", 105, 100)
    pdf.rule(115, 100, 130, 100)
    pdf.text(117, 109, "17")
    for y, word, color in ((200, "Cod", "white"), (216, "Hake", "red")):
        pdf.text(76, y + 9, word)
        pdf.canvas.setFillColor(color)
        box(pdf, 60, y, fill=True)
        pdf.canvas.setFillColor("black")
    assert not set("✓☐■") & set("".join(texts(pdf.convert())))


@pytest.mark.parametrize(
    ("height", "filled", "expected"),
    [
        (3, False, "~~thirty~~"),
        (2.5, True, "~~thirty~~"),
        (-1, False, "thirty"),
        (8, True, "thirty"),
    ],
)
def test_only_a_line_through_words_strikes_them(pdf, height, filled, expected):
    pdf.prose(60, 60)
    pdf.table(200, [["Term", "Days"], ["Payment", "thirty sixty"]])
    if filled:
        pdf.canvas.rect(174, HEIGHT - 234 + height, 22, 0.6, stroke=0, fill=1)
    else:
        pdf.rule(174, 234 - height, 196, 234 - height)
    assert pdf.convert().elements[-1].metadata["rows"][1] == ["Payment", f"{expected} sixty"]


def test_the_lines_of_ruled_paper_strike_nothing(pdf):
    pdf.prose(60, 100)
    for y in range(17, 400, 20):
        pdf.rule(58, y, 365, y)
    assert texts(pdf.convert()) == [PROSE]


def test_scripts_have_their_signs(pdf):
    text = pdf.canvas.beginText(60, HEIGHT - 100)
    for piece, rise in (("Some 10", 0), ("6", 4), (" tonnes of CO", 0), ("2", -2), (" left.", 0)):
        text.setFont("Helvetica", 7 if rise else 10)
        text.setRise(rise)
        text.textOut(piece)
    pdf.canvas.drawText(text)
    assert texts(pdf.convert()) == ["Some 10^6 tonnes of CO₂ left."]


@pytest.mark.parametrize(
    ("head", "tail", "elsewhere", "expected"),
    [
        ("agree", "ment", "", "agreement"),
        ("interest", "free", "", "interest-free"),
        ("follow", "up", "", "follow-up"),
        ("with", "out", "", "without"),
        ("period", "to-period", "", "period-to-period"),
        ("pro", "to-language", "", "proto-language"),
        ("re", "sign", "", "re-sign"),
        ("re", "sign", "Both resign.", "resign"),
        ("re", "cover", "", "recover"),
        ("re", "cover", "We re-cover chairs.", "re-cover"),
        ("data", "set", "One dataset.", "dataset"),
        ("Hafen", "ordnung", "", "Hafenordnung"),
    ],
)
def test_a_hyphen_at_a_line_end_is_kept_if_it_is_the_words_own(
    pdf, head, tail, elsewhere, expected
):
    pdf.lines(60, 100, [f"The warden wrote of the {head}-", f"{tail} in his letter to us."])
    pdf.next_page()
    pdf.text(60, 300, elsewhere)
    assert texts(pdf.convert())[0] == f"The warden wrote of the {expected} in his letter to us."


@pytest.mark.parametrize("line", ["- 40.00", "– £15.00", "- 5%", "- 1,200.00 refund"])
def test_a_minus_sign_is_no_bullet(pdf, line):
    pdf.prose(60, 100)
    pdf.text(60, 200, line)

    assert texts(pdf.convert())[-1] == line


@pytest.mark.parametrize(
    ("opening", "last"), [("Berths cost 40* a night.", "* Tax is extra"), ("Note:", "Tax is extra")]
)
def test_a_star_that_the_text_refers_to_is_no_bullet(pdf, opening, last):
    pdf.text(60, 100, opening)
    pdf.text(60, 130, "* Tax is extra")

    assert texts(pdf.convert())[-1] == last


def test_boxes_that_are_drawn_after_their_line_stay_with_their_labels(pdf):
    for x, text in ((60, "物业费由"), (124, "甲方"), (164, "乙方"), (112, "□"), (152, "■")):
        pdf.text(x, 100, text, 12, CHINESE)

    assert texts(pdf.convert()) == ["物业费由 □甲方 ■乙方"]


def test_each_page_of_a_long_paragraph_starts_at_its_own_word_once_hyphens_are_mended(pdf):
    openings = ["the", "every", "while", "loose"]
    for opening in openings:
        lines = [f"{opening} warden walked along the north jetty to see an agree-"]
        lines += ["ment on the moorings that came loose in the storm, or a state-"] * 3
        pdf.lines(60, 700, [*lines, "ment by the night crew who cleared the slipway of weed and"])
        pdf.next_page()

    [paragraph] = pdf.convert().elements

    starts = [region["start"] for region in paragraph.metadata["regions"]]
    assert "-" not in paragraph.text
    assert [paragraph.text[start:].split()[0] for start in starts] == openings
