"""MinerU's routes, with the requests that RAGFlow and Dify send."""

import base64
import io
import json
import re
import zipfile

import pdfplumber
import pikepdf
import pytest

from doclane.document.box import Box
from doclane.document.elements import ListItem, Table
from doclane.platform.dropin.pieces import pieces_of
from tests.dropin.files import STORY, manual, pdf, report
from tests.support.processes import eventually

RETURNS = ("md", "middle_json", "model_output", "content_list", "images")
RAGFLOW = {
    "output_dir": "./output",
    "backend": "pipeline",
    "parse_method": "auto",
    "lang_list": "ch",
    "table_enable": "True",
    "start_page_id": 0,
    "end_page_id": 99999,
    "response_format_zip": "True",
    **{f"return_{name}": "True" for name in RETURNS},
}


def as_ragflow(shared, data, **fields):
    reply = shared.api.http.post(
        "/file_parse",
        files={"files": ("年报 v1.2.pdf", data)},
        data=RAGFLOW | fields,
        headers={"Accept": "application/json"},
    )
    assert reply.headers["content-type"] == "application/zip", reply.text
    archive = zipfile.ZipFile(io.BytesIO(reply.content))
    return [
        json.loads(archive.read(f"年报 v1.2/auto/年报 v1.2_{name}.json"))
        for name in ("content_list", "middle")
    ]


def highlighted(data, item, first_page=0):
    """The words that RAGFlow would mark, by a reader that is not Doclane's."""
    with pdfplumber.open(io.BytesIO(data)) as file:
        page = file.pages[first_page + item["page_idx"]]
        sides = (page.width, page.height) * 2
        box = Box(*(at * side / 1000 for at, side in zip(item["bbox"], sides, strict=True)))
        words = [(Box(w["x0"], w["top"], w["x1"], w["bottom"]), w) for w in page.extract_words()]
        return [word["text"] for place, word in words if box.holds_centre(place)]


def test_every_item_highlights_its_own_words_on_each_page_that_it_crosses(shared):
    data = report()

    items, middle = as_ragflow(shared, data)

    kinds = [(item["type"], item["page_idx"]) for item in items]
    assert kinds == [("text", 0), ("text", 0), ("text", 1), ("table", 1), ("table", 2)]
    assert items[0]["text_level"] == 1
    assert f"{items[1]['text']} {items[2]['text']}" == " ".join(STORY) + "."
    for item in items:
        text = item.get("text") or re.sub("<[^>]+>", " ", item["table_body"])
        assert highlighted(data, item) == text.split()
    assert [page["page_size"] for page in middle["pdf_info"]] == [[600, 800]] * 3
    assert middle["pdf_info"][2]["para_blocks"][0]["bbox"][::2] == pytest.approx([100, 500], abs=1)


def test_a_range_counts_its_pages_from_its_first_as_mineru_does(shared):
    data = pdf("Apples grow.", None, "Pears fall.", "Plums dry.")

    [item], _ = as_ragflow(shared, data, start_page_id=1, end_page_id=2)

    assert (item["page_idx"], highlighted(data, item, 1)) == (1, ["Pears", "fall."])


def test_boxes_are_on_the_page_as_it_is_shown(shared):
    with pikepdf.open(io.BytesIO(pdf("Apples grow."))) as file:
        file.pages[0].Rotate = 90
        file.save(turned := io.BytesIO())

    [item], _ = as_ragflow(shared, turned.getvalue())

    assert item["bbox"] == pytest.approx([622, 167, 637, 283], abs=8)


def test_dify_gets_json_in_a_string_and_the_pictures_that_are_linked(shared):
    fields = {"return_content_list": True, "return_images": True, "server_url": ""}
    files = [("files", ("a.docx", manual())), ("files", ("A.txt", b"!degraded"))]

    reply = shared.api.http.post("/file_parse", files=files, data=fields).json()

    word, text = reply["results"]["a"], reply["results"]["A_2"]
    [(name, url)] = word["images"].items()
    assert base64.b64decode(url.removeprefix("data:image/png;base64,")).startswith(b"\x89PNG")
    items = json.loads(word["content_list"])
    assert f"](images/{name})" in word["md_content"] and items[-1]["img_path"] == f"images/{name}"
    assert {"type": "text", "text": "1. Connect the red wire.", "page_idx": 0} in items
    assert text["doclane_warnings"] == ["engine_failed: The better engine failed."]


def test_a_task_is_polled_and_is_its_tenants_alone(keyed, tmp_path):
    files = [("files", ("a.pdf", pdf("Apples."))), ("files", ("b.txt", f"!gate {tmp_path}/log"))]

    started = keyed.acme.post("/tasks", files=files)

    task = started.json()
    assert (started.status_code, task["file_names"]) == (202, ["a", "b"])
    assert keyed.acme.get(task["result_url"]).status_code == 202
    (tmp_path / "log.open").touch()
    eventually(lambda: keyed.acme.get(task["status_url"]).json()["status"] == "completed")
    assert keyed.acme.get(task["result_url"]).json()["results"]["a"] == {"md_content": "Apples.\n"}
    assert keyed.bolt.get(task["result_url"]).status_code == 404
    assert keyed.acme.get(f"/v1/result/{task['task_id']}").status_code == 404


def test_a_bad_file_fails_its_task_by_name(shared):
    http, files = shared.api.http, {"files": ("cut.docx", b"PK\3\4")}

    task = http.post("/tasks", files=files).json()

    eventually(lambda: http.get(task["result_url"]).status_code == 409)
    assert "cut.docx" in http.get(task["status_url"]).json()["error"]
    assert http.post("/file_parse", files=files).json()["code"] == "corrupt_file"


def test_probes_need_no_key_and_version_4_is_not_claimed(keyed):
    http = keyed.api.client(None)

    for path in ("/health", "/healthcheck", "/ready", "/version", "/docs", "/openapi.json"):
        assert (http.get(path).status_code, http.head(path).status_code) == (200, 200), path
    assert http.get("/v1/health").status_code == 404


def test_cutting_repeats_no_label_and_parts_no_merged_cell():
    box = Box(0, 0, 9, 9)
    regions = [{"page": 1, "bbox": box, "start": 0}, {"page": 2, "bbox": box, "start": 4}]
    item = ListItem(text="one two", metadata={"label": "1.", "regions": regions})
    table = Table.of(
        [["h", "i"], ["a", "b"], ["", "c"], ["d", ""]],
        spans=[
            {"row": 1, "column": 0, "rows": 2, "columns": 1},
            {"row": 3, "column": 0, "rows": 1, "columns": 2},
        ],
        cells=[{"row": y, "column": 1, "page": page} for y, page in enumerate([1, 1, 2, 2])],
    )
    table.metadata["regions"] = regions

    assert [(p.type, p.text) for p in pieces_of(item)] == [
        ("list_item", "one"),
        ("paragraph", "two"),
    ]
    first, second = pieces_of(table)
    assert (first.text, second.text) == ("h\ti\na\tb\n\tc", "h\ti\nd\t")
    assert second.metadata["spans"] == [{"row": 1, "column": 0, "rows": 1, "columns": 2}]
