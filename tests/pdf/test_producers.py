"""The habits of the programs that make PDFs: browsers, word processors and TeX."""

import pytest
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from tests.pdf.building import BOLD, CHINESE, HEIGHT, PROSE, convert, texts
from tests.support.documents import of_type

RISKS = [
    ["Risk", "Description", "Owner"],
    ["Flood", "Water may enter the lower store in spring tides and spoil the stock", "Estates"],
    ["Fire", "The wiring has not been inspected since the building was bought", "Safety"],
    ["Theft", "Tools are left on the quay", "Warden"],
]
TERMS = [["Term", "Meaning"], *([row[0], row[1]] for row in RISKS[1:]), ["Fog", "Ships wait"]]
RULES = {
    "none": [],
    "header": [("LINEBELOW", (0, 0), (-1, 0), 1, "black")],
    "rows": [("LINEBELOW", (0, 0), (-1, -1), 1, "black")],
    "stripes": [("ROWBACKGROUNDS", (0, 0), (-1, -1), ["lightgrey", None])],
}
PLAIN = ParagraphStyle("plain", fontName="Helvetica", fontSize=10, leading=12)
SPACED = ParagraphStyle("spaced", PLAIN, spaceBefore=10, spaceAfter=10)


@pytest.mark.parametrize("alignment", ["TOP", "MIDDLE", "BOTTOM"])
@pytest.mark.parametrize("rules", RULES)
def test_tables_of_wrapped_cells_are_kept_apart_from_the_text_between(tmp_path, rules, alignment):
    story = []
    for rows, widths in ((RISKS, [120, 220, 100]), (TERMS, [220, 220])):
        marked = [[f"<b>{text}</b>" for text in rows[0]], *rows[1:]]
        cells = [[Paragraph(text, PLAIN) for text in row] for row in marked]
        style = [*RULES[rules], ("VALIGN", (0, 0), (-1, -1), alignment)]
        story += [Table(cells, widths, style=style), Paragraph(PROSE, SPACED)]
    SimpleDocTemplate(str(tmp_path / "made.pdf")).build(story)
    document = convert(tmp_path / "made.pdf")
    assert [table.metadata["rows"] for table in of_type(document, "table")] == [RISKS, TERMS]
    assert texts(document, "paragraph") == [PROSE, PROSE]


def test_terms_and_their_meanings_stay_in_pairs(pdf):
    rows = [["HW", "High water"], ["LW", "Low water"], ["CD", "Chart datum"], ["GT", "Tonnage"]]
    pdf.table(100, rows, ruled=False, height=14)
    assert of_type(pdf.convert(), "table")[0].metadata["rows"] == rows


def test_rows_in_small_letters_are_not_fused(pdf):
    rows = [["Gene", "Role", "Count"], *([name, "binds", "some"] for name in ("abc", "def", "ghi"))]
    pdf.table(100, rows, ruled=False, height=14)
    assert of_type(pdf.convert(), "table")[0].metadata["rows"] == rows


def test_a_field_keeps_its_value(pdf):
    pdf.table(100, [["Total:", "9.00"], ["Rounding:", "0.00"]], ruled=False, width=200, height=14)
    assert " ".join(texts(pdf.convert())) == "Total: 9.00 Rounding: 0.00"


def test_aligned_code_is_no_table(pdf):
    code = ["def f():", "    a   = 1     # one", "    bcd = 22    # two", "    ef  = 333   # six"]
    pdf.prose(60, 100)
    pdf.lines(60, 160, code, font="Courier")
    assert texts(pdf.convert(), "code") == ["\n".join(code)]


def test_entries_whose_dots_stand_apart_are_no_table(pdf):
    for index, name in enumerate(["Tides", "Fog", "Ice", "Wind"]):
        for x, text in ((60, f"3.{index}"), (90, name), (150, ". " * 40), (400, str(4 + index))):
            pdf.text(x, 200 + 14 * index, text)
    assert [e.metadata.get("role") for e in pdf.convert().elements] == ["contents"] * 4


def test_stacked_bars_on_a_grid_are_a_figure(pdf):
    pdf.canvas.grid([100, 400], range(400, 601, 40))
    for index, height in enumerate([50, 90, 130]):
        pdf.canvas.setFillGray(0.7)
        pdf.canvas.rect(120 + 90 * index, 400, 50, height, fill=1)
        pdf.canvas.rect(120 + 90 * index, 400 + height, 50, 200 - height, fill=1)
        pdf.canvas.setFillGray(0)
        pdf.text(140 + 90 * index, HEIGHT - 415, str(height))
        pdf.text(140 + 90 * index, HEIGHT - 575, str(200 - height))
    assert [element.type for element in pdf.convert().elements] == ["image"]


def test_small_discs_are_bullets_and_a_nested_list_starts_anew(pdf):
    for y, text in ((100, "Ropes"), (113, "chains")):
        pdf.canvas.circle(64, HEIGHT - y + 3, 1.5, stroke=0, fill=1)
        pdf.text(74, y, text)
    pdf.text(60, 160, "1. Open the gate", font=BOLD)
    pdf.text(60, 172, "2. Report to the warden")
    pdf.lines(85, 184, ["a. by radio", "b. in writing"])
    items = ["Ropes", "chains", "Open the gate", "Report to the warden", "by radio", "in writing"]
    assert texts(pdf.convert(), "list_item") == items


def test_chinese_has_its_own_leading_beside_english(pdf):
    lines = ["报告期内公司围绕年度经营目标持续推进产品结构调整并且加强"] * 2 + ["成本管控。"]
    pdf.prose(60, 100, PROSE * 3)
    for index, line in enumerate([*lines, "二〇二四年三月一日"]):
        pdf.text(60, 300 + 19 * index, line, font=CHINESE)
    assert texts(pdf.convert())[1:] == ["".join(lines), "二〇二四年三月一日"]


def test_authors_are_not_headings(pdf):
    pdf.text(60, 120, "On the Mooring of Ships", 22, BOLD)
    pdf.text(60, 160, "The Harbour Office", 14)
    pdf.text(60, 200, "Abstract", 12, BOLD)
    pdf.prose(60, 220)
    document = pdf.convert()
    assert texts(document, "title") == ["On the Mooring of Ships"]
    assert texts(document, "heading") == ["Abstract"]


def test_a_subsection_right_under_its_section_is_a_heading_of_its_own(pdf):
    pdf.lines(60, 200, ["2 Related Work and Background", "2.1 Tides"], font=BOLD)
    pdf.prose(60, 230)
    assert texts(pdf.convert(), "heading") == ["2 Related Work and Background", "2.1 Tides"]


def test_a_large_running_header_is_known_by_its_page_number(pdf):
    for number in range(1, 5):
        pdf.text(60, 50, f"Harbour guide {number + 10}", 13)
        pdf.prose(60, 200)
        pdf.next_page()
    assert "guide" not in pdf.convert().to_markdown()


def test_a_column_and_a_last_line_outside_the_shading_belong_to_the_table(pdf):
    rows = [["Route", "Boat", "Note"], ["North", "Tern", "Daily"], ["South", "Gull", "Weekly"]]
    rows += [["East", "Skua", "Never"], ["West", "Auk", "Only in"]]
    pdf.canvas.setFillGray(0.8)
    for top in (120, 160):
        pdf.canvas.rect(170, HEIGHT - top - 20, 220, 20, stroke=0, fill=1)
    pdf.canvas.setFillGray(0)
    pdf.table(100, rows, ruled=False)
    pdf.text(284, 206, "Summer")
    rows[-1][-1] += " Summer"
    assert [element.metadata.get("rows") for element in pdf.convert().elements] == [rows]


def test_symbols_in_small_letters_start_rows_between_column_rules(pdf):
    rows = [["Symbol", "Meaning", "Value"], *([name, "Gain", "0.5"] for name in "kmn")]
    pdf.table(100, rows, ruled=False)
    pdf.canvas.grid([60, 170, 280, 390], [HEIGHT - y for y in (100, 120, 180)])
    assert of_type(pdf.convert(), "table")[0].metadata["rows"] == rows


def test_footnotes_that_repeat_at_the_foot_of_pages_are_no_footer(pdf):
    for number in "123":
        pdf.prose(60, 200)
        pdf.text(60, 757, number, 5)
        pdf.text(63, 760, "See the harbour rules.", 8)
        pdf.next_page()
    assert len(of_type(pdf.convert(), "footnote")) == 3


def test_plain_rectangles_over_a_caption_are_its_figure(pdf):
    pdf.canvas.setFillGray(0.7)
    for x, y, width, height in ((100, 500, 80, 90), (184, 500, 60, 40), (184, 544, 90, 46)):
        pdf.canvas.rect(x, y, width, height, stroke=0, fill=1)
    pdf.text(100, 330, "Figure 1: Shares of the catch")
    assert [element.type for element in pdf.convert().elements] == ["image", "caption"]


def test_a_heading_of_two_chinese_characters_outweighs_its_number(pdf):
    pdf.text(60, 200, "2.2 表格", 14, CHINESE)
    pdf.prose(60, 230)
    assert texts(pdf.convert(), "heading") == ["2.2 表格"]
