import io
import re
import zipfile

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from PIL import Image, ImageDraw
from pptx.util import Inches

from doclane.errors import DoclaneError
from doclane.operations.translate.office import picture_words
from tests.scan.pages import chinese_font
from tests.translate.support import run

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def picture():
    Image.new("RGB", (8, 8), "red").save(data := io.BytesIO(), "PNG")
    return data


def document_of(tmp_path, *paragraphs):
    document = docx.Document()
    for at, xml in enumerate(paragraphs):
        document.element.body.insert(at, parse_xml(f"<w:p {W}>{xml}</w:p>"))
    document.save(file := tmp_path / "a.docx")
    return file


def text(words, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{words}</w:t></w:r>'


def field(code, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{separate}{text(result)}{end}"


def test_word_keeps_styles_tables_headers_and_pictures(tmp_path, engine):
    document = docx.Document()
    document.add_heading("Safety", 1)
    paragraph = document.add_paragraph("Please op")
    paragraph.add_run("en the ")
    paragraph.add_run("red valve").bold = True
    paragraph.add_run().add_picture(picture())
    paragraph.add_run(" first.")
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "Price", "12.50"
    document.sections[0].header.paragraphs[0].text = "Manual\tDraft"
    document.save(file := tmp_path / "a.docx")
    engine.answer = {
        "Please open the [1]red valve[/1][2] first.": "请先打开[2][1]红色阀门[/1]。",
        "Safety": "安全",
        "Price": "价格",
        "Manual": "手册",
        "Draft": "草案",
    }.__getitem__

    result = run(file)

    made = docx.Document(result.folder / "translated.docx")
    assert (made.paragraphs[0].text, made.paragraphs[0].style.name) == ("安全", "Heading 1")
    runs = [(r.text, r.bold) for r in made.paragraphs[1].runs]
    assert runs == [("请先打开", None), ("", None), ("红色阀门", True), ("。", None)]
    assert [cell.text for cell in made.tables[0].rows[0].cells] == ["价格", "12.50"]
    assert made.sections[0].header.paragraphs[0].text == "手册\t草案"
    assert len(made.inline_shapes) == 1
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(result.folder / "translated.docx") as new:
        changed = {name for name in old.namelist() if old.read(name) != new.read(name)}
    assert changed == {"word/document.xml", "word/header1.xml"}


def test_links_fields_and_text_boxes_survive_in_word(tmp_path, engine):
    link = f'<w:hyperlink w:anchor="top">{text("the start")}</w:hyperlink>'
    box = f"<w:r><w:pict><w:txbxContent><w:p>{text('Inside')}</w:p></w:txbxContent></w:pict></w:r>"
    file = document_of(
        tmp_path,
        text("Go back to ") + link + text(" on page ") + field("PAGEREF top", "iv"),
        text("Outside") + box,
    )
    engine.answer = {
        "Go back to [1]the start[/1] on page [2]": "回到第[2]页的[1]开头[/1]",
        "Outside[1]": "[1]外面",
        "Inside": "里面",
    }.__getitem__

    first, second = docx.Document(run(file).folder / "translated.docx").paragraphs[:2]

    assert first.text == "回到第iv页的开头"
    assert [(link.text, link.fragment) for link in first.hyperlinks] == [("开头", "top")]
    assert first._p.xpath(".//w:fldChar/@w:fldCharType") == ["begin", "separate", "end"]
    assert second._p.xpath(".//w:t/text()") == ["里面", "外面"]


def test_a_bookmark_still_starts_before_it_ends(tmp_path, engine):
    marks = '<w:bookmarkStart w:id="1" w:name="b"/>', '<w:bookmarkEnd w:id="1"/>'
    file = document_of(
        tmp_path, text("Open ") + marks[0] + text("the valve") + marks[1] + text(" now")
    )
    engine.answer = lambda _: "现在[2]阀门[1]打开"
    paragraph = docx.Document(run(file).folder / "translated.docx").paragraphs[0]
    assert paragraph._p.xml.index("bookmarkStart") < paragraph._p.xml.index("bookmarkEnd")


def test_a_failed_paragraph_stays_as_it_was_and_the_result_is_degraded(tmp_path, engine):
    file = document_of(tmp_path, text("Good ") + "<w:r><w:tab/></w:r>" + text(" Bad one "))
    engine.answer = lambda words: "好" if words == "Good" else ""
    result = run(file)
    assert docx.Document(result.folder / "translated.docx").paragraphs[0].text == "好 \t Bad one "
    assert result.codes == ["engine_failed"]
    assert result.report["blocks"][1]["reason"] == "empty"


def test_slides_keep_styles_tables_notes_and_pictures(tmp_path, engine):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "销售"
    slide.shapes.title.text_frame.paragraphs[0].runs[0].font.italic = True
    slide.shapes.add_table(1, 1, 0, 0, Inches(2), Inches(1)).table.cell(0, 0).text = "地区"
    slide.shapes.add_picture(picture(), 0, 0)
    slide.notes_slide.notes_text_frame.text = "慢慢讲"
    deck.save(file := tmp_path / "a.pptx")
    engine.answer = {"销售": "Sales <&> costs", "地区": "Region", "慢慢讲": "Go slowly"}.__getitem__

    result = run(file, to="en")

    slide = pptx.Presentation(result.folder / "translated.pptx").slides[0]
    title = slide.shapes.title.text_frame
    assert (title.text, title.paragraphs[0].runs[0].font.italic) == ("Sales <&> costs", True)
    assert title.auto_size == pptx.enum.text.MSO_AUTO_SIZE.TEXT_TO_FIT_SHAPE
    assert slide.shapes[1].table.cell(0, 0).text == "Region"
    assert slide.shapes[2].image.size == (8, 8)
    assert slide.notes_slide.notes_text_frame.text == "Go slowly"
    assert result.report["source_language"] == "zh"


def test_a_glossary_file_reaches_the_document_and_the_report(tmp_path, engine):
    (glossary := tmp_path / "terms.csv").write_text("valve,阀门\n", encoding="utf-8")
    result = run(document_of(tmp_path, text("Close both valves now")), glossary=glossary)
    assert "阀门" in docx.Document(result.folder / "translated.docx").paragraphs[0].text
    assert result.report["glossary"] == {"hits": 1, "misses": []}


def test_a_few_chinese_words_in_an_english_document_are_translated(tmp_path, engine):
    result = run(document_of(tmp_path, text("The green tea of the south is 绿茶")), to="en")
    assert (result.report["source_language"], len(engine.texts)) == ("zh", 1)


def test_a_document_in_the_target_language_is_returned_with_a_warning(tmp_path, engine):
    result = run(document_of(tmp_path, text("这份文件已经是中文。")))
    assert (result.codes, engine.requests) == (["nothing_to_translate"], [])


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "empty_file"),
        (b"Plain words.", "unsupported_format"),
        (b"PK\x03\x04cut", "corrupt_file"),
        (b"%PDF-1.4 cut", "corrupt_file"),
    ],
)
def test_a_file_that_cannot_be_translated_is_refused_clearly(tmp_path, engine, content, code):
    (file := tmp_path / "a.docx").write_bytes(content)
    with pytest.raises(DoclaneError) as error:
        run(file, to="de")
    assert error.value.code == code


def test_alternative_text_is_translated_and_a_large_picture_is_named(tmp_path, engine):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shapes.add_picture(picture(), 0, 0, Inches(1))  # described by its file's name
    large = shapes.add_picture(picture(), 0, 0, Inches(5))
    large._element.nvPicPr.cNvPr.set("descr", "A red valve")
    deck.save(file := tmp_path / "a.pptx")
    engine.answer = {"A red valve": "红色阀门"}.__getitem__

    result = run(file)

    shapes = pptx.Presentation(result.folder / "translated.pptx").slides[0].shapes
    assert [s._element.nvPicPr.cNvPr.get("descr") for s in shapes] == ["image.png", "红色阀门"]
    found = [(f["code"], f["page"], f["text"]) for f in result.report["findings"]]
    assert found == [("picture_unread", 1, large.name)]


@pytest.mark.parametrize(("ocr", "named"), [("auto", [1, 1]), ("never", [3, 1])])
def test_a_small_picture_or_a_letterhead_is_named_if_it_has_words(tmp_path, engine, ocr, named):
    def drawn(words):
        image = Image.new("RGB", (400, 90), "white")
        ImageDraw.Draw(image).text((20, 20), words, "navy", font_size=40)
        ImageDraw.Draw(image).ellipse((340, 20, 390, 70), "orange")
        image.save(data := io.BytesIO(), "PNG")
        return data

    document = docx.Document()
    line = document.add_paragraph("Open the valve").add_run()
    for words in ("Handle with care", "2031", ""):
        line.add_picture(drawn(words), Inches(1))
    header = document.sections[0].header.paragraphs[0].add_run()
    header.add_picture(drawn("Harbour office"), Inches(6))
    document.save(file := tmp_path / "a.docx")

    findings = run(file, ocr=ocr).report["findings"]

    parts = [found["part"] for found in findings if found["code"] == "picture_unread"]
    assert [parts.count(f"word/{part}.xml") for part in ("document", "header1")] == named


RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
BLIP = f'<a:blipFill><a:blip xmlns:r="{RELATIONSHIPS}" r:embed="fill"/></a:blipFill>'
VML = f'<v:fill xmlns:r="{RELATIONSHIPS}" r:id="fill" type="frame"/>'
SLIDE, MASTER = "ppt/slides/slide1.xml", "ppt/slideMasters/slideMaster1.xml"
FILLS = {  # the part, a pattern in it, and what takes its place
    "slide": (SLIDE, "<p:cSld>", rf"\g<0><p:bg><p:bgPr>{BLIP}</p:bgPr></p:bg>"),
    "shape": (SLIDE, "</a:prstGeom>", rf"\g<0>{BLIP}"),
    "master": (MASTER, "<p:bgRef.*</p:bgRef>", f"<p:bgPr>{BLIP}</p:bgPr>"),
    "theme": ("ppt/theme/theme1.xml", "<a:bgFillStyleLst>", rf"\g<0>{BLIP}"),
    "page": (
        "word/document.xml",
        "<w:body>",
        rf"<w:background><v:background>{VML}</v:background></w:background>\g<0>",
    ),
    "sheet": (
        "xl/worksheets/sheet1.xml",
        "</worksheet>",
        rf'<picture xmlns:r="{RELATIONSHIPS}" r:id="fill"/>\g<0>',
    ),
}


def filled(tmp_path, where, words):
    """A file with a picture of a whole page, with small print, as a fill."""
    part, pattern, replacement = FILLS[where]
    if where == "page":
        plain = document_of(tmp_path, text("Open the valve"))
    elif where == "sheet":
        (book := openpyxl.Workbook()).active["A1"] = "Open the valve"
        book.save(plain := tmp_path / "a.xlsx")
    else:
        deck = pptx.Presentation()
        shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
        shapes.add_shape(1, 0, 0, Inches(6), Inches(4)).text = "Open the valve"
        deck.save(plain := tmp_path / "a.pptx")
    image = Image.new("RGB", (1240, 1754), "lightblue")
    ImageDraw.Draw(image).text((100, 1650), words, "navy", font_size=17)
    image.save(data := io.BytesIO(), "PNG")
    with zipfile.ZipFile(plain) as old:
        members = {name: old.read(name) for name in old.namelist()}
    members[part] = re.sub(pattern, replacement, members[part].decode(), count=1)
    listing = "{}/_rels/{}.rels".format(*part.rsplit("/", 1))
    link = f'<Relationship Id="fill" Type="{RELATIONSHIPS}/image" Target="/fill.png"/>'
    links = members.get(listing, b"<Relationships></Relationships>").decode()
    members |= {listing: links.replace("</Rel", f"{link}</Rel"), "fill.png": data.getvalue()}
    with zipfile.ZipFile(file := plain.with_stem("filled"), "w") as new:
        for name, content in members.items():
            new.writestr(name, content)
    return file


@pytest.mark.parametrize("where", FILLS)
def test_a_background_picture_with_words_is_named(tmp_path, engine, where):
    file = filled(tmp_path, where, "Registered office at the harbour")

    findings = run(file, ocr="auto").report["findings"]

    assert [(f["code"], f["part"]) for f in findings] == [("picture_unread", FILLS[where][0])]


def test_a_background_picture_without_words_is_not_named(tmp_path, engine):
    assert run(filled(tmp_path, "slide", ""), ocr="auto").report["findings"] == []


@pytest.mark.parametrize(("words", "turn"), [("\n".join("年度工作总结"), 0), ("年度工作总结", 90)])
def test_a_picture_whose_words_run_up_or_down_is_named(tmp_path, engine, words, turn):
    image = Image.new("RGB", (400, 400), "white")
    ImageDraw.Draw(image).text((60, 40), words, "black", chinese_font(44), spacing=-4)
    image.rotate(turn).save(data := io.BytesIO(), "PNG")
    document = docx.Document(document_of(tmp_path, text("港口的安全管理")))
    document.add_picture(data, Inches(1))
    document.save(file := tmp_path / "column.docx")

    assert run(file, to="en", ocr="auto").codes == ["picture_unread"]


def test_backgrounds_do_not_use_up_the_readings_of_small_pictures(tmp_path, engine, monkeypatch):
    monkeypatch.setattr(picture_words, "MOST_READ", 1)
    document = docx.Document(document_of(tmp_path, text("Open it")))
    Image.new("RGB", (90, 90), "red").save(logo := io.BytesIO(), "PNG")
    document.add_picture(logo, Inches(1))
    Image.new("RGB", (90, 90), "blue").save(ground := io.BytesIO(), "PNG")
    fill = VML.replace('"fill"', f'"{document.part.get_or_add_image(ground)[0]}"')
    xml = f'<w:background {W} xmlns:v="urn:schemas-microsoft-com:vml">{fill}</w:background>'
    document.element.insert(0, parse_xml(xml))
    document.save(file := tmp_path / "both.docx")

    assert run(file, ocr="auto").report["findings"] == []
    assert len(run(file, ocr="never").report["findings"]) == 2


def test_placeholders_stay_whole_and_each_is_named(tmp_path, engine):
    styled = text("地点：{{") + text("会议地点", "<w:b/>") + text("}}")
    file = document_of(tmp_path, text("联系人：{{姓名}}{{id}}"), text("${日期}"), styled)
    engine.answer = {"联系人：[1][2]": "Contact: [1][2]", "地点：[1]": "Place: [1]"}.__getitem__

    result = run(file, to="en")

    made = docx.Document(result.folder / "translated.docx").paragraphs
    assert [p.text for p in made] == ["Contact: {{姓名}}{{id}}", "${日期}", "Place: {{会议地点}}"]
    assert [r.text for r in made[2].runs if r.bold] == ["会议地点"]
    kept = [b["source"] for b in result.report["blocks"] if b.get("reason") == "placeholder"]
    assert (kept, result.codes) == (["{{姓名}}", "${日期}", "{{会议地点}}"], ["not_translated"])
