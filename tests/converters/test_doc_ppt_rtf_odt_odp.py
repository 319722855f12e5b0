"""LibreOffice writes the binary files; Doclane's own readers read them."""

import time

import pptx
import psutil
import pytest
from pptx.util import Pt

import doclane
from doclane.engines.libreoffice import find_libreoffice, save_as
from doclane.settings import EngineSettings
from tests.converters.support import convert, refusal
from tests.support.needs import missing

ROW = r"\trowd\cellx2000\cellx4000\pard\intbl %s\cell %s\cell\row"
RTF = (
    r"{\rtf1\ansi\ansicpg936{\fonttbl{\f0\fcharset134 SimSun;}}{\stylesheet{\s1 heading 1;}}"
    r"\pard\s1\f0 \'d6\'d0\u25991?\par\pard a {\b b}{\v hidden}{\super\chftn{\footnote note}}\par"
    f"{ROW % ('c', 'd')}{ROW % ('e', 'f')}"
    r'\pard{\field{\*\fldinst HYPERLINK "https://example.com/"}{\fldrslt g}}\par}'
)
EQUATION = r"{\rtf1 before{\object\objemb{\*\objclass Equation.3}{\result x}}\par}"


@pytest.fixture(scope="module")
def program():
    return find_libreoffice(EngineSettings.read()) or missing("LibreOffice is not installed")


@pytest.fixture(scope="module")
def saved(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    text, slides = folder / "a.rtf", folder / "a.pptx"
    text.write_text(RTF)
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "标题", "one\ntwo"
    slide.notes_slide.notes_text_frame.text = "spoken"
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    slide.element.set("show", "0")
    slide.shapes.add_shape(1, Pt(100), Pt(300), Pt(200), Pt(100)).text = "turned"
    slide.shapes[0].rotation = 90
    slide.shapes.add_textbox(0, 0, Pt(400), Pt(60)).text = "Typed"
    slide.shapes[1].text_frame.paragraphs[0].runs[0].font.size = Pt(32)
    deck.save(slides)
    jobs = [(text, "doc"), (text, "odt"), (slides, "ppt"), (slides, "odp")]
    return {new: save_as(old, old.suffix[1:], folder / f"a.{new}") for old, new in jobs}


def assert_is_the_text(document):
    markdown = document.to_markdown()
    assert markdown.startswith("# 中文\n\na **b**[^1]\n\n| c | d |\n| --- | --- |\n| e | f |\n")
    assert "[g](https://example.com/)" in markdown
    assert "[^1]: note" in markdown
    assert document.source.engine == "doclane"


@pytest.mark.parametrize("number", ["97", "0x61"])
def test_a_symbol_field_is_its_character(tmp_path, number):
    field = rf'{{\field{{\*\fldinst SYMBOL {number} \\f "Symbol"}}{{\fldrslt}}}}'
    assert convert(tmp_path, "a.rtf", rf"{{\rtf1{field}\par}}").to_markdown() == "α\n"


def test_rtf_is_read_without_libreoffice(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCLANE_LIBREOFFICE", "off")
    assert_is_the_text(convert(tmp_path, "a.doc", RTF))


@pytest.mark.parametrize("format", ["doc", "odt"])
def test_each_text_format_gives_the_same_text(saved, format):
    assert_is_the_text(doclane.convert(saved[format]))


@pytest.mark.parametrize("format", ["ppt", "odp"])
def test_slides_give_titles_bullets_notes_and_boxes(saved, format):
    document = doclane.convert(saved[format])
    assert document.to_markdown() == "# 标题\n\n- one\n- two\n\n> spoken\n\n# Typed\n\nturned\n"
    assert [(warning.code, warning.page) for warning in document.warnings] == [("hidden_slide", 2)]
    assert document.elements[0].bbox[:2] == pytest.approx((36, 21.6), abs=1)


def test_a_rotated_shape_of_an_odp_has_its_box(saved):
    turned = doclane.convert(saved["odp"]).elements[-1]
    assert turned.bbox == pytest.approx((150, 250, 250, 450), abs=1)


@pytest.mark.parametrize(
    ("body", "markdown"),
    [
        (ROW % ("a", "") + ROW % ("b", ""), "| a |  |\n| --- | --- |\n| b |  |"),
        (r"\trowd\cellx900\pard\intbl framed\cell\row", "framed"),
        (r"{\dbch\ab a} {\rtlch\ab\ltrch b}", "**a** b"),
        (r"\s1\i said", "> said"),
        (r"{\listtext -}a\par\s2{\listtext -}b", "- a\n  - b"),
        (r'{\field{\*\fldinst HYPERLINK "#top"}{\fldrslt a}}', "a"),
        (r"{\footer Page 2 of 9}a", "a"),
    ],
    ids=["blank cells", "frame", "bold", "quote", "list style", "inner link", "page number"],
)
def test_older_text_formats_read_as_docx_does(tmp_path, body, markdown):
    styles = r"{\stylesheet{\s1 Quote;}{\s2 List Bullet 2;}}"
    document = convert(tmp_path, "a.rtf", rf"{{\rtf1{styles}{body}\par}}")
    assert document.to_markdown() == markdown + "\n"


@pytest.mark.parametrize("format", ["doc", "ppt", "odt"])
def test_a_file_cut_short_is_corrupt(saved, tmp_path, format):
    data = saved[format].read_bytes()
    assert refusal(tmp_path, "a", data[: len(data) // 2]) == "corrupt_file"


def test_libreoffice_takes_over_when_the_own_reader_fails(program, tmp_path, monkeypatch):
    monkeypatch.setattr("doclane.converters.rtf.reader._read_file", lambda file, document: 1 / 0)
    document = convert(tmp_path, "a.rtf", RTF)
    assert document.source.engine == "libreoffice"
    assert [warning.code for warning in document.warnings] == ["file_repaired"]
    assert "| e | f |" in document.to_markdown()


def test_libreoffice_is_not_taken_when_it_finds_no_equation_either(program, tmp_path):
    document = convert(tmp_path, "a.rtf", EQUATION)
    assert document.source.engine == "doclane"
    assert [warning.code for warning in document.warnings] == ["equation_skipped"]


@pytest.mark.parametrize("script", ["exit 3", "sleep 60 & echo $! > {pid}; wait"])
def test_a_failing_libreoffice_leaves_the_plain_result(tmp_path, monkeypatch, script):
    stand_in, pid = tmp_path / "soffice", tmp_path / "pid"
    stand_in.write_text("#!/bin/sh\n" + script.format(pid=pid))
    stand_in.chmod(0o755)
    monkeypatch.setenv("DOCLANE_LIBREOFFICE", str(stand_in))
    monkeypatch.setattr("doclane.engines.libreoffice.SECONDS", 0.5)
    document = convert(tmp_path, "a.rtf", EQUATION)
    assert document.to_markdown() == "beforex\n"
    assert {w.code for w in document.warnings} == {"engine_failed", "equation_skipped"}
    deadline = time.monotonic() + 10
    while pid.exists() and is_running(int(pid.read_text())):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
