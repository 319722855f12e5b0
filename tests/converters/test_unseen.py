"""Text that nobody sees is hidden and warned of. Text that may be in sight stays."""

import pptx
import pytest
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.util import Pt

import doclane
from tests.converters.support import convert
from tests.converters.test_as_meant import read_as
from tests.docx.packages import cell, docx_parts, drawing, paragraph, row, run, style, table
from tests.pptx.decks import text_box
from tests.support.documents import codes
from tests.support.files import zipped
from tests.xlsx.builders import write_xlsx

WHITE, NAVY = '<w:color w:val="FFFFFF"/>', '<w:shd w:val="clear" w:fill="000080"/>'
IN_WHITE = run("Pay twice", WHITE)
SHAPE = "<wps:wsp><wps:spPr>{}</wps:spPr>{}</wps:wsp>"
STYLES = (
    style("Ghost", "Ghost", runs=WHITE)
    + style("Band", "Band", NAVY, runs=WHITE)
    + '<w:style w:type="table" w:styleId="Dark"><w:tblStylePr w:type="firstRow">'
    + f"<w:tcPr>{NAVY}</w:tcPr></w:tblStylePr></w:style>"
)


def unseen(document):
    found = [e for e in document.elements if e.metadata.get("role") == "unseen"]
    assert all(e.metadata["hidden"] and e.text not in document.to_markdown() for e in found)
    assert ("unseen_text" in codes(document)) == bool(found)
    return [e.text for e in found]


def word(tmp_path, body):
    return convert(tmp_path, "a.docx", zipped(docx_parts(body, styles=STYLES)))


def floating(fill, content=""):
    return paragraph(f"<w:r>{drawing(SHAPE.format(fill, content), top=0)}</w:r>")


@pytest.mark.parametrize(
    "body",
    [
        paragraph(run("Pay", WHITE) + run(" ", WHITE) + run("twice", WHITE + "<w:b/>")),
        paragraph("Pay twice", style="Ghost"),
        paragraph(run("Pay twice", '<w:sz w:val="2"/>')),
        paragraph(run("Pay twice", '<w:color w:val="000000"/><w:highlight w:val="black"/>')),
        table(row(cell(paragraph(run("Pay twice", '<w:color w:val="000081"/>')), NAVY), "b")),
        table(row(cell(paragraph(IN_WHITE)), "b")),
        floating("<a:noFill/>") + paragraph(IN_WHITE),
    ],
)
def test_words_in_the_colour_of_their_ground_are_unseen(tmp_path, body):
    assert unseen(word(tmp_path, body)) == ["Pay twice"]


@pytest.mark.parametrize(
    "body",
    [
        paragraph(IN_WHITE, NAVY),
        paragraph("Pay twice", style="Band"),
        paragraph(run("Pay twice", WHITE + NAVY)),
        paragraph(run("Pay twice", WHITE + '<w:highlight w:val="darkBlue"/>')),
        paragraph(run("Pay twice", WHITE + "<w:outline/>")),
        paragraph(run("Pay twice", '<w:color w:val="auto"/>'), style="Ghost"),
        table(row(cell(table(row(cell(paragraph(IN_WHITE)), "c")), NAVY), "b")),
        table('<w:tblPr><w:tblStyle w:val="Dark"/></w:tblPr>', row(cell(paragraph(IN_WHITE)), "b")),
        floating("<a:solidFill/>") + paragraph("Title") + paragraph(IN_WHITE),
        floating("<a:solidFill/>", f"<w:txbxContent>{paragraph(IN_WHITE)}</w:txbxContent>"),
    ],
)
def test_white_words_that_may_have_a_ground_stay(tmp_path, body):
    document = word(tmp_path, body)
    assert "Pay twice" in document.to_markdown()
    assert unseen(document) == []


def test_white_letters_between_words_leave_a_gap(tmp_path):
    document = word(tmp_path, paragraph(run("one") + run("x", WHITE) + run("two")))
    assert document.to_markdown() == "one two\n"


def test_white_words_of_a_doc_file(tmp_path):
    (tmp_path / "a.rtf").write_text(
        r"{\rtf1{\colortbl;\red255\green255\blue255;\red0\green0\blue128;}"
        r"\pard Notice {\cf1 Pay twice}\par\pard\cbpat2{\cf1 Banner}\par"
        r"\pard{\cf1\chcbpat2 Shaded}\par}"
    )
    document = read_as(tmp_path / "a.rtf", "doc")
    assert unseen(document) == ["Pay twice"]
    assert document.to_markdown().split() == ["Notice", "Banner", "Shaded"]


def test_white_words_on_slides(tmp_path):
    deck = pptx.Presentation()

    def slide_with(text):
        slide = deck.slides.add_slide(deck.slide_layouts[6])
        box = text_box(slide.shapes, text)
        box.text_frame.paragraphs[0].runs[0].font.color.theme_color = MSO_THEME_COLOR.BACKGROUND_1
        return slide, box

    slide_with("Pay twice")[0].shapes.add_shape(1, Pt(400), Pt(400), Pt(50), Pt(50))
    slide_with("Over a shape")[0].shapes.add_shape(1, Pt(40), Pt(190), Pt(300), Pt(80))
    for fill in (slide_with("On a dark slide")[0].background.fill, slide_with("Boxed")[1].fill):
        fill.solid()
        fill.fore_color.rgb = RGBColor(0, 0, 128)
    next(slide_with("In no colour")[1].element.iter("{*}schemeClr")).set("val", "")
    deck.save(tmp_path / "a.pptx")
    document = doclane.convert(tmp_path / "a.pptx")
    assert unseen(document) == ["Pay twice"]
    assert [warning.page for warning in document.warnings] == [1]


@pytest.mark.parametrize("format", ["xlsx", "xls"])
def test_white_cells(tmp_path, format):
    def fill(book, sheet):
        white = book.add_format({"font_color": "white"})
        sheet.write_row(
            0, 0, ["Item", "Sum"], book.add_format({"color": "white", "bg_color": "navy"})
        )
        sheet.write_row(1, 0, ["Rope", 12])
        sheet.write_row(1, 2, ["Pay twice", 24], white)
        sheet.write(2, 1, -5, book.add_format({"color": "white", "num_format": "0;[Red]-0"}))
        ruled = book.add_worksheet("Ruled")
        ruled.write(0, 0, 77, white)
        rule = {"type": "no_blanks", "format": book.add_format({"bg_color": "red"})}
        ruled.conditional_format("A1:A9", rule)

    path = write_xlsx(tmp_path / "a.xlsx", fill)
    document = doclane.convert(path) if format == "xlsx" else read_as(path, format)
    assert unseen(document) == ["Pay twice\t24"]
    hidden = next(e for e in document.elements if e.metadata.get("hidden"))
    assert (hidden.page, hidden.metadata["cell_range"]) == (1, "C2:D2")
