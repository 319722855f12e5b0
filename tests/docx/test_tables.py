from tests.docx.packages import cell, paragraph, row, table
from tests.support.documents import codes, texts

START, GO_ON = '<w:vMerge w:val="restart"/>', "<w:vMerge/>"


def wide(columns):
    return f'<w:gridSpan w:val="{columns}"/>'


def spans(element):
    return [tuple(span.values()) for span in element.metadata["spans"]]


def test_merged_cells_become_spans(read):
    [merged] = read(
        table(
            row(cell("Name", START), cell("Sales", wide(2))),
            row(cell("", GO_ON), "Q1", "Q2"),
            row("North", "1", "2"),
        )
    ).elements
    assert merged.metadata["rows"] == [["Name", "Sales", ""], ["", "Q1", "Q2"], ["North", "1", "2"]]
    assert spans(merged) == [(0, 0, 2, 1), (0, 1, 1, 2)]
    assert merged.metadata["header_rows"] == 2


def test_the_older_way_of_merging_across_combines_with_merging_down(read):
    first, second = '<w:hMerge w:val="restart"/>', "<w:hMerge/>"
    [merged] = read(
        table(
            row(cell("big", START + first), cell("", START + second), "a"),
            row(cell("", GO_ON + first), cell("", GO_ON + second), "b"),
            row("c", "d", "e"),
        )
    ).elements
    assert spans(merged) == [(0, 0, 2, 2)]


def test_a_covered_cell_adds_its_text_unless_it_is_a_copy(read):
    rows = (row(cell(text, m), "x") for text, m in (("a", START), ("a", GO_ON), ("b", GO_ON)))
    assert read(table(*rows)).elements[0].metadata["rows"][0][0] == "a\nb"


def test_a_row_may_start_further_in(read):
    late = row("c", properties='<w:gridBefore w:val="1"/>')
    assert read(table(row("a", "b"), late)).elements[0].metadata["rows"] == [["a", "b"], ["", "c"]]


def test_grid_columns_in_which_no_cell_starts_cost_nothing(read):
    rows = (row(cell(text, wide(10**9)), "x") for text in "ab")
    assert read(table(*rows)).to_markdown() == "| a | x |\n| --- | --- |\n| b | x |\n"


def test_deleted_rows_go_and_repeated_header_rows_are_counted(read):
    header = row("h", "h", properties="<w:tblHeader/>")
    [kept] = read(
        table(header, header, row("x", "x", properties="<w:del/>"), row("a", "b"))
    ).elements
    assert (len(kept.metadata["rows"]), kept.metadata["header_rows"]) == (3, 2)


def test_a_nested_table_stays_in_its_cell(read):
    markdown = read(table(row("outer", cell(table(row("in", "side")))))).to_markdown()
    assert "<th><table>\n<tr><th>in</th><th>side</th></tr>\n</table></th>" in markdown


def test_a_table_of_one_cell_is_only_a_frame(read):
    framed = cell(paragraph("Notice", style="Heading1") + paragraph("text"))
    assert read(table(row(framed))).to_markdown() == "# Notice\n\ntext\n"


def test_very_deep_tables_are_flattened_and_can_still_be_written(read):
    nested = paragraph("core")
    for _ in range(90):
        nested = table(row("side", cell(nested)))
    document = read(nested)
    assert texts(document)[0].count("side") == 90
    assert b"core" in document.to_json() and "core" in document.to_markdown()
    assert codes(document) == ["table_flattened"]
