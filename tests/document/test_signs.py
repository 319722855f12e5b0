import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import doclane
from doclane.document.inline import inline_markdown
from doclane.document.richtext import RichText
from doclane.document.signs import with_signs, without_signs
from tests.knowledge.documents import chunk_elements


def convert(tmp_path, body):
    path = tmp_path / "page.html"
    path.write_text(f"<html><meta charset=utf-8><body>{body}</body></html>")
    return doclane.convert(path)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>6</sup> cells", "10^6 cells"),
        ("4 x 10<sup>-9</sup>.", "4 x 10^-9."),
        ("25 m<sup>2</sup>的房间", "25 m^2的房间"),
        ("of <sup>14</sup>C", "of ^(14)C"),
        ("2<sup>n + 1</sup> ways", "2^(n + 1) ways"),
        ("H<sub>2</sub>O and x<sub>i</sub>", "H₂O and x_i"),
        ("the 2<sup>nd</sup> Acme<sup>®</sup>", "the 2nd Acme®"),
        ("<sup>3</sup> See above", "3 See above"),
    ],
)
def test_scripts_have_signs_in_the_text_and_tags_in_the_markdown(tmp_path, html, text):
    document = convert(tmp_path, f"<p>{html}</p>")
    assert document.elements[0].text == text
    assert document.to_markdown() == f"{html}\n"


def test_marks_after_struck_words_still_cover_their_own(tmp_path):
    document = convert(tmp_path, "<p>Pay <s>1,240 </s><b>1,580</b> euros</p>")
    (element,) = document.elements
    covered = [element.text[m["start"] : m["end"]] for m in element.metadata["marks"]]
    assert covered == ["~~1,240~~", "1,580"]
    assert document.to_markdown() == "Pay ~~1,240~~ **1,580** euros\n"


def test_cells_have_signs_even_if_they_hold_blocks(tmp_path):
    nested = "<ol><li>m<sup>2</sup></li><li><s>m2</s></li></ol>"
    rows = f"<tr><th>Count</th><th>Unit</th></tr><tr><td>10<sup>6</sup></td><td>{nested}</td></tr>"
    document = convert(tmp_path, f"<table>{rows}</table>")
    (table,) = document.elements
    assert table.metadata["rows"][1] == ["10^6", "1. m^2\n2. ~~m2~~"]
    assert "10^6" in table.text
    assert not {"^", "~"} & set(document.to_markdown())


def test_a_stored_document_with_no_signs_is_written_as_before():
    assert inline_markdown("106", [{"start": 2, "end": 3, "style": "sup"}]) == "10<sup>6</sup>"


def test_every_chunk_of_a_long_struck_passage_is_struck(tmp_path):
    void = " ".join(f"Clause {number} is void." for number in range(60))
    document = convert(tmp_path, f"<p>This stays. <s>{void}</s> So does this.</p>")
    chunks, _ = chunk_elements(document.elements, max_chars=200)
    assert len(chunks) > 5
    for chunk in chunks:
        assert "void" not in "".join(chunk["text"].split("~~")[::2])
        assert chunk["kind"] == "parent" or len(chunk["text"]) <= 200


pieces = st.tuples(
    st.text("a1(-)", min_size=1, max_size=3),
    st.sets(st.sampled_from(["strike", "bold"])),
    st.sampled_from([(), ("sup",), ("sub",)]),
)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(pieces, max_size=6))
def test_signs_can_be_taken_out_again(runs):
    rich = RichText()
    for text, styles, script in runs:
        rich.add(text, [*sorted(styles), *script])
    text, marks = rich.finish()
    assert without_signs(*with_signs(text, marks)) == (text, marks)
