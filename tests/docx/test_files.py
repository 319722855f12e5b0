"""The forms in which documents are saved, and bad files."""

import docx
import pytest

import doclane
from doclane.converters.common import limits
from doclane.converters.common.ooxml import package
from tests.docx.packages import (
    as_strict,
    cell,
    docx_parts,
    field_mark,
    paragraph,
    row,
    style,
    table,
)
from tests.support.documents import codes, texts

BODY = paragraph("标题", style="1") + table(row("a", "b"))
STYLES = style("1", "heading 1")
EXPECTED = "# 标题\n\n| a | b |\n| --- | --- |\n"


def refusal(convert, *arguments):
    with pytest.raises(doclane.DoclaneError) as raised:
        convert(*arguments)
    return raised.value.code


def test_a_file_from_python_docx_converts_alike_every_time(tmp_path):
    source = docx.Document()
    source.add_heading("Plan", 1)
    for text, name in (("Pack", "List Number"), ("Tent", "List Bullet 2"), ("Go", "List Number")):
        source.add_paragraph(text, name)
    source.save(path := tmp_path / "plan.docx")
    assert doclane.convert(path).to_markdown() == "# Plan\n\n1. Pack\n   - Tent\n2. Go\n"
    assert doclane.convert(path).to_json() == doclane.convert(path).to_json()


@pytest.mark.parametrize(
    "kind",
    [
        "vnd.ms-word.document.macroEnabled",
        "vnd.ms-word.template.macroEnabledTemplate",
        "vnd.openxmlformats-officedocument.wordprocessingml.template",
    ],
)
def test_macro_and_template_forms_read_the_same(read, kind):
    document = read(BODY, styles=STYLES, content_type=f"application/{kind}.main+xml")
    assert document.to_markdown() == EXPECTED


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("><", ">\r\n  <"),
        lambda text: text.replace("w:", "ns0:").replace("xmlns:w=", "xmlns:ns0="),
    ],
)
def test_the_spelling_of_the_xml_does_not_matter(convert_parts, resave):
    parts = docx_parts(BODY, styles=STYLES)
    parts["word/document.xml"] = resave(parts["word/document.xml"])
    assert convert_parts(parts).to_markdown() == EXPECTED


def test_the_strict_form_reads_the_same(convert_parts):
    assert convert_parts(as_strict(docx_parts(BODY, styles=STYLES))).to_markdown() == EXPECTED


def test_a_damaged_side_part_costs_a_warning(convert_parts):
    document = convert_parts(docx_parts(paragraph("text"), styles="") | {"word/styles.xml": "<w:"})
    assert (texts(document), codes(document)) == (["text"], ["unreadable_part"])


@pytest.mark.parametrize("content", ["<w:document", "<other/>", ""])
def test_a_damaged_main_part_is_refused(convert_parts, content):
    assert refusal(convert_parts, docx_parts("") | {"word/document.xml": content}) == "corrupt_file"


@pytest.mark.parametrize("name", ["word/document.xml", "word/styles.xml"])
def test_entities_are_refused(convert_parts, name):
    parts = docx_parts(paragraph("text"), styles="")
    parts[name] = '<!DOCTYPE d [<!ENTITY e "boom">]>' + parts[name].replace(">text<", ">&e;<")
    assert refusal(convert_parts, parts) == "corrupt_file"


@pytest.mark.parametrize("depth", [150, 3000])
def test_nesting_past_the_limit_is_refused(read, depth):
    opening, closing = table(row(cell("<core/>"))).split("<core/>")
    assert refusal(read, opening * depth + paragraph("x") + closing * depth) == "too_large"
    assert refusal(read, paragraph(field_mark("begin") * depth)) == "too_large"
    assert refusal(read, "<w:sdt>" * 10 * depth + "</w:sdt>" * 10 * depth) == "too_large"


def test_too_much_xml_and_too_many_cells_are_refused(read, monkeypatch):
    monkeypatch.setattr(package, "MAX_XML_NODES", 1000)
    monkeypatch.setattr(limits, "MAX_CELLS", 3)
    assert refusal(read, "<w:p/>" * 1000) == "too_large"
    assert refusal(read, table(row("a", "b"), row("c", "d"))) == "too_large"
