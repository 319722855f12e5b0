import docx
import pytest
from docx.enum.text import WD_BREAK
from docx.oxml import parse_xml

from doclane.converters.convert import convert_file
from doclane.converters.options import ConvertOptions
from doclane.engines.libreoffice import save_as
from doclane.errors import DoclaneError
from tests.translate.support import run
from tests.translate.test_office import W, document_of, field, picture, text

WORDS = {"总则": "General", "范围": "Scope", "一、二级医院": "Hospitals", "附件[1]": "Annex [1]"}
WORDS |= {
    "General": "总则",
    "Scope": "范围",
    "Section 2 applies": "适用第2节",
    "V. Smith": "史密斯",
}


def shown(file):
    """Each paragraph with its automatic label."""
    elements = convert_file(file, ConvertOptions.parse({})).elements
    return [" ".join(filter(None, [e.metadata.get("label"), e.text])) for e in elements]


def numbered(tmp_path, levels, items):
    """`levels` are formats and patterns, and `items` levels and texts."""
    document = docx.Document()
    definition = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{format}"/>'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
        for at, (format, pattern) in enumerate(levels)
    )
    numbering = document.part.numbering_part.element
    xml = f'<w:abstractNum {W} w:abstractNumId="90">{definition}</w:abstractNum>'
    numbering.insert(0, parse_xml(xml))
    id = numbering.add_num(90).numId
    for level, words in items:
        numbers = f'<w:numPr {W}><w:ilvl w:val="{level}"/><w:numId w:val="{id}"/></w:numPr>'
        document.add_paragraph(words)._p.get_or_add_pPr().append(parse_xml(numbers))
    document.save(file := tmp_path / "a.docx")
    return file


@pytest.mark.parametrize(
    ("to", "pairs"),
    [
        (
            "en",
            {
                "第一章\u3000总则": "Chapter 1 General",
                "第一百零二条 范围": "Article 102 Scope",
                "第三节": "Section 3",
                "十二、范围": "XII. Scope",
                "（四）总则": "(IV) General",
                "3、总则": "3. General",
                "一、二级医院": "Hospitals",
            },
        ),
        (
            "zh",
            {
                "CHAPTER IV: General": "第四章 总则",
                "Article 21 Scope": "第二十一条 范围",
                "Section 2 applies": "适用第2节",
                "I. General": "一、总则",
                "II. Scope": "二、范围",
            },
        ),
        ("zh", {"V. Smith": "史密斯"}),
    ],
)
def test_typed_labels_follow_rules(tmp_path, engine, to, pairs):
    engine.answer = WORDS.__getitem__
    file = document_of(tmp_path, *(text(words[:1]) + text(words[1:]) for words in pairs))
    result = run(file, to=to)
    made = docx.Document(result.folder / "translated.docx")
    assert ([p.text for p in made.paragraphs], result.codes) == (list(pairs.values()), [])


def test_automatic_chinese_numbering_and_both_counts_in_the_bilingual_edition(tmp_path, engine):
    engine.answer = WORDS.__getitem__
    levels = [("chineseCounting", "第%1章"), ("japaneseCounting", "%2、"), ("decimal", "附件%3")]
    file = numbered(tmp_path, levels, [(0, "总则"), (1, "范围"), (2, "总则"), (0, "范围")])
    result = run(file, to="en")
    english = ["Chapter 1 General", "I. Scope", "Annex 1 General", "Chapter 2 Scope"]
    assert (shown(result.folder / "translated.docx"), result.codes) == (english, [])
    both = shown(result.folder / "bilingual.docx")
    assert (both[::2], both[1::2]) == (shown(file), english)


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (("upperRoman", "%2."), ["第一章总则", "一、范围"]),
        (("decimal", "%1.%2"), ["第1章总则", "1.1范围"]),
    ],
)
def test_automatic_english_numbering(tmp_path, engine, second, expected):
    engine.answer = WORDS.__getitem__
    file = numbered(tmp_path, [("decimal", "Chapter %1"), second], [(0, "General"), (1, "Scope")])
    made = shown(run(file).folder / "translated.docx")
    assert [line.replace(" ", "") for line in made] == expected


def test_a_twin_shows_no_number_where_it_would_miscount(tmp_path, engine):
    engine.answer = WORDS.__getitem__
    file = numbered(tmp_path, [("decimal", "%1.")], [(0, "250"), (0, "Scope")])
    assert shown(run(file).folder / "bilingual.docx") == ["1. 250", "2. Scope", "范围"]


def test_the_bilingual_edition_repeats_only_the_words(tmp_path, engine):
    marks = '<w:bookmarkStart w:id="1" w:name="b"/>', '<w:bookmarkEnd w:id="1"/>'
    caption = marks[0] + text("Figure ") + field("SEQ Figure", "1") + marks[1]
    document = docx.Document(file := document_of(tmp_path, caption))
    last = document.add_paragraph("Scope")
    last.add_run().add_picture(picture())
    last.add_run().add_break(WD_BREAK.PAGE)
    document.add_table(1, 1).cell(0, 0).text = "General"
    document.save(file)
    engine.answer = (WORDS | {"Figure [1]": "图[1]", "Scope[1]": "范围[1]"}).__getitem__

    made = docx.Document(run(file).folder / "bilingual.docx")

    assert [p.text for p in made.paragraphs] == ["Figure 1", "图1", "Scope", "范围"]
    assert made.tables[0].cell(0, 0).text == "General\n总则"
    for name in ("bookmarkStart", "instrText", "drawing", "br"):
        assert len(made.element.xpath(f"//w:{name}")) == 1
    assert made.paragraphs[3]._p.xpath(".//w:br")


def test_a_reference_is_translated_and_another_field_is_named(tmp_path, engine):
    engine.answer = (WORDS | {"见[1]": "See [1]"}).__getitem__
    file = document_of(tmp_path, text("见") + field("REF b", "总则"), field("AUTHOR", "办公室"))
    result = run(file, to="en")
    assert shown(result.folder / "translated.docx")[0] == "See General"
    assert result.report["findings"] == [
        {"code": "text_left", "part": "word/document.xml", "text": "办公室"}
    ]
    assert result.codes == ["text_left"]


def test_an_embedded_document_is_named_and_an_equation_is_not(tmp_path, engine):
    office = 'xmlns:o="urn:schemas-microsoft-com:office:office"'
    objects = (
        f'<w:r><w:object><o:OLEObject {office} ProgID="{kind}"/></w:object></w:r>'
        for kind in ("Excel.Sheet.12", "Equation.3")
    )
    found = run(document_of(tmp_path, text("Scope"), *objects)).report["findings"]
    assert [(f["code"], f["text"]) for f in found] == [
        ("text_left", "Embedded object: Excel.Sheet.12")
    ]


def test_a_row_of_exact_height_may_grow(tmp_path, engine):
    document = docx.Document()
    row = document.add_table(1, 1).rows[0]
    row.cells[0].text, row.height, row.height_rule = "总则", 200_000, 2
    document.save(file := tmp_path / "a.docx")
    engine.answer = WORDS.__getitem__
    made = docx.Document(run(file, to="en").folder / "translated.docx")
    assert made.tables[0].rows[0].height_rule.name == "AT_LEAST"


@pytest.mark.parametrize("format", ["doc", "rtf", "odt"])
def test_other_formats_go_through_libreoffice(libreoffice, tmp_path, engine, monkeypatch, format):
    engine.answer = WORDS.__getitem__
    file = save_as(document_of(tmp_path, text("Scope")), "docx", tmp_path / f"b.{format}")

    result = run(file, with_document=True, paginate=True)

    assert shown(result.folder / "translated.docx") == ["范围"]
    assert "Scope" in (result.folder / "document.md").read_text()
    assert (result.folder / "document.pdf").exists()
    monkeypatch.setenv("DOCLANE_LIBREOFFICE", "off")
    with pytest.raises(DoclaneError) as error:
        run(file)
    assert error.value.code == "engine_unavailable"
