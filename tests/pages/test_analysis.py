from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doclane.document import Document, Page, Source
from doclane.document.box import Box
from doclane.pages.bidi import logical_order
from doclane.pages.content import Hint, PageContent, Picture, Run, Style
from doclane.pages.merge import merge_pages
from doclane.pages.page import analyse_page

TEXTS = [
    "12",
    "3.50",
    "Depth",
    "x = y",
    "Table 2",
    "the tide comes in over the flats at noon",
    "泊位",
    "•",
    "A",
    "(4)",
]


def run(text, left, top, size=10, **more):
    return Run(text, left, top, left + len(text) * size / 2, top + 1.07 * size, size, **more)


def elements(runs, **more):
    document = Document(Source("page", "pdf", 1, ""))
    content = PageContent(Page(1, 600, 800, "pt"), 600, 800, runs, **more)
    merge_pages([analyse_page(content)], document)
    return document.elements


def letters(texts):
    return Counter(filter(str.isalpha, "".join(texts)))


places = st.tuples(st.integers(0, 7), st.integers(0, 14))
boxes = st.tuples(places, places).map(
    lambda ends: (
        38 + 60 * min(x for x, _ in ends),
        58 + 14 * min(y for _, y in ends),
        38 + 60 * max(x for x, _ in ends),
        58 + 14 * max(y for _, y in ends),
    )
)
looks = st.tuples(st.sampled_from(TEXTS), st.sampled_from([7, 10, 10, 10, 24]), st.booleans())


@settings(max_examples=120, deadline=None, derandomize=True, database=None)
@given(
    st.dictionaries(places, looks, min_size=8, max_size=60),
    st.lists(boxes, max_size=8),
    st.lists(boxes, max_size=2),
    st.booleans(),
)
def test_every_letter_ends_up_in_exactly_one_element(placed, frames, drawn, ordered):
    runs = [
        run(text, 40 + 60 * x, 60 + 14 * y, size, style=Style("Serif", bold))
        for (x, y), (text, size, bold) in placed.items()
    ]
    rules = [
        Box(*side)
        for a, b, c, d in frames
        for side in ((a, b, c, b), (a, d, c, d), (a, b, a, d), (c, b, c, d))
    ]

    found = elements(
        runs,
        rules=rules,
        shapes=[Box(*box) for box in drawn[:1]],
        pictures=[Picture(Box(*box)) for box in drawn[1:]],
        ordered=ordered,
    )

    kept = [e.text + e.metadata.get("label", "") for e in found]
    assert letters(kept) == letters(run.text for run in runs)


def test_confidence_and_engine_reach_the_element():
    (element,) = elements([run("Low water", 60, 300, confidence=0.8)], engine="reader")

    assert element.metadata == {"confidence": 0.8, "engine": "reader"}


def test_hints_settle_what_looks_cannot():
    runs = [run("Fuel dock", 60, 300), run("north", 80, 400)]
    hints = [Hint("title", Box(55, 295, 120, 315)), Hint("figure", Box(60, 350, 200, 450))]

    found = elements(runs, hints=hints)

    assert [(e.type, e.text) for e in found] == [("heading", "Fuel dock"), ("image", "north")]


@pytest.mark.parametrize(
    ("drawn", "read"),
    [
        ("םלוע םולש", "שלום עולם"),
        ("دعقم 250 دجوي", "يوجد 250 مقعد"),
        ("שדח PDF file ץבוק הז", "זה קובץ PDF file חדש"),
        ("The word םולש means peace", "The word שלום means peace"),
    ],
)
def test_right_to_left_text_is_put_in_logical_order(drawn, read):
    assert logical_order(drawn) == read


def test_brackets_in_a_right_to_left_line_face_their_words():
    assert elements([run("שלום )זה מבחן( עולם", 60, 300)])[0].text == "שלום (זה מבחן) עולם"


def test_vertical_chinese_is_read_down_and_from_the_right():
    poem = "春眠不觉晓处处闻啼鸟"
    runs = [run(c, 300 - 16 * (i // 5), 300 + 10 * (i % 5)) for i, c in enumerate(poem)]

    assert [element.text for element in elements(runs, ordered=True)] == [poem]


def test_bullets_that_are_drawn_make_a_list():
    runs = [run("Rinse the cups", 80, 300), run("Dry the cups", 80, 313)]

    found = elements(runs, shapes=[Box(68, 304, 72, 308), Box(68, 317, 72, 321)])

    assert [(e.type, e.text) for e in found] == [("list_item", r.text) for r in runs]


def test_a_cell_that_touches_the_next_is_still_its_own():
    rows = [
        ["Name", "Shape", "12"],
        ["Bolt", "Long", "7"],
        ["Washers", "Flat", "9"],
        ["Nut", "Six", "3"],
    ]
    runs = [
        run(text, left, 300 + 14 * y)
        for y, row in enumerate(rows)
        for left, text in zip((60, 97, 200), row, strict=True)
    ]

    assert elements(runs)[0].metadata["rows"] == rows


def test_a_right_to_left_table_starts_on_the_right_and_its_rules_cut_its_text():
    runs = [run("שלום עולם", 178, 305), run("אחד", 210, 325), run("שנים", 160, 325)]
    rules = [Box(150, y, 250, y) for y in (300, 320, 340)]
    rules += [Box(x, 300, x, 340) for x in (150, 200, 250)]

    assert elements(runs, rules=rules)[0].metadata["rows"] == [["שלום", "עולם"], ["אחד", "שנים"]]


def test_a_misread_running_header_is_still_hidden():
    document = Document(Source("scan", "pdf", 1, ""))
    pages = []
    for number, header in enumerate(["Harbour authority review", "Harbour authorlty review"], 1):
        runs = [run(header, 60, 30), run(TEXTS[5], 60, 300)]
        pages.append(PageContent(Page(number, 600, 800, "pt"), 600, 800, runs, engine="ocr"))
    merge_pages(map(analyse_page, pages), document)

    assert "Harbour" not in document.to_markdown()


@pytest.mark.parametrize(("math", "kind"), [(True, "paragraph"), (False, "title")])
def test_a_large_line_of_mathematics_is_not_a_heading(math, kind):
    runs = [run(TEXTS[5], 60, 200), run("Asin(Bx) + Cy", 60, 300, 16, style=Style(math=math))]

    assert elements([*runs, run(TEXTS[5], 60, 400)])[1].type == kind
