import pytest
from ezdxf.math import Vec2
from ezdxf.render.mleader import ConnectionSide

from doclane.converters.common.cad.lettering import (
    plain_attribute,
    plain_mtext,
    plain_text,
    plain_tolerance,
)
from doclane.document.loading import load_document
from tests.cad.drawings import convert, features, new, paragraphs, texts, write
from tests.support.documents import codes


@pytest.mark.parametrize(
    ("raw", "plain"),
    [
        (r"{\fSimSun|b0|i0;\C1;\H2x;说明}\P\L1.\l 墙厚\~240", "说明\n1. 墙厚 240"),
        (r"\A1;1{\H0.7x;\S1#2;}", "1 1/2"),
        (r"50\S+0.1^ -0.2;", "50 +0.1/-0.2"),
        (r"12m\S2^ ;", "12m²"),
        (r"50\S+0.1^-0.2; 12m\S2^; 30\SH7^JS6; 10^3", "50 +0.1/-0.2 12m² 30 H7/JS6 10^3"),
        (r"\U+623F\M+5BCE4 %%c20 %%p0.000 45%%d", "房间 Ø20 ±0.000 45°"),
        (r"a\\b \{c\} 50%", "a\\b {c} 50%"),
    ],
)
def test_mtext_loses_its_format_codes(raw, plain):
    assert plain_mtext(raw) == plain


def test_a_caret_stays_whether_or_not_it_is_escaped():
    assert plain_text("10^3 m^ 2^Iwide") == "10^3 m^2 wide"


def test_an_attribute_of_several_lines_loses_its_codes_and_a_path_keeps_its_backslashes():
    assert plain_attribute(r"first\Psecond") == "first\nsecond"
    assert plain_attribute(r"D:\Plans\a.dwg") == r"D:\Plans\a.dwg"


def test_a_tolerance_frame_reads_as_symbols():
    assert plain_tolerance(r"{\Fgdt;j}%%v{\Fgdt;n}0.1%%vA%%v%%v") == "⌖ | Ø0.1 | A"


def test_a_symbol_that_only_the_font_knows_stays_a_code_and_is_named(tmp_path):
    drawing, model = new()
    write(model, "%%u4%%13220")
    document = convert(drawing, tmp_path)
    assert texts(document) == ["4%%13220"]
    assert codes(document) == ["undecodable_bytes"]


def test_a_text_has_drawing_coordinates_and_a_box_from_the_top_left(tmp_path):
    drawing, model = new(units=4)
    model.add_lwpolyline([(100, 200), (500, 200), (500, 500), (100, 500)], close=True)
    write(model, "Lobby", 150, 450, height=10, layer="Rooms")
    document = convert(drawing, tmp_path)
    (page,), (label,) = document.pages, paragraphs(document)
    assert (page.width, page.height, page.unit) == (400, 300, "mm")
    assert (label.metadata["position"], label.metadata["layer"]) == ((150, 450), "Rooms")
    assert (label.bbox[0], label.bbox[1], label.bbox[3]) == (50, 40, 50)
    assert document.elements[0].metadata["entities"] == {"LWPOLYLINE": 1, "TEXT": 1}
    assert load_document(document.to_json()).elements == document.elements


def test_columns_of_notes_are_read_one_after_the_other_and_overprints_once(tmp_path):
    drawing, model = new()
    for line in (2, 0, 1):
        write(model, f"right {line}", 80, -5 * line)
        write(model, f"left {line}", 0, -5 * line)
    write(model, "General notes", 30, 60)
    write(model, "General notes", 30, 60)
    columns = [f"{side} {line}" for side in ("left", "right") for line in range(3)]
    assert texts(convert(drawing, tmp_path)) == ["General notes", *columns]


@pytest.mark.parametrize("rendered", [True, False])
def test_a_dimension_gives_the_value_that_it_shows(tmp_path, rendered):
    drawing, model = new()
    style = {"dimlfac": 100, "dimdec": 0}
    dimension = model.add_linear_dim((0, 5), (0, 0), (36, 0), text="L=<>", override=style)
    dimension.render() if rendered else dimension.commit()
    document = convert(drawing, tmp_path)
    assert [(e.text, e.metadata["role"]) for e in paragraphs(document)] == [("L=3600", "dimension")]
    assert codes(document) == ([] if rendered else ["dimension_measured"])


def test_a_multileader_gives_its_text_and_its_line(tmp_path):
    drawing, model = new()
    leader = model.add_multileader_mtext("Standard")
    leader.set_content("防水层\\P两道")
    leader.add_leader_line(ConnectionSide.left, [Vec2(-20, -15)])
    leader.build(insert=Vec2(5, 0))
    document = convert(drawing, tmp_path)
    assert texts(document) == ["防水层\n两道"]
    assert "LineString" in {feature["geometry"]["type"] for feature in features(document)}


def test_each_layout_with_content_is_a_page(tmp_path):
    drawing, model = new()
    write(model, "In the model")
    write(drawing.layouts.new("A-101"), "On the sheet")
    document = convert(drawing, tmp_path)
    assert [page.name for page in document.pages] == ["Model", "A-101"]
    assert [(e.text, e.page) for e in paragraphs(document)] == [
        ("In the model", 1),
        ("On the sheet", 2),
    ]
    assert {feature["properties"]["layout"] for feature in features(document)} == {"Model"}
    assert texts(convert(drawing, tmp_path, pages="2")) == ["On the sheet"]


def test_an_empty_drawing_is_empty(tmp_path):
    document = convert(new()[0], tmp_path, images=True)
    assert (document.elements, features(document), codes(document)) == ([], [], [])
