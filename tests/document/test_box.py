from doclane.document import Document, Source
from doclane.document.box import Box
from doclane.document.elements import Paragraph
from doclane.document.loading import load_document


def test_a_box_is_a_tuple_with_named_sides():
    box = Box(10, 20, 40, 60)
    assert box == (10, 20, 40, 60)
    assert box[2] == box.right == 40
    assert (box.width, box.height, box.centre, box.area) == (30, 40, (25, 40), 1200)


def test_boxes_that_meet_touch_but_share_no_area():
    a, b = Box(0, 0, 10, 10), Box(10, 5, 20, 15)
    assert a.touches(b)
    assert a.shared_area(b) == 0
    assert not a.overlaps_horizontally(b)
    assert a.padded(2).shared_area(b) == 14
    assert Box.around([a, b]) == (0, 0, 20, 15)


def test_a_box_is_stored_as_a_list_and_loaded_as_a_box():
    paragraph = Paragraph(text="Total", page=1, bbox=Box(1.5, 2.0, 3.0, 4.0))
    data = Document(Source("a.pdf", "pdf", 1, "0"), elements=[paragraph]).to_json()
    assert b'"bbox":[1.5,2.0,3.0,4.0]' in data
    assert load_document(data).elements[0].bbox.left == 1.5
