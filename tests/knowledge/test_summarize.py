import threading
import time

import pytest

from doclane.document.elements import Paragraph
from doclane.engines.tokens import estimate_max_tokens
from doclane.errors import DoclaneError
from tests.knowledge.documents import heading, paragraphs, run, sentences
from tests.support.checkpoints import Checkpoints
from tests.support.deployment import Deployment
from tests.support.model_servers import Status, chat_reply, model_server


def manual():
    return [
        heading("Pumps"),
        *paragraphs(20),
        heading("Seals", 2),
        *paragraphs(1, "seal"),
        heading("Valves"),
        *paragraphs(1, "valve"),
    ]


def nodes(node):
    yield node
    for child in node["children"]:
        yield from nodes(child)


def test_the_tree_follows_the_headings_and_names_its_chunks(tmp_path, chat):
    chat(lambda text: f"About {text[:20]}")
    result = run("summarize", tmp_path, manual())
    root = result.json("summary.json")

    sections = [node["headings"] for node in nodes(root) if node["level"] == "section"]
    assert sections == [["Pumps"], ["Pumps", "Seals"], ["Valves"]]
    assert root["chunks"] == [chunk["id"] for chunk in result.lines()]
    assert root["summary"].startswith("About About About Pumps")
    for node in nodes(root):
        under = [chunk for child in node["children"] for chunk in child["chunks"]]
        assert node["summary"] and (node["level"] == "chunk" or node["chunks"] == under)


def test_every_request_fits_a_small_context_and_no_text_is_left_out(tmp_path, chat, monkeypatch):
    monkeypatch.setenv("DOCLANE_LLM_CONTEXT_TOKENS", "1024")
    requests = chat(lambda text: text[:50])
    facts = [f"第{n}号水泵已经检修完毕。" for n in range(400)]
    run("summarize", tmp_path, [Paragraph(text="".join(facts))])

    for request in requests:
        asked = sum(estimate_max_tokens(message["content"]) for message in request["messages"])
        assert asked + request["max_tokens"] < 1024
    sent = "\n".join(request["messages"][-1]["content"] for request in requests)
    assert all(fact in sent for fact in facts)


def test_requests_run_side_by_side_up_to_the_setting(tmp_path, chat, monkeypatch):
    monkeypatch.setenv("DOCLANE_ENGINE_CONCURRENCY", "2")
    open_requests, counts, paired = set(), [], threading.Event()

    def reply(text):
        open_requests.add(text)
        counts.append(len(open_requests))
        if len(open_requests) > 1:
            paired.set()
        paired.wait(10)
        time.sleep(0.02)
        open_requests.discard(text)
        return text[:40]

    chat(reply)
    run("summarize", tmp_path, paragraphs(60))

    assert max(counts) == 2


def test_a_second_run_asks_only_what_the_first_did_not_finish(tmp_path, chat):
    answered, progress = [], Checkpoints()

    def reply(text):
        answered.append(text)
        return text[:40]

    def fail_on_valves(text):
        if "valve" in text:
            raise Status(401)
        return reply(text)

    chat(fail_on_valves)
    with pytest.raises(DoclaneError):
        run("summarize", tmp_path, manual(), progress)
    assert answered
    chat(reply)
    run("summarize", tmp_path, manual(), progress)

    assert len(answered) == len(set(answered))


def test_a_killed_service_resumes_without_asking_again(tmp_path):
    stalled, killed = threading.Event(), threading.Event()

    def answer(_):
        if len(requests) == 3:
            stalled.set()
            killed.wait(60)
        return chat_reply("Pumps were checked.")

    with (
        model_server(answer) as (url, requests),
        Deployment(tmp_path, llm_url=url, engine_concurrency=1, lease_seconds=2) as deployment,
    ):
        api = deployment.serve()
        id = api.http.submit(deployment.put("log.txt", sentences(200)), operation="summarize")
        assert stalled.wait(60)
        api.kill()
        killed.set()
        deployment.check_result(api.start().http.finished(id))

    assert [requests.count(request) for request in requests[:3]] == [1, 1, 2]


@pytest.mark.parametrize(
    "bad", [chat_reply(""), chat_reply("The pu", "length"), chat_reply("word " * 9000), {}]
)
def test_a_bad_reply_is_tried_again_and_then_fails_the_job(tmp_path, serve, bad):
    requests = serve("DOCLANE_LLM_URL", lambda _: bad)

    with pytest.raises(DoclaneError, match="no usable reply"):
        run("summarize", tmp_path, paragraphs(1))
    assert len({str(request) for request in requests}) == 3


def test_a_document_without_text_has_an_empty_tree(tmp_path, chat):
    requests = chat(lambda _: "Something.")

    assert run("summarize", tmp_path, []).json("summary.json")["summary"] == ""
    assert not requests
