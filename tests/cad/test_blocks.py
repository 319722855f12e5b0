import pytest
from ezdxf.xclip import XClip

from doclane.errors import DoclaneError
from tests.cad.drawings import convert, features, new, paragraphs, texts, write
from tests.support.documents import codes


def test_nested_inserts_are_scaled_turned_and_moved_from_their_base_points(tmp_path):
    drawing, model = new()
    write(drawing.blocks.new("Inner", base_point=(1, 0)), "P1", 2, 0)
    drawing.blocks.new("Outer").add_blockref("INNER", (10, 0), {"xscale": 2, "yscale": 3})
    model.add_blockref("Outer", (100, 100), {"rotation": 90})
    (label,) = paragraphs(convert(drawing, tmp_path))
    assert label.metadata["position"] == pytest.approx((100, 112))
    assert label.metadata["block"] == "Inner"


def test_a_mirrored_insert_and_a_grid_of_inserts_are_placed(tmp_path):
    drawing, model = new()
    write(drawing.blocks.new("Seat"), "S", 1, 0)
    model.add_blockref("Seat", (50, 0), {"extrusion": (0, 0, -1)})
    model.add_blockref("Seat", (0, 0)).grid(size=(2, 2), spacing=(10, 20))
    places = {label.metadata["position"] for label in paragraphs(convert(drawing, tmp_path))}
    assert places == {(-51, 0), (1, 0), (21, 0), (1, 10), (21, 10)}


def test_attributes_give_their_values_and_not_their_templates(tmp_path):
    drawing, model = new()
    block = drawing.blocks.new("Stamp")
    block.add_attdef("NUMBER", (0, 10), "template")
    block.add_attdef("OFFICE", (0, 0), "设计院").is_const = True
    insert = model.add_blockref("Stamp", (0, 0))
    insert.add_attrib("NUMBER", "建施-03", (0, 10))
    insert.add_attrib("COST", "900", (0, 20)).is_invisible = True
    document = convert(drawing, tmp_path)
    assert texts(document) == ["建施-03", "设计院"]
    assert [e.metadata["tag"] for e in paragraphs(document)] == ["NUMBER", "OFFICE", "COST"]


def test_hidden_layers_stay_in_the_json_and_out_of_the_markdown(tmp_path):
    drawing, model = new()
    drawing.layers.add("Off").off()
    drawing.layers.add("Frozen").freeze()
    for y, layer in enumerate(("OFF", "Frozen")):
        block = drawing.blocks.new(layer)
        write(block, f"takes {layer}")
        write(block, f"own layer in {layer}", 0, 5, layer="Notes")
        model.add_blockref(layer, (0, 20 * y), {"layer": layer})
    document = convert(drawing, tmp_path)
    assert texts(document) == ["own layer in OFF"]
    assert len(paragraphs(document)) == 4
    assert "takes" not in document.to_markdown()


def test_a_block_that_contains_itself_is_read_once(tmp_path):
    drawing, model = new()
    for name, other in (("A", "B"), ("B", "A")):
        block = drawing.blocks.new(name)
        write(block, name)
        block.add_blockref(other, (0, -10))
    model.add_blockref("A", (0, 0))
    document = convert(drawing, tmp_path)
    assert (texts(document), codes(document)) == (["A", "B"], ["cyclic_block"])


def nest(drawing, levels, copies):
    for level in range(1, levels + 1):
        block = drawing.blocks.new(f"B{level}")
        for copy in range(copies):
            block.add_blockref(f"B{level - 1}", (copy, 0))
    drawing.modelspace().add_blockref(f"B{levels}", (0, 0))


def test_blocks_that_unfold_into_billions_of_shapes_cost_only_their_own_geometry(tmp_path):
    drawing, model = new()
    drawing.blocks.new("B0").add_line((0, 0), (1, 1))
    nest(drawing, levels=12, copies=10)
    write(drawing.blocks["B12"], "kept")
    model.add_blockref("B0", (0, 0))
    model.add_blockref("B0", (0, 0)).grid(size=(30_000, 30_000), spacing=(1, 1))
    document = convert(drawing, tmp_path)
    assert (texts(document), codes(document)) == (["kept"], ["geometry_truncated"])
    assert len(features(document)) == 2


@pytest.mark.parametrize(("levels", "copies"), [(12, 10), (400, 1)])
def test_too_many_texts_or_levels_are_refused(tmp_path, levels, copies):
    drawing, _ = new()
    write(drawing.blocks.new("B0"), "again")
    nest(drawing, levels, copies)
    with pytest.raises(DoclaneError, match="too_large"):
        convert(drawing, tmp_path)


def test_what_cannot_be_read_is_named(tmp_path):
    drawing, model = new()
    drawing.add_xref_def("site.dwg", "Site")
    model.add_blockref("Site", (0, 0))
    model.add_blockref("Gone", (0, 0))
    model.add_xline((0, 0), (1, 0))
    model.add_line((0, 0), (1e300, 0))
    messages = {w.code: w.message for w in convert(drawing, tmp_path).warnings}
    assert "site.dwg" in messages["linked_content"]
    assert "Gone" in messages["missing_block"]
    assert "1 LINE, 1 XLINE" in messages["unread_entities"]


def _clipped(ring, **placing):
    drawing, model = new()
    block = drawing.blocks.new("Floor", base_point=(5, 5))
    write(block, "Hall", 10, 10)
    write(block, "Cellar", 80, 10)
    block.add_line((0, 20), (100, 20))
    block.add_hatch().paths.add_polyline_path([(40, 0), (60, 0), (60, 5), (40, 5)])
    clip = XClip(model.add_blockref("Floor", (5, 5), placing))
    clip.set_block_clipping_path(ring)
    return drawing, clip


@pytest.mark.parametrize("ring", [[(0, 0), (50, 30)], [(0, 0), (50, 0), (50, 30), (0, 40)]])
def test_what_a_boundary_cuts_off_is_hidden(tmp_path, ring):
    document = convert(_clipped(ring, xscale=2, yscale=2)[0], tmp_path)
    assert (texts(document), codes(document)) == (["Hall"], [])
    assert [e.text for e in paragraphs(document)] == ["Hall", "Cellar"]
    line, hatch = (feature["geometry"]["coordinates"] for feature in features(document)[:2])
    assert line == [[-5, 35], [95, 35]]
    assert {x for x, _ in hatch[0]} == {75, 95}


def test_a_boundary_may_be_inverted_or_switched_off(tmp_path):
    drawing, clip = _clipped([(5, 5), (50, 30)], rotation=30)
    clip.invert_clipping_path(ignore_acad_compatibility=True)
    assert texts(convert(drawing, tmp_path)) == ["Cellar"]
    clip.disable_clipping()
    assert set(texts(convert(drawing, tmp_path))) == {"Hall", "Cellar"}
