"""`POST /v1/embeddings`."""

import base64
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from doclane.client import Client
from doclane.engines.embedding.files import DEFAULT_MODEL, model_files
from doclane.errors import DoclaneError
from tests.knowledge.test_embed import vector_of, vectors_reply
from tests.service.test_specification import SCHEMAS, validate
from tests.support.deployment import Deployment
from tests.support.model_servers import Status, model_server
from tests.support.needs import missing
from tests.support.processes import eventually


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    def answer(body):
        if "refuse" in body["input"]:
            raise Status(402, "Insufficient Balance")
        if "hold" in body["input"]:
            released.wait(60)
        return vectors_reply(body["input"]) | {"usage": {"prompt_tokens": len(body["input"])}}

    released = threading.Event()
    with model_server(answer) as (url, requests):
        settings = {"embed_url": url, "embed_model": "m", "api_key": "key", "sync_concurrency": 1}
        with Deployment(tmp_path_factory.mktemp("embeddings"), **settings) as deployment:
            deployment.api = deployment.serve()
            deployment.requests, deployment.released = requests, released
            yield deployment


def embed(service, input, **fields):
    return service.api.http.post("/v1/embeddings", json={"input": input, **fields})


def test_vectors_come_in_order_in_both_encodings_and_nothing_is_stored(service):
    texts, before = [f"查询 {number}" for number in range(40)], service.keys("")

    reply = embed(service, texts, model="text-embedding-3-small").json()
    [packed] = embed(service, texts[7], encoding_format="base64").json()["data"]

    validate(reply, SCHEMAS["Embeddings"])
    assert (reply["model"], reply["usage"]["prompt_tokens"]) == ("m", 40)
    assert [row["index"] for row in reply["data"]] == list(range(40))
    vectors = [row["embedding"] for row in reply["data"]]
    assert np.allclose(vectors, [vector_of(text) for text in texts], atol=1e-5)
    assert np.allclose(np.frombuffer(base64.b64decode(packed["embedding"]), "<f4"), vectors[7])
    assert service.keys("") == before
    with Client(service.api.url, "key") as client:
        assert client.embed(texts[:2]) == vectors[:2]


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"input": []}, "'input'"),
        ({"input": ["a", " "]}, "blank"),
        ({"input": [[1, 2]]}, "not tokens"),
        ({"input": "a", "dimensions": 4}, "have 8"),
        ({"input": "a", "inptu": 1}, "'inptu' is unknown"),
    ],
)
def test_a_bad_request_is_refused_by_name(service, fields, named):
    reply = embed(service, **fields)
    assert (reply.status_code, named in reply.json()["detail"]) == (400, True)


def test_it_needs_the_key_and_gives_the_endpoints_own_words(service):
    assert service.api.client(None).post("/v1/embeddings", json={"input": "a"}).status_code == 401
    refusal = embed(service, "refuse").json()
    assert refusal["code"] == "engine_unavailable"
    assert "Insufficient Balance" in refusal["detail"]


def test_a_killed_child_fails_one_request(service):
    with ThreadPoolExecutor(1) as threads:
        held = threads.submit(embed, service, "hold")
        eventually(lambda: any("hold" in body["input"] for body in service.requests))
        for child in psutil.Process(service.api.popen.pid).children():
            for grandchild in child.children():  # of the fork server
                grandchild.kill()
        assert held.result().json()["code"] == "engine_unavailable"
    service.released.set()
    assert embed(service, "again").status_code == 200


def test_the_local_model_gives_a_query_the_vector_that_a_job_does(embedded):
    try:
        model_files(DEFAULT_MODEL)
    except DoclaneError as error:
        missing(error.detail)
    api, text = embedded.serve(), "港口在暴风雨后关闭。"

    reply = api.http.post("/v1/embeddings", json={"input": [text, text * 200]}).json()
    id = api.http.submit(embedded.put("q.txt", text), operation="embed", options={"query": True})

    lines = embedded.get(api.http.finished(id)["outputs"]["chunks.jsonl"]).splitlines()
    [child] = [chunk for chunk in map(json.loads, lines) if "vector" in chunk]
    assert reply["model"] == child["model"]
    assert reply["usage"]["prompt_tokens"] > 512
    assert np.allclose(reply["data"][0]["embedding"], child["vector"], atol=1e-5)
    assert [row.get("embedded_in_parts") for row in reply["data"]] == [None, True]
    mapped = psutil.Process(api.popen.pid).memory_maps()
    assert not any("onnxruntime" in region.path for region in mapped)
