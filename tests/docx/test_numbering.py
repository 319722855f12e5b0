import pytest

from doclane.converters.common.numerals import numeral
from tests.docx.packages import cell, paragraph, row, style, table
from tests.support.documents import codes, texts


def level(depth, pattern, format="decimal", more="", indent=None):
    return (
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{format}"/>{more}'
        f'<w:lvlText w:val="{pattern}"/><w:pPr><w:ind w:left="{indent or 400 * (depth + 1)}"/>'
        "</w:pPr></w:lvl>"
    )


def definition(id, *levels):
    """With a list of the same id."""
    return f'<w:abstractNum w:abstractNumId="{id}">{"".join(levels)}</w:abstractNum>{num(id, id)}'


def num(id, definition, override=None):
    overrides = f'<w:lvlOverride w:ilvl="0">{override}</w:lvlOverride>' if override else ""
    return f'<w:num w:numId="{id}"><w:abstractNumId w:val="{definition}"/>{overrides}</w:num>'


def item(id=1, depth=0, text="item", more=""):
    numbered = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{id}"/></w:numPr>'
    return paragraph(text, numbered + more)


def labels(document):
    return [e.metadata.get("label") for e in document.elements if e.type == "list_item"]


LEGAL = definition(1, level(0, "%1."), level(1, "%1.%2"), level(2, "(%3)", "lowerLetter"))


def test_levels_count_restart_and_carry_on_past_other_text(read):
    items = (item(), item(depth=1), item(depth=2), item(depth=1), item(depth=2))
    document = read(*items, paragraph("aside"), item(), item(depth=1), numbering=LEGAL)
    assert labels(document) == ["1.", "1.1", "(a)", "1.2", "(a)", "2.", "2.1"]


def test_lists_of_one_definition_share_a_count_until_one_restarts_it(read):
    numbering = LEGAL + num(2, 1) + num(3, 1, '<w:startOverride w:val="7"/>')
    document = read(item(1), item(2), item(3), item(3), numbering=numbering)
    assert labels(document) == ["1.", "2.", "7.", "8."]


def test_a_list_may_override_a_level(read):
    numbering = LEGAL + num(2, 1, level(0, "%1)", "upperRoman"))
    assert labels(read(item(2), item(2), numbering=numbering)) == ["I)", "II)"]


def test_a_skipped_level_counts_as_begun(read):
    assert labels(read(item(depth=1), item(), numbering=LEGAL)) == ["1.1", "2."]


def test_articles_run_on_through_chapters_and_legal_levels_use_digits(read):
    numbering = definition(
        1,
        level(0, "第%1章", "chineseCountingThousand"),
        level(1, "第%2条", "chineseCounting", '<w:lvlRestart w:val="0"/>'),
        level(2, "%1.%2.%3", more="<w:isLgl/>"),
    )
    clauses = (item(depth=depth, text="a clause;") for depth in (0, 1, 0, 1, 2))
    document = read(*clauses, numbering=numbering)
    assert labels(document) == ["第一章", "第一条", "第二章", "第二条", "2.2.1"]


def test_a_list_style_lends_its_levels(read):
    numbering = definition(1, '<w:styleLink w:val="L"/>', level(0, "[%1]"))
    numbering += definition(2, '<w:numStyleLink w:val="L"/>')
    assert labels(read(item(2), item(1), numbering=numbering)) == ["[1]", "[2]"]


def test_heading_styles_are_numbered_by_the_levels_that_name_them(read):
    numbered = '<w:numPr><w:numId w:val="1"/></w:numPr>'
    document = read(
        paragraph("总则", style="1"),
        paragraph("范围", style="2"),
        paragraph("附录", '<w:numPr><w:numId w:val="0"/></w:numPr>', style="1"),
        styles=style("1", "heading 1", numbered) + style("2", "heading 2", numbered),
        numbering=definition(
            1,
            level(0, "第%1章", "chineseCounting", '<w:pStyle w:val="1"/>'),
            level(1, "（%2）", "chineseCounting", '<w:pStyle w:val="2"/>'),
        ),
    )
    assert texts(document) == ["第一章 总则", "（一）范围", "附录"]


def test_hidden_paragraphs_take_a_number_and_deleted_ones_do_not(read):
    hidden, deleted = (item(text="", more=f"<w:rPr><w:{m}/></w:rPr>") for m in ("vanish", "del"))
    assert labels(read(hidden, deleted, item(), numbering=LEGAL)) == ["2."]


def test_indents_nest_separate_lists_and_keep_paragraphs_in_their_item(read):
    document = read(
        item(text="step"),
        item(2, text="detail"),
        paragraph("more", '<w:ind w:left="400"/>'),
        item(text="next"),
        numbering=LEGAL + definition(2, level(0, "o", "bullet", indent=900)),
    )
    assert document.to_markdown() == "1. step\n   - detail\n\n   more\n\n2. next\n"


def test_a_column_of_automatic_row_numbers_shows_them(read):
    rows = (row(cell(item(text="")), name) for name in ("甲", "乙"))
    document = read(table(row("序号", "名称"), *rows), numbering=definition(1, level(0, "%1")))
    assert document.to_markdown().endswith("| 1 | 甲 |\n| 2 | 乙 |\n")


def test_an_unknown_format_gives_digits_and_a_warning(read):
    document = read(item(), numbering=definition(1, level(0, "%1.", "thaiCounting")))
    assert (labels(document), codes(document)) == (["1."], ["unknown_numbering"])


def test_a_list_that_is_not_defined_leaves_a_paragraph(read):
    assert [element.type for element in read(item(9)).elements] == ["paragraph"]


@pytest.mark.parametrize(
    ("format", "number", "shown"),
    [
        ("chineseCountingThousand", 10, "十"),
        ("chineseCountingThousand", 21, "二十一"),
        ("chineseCountingThousand", 105, "一百零五"),
        ("chineseCountingThousand", 110, "一百一十"),
        ("chineseLegalSimplified", 12, "壹拾贰"),
        ("japaneseCounting", 111, "百十一"),
        ("ideographTraditional", 3, "丙"),
        ("decimalEnclosedCircleChinese", 2, "②"),
        ("decimalEnclosedCircle", 21, "21"),
        ("lowerLetter", 28, "bb"),
        ("lowerLetter", 10**12, str(10**12)),
        ("upperRoman", 1994, "MCMXCIV"),
        ("ordinal", 112, "112th"),
        ("ordinalText", 42, "Forty-second"),
        ("cardinalText", 120, "One hundred twenty"),
        ("001, 002, 003, ...", 7, "007"),
    ],
)
def test_numbers_are_spelled_in_their_format(format, number, shown):
    assert numeral(number, format) == shown
