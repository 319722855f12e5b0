import io
import struct
from pathlib import Path

import pytest
import reportlab
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from doclane.operations.base import Work
from doclane.operations.registry import operation_named
from tests.converters.support import convert, refusal
from tests.support.files import png, saved, zipped

POINTS = 72 / 25.4
FONT = Path(reportlab.__file__).with_name("fonts") / "Vera.ttf"


def xml(tag, inner, attributes=""):
    return f'<{tag} xmlns="http://www.ofdspec.org/2016" {attributes}>{inner}</{tag}>'


def text(x, y, words, size=4, code="", attributes='Font="1"', before=""):
    return (
        f'<TextObject Boundary="{x} {y} 100 10" Size="{size}" {attributes}>{before}'
        f'<TextCode X="0" Y="{size}" {code}>{words}</TextCode></TextObject>'
    )


def rule(x, y, dx, dy):
    steps = f"<AbbreviatedData>M 0 0 L {dx} {dy}</AbbreviatedData>"
    return f'<PathObject Boundary="{x} {y} {dx + 1} {dy + 1}" LineWidth="0.25">{steps}</PathObject>'


def composite(objects):
    unit = f'<CompositeGraphicUnit ID="5"><Content>{objects}</Content></CompositeGraphicUnit>'
    return f"<CompositeGraphicUnits>{unit}</CompositeGraphicUnits>"


def page(objects, before=""):
    return xml("Page", f"{before}<Content><Layer>{objects}</Layer></Content>")


def parts(pages, folder="Doc_0", common="", after="", resources=""):
    listed = "".join(f'<Page ID="{n}" BaseLoc="P{n}.xml"/>' for n in range(1, len(pages) + 1))
    common += "<PageArea><PhysicalBox>0 0 210 140</PhysicalBox></PageArea>"
    common += "<PublicRes>Res.xml</PublicRes>"
    main = f"<CommonData>{common}</CommonData><Pages>{listed}</Pages>{after}"
    fonts = '<Font ID="1" FontName="宋体"/><Font ID="2"><FontFile>f.ttf</FontFile></Font>'
    media = '<MultiMedias><MultiMedia ID="3"><MediaFile>p</MediaFile></MultiMedia></MultiMedias>'
    return {
        f"{folder}/Document.xml": xml("Document", main),
        f"{folder}/Res.xml": xml("Res", f"<Fonts>{fonts}</Fonts>{media}{resources}", 'BaseLoc="R"'),
        **{f"{folder}/P{n}.xml": each for n, each in enumerate(pages, 1)},
    }


def ofd(files, entry=""):
    roots = [name for name in files if name.endswith("Document.xml")]
    bodies = "".join(f"<DocBody><DocRoot>/{root}</DocRoot>{entry}</DocBody>" for root in roots)
    return zipped({"OFD.xml": xml("OFD", bodies), **files})


def texts(document):
    return [element.text for element in document.elements if not element.metadata.get("hidden")]


def test_text_stands_where_its_matrix_and_steps_put_it(tmp_path):
    steps = 'DeltaX="g 9 8 -72 g 3 8" DeltaY="g 9 0 12 g 3 0"'
    scaled = 'Font="1" CTM="0.5 0 0 0.5 0 0"'
    content = text(30, 50, "港口今年冬季照常开放，请相互转告。"[:14], 8, steps, scaled)
    document = convert(tmp_path, "a.zip", ofd(parts([page(content)])))
    assert (document.source.format, texts(document)) == ("ofd", ["港口今年冬季照常开放，请相互"])
    assert (document.pages[0].width, document.pages[0].unit) == (595.28, "pt")
    millimetres = [edge / POINTS for edge in document.elements[0].bbox]
    assert millimetres == pytest.approx([30, 50.5, 70, 60.5], abs=0.6)


def test_an_invoice_is_its_template_with_its_values(tmp_path):
    frame = [rule(10, y, 180, 0) for y in (30, 50, 100)] + [
        rule(x, 30, 0, 70) for x in (10, 70, 190)
    ]
    frame += [rule(x, 50, 0, 50) for x in (110, 150)]
    labels = [(12, 37, "购买方"), (72, 32, "名称："), (72, 40, "识别号："), (12, 92, "合计")]
    labels += [
        (x, 51, word) for x, word in ((12, "项目"), (72, "数量"), (112, "金额"), (152, "税率"))
    ]
    template = page("".join(frame) + "".join(text(*label) for label in labels))
    values = [(84, 32, "海风船厂"), (88, 39, "91310000X", 5), (112, 92, "¥57.00")]
    values += [(12, 58, "油漆"), (72, 58, "3"), (112, 58, "57.00"), (152, 58, "6%")]
    filled = page("".join(text(*value) for value in values), '<Template TemplateID="9"/>')
    files = parts([filled], common='<TemplatePage ID="9" BaseLoc="T.xml"/>')
    document = convert(tmp_path, "a.ofd", ofd({**files, "Doc_0/T.xml": template}))
    assert document.elements[0].metadata["rows"] == [
        ["购买方", "名称：海风船厂\n识别号：91310000X", "", ""],
        ["项目", "数量", "金额", "税率"],
        ["油漆", "3", "57.00", "6%"],
        ["合计", "", "¥57.00", ""],
    ]


def test_a_field_that_every_page_repeats_is_still_shown(tmp_path):
    pages = [
        page(text(150, 4, first) + text(150, 12, "开票日期：2026年1月5日") + text(20, 60, body))
        for first, body in (("发票号码：4471", "甲方已经付款。"), ("销货清单", "乙方已经发货。"))
    ]
    assert "开票日期：2026年1月5日" in convert(tmp_path, "a.ofd", ofd(parts(pages))).to_markdown()


def test_documents_follow_one_another_with_their_attachments(tmp_path):
    listing = (
        '<Attachment Name="附件一"><FileLoc>a.txt</FileLoc></Attachment>'
        '<Attachment Name="data" Visible="false"><FileLoc>a.txt</FileLoc></Attachment>'
    )
    files = {
        **parts([page(text(20, 60, "这是第一份。"))], after="<Attachments>A/A.xml</Attachments>"),
        **parts([page(text(20, 60, "这是另一份。"))], "Doc_1"),
        "Doc_0/A/A.xml": xml("Attachments", listing),
        "Doc_0/A/a.txt": "名单",
    }
    document = convert(tmp_path, "a.ofd", ofd(files))
    assert texts(document) == ["这是第一份。", "这是另一份。", "附件一.txt", "名单"]
    second = convert(tmp_path, "a.ofd", ofd(files), pages="2")
    assert (second.elements[0].text, second.elements[0].page) == ("这是另一份。", 2)


def test_annotations_and_composite_objects_are_read(tmp_path):
    unit = composite(text(0, 0, "正文在这里。"))
    link = '<Actions><Action><URI URI="https://example.com/a"/></Action></Actions>'
    content = f'<CompositeObject ResourceID="5" Boundary="20 40 90 9">{link}</CompositeObject>'
    content += text(20, 50, "不可见", attributes='Font="1" Visible="false"')
    slanted = 'Font="1" Alpha="60" CTM="0.7 -0.7 0.7 0.7 0 0"'
    stamp, mark = text(0, 0, "已收讫。"), text(90, 90, "内部资料", 12, "", slanted)
    notes = (
        f'<Annot Type="Stamp"><Appearance Boundary="20 70 50 9">{stamp}</Appearance></Annot>'
        f'<Annot Type="Watermark"><Appearance>{mark}</Appearance></Annot>'
        '<Annot Type="Highlight"><Remark>请核对</Remark><Appearance Boundary="20 40 9 9"/></Annot>'
    )
    files = parts(
        [page(content)],
        after="<Annotations>N.xml</Annotations>",
        resources=unit,
    )
    files["Doc_0/N.xml"] = xml("Annotations", '<Page PageID="1"><FileLoc>N1.xml</FileLoc></Page>')
    files["Doc_0/N1.xml"] = xml("PageAnnot", notes)
    markdown = convert(tmp_path, "a.ofd", ofd(files)).to_markdown()
    assert markdown == "[正文在这里。](https://example.com/a)\n\n已收讫。\n\n> Comment: 请核对\n"


@pytest.mark.parametrize("kind", ["png", "ofd"])
def test_a_seal_is_a_picture_of_its_own(tmp_path, kind):
    def der(tag, value):
        return struct.pack(">BBH", tag, 0x82, len(value)) + value

    rim = "".join(text(4 * place, 0, character) for place, character in enumerate("监制章"))
    picture = png() if kind == "png" else ofd(parts([page(rim)]))
    seal = der(0x0C, "港务局".encode()) + der(0x30, der(0x16, kind.encode()) + der(4, picture))
    stamp = '<SignedInfo><StampAnnot PageRef="1" Boundary="15 50 40 40"/></SignedInfo>'
    files = {
        **parts([page(text(20, 60, "特此通知。"))]),
        "S/All.xml": xml("Signatures", '<Signature BaseLoc="One.xml"/>'),
        "S/One.xml": xml("Signature", f"{stamp}<SignedValue>v.dat</SignedValue>"),
        "S/v.dat": der(0x30, seal),
    }
    document = convert(tmp_path, "a.ofd", ofd(files, "<Signatures>S/All.xml</Signatures>"))
    words, image = document.elements
    assert (words.text, image.metadata["role"], image.page) == ("特此通知。", "seal", 1)
    assert image.bbox == (42.52, 141.73, 155.91, 255.12)
    if kind == "png":
        assert (image.metadata["alt"], document.assets[image.metadata["asset"]]) == (
            "港务局",
            png(),
        )
    else:
        assert image.text == "监制章"


@pytest.mark.parametrize("has_table", [True, False])
@pytest.mark.parametrize("stand_in", ["¤", ""])
def test_text_that_only_its_glyphs_tell_is_read(tmp_path, has_table, stand_in):
    words, font = "The harbour opens at seven", TTFont(FONT)
    glyphs = " ".join(str(font.getGlyphID(font.getBestCmap()[ord(c)])) for c in words)
    if not has_table:
        font["post"].formatType = 3
        del font["cmap"]
    transform = f'<CGTransform CodeCount="{len(words)}"><Glyphs>{glyphs}</Glyphs></CGTransform>'
    content = text(20, 60, stand_in * len(words), 6, "", 'Font="2"', transform)
    files = {**parts([page(content)]), "Doc_0/R/f.ttf": saved(font.save)}
    assert texts(convert(tmp_path, "a.ofd", ofd(files))) == [words]


def test_a_scanned_page_is_read_by_ocr(tmp_path):
    scan = Image.new("1", (1050, 700), 1)
    ImageDraw.Draw(scan).text((100, 300), "Winter timetable", font=ImageFont.load_default(40))
    content = '<ImageObject ResourceID="3" Boundary="0 0 210 140" CTM="210 0 0 140 0 0"/>'
    scan.save(tiff := io.BytesIO(), "TIFF", compression="group4")
    document = convert(
        tmp_path, "a.ofd", ofd({**parts([page(content)]), "Doc_0/R/p": tiff.getvalue()})
    )
    assert texts(document) == ["Winter timetable"]
    assert document.elements[0].bbox.left / POINTS == pytest.approx(20, abs=2)


@pytest.mark.parametrize("is_sequential", [True, False])
def test_a_jbig2_picture_is_decoded(tmp_path, is_sequential):
    information = struct.pack(">4IBH", 64, 64, 0, 0, 4, 0)  # a page that starts black
    headers = [
        struct.pack(">IBBBI", n, *s)
        for n, s in enumerate([(48, 0, 1, 19), (49, 0, 1, 0), (51, 0, 0, 0)])
    ]
    headers.insert(1 if is_sequential else 3, information)
    picture = b"\x97JB2\r\n\x1a\n" + struct.pack(">BI", is_sequential, 1) + b"".join(headers)
    content = '<ImageObject ResourceID="3" Boundary="20 20 30 30"/>' + text(20, 90, "扫码查验。")
    document = convert(tmp_path, "a.ofd", ofd({**parts([page(content)]), "Doc_0/R/p": picture}))
    (asset,) = document.assets.values()
    assert Image.open(io.BytesIO(asset)).convert("L").getpixel((20, 20)) < 50


def test_what_is_missing_is_named(tmp_path):
    lacking = page('<ImageObject ResourceID="3" Boundary="9 9 9 9"/>' + text(20, 60, "还在。"))
    document = convert(tmp_path, "a.ofd", ofd(parts([lacking, "<Page"])))
    assert texts(document) == ["还在。"]
    assert [(w.code, w.page) for w in document.warnings] == [
        ("damaged_page", 1),
        ("damaged_page", 2),
    ]
    assert refusal(tmp_path, "a.ofd", ofd(parts(["<Page"]))) == "corrupt_file"


def test_an_object_that_holds_itself_is_too_large(tmp_path):
    use = '<CompositeObject ResourceID="5"/>'
    unit = composite(use)
    assert refusal(tmp_path, "a.ofd", ofd(parts([page(use)], resources=unit))) == "too_large"


def test_preview_draws_the_chosen_page_with_its_text_in_place(tmp_path):
    (path := tmp_path / "a.ofd").write_bytes(ofd(parts([page(""), page(text(105, 70, "港口"))])))
    preview = operation_named("preview")

    warnings = preview.run(Work(path, path.name, tmp_path), preview.options.parse({"pages": "2"}))

    [drawn] = (tmp_path / "pages").iterdir()
    with Image.open(drawn) as picture:
        ink = picture.convert("L").point(lambda level: 255 * (level < 128)).getbbox()
        millimetres = [edge * 210 / picture.width for edge in ink]
    assert (drawn.name, warnings) == ("2.jpg", [])
    assert millimetres == pytest.approx([105, 70.5, 113, 74.5], abs=1)


def clips(*areas, flag=""):
    steps = "<AbbreviatedData>M 0 0 L 40 0 L 40 10 L 0 10 C</AbbreviatedData>"
    paths = (f'<Area><Path Boundary="{x} {y} 40 10">{steps}</Path></Area>' for x, y in areas)
    return f"<Clips {flag}><Clip>{''.join(paths)}</Clip></Clips>"


def test_text_in_a_round_clip_stays(tmp_path):
    ring = "<AbbreviatedData>M 30 0 A 30 30 0 1 1 29.9 0 C</AbbreviatedData>"
    clip = f'<Clips><Clip><Area><Path Boundary="-5 -20 60 60">{ring}</Path></Area></Clip></Clips>'
    document = convert(tmp_path, "a.ofd", ofd(parts([page(text(20, 40, "Round", before=clip))])))
    assert texts(document) == ["Round"]


def test_text_that_its_clip_cuts_off_is_not_on_the_page(tmp_path):
    moved = 'Font="1" CTM="1 0 0 1 60 0"'
    content = [
        text(20, 10, "Shown", before=clips((0, 0))),
        text(20, 25, "Cut off", before=clips((50, 0))),
        text(20, 40, "Second area", before=clips((50, 20), (0, 0))),
        text(20, 55, "Moved with it", attributes=moved, before=clips((0, 0), flag='TransFlag="1"')),
        text(20, 70, "Moved out", attributes=moved, before=clips((0, 0), flag='TransFlag="false"')),
        text(20, 85, "In doubt", attributes=moved, before=clips((0, 0))),
        f'<CompositeObject Boundary="20 100 90 9" ResourceID="5">{clips((0, 0))}</CompositeObject>',
    ]
    unit = composite(text(0, 0, "Near") + text(60, 0, "Far"))
    document = convert(tmp_path, "a.ofd", ofd(parts([page("".join(content))], resources=unit)))
    assert sorted(texts(document)) == ["In doubt", "Moved with it", "Near", "Second area", "Shown"]
