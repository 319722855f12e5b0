"""docling-serve's routes. `test_callers.py` has those cases that its own client can send."""

import base64
import io
import json
import zipfile

import docx
import pytest
from PIL import Image

from doclane.document import Document
from doclane.document.elements import Table
from doclane.errors import DoclaneError
from doclane.platform.dropin.docling_document import docling_document
from tests.dropin.files import manual, one_picture_many_times, pdf
from tests.support.processes import eventually


def inline(data, name="a.pdf"):
    return {"kind": "file", "filename": name, "base64_string": base64.encodebytes(data).decode()}


def convert(http, *sources, path="/v1/convert/source", **options):
    return http.post(path, json={"sources": sources, "options": options})


def test_ragflow_gets_markdown_and_its_chunking_options_are_ignored(shared):
    options = {"from_formats": ["pdf"], "do_chunking": True, "chunking_options": {"overlap": 50}}
    file = inline(pdf("Apples grow."))
    file["base64_string"] = " " * (2**20 - 99) + file["base64_string"]  # across a step of decoding

    reply = convert(shared.api.http, file, to_formats=["json", "md", "text"], **options)

    result, document = reply.json(), reply.json()["document"]
    assert (result["status"], result["errors"]) == ("success", [])
    assert document["md_content"] == document["text_content"] == "Apples grow.\n"
    assert document["html_content"] is None
    [place] = document["json_content"]["texts"][0]["prov"]
    box = place["bbox"]
    assert (place["page_no"], place["charspan"], box["coord_origin"]) == (1, [0, 12], "BOTTOMLEFT")
    assert [box[side] for side in "ltrb"] == pytest.approx([100, 510, 170, 497], abs=3)


def test_a_url_is_fetched_only_from_an_allowed_origin(keyed, website):
    url, asked = website
    source = {"kind": "http", "url": f"{url}/q3.pdf?token=secret"}

    for path in ("/v1/convert/source", "/v1/convert/source/async"):
        assert convert(keyed.bolt, source, path=path).status_code == 403
    assert asked == []
    document = convert(keyed.acme, source).json()["document"]
    assert (document["filename"], document["md_content"]) == ("q3.pdf", "Apples grow.\n")


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("{", "JSON"),
        ({"sources": []}, "sources"),
        ({"sources": [{"kind": "s3"}]}, "kind"),
        ({"sources": [{"kind": "http", "url": "in/q3.pdf"}]}, "url"),
        ({"sources": [{"kind": "file", "base64_string": "not, é"}]}, "base64"),
        ({"sources": [inline(b"a")], "target": {"kind": "put"}}, "inbody"),
        ({"sources": [inline(b"a")], "options": {"to_formats": ["doctags"]}}, "to_formats"),
        ({"sources": [inline(b"a")], "options": {"page_range": [3, 1]}}, "pages"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(shared, body, named):
    content = body if isinstance(body, str) else json.dumps(body)

    reply = shared.api.http.post("/v1/convert/source", content=content)

    assert reply.status_code == 400 and named in reply.json()["detail"]


def test_a_bad_file_alone_is_an_error_and_among_others_is_named_in_the_zip(shared):
    bad = inline(b"PK\3\4", "b.docx")

    reply = convert(
        shared.api.http, inline(manual(), "../a.docx"), bad, image_export_mode="referenced"
    )

    archive = zipfile.ZipFile(io.BytesIO(reply.content))
    markdown, picture, errors = archive.namelist()
    assert (markdown, errors) == ("a.md", "errors/b.json")
    assert f"]({picture})" in archive.read(markdown).decode()
    assert json.loads(archive.read(errors))[0]["module_name"] == "corrupt_file"
    assert convert(shared.api.http, bad).status_code == 422


def test_a_picture_in_a_table_is_embedded_or_not_linked(shared):
    document, picture = docx.Document(), io.BytesIO()
    Image.new("RGB", (120, 80), "teal").save(picture, "png")
    cells = document.add_table(2, 2)._cells
    cells[0].text, cells[1].text, cells[2].text = "Part", "Photo", "Seal"
    cells[3].paragraphs[0].add_run().add_picture(picture)
    document.save(saved := io.BytesIO())

    def markdown(mode):
        reply = convert(shared.api.http, inline(saved.getvalue(), "a.docx"), image_export_mode=mode)
        return reply.json()["document"]["md_content"]

    assert 'src="data:image/png;base64,iVBOR' in markdown("embedded")
    assert ".png" not in markdown("placeholder")


def test_a_picture_is_not_embedded_without_end(shared):
    http, mail = shared.api.http, one_picture_many_times()
    form = {"files": {"files": ("a.eml", mail)}}

    refused = [
        convert(http, inline(mail, "a.eml"), image_export_mode="embedded"),
        http.post("/general/v0/general", data={"extract_image_block_types": "Image"}, **form),
    ]
    as_files = {"image_export_mode": "referenced", "target_type": "zip"}
    packed = http.post("/v1/convert/file", data=as_files, **form)

    assert [reply.json()["code"] for reply in refused] == ["too_large"] * 2
    assert len(zipfile.ZipFile(io.BytesIO(packed.content)).namelist()) == 2


def test_json_is_refused_for_millions_of_cells():
    table = Table(metadata={"rows": [["1"] * 1000] * 2001})

    with pytest.raises(DoclaneError, match="Leave 'json' out"):
        docling_document(Document(None, elements=[table]), embeds_pictures=False)


def test_warnings_are_listed_as_errors(shared):
    result = convert(shared.api.http, inline(b"!degraded", "a.txt")).json()

    assert result["status"] == "partial_success"
    assert [error["error_message"] for error in result["errors"]] == ["The better engine failed."]


def test_a_result_can_be_fetched_until_it_expires(embedded, tmp_path):
    http = embedded.serve().http
    source = inline(f"!gate {tmp_path}/log".encode(), "a.txt")
    id = convert(http, source, path="/v1/convert/source/async").json()["task_id"]

    assert http.get(f"/v1/result/{id}").json()["detail"].startswith("Task result not found")
    (tmp_path / "log.open").touch()
    assert http.get(f"/v1/status/poll/{id}?wait=60").json()["task_status"] == "success"
    assert http.get(f"/v1/result/{id}").json()["document"]["md_content"] == "done\n"

    embedded.sweeper(retention_days=1e-6)

    eventually(lambda: http.get(f"/v1/result/{id}").json().get("detail") == "Task not found.")
    eventually(lambda: not embedded.keys("doclane-answers") + embedded.keys("doclane-uploads"))


def test_a_refused_source_deletes_the_jobs_of_its_task(keyed, tmp_path):
    sources = (
        inline(f"!gate {tmp_path}/log".encode(), "a.txt"),
        {"kind": "file", "base64_string": "?"},
    )

    assert convert(keyed.bolt, *sources, path="/v1/convert/source/async").status_code == 400

    assert keyed.bolt.get("/v1/jobs?metadata.api=docling").json()["jobs"] == []
