"""What a translated PDF keeps of its source, and the files that are written."""

import re

import numpy as np
import pikepdf
import pytest

from doclane.engines import fonts
from doclane.errors import DoclaneError
from tests.support.checkpoints import Checkpoints
from tests.translate.pdf.pages import (
    HEIGHT,
    PROSE,
    WIDTH,
    assert_sound,
    characters,
    paragraph,
    picture,
    saved,
)
from tests.translate.support import run


@pytest.mark.parametrize("with_document", [False, True])
def test_an_attachment_is_not_translated(page, engine, with_document):
    paragraph(page, PROSE)
    with pikepdf.open(source := saved(page), allow_overwriting_input=True) as pdf:
        pdf.attachments["copy.pdf"] = source.read_bytes()
        pdf.save()

    result = run(source, with_document=with_document)

    assert (len(result.report["blocks"]), result.codes) == (1, [])


def test_text_is_replaced_and_everything_else_keeps_its_pixels(page, engine):
    page.setFillColorRGB(0.8, 0, 0)
    page.setFont("Helvetica-Bold", 16)
    page.drawCentredString(WIDTH / 2, 370, "Pump manual")
    page.setFillGray(0)
    page.setFont("Times-Roman", 10)
    paragraph(page, PROSE)
    page.grid([40, 200, 360], [280, 260, 240])
    for y, name, value in ((266, "Greatest height", "12.5"), (246, "Weight when empty", "3,400")):
        page.drawString(44, y, name)
        page.drawRightString(356, y, value)
    page.circle(200, 120, 60, fill=1)
    source = saved(page)

    result = run(source)

    made = characters(result.pdf)
    assert not re.search("[A-Za-z]", made.text)
    assert "12.5" in made.text and "3,400" in made.text
    old, new = picture(source), picture(result.pdf)
    assert (old[2 * 162 :] == new[2 * 162 :]).all()  # the figure
    assert (old[2 * 118 :, 2 * 198 :] == new[2 * 118 :, 2 * 198 :]).all()  # the numbers and rules
    title = np.flatnonzero(made.inside([0, 0, WIDTH, 40]) & made.inked)
    assert all("Sans" in made.fonts[at] and "Bold" in made.fonts[at] for at in title)
    assert made.boxes[title][:, ::2].mean() == pytest.approx(WIDTH / 2, abs=2)
    assert (new[:80] == (204, 0, 0)).all(axis=2).any()
    assert PROSE in engine.texts
    assert_sound(source, result)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_rotated_and_cropped_page_is_set_upright(page, engine, turns):
    page.translate(WIDTH / 2, HEIGHT / 2)
    page.rotate(90 * turns)
    paragraph(page, PROSE, -150, 100, 300)
    with pikepdf.open(source := saved(page), allow_overwriting_input=True) as pdf:
        pdf.pages[0].Rotate, pdf.pages[0].CropBox = 90 * turns, [10, 20, 390, 370]
        pdf.save()
    result = run(source)
    assert result.boxes[0]["bbox"][:2] == pytest.approx(result.boxes[0]["source_bbox"][:2], abs=3)
    both = picture(result.folder / "bilingual.pdf")
    left, right = np.hsplit(both, 2)
    assert (left == picture(source)).all() and (right == picture(result.pdf)).all()
    assert_sound(source, result)


def test_a_form_xobject_is_rewritten_only_for_the_page_that_is_translated(page, engine):
    page.beginForm("shared")
    paragraph(page, PROSE)
    page.endForm()
    for _ in range(2):
        page.doForm("shared")
        page.showPage()
    result = run(source := saved(page), pages="1")
    assert "pump" not in characters(result.pdf).text
    assert (picture(source, 2) == picture(result.pdf, 2)).all()


def test_what_shares_an_operator_with_erased_text_stays_in_place(page, engine):
    with pikepdf.open(
        source := saved(page.drawString(0, 0, " ") or page), allow_overwriting_input=True
    ) as pdf:
        content = b"Q q 1 0 0 1 5 0 cm BT /F1 10 Tf 90 Tz 14 TL 40 340 Td 3 1"
        content += b' (Total amount due            1,250) " ET'
        pdf.pages[0].Contents = pdf.make_stream(content)
        pdf.save()
    old, new = characters(source), characters(run(source).pdf)
    assert "Total" not in new.text
    assert new.boxes[new.text.index("5")] == pytest.approx(old.boxes[old.text.index("5")], abs=0.05)


def test_links_follow_their_words_and_bookmarks_and_fields_survive(page, engine):
    page.drawString(40, 340, "For all other questions please read the manual")
    start = 40 + page.stringWidth("For all other questions please read ")
    page.linkURL("https://example.org/", (start, 337, start + 46, 349))
    page.bookmarkPage("top")
    page.addOutlineEntry("Questions", "top")
    page.acroForm.textfield(name="name", x=40, y=200, value="12")
    engine.answer = {
        "For all other questions please read [1]the manual[/1]": "[1]手册[/1]解答所有其他问题",
        "Questions": "问题",
    }.__getitem__
    source = saved(page)
    result = run(source)
    with pikepdf.open(result.pdf) as pdf, pikepdf.open(result.folder / "bilingual.pdf") as both:
        assert [float(x) for x in list(pdf.pages[0].Annots[0].Rect)[::2]] == pytest.approx([40, 60])
        assert pdf.open_outline().root[0].title == both.open_outline().root[0].title == "问题"
        assert pdf.Root.AcroForm.Fields[0].V == both.Root.AcroForm.Fields[0].V == "12"
        lefts = [float(a.Rect[0]) for a in both.pages[0].Annots if a.Subtype == "/Link"]
        assert lefts == pytest.approx([40, start - WIDTH], abs=0.01)
    assert_sound(source, result)


def test_alternate_pages_pair_each_original_with_its_translation(page, engine):
    paragraph(page, PROSE)
    result = run(source := saved(page), bilingual="alternate")
    both = result.folder / "bilingual.pdf"
    assert (picture(both, 1) == picture(source)).all()
    assert (picture(both, 2) == picture(result.pdf)).all()


def test_a_file_that_has_lost_its_trailer_is_translated(page, engine):
    paragraph(page, PROSE)
    (source := saved(page)).write_bytes(source.read_bytes().partition(b"\nxref")[0])
    assert "pump" not in characters(run(source).pdf).text


def test_a_missing_font_is_named_before_any_work(page, engine, monkeypatch):
    latin = [font for font in fonts.installed(None) if not font.covers("的")]
    monkeypatch.setattr(fonts, "installed", lambda path: latin)
    paragraph(page, PROSE)
    with pytest.raises(DoclaneError, match="fonts-noto-cjk"):
        run(saved(page))
    assert engine.requests == []


def test_a_repeat_needs_no_analysis_and_no_engine_and_gives_the_same_bytes(
    page, engine, monkeypatch
):
    paragraph(page, PROSE)
    first = run(source := saved(page), kept := Checkpoints())
    monkeypatch.setattr("doclane.operations.convert.convert_file", None)
    second = run(source, kept)
    assert len(engine.requests) == 1
    for name in ("translated.pdf", "bilingual.pdf", "report.json"):
        assert (first.folder / name).read_bytes() == (second.folder / name).read_bytes()
    assert run(source, kept, to="zh-Hant").boxes


def test_an_encrypted_file_is_translated_with_its_password(page, engine, tmp_path):
    paragraph(page, PROSE)
    with pikepdf.open(saved(page)) as pdf:
        pdf.save(
            locked := tmp_path / "locked.pdf", encryption=pikepdf.Encryption(user="u", owner="o")
        )
    with pytest.raises(DoclaneError, match="password_required"):
        run(locked)
    assert "pump" not in characters(run(locked, password="u").pdf).text
