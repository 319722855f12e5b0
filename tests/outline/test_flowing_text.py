"""Headings that have no style, in each format of flowing text."""

import pytest

from tests.converters.support import convert
from tests.docx.packages import cell, docx_parts, paragraph, row, run, table
from tests.support.files import zipped

CHINESE = "港口管理人员应当在每日早潮之前巡查北侧码头，清点松脱的系泊设施，并作出记录。"
PROSE = "The warden walked along the north jetty before the morning tide and counted the boats."


def outline(document):
    headings = (e for e in document.elements if e.type in ("heading", "title"))
    return [(e.metadata.get("level", 0), e.text) for e in headings]


@pytest.fixture
def word(tmp_path):
    def read(*blocks):
        body = "".join(block if block.startswith("<") else paragraph(block) for block in blocks)
        return convert(tmp_path, "a.docx", zipped(docx_parts(body)))

    return read


def large(text, points, properties=""):
    return paragraph(run(text, f'<w:b/><w:sz w:val="{2 * points}"/>'), properties)


def test_numbers_alone_make_an_outline(word):
    document = word("第一章 总则", "一、泊位", CHINESE, "二、航道", CHINESE, "第二章 附则", CHINESE)
    expected = [(1, "第一章 总则"), (2, "一、泊位"), (2, "二、航道"), (1, "第二章 附则")]
    assert outline(document) == expected


def test_type_alone_makes_an_outline_with_a_title(word):
    title = large("Harbour manual", 20, '<w:jc w:val="center"/>')
    sections = [large("Tides", 14), PROSE, large("Springs", 10), PROSE, large("Winds", 14), PROSE]
    document = word(title, PROSE, *sections)
    assert outline(document) == [(0, "Harbour manual"), (1, "Tides"), (2, "Springs"), (1, "Winds")]
    assert "**" not in document.to_markdown()


@pytest.mark.parametrize(
    "lines",
    [
        ["一、缆绳", "二、锚链", "三、浮标"],
        ["1. Ropes", "1.1 Hemp", "1.2 Nylon", "2. Chains", "2.1 Steel", "2.2 Iron"],
    ],
)
def test_a_list_of_short_lines_stays_one(word, lines):
    assert outline(word(CHINESE, *lines)) == []


def test_a_typed_table_of_contents_is_not_the_outline(word):
    chapters = ["第一章 总则", "第二章 泊位", "第三章 附则"]
    document = word(*chapters, *(text for chapter in chapters for text in (chapter, CHINESE)))
    assert outline(document) == [(1, chapter) for chapter in chapters]
    assert [e.metadata.get("role") for e in document.elements[:4]] == ["toc"] * 3 + [None]


def test_a_chapter_number_joins_the_name_under_it(word):
    centred = '<w:jc w:val="center"/>'
    lines = [paragraph(text, centred) for text in ("第一章", "总则", "第二章", "泊位")]
    document = word(*lines[:2], CHINESE, *lines[2:], CHINESE)
    assert outline(document) == [(1, "第一章 总则"), (1, "第二章 泊位")]


def test_prose_in_a_heading_style_is_prose(word):
    document = word(paragraph("泊位", style="Heading1"), paragraph(CHINESE, style="Heading2"))
    assert document.to_markdown() == f"# 泊位\n\n{CHINESE}\n"


def test_headings_across_a_table_cut_it(word):
    def section(name):
        across = cell(paragraph(name, style="Heading1"), '<w:gridSpan w:val="2"/>')
        return row(across) + row("Berth", "Depth") + row("North", "4")

    document = word(table(section("Tides"), section("Winds")))
    assert [e.type for e in document.elements] == ["heading", "table"] * 2


def test_rtf_has_sizes(tmp_path):
    text = "".join(rf"{{\fs32 {name}\par}}{PROSE}\par " for name in ("Tides", "Winds"))
    document = convert(tmp_path, "a.rtf", rf"{{\rtf1 {text}}}")
    assert outline(document) == [(1, "Tides"), (1, "Winds")]


def test_odt_has_sizes(tmp_path):
    spaces = {name: name for name in ("office", "text", "style")} | {"fo": "xsl-fo-compatible"}
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    declared = " ".join(f'xmlns:{prefix}="{urn}:{name}:1.0"' for prefix, name in spaces.items())
    body = "".join(
        f'<text:p text:style-name="P1">{name}</text:p><text:p>{PROSE}</text:p>'
        for name in ("Tides", "Winds")
    )
    content = (
        f"<office:document-content {declared}><office:automatic-styles>"
        '<style:style style:name="P1" style:family="paragraph">'
        '<style:text-properties fo:font-size="16pt"/></style:style></office:automatic-styles>'
        f"<office:body><office:text>{body}</office:text></office:body></office:document-content>"
    )
    parts = {"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content}
    assert outline(convert(tmp_path, "a.odt", zipped(parts))) == [(1, "Tides"), (1, "Winds")]


def test_the_contents_of_a_book_name_its_headings(tmp_path):
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book.opf"/>'
        "</rootfiles></container>",
        "book.opf": '<package><manifest><item id="n" href="nav.xhtml" properties="nav"/>'
        '<item id="c" href="c.xhtml" media-type="application/xhtml+xml"/></manifest>'
        '<spine><itemref idref="c"/></spine></package>',
        "nav.xhtml": '<html><nav><ol><li><a href="c.xhtml">Chapter 1: Tides</a><ol><li>'
        '<a href="c.xhtml#s">Springs</a></li></ol></li></ol></nav></html>',
        "c.xhtml": f"<html><body><p>Chapter 1</p><p>Tides</p><p>{PROSE}</p><p>Springs</p>"
        f"<p>{PROSE}</p></body></html>",
    }
    document = convert(tmp_path, "a.epub", zipped(parts))
    assert outline(document) == [(1, "Chapter 1 Tides"), (2, "Springs")]


def test_a_repeat_of_the_title_holds_no_chapters(word):
    title = large("港口规程", 20, '<w:jc w:val="center"/>')
    document = word(
        title, *[CHINESE] * 8, title, large("一、泊位", 12), CHINESE, "二、航道", CHINESE
    )
    assert outline(document) == [(0, "港口规程"), (1, "港口规程"), (1, "一、泊位"), (1, "二、航道")]


def test_chapters_that_the_text_lists_are_no_headings(word):
    chapters = ["第一章 总则", "第二章 附则"]
    contents = [f"{chapter}\t{page}" for page, chapter in enumerate(chapters, 1)]
    listed = ["第一章 概述", chapters[1]]
    document = word(*contents, chapters[0], CHINESE, *listed, CHINESE, chapters[1], CHINESE)
    assert outline(document) == [(1, chapter) for chapter in chapters]
