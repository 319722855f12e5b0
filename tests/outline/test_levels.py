import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doclane.outline.entries import Entry, Look
from doclane.outline.levels import MAX_DEPTH, levels_of
from doclane.outline.numbering import Scheme, number_of


@pytest.mark.parametrize(
    ("text", "scheme", "path"),
    [
        ("第一百零二条 船舶", Scheme.ARTICLE, (102,)),
        ("第 3 章 泊位", Scheme.CHAPTER, (3,)),
        ("十二、附则", Scheme.HAN, (12,)),
        ("(三)潮汐", Scheme.BRACKETED_HAN, (3,)),
        ("Chapter Two: Tides", Scheme.CHAPTER, (2,)),
        ("Appendix C", Scheme.APPENDIX, (3,)),
        ("IV. Tides", Scheme.ROMAN, (4,)),
        ("2．1．3 Tides", Scheme.DECIMAL, (2, 1, 3)),
        ("2.0 Tides", Scheme.ARABIC, (2,)),
    ],
)
def test_numbers_are_read(text, scheme, path):
    assert number_of(text)[:2] == (scheme, path)


@pytest.mark.parametrize(
    "text",
    [
        "Section 2 says so",
        "2.5% more",
        "12 月的潮汐",
        "J. R. Marsh",
        "0.5 m clearance",
        "1.2 万元以上",
    ],
)
def test_other_openings_are_no_numbers(text):
    assert number_of(text) is None


@pytest.mark.parametrize(
    ("headings", "levels"),
    [
        ("第一节 概况|一、泊位|（一）北岸|1、水深|二、航道|第二节 财务|一、收入", "1234212"),
        ("第一章 总则|第一条 目的|第二章 泊位|第二条 水深", "1212"),
        ("Abstract|1 Tides|1.1 Springs|1.1.1 Height|1.2 Neaps|2 Winds|References", "1123211"),
        ("I. Tides|A. Springs|B. Neaps|II. Winds|Appendix A|A.1 Tables", "122112"),
        ("H. Harbours|I. Inlets|J. Jetties", "111"),
        ("（三）北岸|二、航道|（一）水深", "212"),
    ],
)
def test_numbers_give_the_levels(headings, levels):
    assert levels_of([Entry(text) for text in headings.split("|")]) == list(map(int, levels))


def test_numbers_count_for_more_than_type():
    sized = [("第一节 概况", 12), ("一、泊位", 16), ("二、航道", 10), ("第二节 财务", 12)]
    assert levels_of([Entry(text, Look(size)) for text, size in sized]) == [1, 2, 2, 1]


def test_type_ranks_headings_that_have_no_number():
    looks = [Look(16), Look(12, bold=True), Look(12, italic=True), Look(12, bold=True), Look(16)]
    assert levels_of([Entry("Tides", look) for look in looks]) == [1, 2, 3, 2, 1]


OPENINGS = [
    "",
    "1 ",
    "2. ",
    "1.1 ",
    "2.1.1 ",
    "I. ",
    "A. ",
    "一、",
    "二、",
    "（一）",
    "第二章 ",
    "Annex A ",
]
entries = st.builds(
    Entry,
    st.sampled_from([f"{opening}Tides" for opening in OPENINGS]),
    st.builds(Look, st.sampled_from([0, 10, 14]), st.booleans()),
    st.integers(0, 3),
)


@given(st.lists(entries, max_size=30))
@settings(derandomize=True, deadline=None, max_examples=60)
def test_every_heading_gets_a_level(headings):
    levels = levels_of(headings)
    assert len(levels) == len(headings)
    assert all(1 <= level <= MAX_DEPTH for level in levels)


def test_counted_names_are_peers_whatever_their_alignment():
    steps = [Entry(f"Step {n}: Tides", Look(12, centred=n == 1)) for n in (1, 2, 3)]
    assert levels_of(steps) == [1, 1, 1]
