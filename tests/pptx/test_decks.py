"""The forms in which decks are saved, and bad files."""

import pytest

from doclane import DoclaneError
from tests.docx.packages import as_strict
from tests.pptx.decks import SLIDE
from tests.support.documents import codes, texts


@pytest.fixture(autouse=True)
def three_slides(deck):
    for title in ("one", "two", "three"):
        deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = title


def test_slides_come_in_the_order_of_the_show_and_can_be_chosen(deck, read):
    order = deck.slides._sldIdLst
    order.append(order[0])
    assert texts(read()) == ["two", "three", "one"]
    assert [(e.page, e.text) for e in read(pages="2-").elements] == [(2, "three"), (3, "one")]


@pytest.mark.parametrize(
    "kind",
    [
        b"ms-powerpoint.presentation.macroEnabled",
        b"ms-powerpoint.template.macroEnabled",
        b"openxmlformats-officedocument.presentationml.template",
        b"openxmlformats-officedocument.presentationml.slideshow",
    ],
)
def test_macro_template_and_show_forms_read_the_same(read, kind):
    def retype(parts):
        usual = b"openxmlformats-officedocument.presentationml.presentation.main"
        types = parts["[Content_Types].xml"].replace(usual, kind + b".main")
        return parts | {"[Content_Types].xml": types}

    assert read(retype).elements == read().elements


def test_the_strict_form_reads_the_same(read):
    assert read(as_strict).elements == read().elements


def test_a_damaged_slide_costs_only_itself(read):
    document = read(lambda parts: parts | {SLIDE: b"<p:sld"})
    assert texts(document) == ["two", "three"]
    assert [(warning.code, warning.page) for warning in document.warnings] == [
        ("unreadable_part", 1)
    ]


def test_a_missing_layout_costs_only_the_boxes(read):
    document = read(lambda parts: {k: v for k, v in parts.items() if "slideLayouts/" not in k})
    assert (texts(document), codes(document)) == (["one", "two", "three"], ["unreadable_part"])


def test_a_deck_with_no_readable_slide_is_refused(read):
    with pytest.raises(DoclaneError, match="corrupt_file"):
        read(lambda parts: {k: v for k, v in parts.items() if "ppt/slides/" not in k})


def test_groups_nested_past_the_limit_are_refused(read):
    nested = b"<p:grpSp>" * 200 + b"</p:grpSp>" * 200 + b"</p:spTree>"
    with pytest.raises(DoclaneError, match="too_large"):
        read(lambda parts: parts | {SLIDE: parts[SLIDE].replace(b"</p:spTree>", nested)})


def test_an_absurd_number_does_not_cost_the_deck(read):
    def enlarge(parts):
        name = "ppt/presentation.xml"
        return parts | {name: parts[name].replace(b'cx="9144000"', b'cx="%s"' % (b"9" * 400))}

    assert read(enlarge).pages[0].width == 720
