"""Underlines, ticks, clauses, cards and pasted objects, in each format that has them."""

import io
import re
import struct
import uuid

import docx
import olefile
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.util import Pt

import doclane
from doclane.converters.common.alt_text import description
from doclane.converters.common.ole.controls import stored_control_text
from doclane.converters.common.ole.storage import compound_file
from doclane.engines.libreoffice import find_libreoffice, save_as
from doclane.settings import EngineSettings
from tests.converters.support import convert
from tests.support.documents import codes, of_type, tables, texts
from tests.support.files import png
from tests.support.needs import missing
from tests.xlsx.builders import rewrite, write_xlsx

STOCK = [["Item", "Count"], ["Rope", "4"]]


def read_as(path, format):
    if format != path.suffix[1:]:
        find_libreoffice(EngineSettings.read()) or missing("LibreOffice is not installed")
        path = save_as(path, path.suffix[1:], path.with_suffix(f".{format}"))
    return doclane.convert(path)


@pytest.fixture(scope="module", params=["docx", "doc", "odt", "rtf"])
def text(request, tmp_path_factory):
    file = docx.Document()
    for pieces in (["The ", "narrow", " lane"], ["", "      ", " leaves at ", "\t", "."]):
        paragraph = file.add_paragraph()
        for index, piece in enumerate(pieces):
            paragraph.add_run(piece).underline = bool(index % 2)
    file.add_paragraph("Done ").add_run("ü").font.name = "Wingdings"
    for row in (["(a)", "keep the register;"], ["(b)", "advise on:"]):
        cells = file.add_table(1, 2).rows[0].cells
        cells[0].text, cells[1].text = row
    inner = cells[1].add_table(1, 2).rows[0].cells
    inner[0].text, inner[1].text = "(i)", "fees."
    file.save(path := tmp_path_factory.mktemp("text") / "a.docx")
    return read_as(path, request.param)


def test_underlined_words_and_blanks_stay_visible(text):
    assert text.to_markdown().startswith("The <u>narrow</u> lane\n")
    assert texts(text)[1:3] == ["____ leaves at ____.", "Done ✓"]


def test_clauses_in_tables_are_a_list(text):
    clauses = "- (a) keep the register;\n- (b) advise on:\n  - (i) fees.\n"
    assert text.to_markdown().endswith(clauses)


def cards(slide, framed):
    words = ["Collect", "Sort", "Vans call every morning", "Bottles are graded by colour"]
    for left in (40, 300) if framed else ():
        slide.shapes.add_shape(1, Pt(left - 5), Pt(140), Pt(210), Pt(200))
    for index, word in enumerate(["A", "B", "C", "D"] if framed else words):
        y, x = divmod(index, 2)
        slide.shapes.add_textbox(Pt(40 + 260 * x), Pt(150 + 45 * y), Pt(200), Pt(40)).text = word
        slide.shapes[-1].text_frame.word_wrap = True


@pytest.fixture(scope="module", params=["pptx", "ppt", "odp"])
def slides(request, tmp_path_factory):
    folder, deck = tmp_path_factory.mktemp("slides"), pptx.Presentation()
    framed, bare, other = (deck.slides.add_slide(deck.slide_layouts[6]) for _ in range(3))
    cards(framed, True)
    cards(bare, False)
    run = other.shapes.add_textbox(0, Pt(200), Pt(90), Pt(40)).text_frame.paragraphs[0].add_run()
    run.text, run.font.name = "ü", "Wingdings"
    book = str(write_xlsx(folder / "a.xlsx", STOCK))
    size = Pt(200), Pt(80)
    other.shapes.add_ole_object(book, "Excel.Sheet.12", 0, Pt(300), *size, io.BytesIO(png()))
    del other.element.xpath("//p:oleObj")[0].attrib["showAsIcon"]
    deck.save(folder / "a.pptx")
    return read_as(folder / "a.pptx", request.param)


def test_cards_are_read_one_by_one(slides):
    assert [text[:4] for text in texts(slides)[:8]] == [*"ACBD", "Coll", "Vans", "Sort", "Bott"]


def test_a_slide_gives_its_ticks_and_its_pasted_workbook(slides):
    assert texts(slides)[8] == "✓"
    if slides.source.format == "ppt":  # into which LibreOffice saves only the object's picture
        assert codes(slides) == ["embedded_object"]
    else:
        assert tables(slides) == [STOCK]


def test_a_table_of_text_boxes_is_read_by_rows(tmp_path):
    deck, words = pptx.Presentation(), ["Who", "What", "Orla Finch", "Leads sales", "Tom", "Sells"]
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for index, word in enumerate(words):
        y, x = divmod(index, 2)
        shapes.add_textbox(Pt(260 * x), Pt(150 + 45 * y), Pt(200), Pt(40)).text = word
    deck.save(tmp_path / "a.pptx")
    assert texts(doclane.convert(tmp_path / "a.pptx")) == words


def test_a_workbook_pasted_into_rtf_replaces_its_preview(tmp_path):
    stored = compound_file({"Package": write_xlsx(tmp_path / "a.xlsx", STOCK).read_bytes()})
    rtf = r"{\rtf1{\object\objemb{\*\objclass %s}{\*\objdata 01050000%s}{\result preview}}\par}"
    document = convert(tmp_path, "a.rtf", rtf % ("Excel.Sheet.12", stored.hex()))
    assert (tables(document), codes(document)) == ([STOCK], [])
    assert "preview" not in texts(document)
    document = convert(tmp_path, "a.rtf", rtf % ("Excel.Sheet.12", stored.hex()[:9000]))
    assert (texts(document), codes(document)) == (["preview"], ["embedded_object"])


def test_a_storage_becomes_a_file_that_olefile_reads():
    streams = {"Workbook": b"a" * 5_000_000, "\x01Ole": b"b", "Empty": b""}
    with olefile.OleFileIO(io.BytesIO(compound_file(streams))) as file:
        assert {name: file.openstream(name).read().rstrip(b"\0") for name in streams} == streams


def test_an_activex_check_box_gives_its_state_and_caption():
    kind = uuid.UUID("8BD21D40-EC42-11CE-9E0D-00AA006002F3").bytes_le
    mask = 1 << 6 | 1 << 8 | 1 << 22 | 1 << 23
    stream = struct.pack("<4xQB3xII8x4s", mask, 4, 1 << 31 | 1, 4, b"1") + "同意".encode(
        "utf-16-le"
    )
    assert stored_control_text(kind + stream) == "☒ 同意"


@pytest.mark.parametrize(
    "alt, kept",
    [
        ("C:\\Users\\li\\Desktop\\组织架构图.png", "组织架构图"),
        ("C:\\Users\\li\\AppData\\Local\\Temp\\1589", ""),
        *((name, "") for name in ("IMG_256", "图片1", "微信图片_20200301.jpg", "image.png")),
        ("9f86d081884c7d659a2feaa0c55ad01", ""),
        *((words, words) for words in ("A fox", "Figure 1", "2024", "Sales and/or costs")),
    ],
)
def test_a_file_name_is_no_description(alt, kept):
    assert description(alt) == kept


ARTICLE = "The tea is picked ten days early. " * 8


@pytest.mark.parametrize(
    "tag, script, is_shown",
    [
        ('id="a" style="visibility: hidden"', "<script>show('a')</script>", True),
        ('id="a" style="visibility: hidden; opacity: 0"', "", True),
        ('style="display:none"', '<script src="app.js"></script>', True),
        ('role="tabpanel" hidden', "", True),
        ('style="display:none"', "", False),
        ('id="a" style="display:none"', f"<script>show('a')</script><p>{'Tide. ' * 99}", False),
    ],
)
def test_content_that_a_script_shows_is_read(tmp_path, tag, script, is_shown):
    document = convert(tmp_path, "a.html", f"<h1>News</h1><div {tag}>{ARTICLE}</div>{script}")
    assert (ARTICLE.strip() in texts(document)) == is_shown


@pytest.mark.parametrize(
    "table, row, cell",
    [
        ('role="table"', 'role="row"', 'role="cell"'),
        ('role="grid"', 'role="row"', 'role="gridcell"'),
        ('style="display:table"', 'style="display:table-row"', 'style="display: table-cell"'),
    ],
)
def test_a_table_may_be_made_of_other_tags(tmp_path, table, row, cell):
    rows = (f"<div {row}><span {cell}>{a}</span><span {cell}>{b}</span></div>" for a, b in STOCK)
    assert tables(convert(tmp_path, "a.html", f"<div {table}>{''.join(rows)}</div>")) == [STOCK]


def test_a_page_has_clauses_blanks_and_ticks(tmp_path):
    clause = "<table><tr><td><p>%s</td><td><p>%s</p>%s</td></tr></table>"
    page = clause % ("(b)", "advise:", clause % ("—", "fees", ""))
    page += '<p>At <u>&nbsp; &nbsp;</u> <span style="font-family:Wingdings">ü</span>'
    document = convert(tmp_path, "a.html", page)
    assert document.to_markdown().startswith("- (b) advise:\n  - fees\n")
    assert texts(document)[-1] == "At ____ ✓"


def test_data_keeps_its_indents_and_shows_its_chinese(tmp_path):
    nested = "server:\n  tls:\n    port: 8443\nport: 9000"
    for name in ("a.yaml", "a.txt"):
        assert [code.text for code in of_type(convert(tmp_path, name, nested), "code")] == [nested]
    escaped = r'{"a": "\u4e2d\u6587\ud83d\ude00", "b": "\\u4e2d \u0022 \ud800"}'
    assert texts(convert(tmp_path, "a.json", escaped)) == [
        r'{"a": "中文😀", "b": "\\u4e2d \u0022 \ud800"}'
    ]


def test_a_csv_table_ends_before_its_closing_lines(tmp_path):
    lines = "Stock\nMade 4 May\nNorth\nItem,Count\nRope,4\nTar,2\nEnd of report\n2 rows\n"
    document = convert(tmp_path, "a.csv", lines)
    assert tables(document) == [[*STOCK, ["Tar", "2"]]]
    assert texts(document)[-2:] == ["End of report", "2 rows"]


def test_a_turkish_csv_is_read_in_its_code_page(tmp_path):
    lines = "Ad;Şehir;Ürün\nAyşe Yılmaz;İstanbul;Çay bardağı\nÖmer Doğan;Muğla;Şeker kaşığı\n"
    rows = tables(convert(tmp_path, "a.csv", lines.encode("cp1254")))[0]
    assert rows == [line.split(";") for line in lines.splitlines()]


def test_without_attachments_a_mailbox_is_only_listed(tmp_path):
    box = (
        "From a@example.com Mon May  4 10:00:00 2026\nFrom: a@example.com\nSubject: Paint\n\nSix\n"
    )
    assert texts(convert(tmp_path, "a.mbox", box, attachments=False)) == ["Attachment: Paint"]


def test_bullets_that_are_only_indented_are_nested(tmp_path):
    deck = pptx.Presentation()
    frame = deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text_frame
    frame.text = "Terms\nRate\nTime\nUses"
    for paragraph in frame.paragraphs[1:3]:
        paragraph._p.get_or_add_pPr().attrib.update({"marL": "742950", "indent": "-285750"})
    deck.save(tmp_path / "a.pptx")
    markdown = doclane.convert(tmp_path / "a.pptx").to_markdown()
    assert markdown == "- Terms\n  - Rate\n  - Time\n- Uses\n"


@pytest.mark.parametrize("name", ["CRO", "Other"])
def test_a_file_that_wps_made_from_a_pdf_is_mended(tmp_path, name):
    file = docx.Document()
    paragraph = file.add_paragraph()
    for piece in ("采购法实", " ", "施条例", "  ", "附件", " ", "A"):
        paragraph.add_run(piece)
    for row in STOCK:
        cells = file.add_table(1, 2).rows[0].cells
        cells[0].text, cells[1].text = row
        file.add_section()
    file.save(tmp_path / "a.docx")
    added = {"docProps/custom.xml": f'<Properties><property name="{name}"/></Properties>'}
    document = doclane.convert(rewrite(tmp_path / "a.docx", lambda _, data: data, added))
    mended, typed = ("采购法实施条例  附件 A", 1), ("采购法实 施条例  附件 A", 2)
    assert (texts(document)[0], len(tables(document))) == (mended if name == "CRO" else typed)


def test_a_hidden_text_box_of_a_doc_file_is_left_out(tmp_path):
    box = (
        r"{\shp{\*\shpinst\shpleft0\shptop0\shpright2000\shpbottom900"
        r"{\sp{\sn shapeType}{\sv 202}}{\shptxt Secret\par}}}"
    )
    (tmp_path / "a.rtf").write_text(r"{\rtf1 Notice" + box + r"\par}")
    assert texts(read_as(tmp_path / "a.rtf", "doc")) == ["Notice", "Secret"]
    data = (tmp_path / "a.doc").read_bytes()
    hidden = re.sub(rb"(?s)\xbf\x03....", b"\xbf\x03\x02\0\x02\0", data)  # its flags
    assert texts(convert(tmp_path, "b.doc", hidden)) == ["Notice"]


PROSE = "The stores were counted in the spring, and each article was checked against its invoice."


def test_prose_in_the_titles_style_and_a_preface_set_by_hand(tmp_path):
    file = docx.Document()
    preface = file.add_paragraph().add_run("Preface")
    preface.bold, preface.font.size = True, Pt(14)
    file.paragraphs[0].insert_paragraph_before("Stores", "Title")
    file.add_paragraph(PROSE, "Title")
    for name in ("Rope", "Paint", "Chain"):
        file.add_heading(name, 1)
        file.add_paragraph(PROSE)
    file.save(tmp_path / "a.docx")
    kinds = [element.type for element in doclane.convert(tmp_path / "a.docx").elements]
    assert kinds[:4] == ["title", "heading", "paragraph", "heading"]


@pytest.mark.parametrize(("first", "count"), [(PROSE, 0), ("Remarks", 1)])
def test_one_column_of_prose_is_no_table(tmp_path, first, count):
    file = docx.Document()
    for cell, text in zip(file.add_table(3, 1)._cells, (first, PROSE, PROSE), strict=True):
        cell.text = text
    file.save(tmp_path / "a.docx")
    assert len(tables(doclane.convert(tmp_path / "a.docx"))) == count


def test_a_hidden_paragraph_mark_does_not_run_into_a_table(tmp_path):
    row = r"\trowd\cellx2000\cellx4000\pard\intbl\plain a\cell b\cell\row"
    (tmp_path / "a.rtf").write_text(
        r"{\rtf1\pard Circle one.{\strike\par}" + row * 2 + r"\pard\par}"
    )
    read_as(tmp_path / "a.rtf", "doc")
    hidden = (tmp_path / "a.doc").read_bytes().replace(b"\x37\x08\x01", b"\x3c\x08\x01")
    assert texts(convert(tmp_path, "b.doc", hidden)) == ["Circle one.", "a\tb\na\tb"]


@pytest.mark.parametrize("format", ["doc", "rtf"])
def test_hidden_items_take_their_numbers(tmp_path, format):
    written = docx.Document()
    for _ in range(2):
        properties = written.add_paragraph(style="List Number")._p.pPr
        properties.append(parse_xml(f"<w:rPr {nsdecls('w')}><w:vanish/></w:rPr>"))
    written.add_paragraph("Moorings", style="List Number")
    written.save(tmp_path / "a.docx")

    assert read_as(tmp_path / "a.docx", format).to_markdown() == "3. Moorings\n"


def test_merged_lines_over_a_table_are_text(tmp_path):
    def fill(book, sheet):
        for y, line in enumerate(["Stores", "Harbour office", "Version 2", "Spring"]):
            sheet.merge_range(y, 0, y, 2, line)
        sheet.write_row(5, 0, ["Article", "Count", "Price"])
        sheet.write_row(6, 0, ["Rope", 3, 12])

    document = doclane.convert(write_xlsx(tmp_path / "a.xlsx", fill))
    assert [e.type for e in document.elements[1:]] == ["heading", *["paragraph"] * 3, "table"]
