import pytest
from shapely.geometry import shape

from doclane.converters.common.control_points import ControlPoints, georeference
from doclane.document import Document, Source
from doclane.document.elements import Paragraph
from doclane.errors import DoclaneError
from doclane.validation import Input
from tests.cad.drawings import features
from tests.support.documents import codes


class Options(Input):
    control_points: ControlPoints


def points(*rows):
    values = [{"pixel": row[:2], "ground": row[2:]} for row in rows]
    return Options.parse({"control_points": values}).control_points


def scan():
    elements = [Paragraph(text="泵房", page=1, bbox=(100, 200, 300, 240)), Paragraph(text="No box")]
    return Document(Source("map.png", "png", 1, ""), elements=elements)


NORTH_UP = [(0, 0, 500_000, 3_400_000), (1000, 0, 500_500, 3_400_000), (0, 800, 500_000, 3_399_600)]


def test_each_element_with_a_box_gets_its_footprint():
    document = scan()
    georeference(document, points(*NORTH_UP))
    pump_house, other = document.elements
    corners = [
        (500_050, 3_399_900),
        (500_150, 3_399_900),
        (500_150, 3_399_880),
        (500_050, 3_399_880),
    ]
    assert (pump_house.metadata["footprint"], other.metadata) == (corners, {})
    (feature,) = features(document)
    assert feature["properties"] == {"id": "e1", "type": "paragraph", "page": 1, "text": "泵房"}
    assert shape(feature["geometry"]).exterior.is_ccw


def test_a_turned_image_maps_to_degrees():
    document = scan()
    georeference(document, points((0, 0, 120, 30), (1000, 0, 120, 30.001), (0, 1000, 120.001, 30)))
    assert document.elements[0].metadata["footprint"][0] == (120.0002, 30.0001)


@pytest.mark.parametrize(
    ("east", "warnings"), [(500_500, []), (500_900, ["control_points_disagree"])]
)
def test_a_point_that_disagrees_with_the_others_is_named(east, warnings):
    document = scan()
    georeference(document, points(*NORTH_UP, (1000, 800, east, 3_399_600)))
    assert codes(document) == warnings


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (NORTH_UP[:2], "at least 3"),
        ([(0, 0, 0, 0), (500, 500.2, 1, 0), (1000, 1000, 0, 1)], "pixel positions are collinear"),
        ([(0, 0, 0, 0), (1, 0, 1, 1), (0, 1, 2, 2)], "ground positions are collinear"),
        ([NORTH_UP[0]] * 3, "collinear"),
        ([*NORTH_UP, (0, 0, float("nan"), 0)], "ground"),
    ],
)
def test_points_that_fix_no_map_are_refused(rows, cause):
    with pytest.raises(DoclaneError, match=f"invalid_task: 'control_points.*{cause}"):
        points(*rows)
