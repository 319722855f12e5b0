"""Text layers that say something else than the page shows, or nothing."""

import string

import pikepdf
import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader

from doclane.converters.pdf import glyph_check, reader
from doclane.converters.pdf.page import read_page
from doclane.converters.pdf.scan_layer import judge_layer
from doclane.converters.pdf.text_layer import unchecked_text
from doclane.engines.ocr.rapid import small_engine
from tests.pdf.building import HEIGHT, WIDTH, convert, texts
from tests.pdf.false_fonts import FONTS, NOTO, VERA, write
from tests.support.documents import codes

ENGLISH = [
    "In July 2019 the Quay Office billed 48,217 euros (VAT included) for",
    "630 moorings; I will fix a quarterly size-of-hull levy at 5.5% if Ola agrees.",
]
CHINESE = [
    "港务局于三月十八日发布通知，东侧码头将关闭检修一个月。",
    "总价为48,217元（含税），余款于验收后支付。",
]


def swapping(these, those):
    return lambda letter: letter.translate(str.maketrans(these, those))


LIES = {
    "shifted": lambda letter: chr(ord(letter) + 3) if letter.isalpha() else letter,
    "all shifted, spaces too": lambda letter: chr(ord(letter) + 29),
    "digits": swapping(string.digits, "7401928365"),
    "two digits": swapping("69", "96"),
    "one letter as another that is there": swapping("c", "e"),
    "one letter as one that is not": swapping("d", "k"),
    "a capital": swapping("J", "M"),
    "a ring": swapping("o", "b"),
    "one digit as another that is there": swapping("7", "1"),
    "two letters": swapping("ei", "ie"),
    "as Chinese": lambda letter: chr(0x7260 + ord(letter)) if letter.isalpha() else letter,
    "all the same": lambda letter: "?" if letter.isalpha() else letter,
}


@pytest.fixture
def no_ocr(monkeypatch):
    monkeypatch.setattr(reader, "_load_ocr", lambda file: pytest.fail("OCR was loaded"))


@pytest.mark.parametrize("lie", LIES)
def test_a_false_map_is_rebuilt_or_else_warned_of(tmp_path, lie):
    path = write(tmp_path / "a.pdf", [ENGLISH], LIES[lie])

    document = convert(path, ocr="auto")

    assert (texts(document), codes(document)) == ([" ".join(ENGLISH)], [])
    assert codes(convert(path)) in (["doubtful_text"], ["no_text"])


@pytest.mark.parametrize(
    ("line", "claims"),
    [
        ("In 1994 the warden’s “spring” dues — €49 — rose.", swapping("’“”—€", "9<=4¬")),
        ("The warden’s dues – all of them – are for the crêpes.", swapping("’–ê", "íñÍ")),
        ("The ﬁrst of the moorings is ﬁne.", swapping("ﬁ", "r")),
    ],
)
def test_punctuation_that_is_mapped_to_digits_and_letters_is_read(tmp_path, line, claims):
    path = write(tmp_path / "a.pdf", [[line, *ENGLISH]], claims)

    document = convert(path, ocr="auto")

    assert (" ".join(texts(document)), codes(document)) == (
        " ".join([line, *ENGLISH]).replace("ﬁ", "fi"),
        [],
    )
    assert codes(convert(path)) == ["doubtful_text"]


@pytest.mark.parametrize(
    ("matrix", "is_read"), [(".8 0 0 .8 30 40", True), ("0 .7 -.7 0 600 20", False)]
)
def test_glyphs_that_share_a_claim_in_a_form_are_read_or_else_warned_of(tmp_path, matrix, is_read):
    path = write(tmp_path / "a.pdf", [CHINESE], swapping("港码验。通检", "ÿÿÿ2ÿĀ"), NOTO)
    with pikepdf.open(path, allow_overwriting_input=True) as file:
        form = file.pages[0].as_form_xobject()
        page = file.add_blank_page(page_size=(600, 800))
        page.Resources = pikepdf.Dictionary(XObject=pikepdf.Dictionary(X=form))
        page.Contents = file.make_stream(f"{matrix} cm /X Do".encode())
        file.save()

    document = convert(path, ocr="auto", pages="2")

    assert codes(document) == ([] if is_read else ["doubtful_text"])
    assert texts(document) == ["".join(CHINESE)] or not is_read


def test_a_stroke_in_a_font_of_figures_is_a_one(tmp_path):
    path = write(tmp_path / "a.pdf", [["29.l 30.l 45 l 678"]], lambda letter: None)

    assert texts(convert(path, ocr="auto")) == ["29.1 30.1 45 1 678"]


@pytest.mark.parametrize("claims", ["ÿÿÿ2ÿĀ", "¬\xa0~2\x80\x80", "g_81()", "\u200f\u200eN2ÿÿ"])
def test_some_chinese_that_is_mapped_to_latin_is_read(tmp_path, claims):
    lies = swapping("港码验。通检", claims)
    path = write(tmp_path / "a.pdf", [CHINESE], lies, NOTO)

    document = convert(path, ocr="auto")

    assert (texts(document), codes(document)) == (["".join(CHINESE)], [])
    assert "doubtful_text" in codes(convert(path))


@pytest.mark.parametrize("font", [{"type3": True}, {"font": NOTO}, {"font": FONTS / "VeraBI.ttf"}])
@pytest.mark.parametrize("claim", [LIES["digits"], lambda letter: None])
def test_fonts_of_every_type_are_read_from_their_glyphs(tmp_path, font, claim):
    document = convert(write(tmp_path / "a.pdf", [ENGLISH], claim, size=8, **font), ocr="auto")

    assert (texts(document), codes(document)) == ([" ".join(ENGLISH)], [])


@pytest.mark.parametrize(
    "claim",
    [
        lambda letter: None,
        lambda letter: None if letter in "港付" else letter,
        lambda letter: chr(ord(letter) + 7) if letter.isalpha() else letter,
    ],
)
def test_chinese_is_read_from_its_glyphs(tmp_path, claim):
    document = convert(write(tmp_path / "a.pdf", [CHINESE], claim, NOTO), ocr="auto")

    assert ("".join(texts(document)), codes(document)) == ("".join(CHINESE), [])


def test_a_wrong_letter_is_found_where_no_list_knows_the_words(tmp_path):
    lines = [
        "Die Nachtschicht zog jedes Boot aus dem Becken,",
        "bevor der Sturm die Bojen losriss.",
    ]

    document = convert(write(tmp_path / "a.pdf", [lines], swapping("z", "k")), ocr="auto")

    assert (texts(document), codes(document)) == ([" ".join(lines)], [])


def test_codes_that_pass_for_hebrew_keep_their_order(tmp_path):
    line = "東側の桟橋は三月に修理のため閉鎖されます。"

    assert texts(
        convert(write(tmp_path / "a.pdf", [[line]], lambda _: None, NOTO), ocr="auto")
    ) == [line]


@pytest.mark.parametrize("claim", [swapping("=+<±", "ZC!G"), lambda letter: None])
def test_signs_are_named_by_their_shapes_without_ocr(tmp_path, no_ocr, claim):
    document = convert(write(tmp_path / "a.pdf", [["=+<±"]], claim), ocr="auto")

    assert (texts(document), codes(document)) == (["=+<±"], [])


@pytest.mark.parametrize(
    ("lines", "font"), [(ENGLISH, {}), (ENGLISH, {"type3": True}), (CHINESE, {"font": NOTO})]
)
def test_an_honest_file_needs_no_ocr(tmp_path, no_ocr, lines, font):
    document = convert(write(tmp_path / "a.pdf", [lines], **font), ocr="auto")

    assert "".join(texts(document)).replace(" ", "") == "".join(lines).replace(" ", "")
    assert codes(document) == []


def test_a_page_reads_the_same_alone_as_after_others(tmp_path):
    pages = [ENGLISH, ["Berth 69 costs 96 euros."]]
    path = write(tmp_path / "a.pdf", pages, LIES["two digits"])

    alone, together = (texts(convert(path, ocr="auto", pages=chosen)) for chosen in ("2", "1-2"))

    assert alone == together[1:] == pages[1]


def scanned(pdf, layer, under):
    """A picture of `ENGLISH`, with `layer` as its text."""
    picture = Image.new("L", (3 * WIDTH, 3 * HEIGHT), 245)
    for row, line in enumerate(ENGLISH):
        place = 180, 600 + 48 * row
        ImageDraw.Draw(picture).text(place, line, 20, ImageFont.truetype(VERA, 33), "ls")

    def lay_picture():
        pdf.canvas.drawImage(ImageReader(picture), 0, 0, WIDTH, HEIGHT)

    def lay_text():
        for row, (line, printed) in enumerate(zip(layer, ENGLISH, strict=True)):
            text = pdf.canvas.beginText(60, HEIGHT - 200 - 16 * row)
            text.setFont("Helvetica", 11)
            text.setTextRenderMode(0 if under else 3)
            width = ImageFont.truetype(VERA, 33).getlength(printed) / 3
            text.setHorizScale(100 * width / pdf.canvas.stringWidth(line, "Helvetica", 11))
            text.textOut(line)
            pdf.canvas.drawText(text)

    for step in (lay_text, lay_picture) if under else (lay_picture, lay_text):
        step()
    return pdf.save()


@pytest.mark.parametrize("under", [False, True])
def test_a_scan_with_a_bad_text_layer_is_read_again(pdf, under):
    path = scanned(pdf, [ENGLISH[0].replace("48", "4B"), ENGLISH[1].replace("oor", "cor")], under)

    assert " ".join(texts(convert(path, ocr="auto"))) == " ".join(ENGLISH)
    assert codes(convert(path)) == ["doubtful_text"]


@pytest.mark.parametrize("under", [False, True])
def test_a_scan_keeps_a_good_text_layer(pdf, under):
    document = convert(scanned(pdf, ENGLISH, under), ocr="auto")

    assert (texts(document), codes(document)) == ([" ".join(ENGLISH)], [])
    assert "confidence" not in document.elements[0].metadata


@pytest.mark.parametrize(("printed", "claimed"), [("berth 7.", "berth 1."), ("slipway", "slipwey")])
def test_one_error_in_any_line_of_a_long_text_layer_is_found(pdf, printed, claimed):
    lines = [f"The fee is {100 + 37 * row} euros." for row in range(10)]
    lines += ["Clear the weed."] * 7 + ["Clear the slipway.", "Clear berth 7."] + ["Go home."] * 12
    pdf.lines(60, 100, lines, 14)
    file = pdfium.PdfDocument(pdf.save())
    content = read_page(file, file[0], 1, unchecked_text(file[0])).content

    for run in content.runs:
        run.text = run.text.replace(printed, claimed)

    assert judge_layer(small_engine(), file[0], content, 0) == "unsure"


def test_a_text_layer_without_the_punctuation_of_its_scan_is_bad(pdf):

    pdf.lines(60, 100, [f"Ropes, buoys and chains for berth {n}." for n in "ABCD"], 14)
    file = pdfium.PdfDocument(pdf.save())
    content = read_page(file, file[0], 1, unchecked_text(file[0])).content
    assert judge_layer(small_engine(), file[0], content, 0) == "good"

    for run in content.runs:
        run.text = run.text.replace(",", " ").replace(".", " ")
    assert judge_layer(small_engine(), file[0], content, 0) == "bad"


def test_a_bar_and_a_circled_number_are_no_reason_to_examine_a_font(tmp_path, monkeypatch):
    monkeypatch.setattr(glyph_check, "_examine", lambda *_: pytest.fail("it was examined"))
    lines = ["第一，②款：一年（暂定）。", "一月起、③款照旧；"]

    document = convert(write(tmp_path / "a.pdf", [lines], lambda letter: letter, font=NOTO))

    assert ("".join(texts(document)), codes(document)) == ("".join(lines), [])


def test_a_border_of_ornaments_that_claim_to_be_chinese_is_a_line(tmp_path, no_ocr):
    path = write(tmp_path / "a.pdf", [["完。", "❀" * 20]], swapping("❀", "櫰"), NOTO)

    document = convert(path, ocr="auto")

    assert ("".join(texts(document)).replace(" ", ""), codes(document)) == ("完。" + "─" * 20, [])
