import os
from urllib.parse import unquote

import pytest
from lxml import etree

from tests.dropin.files import manual, pdf

# Otherwise the package may fetch and start a server of its own, and it writes a log.
os.environ |= {"TIKA_CLIENT_ONLY": "1", "TIKA_LOG_FILE": ""}


@pytest.fixture
def parser():
    from tika import parser, tika

    assert tika.TikaClientOnly
    return parser


def test_open_webui_gets_plain_text_from_a_body_with_no_name_or_type(shared):
    record = shared.api.http.put("/tika/text", content=manual()).json()

    assert record["Content-Type"].endswith("wordprocessingml.document")
    for text in ("Keep 2 * 3 < 7 & dry\n", "1. Connect the red wire.", "蓝色\t<0 V>"):
        assert text in record["X-TIKA:content"]


def test_open_webui_set_to_tika_4_gets_that_versions_names(shared):
    record = shared.api.http.put("/tika/json/text", content=pdf("Apples grow.")).json()

    assert (record["tk:content"], record["Content-Type"]) == ("Apples grow.\n", "application/pdf")


@pytest.mark.parametrize(
    ("handler", "heading"), [("md", "## Setup\n"), ("html", "<h2>Setup"), ("xml", "<h2>Setup")]
)
def test_tika_4_gives_each_kind_of_content_bare_or_in_a_record(shared, handler, heading):
    bare = shared.api.http.put(f"/tika/{handler}", content=manual()).text
    record = shared.api.http.put(f"/tika/json/{handler}", content=manual()).json()

    assert heading in bare and record["tk:content"] == bare


def test_the_real_client_reads_a_file(shared, parser, tmp_path):
    path = tmp_path / "季度's report.pdf"
    path.write_bytes(pdf("Apples grow.", "Pears fall."))

    whole = parser.from_file(str(path), shared.api.url)
    text = parser.from_file(str(path), shared.api.url, service="text")

    assert whole["content"] == text["content"] == "Apples grow.\n\nPears fall.\n"
    assert whole["metadata"]["resourceName"] == path.name
    assert whole["metadata"]["xmpTPg:NPages"] == "2"


def test_xhtml_is_well_formed_and_has_a_div_for_every_page(shared, parser):
    def tree(data):
        parsed = parser.from_buffer(data, shared.api.url, xmlContent=True)
        return etree.fromstring(parsed["content"])

    pages = tree(pdf("Apples <b>grow</b>.", None, "Pears fall.")).findall(
        ".//{*}div[@class='page']"
    )
    assert ["".join(page.itertext()).strip() for page in pages] == [
        "Apples <b>grow</b>.",
        "",
        "Pears fall.",
    ]
    assert [heading.text for heading in tree(manual()).iter("{*}h2")] == ["Setup", "Care"]
    cells = tree(b"<html><table><tr><td>a<br>b<td>c<tr><td>d<td>e</table>").find(".//{*}table")
    assert " ".join(cells.itertext()).split() == list("abcde")


def test_an_error_is_never_taken_for_the_text(shared, parser, tmp_path):
    (tmp_path / "a.docx").write_bytes(b"PK\3\4")

    for service in ("all", "text"):
        parsed = parser.from_file(str(tmp_path / "a.docx"), shared.api.url, service=service)
        assert (parsed["status"], parsed["content"]) == (422, None)
    reply = shared.api.http.put("/tika", content=b"PK\3\4", headers={"File-Name": "%E6%8A%A5.docx"})
    assert unquote(reply.headers["doclane-error"]).startswith("corrupt_file: '报.docx'")


@pytest.mark.parametrize(
    ("path", "accept", "media_type"),
    [
        ("/tika", "*/*", "text/plain"),
        ("/tika", "text/html", "text/html"),
        ("/tika", "text/plain;q=0.2, application/json", "application/json"),
        ("/tika/text", "text/plain", "text/plain"),
    ],
)
def test_accept_chooses_the_answer(shared, path, accept, media_type):
    letter = "你好，本季度的水泵已经全部检修完毕。"
    letter += "请各车间在月底以前核对设备清单，并把发现的问题报给维修部门。"

    reply = shared.api.http.put(path, content=letter.encode("gbk"), headers={"Accept": accept})

    assert reply.headers["content-type"].startswith(media_type)
    assert letter in reply.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Content-Type": "text/csv; charset=utf-8"},
        {"Content-Disposition": 'attachment; filename="a b.csv"'},
        {"Content-Disposition": "attachment; filename*=UTF-8''%E6%8A%A5.csv"},
        {"Content-Disposition": "attachment; filename=../报.csv".encode()},
    ],
)
def test_a_type_or_a_name_tells_kinds_of_text_apart(shared, headers):
    assert (
        shared.api.http.put("/tika", content="a,b\n1,2\n", headers=headers).text == "a\tb\n1\t2\n"
    )


def test_a_password_header_opens_a_file(shared):
    locked = pdf("Secret plans.", password="open")

    assert shared.api.http.put("/tika", content=locked).status_code == 422
    reply = shared.api.http.put("/tika", content=locked, headers={"Password": "open"})
    assert reply.text == "Secret plans.\n"


def test_clients_can_see_that_the_server_is_up(shared):
    assert shared.api.http.get("/tika").text.startswith("This is Tika Server")
