import pytest

import doclane

LONG = "word " * 40 + "end."


@pytest.fixture
def convert(tmp_path):
    def convert(text):
        (tmp_path / "a.txt").write_bytes(text.encode())
        return doclane.convert(tmp_path / "a.txt")

    return convert


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "paragraphs"),
    [
        ("one\ntwo \n \nthree\fpage\n", ["one\ntwo", "three", "page"]),
        ("第一章\n\u3000\u3000甲。\n\u3000\u3000乙。", ["第一章", "甲。", "乙。"]),
        (f"{LONG}\n{LONG}", [LONG, LONG]),
        ("\x1b[31mfailed\x1b[0m\n\x1a", ["failed"]),
    ],
)
def test_paragraphs_end_where_a_reader_sees_them_end(convert, text, paragraphs, end):
    assert [e.text for e in convert(text.replace("\n", end)).elements] == paragraphs


def test_text_does_not_become_markup(convert):
    assert convert("# not a heading <b>").to_markdown() == "\\# not a heading \\<b>\n"


def test_a_blank_file_gets_a_warning(convert):
    assert [warning.code for warning in convert(" \n\n").warnings] == ["no_content"]
