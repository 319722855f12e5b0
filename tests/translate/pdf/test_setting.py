"""Where and how large the translated text is set."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from tests.translate.pdf.pages import (
    PROSE,
    WIDTH,
    assert_sound,
    characters,
    paragraph,
    picture,
    saved,
)
from tests.translate.support import run


def test_an_inline_formula_moves_with_its_bar(page, engine):
    page.drawString(40, 340, "The flow through the valve is equal to")
    page.setFont("Symbol", 7)
    page.drawString(198, 344.5, "α")
    page.drawString(198, 336.5, "β")
    page.rect(197.5, 342.6, 5.5, 0.4, stroke=0, fill=1)
    page.setFont("Times-Roman", 10)
    page.drawString(206, 340, "at all times.")
    engine.answer = {
        "The flow through the valve is equal to [1] at all times.": "[1]始终是阀门的流量。"
    }.__getitem__
    result = run(saved(page))
    made, pixels = characters(result.pdf), picture(result.pdf)
    assert [made.boxes[made.text.index(letter)][0] < 45 for letter in "αβ"] == [True, True]
    assert pixels[:, 2 * 190 :].min() == 255
    assert pixels[113:116, 81:90].min(axis=0).max() < 200  # the bar, unbroken


def test_a_matrix_in_a_sentence_moves_as_one(page, engine):
    page.drawString(40, 300, "The state of both pumps is given by")
    page.setFont("Symbol", 10)
    for y, letter in ((311, "α"), (300, "β"), (289, "γ")):
        page.drawString(190, y, letter)
    page.setFont("Times-Roman", 10)
    page.drawString(200, 300, "at all times.")
    engine.answer = lambda _: "[1]始终是两台水泵的状态。"
    made = characters(run(saved(page)).pdf)
    assert [made.boxes[made.text.index(letter)][0] < 45 for letter in "αβγ"] == [True] * 3


@pytest.mark.parametrize(
    ("words", "floor", "tier"),
    [(8, 324, "fit"), (21, 324, "shrunk"), (40, 200, "grown"), (200, 324, "noted")],
)
def test_overflow_goes_through_its_tiers(page, engine, words, floor, tier):
    page.setFont("STSong-Light", 10)
    page.drawString(40, 340, "水泵把水从下面的水箱送到上面的水箱里去然后")
    page.drawString(40, 328, "在浮子升高到足以打开开关的时候自动停下来。")
    page.rect(37, floor, 216, 351 - floor)
    engine.answer = lambda _: " ".join(["water"] * words)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("doclane.operations.translate.validation.LONGEST_RATIO", 100)
        patch.setattr("doclane.operations.translate.validation.SHORTEST_RATIO", 0)
        result = run(source := saved(page), to="en")
    assert [box["tier"] for box in result.boxes] == [tier]
    assert ("text_continued" in result.codes) == (tier == "noted")
    made = characters(result.pdf)
    [block] = result.report["blocks"]
    place = made.inside(block.get("note_bbox", block["boxes"][0]["bbox"]))
    assert "".join(np.array(list(made.text))[place]).count("water") == words
    assert result.report["added_pages"] == []
    assert_sound(source, result)


def test_a_column_is_reflowed_at_one_size(page, engine):
    for y in (340, 296, 252):
        paragraph(page, PROSE.replace("pump", f"pump {y}"), y=y, width=280)
    engine.answer = lambda words: "Die Pumpe läuft. " * (22 if "340" in words else 12)
    result = run(source := saved(page), to="de")
    assert {(box["tier"], box["scale"]) for box in result.boxes} == {("reflowed", 1.0)}
    assert_sound(source, result)


def test_no_chinese_line_starts_with_a_closing_mark_or_ends_with_an_opening_one(page, engine):
    paragraph(page, PROSE, width=125)
    engine.answer = lambda _: "".join("水" * count + "，（泵）。" for count in range(1, 8))
    lines = characters(run(saved(page)).pdf).text.split("\r\n")
    assert len(lines) > 4
    assert not [line for line in lines if line[0] in "，）。" or line[-1] == "（"]


def test_a_character_that_no_font_has_leaves_the_block_as_it_was(page, engine):
    page.drawString(40, 340, "Open the valve")
    engine.answer = lambda _: "打开阀门\U0010fff0"
    result = run(saved(page))
    assert "Open the valve" in characters(result.pdf).text
    assert result.report["blocks"][0]["reason"] == "missing_glyphs"


def test_a_strike_moves_with_its_word(page, engine):
    page.drawString(40, 340, "The rent is due at the end of every week")
    start = 40 + page.stringWidth("The rent is due at the end of every ")
    page.line(start, 342.6, start + page.stringWidth("week"), 342.6)
    engine.answer = {
        "The rent is due at the end of every [1]week[/1]": "[1]一周[/1]结束时付租金"
    }.__getitem__
    pixels = picture(run(saved(page)).pdf)
    assert pixels[:, 2 * 160 :].min() == 255
    assert pixels[112:116, 81:119].min(axis=0).max() < 200


def test_short_lines_that_end_together_stay_at_the_right(page, engine):
    paragraph(page, PROSE)
    page.drawRightString(360, 260, "With thanks from")
    page.drawRightString(360, 248, "the whole service team")
    engine.answer = lambda text: "服务团队全体成员敬上谢谢" if "thanks" in text else "水" * 50
    made = characters(run(saved(page)).pdf)
    assert made.boxes[made.text.rindex("谢")][2] == pytest.approx(360, abs=1)


def test_text_keeps_off_the_edge_of_a_page_with_a_banner(page, engine):
    page.rect(0, 370, WIDTH, 30, fill=1)
    page.drawString(250, 340, "Company research notes")
    engine.answer = lambda _: "Notizen zur Forschung über das Werk"
    assert run(saved(page), to="de").boxes[0]["bbox"][2] < WIDTH - 15


def test_a_word_runs_upwards_in_a_cell_that_is_one_character_wide(page, engine):
    page.grid([40, 54, 200], [340, 240, 220])
    page.setFont("STSong-Light", 10)
    for at, character in enumerate("其他费用"):
        page.drawString(42, 310 - 12 * at, character)
    for x, y, text in ((60, 290, "运费和保险"), (42, 226, "1"), (60, 226, "12.00")):
        page.drawString(x, y, text)
    engine.answer = lambda text: "Other expenses" if "其" in text else "Freight"
    result = run(saved(page), to="en")
    made = characters(result.pdf)
    first, last = (made.boxes[made.text.index("Other expenses") + at] for at in (0, 13))
    assert 40 < first[0] < first[2] < 54 and 60 < last[1] < first[1] - 40 < 120
    assert_sound(page.file, result)


def _tight_cells(page, width):
    page.grid([40, 40 + width, 200], [340, 329, 318, 307])
    page.setFont("STSong-Light", 8)
    for at in range(3):
        page.drawString(41, 331.5 - 11 * at, "余量")
        page.drawString(100, 331.5 - 11 * at, f"{at}.50")


def test_a_word_is_condensed_before_it_leaves_its_cell(page, engine):
    _tight_cells(page, 20)
    engine.answer = lambda _: "Remainder"
    result = run(source := saved(page), to="en")
    assert characters(result.pdf).text.count("Remainder") == 3
    assert "text_continued" not in result.codes
    assert_sound(source, result)


@pytest.mark.parametrize("is_full", [False, True])
def test_equal_texts_share_a_note_and_only_a_full_page_gets_another(page, engine, is_full):
    _tight_cells(page, 20)
    if is_full:
        page.line(300, 0, 300, 400)
    engine.answer = lambda _: "Whatever remains of everything"
    result = run(source := saved(page), to="en")
    assert {box["tier"] for box in result.boxes} == {"continued" if is_full else "noted"}
    assert len(result.report["added_pages"]) == is_full
    assert characters(result.pdf, 1 + is_full).text.count("→1 Whatever remains of everything") == 1
    assert_sound(source, result)


def test_the_reported_box_of_a_title_holds_its_accents(page, engine):
    pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))  # its widths have fractions
    page.setFont("Vera", 24)
    page.drawString(10, 340, "Pumpen und ihre großen Ölfilter")
    assert_sound(source := saved(page), run(source))


def test_text_on_ruled_paper_keeps_its_size(page, engine):
    page.setStrokeColorRGB(0.7, 0.7, 0.3)
    for y in range(20, 400, 17):
        page.line(10, y, 390, y)
    page.setFont("Times-Roman", 18)
    for at in range(8):
        page.drawString(40, 350 - 41 * at, f"Open the valve of pump {at} slowly.")
    engine.answer = lambda text: "慢慢打开水泵的阀门。" * text.count(".")
    result = run(saved(page))
    assert {(box["tier"], box["scale"]) for box in result.boxes} == {("fit", 1)}


def test_an_address_that_wraps_is_not_translated(page, engine):
    lines = [
        "The manual of the pump is at https://example.org/user-",
        "guide/pumps for all to read.",
    ]
    page.drawString(40, 340, lines[0])
    page.drawString(40, 328, lines[1])
    width = page.stringWidth
    start, end = 40 + width("The manual of the pump is at "), 40 + width(lines[0])
    for rect in ((start, 338, end, 348), (40, 326, 40 + width("guide/pumps"), 336)):
        page.linkURL("https://example.org/user-guide/pumps", rect)
    result = run(saved(page))
    assert "https://example.org/user-guide/pumps" in "".join(characters(result.pdf).text.split())


def test_the_source_box_holds_an_underline_that_reaches_past_its_words(page, engine):
    page.setFont("Times-Roman", 24)
    page.drawString(40, 300, "Open the valve")
    page.rect(40, 297, page.stringWidth("Open the valve "), 1, stroke=0, fill=1)
    assert_sound(source := saved(page), run(source))


def test_a_large_title_covers_no_more_of_its_picture_than_it_did(page, engine):
    photo = Image.new("RGB", (300, 150), (200, 220, 240))
    ImageDraw.Draw(photo).ellipse((100, 10, 200, 60), fill=(20, 90, 20))
    page.drawImage(ImageReader(photo), 40, 230, 300, 150)
    page.setFont("Times-Roman", 48)
    page.drawString(20, 238, "The new water tank")
    paragraph(page, PROSE, y=150)
    result = run(saved(page))
    title = result.boxes[0]
    assert title["bbox"][1] >= title["source_bbox"][1] - 2
