import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

import doclane
from doclane.converters.convert import convert_file
from doclane.converters.options import ConvertOptions
from doclane.errors import DoclaneError
from doclane.progress import NoProgress
from doclane.scan.opening import open_image
from doclane.scan.pixels import decode
from tests.scan.pages import NOTICE_TEXT, ink_box, notice
from tests.support.documents import codes, texts

SECOND = ["Dogs must be kept on a lead."]


def decoded(path):
    with open_image(path, path.name) as image:
        pixels = decode(image)
    return pixels if pixels.ndim == 2 else pixels.mean(axis=2)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "bmp", "tif", "gif"])
def test_each_format_gives_text_with_its_box_and_confidence(convert, suffix):
    document = convert(notice(), name=f"scan.{suffix}")
    (element,) = document.elements
    assert (element.type, element.text, element.page) == ("paragraph", NOTICE_TEXT, 1)
    assert element.bbox == pytest.approx(ink_box(notice()), abs=8)
    assert element.metadata["confidence"] > 0.9
    assert element.metadata["engine"] == "PP-OCRv6_small"
    assert [(p.width, p.height, p.unit) for p in document.pages] == [(900, 260, "px")]
    assert not document.warnings


def transparent(image):
    black = Image.new("RGBA", image.size, "black")
    black.putalpha(ImageOps.invert(image.convert("L")))
    return black


def sixteen_bits(image):
    return Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 257)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("a.png", transparent),
        ("a.png", sixteen_bits),
        ("a.tif", sixteen_bits),
        ("a.png", lambda image: image.convert("P")),
        ("a.jpg", lambda image: image.convert("CMYK")),
        ("a.tif", lambda image: image.convert("CMYK")),
    ],
)
def test_any_colour_mode_decodes_to_the_same_picture(tmp_path, name, change):
    change(notice()).save(tmp_path / name)
    assert np.abs(decoded(tmp_path / name) - np.asarray(notice().convert("L"), float)).mean() < 2


@pytest.mark.parametrize("name", ["a.jpg", "a.tif", "a.png", "a.webp"])
def test_an_exif_turn_is_applied_once(tmp_path, name):
    exif = Image.Exif()
    exif[274] = 6
    notice().rotate(90, expand=True).save(tmp_path / name, exif=exif)
    assert np.abs(decoded(tmp_path / name) - np.asarray(notice().convert("L"), float)).mean() < 2


@pytest.mark.parametrize("name", ["scan.png", "scan.pdf"])
def test_a_scan_is_called_slow_before_ocr_is_loaded(tmp_path, name):
    notice().save(tmp_path / name)
    program = (
        "import sys, doclane, doclane.progress as progress\n"
        "def stop(self): print('doclane.scan.page' in sys.modules); sys.exit()\n"
        "progress.NoProgress.expect_slow = stop\n"
        "doclane.convert(sys.argv[1])"
    )
    command = [sys.executable, "-c", program, tmp_path / name]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "False\n"


def test_a_tiff_is_read_page_by_page_and_a_blank_page_is_empty(tmp_path):
    class Watcher(NoProgress):
        def __init__(self):
            self.seen = []

        def expect_slow(self):
            self.seen.append("slow")

        def report(self, stage, done, total):
            self.seen.append((stage, done, total))

    first, *rest = notice(), Image.new("1", (500, 700), 1), notice(SECOND).convert("L")
    first.save(tmp_path / "fax.tif", save_all=True, append_images=rest)
    watcher = Watcher()
    document = convert_file(tmp_path / "fax.tif", ConvertOptions(), progress=watcher)
    assert [(e.page, e.text) for e in document.elements] == [(1, NOTICE_TEXT), (3, SECOND[0])]
    assert [page.width for page in document.pages] == [900, 500, 900]
    assert list(dict.fromkeys(watcher.seen)) == ["slow", *(("pages", n, 3) for n in range(4))]
    assert not document.warnings


def test_a_fax_with_half_as_many_rows_is_read_and_keeps_its_own_pixels(convert):
    squat = notice().resize((900, 130)).convert("L").point(lambda v: 255 * (v > 160)).convert("1")
    document = convert(squat, name="fax.tif", save={"dpi": (204, 98), "compression": "group4"})
    assert "harbour office" in texts(document)[0]
    assert document.elements[0].bbox == pytest.approx(ink_box(squat), abs=8)


def test_a_sheet_of_grainy_paper_is_empty(convert):
    grain = np.random.default_rng(0).normal(235, 8, (300, 900)).clip(0, 255).astype(np.uint8)
    document = convert(Image.fromarray(grain))
    assert (document.elements, document.warnings) == ([], [])


@pytest.mark.parametrize("size", [(1, 1), (2, 900), (900, 3)])
def test_a_sliver_of_an_image_is_no_error(convert, size):
    noise = np.random.default_rng(0).integers(0, 255, size, np.uint8)
    assert len(convert(Image.fromarray(noise)).pages) == 1


@pytest.mark.parametrize("side", [12_500, 60_000])
def test_too_many_pixels_are_refused_from_the_header_alone(tmp_path, side):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    (tmp_path / "big.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT"))
    with pytest.raises(DoclaneError, match=r"too_large.*150,000,000 pixels"):
        doclane.convert(tmp_path / "big.png")


def test_an_image_that_is_cut_short_is_corrupt(tmp_path):
    path = tmp_path / "cut.jpg"
    notice().save(path)
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(DoclaneError, match="corrupt_file"):
        doclane.convert(path)


def test_a_tiff_that_is_cut_short_keeps_its_whole_pages(tmp_path):
    path = tmp_path / "cut.tif"
    notice().save(path, save_all=True, append_images=[notice(SECOND)])
    path.write_bytes(path.read_bytes()[:-200_000])
    document = doclane.convert(path, ocr="never")
    assert [element.page for element in document.elements] == [1]
    assert ("damaged_page", 2) in [(warning.code, warning.page) for warning in document.warnings]


def test_without_ocr_an_image_stays_a_picture(convert):
    document = convert(notice(), notice(SECOND), name="moving.gif", ocr="never")
    (picture,) = document.elements
    assert picture.metadata["asset"] in document.assets
    assert codes(document) == ["frames_skipped", "no_text"]


def test_control_points_give_each_element_its_footprint(convert):
    corners = [(0, 0), (900, 0), (0, 260)]
    points = [{"pixel": [x, y], "ground": [1000 + x, 500 - y]} for x, y in corners]
    (element,) = convert(notice(), control_points=points).elements
    assert min(x for x, _ in element.metadata["footprint"]) == pytest.approx(1090, abs=8)


@pytest.fixture
def mixed_pdf(tmp_path):
    canvas = Canvas(str(tmp_path / "mixed.pdf"), (450, 130))
    canvas.drawString(45, 70, "This page was born digital.")
    canvas.showPage()
    canvas.drawImage(ImageReader(notice()), 0, 0, 450, 130)
    canvas.save()
    return tmp_path / "mixed.pdf"


def test_a_mixed_pdf_goes_to_ocr_page_by_page(mixed_pdf):
    document = doclane.convert(mixed_pdf)
    assert texts(document) == ["This page was born digital.", NOTICE_TEXT]
    assert ["confidence" in element.metadata for element in document.elements] == [False, True]
    in_points = [edge / 2 for edge in ink_box(notice())]
    assert document.elements[1].bbox == pytest.approx(in_points, abs=4)
    assert not document.warnings


def test_always_and_never_override_the_choice(mixed_pdf):
    (element,) = doclane.convert(mixed_pdf, ocr="always", pages="1").elements
    assert (element.text, "confidence" in element.metadata) == ("This page was born digital.", True)
    never = doclane.convert(mixed_pdf, ocr="never")
    assert (NOTICE_TEXT in texts(never), codes(never)) == (False, ["no_text"])
