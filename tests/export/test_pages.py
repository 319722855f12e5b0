"""Pages and boxes of Office files: `paginate`, `preview`, and the paragraphs of a slide."""

import json
from itertools import pairwise

import docx
import openpyxl
import pptx
import pypdfium2 as pdfium
import pytest
from PIL import Image

import doclane
from doclane.errors import DoclaneError

LONG = " ".join(f"word{number}" for number in range(700))


@pytest.fixture
def report(tmp_path):
    Image.new("RGB", (90, 40), "blue").save(tmp_path / "blue.png")
    word = docx.Document()
    word.styles["Normal"].font.name = "Times New Roman"  # its stand-in has the same widths
    word.sections[0].header.paragraphs[0].text = "Annual report"
    word.add_heading("Annual report", 1)
    for text in ("Agreed.", "“中文的一段。”", "Agreed.", LONG, "Agreed."):
        word.add_paragraph(text)
    word.add_picture(str(tmp_path / "blue.png"))
    word.add_paragraph("Agreed.", "List Number")
    word.add_page_break()
    for cell, text in zip(word.add_table(2, 2)._cells, ["Item", "1", "Agreed.", "1"], strict=True):
        cell.text = text
    word.save(path := tmp_path / "report.docx")
    return path


def words_in(pdf, region):
    page, (left, top, right, bottom) = pdf[region["page"] - 1], region["bbox"]
    height = page.get_height()
    inner = left, height - bottom + 3, right, height - top - 3
    return page.get_textpage().get_text_bounded(*inner).split()


def test_each_box_holds_its_own_words(libreoffice, report):
    document = doclane.convert(report, paginate=True)
    pdf = pdfium.PdfDocument(document.assets["document.pdf"])
    assert len(document.pages) == len(pdf) == 3
    for element in document.elements:
        regions = element.metadata.get("regions", [{"page": element.page, "bbox": element.bbox}])
        held = [word for region in regions for word in words_in(pdf, region)]
        assert "".join(held) == element.metadata.get("label", "") + "".join(element.text.split())
    body = [(e.page, e.bbox.top) for e in document.elements if e.type != "page_header"]
    assert all(one < other for one, other in pairwise(body))
    second = next(e for e in document.elements if e.text == LONG).metadata["regions"][1]
    assert LONG[second["start"] :].split() == words_in(pdf, second)


def test_chunks_cite_the_pages_that_preview_draws(libreoffice, report, operate):
    output, _ = operate("chunk", report, paginate=True)
    chunks = map(json.loads, (output / "chunks.jsonl").read_text().splitlines())
    assert {region["page"] for chunk in chunks for region in chunk["regions"]} == {1, 2, 3}
    exported = operate("export", report, to="pdf")[0] / "export.pdf"
    assert (output / "document.pdf").read_bytes() == exported.read_bytes()
    output, warnings = operate("preview", report, pages="2-")
    assert (sorted(p.name for p in output.glob("pages/*")), warnings) == (["2.jpg", "3.jpg"], [])
    chosen = doclane.convert(report, paginate=True, pages="3")
    assert [element.type for element in chosen.elements] == ["table"]


def test_without_libreoffice_it_is_refused(report, operate, monkeypatch):
    monkeypatch.setenv("DOCLANE_LIBREOFFICE", "off")
    for name, options in (("convert", {"paginate": True}), ("export", {"to": "pdf"})):
        with pytest.raises(DoclaneError, match="engine_unavailable"):
            operate(name, report, **options)


def test_each_sheet_is_one_picture_and_a_hidden_one_stays_hidden(libreoffice, tmp_path, operate):
    book = openpyxl.Workbook()
    book.active["A1"] = "first"
    book.create_sheet("Secret").sheet_state = "hidden"
    book["Secret"]["A1"] = "secret"
    book.create_sheet("Empty")
    long = book.create_sheet("Long")
    for number in range(300):
        long.append([number])
    book.save(path := tmp_path / "a.xlsx")
    output, warnings = operate("preview", path)
    assert (
        {"1.jpg", "4.jpg"}
        <= {p.name for p in output.glob("pages/*")}
        <= {"1.jpg", "3.jpg", "4.jpg"}
    )
    assert json.loads((output / "pages.json").read_text())["pages"][3]["name"] == "Long"
    assert warnings == ["partly_drawn"]


def test_the_paragraphs_of_a_slide_have_their_own_boxes(libreoffice, tmp_path, operate):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Plan"
    slide.placeholders[1].text = "First\n" + "a long second point " * 4 + "\n\nLast"
    for paragraph in slide.placeholders[1].text_frame.paragraphs:
        for run in paragraph.runs:
            run.font.name = "Arial"
    deck.slides.add_slide(deck.slide_layouts[0]).element.set("show", "0")
    deck.save(path := tmp_path / "a.pptx")
    pdf = pdfium.PdfDocument(operate("export", path, to="pdf")[0] / "export.pdf")
    elements = doclane.convert(path).elements
    assert len(elements) == 4
    for element in elements:
        held = words_in(pdf, {"page": 1, "bbox": element.bbox})
        assert [word for word in held if word.isalpha()] == element.text.split()
    assert len(pdf) == 1
    assert len(list(operate("preview", path)[0].glob("pages/*"))) == 2
