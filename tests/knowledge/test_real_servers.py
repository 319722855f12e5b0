"""Against real model servers, when `DOCLANE_TEST_*` names them. See docs/operations/."""

import os

import numpy as np
import pytest

from doclane.document.elements import Paragraph
from tests.knowledge.documents import heading, run

HISTORY = "Mara Voss founded Harbour Works in 1990. The firm builds ferries in Bergen."
WEATHER = "Storms are common in winter. The port closes when the wind is strong."


def use(monkeypatch, setting):
    if not (url := os.environ.get(f"DOCLANE_TEST_{setting}")):
        pytest.skip(f"DOCLANE_TEST_{setting} names no server")
    monkeypatch.setenv(f"DOCLANE_{setting}", url)
    monkeypatch.setenv("DOCLANE_LLM_CONTEXT_TOKENS", "2048")
    monkeypatch.setenv("DOCLANE_ENGINE_CONCURRENCY", "1")


def test_a_real_model_summarizes(tmp_path, monkeypatch):
    use(monkeypatch, "LLM_URL")
    elements = [heading("Firm"), Paragraph(text=HISTORY), heading("Port"), Paragraph(text=WEATHER)]
    root = run("summarize", tmp_path, elements).json("summary.json")

    assert root["summary"] and "Harbour Works" in root["children"][0]["summary"]


def test_a_real_model_finds_only_entities_that_the_text_names(tmp_path, monkeypatch):
    use(monkeypatch, "LLM_URL")
    graph = run("graph", tmp_path, [Paragraph(text=HISTORY)]).json("graph.json")

    assert graph["entities"]
    assert all(entity["name"].lower() in HISTORY.lower() for entity in graph["entities"])


def test_a_real_model_chooses_breaks(tmp_path, monkeypatch):
    use(monkeypatch, "LLM_URL")
    result = run("chunk", tmp_path, [Paragraph(text=f"{HISTORY} {WEATHER}")], strategy="llm")

    assert " ".join(child["text"] for child in result.children) == f"{HISTORY} {WEATHER}"
    assert not result.warnings


def test_a_real_endpoint_embeds(tmp_path, monkeypatch):
    use(monkeypatch, "EMBED_URL")
    result = run("embed", tmp_path, [heading(HISTORY), heading(WEATHER)])
    first, second = (np.array(child["vector"]) for child in result.children)

    assert first @ first == pytest.approx(1, abs=1e-3) and first @ second < 0.999
    assert not result.warnings


def test_a_real_model_extracts_only_what_the_text_states(tmp_path, monkeypatch):
    use(monkeypatch, "LLM_URL")
    fields = {"founder": {"type": "string"}, "year": {"type": "integer"}}
    result = run("extract", tmp_path, [Paragraph(text=HISTORY)], fields={"properties": fields})
    found = result.json("fields.json")

    assert {*found["evidence"], *found["missing"]} == {"/founder", "/year"} and not found["unread"]
    assert all(cited["quote"] in HISTORY for cited in found["evidence"].values())
