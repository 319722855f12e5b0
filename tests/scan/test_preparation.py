import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from doclane.document.box import Box
from doclane.scan import detection
from doclane.scan.cleaning import clean
from doclane.scan.keystone import find_keystone
from doclane.scan.quads import corners
from tests.scan.pages import NOTICE, NOTICE_TEXT, STOCK, Sheet, ink_box, notice
from tests.support.documents import of_type, texts


@pytest.mark.parametrize("degrees", [90, 180, 270, 5, -12, 184])
def test_a_turned_page_reads_as_an_upright_one_with_boxes_on_the_original(convert, degrees):
    turned = notice().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    (element,) = convert(turned).elements
    assert element.text == NOTICE_TEXT
    assert element.bbox == pytest.approx(ink_box(turned), abs=10)


def test_a_table_photographed_at_an_angle_keeps_its_cells(convert):
    sheet = Sheet(640, 300).table(60, 80, STOCK).image
    flat = np.float32([[0, 0], [640, 0], [640, 300], [0, 300]])
    seen = np.float32([[130, 50], [720, 75], [810, 350], [50, 370]])
    matrix = cv2.getPerspectiveTransform(flat, seen)
    photo = cv2.warpPerspective(np.asarray(sheet), matrix, (860, 420), borderValue=(70, 50, 40))
    shadow = np.linspace(1, 0.65, 860)[None, :, None]
    document = convert(Image.fromarray((photo * shadow).astype(np.uint8)))
    assert [element.metadata.get("rows") for element in document.elements] == [STOCK]


def test_a_photo_that_does_not_show_the_sheets_corners_is_squared_by_its_content(convert):
    rows = [
        ["Item", "Count", "Price"],
        *([f"Rope {n}", f"{n}40", f"{n}.25"] for n in range(11, 22)),
    ]
    sheet = Sheet(700, 700).table(95, 85, rows).image
    flat = np.float32([[0, 0], [700, 0], [700, 700], [0, 700]])
    seen = np.float32([[60, -10], [690, -5], [780, 720], [-60, 710]])
    matrix = cv2.getPerspectiveTransform(flat, seen)
    photo = cv2.warpPerspective(np.asarray(sheet), matrix, (700, 700), borderValue=(255,) * 3)
    shadow = np.linspace(0.95, 0.55, 700)[None, :, None]
    (table,) = convert(Image.fromarray((photo * shadow).astype(np.uint8))).elements
    assert table.metadata["rows"] == rows
    assert table.bbox == pytest.approx(ink_box(Image.fromarray(photo)), abs=12)


def test_a_picture_with_perspective_does_not_bend_a_flat_page():
    sheet = Sheet(900, 900)
    for step in range(-4, 5):
        sheet.draw.line((450 + 70 * step, 60, 450 + 85 * step, 500), "black", 3)
    lines = [corners((90, top, 810, top + 24)) for top in range(540, 860, 32)]
    assert find_keystone(np.asarray(sheet.image), np.array(lines), np.eye(3)) is None


def test_a_faint_speckled_copy_is_read(convert):
    chance = np.random.default_rng(1)
    sheet = Sheet()
    sheet.write(90, 90, *NOTICE, size=32)
    levels = np.asarray(sheet.image.convert("L")) * 0.35 + 110 + chance.normal(0, 8, (260, 900))
    specks = chance.random(levels.shape)
    levels[specks < 0.015], levels[specks > 0.985] = 0, 255
    assert texts(convert(Image.fromarray(levels.astype(np.uint8)))) == [NOTICE_TEXT]


def test_clean_small_print_is_not_filtered():
    sheet = Sheet(300, 100)
    sheet.write(5, 5, *["i.e. 1.5, 2.5; fine print... in it."] * 7, size=9)
    pixels = np.asarray(sheet.image)
    assert clean(pixels) is pixels


def test_light_print_on_a_dark_ground_is_read(convert):
    assert texts(convert(ImageOps.invert(notice()))) == [NOTICE_TEXT]


def test_small_labels_on_a_large_drawing_are_each_read_once(convert, monkeypatch):
    monkeypatch.setattr(detection, "TILE_SIDE", 640)
    sheet = Sheet(7000, 1500)
    long = "This note is so long that it runs right across the border between two tiles"
    labels = {"Valve 17": (100, 100), long: (3100, 700), "Pump house": (6700, 1400)}
    labels |= {f"Pier {n}": (400 + 47 * n, 300 + 61 * n) for n in range(10, 16)}
    boxes = {text: sheet.write(*place, text, size=20) for text, place in labels.items()}
    labels["SITE PLAN"] = sheet.write(4000, 100, "SITE PLAN", size=330)
    document = convert(sheet.image.convert("L"))
    read = " ".join(texts(document))
    assert [read.count(text) for text in labels] == [1] * len(labels)
    (note,) = (element for element in document.elements if element.text == long)
    assert note.bbox == pytest.approx(boxes[long], abs=8)
    assert not of_type(document, "image")


def test_a_page_that_bends_is_flattened_and_its_boxes_are_on_the_original(convert):
    sheet = Sheet(900, 420)
    sheet.write(90, 130, *NOTICE, *NOTICE)
    columns = np.asarray(sheet.image).swapaxes(0, 1)
    drops = (60 * np.exp(-np.arange(900) / 160) + np.arange(900) ** 2 / 12_000).round().astype(int)
    bent = [np.roll(dots, drop, axis=0) for dots, drop in zip(columns, drops, strict=True)]
    document = convert(photo := Image.fromarray(np.stack(bent, axis=1)))
    assert " ".join(texts(document)) == f"{NOTICE_TEXT} {NOTICE_TEXT}"
    whole = Box.around(element.bbox for element in document.elements)
    assert whole == pytest.approx(ink_box(photo), abs=16)
