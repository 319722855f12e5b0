"""Cutting repeated properties out of a part changes nothing that is read."""

from tests.docx.packages import docx_parts, paragraph, run

BOLD = "<w:b/>"


def test_runs_alike_are_joined_and_others_are_not(read):
    runs = run("Net ", BOLD) + "<w:r><w:rPr><w:i/></w:rPr></w:r>" + run("sum", BOLD) + run(" due")
    assert read(paragraph(runs)).to_markdown() == "**Net sum** due\n"


def test_properties_that_nest_or_stand_apart_are_read(read):
    changed = f'{BOLD}<w:rPrChange w:id="1"><w:rPr><w:i/></w:rPr></w:rPrChange>'
    indented = f"<w:r>\n  <w:rPr>{BOLD}</w:rPr>\n  <w:t>two</w:t></w:r>"
    document = read(paragraph(run("one", changed)), paragraph(indented))
    assert document.to_markdown() == "**one**\n\n**two**\n"


def test_a_prefix_may_be_declared_on_a_paragraph(convert_parts):
    body = f'<w:p xmlns:own="urn:own"><own:mark/>{run("Text", BOLD + "<own:look/>")}</w:p>'
    assert convert_parts(docx_parts(body)).to_markdown() == "**Text**\n"
