"""Print under seals, watermarks and notes is read, or warned of. Other marks raise no alarm."""

import io
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

from doclane.document.box import Box
from doclane.engines.ocr.base import Reading
from doclane.pages.content import Run
from doclane.scan.crossings import crossed_lines
from doclane.scan.doubts import doubts as doubts_of
from doclane.scan.graphics import find_graphics
from doclane.scan.level_tiles import level_tiles
from doclane.scan.omissions import has_unread_print
from doclane.scan.quads import corners
from doclane.scan.recognition import RecognizedLine
from doclane.scan.runs import build_runs
from doclane.scan.seals import lift_seals
from doclane.scan.tiles import tile_shade
from doclane.scan.upright import Upright
from doclane.scan.watermarks import is_of_its_tone, lifted, watermark_shade
from tests.scan.pages import NOTICE, NOTICE_TEXT, OFFICE, RED, Sheet, chinese_font, pixels, stamped
from tests.support.documents import of_type, texts

BLUE, VIOLET, GREEN = (50, 60, 185), (130, 60, 170), (30, 140, 80)
SIGNED = ["东湾港调度中心值班室", "2031年8月17日"]


def signed(ink="black"):
    sheet, font = Sheet(900, 400), chinese_font(26)
    sheet.write(60, 50, "请各船舶于本月底之前办理靠泊手续。", font=font)
    for index, line in enumerate(SIGNED):
        sheet.draw.text((480, 205 + 46 * index), line, ink, font)
    return sheet.image


def doubts(document):
    return [warning.message for warning in document.warnings if warning.code == "doubtful_text"]


def read(box, text=NOTICE[0], confidence=0.98):
    return RecognizedLine(corners(Box(*box).padded(4)), Reading(text, confidence), False)


def test_print_under_a_blue_seal_is_read_and_so_is_the_seal(convert):
    document = convert(stamped(signed(), 610, 250, colour=BLUE))
    assert "".join(SIGNED) in "".join(texts(document)).replace(" ", "")
    assert ([seal.text for seal in of_type(document, "image")], doubts(document)) == ([OFFICE], [])


@pytest.mark.parametrize("colour", [VIOLET, GREEN])
def test_a_seal_of_another_colour_is_lifted(colour):
    page, seals = lift_seals(pixels(stamped(signed(), 610, 250, colour=colour)))
    assert len(seals) == 1
    assert (abs(page.astype(int) - pixels(signed())) > 128).mean() < 0.001


def test_thin_print_inside_a_seal_does_not_fade_where_its_ink_is_not():
    sheet = Sheet(900, 400)
    sheet.draw.line((560, 295, 660, 295), (150,) * 3)
    page, seals = lift_seals(pixels(stamped(sheet.image, 610, 250, colour=(170, 30, 35))))
    assert len(seals) == 1 and page[295, 590:630].max() < 160


@pytest.mark.parametrize("fill", [None, (200, 215, 255)])
def test_a_blue_frame_with_blue_and_black_words_is_no_seal(fill):
    sheet = Sheet(900, 900)
    sheet.draw.rounded_rectangle((100, 100, 400, 260), 50, fill, BLUE, 4)
    sheet.draw.text((140, 120), "Berth enquiries", BLUE, font_size=30)
    sheet.write(140, 170, "Open from nine", "until the last ferry")
    assert lift_seals(pixels(sheet.image))[1] == []


@pytest.mark.parametrize("colour", [BLUE, GREEN, RED])
def test_a_form_printed_in_colour_is_no_seal_and_a_stamp_on_print_is(colour):
    form, stamp = Sheet(1100, 900), Sheet(1100, 900)
    for row, label in enumerate(["Name of ship", "Port of call", "Cargo type", "Amount"]):
        top = 300 + 50 * row
        form.draw.rectangle((300, top, 700, top + 50), outline=colour, width=3)
        form.draw.text((312, top + 10), label, colour, font_size=24)
        form.write(480, top + 30 * (row < 3), "Gay Jenny")
    form.image.rotate(1, Image.BICUBIC, fillcolor="white").save(saved := io.BytesIO(), "JPEG")
    assert lift_seals(pixels(Image.open(saved)))[1] == []

    stamp.draw.rectangle((300, 300, 600, 440), outline=colour, width=5)
    stamp.draw.text((325, 315), "RECEIVED\n12 MAY 2031", colour, font_size=42, stroke_width=1)
    page = Sheet(1100, 900)
    page.write(200, 300, *NOTICE, *NOTICE)
    tilted = stamp.image.rotate(6, Image.BICUBIC, fillcolor="white")
    assert len(lift_seals(pixels(ImageChops.multiply(page.image, tilted)))[1]) == 1


@pytest.mark.parametrize(("ink", "mode"), [(RED, "RGB"), ("black", "L")])
def test_print_that_cannot_be_told_from_its_seal_is_warned_of(convert, ink, mode):
    assert "seal" in doubts(convert(stamped(signed(ink), 610, 250).convert(mode)))[0]


def test_the_lines_that_a_stroke_runs_through_are_named():
    sheet = Sheet(900, 400)
    lines = [read(sheet.write(90, top, NOTICE[0])) for top in (60, 100, 140, 300)]
    sheet.draw.line((150, 40, 400, 200), "black", 3)
    assert crossed_lines(pixels(sheet.image), lines, lines) == lines[:3]
    assert crossed_lines(pixels(sheet.image), lines, []) == []  # they are a chart's labels


def test_rules_frames_and_a_signature_beside_the_print_cross_nothing():
    sheet = Sheet(900, 500).table(80, 50, [[""] * 2] * 3, width=400)
    lines = [read(sheet.write(92, top, NOTICE[0])) for top in (58, 102, 146, 250, 440)]
    sheet.draw.rounded_rectangle((70, 215, 480, 310), 25, outline="black", width=2)
    sheet.draw.line([(100 + 30 * n, 350 + 88 * (n % 2)) for n in range(9)], "black", 2)
    assert crossed_lines(pixels(sheet.image), lines, lines) == []


def test_the_words_in_a_tilted_stamp_are_in_doubt_if_their_boxes_run_together():
    sheet = Sheet(900, 400)
    lines = [read(sheet.write(90, top, NOTICE[0]), confidence=1) for top in (20, 50, 80)]
    sheet.draw.polygon([(500, 200), (820, 150), (845, 300), (525, 350)], outline="black", width=5)
    apart, together = (
        [*lines, read((550, 200, 800, foot), "PAID", 1), read((550, 260, 800, 295), "2031", 1)]
        for foot in (245, 280)
    )
    assert crossed_lines(pixels(sheet.image), apart, apart) == []
    assert crossed_lines(pixels(sheet.image), together, together) == together[3:]


@pytest.mark.parametrize(
    ("text", "foot", "confidence", "count"),
    [
        ("y = 2a + b", 230, 0.98, 0),
        ("y = ∑a", 230, 1, 1),
        ("√适用", 230, 0.8, 0),
        ("√2", 230, 1, 1),
        ("y = ab", 270, 1, 1),
        ("y = a", 230, 0.8, 1),
    ],
)
def test_a_formula_that_is_no_plain_row_is_in_doubt(text, foot, confidence, count):
    lines = [read((90, top, 500, top + 30)) for top in (40, 80)]
    lines.append(read((200, 200, 400, foot), text, confidence))
    page = Upright(pixels(Sheet(900, 300).image), np.empty((0, 4, 2)), np.eye(3))
    assert ["formula" in doubt for doubt in doubts_of(page, lines, [])] == [True] * count


def tiled(sheet, tone):
    mark = Image.new("RGB", (1400, 1400), "white")
    for y in range(0, 1400, 170):
        for x in range(y % 340 // 2, 1400, 340):
            ImageDraw.Draw(mark).text((x, y), "Internal 0417", (tone,) * 3, font_size=30)
    mark = mark.rotate(28, Image.Resampling.BICUBIC).crop((250, 450, 1150, 950))
    return ImageChops.multiply(sheet.image, mark)


def test_a_tiled_watermark_is_not_read_and_grey_print_beside_it_is(convert):
    sheet = Sheet(900, 500)
    sheet.write(90, 110, *NOTICE, *NOTICE)
    sheet.draw.text((90, 275), "Pay within 30 days", (150,) * 3, font_size=24)
    document = convert(tiled(sheet, 180))
    assert " ".join(texts(document)) == f"{NOTICE_TEXT} {NOTICE_TEXT} Pay within 30 days"
    assert doubts(document) == []


def test_a_tile_that_touches_grey_print_is_warned_of(convert):
    sheet = Sheet(900, 500)
    sheet.write(90, 110, *NOTICE, *NOTICE)
    sheet.draw.text((90, 400), "Pay within 30 days", (150,) * 3, font_size=24)
    (doubt,) = doubts(convert(tiled(sheet, 180)))
    assert "30 days" in doubt


def test_the_slanted_labels_of_two_charts_are_no_watermark():
    sheet, label = Sheet(900, 700), np.array([(0, 70), (70, 0), (87, 17), (17, 87)], np.float32)
    quads = [read(sheet.write(90, 20, NOTICE[0])).quad]
    quads += [label + np.array((x, y)) for x in range(100, 700, 55) for y in (200, 550)]
    for quad in quads[1:]:
        sheet.draw.line([*quad[[0, 3]].mean(axis=0), *quad[[1, 2]].mean(axis=0)], (150,) * 3, 6)
    assert tile_shade(pixels(sheet.image), np.array(quads, np.float32), 24) is None


def test_grey_print_that_runs_into_a_watermark_stays_and_is_in_doubt():
    sheet, mark = Sheet(900, 420), Image.new("RGB", (900, 420), "white")
    lines = [Box(*sheet.write(90, y, NOTICE[0])).padded(4) for y in (130, 170, 250, 290)]
    sheet.draw.text((90, 210), NOTICE[0], (150,) * 3, font_size=24)
    grey = {"fill": (150,) * 3, "stroke_fill": (150,) * 3, "stroke_width": 7}
    ImageDraw.Draw(mark).text((300, 220), "WAX", font_size=230, anchor="lm", **grey)
    page, pale = pixels(ImageChops.multiply(sheet.image, mark)), Box(86, 210, 470, 240)

    image = lifted(page, shade := watermark_shade(page, [*lines, pale], 24))

    letters = (pixels(sheet.image) < 170)[210:240]
    assert (image[210:240][letters] < 200).mean() > 0.95
    assert is_of_its_tone(image, shade, corners(pale))
    assert not is_of_its_tone(image, shade, corners(lines[1]))


@pytest.mark.parametrize("ground", [255, 120])
@pytest.mark.parametrize("between", ["print", "blur", "swatch", "blank", "dots", ""])
def test_print_between_the_characters_that_were_read_is_noticed(between, ground):
    sheet = Sheet(500, 34)
    sheet.write(10, 2, "Due")
    sheet.write(400, 2, "May")
    if between in ("print", "blur", "dots"):
        sheet.write(180, 2, "........" if between == "dots" else "the 15th")
    if between == "blur":
        blurred = sheet.image.filter(ImageFilter.GaussianBlur(4))
        sheet.image.paste(blurred.crop((100, 0, 350, 34)), (100, 0))
    if between in ("swatch", "blank"):
        sheet.draw.rectangle((180, 12 if between == "swatch" else 26, 260, 27), "black")
    centres = [x / 500 for x in (18, 32, 46, 200, 410, 424, 438)]
    line = RecognizedLine(corners(Box(0, 0, 500, 34)), Reading("Due May", 1, centres), False)
    image = (pixels(sheet.image) * (ground / 255)).astype(np.uint8)
    assert has_unread_print(image, line) == (between in ("print", "blur"))


@pytest.mark.parametrize("tint", [232, 241, 247])
def test_all_the_white_lines_on_a_pale_tint_are_rules(tint):
    sheet, runs = Sheet(900, 400), []
    for row in range(4):
        for column in range(3):
            x, y = 60 + 250 * column, 60 + 60 * row
            sheet.draw.rectangle((x, y, x + 247, y + 57), (tint,) * 3)
            runs.append(Run("Rope", *sheet.write(x + 14, y + 14, "Rope"), 24))
    image = pixels(sheet.image.filter(ImageFilter.GaussianBlur(0.8)))
    rules = find_graphics(image, runs, 24).rules
    for y in (119, 179, 239):
        assert any(abs(rule.top - y) < 3 and rule.width > 700 for rule in rules)
    for x in (309, 559):
        assert any(abs(rule.left - x) < 3 and rule.height > 220 for rule in rules)


@pytest.mark.parametrize(
    ("tilt", "stray", "confidence", "is_print"),
    [(0, 0, 0.99, True), (0, 0, 0.95, True), (25, 0, 1, False), (0, 4, 0.95, False)],
)
def test_a_large_note_by_hand_has_no_size_of_its_own(tilt, stray, confidence, is_print):
    sheet, font, left = Sheet(900, 400), ImageFont.load_default(56), 400
    body = [read(sheet.write(90, top, NOTICE[0])) for top in (200, 240, 280)]
    for index, letter in enumerate("Hand in soon"):
        top = 40 + stray * (index % 3 - 1) + tilt * (left - 400) / 330
        sheet.draw.text((left, top), letter, "black", font, stroke_width=1)
        left += font.getlength(letter) + 2
    quad = corners(Box(392, 38, left + 8, 112)) + np.array([(0, 0), (0, 1), (0, 1), (0, 0)]) * tilt
    note = RecognizedLine(quad, Reading("Hand in soon", confidence), False)
    first, *rest = build_runs(pixels(sheet.image), [note, *body])
    assert first.size / rest[0].size == pytest.approx(2.3 if is_print else 1, rel=0.15)


def test_the_halo_of_a_dark_rule_is_no_white_line():
    sheet = Sheet(900, 400)
    sheet.draw.rectangle((0, 0, 900, 400), (215,) * 3)
    sheet.draw.line((300, 40, 300, 360), (222,) * 3, 2)
    sheet.draw.line((304, 140, 304, 360), "black", 2)
    assert [round(rule.top, -1) for rule in find_graphics(pixels(sheet.image), [], 20).rules] == [
        140
    ]


def test_a_level_tiled_watermark_is_hidden_and_named(convert):
    sheet = Sheet(900, 620)
    for x, y in product((40, 360, 680), (25, 215, 405, 570)):
        sheet.draw.text((x, y), "Internal copy", (185,) * 3, font_size=28)
    for top in (100, 290):
        sheet.write(90, top, *NOTICE)

    document = convert(sheet.image)

    assert document.to_markdown().split() == 2 * NOTICE_TEXT.split()
    assert [e.text for e in document.elements if e.metadata.get("hidden")].count("Internal copy")
    assert ["'Internal copy'" in doubt for doubt in doubts(document)] == [True]


@pytest.mark.parametrize(("ink", "drop", "count"), [(185, 50, 6), (185, 0, 0), (0, 50, 0)])
def test_repeated_cells_and_dark_words_are_no_watermark(ink, drop, count):
    sheet, lines = Sheet(900, 620), []
    for top in (50, 250, 450):
        lines.append(read(sheet.write(30, top, "North quay"), f"Quay {top}"))
        for left in (300, 700):
            box = sheet.write(left, top + drop, "Not given")
            sheet.draw.rectangle(box, "white")
            sheet.draw.text((left, top + drop), "Not given", (ink,) * 3, font_size=24)
            lines.append(read(box, "Not given"))
    assert len(level_tiles(pixels(sheet.image), lines)) == count


@pytest.mark.parametrize(
    ("ink", "places", "count"),
    [
        (0, [(300, 100), (700, 100), (300, 500), (700, 500)], 1),
        (0, [(300, 100), (500, 300), (700, 500)], 1),
        (185, [(500, 100), (500, 300), (500, 500)], 1),
        (0, [(500, 100), (500, 300), (500, 500)], 0),  # as a form's "Signed" stands
        (185, [(30, 100), (30, 300), (30, 500)], 0),  # as grey headings do
        (0, [(300, 50), (500, 250), (700, 450)], 0),  # as cells do
    ],
)
def test_words_that_repeat_across_the_print_are_in_doubt(ink, places, count):
    sheet = Sheet(900, 620)
    lines = [read(sheet.write(30, top, "North quay"), f"Quay {top}") for top in (50, 250, 450)]
    for place in places:
        sheet.draw.rectangle(box := sheet.write(*place, "Internal copy"), "white")
        sheet.draw.text(place, "Internal copy", (ink,) * 3, font_size=24)
        lines.append(read(box, "Internal copy"))
    page = Upright(pixels(sheet.image), np.empty((0, 4, 2)), np.eye(3))
    found = ["may be a watermark: 'Internal copy'" in d for d in doubts_of(page, lines, [])]
    assert found == [True] * count


@pytest.mark.parametrize(("lefts", "count"), [((500, 503), 1), ((500, 300), 0), ((90, 90), 0)])
def test_words_at_one_place_on_each_page_are_in_doubt_unless_at_its_margin(convert, lefts, count):
    sheets = [Sheet(900, 420) for _ in lefts]
    for sheet, left, line in zip(sheets, lefts, NOTICE, strict=True):
        sheet.write(90, 90, line)
        sheet.write(left, 200, "Internal copy")
        sheet.write(90, 300, line.title())
    document = convert(*(sheet.image for sheet in sheets), name="scan.tif")
    assert ["'Internal copy' stands at one" in d for d in doubts(document)] == [True] * count


@pytest.mark.parametrize(("at", "count"), [(14, 1), (8, 0)])
def test_one_unsure_digit_in_a_sure_line_is_quoted_and_a_comma_is_not(at, count):
    sheet, text = Sheet(), "The dues, of 180 a day, are paid"
    chances = [0.45 if index == at else 1 for index in range(len(text))]
    line = RecognizedLine(
        corners(Box(*sheet.write(90, 90, text))), Reading(text, 0.98, None, chances), False
    )
    upright = Upright(pixels(sheet.image), line.quad[None], np.eye(3))
    expected = ["A character may be misread in 'dues, of 180 a day, a'."]
    assert list(doubts_of(upright, [line], [])) == expected * count


@pytest.mark.parametrize(
    ("words", "place"),
    [("Mooring permit", (300, 80)), ("Harbour Master", (600, 300)), ("Signed by:", (300, 300))],
)
def test_the_title_and_the_close_of_a_repeated_form_are_no_watermark(convert, words, place):
    sheets = [Sheet(900, 420) for _ in NOTICE]
    for sheet, line in zip(sheets, NOTICE, strict=True):
        sheet.write(90, 190, line.capitalize())
        sheet.write(*place, words)
    document = convert(*(sheet.image for sheet in sheets), name="scan.tif")
    assert (texts(document).count(words), doubts(document)) == (2, [])


@pytest.mark.parametrize(("words", "is_ruled"), [("Signature", True), ("(Signature)", False)])
def test_places_to_sign_are_no_watermark(words, is_ruled):
    sheet = Sheet(900, 620)
    lines = [read(sheet.write(30, top, "North quay"), f"Quay {top}") for top in (50, 250, 450)]
    for left, top in product((300, 700), (100, 500)):
        lines.append(read(sheet.write(left, top, words), words))
        if is_ruled:
            sheet.draw.line((left - 30, top - 4, left + 160, top - 4), "black", 2)
    page = Upright(pixels(sheet.image), np.empty((0, 4, 2)), np.eye(3))
    assert list(doubts_of(page, lines, [])) == []
