"""A chart's labels are the text of its picture, and no paragraphs."""

import random

import pytest

from tests.pdf.building import HEIGHT, PROSE, texts


def bar(pdf, left, top, bottom, shade):
    pdf.canvas.setFillGray(shade)
    pdf.canvas.rect(left, HEIGHT - bottom, 60, bottom - top, stroke=0, fill=1)
    pdf.canvas.setFillGray(0)


def test_two_stacked_bars_are_a_chart(pdf):
    pdf.prose(60, 100)
    for left, lower, upper in [(100, 47, 31), (190, 25, 24)]:
        middle, top = 400 - 2 * lower, 400 - 2 * (lower + upper)
        bar(pdf, left, middle, 400, 0.6)
        bar(pdf, left, top, middle, 0.8)
        pdf.text(left + 25, middle + lower, str(lower), 8)
        pdf.text(left + 25, top + upper, str(upper), 8)
    document = pdf.convert()

    assert texts(document, "paragraph") == [PROSE]
    assert sorted(texts(document, "image")[0].split()) == ["24", "25", "31", "47"]


def test_points_that_are_set_in_a_font_are_a_plot(pdf):
    pdf.prose(60, 100)
    pdf.canvas.rect(100, HEIGHT - 400, 200, 200)
    chance = random.Random(1)
    for step in range(60):
        pdf.text(105 + 3 * step, 385 - 2.6 * step + chance.uniform(-9, 9), "●", 6, "ZapfDingbats")
    for step in range(4):
        pdf.text(100 + 60 * step, 412, str(20 * step), 8)

    assert [element.type for element in pdf.convert().elements] == ["paragraph", "image"]


@pytest.mark.parametrize("mark", ["", "■"])
def test_boxes_over_the_caption_of_a_figure_are_a_picture(pdf, mark):
    pdf.prose(60, 100)
    pdf.canvas.setFillGray(0.9)
    pdf.canvas.rect(60, HEIGHT - 330, 360, 130, fill=1)
    for index, name in enumerate(["Quay", "Shed", "Gate"]):
        pdf.canvas.rect(90 + 110 * index, HEIGHT - 300, 60, 60)
        pdf.canvas.setFillGray(0)
        pdf.text(100 + 110 * index, 232, name, 8)
    pdf.text(60, 345, mark, 9, "ZapfDingbats")
    pdf.text(70, 345, "Figure 3. The parts of the harbour.", 9)

    assert texts(pdf.convert(), "image") == ["Quay Shed Gate"]


def test_a_form_on_a_rounded_panel_is_no_picture_and_keeps_its_empty_buttons(pdf):
    pdf.canvas.setFillColorRGB(1, 0.9, 0.8)
    pdf.canvas.roundRect(40, HEIGHT - 500, 300, 400, 10, stroke=0, fill=1)
    names = [f"Berth on the {side} quay" for side in ("north", "south", "east", "west")] * 4
    for index, name in enumerate(names):
        pdf.canvas.setFillGray(1)
        pdf.canvas.circle(70, HEIGHT - 127 - 23 * index, 5, fill=1)
        pdf.canvas.setFillGray(0)
        pdf.text(80, 130 + 23 * index, name, 8)

    assert texts(pdf.convert()) == [f"☐ {name}" for name in names]
