import base64
import csv
import io
import json
import zlib

import pytest
from unstructured_client import UnstructuredClient
from unstructured_client.models import errors

from tests.dropin.files import manual, pdf

ROUTE = "/general/v0/general"
FRUIT = ["Apples grow.", "Pears fall.", "Plums ripen.", "Figs dry.", "Limes sour."]


@pytest.fixture
def partition(shared):
    def call(data, name, **parameters):
        files = {"content": data.encode() if isinstance(data, str) else data, "file_name": name}
        reply = client.general.partition(
            request={"partition_parameters": {"files": files, **parameters}}
        )
        return reply.csv_elements or reply.elements

    with UnstructuredClient(server_url=shared.api.url, api_key_auth="unused") as client:
        yield call


def test_elements_have_its_types_parents_and_table_html(partition):
    title, setup, text, wiring, item, table, *rest = elements = partition(manual(), "手册.docx")

    assert [element["type"] for element in elements[:8]] == [
        *("Title", "Title", "NarrativeText", "Title", "ListItem", "Table", "Title", "NarrativeText")
    ]
    assert [e["metadata"]["category_depth"] for e in (title, setup, wiring)] == [0, 1, 2]
    assert text["metadata"]["parent_id"] == wiring["metadata"]["parent_id"] == setup["element_id"]
    assert text["metadata"]["emphasized_text_contents"] == ["dry"]
    assert 'colspan="2"' in table["metadata"]["text_as_html"]
    assert "<td>&lt;0 V&gt;</td>" in table["metadata"]["text_as_html"]
    assert item["metadata"]["filename"] == "手册.docx"
    assert not any("image_base64" in element["metadata"] for element in rest)


def test_ids_are_distinct_and_repeatable_unless_random_ones_are_wanted(partition):
    def ids(**parameters):
        return [e["element_id"] for e in partition("Same.\n\nSame.", "a.txt", **parameters)]

    assert ids() == ids() and len(set(ids())) == 2
    assert ids(unique_element_ids=True) != ids(unique_element_ids=True)


@pytest.mark.parametrize("split", [True, False])
def test_pages_and_boxes_are_right_whether_or_not_the_client_splits_a_pdf(partition, split):
    elements = partition(pdf(*FRUIT), "a.pdf", coordinates=True, split_pdf_page=split)

    assert [(e["metadata"]["page_number"], e["text"]) for e in elements] == [*enumerate(FRUIT, 1)]
    assert len({element["element_id"] for element in elements}) == 5
    box = elements[0]["metadata"]["coordinates"]
    (left, top), (_, bottom), (right, _), _ = box["points"]
    assert (box["system"], box["layout_width"], box["layout_height"]) == ("PixelSpace", 600, 800)
    assert left == pytest.approx(100, abs=2) and left < right and 285 < top < 300 < bottom < 305


def test_page_breaks_come_on_request_and_coordinates_only_then(partition):
    elements = partition(pdf(*FRUIT[:2]), "a.pdf", include_page_breaks=True, starting_page_number=7)

    assert [(e["type"] == "PageBreak", e["metadata"]["page_number"]) for e in elements] == [
        *((False, 7), (True, 7), (False, 8))
    ]
    assert "coordinates" not in elements[0]["metadata"]


def test_pictures_come_on_request(partition):
    image = partition(manual(), "a.docx", extract_image_block_types=["Image", "Table"])[-1]

    assert (image["type"], image["metadata"]["image_mime_type"]) == ("Image", "image/png")
    assert base64.b64decode(image["metadata"]["image_base64"]).startswith(b"\x89PNG")


def test_chunks_follow_titles_and_keep_their_originals(partition):
    chunks = partition(manual(), "a.docx", chunking_strategy="by_title", combine_under_n_chars=15)

    assert [(chunk["type"], chunk["text"].split("\n")[0].strip()) for chunk in chunks] == [
        ("CompositeElement", "Pump manual"),
        ("CompositeElement", "Wiring 接线"),
        ("Table", "Wires"),
        ("CompositeElement", "Care"),
    ]
    originals = json.loads(
        zlib.decompress(base64.b64decode(chunks[0]["metadata"]["orig_elements"]))
    )
    assert "\n\n".join(element["text"] for element in originals) == chunks[0]["text"]


def test_chunks_by_page_never_span_two(partition):
    chunks = partition(pdf(*FRUIT[:2]), "a.pdf", chunking_strategy="by_page")

    assert [chunk["text"] for chunk in chunks] == FRUIT[:2]


@pytest.mark.parametrize("overlap", [0, 20])
def test_long_text_is_split_within_the_limit_and_none_is_lost(partition, overlap):
    text = "".join(f"第{number}句话在这里。" for number in range(60)) + "x" * 150

    chunks = partition(text, "a.txt", chunking_strategy="basic", max_characters=50, overlap=overlap)

    first, *rest = texts = [chunk["text"] for chunk in chunks]
    assert max(map(len, texts)) <= 50 and first.endswith("。")
    assert first + "".join(piece[overlap:] for piece in rest) == text


def test_a_long_table_is_split_between_rows(partition):
    rows = [["name", "size"], *([f"pump {n}", str(n)] for n in range(30)), ["y" * 90, "<b>"]]
    data = "\n".join(map(",".join, rows))

    chunks = partition(data, "a.csv", chunking_strategy="basic", max_characters=60)

    assert {chunk["type"] for chunk in chunks} == {"Table"} and chunks[1]["metadata"][
        "is_continuation"
    ]
    assert "\n".join(chunk["text"] for chunk in chunks[:-2]) == "\n".join(map("\t".join, rows[:-1]))
    assert all(len(c["text"]) <= 60 and "<b>" not in c["metadata"]["text_as_html"] for c in chunks)
    assert chunks[1]["metadata"]["text_as_html"].count("<tr>") == len(chunks[1]["text"].split("\n"))


def test_csv_holds_no_formula(partition):
    rows = list(
        csv.DictReader(io.StringIO(partition(manual(), "a.docx", output_format="text/csv")))
    )

    assert (rows[0]["type"], rows[0]["text"], rows[0]["filename"]) == (
        "Title",
        "Pump manual",
        "a.docx",
    )
    assert "'=Oil it yearly." in [row["text"] for row in rows]


def test_warnings_are_in_the_body(partition):
    [element] = partition("!degraded", "a.txt")

    assert element["metadata"]["doclane_warnings"] == ["engine_failed: The better engine failed."]


def test_a_bad_file_is_the_clients_own_error(partition):
    with pytest.raises(errors.HTTPValidationError) as raised:
        partition(b"PK\3\4", "a.docx")

    assert "damaged" in raised.value.data.detail


def test_several_files_give_a_list_each_and_unknown_parameters_are_ignored(shared):
    files = [("files", ("a.txt", b"One.")), ("files", ("b.txt", b"Two."))]

    reply = shared.api.http.post(ROUTE, files=files, data={"languages": "eng", "overlap": ""})

    assert [[element["text"] for element in some] for some in reply.json()] == [["One."], ["Two."]]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"json": {}}, "'files'"),
        ({"files": {"file": b"a"}}, "'files'"),
        ({"content": "x", "headers": {"content-type": "multipart/form-data"}}, "multipart"),
        ({"files": {"files": b"a"}, "data": {"chunking_strategy": "odd"}}, "chunking_strategy"),
        ({"files": {"files": b"a"}, "data": {"encoding": "odd"}}, "encoding"),
    ],
)
def test_a_bad_request_names_its_fault(shared, body, named):
    reply = shared.api.http.post(ROUTE, **body)

    assert reply.status_code == 400 and named in reply.json()["detail"]


def test_only_what_a_repeat_may_cure_has_a_status_that_the_client_repeats():
    from doclane.errors import DoclaneError
    from doclane.platform.dropin.unstructured import _as_its_client_expects
    from doclane.platform.problems import problem

    for code, status in (("overloaded", 503), ("engine_unavailable", 422), ("unauthorized", 401)):
        assert _as_its_client_expects(problem(DoclaneError(code, ""))).status_code == status


def test_a_long_text_is_not_cut_into_single_letters(shared):
    fields = {"chunking_strategy": "basic", "max_characters": "1"}
    files = {"files": ("a.txt", b"Tides turn. " * 10_000)}

    reply = shared.api.http.post("/general/v0/general", data=fields, files=files)

    assert (reply.status_code, reply.json()["code"]) == (413, "too_large")
