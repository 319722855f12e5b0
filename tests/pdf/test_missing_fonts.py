"""Fonts that a file names and does not embed."""

import subprocess
import sys

import pytest
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont

from doclane.engines.pdfium.rendering import render
from doclane.engines.pdfium.source import PdfSource
from tests.pdf.building import convert, texts
from tests.pdf.test_files import handwritten

LINES = {
    "STSong-Light": "码头将于三月关闭检修",
    "HeiseiMin-W3": "桟橋は三月に閉鎖されます",
    "HYSMyeongJo-Medium": "부두는삼월에폐쇄됩니다",
}
# PDFium is told that the machine's fonts are in an empty folder.
WITHOUT_FONTS = """
import ctypes, sys
import pypdfium2.raw as raw, pypdfium2, doclane
raw.FPDF_DestroyLibrary()
folders = (ctypes.c_char_p * 2)(sys.argv[2].encode())
config = raw.FPDF_LIBRARY_CONFIG(version=2)
config.m_pUserFontPaths = ctypes.cast(folders, type(config.m_pUserFontPaths))
raw.FPDF_InitLibraryWithConfig(config)
sys.stdout.buffer.write(doclane.convert(sys.argv[1], ocr="never").to_json())
"""


@pytest.fixture
def set_letter_by_letter(pdf):
    for row, (font, line) in enumerate(LINES.items()):
        pdfmetrics.registerFont(UnicodeCIDFont(font))
        for column, character in enumerate(line):
            pdf.text(60 + 10 * column, 200 + 60 * row, character, font=font)
    return pdf


def test_the_result_is_the_same_on_a_machine_with_no_fonts(set_letter_by_letter, tmp_path):
    document = set_letter_by_letter.convert()
    (tmp_path / "none").mkdir()
    command = [sys.executable, "-c", WITHOUT_FONTS, set_letter_by_letter.path, tmp_path / "none"]

    assert texts(document) == list(LINES.values())
    assert subprocess.run(command, capture_output=True, check=True).stdout == document.to_json()


def test_a_picture_of_the_page_shows_the_characters(set_letter_by_letter):
    with PdfSource(set_letter_by_letter.save(), "made.pdf", None) as pdf, pdf.page(1) as page:
        picture = render(page, 2).convert("L")

    cells = [picture.crop((x, 380, x + 20, 404)) for x in range(120, 320, 20)]
    assert len({cell.tobytes() for cell in cells}) == 10


def test_boxes_do_not_depend_on_what_was_drawn_before(tmp_path):
    def written(name, width):
        font = b"/Subtype/Type1/BaseFont/Quay/FirstChar 102/LastChar 102/Widths[%d]" % width
        font += b"/FontDescriptor<</Flags 34/StemV 80>>"
        return handwritten(tmp_path / name, b"BT/F 90 Tf 60 600 Td(fff)Tj ET", font)

    plain, results = written("a.pdf", 200), []
    for width in (220, 420):
        with PdfSource(written("b.pdf", width), "b.pdf", None) as source, source.page(1) as page:
            render(page, 0.5)
        results.append(convert(plain).elements[0].bbox)

    assert results[0] == results[1]
