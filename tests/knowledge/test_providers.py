"""Cut replies, limits, moderation and caps, in the words that providers use."""

import pytest

from doclane.document.elements import Paragraph
from doclane.engines import endpoint
from doclane.engines.chat import language_model
from doclane.engines.translation import translator
from doclane.engines.vision import vision_model
from doclane.errors import DoclaneError
from doclane.settings import EngineSettings
from tests.knowledge.documents import heading, run, sentences
from tests.support.model_servers import Status, chat_reply
from tests.translate.support import translation

LLM = "DOCLANE_LLM_URL"


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr("tenacity.nap.time", type("Clock", (), {"sleep": taken.append}))
    return taken


def complete(schema=None):
    chat = language_model(EngineSettings.read())
    return chat.complete([{"role": "user", "content": "Hello"}], 2000, schema)


@pytest.mark.parametrize("ending", ["abort", "insufficient_system_resource", "error", "novel"])
def test_a_reply_that_the_server_broke_off_is_never_taken(serve, ending):
    replies = [chat_reply("Whole"), chat_reply("Half", ending)]
    serve(LLM, lambda _: replies.pop() if replies else chat_reply("Half", ending))

    assert complete().text == "Whole"
    with pytest.raises(DoclaneError, match=f"broke off its reply .{ending}") as caught:
        complete()
    assert caught.value.retryable


def test_a_limit_for_each_minute_is_waited_out_but_not_for_ever(serve, pauses):
    def answer(_):
        if not 60 < sum(pauses) < 80:
            raise Status(429, "Requests rate limit exceeded")
        return chat_reply("Hi")

    serve(LLM, answer)
    assert complete().text == "Hi"

    pauses.append(100)
    with pytest.raises(DoclaneError, match="quota") as caught:
        complete()
    assert caught.value.retryable and "_KEY" not in caught.value.detail


def test_a_limit_is_waited_out_for_as_long_as_other_requests_pass(serve):
    def answer(body):
        if body.get("response_format") and len(requests) < 4 * endpoint.LIMITED_TRIES:
            complete()
            raise Status(429)
        return chat_reply("Hi")

    requests = serve(LLM, answer)

    assert complete({"type": "object"}).text == "Hi"


@pytest.mark.parametrize("words", ["data_inspection_failed", "Content Exists Risk", None])
def test_a_summary_goes_on_past_a_moderated_passage(tmp_path, serve, words):
    def answer(body):
        text = body["messages"][1]["content"]
        if "Forbidden" in text and words:
            raise Status(400, words)
        return chat_reply(text.split()[-1], "content_filter" if "Forbidden" in text else "stop")

    serve(LLM, answer)
    elements = [heading("One"), Paragraph(text=sentences(9, "Forbidden"))]
    elements += [heading("Two"), Paragraph(text=f"{sentences(9)} Allowed")]
    result = run("summarize", tmp_path, elements)

    root, [warning] = result.json("summary.json"), result.warnings
    assert [node["summary"] for node in (root, *root["children"])] == ["Allowed", "", "Allowed"]
    assert root["chunks"][0] in warning.message and "moderation" in warning.message
    with pytest.raises(DoclaneError, match="moderation") as caught:
        run("summarize", tmp_path, elements[:2])
    assert "_KEY" not in caught.value.detail + warning.message


def test_a_text_too_large_for_llama_cpp_is_embedded_in_parts(tmp_path, serve, pauses):
    def answer(body):
        if max(map(len, body["input"])) > 300:
            raise Status(500, "input is too large to process. increase the physical batch size")
        return {"data": [{"embedding": [len(text), 100]} for text in body["input"]]}

    serve("DOCLANE_EMBED_URL", answer)
    [child] = run("embed", tmp_path, [Paragraph(text=sentences(15))]).children

    assert len(child["vector"]) == 2 and not pauses


def test_extra_fields_are_added_replace_ours_or_leave_them_out(serve, monkeypatch):
    extra = '{"enable_thinking": false, "temperature": null, "max_completion_tokens": 9}'
    monkeypatch.setenv("DOCLANE_LLM_EXTRA", extra)
    monkeypatch.setenv("DOCLANE_VLM_EXTRA", '{"top_k": 1}')
    language = serve(LLM, lambda _: chat_reply("Hi"))
    vision = serve("DOCLANE_VLM_URL", lambda _: chat_reply("Hi"))

    complete()
    vision_model(EngineSettings.read()).read_page(b"")

    del language[0]["messages"]
    assert language == [{"enable_thinking": False, "max_completion_tokens": 9}]
    assert vision[0]["top_k"] == 1 and "enable_thinking" not in vision[0]


@pytest.mark.parametrize("extra", ["enable_thinking: false", "[]", "null", '{"stream": true}'])
def test_extra_fields_that_cannot_work_are_a_bad_setting(monkeypatch, extra):
    monkeypatch.setenv("DOCLANE_LLM_EXTRA", extra)

    with pytest.raises(DoclaneError, match="invalid_settings: DOCLANE_LLM_EXTRA"):
        EngineSettings.read()


def test_a_refused_parameter_is_not_sent_again(serve):
    def answer(body):
        if "temperature" in body:
            raise Status(400, "Only the default temperature is supported.")
        return chat_reply("Hi")

    requests = serve(LLM, answer)

    assert [complete().text for _ in range(3)] == ["Hi"] * 3 and len(requests) == 4


@pytest.mark.parametrize(
    ("words", "asked"),
    [
        ("Range of max_tokens should be [1, 2000]", [6000, 2000, 2000]),
        ("max_tokens is too large: 6000. At most 2000 completion tokens.", [6000, 2000, 2000]),
        ("max_tokens参数非法", [6000, 3000, 1500, 1500]),
        (
            "'max_tokens' or 'max_completion_tokens' is too large for the context",
            [6000, 3000, 1500] * 2,
        ),
    ],
)
def test_a_vision_model_with_a_lower_cap_reads_every_page(serve, words, asked):
    def answer(body):
        if body["max_tokens"] > 2000:
            raise Status(400, words)
        return chat_reply("Text")

    requests = serve("DOCLANE_VLM_URL", answer)
    for _ in range(2):
        assert vision_model(EngineSettings.read()).read_page(b"")[0].markdown == "Text"

    assert [body["max_tokens"] for body in requests] == asked


def test_a_moderated_first_passage_does_not_fail_a_translation(serve):
    def answer(body):
        if "Forbidden" in body["messages"][1]["content"]:
            raise Status(400, "data_inspection_failed")
        return chat_reply("这句话可以翻译。")

    serve(LLM, answer)
    texts = ["Forbidden words stand here.", "This sentence can be translated."]
    refused, done = translation(translator(EngineSettings.read())).translate(texts)

    assert refused.fault and not done.fault
