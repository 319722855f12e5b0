"""The example with its vectors in milvus-lite, a server process that speaks Milvus's protocol."""

import socket
import subprocess
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from uuid import uuid4

import pytest

from tests.example.files import word_file
from tests.support.needs import missing
from tests.support.processes import eventually, free_port

COLLECTION = "knowledge_base"
PAGE = "<html><h1>Kept</h1><p>Anchors hold.</p><h1>Paint</h1><p>The hull is {}.</p></html>"


@pytest.fixture(scope="module")
def milvus_url(tmp_path_factory):
    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    if not find_spec("milvus_lite"):
        missing("milvus-lite is not installed")
    port = free_port()
    flags = ["--host=127.0.0.1", f"--port={port}", f"--data-dir={tmp_path_factory.mktemp('lite')}"]
    with subprocess.Popen([sys.executable, "-m", "milvus_lite", "server", *flags]) as server:
        try:
            eventually(listens, 120)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


@pytest.fixture(scope="module")
def milvus(milvus_url):
    from pymilvus import MilvusClient

    client = MilvusClient(milvus_url)
    yield client
    client.close()


@pytest.fixture(scope="module")
def stack(new_database, default_model_files, milvus_url, tmp_path_factory):
    """It starts on pgvector, with one document, and moves to Milvus."""
    from tests.example.stack import Stack

    with ExitStack() as exits:
        folder = tmp_path_factory.mktemp("example")
        stack = Stack(folder, new_database(), exits, DOCLANE_LIBREOFFICE="off")
        stack.ferry = stack.add("ferry.txt", "The ferry to Bergen leaves at nine.")
        stack.before = stack.search("boat timetable")
        stack.restart_api(KB_MILVUS_URL=milvus_url)
        yield stack


def held(milvus, document):
    return milvus.query(COLLECTION, f'document == "{document}"', output_fields=["*"], limit=100)


def found(stack, query, client=None, **fields):
    return [one["document"] for one in stack.search(query, client, mode="vectors", **fields)]


def test_vectors_move_from_pgvector_and_score_the_same(stack, milvus):
    [before], [after] = stack.before, stack.search("boat timetable", document=stack.ferry)

    assert len(held(milvus, stack.ferry)) == 1
    assert after["similarity"] == pytest.approx(before["similarity"], abs=1e-3)


def test_filters_and_tenants_apply_and_names_are_only_text(stack):
    odd = '手册" or id != "\\'
    ours = stack.add("a.txt", "Puffins nest in May.", collection=odd)
    theirs = stack.add("b.txt", "Puffins nest in June.", stack.south, collection=odd)

    assert found(stack, "seabirds breeding", collection=odd) == [ours]
    assert found(stack, "seabirds breeding", stack.south) == [theirs]
    assert found(stack, "seabirds", collection=odd, block_type="table") == []
    assert stack.sql("SELECT embedding FROM children WHERE document_id = %s", ours) == [(None,)]


def test_without_libreoffice_a_word_file_is_indexed_even_if_pages_were_asked_for(stack):
    known = stack.add("rules.docx", word_file())
    stack.relay.blocks = lambda method, path: path == "/v1/capabilities"
    unknown = stack.add("rules.docx", word_file())
    stack.relay.blocks = lambda method, path: False

    for id in (known, unknown):
        assert stack.search("lifeboat", document=id)[0]["regions"] == []
        assert stack.north.get(f"/documents/{id}/files/document.pdf").status_code == 404
    assert stack.settled(known)["warnings"] == []
    assert [warning["code"] for warning in stack.settled(unknown)["warnings"]] == ["no_pages"]


def test_a_replaced_or_deleted_document_leaves_no_vector(stack, milvus):
    id = stack.add("ship.html", PAGE.format("crimson"))
    stack.north.put(f"/documents/{id}", files={"file": ("ship.html", PAGE.format("teal"))})
    stack.settled(id)
    texts = [one["text"] for one in stack.search("colour", mode="vectors", document=id)]

    assert sorted(texts) == ["Kept\nAnchors hold.", "Paint\nThe hull is teal."]
    stack.north.delete(f"/documents/{id}")
    assert id not in found(stack, "colour")
    eventually(lambda: not held(milvus, id))


def test_vectors_that_postgresql_does_not_know_take_no_place(stack, milvus):
    [row] = held(milvus, stack.ferry)
    revision = str(uuid4())
    [nearer] = stack.doclane.post("/v1/embeddings", json={"input": "boat"}).json()["data"]
    stray = dict(row) | {"revision": revision, "vector": nearer["embedding"]}
    milvus.insert(COLLECTION, [stray | {"id": f"{revision}/c{n}"} for n in range(60)])

    assert found(stack, "boat", document=stack.ferry) == [stack.ferry]
    milvus.delete(COLLECTION, filter=f'revision == "{revision}"')


def test_a_crash_between_the_stores_and_lost_vectors_are_mended(stack, milvus):
    import psycopg

    with psycopg.connect(stack.database) as db:
        db.execute("LOCK shapes")  # indexing stops here: after Milvus, before the commit
        id = stack.upload("gulls.txt", "Kittiwakes winter at sea.")
        eventually(lambda: held(milvus, id), 120)
        assert id not in found(stack, "kittiwakes")
        assert not stack.search("kittiwakes", mode="keywords")
        stack.api.kill()
        stack.api.wait()
    milvus.delete(COLLECTION, filter=f'document == "{stack.ferry}"')
    stack.sql("UPDATE children SET embedding = NULL")
    stack.start_api()

    assert stack.settled(id)["times_indexed"] == 1 and len(held(milvus, id)) == 1
    assert found(stack, "kittiwakes")[0] == id
    [ferry] = stack.search("boat timetable", document=stack.ferry)
    assert ferry["similarity"] == pytest.approx(stack.before[0]["similarity"], abs=1e-3)


def test_without_milvus_nothing_is_indexed_and_the_vectors_can_move_back(stack, milvus):
    milvus.drop_collection(COLLECTION)
    id = stack.upload("terns.txt", "Terns fly from pole to pole.")
    [(job,)] = stack.sql("SELECT id FROM tasks WHERE document_id = %s", id)
    eventually(lambda: stack.doclane.get(f"/v1/jobs/{job}").json().get("state") == "succeeded")
    event = {"data": stack.doclane.get(f"/v1/jobs/{job}").json()}

    assert stack.signed("/doclane/callback", event).status_code == 503
    assert "KB_MILVUS_URL" in stack.north.post("/search", json={"query": "tern"}).json()["detail"]
    assert not stack.search("terns", mode="keywords")
    stack.restart_api(KB_MILVUS_URL="")
    assert stack.settled(id)["state"] == "indexed"
    [ferry] = stack.search("boat timetable", document=stack.ferry, mode="vectors")
    assert ferry["similarity"] == pytest.approx(stack.before[0]["similarity"], abs=1e-3)
