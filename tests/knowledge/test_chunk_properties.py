"""What holds for every document, limit and way of splitting."""

import copy
import zlib

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from doclane.document.elements import (
    Caption,
    Code,
    Footnote,
    Heading,
    Image,
    ListItem,
    Paragraph,
    Table,
    Title,
)
from doclane.engines.tokens import estimate_max_tokens
from tests.knowledge.documents import chunk_elements, linked

TOKENS = {"max_tokens": 64, "count_tokens": estimate_max_tokens}
WORDS = [
    "单位：元",
    "pump ",
    "Valve",
    ". ",
    "。",
    "水泵已检修",
    "，",
    "\n",
    "  ",
    "Dr. ",
    "|",
    "3.14",
    "x" * 70,
    "😀",
]
texts = st.builds(
    lambda words, times: "".join(words) * times,
    st.lists(st.sampled_from(WORDS), max_size=8),
    st.sampled_from([1, 1, 1, 4, 30]),
)
rows = st.lists(st.lists(texts, min_size=1, max_size=3), max_size=6)
elements = st.one_of(
    *(st.builds(kind, text=texts) for kind in (Paragraph, ListItem, Title, Code, Footnote)),
    *(st.builds(kind, text=texts) for kind in (Image, Caption)),
    st.builds(lambda t, n: Heading(text=t, metadata={"level": n}), texts, st.integers(1, 3)),
    st.builds(lambda rows, n: Table.of(rows, header_rows=n), rows, st.integers(0, 2)),
)


def anywhere(runs):
    return [{i for i, s in enumerate(run) if zlib.crc32(s.encode()) % 3 == 0} for run in runs]


def is_within(wanted, text):
    rest = iter(text)
    return all(character in rest for character in wanted if not character.isspace())


@settings(
    max_examples=250, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
@given(
    st.lists(elements, max_size=8),
    st.sampled_from([800, 3000]) | st.integers(20, 300),
    st.sampled_from([{}, {"by_section": False}, {"find_topics": anywhere}]),
    st.sampled_from([{}, {"min_chars": 400}, {"overlap_chars": 0}, {"overlap_chars": 10}, TOKENS]),
)
def test_nothing_is_lost_the_limit_is_kept_and_ids_repeat(elements, limit, strategy, sizes):
    strategy = strategy | sizes
    chunks, tables = chunk_elements(linked(*elements), limit, **strategy)
    parents = {chunk["id"]: chunk for chunk in chunks if chunk["kind"] == "parent"}
    children = [chunk for chunk in chunks if chunk["kind"] == "child"]

    assert all(0 < len(child["text"]) <= limit for child in children)
    if sizes is TOKENS:
        assert all(estimate_max_tokens(child["text"]) <= 64 for child in children)
    assert all(len(parent["text"]) <= max(limit, 2200) for parent in parents.values())
    assert {child["parent"] for child in children} == set(parents)
    for kind in (children, parents.values()):
        for element in elements:
            holders = [chunk["text"] for chunk in kind if element.id in chunk["elements"]]
            assert holders
            assert is_within(element.text, "".join(holders))
    for child in children:
        assert set(child["elements"]) <= set(parents[child["parent"]]["elements"])
    assert {c["table"] for c in chunks if "table" in c} == {table["id"] for table in tables}
    assert len({chunk["id"] for chunk in chunks}) == len(chunks)
    assert chunk_elements(copy.deepcopy(elements), limit, **strategy) == (chunks, tables)
