import io
import json
import math

import pytest
from PIL import Image
from shapely.geometry import shape

from doclane.converters.common.cad import preview
from tests.cad.drawings import convert, features, new, paragraphs, write
from tests.support.documents import codes
from tests.support.needs import missing


def square(low, high):
    return [(low, low), (high, low), (high, high), (low, high)]


def test_every_geometry_is_valid_and_true_to_size(tmp_path):
    drawing, model = new()
    model.add_circle((0, 0), 10)
    model.add_lwpolyline([(0, 0, 1), (10, 0, 0)], format="xyb")
    hatch = model.add_hatch()
    hatch.paths.add_polyline_path(square(0, 10))
    hatch.paths.add_polyline_path(square(2, 4))
    model.add_lwpolyline([(0, 0), (5, 5), (5, 0), (0, 5)], close=True)
    model.add_line((1, 1, 0), (1, 1, 9))
    shapes = [shape(feature["geometry"]) for feature in features(convert(drawing, tmp_path))]
    circle, arc, ring, bow_tie, upright = shapes
    assert all(geometry.is_valid for geometry in shapes)
    assert circle.area == pytest.approx(100 * math.pi, rel=0.002)
    assert arc.length == pytest.approx(5 * math.pi, rel=0.002)
    assert (ring.area, bow_tie.geom_type, upright.geom_type) == (96, "LineString", "Point")


def located(**settings):
    drawing, model = new(units=4)
    write(model, "Gate", 11_000, 2000)
    geodata = model.new_geodata()
    geodata.setup_local_grid(design_point=(1000, 2000), reference_point=(500_000, 3_400_000))
    geodata.coordinate_system_definition = settings.pop("crs", geodata.coordinate_system_definition)
    geodata.dxf.update(settings)
    return drawing


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, (500_010, 3_400_000)),
        ({"north_direction": (1, 0)}, (500_000, 3_400_010)),
        ({"scale_estimation_method": 2, "user_scale_factor": 0.5}, (500_005, 3_400_000)),
        ({"coordinate_type": 2}, (11, 2)),
        ({"crs": '<Axis uom="IFOOT">'}, (500_000 + 10 / 0.3048, 3_400_000)),
        ({"crs": '<Axis uom="DEGREE">', "reference_point": (120, 0)}, (120 + 10 / 111_319.49, 0)),
    ],
)
def test_geodata_puts_the_geometry_on_the_map(tmp_path, settings, expected):
    (gate,) = features(convert(located(**settings), tmp_path))
    assert gate["geometry"]["coordinates"] == pytest.approx(expected, abs=1e-7)


def test_geodata_names_its_system_and_gives_footprints(tmp_path):
    document = convert(located(), tmp_path)
    crs = json.loads(document.assets["geometry.geojson"])["crs"]
    assert crs["properties"]["name"] == "urn:ogc:def:crs:EPSG::3395"
    assert document.elements[0].metadata["crs"] == "EPSG:3395"
    (gate,) = paragraphs(document)
    assert gate.metadata["position"] == (11_000, 2000)
    assert gate.metadata["footprint"][3] == (500_010, 3_400_000)


def test_geodata_that_is_of_no_use_or_has_no_code_is_named(tmp_path):
    assert codes(convert(located(crs='<Axis uom="CHAIN">'), tmp_path)) == ["geodata_unused"]
    assert codes(convert(located(crs="Site grid"), tmp_path)) == ["unknown_crs"]


def picture(document, name="preview.png"):
    return Image.open(io.BytesIO(document.assets[name]))


def test_the_preview_shows_fills_with_their_holes_and_nothing_hidden(tmp_path):
    drawing, model = new()
    drawing.layers.add("Off").off()
    hatch = model.add_hatch(color=1)
    hatch.paths.add_polyline_path(square(0, 10))
    hatch.paths.add_polyline_path(square(1, 4))
    model.add_solid(square(0, 10), {"layer": "Off"})
    document = convert(drawing, tmp_path, images=True)
    image = picture(document)
    assert (image.getpixel((1200, 400)), image.getpixel((400, 1200))) == ((255, 0, 0), (255,) * 3)
    assert "(preview.png)" in document.to_markdown()
    assert convert(drawing, tmp_path, images=True).assets == document.assets


def test_a_layouts_preview_shows_the_model_through_its_viewports(tmp_path):
    drawing, model = new()
    model.add_hatch(color=5).paths.add_polyline_path(square(5000, 6000))
    sheet = drawing.layouts.new("Sheet")
    sheet.add_lwpolyline(square(0, 100), close=True)
    sheet.add_viewport((25, 75), (40, 40), view_center_point=(5500, 5500), view_height=500)
    image = picture(convert(drawing, tmp_path, images=True, pages="2"))
    assert (image.getpixel((400, 400)), image.getpixel((900, 400))) == ((0, 0, 255), (255,) * 3)


def test_the_preview_has_chinese_text(tmp_path):
    if not preview._font_path(preview.CJK_FONTS):
        missing("no font with Chinese characters is installed")
    inks = []
    for character in "一疆":
        drawing, model = new()
        write(model, character)
        inks.append(sum(picture(convert(drawing, tmp_path, images=True)).histogram()[:128]))
    assert 0 < 3 * inks[0] < inks[1]


def test_a_missing_chinese_font_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(preview, "CJK_FONTS", ())
    drawing, model = new()
    write(model, "房间")
    assert codes(convert(drawing, tmp_path, images=True)) == ["font_missing"]
    preview._font.cache_clear()
