import io
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock

import ezdxf
import httpx
import openpyxl
import pypdfium2
import pytest
from reportlab.pdfgen.canvas import Canvas

from doclane.engines.embedding import DEFAULT_MODEL, local_embedder
from doclane.engines.libreoffice import find_libreoffice
from tests.example.files import word_file
from tests.support.model_servers import Status, chat_reply
from tests.support.needs import missing
from tests.support.processes import eventually

MANUAL = (
    "<html><h1>Pumps</h1><p>The bilge pump needs a new impeller every spring.</p>"
    + "".join(f"<p>Routine {n} is written down in the logbook by the crew.</p>" for n in range(25))
    + "<h1>年假</h1><p>员工每年享有十五天带薪年假。</p><h1>报销</h1><p>发票须在三十天内提交。</p>"
    + "<h1>Prices</h1><table><tr><th>Part</th><th>Price</th></tr>"
    + "".join(f"<tr><td>bolt M{n}</td><td>{n}.50</td></tr>" for n in range(150))
    + "</table></html>"
).encode()


@pytest.fixture(scope="module")
def manual(stack):
    return stack.add("manual.html", MANUAL, collection="manuals")


@pytest.fixture(scope="module")
def notice(stack):
    canvas = Canvas(pdf := io.BytesIO(), pagesize=(600, 800))
    canvas.drawString(100, 600, "The ferry to Bergen leaves at nine every morning.")
    canvas.save()
    return stack.add("notice.pdf", pdf.getvalue(), collection="notices")


def job_of(stack, document):
    [(id,)] = stack.sql("SELECT id FROM tasks WHERE document_id = %s", document)
    return stack.doclane.get(f"/v1/jobs/{id}").json()


def test_a_child_matches_and_its_parent_is_returned(stack, manual):
    first, *others = stack.search("When is the impeller changed?", document=manual)

    assert "impeller" in first["match"]["text"] and "Routine 24" not in first["match"]["text"]
    assert "Routine 24" in first["text"] and first["headings"] == ["Pumps"]
    assert first["text"] not in [other["text"] for other in others]


def test_chinese_is_found_by_keywords_and_across_languages_by_meaning(stack, manual):
    assert "三十天" in stack.search("发票什么时候提交", mode="keywords")[0]["text"]
    assert "十五天" in stack.search("annual paid leave for employees", document=manual)[0]["text"]


def test_a_row_brings_its_whole_table(stack, manual):
    [result] = stack.search("bolt M77", block_type="table")

    assert "| bolt M77 | 77.50 |" in result["match"]["text"]
    assert result["text"].count("| bolt M") == 150


def test_filters_and_tenants_keep_documents_apart(stack, manual, notice):
    assert {r["document"] for r in stack.search("pump", collection="notices")} == {notice}
    assert stack.search("pump", stack.south) == []
    assert stack.south.get(f"/documents/{manual}").status_code == 404
    assert stack.south.delete(f"/documents/{manual}").status_code == 404
    wrong = {"Authorization": "Bearer wrong"}
    assert stack.north.post("/search", json={"query": "a"}, headers=wrong).status_code == 401


@pytest.mark.parametrize("query", ["the of", "'; & | ! %s \\ \0", "？", "<html></html>"])
def test_a_query_is_only_text(stack, manual, query):
    assert stack.search(query)


def test_a_query_has_the_models_own_vector_and_leaves_no_trace(stack, notice):
    query = "When does the ferry leave?"
    [result] = stack.search(query, document=notice)
    asked, found = local_embedder(DEFAULT_MODEL).embed([query, result["match"]["text"]]).vectors

    assert result["similarity"] == pytest.approx(asked @ found, abs=1e-3)
    jobs = stack.doclane.get("/v1/jobs").json()["jobs"]
    assert {job["id"] for job in jobs} == {id for (id,) in stack.sql("SELECT id FROM tasks")}


def test_a_word_file_is_cited_by_the_pages_of_a_pdf_that_can_be_fetched(stack):
    if not find_libreoffice():
        missing("LibreOffice is not installed")
    id = stack.add("rules.docx", word_file())
    *_, region = stack.search("lifeboat drill", document=id)[0]["match"]["regions"]
    files = f"/documents/{id}/files"
    pages = pypdfium2.PdfDocument(stack.north.get(f"{files}/document.pdf").content)

    assert region["page"] == 2 and "lifeboat" in pages[1].get_textpage().get_text_range()
    assert "# Drills" in stack.north.get(f"{files}/document.md").text
    assert stack.south.get(f"{files}/document.md").status_code == 404
    assert stack.north.get(f"{files}/assets/..%2F..%2Fmanifest.json").status_code == 422


def test_rows_of_a_sheet_are_cited_by_their_cells(stack):
    book = openpyxl.Workbook()
    book.active.title = "库存"
    for row in [("Part", "Count"), *((f"washer W{n}", n) for n in range(2, 200))]:
        book.active.append(row)
    book.save(file := io.BytesIO())
    id = stack.add("stock.xlsx", file.getvalue())
    [result] = stack.search("W150", document=id, mode="keywords")

    [whole], [part] = result["regions"], result["match"]["regions"]
    _, first, _, last = openpyxl.utils.range_boundaries(part["cell_range"])
    assert (whole["sheet"], whole["cell_range"]) == ("库存", "A1:B199")
    assert part["sheet"] == "库存" and 100 < first <= 150 <= last


def test_a_line_separator_in_a_text_does_not_break_its_chunk(stack):
    id = stack.add("code.md", "```\nguillemot\u2028razorbill\x85auk\n```")

    assert "auk" in stack.search("guillemot", document=id, mode="keywords")[0]["text"]


def test_a_version_that_fails_leaves_the_last_one_and_its_files(stack):
    id = stack.add("tide.txt", "High tide is at noon.")
    stack.north.put(f"/documents/{id}", files={"file": ("tide.docx", b"PK\x03\x04 cut short")})

    assert stack.settled(id)["state"] == "failed" and stack.search("tide", document=id)
    assert "noon" in stack.north.get(f"/documents/{id}/files/document.md").text
    stack.north.delete(f"/documents/{id}")
    eventually(lambda: not kept_anywhere(stack, b"High tide is at noon"))


def kept_anywhere(stack, text):
    for folder, _, names in os.walk(stack.store):
        for name in names:
            with suppress(FileNotFoundError):
                if text in Path(folder, name).read_bytes():
                    return True
    return False


@pytest.mark.parametrize(
    "body", [rb'{"query": "\ud800"}', rb'{"query": "\u001c"}', b'{"query": "a", "limit": NaN}']
)
def test_a_search_that_is_no_text_is_refused(stack, body):
    headers = {"Content-Type": "application/json"}

    assert stack.north.post("/search", content=body, headers=headers).status_code == 422


def test_a_tenant_lists_its_own_documents(stack, manual, notice):
    def listed(client=stack.north, **params):
        return [one["id"] for one in client.get("/documents", params=params).json()["documents"]]

    assert {manual, notice} <= set(listed()) and listed(after=listed()[0]) == listed()[1:]
    assert listed(collection="notices") == [notice] and listed(stack.south) == []


def test_a_reranker_reorders(stack, manual):
    def prefer_invoices(body):
        scores = (float("发票" in text) for text in body["documents"])
        return {"results": [{"index": n, "relevance_score": s} for n, s in enumerate(scores)]}

    stack.model = prefer_invoices

    assert "发票" in stack.search("bilge pump", rerank=True, limit=1)[0]["text"]


def ask(stack, question, *replies):
    waiting = list(replies)
    stack.model = lambda _: chat_reply(waiting.pop(0))
    response = stack.north.post("/ask", json={"question": question, "collection": "notices"})
    assert not waiting
    return response.json()


def test_an_answer_cites_document_page_and_box_and_never_a_passage_it_was_not_shown(stack, notice):
    replies = ({"answer": "At ten.", "sources": [7]}, {"answer": "At nine.", "sources": [1]})
    answer = ask(stack, "When does the ferry leave?", *replies)

    [citation] = answer["citations"]
    [region] = citation["regions"]
    assert (answer["answer"], citation["document"], region["page"]) == ("At nine.", notice, 1)
    assert region["bbox"][:2] == pytest.approx([100, 190], abs=5)


def test_a_question_that_finds_little_is_rewritten(stack, notice):
    replies = ({"query": "ferry to Bergen"}, {"answer": "At nine.", "sources": [1]})
    answer = ask(stack, "ETD?", *replies)

    assert answer["found"] and answer["rewritten"] == "ferry to Bergen"


def test_no_evidence_is_said_so_without_asking_for_an_answer(stack, notice):
    answer = ask(stack, "Who painted Guernica?", {"query": "painter of Guernica"})

    assert not answer["found"] and "no evidence" in answer["answer"] and not answer["citations"]


@pytest.mark.parametrize("reply", [Status(500), {"choices": [], "results": []}])
def test_a_failing_endpoint_is_named(stack, notice, reply):
    stack.model = Mock(side_effect=[reply, reply])
    asked = stack.north.post("/ask", json={"question": "When does the ferry leave?"})
    reranked = stack.north.post("/search", json={"query": "ferry", "rerank": True})

    assert asked.status_code == 503 and "DOCLANE_LLM_URL" in asked.json()["detail"]
    assert reranked.status_code == 503 and "KB_RERANK_URL" in reranked.json()["detail"]


def drawing(epsg=None, east=0, north=0):
    cad = ezdxf.new(units=ezdxf.units.M)
    space = cad.modelspace()
    space.add_circle((10, 10), 2, dxfattribs={"layer": "WELLS"})
    space.add_line((500, 500), (600, 500), dxfattribs={"layer": "ROADS"})
    if epsg:
        geodata = space.new_geodata()
        geodata.dxf.reference_point = (east, north, 0)
        geodata.dxf.coordinate_type = 1  # a local grid
        geodata.coordinate_system_definition = (
            '<Dictionary><Alias id="%d" type="CoordinateSystem"><ObjectId>UTM84-50N</ObjectId>'
            "<Namespace>EPSG Code</Namespace></Alias></Dictionary>"
        ).replace("%d", str(epsg))
    cad.write(text := io.StringIO())
    return text.getvalue().encode()


def test_drawings_are_found_by_area_in_their_own_coordinates_and_on_earth(stack):
    def found(client=stack.north, **fields):
        shapes = client.post("/drawings/search", json=fields).raise_for_status().json()["shapes"]
        return [(shape["document"], shape["properties"]["layer"]) for shape in shapes]

    plan = stack.add("plan.dxf", drawing())
    site = stack.add("site.dxf", drawing(32650, east=500_000, north=0))  # 117° E on the equator

    assert len(stack.sql("SELECT 1 FROM tasks WHERE document_id = %s", plan)) == 1
    assert found(bbox=[0, 0, 20, 20]) == [(plan, "WELLS")]
    assert found(bbox=[117, 0, 117.001, 0.001], srid=4326) == [(site, "WELLS")]
    assert found(stack.south, bbox=[0, 0, 20, 20]) == []
    unknown = {"bbox": [0, 0, 1, 1], "srid": 7}
    assert stack.north.post("/drawings/search", json=unknown).status_code == 422


def test_a_new_version_touches_only_what_changed_and_deletion_leaves_nothing(stack):
    def keys():
        return set(stack.sql("SELECT key FROM children WHERE document_id = %s", id))

    def is_gone(job):
        files = (stack.store / job["source"]).parents[1].rglob("*")
        has_files = any(file.is_file() for file in files)
        return not has_files and stack.doclane.get(f"/v1/jobs/{job['id']}").status_code == 404

    page = "<html><h1>Kept</h1><p>Anchors hold.</p><h1>Paint</h1><p>The hull is {}.</p></html>"
    id = stack.add("ship.html", page.format("crimson"))
    before, old_job = keys(), job_of(stack, id)
    stack.north.put(f"/documents/{id}", files={"file": ("ship.html", page.format("teal"))})

    assert stack.settled(id)["times_indexed"] == 2
    assert len(before & keys()) == 1 and len(keys()) == 2
    assert not stack.search("crimson", mode="keywords") and stack.search("teal", mode="keywords")
    assert stack.signed("/doclane/callback", {"data": old_job}).status_code == 204
    assert stack.settled(id)["times_indexed"] == 2
    eventually(lambda: is_gone(old_job))

    job = job_of(stack, id)
    assert stack.north.delete(f"/documents/{id}").status_code == 204
    assert not keys() and not stack.sql("SELECT 1 FROM passages WHERE document_id = %s", id)
    assert not stack.sql("SELECT 1 FROM terms WHERE term = 'teal'")
    eventually(lambda: is_gone(job))


def test_a_bad_file_fails_with_doclanes_reason_and_a_large_one_is_refused(stack):
    broken = stack.settled(stack.upload("broken.docx", b"PK\x03\x04 cut short"))
    empty = stack.settled(stack.upload("empty.txt", b""))

    assert (broken["state"], broken["error"]["code"]) == ("failed", "corrupt_file")
    assert (empty["state"], empty["error"]["code"]) == ("failed", "empty_file")
    assert stack.north.post("/documents", files={"file": b"a" * 2**20}).status_code == 413


@pytest.mark.parametrize("path", ["/doclane/callback", "/doclane/claim"])
def test_a_message_signed_with_another_secret_is_refused(stack, path):
    assert stack.signed(path, {"data": {}}, secret="whsec_" + "A" * 32).status_code == 401


def test_claims_at_once_share_no_task_and_silence_offers_it_again(stack, manual):
    def claim(older=1000, active=()):
        request = {"limit": 10, "older_than_seconds": older, "operations": ["other"]}
        reply = stack.signed("/doclane/claim", request | {"active": active, "rejected": []})
        return [task["id"] for task in reply.json()["tasks"]]

    stack.sql(  # for an operation that the real Doclane does not ask for
        """INSERT INTO tasks (id, document_id, body, waiting_since)
           SELECT 't' || n, %s, jsonb_build_object('id', 't' || n, 'operation', 'other'),
                  now() - interval '1 day' FROM generate_series(1, 40) n""",
        manual,
    )
    with ThreadPoolExecutor(8) as pool:
        claimed = [id for ids in pool.map(lambda _: claim(), range(8)) for id in ids]

    assert len(claimed) == len(set(claimed)) == 40
    assert eventually(lambda: claim(older=0, active=claimed[1:])) == claimed[:1]
    stack.sql("DELETE FROM tasks WHERE id = ANY(%s)", claimed)


def test_a_dropped_submission_a_kill_and_a_doubled_callback_index_each_document_once(stack):
    mid_index, killed, dropped = threading.Event(), threading.Event(), []

    def blocks(method, path):
        if (method, path) == ("POST", "/v1/jobs"):
            dropped.append(path)
            return True
        if path.endswith("chunks.jsonl") and not killed.is_set():
            mid_index.set()  # the task is marked and the table written, but nothing is committed
            return killed.wait(60)
        return False

    stack.relay.blocks = blocks
    ids = [stack.upload(f"{n}.csv", f"Gull,Count\nkittiwake,{n}\n") for n in range(3)]
    assert mid_index.wait(60)
    assert not stack.search("kittiwake", mode="keywords")
    stack.api.kill()
    stack.api.wait()
    killed.set()
    assert not stack.sql("SELECT 1 FROM passages WHERE text LIKE %s", "%kittiwake%")
    stack.start_api()

    assert [stack.settled(id)["state"] for id in ids] == ["indexed"] * 3 and dropped
    events = [{"type": "job.succeeded", "data": job_of(stack, id)} for id in ids] * 2
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda event: stack.signed("/doclane/callback", event), events))
    assert {reply.status_code for reply in replies} == {204}
    assert [stack.settled(id)["times_indexed"] for id in ids] == [1] * 3
    assert sorted(r["document"] for r in stack.search("kittiwake", mode="keywords")) == sorted(ids)
    stack.relay.blocks = lambda method, path: False


def test_vectors_of_another_model_are_neither_indexed_nor_compared(stack, manual):
    [(model,)] = stack.sql("SELECT model FROM schema_info")
    stack.sql("UPDATE schema_info SET model = 'another'")
    refused = stack.north.post("/search", json={"query": "pump"})
    document = stack.settled(stack.upload("late.txt", "Puffins nest in May."))
    by_keywords = stack.search("impeller", mode="keywords")
    stack.sql("UPDATE schema_info SET model = %s", model)

    assert refused.status_code == 503 and "DOCLANE_EMBED_MODEL" in refused.json()["detail"]
    assert document["state"] == "failed" and "DOCLANE_EMBED_MODEL" in document["error"]["message"]
    assert by_keywords[0]["document"] == manual


def real_server(variable, path=""):
    """Has the stand-in pass its requests on to a real model."""
    if not (url := os.environ.get(variable)):
        pytest.skip(f"{variable} names no server")
    return lambda body: httpx.post(url + path, json=body, timeout=110).json()


def test_a_real_reranker_puts_the_answer_first(stack, manual, notice):
    stack.model = real_server("DOCLANE_TEST_RERANK_URL")
    results = stack.search("When does the ferry leave?", block_type="text", rerank=True)

    assert results[0]["document"] == notice and results[0]["score"] > results[1]["score"]


def test_a_real_language_model_answers_with_a_citation(stack, notice):
    stack.model = real_server("DOCLANE_TEST_LLM_URL", "/chat/completions")
    question = {"question": "When does the ferry to Bergen leave?", "collection": "notices"}
    answer = stack.north.post("/ask", json=question).json()

    assert answer.get("found") and answer["citations"][0]["document"] == notice, answer
