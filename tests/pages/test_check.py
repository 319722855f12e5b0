"""Faults are put into the analysis, and the page's check must find them and read plainly."""

import pytest

from doclane.document import Document, Page, Source
from doclane.document.box import Box
from doclane.pages import page as analysis
from doclane.pages.content import PageContent, Run, Style
from doclane.pages.merge import merge_pages
from doclane.pages.result import GridCell

PROSE = [
    "The warden paid 1,240 for the north berth and",
    "the crew paid 95 for the slipway on the same",
    "day, so that nothing was owed at the year's end.",
]
ROWS = [("Berth", "Dues"), ("North", "1,240"), ("South", "95"), ("West", "310")]


def run(text, left, top):
    return Run(text, left, top, left + 5 * len(text), top + 10.7, 10, Style("Serif"))


def prose(left=60, top=300):
    return [run(text, left, top + 12 * number) for number, text in enumerate(PROSE)]


def read(runs, rules=()):
    document = Document(Source("page", "pdf", 1, ""))
    content = PageContent(Page(1, 600, 800, "pt"), 600, 800, runs, ordered=True, rules=list(rules))
    merge_pages([analysis.analyse_page(content)], document)
    return [e.text for e in document.elements], [w.code for w in document.warnings]


def spoil(monkeypatch, change):
    """Let `change` alter the page's items just before they are checked."""
    checked = analysis.checked

    def spoiled(items, *more):
        change(items)
        return checked(items, *more)

    monkeypatch.setattr(analysis, "checked", spoiled)


def test_a_sound_page_passes():
    assert read(prose()) == ([" ".join(PROSE)], [])


@pytest.mark.parametrize(
    "fault",
    [
        lambda text: text.replace("1,240", "1,24"),
        lambda text: text + " 95",
        lambda text: text.replace("paid 1,240 for", "1,240 paid for"),
    ],
    ids=["lost", "doubled", "reordered"],
)
def test_a_paragraph_that_differs_from_its_lines_is_read_line_by_line(monkeypatch, fault):
    def change(items):
        items[0].block.text = fault(items[0].block.text)

    spoil(monkeypatch, change)

    texts, warnings = read([*prose(), run("The harbour closed at dusk.", 60, 500)])

    assert texts == ["\n".join(PROSE), "The harbour closed at dusk."]
    assert warnings == ["doubtful_layout"]


def test_a_block_that_was_dropped_comes_back(monkeypatch):
    spoil(monkeypatch, lambda items: items.clear())

    assert read(prose()) == (["\n".join(PROSE)], ["doubtful_layout"])


def test_a_table_whose_cells_cross_its_rules_is_read_row_by_row(monkeypatch):
    runs = [
        run(text, 60 + 150 * x, 305 + 20 * y)
        for y, row in enumerate(ROWS)
        for x, text in enumerate(row)
    ]
    rules = [Box(55, 300 + 20 * y, 300, 300 + 20 * y) for y in range(5)]
    assert read(runs, rules) == (["\n".join(map("\t".join, ROWS))], [])

    def join_rows(items):
        items[0].block.grid.cells = [
            GridCell(0, x, Box(60 + 150 * x, 305, 90 + 150 * x, 376), " ".join(column))
            for x, column in enumerate(zip(*ROWS, strict=True))
        ]

    spoil(monkeypatch, join_rows)

    assert read(runs, rules) == (["\n".join(map(" ".join, ROWS))], ["doubtful_layout"])


def test_columns_with_a_narrow_gutter_do_not_run_into_one_another():
    left = [run("The warden paid 1,240 for the north berth at noon.", 60, 300)]
    right = [run("Gulls followed the ferry all the way to the island.", 320, 300)]

    texts, _ = read([*left, *prose(top=500), *right])

    assert left[0].text in texts
    assert right[0].text in texts


def test_text_printed_over_other_text_is_warned_of():
    stamp = Run("Paid", 120, 305, 160, 326, 20, Style("Sans"))

    assert read([*prose(), stamp])[1] == ["doubtful_layout"]


def test_a_number_that_a_rule_cuts_in_two_is_doubted():
    rows = [("Berth", "Dues"), ("North", "1,240"), ("South", "95"), ("West", "310")]
    runs = [run(t, 64 + 100 * x, 104 + 20 * y) for y, r in enumerate(rows) for x, t in enumerate(r)]
    runs.append(run("In all 1,645.00", 110, 184))
    rules = [Box(60, 100 + 20 * y, 260, 100 + 20 * y) for y in range(6)]
    rules += [Box(x, 100, x, 200) for x in (60, 160, 260)]

    assert read(runs, rules)[1] == ["doubtful_layout"]
