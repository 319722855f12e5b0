import argparse
import ctypes
import zlib
from pathlib import Path

import pikepdf
import pypdfium2 as pdfium
import pypdfium2.raw as raw
import pytest
import reportlab
from PIL import Image

from doclane.cli import inspect
from doclane.converters.pdf.fonts import style_named
from doclane.converters.pdf.heading_tags import HeadingTags
from doclane.engines.pdfium import source
from doclane.errors import DoclaneError
from tests.pdf.building import PROSE, Pdf, convert, texts
from tests.support.documents import codes

SENTENCE = "The east pontoon will be closed for repairs during March."


def handwritten(path, content, font=b"/Subtype/Type1/BaseFont/Helvetica", catalog=b"", more=()):
    """PDFium finds the objects without a cross-reference table."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R%s>>" % catalog,
        b"<</Type/Pages/Count 1/Kids[3 0 R]>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/StructParents 0"
        b"/Resources<</Font<</F<</Type/Font%s>>>>>>>>" % font,
        b"<</Length %d>>stream\n%s\nendstream" % (len(content), content),
        *more,
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    path.write_bytes(b"%PDF-1.7\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF\n")
    return path


@pytest.mark.parametrize("place", [b"60 588", b"84 600"], ids=["under it", "on its line"])
def test_a_tag_makes_a_heading_of_plain_type(tmp_path, place):
    content = (
        b"/H2<</MCID 0>>BDC BT/F 10 Tf 60 600 Td(Fuel)Tj ET EMC BT/F 10 Tf %b Td(Open.)Tj ET"
    ) % place
    tree = [
        b"<</Type/StructTreeRoot/K[6 0 R]/ParentTree<</Nums[0[6 0 R]]>>>>",
        b"<</Type/StructElem/S/H2/P 5 0 R/Pg 3 0 R/K 0>>",
    ]
    catalog = b"/MarkInfo<</Marked true>>/StructTreeRoot 5 0 R"

    document = convert(handwritten(tmp_path / "a.pdf", content, catalog=catalog, more=tree))

    assert document.to_markdown() == "## Fuel\n\nOpen.\n"


@pytest.mark.parametrize(
    ("inner", "outer", "is_heading"),
    [
        (b"/S/Span/P 7 0 R", b"/S/H2/P 5 0 R", True),
        (b"/S/Rubric/P 7 0 R", b"/S/Sect/P 5 0 R", True),
        (b"/S/P/P 7 0 R", b"/S/H2/P 5 0 R", False),
        (b"/S/H2/P 7 0 R", b"/S/Table/P 5 0 R", False),
        (b"/S/H2/P 5 0 R", b"/S/Sect/P 5 0 R", False),
        (b"/S/H2/P 6 0 R", b"/S/Sect/P 5 0 R", False),
        (b"/S/H2/P 12", b"/S/Sect/P 5 0 R", False),
    ],
    ids=["span", "own name", "paragraph", "table", "cut off", "circle", "no parent"],
)
def test_a_tag_counts_by_its_place_among_the_others(tmp_path, inner, outer, is_heading):
    content = b"/P<</MCID 0>>BDC BT/F 10 Tf 60 600 Td(Fuel)Tj ET EMC BT 60 588 Td(Open.)Tj ET"
    tree = [
        b"<</K 7 0 R/RoleMap<</Rubric/H2>>/ParentTree<</Nums[0[6 0 R]]>>>>",
        b"<<%b/Pg 3 0 R/K 0>>" % inner,
        b"<<%b/K 6 0 R>>" % outer,
    ]
    catalog = b"/MarkInfo<</Marked true>>/StructTreeRoot 5 0 R"

    document = convert(handwritten(tmp_path / "a.pdf", content, catalog=catalog, more=tree))

    assert texts(document, "heading") == ["Fuel"] * is_heading


def test_tags_are_read_in_a_locked_file_that_is_opened_anew_for_each_page(tmp_path, monkeypatch):
    content = b"/H2<</MCID 0>>BDC BT/F 10 Tf 60 600 Td(Fuel)Tj ET EMC BT 60 588 Td(Open.)Tj ET"
    tree = [b"<</K 6 0 R/ParentTree<</Nums[0[6 0 R]]>>>>", b"<</S/H2/P 5 0 R/K 0>>"]
    catalog = b"/MarkInfo<</Marked true>>/StructTreeRoot 5 0 R"
    with pikepdf.open(handwritten(tmp_path / "a.pdf", content, catalog=catalog, more=tree)) as pdf:
        pdf.pages.append(pdf.pages[0])
        pdf.save(tmp_path / "b.pdf", encryption=pikepdf.Encryption(user="tide", owner="tide"))
    monkeypatch.setattr(source, "PAGES_PER_OPENING", 1)

    with source.PdfSource(tmp_path / "b.pdf", "b.pdf", "tide") as opened:
        tags = HeadingTags(opened)
        for number in (1, 2):
            with opened.page(number):
                assert tags.of(number) == {0: 2}


@pytest.mark.parametrize(("narrow", "code"), [(600, ["lift tide\nopen dock"]), (280, [])])
def test_a_bitmap_font_is_one_for_code_if_its_pitch_is_fixed(tmp_path, narrow, code):
    letters = b"abcdefghijklmnopqrstuvwxyz"
    font = (
        b"/Subtype/Type1/BaseFont/Helvetica>>/T<</Type/Font/Subtype/Type3/FirstChar 97/LastChar 122"
        b"/FontMatrix[.001 0 0 .001 0 0]/FontBBox[0 -200 600 800]/Widths[%b]"
        b"/Encoding<</Differences[97%b]>>/CharProcs<<%b>>"
    ) % (
        b" ".join(b"%d" % (narrow if letter in b"fijlrt" else 600) for letter in letters),
        b"".join(b"/%c" % letter for letter in letters),
        b"".join(b"/%c 5 0 R" % letter for letter in letters),
    )
    glyph = b"<</Length 39>>stream\n600 0 0 0 250 700 d1 0 0 250 700 re f  \nendstream"
    content = (
        b"BT/F 10 Tf 60 630 Td(The warden gives these two orders before every morning tide:)Tj"
        b"/T 10 Tf 0 -24 Td[(lift)-600(tide)]TJ 0 -12 Td[(open)-600(dock)]TJ ET"
    )

    document = convert(handwritten(tmp_path / "a.pdf", content, font, more=[glyph]))

    assert texts(document, "code") == code


def test_ligatures_are_expanded(tmp_path):
    path = handwritten(tmp_path / "a.pdf", b"BT/F 10 Tf 60 600 Td(\256ne \257ag)Tj ET")

    assert texts(convert(path)) == ["fine flag"]


def test_a_font_with_no_unicode_map_gives_a_warning_and_no_garbage(tmp_path):
    font = (
        b"/Subtype/Type0/BaseFont/X/Encoding/Identity-H"
        b"/DescendantFonts[<</Type/Font/BaseFont/X/Subtype/CIDFontType2"
        b"/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>>>]"
    )
    glyphs = b"".join(b"%04x" % number for number in range(40, 70))

    document = convert(
        handwritten(tmp_path / "a.pdf", b"BT/F 10 Tf 60 600 Td<%s>Tj ET" % glyphs, font)
    )

    assert (texts(document), codes(document)) == ([], ["no_text"])


def test_the_second_reader_finds_the_map_inside_an_embedded_font(tmp_path):
    data = (Path(reportlab.__file__).parent / "fonts" / "Vera.ttf").read_bytes()
    path = tmp_path / "a.pdf"
    with pdfium.PdfDocument.new() as source:
        page = source.new_page(600, 800)
        buffer = (ctypes.c_uint8 * len(data)).from_buffer_copy(data)
        font = raw.FPDFText_LoadFont(source, buffer, len(data), raw.FPDF_FONT_TRUETYPE, True)
        text = raw.FPDFPageObj_CreateTextObj(source, font, 10)
        raw.FPDFText_SetText(text, (ctypes.c_ushort * (len(SENTENCE) + 1))(*map(ord, SENTENCE)))
        raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, 60, 600)
        raw.FPDFPage_InsertObject(page, text)
        page.gen_content()
        source.save(path)
        raw.FPDFFont_Close(font)
    path.write_bytes(path.read_bytes().replace(b"/ToUnicode", b"/NoUnicode"))

    document = convert(path)

    assert (texts(document), codes(document)) == ([SENTENCE], [])
    assert document.elements[0].bbox[:2] == pytest.approx((60, 191.5), abs=1)


def test_a_password_opens_an_encrypted_file(tmp_path):
    pdf = Pdf(tmp_path, encrypt="tide")
    pdf.prose(60, 200)

    assert texts(pdf.convert(password="tide")) == [PROSE]
    for password in (None, "wrong"):
        with pytest.raises(DoclaneError, match="password_required"):
            convert(pdf.path, password=password)


def test_pages_are_chosen_and_keep_their_numbers(pdf):
    for name in ("One.", "Two.", "Three."):
        pdf.text(60, 300, name)
        pdf.next_page()

    assert [(e.page, e.text) for e in pdf.convert(pages="2-").elements] == [
        (2, "Two."),
        (3, "Three."),
    ]


def test_a_file_that_is_cut_short_gives_what_it_holds_or_a_refusal(pdf):
    for name in ("One.", "Two."):
        pdf.text(60, 300, name)
        pdf.next_page()
    data = pdf.save().read_bytes()

    pdf.path.write_bytes(data[: data.rindex(b"endstream") - 20])
    document = convert(pdf.path)
    assert (texts(document), codes(document)) == (["One."], ["damaged_file", "damaged_page"])

    pdf.path.write_bytes(data[:200])
    with pytest.raises(DoclaneError, match="corrupt_file"):
        convert(pdf.path)


def test_inspect_draws_a_box_round_each_element(pdf, tmp_path):
    pdf.prose(60, 200)
    parser = argparse.ArgumentParser()
    inspect.add_arguments(parser)

    assert inspect.run(parser.parse_args([str(pdf.save()), "-o", str(tmp_path / "out")])) == 0

    drawn = Image.open(tmp_path / "out" / "page-0001.png")
    assert drawn.getpixel((105, 370)) == Image.new(
        "RGB", (1, 1), inspect.COLORS["paragraph"]
    ).getpixel((0, 0))


def test_a_file_that_gives_nothing_says_so(tmp_path):
    assert codes(convert(handwritten(tmp_path / "a.pdf", b"\x9c\x01 garbled"))) == ["no_content"]


@pytest.mark.parametrize("damage", ["none", "overwritten", "cut", "missing"])
def test_a_page_with_damaged_content_is_named_in_a_warning(tmp_path, damage):
    lines = (b"BT/F 10 Tf 60 %d Td(Line %d)Tj ET\n" % (700 - 12 * n, n**5) for n in range(40))
    packed = zlib.compress(b"".join(lines))
    packed = {"overwritten": packed[:-60] + bytes(60), "cut": packed[:-60]}.get(damage, packed)
    path = handwritten(tmp_path / "a.pdf", packed)
    data = path.read_bytes().replace(b"<</Length", b"<</Filter/FlateDecode/Length")
    path.write_bytes(data.replace(b"4 0 obj", b"9 0 obj") if damage == "missing" else data)

    assert codes(convert(path)) == ([] if damage == "none" else ["damaged_page"])


@pytest.mark.parametrize("key", [b"FontDescriptor<</FontFile2 5 0 R>>", b"ToUnicode 5 0 R"])
@pytest.mark.parametrize("lost", [0, 40])
def test_a_page_with_a_damaged_font_is_named_in_a_warning(tmp_path, key, lost):
    packed = zlib.compress(b"%" + PROSE.encode())[: -lost or None]
    part = b"<</Filter/FlateDecode/Length1 9/Length %d>>stream\n%s\nendstream" % (
        len(packed),
        packed,
    )
    font = b"/Subtype/TrueType/BaseFont/Arial/Encoding/WinAnsiEncoding/" + key
    path = handwritten(tmp_path / "a.pdf", b"BT/F 10 Tf 60 600 Td(Fuel)Tj ET", font, more=[part])

    assert codes(convert(path)) == (["damaged_page"] if lost else [])


def test_a_font_named_for_unicode_is_not_one_for_code():
    assert not style_named("LucidaSansUnicode").mono
    assert style_named("FiraCode-Regular").mono


def test_a_flat_glyph_in_a_type_3_font_of_its_own_keeps_its_size(tmp_path):
    def font(name, low, high, glyph):
        return (
            b"/Subtype/Type3/FontBBox[0 %d 1000 %d]/FontMatrix[.001 0 0 .001 0 0]/FirstChar 65"
            b"/LastChar 65/Widths[1000]/Encoding<</Differences[65/%s]>>/CharProcs<</%s %d 0 R>>"
        ) % (low, high, name, name, glyph)

    def glyph(low, high):
        drawing = b"1000 0 0 %d 1000 %d d1 0 %d 1000 %d re f" % (low, high, low, high - low)
        return b"<</Length %d>>stream\n%s\nendstream" % (len(drawing), drawing)

    fonts = font(b"uni7B2C", 0, 900, 5) + b">>/G<</Type/Font" + font(b"uni4E00", 400, 500, 6)
    content = b"BT/F 10 Tf 60 600 Td(AA)Tj/G 10 Tf(A)Tj/F 10 Tf(A)Tj ET"
    path = handwritten(tmp_path / "a.pdf", content, fonts, more=[glyph(0, 900), glyph(400, 500)])

    assert convert(path).to_markdown() == "第第一第\n"


def test_a_sign_in_a_type_3_font_of_no_true_size_has_that_of_its_line(tmp_path):
    fonts = (
        b"/Subtype/Type1/BaseFont/Helvetica>>/G<</Type/Font/Subtype/Type3/FontBBox[0 -100 50 110]"
        b"/FontMatrix[1 0 0 1 0 0]/FirstChar 65/LastChar 65/Widths[50]"
        b"/Encoding<</Differences[65/Sigma]>>/CharProcs<</Sigma 5 0 R>>"
    )
    drawing = b"50 0 0 -100 50 110 d1 0 0 50 60 re f"
    glyph = b"<</Length %d>>stream\n%s\nendstream" % (len(drawing), drawing)
    content = (
        b"BT/F 10 Tf 60 612 Td(The warden walked along the north jetty and gave the name of)Tj"
        b"/G .12 Tf 0 -12 Td(A)Tj/F 10 Tf(:)Tj 17 0 Td"
        b"(to all the moorings that had come loose in the storm, and)Tj"
        b" -17 -12 Td(then went home.)Tj ET"
    )
    path = handwritten(tmp_path / "a.pdf", content, fonts, more=[glyph])

    (paragraph,) = convert(path).elements

    assert paragraph.text.endswith("in the storm, and then went home.")
    assert paragraph.bbox[3] - paragraph.bbox[1] < 36


@pytest.mark.parametrize("padding", [b"\n", b"\0", b"<p>Thank you.</p>"])
def test_what_follows_the_end_of_a_whole_file_is_no_damage(pdf, padding):
    pdf.text(60, 300, "One.")
    data = pdf.save().read_bytes()

    pdf.path.write_bytes(data + padding * 100_000)
    document = convert(pdf.path)
    assert (texts(document), codes(document)) == (["One."], [])

    pdf.path.write_bytes(data + b"99 0 obj\n<</Length 900000>>\nstream\n" + padding * 100_000)
    assert "damaged_file" in codes(convert(pdf.path))
