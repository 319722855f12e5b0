"""Print that the detector or the recogniser gets wrong by itself is read, or warned of."""

from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from doclane.document.box import Box
from doclane.engines.ocr.base import Reading
from doclane.engines.ocr.rapid import RapidEngine, small_engine
from doclane.pages.content import Run
from doclane.scan.graphics import find_graphics
from doclane.scan.ink import measure_ink
from doclane.scan.leftovers import print_outside, read_leftovers
from doclane.scan.lookalikes import settle_bars
from doclane.scan.quads import corners
from doclane.scan.recognition import RecognizedLine
from doclane.scan.runs import with_lost_spaces
from doclane.scan.seals import lift_seals
from doclane.scan.stacked import unstack
from doclane.scan.watermarks import lifted, watermark_shade
from tests.scan.pages import (
    NOTICE,
    NOTICE_TEXT,
    OFFICE,
    RED,
    STOCK,
    Sheet,
    chinese_font,
    pixels,
    stamped,
)
from tests.support.documents import of_type, texts


def found(box, text="text", confidence=1.0):
    return RecognizedLine(corners(np.add(box, (-4, -4, 4, 4))), Reading(text, confidence), False)


def test_a_signature_under_a_seal_is_read_and_so_is_the_seal(convert):
    sheet, font = Sheet(900, 400), chinese_font(26)
    sheet.write(60, 50, "请各船舶于本月底之前办理靠泊手续。", font=font)
    sheet.write(480, 205, "东湾港调度中心值班室", "2031年8月17日", size=34, font=font)
    document = convert(stamped(sheet.image, 610, 250))
    (seal,) = of_type(document, "image")
    assert "东湾港调度中心值班室2031年8月17日" in "".join(texts(document)).replace(" ", "")
    assert seal.text == OFFICE
    assert seal.bbox == pytest.approx((505, 145, 715, 355), abs=6)


@pytest.mark.parametrize("size", [50, 70, 110])
@pytest.mark.parametrize("weight", [0, 2])
def test_a_red_letterhead_is_no_seal(size, weight):
    sheet = Sheet(900, 900)
    for index, line in enumerate(["中 国 园 区 团 委", "通 函 图 回 商 会", "O Q 8 G @ 9"]):
        place = 20, 60 + 250 * index
        sheet.draw.text(place, line, RED, chinese_font(size), stroke_width=weight)
    assert lift_seals(pixels(sheet.image))[1] == []


def test_a_red_figure_in_a_red_ring_stays_in_the_text(convert):
    sheet = Sheet(900, 300)
    sheet.write(90, 130, "Balance of the account")
    sheet.draw.text((420, 124), "-4,180.25", RED, chinese_font(26))
    sheet.draw.ellipse((395, 105, 560, 185), outline=RED, width=3)
    assert "4,180.25" in convert(sheet.image).to_markdown()


def test_columns_of_chinese_keep_their_punctuation(convert):
    columns = ["天色漸漸亮了，漁船陸續回到港口。", "碼頭上堆滿木箱、繩索，還有漁網。"]
    sheet = Sheet(260, 680)
    for x, column in zip((150, 90), columns, strict=True):
        for index, character in enumerate(column):
            across, down = (18, -18) if character in "，。、" else (0, 0)  # to the top right
            sheet.write(x + across, 50 + 35 * index + down, character, font=chinese_font(32))
    assert "".join(texts(convert(sheet.image))) == "".join(columns)


def test_a_raised_digit_is_a_superscript(convert):
    sheet = Sheet()
    right = sheet.write(90, 100, "In 2031 the 14 docks held 10", size=30)[2]
    right = sheet.write(right + 2, 94, "6", size=20)[2]
    sheet.write(right + 10, 100, "tonnes, or 35% more.", size=30)
    assert texts(convert(sheet.image)) == ["In 2031 the 14 docks held 10⁶ tonnes, or 35% more."]


def with_scripts(*parts):
    """Every other part is small, and raised if it starts with ^."""
    sheet, right = Sheet(), 90
    for index, part in enumerate(parts):
        top, size = (94 if part[0] == "^" else 116, 20) if index % 2 else (100, 30)
        right = sheet.write(right + 2, top, part.lstrip("^"), size=size)[2]
    return sheet.image


def test_a_lowered_digit_is_a_subscript(convert):
    page = with_scripts("Tank A4, B12 holds CO", "2", " and C", "12", "H", "26", " as well.")
    [text] = texts(convert(page))
    assert text.replace("₁₂ ", "₁₂") == "Tank A4, B12 holds CO₂ and C₁₂H₂₆ as well."


@pytest.mark.parametrize(
    ("frames", "text"),
    [
        ([{"₂": 0.8, "2": 0.2}, {"₂": 0.4, "2": 0.6}], "₂"),
        ([{"，": 0.6, ",": 0.4}, {"，": 0.3, ",": 0.7}], "，"),
        ([{"2": 1.0}, {"2": 0.25, "²": 0.75}], "2²"),
        ([{"2": 0.6, "3": 0.4}, {"2": 0.4, "3": 0.6}], "23"),
    ],
)
def test_a_character_that_the_recogniser_sees_in_two_forms_is_given_once(frames, text):
    alphabet = ["", *"23₂²,， "]
    chances = np.array([[[frame.get(x, 0) for x in alphabet] for frame in frames]], np.float32)
    engine = RapidEngine("set", None, SimpleNamespace(run=lambda _: [chances]), alphabet)
    assert engine.recognise(np.zeros((48, 200, 3), np.uint8)).text == text


@pytest.mark.parametrize(
    ("parts", "count"),
    [
        (("y = e", "^x", " + 1"), 1),
        (("a", "^k", " = b"), 1),
        (("V", "k", " = 2 R + T"), 1),
        (("Vk = 2 Rn + py + Tg",), 0),
    ],
)
def test_a_short_formula_with_a_raised_or_lowered_letter_is_in_doubt(convert, parts, count):
    warnings = convert(with_scripts(*parts)).warnings
    assert ["scripts may be wrong" in warning.message for warning in warnings] == [True] * count


def test_print_that_is_too_blurred_to_read_is_warned_of(convert):
    sheet, blurred = Sheet(900, 320), Sheet(900, 320)
    sheet.write(90, 60, *NOTICE)
    blurred.write(90, 200, "Berths cost 45 a night, and 30 more with power.")
    page = ImageChops.multiply(sheet.image, blurred.image.filter(ImageFilter.GaussianBlur(5)))
    document = convert(page)
    assert texts(document) == [NOTICE_TEXT]
    assert [(w.code, w.page) for w in document.warnings] == [("doubtful_text", 1)]


def test_rules_and_bars_are_not_taken_for_blurred_print(convert):
    sheet = Sheet(900, 320)
    sheet.write(90, 60, *NOTICE)
    sheet.draw.line((90, 170, 700, 170), "black", 2)
    sheet.draw.rectangle((90, 220, 600, 238), (150, 150, 150))
    assert convert(sheet.image).warnings == []


def test_a_faint_line_that_was_not_detected_is_read():
    sheet, line = Sheet(), "Berths cost 45 a night"
    box = sheet.write(90, 60, NOTICE[0])
    sheet.draw.text((90, 150), line, (215, 215, 215), font_size=24)
    lines, unread = read_leftovers(small_engine(), pixels(sheet.image), [found(box)])
    assert ([each.reading.text for each in lines], unread) == ([line], [])


def test_a_lone_digit_or_dash_in_a_table_is_read():
    sheet, read = Sheet(), []
    rows = [["Rope", "1100", "4.50"], ["Tar", "7", "7.25"], ["Oars", "", "30.00"]]
    for y, row in enumerate(rows):
        for x, text in enumerate(row):
            box = sheet.write(90 + 170 * x, 60 + 44 * y, text)
            read += [found(box)] * (len(text) > 1)
    sheet.draw.line((260, 163, 280, 163), "black", 2)
    lines, _ = read_leftovers(small_engine(), pixels(sheet.image), read)
    assert [line.reading.text for line in lines] == ["7", "—"]


def test_a_lone_page_number_after_a_row_of_dots_is_read():
    sheet, read = Sheet(), []
    for y, (title, number) in enumerate([("Tides", "6"), ("Berths", "7"), ("Notes", "")]):
        read.append(found(sheet.write(90, 60 + 40 * y, title)))
        for x in range(190, 700, 7):
            sheet.draw.ellipse((x, 80 + 40 * y, x + 2, 83 + 40 * y), "black")
        sheet.write(703, 60 + 40 * y, number)
    lines, _ = read_leftovers(small_engine(), pixels(sheet.image), read)
    assert [line.reading.text.strip(". ") for line in lines] == ["6", "7"]


def test_short_numbers_that_were_detected_as_one_are_parted():
    sheet = Sheet()
    labels = [found(sheet.write(90, 60 + 32 * i, "Rope")) for i in range(3)]
    stack = found(sheet.write(300, 60, "12", "7", "30"), "2", 0.5)
    lines = unstack(small_engine(), pixels(sheet.image), [*labels, stack])
    assert [line.reading.text for line in lines[3:]] == ["12", "7", "30"]


@pytest.mark.parametrize(("below", "expected"), [("35", "—"), ("二", "一")])
def test_one_stroke_in_a_cell_is_a_dash_unless_it_counts_the_rows(below, expected):
    label, bar = Run("甲", 0, 0, 10, 10, 10), Run("一", 50, 0, 60, 10, 10)
    settle_bars([label, bar, Run(below, 50, 20, 60, 30, 10)], [bar])
    assert bar.text == expected


def test_a_faint_rule_between_tight_rows_is_found():
    sheet = Sheet()
    sheet.draw.line((60, 100, 800, 100), (240, 240, 240))
    boxes = [sheet.write(90, top, "Rope 1100") for top in (72, 100)]
    runs = [Run("Rope 1100", *np.add(box, (0, -4, 0, 4)).tolist(), 24) for box in boxes]
    (rule,) = find_graphics(pixels(sheet.image), runs, 24).rules
    assert rule == pytest.approx((60, 100, 800, 100), abs=4)


def test_the_grain_of_paper_makes_no_rules():
    grain = np.random.default_rng(1).normal(200, 12, (500, 700)).clip(0, 255).astype(np.uint8)
    assert find_graphics(grain, [], 20).rules == []


def test_a_hatched_column_of_a_table_is_no_picture():
    sheet = Sheet(900, 400).table(60, 60, [[""] * 4] * 5)
    for top in range(60, 240, 9):
        sheet.draw.line((270, top + 45, 365, top), "grey", 2)
    assert find_graphics(pixels(sheet.image), [], 20).pictures == []


def test_the_lines_of_ruled_paper_add_no_columns_to_a_table(convert):
    sheet = Sheet(900, 300).table(190, 60, STOCK)
    for row in range(len(STOCK) + 1):
        sheet.draw.line((40, 60 + 44 * row, 860, 60 + 44 * row), "black", 2)
    assert [table.metadata["rows"] for table in convert(sheet.image).elements] == [STOCK]


def test_a_wide_space_that_was_passed_over_is_put_back():
    centres = [5, 30, 40, 50, 60, 70]
    assert with_lost_spaces("3Tides", centres, [(10, 25)])[0] == "3 Tides"
    assert with_lost_spaces("3Tides", centres, [])[0] == "3Tides"


def test_a_dotted_rule_under_a_line_does_not_make_its_type_larger():
    sheet = Sheet(190, 44)
    sheet.write(8, -3, "港口吞吐总量", font=chinese_font(28))
    for left in range(0, 190, 7):
        sheet.draw.rectangle((left, 39, left + 3, 41), "black")
    assert measure_ink(pixels(sheet.image), "港口吞吐总量").size == pytest.approx(28, rel=0.08)


@pytest.mark.parametrize("sharp", ["", "The price of a berth is"])
def test_a_short_blurred_number_is_warned_of_alone_or_in_a_line(convert, sharp):
    sheet, blurred = Sheet(900, 320), Sheet(900, 320)
    sheet.write(90, 60, *NOTICE)
    left = sheet.write(90, 200, sharp)[2] + 10 if sharp else 90
    blurred.write(left, 200, "450")
    page = ImageChops.multiply(sheet.image, blurred.image.filter(ImageFilter.GaussianBlur(5)))
    assert [warning.code for warning in convert(page).warnings] == ["doubtful_text"]


def test_a_tinted_row_and_a_punched_hole_are_no_blurs():
    sheet = Sheet()
    sheet.draw.rectangle((80, 56, 500, 90), (190, 190, 190), "black")
    sheet.draw.ellipse((85, 150, 125, 190), "black")
    read = [found(sheet.write(x, 60, "Rope")) for x in (90, 250, 410)]
    assert read_leftovers(small_engine(), pixels(sheet.image), read).unread == []


def test_a_box_that_is_far_taller_than_its_letters_is_in_doubt():
    def line(top, height):
        reading = Reading("港口今年冬季照常开放请相互转告", 1)
        return RecognizedLine(corners(Box(90, top, 450, top + height)), reading, False)

    read = [line(20, 30), line(60, 30), line(100, 80)]
    unread = read_leftovers(small_engine(), pixels(Sheet().image), read).unread
    assert unread == [Box(90, 100, 450, 180)]


def test_a_grey_watermark_across_the_print_is_no_picture_and_no_text(convert):
    sheet, mark = Sheet(900, 420), Image.new("RGB", (900, 420), "white")
    sheet.write(90, 110, *NOTICE, *NOTICE)
    grey = {"fill": (150,) * 3, "stroke_fill": (150,) * 3, "stroke_width": 7}
    ImageDraw.Draw(mark).text((420, 210), "COPY", font_size=230, anchor="mm", **grey)
    page = ImageChops.multiply(sheet.image.convert("RGB"), mark.rotate(20, fillcolor="white"))
    document = convert(page)
    assert " ".join(texts(document)) == f"{NOTICE_TEXT} {NOTICE_TEXT}"
    assert of_type(document, "image") == []


@pytest.mark.parametrize("tone", [150, 190])
def test_pale_print_beside_a_watermark_is_not_lifted_with_it(tone):
    sheet, mark = Sheet(900, 560), Image.new("RGB", (900, 560), "white")
    lines = [Box(*sheet.write(90, y, NOTICE[0])).padded(4) for y in range(160, 320, 40)]
    grey = {"fill": (150,) * 3, "stroke_fill": (150,) * 3, "stroke_width": 7}
    ImageDraw.Draw(mark).text((420, 260), "COPY", font_size=200, anchor="mm", **grey)
    sheet.draw.text((90, 30), "Total 4,820", (tone,) * 3, font_size=52, stroke_width=2)
    sheet.draw.text((90, 450), "Pay within 30 days", (tone,) * 3, font_size=24)  # in no box
    sheet.draw.text((600, 470), "8", (tone,) * 3, font_size=30)
    page = pixels(ImageChops.multiply(sheet.image, mark.rotate(15, fillcolor="white")))

    shade = watermark_shade(page, [*lines, Box(594, 470, 624, 506)], 24)

    assert (lifted(page, shade) == pixels(sheet.image))[np.r_[:100, 440:560]].all()
    assert lifted(page, shade)[100:440, 480:].min() > 200


def test_a_watermark_is_lifted_whole_though_lines_cross_only_its_first_letters():
    sheet, mark = Sheet(1400, 420), Image.new("RGB", (1400, 420), "white")
    lines = [Box(*sheet.write(40, y, NOTICE[0])).padded(4) for y in range(130, 290, 40)]
    grey = {"fill": (150,) * 3, "stroke_fill": (150,) * 3, "stroke_width": 7}
    ImageDraw.Draw(mark).text((200, 210), "SPECIMEN", font_size=200, anchor="lm", **grey)
    page = pixels(ImageChops.multiply(sheet.image, mark))
    assert lifted(page, watermark_shade(page, lines, 24))[:, 480:].min() > 200


def test_light_print_on_a_panel_and_a_tinted_column_are_no_watermark():
    for ink, panel in (("white", (0, 0, 900, 320)), ("black", (200, 20, 300, 300))):
        sheet = Sheet(900, 320)
        sheet.draw.rectangle(panel, (140, 140, 140))
        lines = [Box(90, y, 640, y + 30) for y in range(40, 280, 40)]
        for line in lines:
            sheet.draw.text(line[:2], NOTICE[0], ink, font_size=24)
        assert watermark_shade(pixels(sheet.image), lines, 24) is None


def test_a_line_at_the_edge_of_the_paper_counts_where_print_is_known_to_be():
    sheet = Sheet(900, 320)
    first = sheet.write(90, 60, NOTICE[0])
    sheet.write(90, 286, NOTICE[0])
    arguments = pixels(sheet.image), [Box(*first).padded(6)], 32
    assert print_outside(*arguments) == []
    found = print_outside(*arguments, [Box(80, 50, 800, 320)])
    assert found and all(box.top > 280 for box in found)


def test_the_shadow_of_a_fold_is_no_watermark():
    sheet = Sheet(900, 320)
    lines = [Box(*sheet.write(90, y, NOTICE[0])).padded(4) for y in range(40, 280, 40)]
    ys, xs = np.indices((320, 900))
    light = 1 - 0.25 * np.exp(-abs(xs - 250 - ys / 4) / 50)
    page = (np.asarray(sheet.image.convert("L")) * light).astype(np.uint8)
    assert watermark_shade(page, lines, 24) is None


@pytest.mark.parametrize("mark", "男无量是●■□○✓")
def test_a_lone_ideograph_in_no_line_is_print_and_a_bullet_is_not(mark):
    sheet = Sheet()
    label = Box(*sheet.write(90, 100, "审核意见", font=chinese_font(26))).padded(4)
    sheet.write(300, 100, mark, font=chinese_font(26))
    assert len(print_outside(pixels(sheet.image), [label], 34)) == mark.isalpha()
