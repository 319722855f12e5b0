import struct
from contextlib import suppress

import ezdwg
import pytest

from doclane.converters.common.cad.model import Origin
from doclane.converters.dwg import objects as dwg_objects
from doclane.converters.dwg.record import DwgRecord
from doclane.errors import DoclaneError
from tests.cad.drawings import features, paragraphs, read, texts
from tests.support.documents import codes


def plan(path, note="Plant room"):
    drawing = ezdwg.new()
    model = drawing.modelspace()
    model.add_circle((0, 0), radius=5)
    model.add_text(note, insert=(0, 50), height=2)
    part = drawing.blocks.new("Pump", base_point=(1, 0, 0))
    part.add_text("P", insert=(3, 0), height=1)
    part.add_attdef("ID", "template", insert=(0, 3), height=1)
    insert = model.add_blockref("Pump", insert=(10, 20), rotation=90)
    model.add_attrib(insert, "ID", "P-001", insert=(10, 10), height=1)
    drawing.set_paper(420, 297)
    drawing.paperspace().add_text("Sheet 1", (10, 5), height=5)
    drawing.save(str(path))
    return path


def test_a_dwg_gives_texts_blocks_attributes_layouts_and_geometry(tmp_path):
    document = read(plan(tmp_path / "plan.dwg"))
    assert (texts(document), codes(document)) == (["Plant room", "P", "P-001", "Sheet 1"], [])
    _, label, attribute, title = paragraphs(document)
    assert (label.metadata["position"], label.metadata["block"]) == ((10, 22), "Pump")
    assert (attribute.metadata["tag"], title.page) == ("ID", 2)
    assert features(document)[0]["geometry"]["type"] == "Polygon"


def test_a_spline_whose_tangents_are_not_read_is_warned_of(tmp_path):
    drawing = ezdwg.new()
    points = [(0, 0, 0), (5, 5, 0), (10, 0, 0)]
    drawing.modelspace().add_spline_fit(points, start_tangent=(-1, 0, 0), end_tangent=(-1, 0, 0))
    drawing.save(str(path := tmp_path / "curve.dwg"))
    document = read(path)
    assert codes(document) == ["geometry_approximate"]
    assert "1 SPLINE" in document.warnings[0].message
    assert features(document)[0]["geometry"]["type"] == "LineString"


def test_a_dwg_in_a_chinese_code_page_is_decoded(tmp_path):
    assert texts(read(plan(tmp_path / "plan.dwg", "配电间与说明")))[0] == "配电间与说明"


def test_a_new_file_at_the_same_path_is_read_anew(tmp_path):
    read(plan(tmp_path / "plan.dwg"))
    assert texts(read(plan(tmp_path / "plan.dwg", "Boiler room")))[0] == "Boiler room"


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda data: data[:300], "corrupt_file"),
        (lambda data: data[:8], "corrupt_file"),
        (lambda data: b"AC1009" + data[6:], "unsupported_format"),
    ],
)
def test_a_dwg_that_is_cut_short_or_too_old_is_refused(tmp_path, change, code):
    path = plan(tmp_path / "plan.dwg")
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(DoclaneError, match=code):
        read(path)


def test_damage_never_changes_the_text_without_a_warning(tmp_path):
    whole = (path := plan(tmp_path / "plan.dwg")).read_bytes()
    wanted, said = texts(read(path)), set()
    start = next(at for name, at, _ in ezdwg.raw.list_section_locators(str(path)) if "Map" in name)
    [(_, at, size, *_)] = ezdwg.raw.list_object_headers_by_type(str(path), [1], 1)
    for place in (*range(at, at + size, 3), *range(start + 2, start + 100, 9)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 2]) + whole[place + 1 :])
        with suppress(DoclaneError):
            document = read(path)
            assert "file_repaired" in codes(document)
            said |= {w.message for w in document.warnings if texts(document) != wanted}
    assert any("1 texts are damaged, such as 'P" in message for message in said)


def test_an_entity_header_gives_the_owner_and_layer_that_ezdwg_finds(tmp_path):
    path = str(plan(tmp_path / "plan.dwg"))
    source = ezdwg.read(path)
    layers = {entity.handle: entity.dxf["layer_handle"] for entity in source.entities().query()}
    records = ezdwg.raw.read_object_records_by_handle(path, list(layers))
    assert len(records) > 5
    for number, *_, data in records:
        header = DwgRecord(bytes(data), "AC1015", "cp1252").entity_header()
        assert (header.mode, header.owner) == source.entity_placement(number)
        assert (header.layer, header.invisible) == (layers[number], False)
    ezdwg.clear_decode_caches()


def test_a_block_whose_header_ezdwg_cannot_decode_is_still_read(tmp_path, monkeypatch):
    path = plan(tmp_path / "plan.dwg")
    monkeypatch.setattr(ezdwg.raw, "decode_write_blocks", lambda path: [])
    assert texts(read(path)) == ["Plant room", "P", "P-001", "Sheet 1"]


# ezdwg cannot write multileaders, tables or geodata, so their R2004 records are built bit by bit.


def raw(data):
    return "".join(f"{byte:08b}" for byte in data)


def number(value):
    return "01" + raw([value])


def doubles(*values):
    return "".join("00" + raw(struct.pack("<d", value)) for value in values)


def string(text):
    return number(len(text.encode("gbk"))) + raw(text.encode("gbk"))


def handle(value):
    return raw([0x52, *value.to_bytes(2)])


def record(body, *handles):
    body = handle(0x1234) + number(0) + body
    bits = number(0) + raw(struct.pack("<L", 42 + len(body))) + body + "".join(map(handle, handles))
    data = int(bits + "0" * (-len(bits) % 8), 2).to_bytes((len(bits) + 7) // 8)
    return DwgRecord(struct.pack("<H", len(data)) + data, "AC1018", "gbk")


NO_LINKS = number(0) + "1"
IN_MODEL = "0" + "10" + NO_LINKS + number(7) + doubles(1) + "0000" + number(0) + raw([0])


def test_a_multileader_record_gives_its_layer_text_and_line():
    line = number(1) + doubles(0, 0, 0) + number(0) + number(0)
    leader = "11" + doubles(10, 10, 0, 1, 0, 0) + number(0) * 2 + doubles(2) + number(1) + line
    sizes = doubles(1, 12, 10, 0, 2.5, 1, 1) + number(1) * 4
    place = doubles(0, 0, 1, 13, 11, 0, 1, 0, 0, 0, 0, 0, 1)
    style = number(1) + number(0) * 2 + raw([0]) + number(1)
    body = number(1) + leader + sizes + "1" + string(r"{\C1;防水层}") + place + style
    source = record(IN_MODEL + body, 0x0275)
    assert (source.handle, source.entity_header().layer) == (0x1234, 0x0275)
    text, shape = dwg_objects.multileader(source, Origin("MULTILEADER", "", "0"))
    assert (text.text, text.at(0, 0), text.height) == ("防水层", (13, 11), 2.5)
    assert shape.parts[0][:, :2].tolist() == [[0, 0], [10, 10], [12, 10]]


def test_a_table_record_gives_its_block_and_its_place():
    source = record(IN_MODEL + doubles(50, 70, 0) + "11" + doubles(0), 0x10, 0x0570)
    source.entity_header()
    assert next(source.references()) == 0x0570
    assert dwg_objects.table_matrix(source)[3].tolist() == [50, 70, 0, 1]


def test_a_geodata_record_gives_its_points_and_its_system():
    points = number(3) + number(1) + doubles(1, 2, 0, 500, 600, 0)
    units = (doubles(0.001) + number(4)) * 2
    directions = doubles(0, 0, 1) + raw(struct.pack("<2d", 0, 1))
    rest = number(1) + doubles(1) + "0" + doubles(0, 0) + string("EPSG:4547")
    geodata = dwg_objects.geodata(record(NO_LINKS + points + units + directions + rest, 1))
    assert geodata == (3, 1, (1, 2, 0), (500, 600, 0), 0.001, (0, 1), 1, 1, "EPSG:4547")


def test_a_spatial_filter_gives_its_boundary_in_the_block():
    corners = number(2) + raw(struct.pack("<4d", 10, 10, 20, 15)) + doubles(0, 0, 1, 0, 0, 0)
    rest = number(0) * 2 + doubles(2, 0, 0, -20, 0, 2, 0, -20, 0, 0, 2, 0)
    found = dwg_objects.boundary(record(NO_LINKS + corners + number(1) + rest, 1))
    assert found.ring[:, :2].tolist() == [[0, 0], [20, 0], [20, 10], [0, 10]]
    assert dwg_objects.boundary(record(NO_LINKS + corners + number(0) + rest, 1)) is None
