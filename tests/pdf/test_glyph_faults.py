"""Letters, signs and spaces that a PDF's text gives in another way than its print does."""

import re
from types import SimpleNamespace

import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pytest
from fontTools.ttLib import TTFont
from reportlab.pdfbase import pdfmetrics

from doclane.converters.pdf.characters import Characters, _keep_spaces_at_false_breaks
from doclane.converters.pdf.overprint import without_overprint
from doclane.converters.pdf.runs import build_runs
from doclane.converters.pdf.text_layer import unchecked_text
from doclane.engines.pdfium.frame import Frame
from doclane.pages.content import Run
from doclane.pages.lines import split_run
from tests.pdf import false_fonts
from tests.pdf.building import CHINESE, HEIGHT, PROSE, convert, texts
from tests.pdf.test_files import handwritten
from tests.support.documents import codes


def shown(tmp_path, operators, font=b"/Subtype/Type1/BaseFont/Helvetica"):
    content = b"BT/F 10 Tf 60 600 Td %s ET" % operators
    return texts(convert(handwritten(tmp_path / "a.pdf", content, font)))


@pytest.mark.parametrize("ocr", ["never", "auto"])
@pytest.mark.parametrize("claims", [{"ﬁ": "i", "ﬂ": "l"}, {"ﬁ": "f", "ﬂ": "f"}])
def test_a_ligature_that_is_mapped_to_one_letter_is_whole_again(tmp_path, claims, ocr):
    line = "If the ﬁrst ﬂoat is full, ﬁll the ﬂask and let the ﬁnal ﬂood in."
    path = false_fonts.write(tmp_path / "a.pdf", [[line]], lambda c: claims.get(c, c))

    assert texts(convert(path, ocr=ocr)) == [line.replace("ﬁ", "fi").replace("ﬂ", "fl")]


def test_a_space_under_a_ligature_does_not_part_its_word(tmp_path):
    font = b"/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[65/fi]>>"

    assert shown(tmp_path, b"[(The A)278( )(rst tide)]TJ", font) == ["The first tide"]


def test_a_narrow_gap_between_two_words_is_a_space(tmp_path):
    words = b"[(Table )(of)-70(Contents and river)-110(dues)]TJ"

    assert shown(tmp_path, words) == ["Table of Contents and river dues"]


@pytest.mark.parametrize(("head", "tail"), [("under", "stand"), ("ord", "re")])
def test_a_narrow_gap_in_a_word_is_no_space(tmp_path, head, tail):
    words = f"[(We {head})-105({tail} it)]TJ".encode()

    assert shown(tmp_path, words) == [f"We {head}{tail} it"]


@pytest.mark.parametrize(
    ("words", "text"), [(["INSIDE", "THIS", "ISSUE"], "INSIDE THIS ISSUE"), (["XQZV"], "X Q Z V")]
)
def test_letter_spaced_words_are_words(tmp_path, words, text):
    spread = "-600".join("-260".join(f"({letter})" for letter in word) for word in words)

    assert shown(tmp_path, f"[{spread}]TJ".encode()) == [text]


def test_the_grave_accent_of_a_rupee_font_is_the_rupee_sign(tmp_path):
    font = b"/Subtype/Type1/BaseFont/RupeeForadian/Encoding/WinAnsiEncoding"

    assert shown(tmp_path, b"(` 4,500)Tj", font) == ["₹ 4,500"]


def test_a_tilde_that_is_drawn_by_itself_joins_its_letter(tmp_path):
    assert shown(tmp_path, b"[(El Ni)-110(\\304)443(no came)]TJ") == ["El Niño came"]


@pytest.mark.parametrize(
    ("font", "signs"), [(b"Wingdings", b"(\\376) Tj"), (b"Wingdings2", b"(R) Tj")]
)
def test_a_letter_in_wingdings_is_its_sign(tmp_path, font, signs):
    font = b"/Subtype/TrueType/BaseFont/%s/Encoding/WinAnsiEncoding" % font

    assert shown(tmp_path, signs, font) == ["☑"]


def test_the_digits_of_a_page_number_that_are_set_from_the_last_are_in_order(pdf):
    pdf.prose(60, 200)
    for x, digit in ((311.12, "3"), (305.56, "8"), (300, "5")):
        pdf.text(x, 770, digit)

    assert texts(pdf.convert()) == [PROSE, "583"]


@pytest.mark.parametrize(("unseen", "warnings"), [("128", []), ("1280", ["unseen_text"])])
def test_an_unseen_number_of_up_to_three_digits_is_not_warned_of(pdf, unseen, warnings):
    pdf.prose(60, 200)
    pdf.canvas.setFillGray(1)
    pdf.text(60, 400, unseen)

    document = pdf.convert()

    assert codes(document) == warnings
    assert unseen not in document.to_markdown()


@pytest.mark.parametrize(("y", "text"), [(200, "Set max_depth now"), (197, "Set max depth now")])
def test_a_short_rule_on_the_baseline_is_an_underscore(pdf, y, text):
    end = 60 + pdfmetrics.stringWidth("Set max", "Helvetica", 10)
    pdf.text(60, 200, "Set max")
    pdf.canvas.rect(end + 0.6, HEIGHT - y, 3, 0.4, stroke=0, fill=1)
    pdf.text(end + 3.6, 200, "depth now")

    assert texts(pdf.convert()) == [text]


def test_a_sign_that_is_printed_over_an_amount_does_not_cut_it():
    run = Run("17,179 $", 100, 50, 128, 60, 10, starts=[100, 105, 110, 113, 118, 123, 128, 119])

    assert [piece.text for piece in split_run(run, [118.9])] == ["17,179 ", "$"]


def test_a_telephone_number_is_no_item_of_a_list(pdf):
    pdf.prose(60, 200)
    pdf.lines(60, 300, ["(870) 931-0505", "", "", "(870)-931-0506"])

    assert texts(pdf.convert(), "paragraph")[1:] == ["(870) 931-0505", "(870)-931-0506"]


def test_chinese_that_is_spread_over_its_line_gains_no_spaces(pdf):
    for index, character in enumerate("技术开发合同"):
        pdf.text(100 + 22 * index, 200, character, 12, CHINESE)

    assert texts(pdf.convert()) == ["技术开发合同"]


def test_signs_that_all_claim_to_be_question_marks_are_read_by_their_shapes(tmp_path):
    line = "The dues are 40 & 60, in all 100 @ the quay & 20 @ the slip."
    path = false_fonts.write(tmp_path / "a.pdf", [[line]], lambda c: "?" if c in "&@" else c)

    assert texts(convert(path, ocr="auto")) == [line]


def test_the_name_of_symbol_does_not_vouch_for_a_map_of_its_first_codes(tmp_path):
    claims = {"×": "#", "±": "%", "÷": "&"}
    path = false_fonts.write(tmp_path / "a.pdf", [["× ± ÷"]], lambda c: claims.get(c, c))
    with pikepdf.open(path, allow_overwriting_input=True) as file:
        font = file.pages[0].Resources.Font.F
        font.BaseFont = font.DescendantFonts[0].BaseFont = pikepdf.Name.SymbolMT
        file.save(path)

    assert texts(convert(path, ocr="auto")) == ["× ± ÷"]


def test_print_that_is_mapped_to_spaces_is_warned_of_and_kept_as_a_picture(pdf, tmp_path):
    blank = false_fonts.write(tmp_path / "a.pdf", [["E(R)=R+b(M-R)"]], lambda c: " ")
    pdf.prose(40, 224)
    with (
        pikepdf.open(pdf.save(), allow_overwriting_input=True) as file,
        pikepdf.open(blank) as more,
    ):
        file.pages[0].add_overlay(more.pages[0])
        file.save(pdf.path)

    document = convert(pdf.path)

    assert [element.type for element in document.elements] == ["image", "paragraph"]
    assert codes(document) == ["doubtful_text"]


def test_a_letter_with_a_wide_box_is_no_ligature(tmp_path):
    path = false_fonts.write(tmp_path / "a.pdf", [["The iron pier is in ¡ne order"]], str)
    with pikepdf.open(path, allow_overwriting_input=True) as file:
        inner = file.pages[0].Resources.Font.F.DescendantFonts[0]
        inner.W[-1] = [600]
        claims = file.pages[0].Resources.Font.F.ToUnicode
        claims.write(claims.read_bytes().replace(b"<00a1>", b"<0069>"))
        file.save(path)

    assert texts(convert(path)) == ["The iron pier is in ine order"]


@pytest.mark.parametrize(
    ("drawn", "claim", "text"),
    [
        ("A novel by ¡e", "Ō", "A novel by Ōe"),
        ("The town of ¡me", "Ō", "The town of Ōme"),
        ("The sum ¡x is small", "Ʃ", "The sum Ʃx is small"),
        ("The angle ¡e is small", "Ɵ", "The angle Ɵe is small"),
        ("The sta¡on has a ¡e", "Ɵ", "The station has a tie"),
        ("We le¡ a¡er dark", "Ō", "We left after dark"),
    ],
)
def test_a_letter_that_calibri_gives_for_a_ligature_may_be_meant(tmp_path, drawn, claim, text):
    path = false_fonts.write(tmp_path / "a.pdf", [[drawn]], lambda c: claim if c == "¡" else c)

    assert texts(convert(path)) == [text]


@pytest.mark.parametrize("type3", [False, True])
@pytest.mark.parametrize(
    "line",
    [
        "THE ANNUAL REPORT IN SHORT",
        "The North American unit is sound, as the Treasury noted in April. It is Zoned.",
    ],
)
def test_capitals_that_are_mapped_to_small_letters_are_capitals(tmp_path, line, type3):
    def claim(letter):
        return letter.lower() if letter in "TANIOZ" else letter

    path = false_fonts.write(tmp_path / "a.pdf", [[line]], claim, type3=type3)

    assert texts(convert(path)) == [line]


def test_small_letters_before_capitals_stay_small(tmp_path):
    line = "The mAP of iOS at 5 kHz and 3 dB rose by 2 kWh, says eBAY, with pH and tRNA in bASIC."

    assert texts(convert(false_fonts.write(tmp_path / "a.pdf", [[line]]))) == [line]


def test_small_capitals_that_are_capitals_in_a_smaller_size_stay_small(tmp_path):
    line = "THE IPHONE OF THE NORTH AMERICAN UNIT"
    path = false_fonts.write(tmp_path / "a.pdf", [[line]], lambda c: c if c in "PU" else c.lower())
    with pikepdf.open(path, allow_overwriting_input=True) as file:
        head, shown, tail = re.split(b"[<>]", file.pages[0].Contents.read_bytes())
        sized = (
            b"/F %d Tf<%s>Tj" % (14 if letter in "PU" else 10, shown[4 * at : 4 * at + 4])
            for at, letter in enumerate(line)
        )
        file.pages[0].Contents.write(head + b"".join(sized) + tail.removeprefix(b"Tj"))
        file.save()

    assert texts(convert(path)) == ["the iPhone of the north american Unit"]


def test_typewritten_letters_with_spaces_between_them_make_no_word(tmp_path):
    assert shown(tmp_path, b"(F A C E)Tj", b"/Subtype/Type1/BaseFont/Courier") == ["F A C E"]


def test_a_ligature_whose_bytes_are_swapped_is_its_letters(tmp_path):
    line = "The ﬁrst ﬂoat is in the oﬃce."
    claims = {"ﬁ": "\u6600\u6900", "ﬂ": "\u6600\u6c00", "ﬃ": "\u6600\ucf00"}
    path = false_fonts.write(
        tmp_path / "a.pdf", [[line]], lambda c: claims.get(c, c), false_fonts.NOTO
    )

    assert texts(convert(path)) == ["The first float is in the office."]


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["Scores of 71-90 earn a well-paid post at -5 degrees."], None),
        (["The warden counted the moorings for the years 2019-", "2020 and wrote it down."], None),
        (
            ["The warden counted the moorings and made an agree-", "ment on the loose ones."],
            "agreement",
        ),
    ],
)
def test_a_printed_hyphen_that_is_mapped_to_a_soft_one_is_kept_unless_it_breaks_a_word(
    tmp_path, lines, text
):
    path = false_fonts.write(tmp_path / "a.pdf", [lines], lambda c: c.replace("-", "\u00ad"))

    printed = "".join(lines)
    assert texts(convert(path)) == [printed.replace("agree-ment", text) if text else printed]


def test_a_word_that_is_printed_again_within_one_text_object_is_read_once(tmp_path):
    assert shown(tmp_path, b"[(The north)1705(orth jetty)]TJ") == ["The north jetty"]


def test_the_outline_that_makes_text_bold_is_no_strike_or_drawing(pdf):
    font = TTFont(false_fonts.NOTO)
    glyphs, names = font.getGlyphSet(), font.getBestCmap()
    heading = "第一条三"
    for at, character in enumerate(heading):
        x = 60 + 14 * at
        pdf.text(x, 100, character, 14, CHINESE)
        glyphs[names[ord(character)]].draw(pen := false_fonts.PathPen())
        scale = f"0.014 0 0 0.014 {x} {HEIGHT - 100} cm"
        pdf.canvas.addLiteral(f"q {scale} 20 w {pen.steps} S Q")
    pdf.prose(60, 130)

    assert texts(pdf.convert()) == [heading, PROSE]


def test_a_type_3_font_is_bold_if_its_descriptor_says_so(tmp_path):
    path = false_fonts.write(tmp_path / "a.pdf", [["Pay the dues by Friday."]], type3=True)
    with pikepdf.open(path, allow_overwriting_input=True) as file:
        page = file.pages[0]
        page.Resources.Font.B = bold = file.make_indirect(pikepdf.Dictionary(page.Resources.Font.F))
        bold.FontDescriptor = pikepdf.Dictionary(FontName=pikepdf.Name.Made, FontWeight=700)
        head, shown, tail = re.split(b"[<>]", page.Contents.read_bytes())
        page.Contents.write(head + b"<%s>Tj/B 11 Tf<%s>" % (shown[:32], shown[32:]) + tail)
        file.save()

    assert convert(path).to_markdown() == "Pay the dues by **Friday.**\n"


def stated(text, shown):
    return b"/Span<</ActualText(%s)>>BDC(%s)Tj EMC" % (text, shown)


def test_an_italic_f_is_no_ligature_beside_ligatures_whose_text_is_stated(tmp_path):
    font = b"/Subtype/Type1/BaseFont/Times-Italic/Encoding<</Differences[1/fi 2/eacute]>>"
    words = b"(The o)Tj" + stated(b"ffi", b"\\001") + b"(ce is for a caf\\002.)Tj"

    assert shown(tmp_path, words, font) == ["The office is for a café."]


def characters_of(pdf):
    return unchecked_text(pdfium.PdfDocument(pdf.save())[0]).characters


def test_a_copy_in_a_deeper_font_on_the_same_baseline_is_read_once(pdf):
    pdf.text(60, 100, "1250")
    twice = characters_of(pdf).take(np.arange(4).repeat(2))
    twice.objects[1::2] += 1
    twice.boxes[1::2, 1] -= 2

    assert bytes(without_overprint(twice).codes.tolist()) == b"1250"


def test_a_gap_after_a_whole_chinese_stop_is_left_open_for_a_quote_that_is_drawn_later(pdf):
    pdf.text(60, 100, "单价含税、", font=CHINESE)
    pdf.text(115.5, 100, "合格", font=CHINESE)

    runs = build_runs(characters_of(pdf), Frame((0, 0, 600, 800), 0), ())

    assert [run.text for run in runs] == ["单价含税、", "合格"]


def test_a_space_is_kept_where_pdfium_sees_a_new_line_after_it():
    codes = np.array(list(map(ord, "d \r\nT")))
    characters = SimpleNamespace(
        places=np.array([0, 4]),
        boxes=np.array([[108.8, 456, 115.5, 468], [118.6, 456, 126, 468]]),
        matrices=np.array([[12, 0, 0, 12, 14, 458]] * 2),
        sizes=np.array([12, 12]),
        spaced=np.array([False, False]),
    )

    _keep_spaces_at_false_breaks(characters, codes)

    assert characters.spaced.tolist() == [False, True]


def test_capitals_that_stand_for_both_cases_keep_the_case_that_is_stated(tmp_path):
    path = false_fonts.write(tmp_path / "a.pdf", [["THE MRNA OF THE STAFF"]])
    with pikepdf.open(path, allow_overwriting_input=True) as file:
        head, glyphs, tail = re.split(b"[<>]", file.pages[0].Contents.read_bytes())
        spans = (
            b"/Span<</ActualText(%c)>>BDC<%s>Tj EMC" % (letter, glyphs[4 * at : 4 * at + 4])
            for at, letter in enumerate(b"The mRNA of the tSAF")
        )
        file.pages[0].Contents.write(head + b" ".join(spans) + tail.removeprefix(b"Tj"))
        file.save()

    assert "mRNA" in texts(convert(path))[0]


def test_unchecked_text_asks_for_ink_only_while_its_text_page_is_open(tmp_path, monkeypatch):
    path = false_fonts.write(tmp_path / "a.pdf", [["a+b"]], lambda c: c.replace("+", "\u200e"))
    page = pdfium.PdfDocument(path)[0]
    text_page, ink_boxes = page.get_textpage(), Characters.ink_boxes

    def while_open(characters, rows):
        assert text_page.raw
        return ink_boxes(characters, rows)

    monkeypatch.setattr(page, "get_textpage", lambda: text_page)
    monkeypatch.setattr(Characters, "ink_boxes", while_open)

    assert "".join(map(chr, unchecked_text(page).characters.codes)) == "a\ufffdb"
