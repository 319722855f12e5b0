import subprocess
import sys
from itertools import pairwise

import pytest

from doclane.document.elements import Caption, Code, Image, ListItem, PageFooter, Paragraph, Table
from doclane.errors import DoclaneError
from doclane.operations.chunk.sentences import sentence_starts
from tests.knowledge.documents import chunk_elements, heading, linked, paragraphs, run, sentences

BOX = (10.0, 20.0, 300.0, 60.0)


def chunks(*elements, kind="child", **options):
    return [c for c in chunk_elements(linked(*elements), **options)[0] if c["kind"] == kind]


def parts_table(count):
    return Table.of([["Part", "Price"], *([f"bolt {n}", f"{n}.50"] for n in range(count))])


def shared_length(before, after):
    return max(n for n in range(len(after)) if before.endswith(after[:n]))


def test_a_child_names_its_headings_elements_and_boxes():
    found = chunks(
        heading("Manual"),
        heading("Safety", 2),
        Paragraph(text="Wear gloves.", page=2, bbox=BOX),
        PageFooter(text="Page 2", metadata={"hidden": True}),
        heading("Care", 2),
        ListItem(text="Oil it.", page=3, metadata={"label": "1."}),
        min_chars=0,
    )

    assert [(c["text"], c["headings"], c["elements"], c["regions"]) for c in found] == [
        (
            "Manual\nSafety\nWear gloves.",
            ("Manual", "Safety"),
            ["e1", "e2", "e3"],
            [{"page": 2, "bbox": BOX}],
        ),
        ("Manual\nCare\n1. Oil it.", ("Manual", "Care"), ["e5", "e6"], [{"page": 3, "bbox": None}]),
    ]


@pytest.mark.parametrize(("kind", "limit", "overlap"), [("child", 800, 120), ("parent", 2200, 180)])
@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        (sentences(200), "The", "."),
        ("".join(f"第{n}号水泵已经检修完毕。" for n in range(500)), "第", "。"),
    ],
    ids=["English", "Chinese"],
)
def test_long_text_is_cut_and_overlapped_at_sentences(kind, limit, overlap, text, start, end):
    texts = [chunk["text"] for chunk in chunks(Paragraph(text=text), kind=kind)]

    assert all(t.startswith(start) and t.endswith(end) and len(t) <= limit for t in texts)
    assert all(overlap / 2 < shared_length(a, b) <= overlap for a, b in pairwise(texts))
    assert sum(map(len, texts)) / len(texts) > limit * 0.6


def test_abbreviations_decimals_and_closing_quotes_do_not_end_a_sentence_early():
    parts = [
        "Dr. J. Li paid 3.50, e.g. Tuesday. ",
        '"Why?" ',
        "See Fig. 2. ",
        "他说：“好。”",
        "对吗?",
        "对。",
    ]
    text = "".join(parts)
    starts = [0, *sentence_starts(text, 0, len(text)), len(text)]

    assert [text[a:b] for a, b in pairwise(starts)] == parts


def test_a_table_that_fits_stays_whole_even_if_its_heading_must_give_way():
    found = chunks(heading("Prices of parts"), parts_table(4), max_chars=100)

    [table] = [child for child in found if child["block_type"] == "table"]
    assert "| Part | Price |" in table["text"] and "| bolt 3 | 3.50 |" in table["text"]


def test_a_long_table_repeats_its_caption_and_header_and_leads_back_to_the_whole():
    elements = linked(heading("Stock"), Caption(text="Table 1: Bolts"), parts_table(300))
    found, [whole] = chunk_elements(elements)

    for chunk in found:
        assert chunk["text"].startswith(
            "Stock\nTable 1: Bolts\n| Part | Price |\n|---|---|\n| bolt"
        )
        assert chunk["table"] == whole["id"] and "e3" in chunk["elements"]
    rows = [row for c in found if c["kind"] == "child" for row in c["text"].splitlines()[4:]]
    assert rows == whole["text"].splitlines()[3:] and len(rows) == 300


def test_each_part_of_a_row_longer_than_the_limit_has_the_header():
    found = chunks(Table.of([["Part", "Notes"], ["bolt", sentences(60)]]))

    assert len(found) > 2 and all(c["text"].startswith("| Part | Notes |") for c in found)


def test_rows_cite_their_own_page_and_carry_their_merged_label():
    rows = [["Group", "Part"], ["Bolts", "M0"], *(["", f"M{n}"] for n in range(1, 40))]
    cells = [{"row": y, "column": 0, "page": 1 + y // 20} for y in range(40)]
    table = Table.of(rows, spans=[{"row": 1, "column": 0, "rows": 40, "columns": 1}], cells=cells)
    table.metadata["regions"] = [{"page": 1, "bbox": BOX}, {"page": 2, "bbox": BOX}]
    [child] = [c for c in chunks(table, max_chars=100) if "| Bolts | M30 |" in c["text"]]

    assert child["regions"] == [{"page": 2, "bbox": BOX}]


@pytest.mark.parametrize("inside", ["", "inlet outlet", sentences(60)], ids=["none", "few", "many"])
def test_a_figure_stays_with_its_caption(inside):
    found = chunks(*paragraphs(1), Image(text=inside), Caption(text="Figure 1: The pump"))

    figures = [child for child in found if "e2" in child["elements"]]
    assert figures and all(child["block_type"] == "image" for child in figures)
    assert all("Figure 1: The pump" in c["text"] and "e3" in c["elements"] for c in figures)


def test_a_figure_too_large_to_share_a_child_with_its_caption_has_the_captions_opening():
    found = chunks(Image(text=sentences(12, "label")), Caption(text=f"Figure 1: {sentences(12)}"))

    assert len(found) == 2 and all(child["text"].startswith("Figure 1: The") for child in found)


def test_code_keeps_its_indentation():
    found = chunks(Code(text="\n".join(f"    call({n})" for n in range(200))))

    assert all(line.startswith("    call(") for c in found for line in c["text"].splitlines())


def test_a_transcript_chunk_has_the_time_span_of_its_speech():
    spoken = [Paragraph(text="Hello.", metadata={"time_span": (n, n + 1.0)}) for n in (2.0, 5.0)]

    assert chunks(*spoken)[0]["time_span"] == (2.0, 6.0)


@pytest.mark.parametrize("at", [0, 50, 199])
def test_an_insertion_changes_only_the_ids_near_it_even_without_headings(at):
    def ids(elements):
        return {chunk["id"] for chunk in chunk_elements(linked(*elements))[0]}

    edited = paragraphs(200)
    edited.insert(at, Paragraph(text=sentences(5, "valve")))

    assert len(ids(paragraphs(200))) > 100
    assert 0 < len(ids(edited) - ids(paragraphs(200))) <= 7


def test_recursive_runs_across_headings_and_structure_does_not(tmp_path):
    def elements():
        return [heading("A"), Paragraph(text="One."), heading("B"), Paragraph(text="Two.")]

    assert len(run("chunk", tmp_path, elements(), strategy="recursive").children) == 1
    assert len(run("chunk", tmp_path, elements(), strategy="structure").children) == 2


@pytest.mark.parametrize(
    ("elements", "strategy", "reason"),
    [
        ([heading("A"), *paragraphs(2)], "structure", "heading"),
        (paragraphs(9), "recursive", "paragraphs"),
        ([Paragraph(text=sentences(99))], "recursive", "DOCLANE_EMBED_MODEL"),
        ([], "recursive", "no headings"),
    ],
)
def test_auto_chooses_and_says_why(tmp_path, elements, strategy, reason):
    said = run("chunk", tmp_path, elements).json("chunking.json")

    assert said["strategy"] == strategy and reason in said["reason"]


def test_semantic_breaks_where_the_subject_changes(tmp_path, default_model):
    baking = (
        "Knead the dough well. Let the bread rise. Bake the loaf in a hot oven. Cool the crust."
    )
    stars = "木星是最大的行星。土星有明亮的光环。火星绕着太阳运行。望远镜能看到这些行星。"
    result = run("chunk", tmp_path, [Paragraph(text=f"{baking} {stars}")], strategy="semantic")

    assert [child["text"] for child in result.children] == [baking, stars]


def test_llm_breaks_where_the_model_says_after_a_bad_reply(tmp_path, chat):
    replies = iter([{"starts": [99]}, '```json\n{"starts": [1, 3]}\n```'])
    chat(lambda _: next(replies))
    result = run("chunk", tmp_path, [Paragraph(text="Aa. Bb. Cc. Dd. Ee.")], strategy="llm")

    assert [child["text"] for child in result.children] == ["Aa. Bb.", "Cc. Dd. Ee."]
    assert not result.warnings


def test_llm_reports_the_passages_that_got_no_usable_reply(tmp_path, chat):
    chat(lambda text: "no idea" if "valve" in text else {"starts": []})
    elements = [heading("A"), *paragraphs(2), heading("B"), *paragraphs(2, "valve")]

    assert run("chunk", tmp_path, elements, strategy="llm").codes == ["engine_failed"]


@pytest.mark.parametrize(
    ("name", "options"), [("chunk", {"strategy": "llm"}), ("summarize", {}), ("graph", {})]
)
def test_a_missing_language_model_names_its_setting(tmp_path, name, options):
    with pytest.raises(DoclaneError, match=r"engine_unavailable.*DOCLANE_LLM_URL"):
        run(name, tmp_path, paragraphs(1), **options)


def test_unusual_line_separators_stay_inside_their_line(tmp_path):
    [child] = run("chunk", tmp_path, [Paragraph(text="a\u2028b\x85c")]).children

    assert child["text"] == "a\u2028b\x85c"


def test_the_command_prints_the_chunks_of_any_supported_file(tmp_path):
    (tmp_path / "notes.txt").write_text(sentences(9))
    command = [sys.executable, "-m", "doclane", "chunk", tmp_path / "notes.txt", "--max-chars=100"]

    assert subprocess.check_output(command).count(b'"kind":"child"') > 3


@pytest.mark.parametrize("gap", [" ", "\n"], ids=["words", "lines"])
def test_an_overlap_begins_with_a_whole_word_or_line_in_any_alphabet(tmp_path, gap):
    parts = [f"строка{n}" if gap == " " else f"第{n}号 泵站的检修记录" for n in range(300)]
    children = run("chunk", tmp_path, [Paragraph(text=gap.join(parts))]).children
    found = [part for child in children for part in child["text"].split(gap)]

    assert set(found) == set(parts) and len(found) > len(parts)


@pytest.mark.parametrize("label", ["Chapter 7", "第七章"])
def test_a_chapters_number_over_its_name_is_one_heading_with_it(label):
    found = chunks(heading(label), heading("Moorings"), *paragraphs(20))

    assert {tuple(chunk["headings"]) for chunk in found} == {(f"{label} Moorings",)}
    assert found[0]["text"].startswith(f"{label}\nMoorings\n")
