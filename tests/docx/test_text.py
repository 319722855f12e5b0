import pytest

from tests.docx.packages import field, field_mark, field_start, paragraph, run, style
from tests.support.documents import codes, texts

BOLD = "<w:b/>"


def outline(level):
    return f'<w:outlineLvl w:val="{level}"/>'


def test_headings_come_from_names_inheritance_and_outline_levels(read):
    styles = (
        style("a3", "Title")
        + style("1", "heading 1")
        + style("2", "标题 2")
        + style("mine", "条款", based_on="2")
        + style("own", "Clause", outline(2))
        + style("contents", "TOC Heading", outline(9), based_on="1")
    )
    ids = ("a3", "1", "2", "mine", "own", "contents", "Heading4")
    document = read(
        *(paragraph(id, style=id) for id in ids), paragraph("direct", outline(4)), styles=styles
    )
    assert [(e.type, e.metadata.get("level")) for e in document.elements] == [
        ("title", None),
        *(("heading", level) for level in (1, 2, 2, 3)),
        ("paragraph", None),
        *(("heading", level) for level in (4, 5)),
    ]


def test_styles_based_on_each_other_do_not_loop(read):
    styles = style("a", "A", based_on="b") + style("b", "B", based_on="a")
    assert texts(read(paragraph("text", style="a"), styles=styles)) == ["text"]


def test_runs_split_by_the_editor_make_one_word(read):
    pieces = run("in", BOLD) + '<w:proofErr w:type="spellStart"/>' + run("voice ", BOLD + "<w:u/>")
    assert read(paragraph(pieces + run("due"))).to_markdown() == "**invoice** due\n"


def test_emphasis_comes_from_styles_and_can_be_switched_off(read):
    styles = style("s", "Strong", runs=BOLD, type="character")
    strong = '<w:rStyle w:val="s"/>'
    content = run("one", strong) + run(" two", strong + '<w:b w:val="0"/>')
    content += run("2", '<w:vertAlign w:val="superscript"/>')
    assert read(paragraph(content), styles=styles).to_markdown() == "**one** two<sup>2</sup>\n"


def test_tracked_changes_are_read_as_accepted(read):
    deleted = "<w:del><w:r><w:tab/><w:delText>ninety</w:delText></w:r></w:del>"
    was_bold = f"<w:rPrChange><w:rPr>{BOLD}</w:rPr></w:rPrChange>"
    document = read(
        paragraph(f"{run('In ', was_bold)}{deleted}<w:ins>{run('thirty')}</w:ins>"),
        paragraph(f"<w:moveFrom>{run('moved')}</w:moveFrom>", "<w:rPr><w:moveFrom/></w:rPr>"),
        paragraph("Joined ", "<w:rPr><w:del/></w:rPr>"),
        paragraph(f"<w:moveTo>{run('moved')}</w:moveTo>"),
        paragraph("last", "<w:rPr><w:del/></w:rPr>"),
    )
    assert document.to_markdown() == "In thirty\n\nJoined moved\n\nlast\n"


def test_hidden_text_is_left_out_however_it_is_hidden(read):
    styles = style("h", "Hidden", runs="<w:vanish/>")
    document = read(
        paragraph(run("shown") + run("secret", "<w:vanish/>")),
        paragraph(run("secret") + run("revealed", '<w:vanish w:val="0"/>'), style="h"),
        styles=styles,
    )
    assert texts(document) == ["shown", "revealed"]


def test_content_controls_are_seen_through(read):
    def control(content):
        return f"<w:sdt><w:sdtPr/><w:sdtContent>{content}</w:sdtContent></w:sdt>"

    assert texts(read(control(paragraph(run("Dear ") + control(run("Li")))))) == ["Dear Li"]


def test_a_drop_cap_joins_its_word(read):
    cap = paragraph("O", '<w:framePr w:dropCap="drop"/>')
    assert texts(read(cap, paragraph("nce upon"))) == ["Once upon"]


def test_a_paragraph_inside_a_paragraph_keeps_its_text(read):
    assert texts(read(paragraph(run("outer") + paragraph("inner")))) == ["outer\ninner"]


def test_code_paragraphs_make_one_listing_with_its_indentation(read):
    lines = (paragraph(line, style="c") for line in ("if x:", "", "    y()"))
    document = read(*lines, styles=style("c", "Source Code"))
    assert document.to_markdown() == "```\nif x:\n\n    y()\n```\n"


def test_text_that_looks_like_markup_is_kept(read):
    text = '&lt;w:sz w:val="2"/> and <![CDATA[<w:sz w:val="3"/>]]>'
    assert texts(read(paragraph(text))) == ['<w:sz w:val="2"/> and <w:sz w:val="3"/>']


def test_links_come_from_relationships_and_fields(read):
    document = read(
        paragraph(f'<w:hyperlink r:id="site" w:anchor="top">{run("one")}</w:hyperlink>'),
        paragraph(field(r'HYPERLINK \o "tip" "https://example.org/b" \l "c"', "two")),
        paragraph(field(r'HYPERLINK \l "_Toc1"', "three")),
        paragraph(f'<w:hyperlink r:id="script">{run("four")}</w:hyperlink>'),
        links={
            "site": ("hyperlink", "https://example.org/a"),
            "script": ("hyperlink", "javascript:x"),
        },
    )
    assert document.to_markdown().split() == [
        "[one](https://example.org/a#top)",
        "[two](https://example.org/b#c)",
        "three",
        "four",
    ]


def test_a_field_may_nest_and_run_over_paragraphs(read):
    document = read(
        paragraph(run("Dear ") + field_start("IF ") + field("MERGEFIELD Sex", "F")),
        paragraph(run("code") + field_mark("separate") + run("Madam")),
        paragraph(run("still") + field_mark("end") + run(" after")),
    )
    assert texts(document) == ["Dear", "Madam", "still after"]


def test_a_field_that_never_ends_loses_no_later_text(read):
    assert texts(read(paragraph(field_start("PAGE")), paragraph("rest"))) == ["rest"]


@pytest.mark.parametrize(
    ("code", "form", "shown"),
    [
        ("FORMCHECKBOX", '<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>', "☒"),
        ("FORMCHECKBOX", '<w:checkBox><w:default w:val="0"/></w:checkBox>', "☐"),
        (
            "FORMDROPDOWN",
            '<w:ddList><w:result w:val="1"/><w:listEntry w:val="No"/><w:listEntry w:val="Yes"/>'
            "</w:ddList>",
            "Yes",
        ),
        (r'SYMBOL 97 \f "Symbol" \s 10', "", "α"),
        ("MACROBUTTON NoMacro Type here", "", "Type here"),
        (r"EQ \o\ac(○,3)", "", "③"),
        (r'EQ \* jc2 \* "Font:宋体" \* hps10 \o\ad(\s\up 9(pīn),拼)', "", "拼(pīn)"),
        (r"EQ \f(1,\r(3,x))", "", r"\frac{1}{\sqrt[3]{x}}"),
        (
            r"eq \b\lc\{(\a\vs4\al\co1(x=(1),y=2))",
            "",
            r"\left\{\begin{matrix}x=(1) \\ y=2\end{matrix}\right.",
        ),
    ],
)
def test_fields_without_a_stored_result_are_drawn(read, code, form, shown):
    assert texts(read(paragraph(field(code, form=f"<w:ffData>{form}</w:ffData>")))) == [shown]


def test_ruby_follows_the_whole_word(read):
    def ruby(base, reading):
        parts = f"<w:rt>{run(reading)}</w:rt><w:rubyBase>{run(base)}</w:rubyBase>"
        return f"<w:r><w:ruby>{parts}</w:ruby></w:r>"

    content = ruby("北", "běi") + ruby("京", "jīng") + run("欢迎你")
    assert texts(read(paragraph(content))) == ["北京(běi jīng)欢迎你"]


def test_symbol_fonts_become_unicode(read):
    ticked = '<w:r><w:sym w:font="Wingdings 2" w:char="0052"/></w:r>'
    greek = run("m\uf0b3", '<w:rFonts w:hint="default" w:ascii="Symbol"/>')
    document = read(paragraph(ticked + greek))
    assert (texts(document), codes(document)) == (["☑μ≥"], [])


def test_an_unknown_symbol_is_named_in_a_warning(read):
    document = read(paragraph('<w:r><w:sym w:font="Webdings" w:char="0041"/></w:r>'))
    assert (texts(document), codes(document)) == (["\uf041"], ["unknown_symbol"])


def test_markup_of_a_later_version_gives_way_to_its_fallback(read):
    alternate = (
        '<w:r><mc:AlternateContent><mc:Choice Requires="future"><future:emoji/></mc:Choice>'
        "<mc:Fallback><w:t>😀</w:t></mc:Fallback></mc:AlternateContent></w:r>"
    )
    assert texts(read(paragraph(alternate))) == ["😀"]
