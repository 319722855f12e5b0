"""The written file is read again, so a fault that setting overlooks is still reported."""

from types import SimpleNamespace

from doclane.document.box import Box
from doclane.operations.translate.pdf import document, setter
from doclane.operations.translate.pdf.drawing import Drawing
from doclane.operations.translate.pdf.regions import SourceRegion
from tests.translate.pdf.pages import PROSE, paragraph, saved
from tests.translate.support import run


def _found(result):
    return {finding["code"] for finding in result.report["findings"]}


def test_a_sound_page_has_no_findings(page, engine):
    paragraph(page, PROSE)
    assert run(saved(page)).codes == []


def test_source_text_that_stayed_is_named_with_what_was_set_over_it(page, engine, monkeypatch):
    page.drawString(40, 340, "Open the valve")
    monkeypatch.setattr(setter, "_erase", lambda result: None)
    result = run(saved(page))
    left = result.report["findings"][0]
    assert (left["code"], left["text"], left["page"]) == ("text_left", "Open the valve", 1)
    assert _found(result) == set(result.codes) == {"text_left", "text_overlap"}


def test_text_off_its_page_is_named(page, engine, monkeypatch):
    page.drawString(300, 340, "Open the valve")
    draw = Drawing.row

    def misplaced(drawing, row, size, scale):
        row.left = 385
        draw(drawing, row, size, scale)

    monkeypatch.setattr(Drawing, "row", misplaced)
    result = run(saved(page))
    assert _found(result) == set(result.codes) == {"text_off_page"}


def test_a_sentence_that_stays_in_a_figure_is_named(page, engine, monkeypatch):
    paragraph(page, PROSE)
    figure = SimpleNamespace(type="image", metadata={})
    regions = [SourceRegion(figure, "image", Box(30, 40, 370, 100), PROSE)]
    monkeypatch.setattr(document, "regions_by_page", lambda _: {1: regions})
    result = run(saved(page))
    assert (result.report["blocks"][0]["reason"], _found(result)) == ("figure", {"text_left"})


def test_the_labels_of_a_figure_and_a_picture_are_named(page, engine, monkeypatch):
    page.drawString(40, 340, "Inlet valve")
    page.drawString(40, 240, "10 20 30")
    figure = SimpleNamespace(type="image", metadata={})
    boxes = [
        Box(30, top, right, top + 50)
        for top, right in ((30, 200), (130, 200), (230, 200), (300, 50))
    ]
    regions = [SourceRegion(figure, "image", box, "") for box in boxes]
    monkeypatch.setattr(document, "regions_by_page", lambda _: {1: regions})
    found = [(f["code"], f["text"]) for f in run(saved(page)).report["findings"]]
    assert found == [("picture_unread", "Inlet valve"), ("picture_unread", "Picture")]


def _beside_a_figure(page, monkeypatch):
    page.drawString(40, 340, "Open the valve")
    text, figure = (SimpleNamespace(type=kind, metadata={}) for kind in ("paragraph", "image"))
    regions = [
        SourceRegion(text, "paragraph", Box(40, 50, 102, 64), "Open the valve"),
        SourceRegion(figure, "image", Box(110, 20, 300, 200), ""),
    ]
    monkeypatch.setattr(document, "regions_by_page", lambda _: {1: regions})
    return saved(page)


def test_new_text_keeps_off_the_blank_parts_of_a_figure(page, engine, monkeypatch):
    engine.answer = lambda _: "请先把这个阀门完全打开"
    result = run(_beside_a_figure(page, monkeypatch))
    assert result.boxes[0]["bbox"][2] <= 109 and _found(result) == {"picture_unread"}


def test_new_text_that_does_enter_a_figure_is_named(page, engine, monkeypatch):
    draw = Drawing.row

    def misplaced(drawing, row, size, scale):
        row.left = 150
        draw(drawing, row, size, scale)

    monkeypatch.setattr(Drawing, "row", misplaced)
    assert _found(run(_beside_a_figure(page, monkeypatch))) == {"text_overlap", "picture_unread"}


def test_a_few_words_that_stay_in_a_formula_are_named(page, engine, monkeypatch):
    lines = {340: "By Exercise 5, u = v. Then, for all v", 300: "y = max sin x + exp x + log x"}
    regions = []
    for y, text in lines.items():
        page.drawString(40, y, text)
        formula = SimpleNamespace(type="formula", metadata={})
        regions.append(SourceRegion(formula, "formula", Box(30, 388 - y, 370, 405 - y), text))
    monkeypatch.setattr(document, "regions_by_page", lambda _: {1: regions})
    assert [found["text"] for found in run(saved(page)).report["findings"]] == [lines[340]]


def test_a_placeholder_stays_and_is_named_unless_it_is_in_an_address(page, engine):
    page.drawString(40, 340, "Dear {{first name}}, see https://example.org/${user}/orders")
    page.drawString(40, 240, "{{signature}}")
    result = run(saved(page))
    kept = [b["source"] for b in result.report["blocks"] if b.get("reason") == "placeholder"]
    assert engine.texts == ["Dear [1], see [2]"]
    assert (kept, result.codes) == (["{{first name}}", "{{signature}}"], ["not_translated"])
