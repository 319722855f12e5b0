"""What lies behind, over or between words: it follows them, and hides what it hid."""

import pikepdf
import pytest

from tests.translate.pdf.pages import assert_sound, characters, picture, saved
from tests.translate.support import run

SENTENCE = "For all other questions please read the manual"
ANSWERS = {"For all other questions please read [1]the manual[/1]": "[1]手册[/1]解答所有其他问题"}


def _last_words(page):
    return 40 + page.stringWidth(SENTENCE[:-10]), 40 + page.stringWidth(SENTENCE)


def _yellow_span(file):
    pixels = picture(file).astype(int)
    columns = ((pixels[..., 0] > 200) & (pixels[..., 2] < 60)).any(axis=0).nonzero()[0]
    return columns[0] / 2, columns[-1] / 2


def test_a_highlight_follows_its_words(page, engine):
    page.drawString(40, 340, SENTENCE)
    left, right = _last_words(page)
    page.highlightAnnotation("Which?", (left, 337, right, 349), Color=(1, 1, 0))
    engine.answer = ANSWERS.__getitem__
    result = run(saved(page))
    assert _yellow_span(result.pdf) == pytest.approx((40, 60), abs=1)
    with pikepdf.open(result.pdf) as pdf:
        assert pdf.pages[0].Annots[0].Contents == "Which?"


def test_shading_behind_words_follows_them(page, engine):
    left, right = _last_words(page)
    page.setFillColorRGB(1, 1, 0)
    page.rect(left, 337.5, right - left, 11.5, stroke=0, fill=1)
    page.setFillGray(0)
    page.drawString(40, 340, SENTENCE)
    engine.answer = ANSWERS.__getitem__
    result = run(source := saved(page))
    assert _yellow_span(result.pdf) == pytest.approx((40, 60), abs=1)
    assert_sound(source, result)


def test_the_shading_of_a_paragraph_stays(page, engine):
    for y in (340, 328):
        page.setFillColorRGB(1, 1, 0)
        page.rect(40, y - 3, page.stringWidth(SENTENCE), 12, stroke=0, fill=1)
        page.setFillGray(0)
        page.drawString(40, y, SENTENCE if y == 340 else "on the shelf.")
    result = run(source := saved(page))
    assert _yellow_span(result.pdf) == _yellow_span(source)


def test_blacked_out_words_are_not_brought_to_light(page, engine):
    page.drawString(40, 340, SENTENCE)
    left, right = _last_words(page)
    page.rect(left - 1, 336, right - left + 2, 14, stroke=0, fill=1)
    result = run(source := saved(page))
    assert engine.texts == ["For all other questions please read"]
    assert (
        picture(source)[:, round(2 * left) :] == picture(result.pdf)[:, round(2 * left) :]
    ).all()
    assert result.codes == ["unseen_text"]


def test_text_that_is_clipped_away_is_no_finding(page, engine):
    page.saveState()
    window = page.beginPath()
    window.rect(0, 0, 10, 10)
    page.clipPath(window, stroke=0)
    page.drawString(40, 340, "Close the lid")
    page.restoreState()
    page.drawString(40, 341, "Open the valve")
    result = run(source := saved(page))
    assert (engine.texts, result.codes) == (["Open the valve"], ["unseen_text"])
    assert_sound(source, result)


def test_a_stray_letter_under_a_title_does_not_take_its_room(page, engine):
    page.drawString(75, 343, "a")
    page.setFont("Helvetica-Bold", 28)
    page.drawString(40, 338, "HARBOUR NEWS")
    engine.answer = lambda _: "港口新闻"
    result = run(saved(page))
    assert (result.boxes[0]["tier"], characters(result.pdf).text) == ("fit", "港口新闻")


def test_a_sign_that_is_drawn_moves_with_its_formula(page, engine):
    page.drawString(40, 340, "Now prove that")
    page.setFont("Symbol", 10)
    page.drawString(104, 340, "α")
    page.setFont("Times-Roman", 10)
    page.drawString(124, 340, "holds for the whole plane")
    page.lines([(113, 338, 117, 347), (116, 338, 120, 347)])
    engine.answer = {"Now prove that [1] holds for the whole plane": "证明[1]处处成立"}.__getitem__
    result = run(saved(page))
    made = characters(result.pdf)
    alpha, after = (made.boxes[made.text.index(c)] for c in "α处")
    assert picture(result.pdf)[100:130, round(2 * alpha[2]) + 4 : round(2 * after[0])].min() < 90
    assert after[0] - alpha[2] > 9 and picture(result.pdf)[:, 250:].min() == 255
