"""Headings that only their colour, font or underlining sets apart from the text."""

import pytest

from tests.converters.support import convert
from tests.docx.packages import docx_parts, paragraph, run
from tests.support.files import zipped

PROSE = "The warden walked along the north jetty before the morning tide and counted the boats."
CHINESE = "港口管理人员应当在每日早潮之前巡查北侧码头，清点松脱的系泊设施，并作出记录。"
BLUE = '<w:color w:val="1F4E79"/>'
NAMES = ("Tides", "Winds", "Boats")
MARKDOWN = "\n".join(f"# {name}\n\n{PROSE}\n" for name in NAMES)


def word(tmp_path, *lines, **parts):
    body = "".join(paragraph(run(text, properties)) for text, properties in lines)
    return convert(tmp_path, "a.docx", zipped(docx_parts(body, **parts))).to_markdown()


def over_prose(names, look):
    return [line for name in names for line in ((name, look), (PROSE, ""))]


@pytest.mark.parametrize(
    "look",
    [BLUE, '<w:rFonts w:ascii="Arial"/>', '<w:u w:val="single"/>', '<w:rStyle w:val="Blue"/>'],
)
def test_short_lines_in_a_look_of_their_own_are_headings(tmp_path, look):
    styles = f'<w:style w:type="character" w:styleId="Blue"><w:rPr>{BLUE}</w:rPr></w:style>'
    assert word(tmp_path, *over_prose(NAMES, look), styles=styles) == MARKDOWN


@pytest.mark.parametrize(("fonts", "count"), [('w:eastAsia="黑体"', 3), ('w:ascii="Arial"', 0)])
def test_only_the_font_that_shows_counts(tmp_path, fonts, count):
    look = f'<w:rFonts w:hint="eastAsia" {fonts}/>'
    lines = [line for name in ("潮汐", "风向", "船只") for line in ((name, look), (CHINESE, ""))]
    assert word(tmp_path, *lines).count("# ") == count


@pytest.mark.parametrize(
    "lines",
    [
        over_prose(NAMES[:2], BLUE),
        [*over_prose(NAMES, BLUE), (PROSE, BLUE)],
        [("Rope", BLUE), ("Chain", BLUE), ("Buoy", BLUE), (PROSE, "")],
        *(over_prose(NAMES, f'<w:color w:val="{ink}"/>') for ink in ("333333", "808080", "FF0000")),
        over_prose(["Name: Ann", "Ship: Tern", "Port: Leith"], BLUE),
        over_prose(["Name:", "Ship:", "Port:"], BLUE),
        over_prose(NAMES, BLUE + '<w:u w:val="single"/>'),
        over_prose(NAMES, '<w:rFonts w:ascii="Brush Script MT"/>'),
    ],
)
def test_other_coloured_lines_stay_as_they_are(tmp_path, lines):
    assert "#" not in word(tmp_path, *lines)


@pytest.mark.parametrize("look", [r"\cf1", r"\f1"])
def test_rtf_has_colours_and_fonts(tmp_path, look):
    tables = r"{\fonttbl{\f0 Times;}{\f1 Arial;}}{\colortbl;\red0\green0\blue200;}"
    text = "".join(rf"{{{look} {name}\par}}{PROSE}\par " for name in NAMES)
    assert convert(tmp_path, "a.rtf", rf"{{\rtf1{tables} {text}}}").to_markdown() == MARKDOWN


@pytest.mark.parametrize("look", ['fo:color="#0000c8"', 'style:font-name="Arial"'])
def test_odt_has_colours_and_fonts(tmp_path, look):
    spaces = {"office": "office", "style": "style", "text": "text", "fo": "xsl-fo-compatible"}
    declared = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in spaces.items()
    )
    text = "".join(
        f'<text:p><text:span text:style-name="T">{name}</text:span></text:p>'
        f"<text:p>{PROSE}</text:p>"
        for name in NAMES
    )
    content = (
        f"<office:document-content {declared}><office:automatic-styles>"
        f'<style:style style:name="T" style:family="text"><style:text-properties {look}/>'
        "</style:style></office:automatic-styles>"
        f"<office:body><office:text>{text}</office:text></office:body></office:document-content>"
    )
    parts = {"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content}
    assert convert(tmp_path, "a.odt", zipped(parts)).to_markdown() == MARKDOWN
