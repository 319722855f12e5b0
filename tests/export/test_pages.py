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
from doclane.engines.libreoffice.flattening import copy_flattened
from doclane.engines.libreoffice.sealing import copy_sealed
from doclane.errors import DoclaneError
from tests.docx import packages
from tests.pptx.decks import SLIDE, node
from tests.scan.test_print_in_pictures import png, table
from tests.support.files import unzipped, zipped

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


def test_a_pictures_warning_has_its_page(libreoffice, tmp_path):
    word = docx.Document()
    word.add_paragraph("The stores that were counted in the spring.")
    word.add_page_break()
    word.add_picture(png(table()))
    word.save(path := tmp_path / "stores.docx")
    document = doclane.convert(path, paginate=True, ocr="never")
    assert [(warning.code, warning.page) for warning in document.warnings] == [("no_text", 2)]
    *_, picture, read = doclane.convert(path, paginate=True).elements
    assert (read.type, read.page, read.bbox) == ("table", 2, picture.bbox)


def test_a_box_never_leaves_out_a_formula(libreoffice, tmp_path):
    formula = "<m:oMath><m:r><m:t>x=y</m:t></m:r></m:oMath>"
    body = packages.paragraph(formula + packages.run(" is the first rule"))
    parts = packages.docx_parts(body + packages.paragraph("It needs no proof."))
    (path := tmp_path / "a.docx").write_bytes(zipped(parts))
    assert [e.page for e in doclane.convert(path, paginate=True).elements] == [None, 1]


def test_many_costly_looks_are_drawn_flat(libreoffice, tmp_path, operate):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shape = shapes.add_shape(1, 0, 0, deck.slide_width, deck.slide_height)
    stops = (
        '<a:gs pos="0"><a:srgbClr val="0000FF"/></a:gs>'
        '<a:gs pos="100000"><a:srgbClr val="FF0000"><a:alpha val="0"/></a:srgbClr></a:gs>'
    )
    shape.element.spPr.append(node(f"<a:gradFill><a:gsLst>{stops}</a:gsLst></a:gradFill>"))
    shape.element.spPr.append(node('<a:effectLst><a:softEdge rad="99999"/></a:effectLst>'))
    deck.save(path := tmp_path / "a.pptx")
    assert not copy_flattened(path, tmp_path / "flat.pptx")
    for _ in range(3):
        small = shapes.add_shape(1, 0, 0, 9999, 9999)
        small.element.spPr.append(node('<a:effectLst><a:softEdge rad="99"/></a:effectLst>'))
    deck.save(path)
    assert copy_flattened(path, tmp_path / "flat.pptx")
    assert b"softEdge" not in unzipped(tmp_path / "flat.pptx")[SLIDE]
    output, warnings = operate("preview", path)
    left, right = (Image.open(output / "pages/1.jpg").getpixel((x, 600)) for x in (200, 1600))
    assert (left, left[2] - left[0]) == (right, pytest.approx(127, abs=9))
    assert warnings == ["looks_simplified"]


def test_a_footers_box_that_fits_its_text_is_given_a_size(tmp_path):
    box = '<v:shape style="height:144pt"><v:textbox style="mso-fit-shape-to-text:t;"/></v:shape>'
    parts = packages.docx_parts(box, files={"footer1.xml": packages.xml("w:ftr", box)})
    (path := tmp_path / "a.docx").write_bytes(zipped(parts))
    copy_sealed(path, tmp_path / "copy.docx")
    copied = unzipped(tmp_path / "copy.docx")
    assert b'"height:24pt"><v:textbox style=""/>' in copied["word/footer1.xml"]
    assert box.encode() in copied["word/document.xml"]
