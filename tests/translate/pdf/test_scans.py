"""Print in scans and picture files is covered, and its translation set in its place."""

from types import SimpleNamespace

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageChops, ImageDraw
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from doclane.document.box import Box
from doclane.operations.translate.pdf import document
from doclane.operations.translate.pdf.regions import SourceRegion
from tests.translate.pdf.pages import HEIGHT, PROSE, WIDTH, characters, paragraph, picture, saved
from tests.translate.support import run

PAPER, RED = (236, 226, 200), (215, 30, 40)


@pytest.fixture
def scan(tmp_path):
    """Two pixels for a point."""
    typed = Canvas(str(tmp_path / "typed.pdf"), (WIDTH, HEIGHT))
    paragraph(typed, PROSE)
    typed.line(40, 300, 360, 300)
    typed.save()
    return Image.fromarray((picture(tmp_path / "typed.pdf") / 255 * PAPER).astype(np.uint8))


def _with_layer(page, scan):
    page.drawImage(ImageReader(scan), 0, 0, WIDTH, HEIGHT)
    page.addLiteral("3 Tr")
    paragraph(page, PROSE)
    return saved(page)


def test_print_is_covered_with_its_paper_and_a_seal_and_a_rule_stay(page, engine, scan):
    ImageDraw.Draw(scan).ellipse((480, 70, 600, 190), outline=RED, width=5)
    engine.answer = lambda _: "水泵把水从下面的水箱送到上面的水箱里去，然后停下来。"

    result = run(source := _with_layer(page, scan))

    old, new = picture(source).astype(int), picture(result.pdf).astype(int)
    is_seal = abs(old - RED).max(axis=2) < 10
    assert abs(new - old)[is_seal].max(axis=1).mean() < 12
    last_lines = np.s_[132:176, 70:470]
    assert old[last_lines].min() < 80 and abs(new[last_lines] - PAPER).max() < 12
    assert (old[195:] == new[195:]).all()
    assert characters(result.pdf).text.strip() == engine.answer("")  # the old layer is gone too
    assert result.boxes[0]["bbox"][:2] == pytest.approx([40, 52], abs=3)
    assert (result.report["added_pages"], result.report["findings"]) == ([], [])
    left, right = np.hsplit(picture(result.folder / "bilingual.pdf"), 2)
    assert abs(left - old).max() < 40 and abs(right - new).max() < 40


@pytest.mark.parametrize("right", [740, 162])  # a line, and two words
def test_print_that_the_text_layer_lacks_is_named(page, engine, scan, right):
    scan.paste(scan.crop((60, 98, right, 126)), (60, 400))
    result = run(_with_layer(page, scan))
    [finding] = result.report["findings"]
    assert finding["code"] == "text_left" and "text_left" in result.codes
    assert Box(*finding["bbox"]).holds_point(60, 207)


def test_a_signature_that_crosses_the_print_stays(page, engine, scan):
    flourish = [(500, 215), (520, 100), (545, 210), (570, 105)]
    ImageDraw.Draw(scan).line(flourish, fill=(20, 40, 190), width=4)
    engine.answer = lambda _: "水泵把水送到上面的水箱里去，然后停下来。"
    result = run(source := _with_layer(page, scan))
    is_blue = [(p[..., 2] > 170) & (p[..., 0] < 60) for p in (picture(source), picture(result.pdf))]
    assert is_blue[1].sum() > 0.9 * is_blue[0].sum()


@pytest.mark.parametrize("angle", [3, 90])
def test_a_picture_file_is_translated_along_its_print(engine, scan, tmp_path, angle):
    scan = scan.crop((0, 40, 800, 300))
    scan.rotate(angle, Image.Resampling.BICUBIC, True, fillcolor=PAPER).save(tmp_path / "a.png")
    engine.answer = lambda _: "水泵把水从下面的水箱送到上面的水箱里去，然后停下来。"

    result = run(tmp_path / "a.png", ocr="auto")

    assert engine.texts[0].startswith("The pump moves water")
    made = characters(result.pdf)
    first, last = (made.boxes[made.text.index(c)].reshape(2, 2).mean(axis=0) for c in "泵箱")
    across, down = last - first
    assert np.degrees(np.arctan2(-down, across)) == pytest.approx(angle, abs=1)
    assert (result.report["added_pages"], result.report["findings"]) == ([], [])


def test_text_whose_place_is_not_known_follows_on_an_added_page(page, engine, scan, monkeypatch):
    table = SimpleNamespace(type="table", page=1, metadata={"engine": "vision"})
    cells = [
        SourceRegion(table, "cell", Box(40, 50, 360, 90), text, 0, at)
        for at, text in enumerate(["Pump", "Valve"])
    ]
    monkeypatch.setattr(document, "regions_by_page", lambda _: {1: cells})
    engine.answer = {"Pump": "泵", "Valve": "阀"}.__getitem__
    result = run(source := _with_layer(page, scan))
    assert (picture(source) == picture(result.pdf)).all()
    assert characters(result.pdf, 2).text.split() == ["泵", "|", "阀"]
    assert "scanned_page" in result.codes
    left = {"code": "text_left", "page": 1, "bbox": [40, 50, 360, 90], "text": "Pump Valve"}
    assert result.report["findings"] == [left]


@pytest.mark.parametrize("angle", [0, 2])
def test_a_heading_that_runs_into_its_paragraph_is_translated_with_it(
    page, engine, tmp_path, angle
):
    paragraph(page, text := f"Abstract: {PROSE}")
    scan = Image.fromarray(picture(saved(page))[40:300])
    scan.rotate(angle, Image.Resampling.BICUBIC, fillcolor="white").save(tmp_path / "a.png")
    engine.answer = lambda _: "摘要：水泵把水从下面的水箱送到上面的水箱里去，然后停下来。"

    result = run(tmp_path / "a.png", ocr="auto", with_document=True)

    assert "# Abstract" in (result.folder / "document.md").read_text()
    assert engine.texts == [text]
    assert (result.report["added_pages"], result.report["findings"]) == ([], [])
    assert _bare(result.pdf).min() > 150


def test_so_is_one_on_a_digital_page(page, engine):
    paragraph(page, text := f"Abstract: {PROSE}")
    result = run(saved(page), with_document=True)
    assert "# Abstract" in (result.folder / "document.md").read_text()
    assert engine.texts == [text]


def _read_as(monkeypatch, text, box):
    element = SimpleNamespace(type="paragraph", page=1, text=text, metadata={"confidence": 0.99})
    regions = [SourceRegion(element, "paragraph", box, text)]
    monkeypatch.setattr(document, "regions_by_page", lambda _: {1: regions})


def test_light_print_on_a_dark_panel_stays_light_on_dark(page, engine, monkeypatch):
    page.rect(36, 335, 90, 17, fill=1)
    page.setFillGray(1)
    page.drawString(40, 340, "Notes for teachers")
    _read_as(monkeypatch, "Notes for teachers", Box(39, 51, 116, 63))
    engine.answer = lambda _: "教学"
    pixels = picture(run(saved(page)).pdf)
    assert pixels[100:126, 80:120].max() > 180 and pixels[100:126, 130:246].max() < 30


def test_print_with_a_fraction_in_it_stays_and_gets_a_note(page, engine, monkeypatch):
    for x, y, text in ((40, 340, "The flow is q ="), (108, 345, "dV"), (110, 334, "dt")):
        page.drawString(x, y, text)
    page.rect(106, 342.5, 16, 0.5, stroke=0, fill=1)
    page.drawString(126, 340, "at all times, whatever the level in the upper tank.")
    text = "The flow is q = dV dt at all times, whatever the level in the upper tank."
    _read_as(monkeypatch, text, Box(39, 46, 325, 68))
    result = run(source := saved(page))
    assert result.boxes[0]["tier"] == "noted"
    assert [(f["code"], f["text"]) for f in result.report["findings"]] == [("text_left", text)]
    assert (picture(source)[:138] == picture(result.pdf)[:138]).all()


def _draw_bent(page, scan):
    columns = np.asarray(scan).transpose(1, 0, 2)
    bent = [np.roll(dots, round(20 * np.sin(x / 110)), axis=0) for x, dots in enumerate(columns)]
    page.drawImage(ImageReader(Image.fromarray(np.stack(bent, axis=1))), 0, 0, WIDTH, HEIGHT)


def test_print_that_bends_is_covered_and_its_translation_bends_too(page, engine, scan, monkeypatch):
    _draw_bent(page, scan)
    _read_as(monkeypatch, PROSE, Box(38, 40, 362, 96))
    engine.answer = lambda _: "水" * 30
    result = run(saved(page))
    assert (result.boxes[0]["tier"], result.report["findings"]) == ("fit", [])
    made = characters(result.pdf)
    xs, ys = made.boxes[made.inked][:28, :2].T
    assert np.ptp(ys - 10 * np.sin((xs + 5) / 55)) < 4 and np.ptp(ys) > 15
    assert _bare(result.pdf)[80:170, 70:730].min() > 150


def _bare(file):
    """The first page without its text."""
    page = pdfium.PdfDocument(file)[0]
    for text in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT]):
        pdfium.raw.FPDFPageObj_SetIsActive(text.raw, False)
    return page.render(2).to_numpy().copy()


@pytest.mark.parametrize(
    "look",
    [
        {"fill": (110, 110, 110), "stroke_width": 5, "stroke_fill": (110, 110, 110)},
        {"fill": (230, 110, 110), "stroke_width": 5, "stroke_fill": (230, 110, 110)},
        {"fill": "white", "stroke_width": 2, "stroke_fill": "black"},
    ],
)
def test_a_dark_watermark_is_covered_with_the_print_that_it_crosses(page, engine, scan, look):
    mark = Image.new("RGB", scan.size, "white")
    ImageDraw.Draw(mark).text((400, 140), "SPECIMEN", font_size=130, anchor="mm", **look)
    scan = ImageChops.multiply(scan, mark.rotate(12, center=(400, 140), fillcolor="white"))
    result = run(source := _with_layer(page, scan))
    assert result.boxes[0]["tier"] == "fit"
    assert all(finding["code"] == "mark_covered" for finding in result.report["findings"])
    assert "mark_covered" in result.codes or look["fill"] != "white"  # the others can be lifted
    assert _bare(result.pdf)[106:168, 80:700].min() > 150
    assert (picture(source)[190:] == picture(result.pdf)[190:]).all()  # with the rule


@pytest.mark.parametrize("kind", ["signatures", "seals"])
@pytest.mark.parametrize("step", [(150, 0), (0, 110)])
def test_a_row_or_column_of_signatures_or_grey_seals_stays(page, engine, monkeypatch, kind, step):
    marks, found = Image.new("RGB", (800, 800), "white"), []
    for at in range(5):
        x, y = 60 + at * step[0], 150 + at * step[1]
        page.drawString(x / 2, HEIGHT - y / 2, "Harbour pilot")
        found.append(("paragraph", "Harbour pilot", Box(x / 2, y / 2 - 9, x / 2 + 60, y / 2 + 3)))
        if kind == "seals":
            ImageDraw.Draw(marks).ellipse((x, y - 52, x + 104, y + 52), outline=(70,) * 3, width=4)
        else:
            loops = [(x + 24 * n, y - 40 + 70 * (n % 2)) for n in range(6)]
            ImageDraw.Draw(marks).line(loops, (30,) * 3, 3)
    scan = ImageChops.multiply(Image.fromarray(picture(saved(page))), marks)
    scanned = Canvas(str(page.file), (WIDTH, HEIGHT))
    scanned.drawImage(ImageReader(scan), 0, 0, WIDTH, HEIGHT)
    scanned.save()
    _read_regions(monkeypatch, *found)

    result = run(page.file)

    assert len(result.boxes) == 5 and "mark_covered" not in result.codes
    assert (_bare(result.pdf)[np.asarray(marks) < 100] < 150).mean() > 0.97


def test_new_text_over_ink_that_stays_is_named(page, engine, scan):
    for x in range(200, 320, 20):  # too small for a watermark
        ImageDraw.Draw(scan).line([(x, 60), (x, 190)], fill=(0, 0, 0), width=12)
    assert "text_overlap" in run(_with_layer(page, scan)).codes


def test_pieces_of_a_displayed_formula_stay_and_an_inline_one_is_warned_of(
    page, engine, monkeypatch
):
    lines = {340: "Hence u = 0 holds, and", 310: "∑aijuxi(φ(u)v)xj dx", 296: "JU", 282: "where"}
    regions = []
    for y, text in lines.items():
        page.drawString(40, y, text.encode("ascii", "replace").decode())
        element = SimpleNamespace(type="paragraph", page=1, text=text, metadata={"confidence": 1})
        box = Box(39, 391 - y, 42 + page.stringWidth(text), 403 - y)
        regions.append(SourceRegion(element, "paragraph", box, text))
    monkeypatch.setattr(document, "regions_by_page", lambda _: {1: regions})
    result = run(source := saved(page))
    assert (engine.texts, result.codes) == ([lines[340], "where"], ["doubtful_text"])
    assert (picture(source)[160:212] == picture(result.pdf)[160:212]).all()


def test_a_grey_watermark_across_several_blocks_stays_whole(page, engine, monkeypatch):
    mark = Image.new("RGB", (800, 800), "white")
    ImageDraw.Draw(mark).line([(150, 60), (500, 330)], (160, 160, 160), 50)
    page.drawImage(ImageReader(mark), 0, 0, WIDTH, HEIGHT)
    regions = _typed_lines(page)
    scan = Image.fromarray(picture(saved(page)))
    scanned = Canvas(str(page.file), (WIDTH, HEIGHT))
    scanned.drawImage(ImageReader(scan), 0, 0, WIDTH, HEIGHT)
    scanned.save()
    monkeypatch.setattr(document, "regions_by_page", lambda _: {1: regions})
    result = run(page.file)
    assert (len(result.boxes), result.report["findings"]) == (4, [])
    assert (abs(_bare(result.pdf).astype(int) - np.asarray(mark)) > 60).mean() < 0.0005


def _typed_lines(page):
    text, regions = PROSE[:70], []
    for y in (340, 315, 290, 265):
        page.drawString(40, y, text)
        element = SimpleNamespace(type="paragraph", page=1, text=text, metadata={"confidence": 1})
        box = Box(39, 391 - y, 42 + page.stringWidth(text), 403 - y)
        regions.append(SourceRegion(element, "paragraph", box, text))
    return regions


def _read_regions(monkeypatch, *found):
    """Each is a kind, a text and a box."""
    regions = [
        SourceRegion(
            SimpleNamespace(type=kind, page=1, text=text, metadata={"confidence": 1}),
            kind,
            box,
            text,
        )
        for kind, text, box in found
    ]
    monkeypatch.setattr(document, "regions_by_page", lambda _: {1: regions})


def _typed(page, y, text):
    page.drawString(40, y, text)
    return Box(39, 391 - y, 42 + page.stringWidth(text), 403 - y)


def test_words_of_a_scan_that_were_taken_for_a_figure_are_named(page, engine, monkeypatch):
    prose, label = _typed(page, 340, PROSE[:60]), _typed(page, 300, "Pressure")
    _read_regions(monkeypatch, ("paragraph", PROSE[:60], prose), ("image", "Pressure", label))
    result = run(saved(page))
    assert [(f["code"], f["text"]) for f in result.report["findings"]] == [
        ("text_left", "Pressure")
    ]


def test_a_scanned_sentence_that_was_taken_for_a_formula_is_translated(page, engine, monkeypatch):
    texts = {340: "where y = f(x, c1, c2) stands for the general solution", 300: "F(x, y) = 0"}
    _read_regions(monkeypatch, *(("formula", t, _typed(page, y, t)) for y, t in texts.items()))
    result = run(source := saved(page))
    assert engine.texts == [texts[340]]
    assert (picture(source)[170:] == picture(result.pdf)[170:]).all()


def test_large_words_across_a_line_do_not_take_its_place(page, engine, monkeypatch):
    line = _typed(page, 340, text := PROSE[:60])
    page.setFillGray(0.6)
    page.setFontSize(40)
    page.rotate(30)
    page.drawString(200, 225, "DRAFT")
    stamp = "paragraph", "DRAFT", Box(45, 25, 190, 110)
    _read_regions(monkeypatch, ("paragraph", text, line), stamp)
    result = run(saved(page))
    assert engine.texts == [text] and result.boxes[0]["tier"] == "fit"
    assert "not_translated" in result.codes


def test_a_fraction_after_a_chinese_term_is_not_set_as_ocr_read_it(page, engine, monkeypatch):
    line = _typed(page, 370, PROSE[:60])
    for x, y, text in ((40, 340, "Expansion rate:"), (108, 345, "dV"), (110, 334, "dT")):
        page.drawString(x, y, text)
    page.rect(106, 342.5, 16, 0.5, stroke=0, fill=1)
    term = "paragraph", "体积的热膨胀系数：1dv", Box(39, 46, 125, 68)
    _read_regions(monkeypatch, ("paragraph", PROSE[:60], line), term)
    engine.answer = lambda _: "Die Ausdehnung des Volumens"
    result = run(source := saved(page), to="de", source_language="zh")
    assert result.boxes[-1]["tier"] == "noted"
    assert (picture(source)[92:136] == picture(result.pdf)[92:136]).all()


def test_chinese_lines_on_a_bent_page_are_kept_apart(page, engine, scan, monkeypatch):
    _draw_bent(page, scan)
    _read_as(monkeypatch, PROSE, Box(38, 40, 362, 96))
    engine.answer = lambda _: "水" * 96
    made = characters(run(saved(page)).pdf)
    boxes = made.boxes[made.inked]
    first, second = boxes[boxes[:, 0] < boxes[0, 0] + 2][:2]
    assert second[1] - first[1] > 1.25 * np.median(made.sizes[made.inked])
