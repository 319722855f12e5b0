import pytest

from tests.pdf.building import texts

NOTE = "The tide tables for this year were drawn up by the harbour office."


def body(pdf):
    for top in range(100, 640, 60):
        pdf.prose(60, top)


@pytest.mark.parametrize("gap", [3, 9, 16])
def test_a_raised_label_stays_with_its_note(pdf, gap):
    body(pdf)
    pdf.rule(60, 700, 200, 700)
    pdf.text(60, 711, "12", 5.5)
    pdf.text(66 + gap, 715, NOTE, 9)
    document = pdf.convert()

    assert texts(document, "footnote") == [f"12 {NOTE}"]


def test_an_underline_is_no_rule_over_footnotes(pdf):
    body(pdf)
    pdf.text(60, 680, "This sentence is new.")
    pdf.rule(60, 681.5, 158, 681.5)
    pdf.text(60, 704, NOTE, 9)

    assert texts(pdf.convert(), "footnote") == []


def test_a_line_to_sign_on_is_no_rule_over_footnotes(pdf):
    pdf.prose(60, 400)
    pdf.rule(300, 500, 420, 500)
    pdf.text(320, 510, "(Signature and date)", 8)

    assert texts(pdf.convert(), "footnote") == []
