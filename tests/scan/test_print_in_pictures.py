import io
import subprocess
import sys

import docx
import numpy as np
import pptx
import pytest
from PIL import Image, ImageDraw, ImageFilter
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

import doclane
from doclane.document import Page
from doclane.document.box import Box
from doclane.pages.result import Block, PageResult
from doclane.scan.screening import is_mostly_print
from tests.scan.pages import NOTICE, NOTICE_TEXT, Sheet
from tests.support.documents import codes

ROWS = [
    ["Article", "Quantity", "Amount"],
    ["Mooring rope", "1100", "4,950.00"],
    ["Marine paint", "27", "513.00"],
    ["Anchor chain", "8", "58.00"],
]
BEFORE = "The harbour master sent this list of the stores that were counted in the spring."
AFTER = "Every article on it was checked against the invoices of the year before."


def table():
    return Sheet(620, 200).table(10, 10, ROWS, width=200).image


def chart():
    sheet = Sheet(800, 500)
    sheet.write(200, 10, "Tonnes landed in each quarter")
    for index in range(6):
        sheet.draw.rectangle((120 + 110 * index, 380 - 50 * index, 190 + 110 * index, 440), "teal")
        sheet.write(120 + 110 * index, 450, f"Q{index} 24")
        sheet.write(30, 430 - 70 * index, f"{index}00")
    return sheet.image


def plot():
    sheet = Sheet(800, 500)
    heights = np.random.default_rng(1).integers(80, 400, 20)
    sheet.draw.line([(90 + 35 * i, int(y)) for i, y in enumerate(heights)], "navy", 3)
    for index in range(6):
        sheet.write(90 + 120 * index, 450, f"202{index}")
        sheet.write(20, 420 - 70 * index, f"{index}00")
    return sheet.image


def photograph():
    noise = np.random.default_rng(1).integers(0, 255, (30, 40, 3), np.uint8)
    return Image.fromarray(noise).resize((800, 600)).filter(ImageFilter.DETAIL)


def logo():
    sheet = Sheet(700, 220)
    ImageDraw.Draw(sheet.image).ellipse((10, 10, 210, 210), "navy")
    sheet.write(240, 30, "Harbour", "Authority", size=64, bold=True)
    return sheet.image


def png(image):
    image.save(data := io.BytesIO(), "PNG")
    data.seek(0)
    return data


def word_file(path, *items):
    file = docx.Document()
    for item in items:
        file.add_paragraph(item) if isinstance(item, str) else file.add_picture(png(item))
    file.save(path)
    return path


def pdf_file(path, *pictures, over=None):
    """A page for each picture, which lies from (72, 142) to (444, 262)."""
    canvas = Canvas(str(path), (595, 842))
    for picture in pictures:
        canvas.drawString(72, 730, BEFORE)
        canvas.drawImage(ImageReader(picture), 72, 580, 372, 120)
        canvas.drawString(72, 540, AFTER)
        if over:
            canvas.drawString(*over)
        canvas.showPage()
    canvas.save()
    return path


def kinds(document):
    return [element.type for element in document.elements]


def test_print_is_told_from_other_pictures():
    page = Sheet(900, 1200)
    page.write(60, 60, *[NOTICE_TEXT] * 30)
    skewed = table().rotate(1.5, Image.Resampling.BICUBIC, fillcolor="white")
    printed = [table(), skewed, page.image, page.image.rotate(90, expand=True)]
    assert [is_mostly_print(image) for image in printed] == [True] * 4
    others = [chart(), plot(), photograph(), logo(), Image.new("L", (500, 500))]
    assert [is_mostly_print(image) for image in others] == [False] * 5


@pytest.mark.parametrize("images", [True, False])
@pytest.mark.parametrize("suffix", ["pdf", "docx"])
def test_a_pasted_table_is_a_table_in_its_place(tmp_path, suffix, images):
    path = tmp_path / f"report.{suffix}"
    pdf_file(path, table()) if suffix == "pdf" else word_file(path, BEFORE, table(), AFTER)
    document = doclane.convert(path, images=images)
    assert kinds(document) == ["paragraph", "image", "table", "paragraph"]
    assert document.elements[2].metadata["rows"] == ROWS
    assert (len(document.assets), codes(document)) == (images, [])
    place = pytest.approx((78, 148, 438, 254), abs=3) if suffix == "pdf" else None
    assert document.elements[2].bbox == place


def test_print_on_a_slide_has_the_pictures_page_and_box(tmp_path):
    deck = pptx.Presentation()
    for picture in (chart(), table()):
        deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture(png(picture), 0, 0)
    deck.save(tmp_path / "deck.pptx")
    *_, picture, read = doclane.convert(tmp_path / "deck.pptx").elements
    assert (read.metadata["rows"], read.page, read.bbox) == (ROWS, 2, picture.bbox)


def test_a_pictures_heading_does_not_take_in_the_text_after_it(tmp_path):
    sheet = Sheet(900, 330)
    sheet.write(60, 30, "Opening hours", size=40, bold=True)
    sheet.write(60, 130, *NOTICE * 2)
    alone = doclane.convert(word_file(tmp_path / "alone.docx", sheet.image))
    assert kinds(alone)[1] in ("title", "heading")
    within = doclane.convert(word_file(tmp_path / "within.docx", BEFORE, sheet.image, AFTER))
    assert within.elements[2].text == "Opening hours"
    assert within.elements[-1].parent is None


def test_text_that_the_page_has_over_the_picture_is_not_doubled(tmp_path):
    sheet = Sheet(930, 300)
    sheet.write(30, 20, *[NOTICE_TEXT] * 4)
    path = pdf_file(tmp_path / "form.pdf", sheet.image, over=(90, 595, "Signed in Bergen"))
    markdown = doclane.convert(path).to_markdown()
    assert (markdown.count("Signed in Bergen"), markdown.count("harbour office")) == (1, 4)


def test_with_ocr_never_a_picture_of_print_is_warned_of_on_the_chosen_pages(tmp_path):
    path = pdf_file(tmp_path / "report.pdf", table(), chart(), table())
    document = doclane.convert(path, ocr="never", pages="2-3")
    assert [(warning.code, warning.page) for warning in document.warnings] == [("no_text", 3)]
    path = word_file(tmp_path / "report.docx", table(), chart())
    assert codes(doclane.convert(path, ocr="never", images=False)) == ["no_text"]


def test_other_pictures_load_no_ocr_and_are_not_called_slow(tmp_path):
    pictures = chart(), photograph(), logo()
    paths = pdf_file(tmp_path / "a.pdf", *pictures), word_file(tmp_path / "a.docx", *pictures)
    program = (
        "import sys, doclane, doclane.progress as progress\n"
        "progress.NoProgress.expect_slow = None\n"
        "for path in sys.argv[1:]: doclane.convert(path)\n"
        "print([name for name in ('cv2', 'rapidocr') if name in sys.modules])"
    )
    done = subprocess.run([sys.executable, "-c", program, *paths], capture_output=True, text=True)
    assert done.stdout == "[]\n"


def test_a_picture_that_is_placed_small_is_not_decoded(tmp_path, monkeypatch):
    monkeypatch.setattr("doclane.converters.common.picture_print._is_print", None)
    file, deck = docx.Document(), pptx.Presentation()
    file.add_picture(png(table()), width=docx.shared.Pt(100))
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shapes.add_picture(png(table()), 0, 0, width=docx.shared.Pt(100))
    for name, saved in (("a.docx", file), ("a.pptx", deck)):
        saved.save(tmp_path / name)
        assert kinds(doclane.convert(tmp_path / name)) == ["image"]


def test_the_labels_of_figures_side_by_side_in_a_picture_are_kept(tmp_path, monkeypatch):
    boxes = {"Agents that talk": Box(10, 10, 200, 150), "Joint chat": Box(300, 8, 500, 150)}
    figures = [Block("figure", text, box, box) for text, box in boxes.items()]
    result = PageResult(Page(1, 620, 200, "px"), 620, 200, figures)
    monkeypatch.setattr("doclane.scan.inset.read_scan", lambda *_: result)
    document = doclane.convert(word_file(tmp_path / "a.docx", table()))
    assert [element.text for element in document.elements[1:]] == list(boxes)
