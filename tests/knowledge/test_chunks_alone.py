"""A chunk can be read and cited without the rest of its document."""

import json
from itertools import pairwise

import openpyxl
import pypdfium2
import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph as Printed
from reportlab.platypus import SimpleDocTemplate

from doclane.document import Notice
from doclane.document.box import Box
from doclane.document.elements import Caption, Image, PageHeader, Paragraph, Table
from doclane.document.units import is_unit_line
from doclane.engines.embedding.counting import token_counter
from doclane.errors import DoclaneError
from doclane.operations.base import Work
from doclane.operations.registry import operation_named
from doclane.settings import EngineSettings
from tests.knowledge.documents import Result, chunk_elements, heading, linked, run, sentences


def children(*elements, **options):
    return [c for c in chunk_elements(linked(*elements), **options)[0] if c["kind"] == "child"]


def costs(count=200, **fields):
    return Table.of([["项目", "本期"], *([f"费用{n}", f"{n}.03"] for n in range(count))], **fields)


def chunk_file(path, **options):
    output, operation = path.parent / "output", operation_named("chunk")
    output.mkdir()
    work = Work(path, path.name, output)
    return Result(output, operation.run(work, operation.options.parse(options)))


@pytest.mark.parametrize("count", [1, 200])
@pytest.mark.parametrize(
    ("above", "below", "wanted"),
    [
        ([Paragraph(text="√适用 □不适用"), Paragraph(text="单位：万元")], [], ["单位：万元"]),
        ([Caption(text="表2 费用"), Paragraph(text="（万元）")], [], ["表2 费用", "（万元）"]),
        ([Paragraph(text="母公司利润表"), Paragraph(text="2020 年度")], [], ["母公司利润表"]),
        ([Paragraph(text=f"{sentences(9)} Costs were (in millions):")], [], ["(in millions)"]),
        ([], [Paragraph(text="Note: amounts in thousands of euros.")], ["in thousands of euros"]),
        ([heading(f"Costs of {'all ' * 60}berths (US$ millions)", 2)], [], ["(US$ millions)"]),
        (
            [PageHeader(text="（金额单位均为人民币千元）", page=1, metadata={"hidden": True})],
            [],
            ["人民币千元"],
        ),
    ],
)
def test_every_part_of_a_table_has_its_title_and_unit(above, below, wanted, count):
    elements = linked(heading("Report"), costs(1), *above, costs(count, page=1), *below)
    found, [first, whole] = chunk_elements(elements)
    parts = [chunk["text"] for chunk in found if chunk.get("table") == whole["id"]]

    assert all(label in text for text in [whole["text"], *parts] for label in wanted)
    assert parts and all("| 项目 | 本期 |" in text for text in parts)
    assert first["text"].startswith("| 项目")


@pytest.mark.parametrize("text", ["编制单位：甲公司", "单位：乙建设有限公司", "Units sold rose."])
def test_a_firm_is_no_unit(text):
    assert not is_unit_line(text)


def test_a_header_too_long_to_repeat_names_each_value():
    top = [f"Group number {n // 2} of the fleet" for n in range(16)]
    rows = [top, [f"Measure {n}" for n in range(16)]]
    rows += [[f"{y}{n:02},000,000.00" for n in range(16)] for y in range(1, 5)]

    [child] = [c for c in children(Table.of(rows, header_rows=2)) if "315,000" in c["text"]]

    assert "Group number 7 of the fleet / Measure 15: 315,000,000.00" in child["text"]


def test_scraps_merge_under_their_parent_heading_and_no_further():
    def notes(name):
        lines = [(heading(f"{name}{n}", 2), Paragraph(text="不适用")) for n in (1, 2)]
        return [heading(name), *lines[0], *lines[1]]

    found = children(*notes("甲"), *notes("乙"))

    assert [(child["text"], child["headings"]) for child in found] == [
        ("甲\n甲1\n不适用\n\n甲2\n不适用", ("甲",)),
        ("乙\n乙1\n不适用\n\n乙2\n不适用", ("乙",)),
    ]
    assert len(children(*notes("甲"), min_chars=0)) == 2


def test_a_remark_joins_its_own_table_and_not_the_next_section():
    first = [heading("A", 2), costs(2), Paragraph(text="None is overdue.")]
    found = children(heading("Notes"), *first, heading("B", 2), Paragraph(text=sentences(3)))

    assert [(c["block_type"], c["headings"][-1]) for c in found] == [("table", "A"), ("text", "B")]
    assert found[0]["text"].endswith("None is overdue.")


@pytest.mark.parametrize("name", ["scan 3.JPG", "1516791916(1)", "微信图片_2020", "C:\\a\\b"])
def test_a_picture_with_only_a_file_name_makes_no_chunk(name):
    [child] = children(Paragraph(text=sentences(3)), Image(metadata={"alt": name}))

    assert (child["text"], child["elements"]) == (sentences(3), ["e1", "e2"])


def test_a_part_of_a_table_has_the_box_of_its_rows():
    cells = [
        {"row": y, "column": x, "page": 1, "bbox": Box(50 * x, 10 * y, 50 * x + 50, 10 * y + 10)}
        for y in range(201)
        for x in range(2)
    ]
    found = children(costs(cells=cells, page=1, bbox=Box(0, 0, 100, 2010)))

    for child in found[1:]:
        first, last = child["rows"]
        assert child["text"].splitlines()[2].startswith(f"| 费用{first - 1} |")
        assert child["regions"] == [{"page": 1, "bbox": (0, 10 * first, 100, 10 * last + 10)}]
    assert len(found) > 2 and found[0]["regions"][0]["bbox"].top == 0


def test_a_part_of_a_sheet_has_the_range_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    book.active["B2"], book.active["C2"] = "Row", "Dues"
    for y in range(3, 300):
        if y % 50:  # with a blank row now and then
            book.active[f"B{y}"], book.active[f"C{y}"] = f"row {y}", y * 1.5
    book.save(tmp_path / "dues.xlsx")

    found = chunk_file(tmp_path / "dues.xlsx").children

    for child in found[1:]:
        rows = [line.split()[2] for line in child["text"].splitlines() if "| row" in line]
        cells = f"B{rows[0]}:C{rows[-1]}"
        assert child["regions"] == [
            {"page": 1, "bbox": None, "sheet": "Sheet", "cell_range": cells}
        ]
    assert len(found) > 3 and {child["file"] for child in found} == {"dues.xlsx"}


def test_a_part_of_a_paragraph_cites_only_the_pages_that_it_is_on(tmp_path):
    text = sentences(400).replace(". The", ", and the")
    path = tmp_path / "long.pdf"
    SimpleDocTemplate(str(path)).build([Printed(text, getSampleStyleSheet()["Normal"])])
    with pypdfium2.PdfDocument(path) as pdf:
        pages = ["".join(page.get_textpage().get_text_range().split()) for page in pdf]

    result = chunk_file(path, with_document=True)

    assert len(result.json("document.json")["elements"]) == 1 and len(pages) > 2
    page_of = [number for number, page in enumerate(pages, 1) for _ in page]
    for child in result.children:
        start = "".join(pages).index(own := "".join(child["text"].split()))
        cited = [region["page"] for region in child["regions"]]
        assert cited == sorted(set(page_of[start : start + len(own)]))


def test_a_chunk_has_its_lowest_confidence_and_its_pages_warnings():
    read = [
        Paragraph(text=sentences(2), page=page, metadata={"confidence": confidence})
        for page, confidence in [(1, 0.99), (2, 0.6)]
    ]
    warnings = [Notice("low_confidence", "Blurred.", 2), Notice("doubtful_text", "Odd.", 3)]

    [child] = children(*read, warnings=warnings)

    assert (child["confidence"], child["warnings"]) == (0.6, warnings[:1])


def test_overlap_and_the_size_of_parents_are_options(tmp_path):
    def lines(**options):
        return run("chunk", tmp_path, [Paragraph(text=sentences(99))], max_chars=200, **options)

    apart, overlapping = lines(overlap_chars=0, parent_chars=500), lines(overlap_chars=100)

    assert " ".join(child["text"] for child in apart.children) == sentences(99)
    assert 200 < max(len(chunk["text"]) for chunk in apart.lines()) <= 500
    assert all(b["text"][:40] in a["text"] for a, b in pairwise(overlapping.children))
    for wrong in ({"overlap_chars": 101}, {"parent_chars": 199}):
        with pytest.raises(DoclaneError, match=r"'max_chars' \(200\)"):
            lines(**wrong)


def test_max_tokens_is_counted_by_the_model_and_shortens_only_dear_text(tmp_path, default_model):
    elements = [Paragraph(text=sentences(60)), heading("费用"), costs()]
    found = run("chunk", tmp_path, elements, max_tokens=100).children
    count = token_counter(EngineSettings.read())

    for kind in ("text", "table"):
        counts = [count(child["text"]) for child in found if child["block_type"] == kind]
        assert 80 < max(counts) <= 100


def test_with_document_writes_what_convert_writes(tmp_path):
    (tmp_path / "a.md").write_text("# Dues\n\nPay by May.\n")

    result = chunk_file(tmp_path / "a.md", with_document=True)

    assert (result.folder / "document.md").read_text() == "# Dues\n\nPay by May.\n"
    elements = json.loads((result.folder / "document.json").read_bytes())["elements"]
    assert result.children[0]["elements"] == [element["id"] for element in elements]


def table_texts(*elements):
    return [table["text"] for table in chunk_elements(linked(*elements))[1]]


@pytest.mark.parametrize("note", ["注：上表单位为万元。", "Source: Port office", "* in millions"])
def test_the_note_under_one_table_is_no_label_of_the_next(note):
    staff = Table.of([["Team", "People"], ["Quay", "12"]])

    _, second = table_texts(costs(2), Paragraph(text=note), staff)

    assert second.startswith("| Team")


@pytest.mark.parametrize(
    ("between", "rows", "inherits"),
    [
        ([], [["费用0", "5"], ["费用1", "6"]], True),
        ([Paragraph(text="（续）")], [["税", "5"], ["租金", "6"]], True),
        ([], [["费用0", "2012 年起"], ["费用1", "无"]], False),
        ([], [["男", "5"], ["女", "6"]], False),
        ([Paragraph(text="占比")], [["费用0", "5"], ["费用1", "6"]], False),
    ],
)
def test_only_a_table_that_continues_another_takes_its_unit(between, rows, inherits):
    following = Table.of([["项目", "上期"], *rows])

    _, second = table_texts(Paragraph(text="单位：万元"), costs(2), *between, following)

    assert ("单位：万元" in second) == inherits


def test_the_unit_in_an_outer_heading_holds_for_its_section_alone():
    inside = [heading("Accounts (in millions)"), heading("Costs", 2), costs(1)]

    first, second = table_texts(*inside, heading("Staff"), costs(2))

    assert "in millions" in first and "in millions" not in second


def test_a_part_of_a_table_names_the_group_that_its_rows_are_in():
    def group(name):
        return [[f"{name} {n}", str(n)] for n in range(80)]

    rows = [["Item", "2023"], ["Costs:", ""], *group("cost"), ["Total", "9"], *group("loose")]
    found = children(Table.of([*rows, ["Percent of sales:", ""], *group("share")]))

    for text in (child["text"] for child in found):
        assert ("| Costs:" in text) >= ("| cost " in text)
        assert ("| Percent of sales:" in text) >= ("| share " in text)
    assert "Costs:" not in next(c["text"] for c in found if "| loose 70 " in c["text"])


def test_a_part_of_stacked_tables_has_the_header_above_its_own_rows():
    def case(name):
        return [[name, ""], ["Site", "2023"], *([f"{name} {n}", str(n)] for n in range(80))]

    last = children(Table.of([*case("Best"), *case("Worst")], header_rows=2))[-1]

    assert last["text"].startswith("| Worst |  |\n| Site | 2023 |\n|---|---|\n| Worst ")


def test_a_parent_lists_the_element_that_its_table_has_its_unit_from():
    before = [heading("Accounts (in millions)"), Paragraph(text=sentences(3))]
    elements = linked(*before, heading("Costs", 2), Paragraph(text=sentences(3)), costs(1))

    found = {chunk["id"]: chunk for chunk in chunk_elements(elements)[0]}

    table = list(found.values())[-1]
    assert "e1" in table["elements"] and "e1" in found[table["parent"]]["elements"]
