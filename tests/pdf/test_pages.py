import io

import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageOps
from reportlab.lib.utils import ImageReader

from doclane.engines.pdfium.rendering import render
from doclane.engines.pdfium.source import PdfSource
from tests.pdf.building import CHINESE, HEIGHT, PROSE, WIDTH, Pdf, convert, texts
from tests.support.documents import codes, of_type


def picture(color="red"):
    return ImageReader(Image.new("RGB", (40, 30), color))


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_box_is_where_a_viewer_shows_the_ink(pdf, tmp_path, rotation):
    pdf.prose(100, 200)
    turned = tmp_path / "turned.pdf"
    with pdfium.PdfDocument(pdf.save()) as source:
        source[0].set_cropbox(50, 100, 550, 750)
        source[0].set_rotation(rotation)
        source.save(turned)
    with pdfium.PdfDocument(turned) as source:
        shown = source[0].render(1).to_pil().convert("L")

    document = convert(turned)

    assert texts(document) == [PROSE]
    assert (document.pages[0].width, document.pages[0].height) == shown.size
    assert document.elements[0].bbox == pytest.approx(ImageOps.invert(shown).getbbox(), abs=3)


def test_a_picture_becomes_an_asset_with_its_box_and_caption(pdf):
    pdf.prose(60, 130)
    pdf.canvas.drawImage(picture(), 100, HEIGHT - 350, 200, 150)
    pdf.text(100, 370, "Figure 1. The north jetty")

    document = pdf.convert()

    (image,) = of_type(document, "image")
    assert image.bbox == (100, 200, 300, 350)
    assert image.metadata["caption"] == of_type(document, "caption")[0].id
    asset = Image.open(io.BytesIO(document.assets[image.metadata["asset"]]))
    assert asset.getpixel((50, 50)) == (255, 0, 0)
    assert not convert(pdf.path, images=False).assets


def test_a_bar_chart_is_a_figure_that_keeps_its_labels(pdf):
    pdf.prose(60, 130)
    for number, year in enumerate(["2021", "2022", "2023"]):
        pdf.canvas.rect(100 + 50 * number, 400, 30, 60 + 30 * number, stroke=0, fill=1)
        pdf.text(104 + 50 * number, 412, year, 8)

    assert texts(pdf.convert(), "image") == ["2021 2022 2023"]


def test_a_scan_with_a_stamp_is_named_in_a_warning_and_a_blank_page_is_not(pdf):
    pdf.canvas.drawImage(picture("gray"), 0, 0, WIDTH, HEIGHT)
    pdf.text(400, 780, "Scanned copy 17")
    pdf.next_page()
    pdf.next_page()

    assert [(w.code, w.page) for w in pdf.convert().warnings] == [("no_text", 1)]


def test_a_cover_on_a_picture_is_no_scan(pdf):
    pdf.canvas.drawImage(picture("gray"), 0, 0, WIDTH, HEIGHT)
    pdf.text(100, 300, "Harbour review", 30)
    pdf.text(100, 360, "Winter season", 14)

    document = pdf.convert()

    assert not document.warnings
    assert [text for text in texts(document) if text] == ["Harbour review", "Winter season"]


@pytest.mark.parametrize(
    "draw",
    [
        lambda pdf: pdf.prose(60, 100, PROSE * 4),
        lambda pdf: pdf.text(60, 100, "Paid: 4,250.00"),
        lambda pdf: pdf.table(100, [["Item", "Sum"], ["Rope", "120"], ["Tar", "35"]]),
        lambda pdf: pdf.lines(60, 100, ["营业执照", "注册资本500万元"], 36, CHINESE),
    ],
)
def test_a_large_stamp_does_not_make_a_cover_of_a_scan(pdf, draw):
    draw(pdf)
    with PdfSource(pdf.save(), "made.pdf", None) as source, source.page(1) as page:
        scan = ImageReader(render(page, 2))
    stamped = Pdf(pdf.path.parent)
    stamped.canvas.drawImage(scan, 0, 0, WIDTH, HEIGHT)
    stamped.lines(100, 500, ["RECEIVED", "3 March"], 24)

    assert [warning.code for warning in stamped.convert().warnings] == ["no_text"]


def test_a_page_of_100_000_paths_is_one_figure(pdf):
    pdf.prose(60, 130)
    points = ((60 + n * 7919 % 48000 / 100, 100 + n * 104729 % 40000 / 100) for n in range(100_000))
    pdf.canvas.addLiteral(
        "\n".join(f"{x:.1f} {y:.1f} m {x + 5:.1f} {y + 4:.1f} l S" for x, y in points)
    )

    document = pdf.convert(images=False)

    assert [element.type for element in document.elements] == ["paragraph", "image"]
    assert not codes(document)


def test_labels_inside_the_frame_of_a_chart_belong_to_it(pdf):
    pdf.prose(60, 130)
    pdf.canvas.rect(60, 400, 400, 200)
    pdf.canvas.drawImage(picture(), 220, 420, 220, 160)
    pdf.text(70, 260, "Sailing boats and dinghies")
    pdf.text(70, 320, "Motor boats")

    (image,) = of_type(pdf.convert(), "image")

    assert image.text == "Sailing boats and dinghies\nMotor boats"
