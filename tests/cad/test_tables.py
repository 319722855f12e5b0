from itertools import product

import numpy as np
import pytest

from tests.cad.drawings import convert, new, read, rule_table, tables, texts, write

PARTS = [["序号", "名称", "数量"], ["1", "螺栓", "4"], ["2", "垫圈", ""], ["3", "端盖", "1"]]


def test_lines_and_texts_make_a_table_inside_a_frame(tmp_path):
    drawing, model = new()
    model.add_lwpolyline([(-300, -32), (80, -32), (80, 260), (-300, 260)], close=True)
    rule_table(model, PARTS, [15, 45, 20])
    write(model, "技术要求", -200, 100)
    document = convert(drawing, tmp_path)
    assert [(table["rows"], table["spans"]) for table in tables(document)] == [(PARTS, [])]
    assert texts(document) == ["技术要求"]


def test_a_parts_list_is_parted_from_its_title_block_and_read_from_its_header(tmp_path):
    drawing, model = new()
    rule_table(model, PARTS[::-1], [15, 45, 20])
    title = [["设计", "一室", "比例", "1:2"], ["审核", "二室", "图号", "J-01"]]
    rule_table(model, title, [20, 20, 15, 25], top=-32)
    assert [table["rows"] for table in tables(convert(drawing, tmp_path))] == [PARTS, title]


def test_a_title_block_keeps_its_merged_cells_and_its_attributes(tmp_path):
    drawing, model = new()
    block = drawing.blocks.new("Title")
    rule_table(block, [["No."], ["Scale", "1:100"]], [20, 40])
    block.add_lwpolyline([(0, 0), (0, 12), (60, 12), (60, 0)])
    write(block, "Riverside", 15, 4)
    insert = model.add_blockref("Title", (1000, 0), {"xscale": 10, "yscale": 10})
    insert.add_attrib("NUMBER", "A-101", (1210, -60), {"height": 25})
    (table,) = tables(convert(drawing, tmp_path))
    assert table["rows"] == [["Riverside", ""], ["No.", "A-101"], ["Scale", "1:100"]]
    assert table["spans"] == [{"row": 0, "column": 0, "rows": 1, "columns": 2}]


def test_rooms_are_not_cells(tmp_path):
    drawing, model = new()
    rule_table(model, [["Hall", "Office"], ["Store", "Plant"]], [50, 50], row_height=40)
    document = convert(drawing, tmp_path)
    assert (tables(document), texts(document)) == ([], ["Hall", "Office", "Store", "Plant"])


def test_a_table_entity_is_a_table_however_small(tmp_path):
    drawing, model = new()
    rule_table(drawing.blocks.new("*T1"), [["Door", "D1"]], [20, 20], row_height=30)
    model.add_point((0, 0))
    path = tmp_path / "plan.dxf"
    drawing.saveas(path)
    tags = "0 ACAD_TABLE 5 FFF 100 AcDbEntity 8 0 100 AcDbBlockReference 2 *T1 10 50 20 70 30 0"
    entity = "\n".join([*tags.split(), "100", "AcDbTable", "  0", "POINT\n"])
    path.write_text(path.read_text().replace("  0\nPOINT\n", entity))
    (table,) = tables(read(path))
    assert (table["rows"], table["extents"]) == ([["Door", "D1"]], (50, 40, 90, 70))


def set_out(layout, rows, xs, top=0, pitch=6):
    for index, row in enumerate(rows):
        for x, text in zip(xs, row, strict=True):
            if text:
                write(layout, text, x, top - pitch * index)


@pytest.mark.parametrize("angle", [90, 180, 270, 33.3, -1])
@pytest.mark.parametrize("is_ruled", [True, False])
def test_a_turned_table_is_read_along_its_texts(tmp_path, angle, is_ruled):
    drawing, model = new()
    block = drawing.blocks.new("List")
    rule_table(block, PARTS, [15, 45, 20]) if is_ruled else set_out(block, PARTS, [0, 15, 60])
    model.add_blockref("List", (500_000, 3_400_000), {"rotation": angle})
    document = convert(drawing, tmp_path)
    (table,) = tables(document)
    assert (table["rows"], texts(document)) == (PARTS, [])
    left, bottom, right, top = table["extents"]
    assert left - 1 < 500_000 < right + 1 and bottom - 1 < 3_400_000 < top + 1
    assert 60 < max(right - left, top - bottom) < 90


def test_headings_that_run_upwards_do_not_turn_their_table(tmp_path):
    drawing, model = new()
    rule_table(model, [[], list("1234")], [8] * 4, row_height=12)
    for index, heading in enumerate("ABCD"):
        write(model, heading, 5 + 8 * index, -10, rotation=90)
    assert [t["rows"] for t in tables(convert(drawing, tmp_path))] == [[list("ABCD"), list("1234")]]


DOORS = [
    ["Mark", "Width", "Height", "Fire", "Note"],
    ["D1", "900", "2100", "", ""],
    ["D2", "", "2100", "EI30", "Glazed"],
    ["D3", "1200", "2400", "EI60", ""],
]


@pytest.mark.parametrize("lines", ["", "level", "upright", "level upright"])
def test_a_table_without_closed_cells_keeps_its_rows(tmp_path, lines):
    drawing, model = new()
    write(model, "DOOR SCHEDULE", 0, 8, height=3.5)
    set_out(model, DOORS, [0, 20, 40, 60, 80])
    for y in range(4, -21, -6) if "level" in lines else ():
        model.add_line((-2, y), (98, y))
    for x in range(18, 80, 20) if "upright" in lines else ():
        model.add_line((x, 4), (x, -20))
    document = convert(drawing, tmp_path)
    assert ([t["rows"] for t in tables(document)], texts(document)) == ([DOORS], ["DOOR SCHEDULE"])


@pytest.mark.parametrize("as_lists", [False, True])
def test_values_stay_with_their_labels(tmp_path, as_lists):
    drawing, model = new()
    rows = [["Scale:", "1:50"], ["Sheet:", "A-101"]]
    if as_lists:
        for x, column in zip((0, 40), zip(*rows, strict=True), strict=True):
            model.add_mtext("\\P".join(column), {"insert": (x, 0), "char_height": 2.5})
    else:
        set_out(model, rows, [0, 40])
    (table,) = tables(convert(drawing, tmp_path))
    assert (table["rows"], table["header_rows"]) == (rows, 0)


def test_columns_of_notes_and_the_labels_of_rooms_are_no_tables(tmp_path):
    drawing, model = new()
    notes = [[f"{n}. Check all sizes.", f"{n + 3}. Do not scale."] for n in (1, 2, 3)]
    set_out(model, notes, [0, 60])
    set_out(model, [["Hall", "Store"], ["101", "102"], ["24 m²", "9 m²"]], [0, 50], top=-100)
    model.add_line((35, -70), (35, -140))
    document = convert(drawing, tmp_path)
    assert tables(document) == []
    assert texts(document)[:6] == [note for column in zip(*notes, strict=True) for note in column]


def test_the_spot_heights_of_a_survey_are_no_tables(tmp_path):
    drawing, model = new()
    for x, y in np.random.default_rng(1).uniform(0, 1100, (2500, 2)).tolist():
        write(model, f"{x / 20 + 10:.2f}", x, y)
    assert tables(convert(drawing, tmp_path)) == []


@pytest.mark.parametrize(
    ("rows", "xs"),
    [
        ([["PLAN", "DETAIL B", "DETAIL C"], ["1:20", "1:5", "1:2"]], [0, 50, 100]),
        (
            [["12.5", "12.7", "13.0"], ["12.1", "12.4", "12.9"], ["11.8", "12.0", "12.2"]],
            [0, 20, 40],
        ),
        (["技术要求如下", "未注圆角半径", "表面发黑处理"], range(0, 18, 3)),
    ],
)
def test_titles_of_views_grids_of_heights_and_single_letters_are_no_tables(tmp_path, rows, xs):
    drawing, model = new()
    set_out(model, rows, xs)
    assert tables(convert(drawing, tmp_path)) == []


def test_the_first_of_numbered_notes_is_no_header(tmp_path):
    drawing, model = new()
    set_out(model, rows := [["1.", "Weld all round"], ["2.", "Deburr"], ["3.", "Paint"]], [0, 6])
    assert [(t["rows"], t["header_rows"]) for t in tables(convert(drawing, tmp_path))] == [
        (rows, 0)
    ]


PINS = [["VCC", "OUT"], ["IN+", "GND"], ["IN-", "RESET"], ["REF", "CLK"]]


def box(layout, left, bottom, right, top):
    layout.add_lwpolyline([(left, bottom), (right, bottom), (right, top), (left, top)], close=True)


@pytest.mark.parametrize("angle", [0, 90])
@pytest.mark.parametrize("labels", ["inside", "inside, numbered", "outside", "one side"])
def test_the_pins_of_a_chip_are_no_table(tmp_path, labels, angle):
    drawing, model = new()
    chip = drawing.blocks.new("Chip")
    box(chip, 0, -18, 36, 5)
    for row, (left, right) in enumerate(PINS):
        y = -5 * row
        chip.add_line((-12, y), (0, y))
        if labels != "one side":
            chip.add_line((36, y), (48, y))
            write(chip, right, *((38, y + 0.5) if labels == "outside" else (23, y - 1)))
        write(chip, left, *((-11, y + 0.5) if labels == "outside" else (2, y - 1)))
        if labels in ("inside, numbered", "one side"):
            write(chip, str(row + 1), -6, y + 0.3, height=2)
        if labels == "inside, numbered":
            write(chip, str(8 - row), 40, y + 0.3, height=2)
    model.add_blockref("Chip", (100, 100), {"rotation": angle})
    document = convert(drawing, tmp_path)
    assert (tables(document), document.warnings) == ([], [])
    assert {left for left, _ in PINS} <= set(texts(document))


def test_labels_on_either_side_of_a_body_are_no_table(tmp_path):
    drawing, model = new()
    set_out(model, PINS, [0, 40])
    box(model, 12, -20, 36, 5)
    assert tables(convert(drawing, tmp_path)) == []


@pytest.mark.parametrize("shape", ["circle", "box"])
def test_labels_in_symbols_are_no_table(tmp_path, shape):
    drawing, model = new()
    set_out(model, [["M1", "M2", "M3"], ["P1", "P2", "P3"], ["V1", "V2", "V3"]], [0, 15, 30], 0, 9)
    for x, y in product((2, 17, 32), (1, -8, -17)):
        model.add_circle((x, y), 4) if shape == "circle" else box(model, x - 4, y - 3, x + 4, y + 3)
    assert tables(convert(drawing, tmp_path)) == []


@pytest.mark.parametrize(
    ("rows", "is_underlined", "warnings"),
    [(PINS, False, ["doubtful_layout"]), (PINS, True, []), (DOORS, False, [])],
)
def test_a_table_that_only_lines_up_is_called_doubtful(tmp_path, rows, is_underlined, warnings):
    drawing, model = new()
    set_out(model, rows, range(0, 20 * len(rows[0]), 20))
    if is_underlined:
        model.add_line((-1, -1.5), (34, -1.5))
    document = convert(drawing, tmp_path)
    assert [table["rows"] for table in tables(document)] == [rows]
    assert [warning.code for warning in document.warnings] == warnings


def test_a_legend_with_its_symbols_and_a_form_with_its_blanks_are_tables(tmp_path):
    drawing, model = new()
    set_out(model, legend := [["A", "Socket"], ["B", "Switch"], ["C", "Lamp"]], [0, 20])
    set_out(model, form := [["Drawn", "AB"], ["Checked", "CD"], ["Passed", "EF"]], [0, 22], -100)
    box(model, -2, -116, 32, -95)
    for row in range(3):
        model.add_circle((10, 1 - 6 * row), 2)
        model.add_line((20, -101 - 6 * row), (32, -101 - 6 * row))
    assert [table["rows"] for table in tables(convert(drawing, tmp_path))] == [legend, form]
