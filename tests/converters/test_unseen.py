"""Text that nobody sees is hidden and warned of. Text that may be in sight stays."""

import zipfile

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_SHAPE
from pptx.util import Pt

import doclane
from tests.converters.support import convert
from tests.converters.test_as_meant import read_as
from tests.converters.test_xlsb_heic_avif import record, xlsb
from tests.docx.packages import cell, docx_parts, drawing, paragraph, row, run, style, table
from tests.pptx.decks import node, text_box
from tests.support.documents import codes
from tests.support.files import zipped
from tests.xlsx.builders import write_xlsx

WHITE, NAVY = '<w:color w:val="FFFFFF"/>', '<w:shd w:val="clear" w:fill="000080"/>'
BLACK, BLACK_FILL = '<w:color w:val="000000"/>', '<w:shd w:val="clear" w:fill="000000"/>'
NO_FILL = '<w:shd w:val="clear" w:fill="auto"/>'
FRAME = '<w:framePr w:w="3000" w:hAnchor="page" w:vAnchor="page" w:x="2000" w:y="9000"/>'
IN_WHITE = run("Pay twice", WHITE)
SHAPE = "<wps:wsp><wps:spPr>{}</wps:spPr>{}</wps:wsp>"
STYLES = (
    style("Ghost", "Ghost", runs=WHITE)
    + style("Band", "Band", NAVY, runs=WHITE)
    + style("Night", "Night", BLACK_FILL)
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
        floating("<a:solidFill/>") + paragraph("Skill") * 120 + paragraph(IN_WHITE),
        floating('<a:noFill/><a:ln w="300000"/>') + paragraph(IN_WHITE),
        paragraph(IN_WHITE, FRAME),
        table("<w:tblPr><w:tblpPr/></w:tblPr>", row(cell(paragraph(IN_WHITE)), "b")),
        paragraph(run("Pay twice", BLACK), NO_FILL, style="Night"),
        paragraph(
            run("Pay twice", '<w:color w:val="000000" w:themeColor="background1"/>'), BLACK_FILL
        ),
        paragraph(IN_WHITE, '<w:shd w:val="clear" w:fill="FFFFFF" w:themeFill="accent1"/>'),
    ],
)
def test_white_words_that_may_have_a_ground_stay(tmp_path, body):
    document = word(tmp_path, body)
    assert "Pay twice" in document.to_markdown()
    assert unseen(document) == []


@pytest.mark.parametrize(
    "styles",
    [
        f"<w:docDefaults><w:pPrDefault><w:pPr>{NAVY}</w:pPr></w:pPrDefault></w:docDefaults>",
        f'<w:style w:type="table" w:default="1" w:styleId="T"><w:tcPr>{NAVY}</w:tcPr></w:style>',
    ],
)
def test_white_words_on_default_shading_stay(tmp_path, styles):
    parts = docx_parts(table(row(cell(paragraph(IN_WHITE)), "b")), styles=styles)
    assert unseen(convert(tmp_path, "a.docx", zipped(parts))) == []


def test_a_white_note_may_stand_on_a_shape_of_the_body(tmp_path):
    body = floating("<a:solidFill/>") + paragraph('<w:r><w:footnoteReference w:id="2"/></w:r>')
    parts = docx_parts(body, footnotes=f'<w:footnote w:id="2">{paragraph(IN_WHITE)}</w:footnote>')
    assert "Pay twice" in convert(tmp_path, "a.docx", zipped(parts)).to_markdown()


def saved_word(path, *blocks, background=None):
    file = docx.Document()
    for block in blocks:
        file.element.body[-1].addprevious(parse_xml(f"<w:x {nsdecls('w')}>{block}</w:x>")[0])
    if background:
        file.element.insert(0, parse_xml(f'<w:background {nsdecls("w")} w:color="{background}"/>'))
        file.settings.element.insert(0, parse_xml(f"<w:displayBackgroundShape {nsdecls('w')}/>"))
    file.save(path)
    return path


@pytest.mark.parametrize("format", ["doc", "odt", "rtf"])
def test_white_words_in_other_formats(tmp_path, format):
    grid = '<w:tblGrid><w:gridCol w:w="3000"/><w:gridCol w:w="3000"/></w:tblGrid>'
    styled = '<w:tblPr><w:tblStyle w:val="DarkList"/><w:tblLook w:val="0420"/></w:tblPr>'
    path = saved_word(
        tmp_path / "a.docx",
        paragraph(run("Notice ") + run("Pay ", WHITE) + run("twice", WHITE + "<w:b/>")),
        paragraph(run("Banner", WHITE), NAVY),
        paragraph(run("Shaded", WHITE + NAVY)),
        paragraph(run("Marked", WHITE + '<w:highlight w:val="darkBlue"/>')),
        paragraph(run("Outlined", "<w:outline/>" + WHITE)),
        table(grid, row(cell(paragraph(run("Cell", WHITE)), NAVY), "b")),
        paragraph(run("Speck", '<w:sz w:val="2"/>')),
        table(styled, grid, row(cell(paragraph(run("Styled", WHITE))), "b")),
        paragraph(run("Blot", BLACK + '<w:highlight w:val="black"/>')),
    )
    document = read_as(path, format)
    assert unseen(document) == ["Pay twice", "Speck", "Blot"]
    for shown in ("Notice", "Banner", "Shaded", "Marked", "Outlined", "Cell", "Styled"):
        assert shown in document.to_markdown()


@pytest.mark.parametrize("format", ["docx", "doc", "odt", "rtf"])
@pytest.mark.parametrize(("properties", "page"), [("", "000080"), (FRAME, None)])
def test_white_words_on_a_coloured_page_or_in_a_frame_stay(tmp_path, format, properties, page):
    blocks = paragraph(IN_WHITE, properties), paragraph("End")
    path = saved_word(tmp_path / "a.docx", *blocks, background=page)
    assert "Pay twice" in read_as(path, format).to_markdown()


@pytest.mark.parametrize(
    "body",
    [
        r"\trowd\clcbpat2\cellx900\pard\cf1 Pay twice\cell\row",
        r"{\stylesheet{\s1\cbpat2 Band;}}\pard\s1\cf1 Pay twice\par",
        r"\pard\shading10000\cf1 Pay twice\par",
        r"\cf1\plain Pay twice\par",
        r"\cf9 Pay twice\par",
    ],
)
def test_white_words_that_programs_write_in_rtf_stay(tmp_path, body):
    colours = r"{\colortbl;\red255\green255\blue255;\red0\green0\blue128;}"
    document = convert(tmp_path, "a.rtf", rf"{{\rtf1{colours}{body}}}".encode())
    assert "Pay twice" in document.to_markdown()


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


def test_words_on_slides_that_show_in_the_colour_of_their_box(tmp_path):
    deck = pptx.Presentation()
    navy, white = RGBColor(0, 0, 128), RGBColor(255, 255, 255)

    def new():
        return deck.slides.add_slide(deck.slide_layouts[6]).shapes

    def write(shape, text, colour):
        shape.text_frame.text = text
        shape.text_frame.paragraphs[0].runs[0].font.color.rgb = colour
        return shape

    def filled(shapes, kind, *place):
        shape = shapes.add_shape(kind, *map(Pt, place))
        shape.fill.solid()
        shape.fill.fore_color.rgb = navy
        return shape

    write(filled(new(), MSO_SHAPE.RECTANGLE, 50, 50, 200, 60), "Pay twice", navy)
    write(filled(new(), MSO_SHAPE.DONUT, 50, 50, 200, 200), "In a ring", navy)
    dot = write(filled(new(), MSO_SHAPE.OVAL, 200, 50, 8, 8), "Round a dot", navy)
    dot.text_frame.word_wrap = False
    filled(shapes := new(), MSO_SHAPE.RECTANGLE, 0, 110, 700, 300)
    box = write(text_box(shapes, "", 50, 90, 100, 10), "Runs out of its box on to a band", white)
    box.text_frame.word_wrap = True
    (shapes := new()).add_connector(1, 0, Pt(245), Pt(600), Pt(245)).line.width = Pt(90)
    write(text_box(shapes, ""), "On a line", white)
    write(text_box(shapes := new(), ""), "An answer", white)
    change = "<p:timing><p:animClr><p:attrName>style.color</p:attrName></p:animClr></p:timing>"
    shapes.parent.element.append(node(change))
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    shadow = '<a:effectLst><a:outerShdw dist="40000"/></a:effectLst>'
    deck.slide_master.element.find(".//{*}titleStyle//{*}defRPr").insert(1, node(shadow))
    write(slide.shapes.title, "With a shadow", white)
    deck.save(tmp_path / "a.pptx")
    assert unseen(doclane.convert(tmp_path / "a.pptx")) == ["Pay twice"]


def test_fonts_among_alternatives_keep_their_numbers(tmp_path):
    def fill(book, sheet):
        sheet.write(0, 0, "Rope", book.add_format({"italic": True}))
        sheet.write(0, 1, "Pay twice", book.add_format({"color": "white"}))

    with zipfile.ZipFile(write_xlsx(tmp_path / "a.xlsx", fill)) as file:
        parts = {name: file.read(name).decode() for name in file.namelist()}
    space = "http://schemas.openxmlformats.org/markup-compatibility/2006"
    start = f'<mc:AlternateContent xmlns:mc="{space}"><mc:Fallback><font>'
    styles = parts["xl/styles.xml"].replace("<font>", start, 1)
    parts["xl/styles.xml"] = styles.replace(
        "</font>", "</font></mc:Fallback></mc:AlternateContent>", 1
    )
    assert unseen(convert(tmp_path, "b.xlsx", zipped(parts))) == ["Pay twice"]


def test_white_cells_of_a_binary_workbook(tmp_path):
    white, navy = b"\7\0\0\0\xff\xff\xff\xff", b"\5\0\0\0\0\0\x80\xff"
    styles = [
        record(43, "2xHH6x8sx", 0, 400, white, text=["Arial"]),
        *(record(45, "I8s", pattern, navy) for pattern in (0, 1)),
        *(record(47, "2xHHH8x", 0, 2, fill) for fill in (0, 1)),
    ]
    cells = [record(6, "II", 6, 4, text=["Pay twice"]), record(6, "II", 7, 5, text=["On navy"])]
    assert unseen(convert(tmp_path, "a.xlsb", xlsb(*cells, more_styles=styles))) == ["Pay twice"]
    assert unseen(convert(tmp_path, "b.xlsb", xlsb(*cells, record(461), more_styles=styles))) == []
    spilling = xlsb(cells[0], record(1, "II", 7, 5), more_styles=styles)
    assert unseen(convert(tmp_path, "c.xlsb", spilling)) == []


@pytest.mark.parametrize("format", ["xlsx", "xls", "ods"])
def test_white_cells(tmp_path, format):
    def fill(book, sheet):
        white = book.add_format({"font_color": "white"})
        sheet.write_row(
            0, 0, ["Item", "Sum"], book.add_format({"color": "white", "bg_color": "navy"})
        )
        sheet.write_row(1, 0, ["Rope", 12])
        sheet.write_row(1, 2, ["Pay twice", 24], white)
        sheet.write(2, 1, -5, book.add_format({"color": "white", "num_format": "0;[Red]-0"}))
        sheet.write_rich_string(3, 0, "In ", book.add_format({"color": "red"}), "red", white)
        barred = book.add_worksheet("Barred")
        barred.write(0, 0, 55, white)
        barred.conditional_format("A1:A9", {"type": "data_bar", "data_bar_2010": True})
        ruled = book.add_worksheet("Ruled")
        ruled.write(0, 0, 77, white)
        rule = {"type": "no_blanks", "format": book.add_format({"bg_color": "red"})}
        ruled.conditional_format("A1:A9", rule)

    path = write_xlsx(tmp_path / "a.xlsx", fill)
    document = doclane.convert(path) if format == "xlsx" else read_as(path, format)
    assert unseen(document) == ["Pay twice\t24"]
    hidden = next(e for e in document.elements if e.metadata.get("hidden"))
    assert (hidden.page, hidden.metadata["cell_range"]) == (1, "C2:D2")


@pytest.mark.parametrize("format", ["xlsx", "xls", "ods"])
def test_text_that_runs_on_over_another_colour_stays(tmp_path, format):
    def fill(book, sheet):
        white, navy = book.add_format({"color": "white"}), book.add_format({"bg_color": "navy"})
        for y, value in enumerate(["Over a dark cell", "Stopped by a value", 12345, "Ok"]):
            sheet.write(y, 0, value, white)
            sheet.write(y, 1, "x" if y == 1 else None, navy)
        sheet.write(4, 0, "Over a dark row", white)
        sheet.set_row(4, None, navy)
        sheet.write(5, 7, "Over a dark column, two further on", white)
        sheet.set_column(9, 9, None, navy)
        sheet.write(
            6, 0, "Out of a dark cell", book.add_format({"color": "navy", "bg_color": "navy"})
        )
        sheet.write(7, 3, "Out to the left", book.add_format({"color": "white", "align": "right"}))
        sheet.write(7, 2, None, navy)
        sheet.write(8, 0, "Over white cells", white)
        (ruled := book.add_worksheet()).write(0, 0, "Over a cell that a rule darkens", white)
        ruled.conditional_format("B1", {"type": "blanks", "format": navy})

    path = write_xlsx(tmp_path / "a.xlsx", fill)
    assert unseen(read_as(path, format)) == [
        "Stopped by a value",
        "12345",
        "Ok",
        "Over white cells",
    ]


def test_white_text_stays_where_the_cells_beside_it_cannot_be_parsed(tmp_path):
    def fill(book, sheet):
        sheet.write(0, 0, "Runs on to the right", book.add_format({"color": "white"}))

    with zipfile.ZipFile(write_xlsx(tmp_path / "a.xlsx", fill)) as file:
        parts = {name: file.read(name).decode() for name in file.namelist()}
    name = "xl/worksheets/sheet1.xml"
    parts[name] = parts[name].replace("</row>", '<c r="Z1" t="str"><v>R & D</v></c></row>')
    assert "Runs on to the right" in convert(tmp_path, "b.xlsx", zipped(parts)).to_markdown()
