import io

import pytest
from pptx.util import Pt

from tests.docx.packages import xml
from tests.pptx.decks import node, text_box, with_part
from tests.support.documents import codes, texts
from tests.support.files import png


def test_bullets_and_boxes_are_inherited_from_the_layout_and_master(deck, read):
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Plan\vfor 2030"
    body = slide.placeholders[1].text_frame
    body.text = "one\ntwo\nplain"
    body.paragraphs[1].level = 1
    body.paragraphs[2]._p.get_or_add_pPr().append(node("<a:buNone/>"))
    document = read()
    assert document.to_markdown() == "# Plan for 2030\n\n- one\n  - two\n\nplain\n"
    assert (document.elements[1].page, document.elements[1].bbox) == (1, (36, 129.6, 684, 168))
    assert (document.pages[0].width, document.pages[0].height) == (720, 540)


def test_numbers_count_by_level_and_restart(slide, read):
    box = text_box(slide.shapes, "a\nb\nc\nd\ne")
    schemes = (
        "arabicPeriod",
        "alphaLcParenR",
        "arabicPeriod",
        "alphaLcParenR",
        "ea1JpnChsDbPeriod",
    )
    for paragraph, scheme in zip(box.text_frame.paragraphs, schemes, strict=True):
        paragraph.level = int(scheme.startswith("alpha"))
        paragraph._p.get_or_add_pPr().append(node(f'<a:buAutoNum type="{scheme}"/>'))
    assert [e.metadata["label"] for e in read().elements[1:]] == ["1.", "a)", "2.", "a)", "一．"]


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [("LlRr", "LlRr"), ("RrLl", "LlRr"), ("LRlr", "LRlr"), ("lrLR", "LRlr")],
)
def test_a_grid_is_read_by_columns_or_rows_as_it_was_drawn(slide, read, drawn, expected):
    places = {"L": (50, 200), "l": (50, 260), "R": (400, 200), "r": (400, 260)}
    for name in drawn:
        text_box(slide.shapes, name, *places[name])
    text_box(slide.shapes, "lead", 50, 140, 600)
    assert texts(read()) == ["Title", "lead", *expected]


def test_a_backdrop_does_not_mix_the_columns(slide, read):
    slide.shapes.add_picture(io.BytesIO(png()), 0, 0, Pt(720), Pt(540))
    for name, left, top in (("a", 50, 200), ("b", 50, 300), ("c", 400, 190), ("d", 400, 290)):
        text_box(slide.shapes, name, left, top)
    assert "".join(texts(read())) == "Titleabcd"


def test_boxes_follow_a_moved_and_scaled_group(slide, read):
    group = slide.shapes.add_group_shape()
    text_box(group.shapes, "inside", 0, 0, 100, 50)
    group.left, group.top, group.width, group.height = Pt(200), Pt(300), Pt(200), Pt(100)
    assert read().elements[1].bbox == (200, 300, 400, 400)


def test_a_turned_shape_has_the_box_that_is_seen(slide, read):
    text_box(slide.shapes, "turned", 100, 200, 200, 40).rotation = 90
    assert read().elements[1].bbox == (180, 120, 220, 320)


def test_shapes_without_a_place_on_the_slide_are_read_last(slide, read):
    shape = text_box(slide.shapes, "nowhere")._element
    shape.spPr.remove(shape.spPr.xfrm)
    text_box(slide.shapes, "beside", left=-900)
    text_box(slide.shapes, "placed")
    assert [(e.text, e.bbox) for e in read().elements[2:]] == [("nowhere", None), ("beside", None)]


def test_a_large_line_at_the_top_is_the_title_of_a_slide_without_one(deck, read):
    for size in (32, 12):
        shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
        text_box(shapes, "body")
        text_box(shapes, "年度总结", top=20).text_frame.paragraphs[0].runs[0].font.size = Pt(size)
    assert read().to_markdown() == "# 年度总结\n\nbody\n\n年度总结\n\nbody\n"


def test_runs_keep_their_links_and_emphasis(slide, read):
    [run] = text_box(slide.shapes, "site").text_frame.paragraphs[0].runs
    run.font.bold, run.hyperlink.address = True, "https://example.org/"
    assert read().to_markdown().endswith("[**site**](https://example.org/)\n")


def test_an_equation_is_read_and_its_picture_is_not(slide, read):
    def shape(content):
        return f"<p:sp><p:txBody><a:p>{content}</a:p></p:txBody></p:sp>"

    math = shape("<a14:m><m:oMath><m:r><m:t>𝜋𝑟</m:t></m:r></m:oMath></a14:m>")
    alternate = (
        f'<mc:AlternateContent><mc:Choice Requires="a14">{math}</mc:Choice>'
        f"<mc:Fallback>{shape('<a:r><a:t>old</a:t></a:r>')}</mc:Fallback></mc:AlternateContent>"
    )

    def add(parts):
        name = "ppt/slides/slide1.xml"
        wrapped = xml("p:grpSp", alternate) + "</p:spTree>"
        return parts | {name: parts[name].replace(b"</p:spTree>", wrapped.encode())}

    assert texts(read(add)) == ["Title", r"\pi r"]


def test_merged_cells_become_spans(slide, read):
    table = slide.shapes.add_table(3, 3, Pt(50), Pt(200), Pt(300), Pt(90)).table
    table.cell(1, 0).merge(table.cell(2, 1))
    for place, text in {(0, 0): "a", (0, 1): "b", (1, 0): "big", (2, 2): "c"}.items():
        table.cell(*place).text = text
    metadata = read().elements[1].metadata
    assert metadata["rows"] == [["a", "b", ""], ["big", "", ""], ["", "", "c"]]
    assert metadata["spans"] == [{"row": 1, "column": 0, "rows": 2, "columns": 2}]


def test_a_picture_has_its_asset_alt_text_and_box(slide, read):
    picture = slide.shapes.add_picture(io.BytesIO(png()), Pt(10), Pt(200), Pt(40), Pt(30))
    picture._element.nvPicPr.cNvPr.set("descr", "Logo")
    document = read()
    image = document.elements[1]
    assert (image.metadata["alt"], image.bbox) == ("Logo", (10, 200, 50, 230))
    assert document.assets[image.metadata["asset"]] == png()


def test_notes_and_comments_follow_the_slide(slide, read):
    slide.notes_slide.notes_text_frame.text = "Speak slowly"
    comments = xml("p:cmLst", "<p:cm><p:text>Check this</p:text></p:cm>")
    markdown = read(with_part("comments", comments)).to_markdown()
    assert markdown == "# Title\n\n> Speak slowly\n\n> Comment: Check this\n"


def test_numbers_and_repeated_footers_stay_out_of_the_markdown(deck, read):
    number = '<a:fld type="slidenum"><a:t>7</a:t></a:fld>'
    for _ in range(2):
        slide = deck.slides.add_slide(deck.slide_layouts[6])
        text_box(slide.shapes, "Acme")._element.nvSpPr[2].append(node('<p:ph type="ftr"/>'))
        for shapes in (slide.shapes, slide.notes_slide.shapes):
            box = text_box(slide.shapes, "Page ")
            box.text_frame.paragraphs[0]._p.append(node(number))
            shapes._spTree.append(box._element)
    document = read()
    assert (document.to_markdown(), texts(document)) == ("", ["Acme", "Page 7"] * 2)


def test_a_hidden_shape_is_left_out_and_a_hidden_slide_is_named(slide, read):
    text_box(slide.shapes, "draft")._element.nvSpPr.cNvPr.set("hidden", "1")
    slide._element.set("show", "0")
    document = read()
    assert (texts(document), codes(document)) == (["Title"], ["hidden_slide"])


def test_a_threaded_comment_comes_before_its_replies(slide, read):
    def body(text):
        return f"<future:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></future:txBody>"

    replies = f"<future:replyLst><future:reply>{body('Done')}</future:reply></future:replyLst>"
    thread = xml("future:cmLst", f"<future:cm>{replies}{body('Fix this')}</future:cm>")
    assert texts(read(with_part("comments", thread))) == ["Title", "Fix this", "Done"]


def test_the_large_first_paragraph_of_a_box_is_the_title(deck, read):
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    box = text_box(slide.shapes, "Tides\nsprings\nneaps", 50, 20)
    box.text_frame.paragraphs[0].runs[0].font.size = Pt(32)
    assert read().to_markdown() == "# Tides\n\nsprings\n\nneaps\n"


def test_prose_in_the_title_placeholder_is_prose(slide, read):
    slide.shapes.title.text = "The warden counted the boats before the morning tide. " * 5
    assert [element.type for element in read().elements] == ["paragraph"]
