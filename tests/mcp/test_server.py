import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import docx
import pytest

from doclane.operations.registry import OPERATIONS
from tests.support.deployment import ROOT
from tests.support.processes import eventually, has_ended, pids_in


def test_the_tools_are_described_and_the_folders_named(agent, home):
    tools = agent.portal.call(agent.client.list_tools).tools

    assert {tool.name for tool in tools if tool.description} == {
        *("list_files", "convert", "outline", "read", "chunk", "summarize", "translate"),
        *("get_job", "cancel_job"),
        *OPERATIONS,
    }
    assert not any("context" in tool.input_schema["properties"] for tool in tools)
    assert str(home / "docs") in agent.client.instructions


def test_an_operation_with_no_tool_of_its_own_gets_one(agent):
    answer = agent.call("preview", path="fruit.pdf")

    assert answer["state"] == "succeeded"
    assert answer["text"] == "The files are in `folder`.\n"


def test_a_conversion_gives_markdown_and_keeps_its_outputs(agent, home):
    answer = agent.call("convert", path="手册.docx")

    assert answer["text"] == Path(answer["folder"], "document.md").read_text()
    assert Path(answer["folder"]).parent == home / "out"
    stored = agent.call("get_job", job=answer["job"], output="document.json")["text"]
    assert json.loads(stored)["source"]["name"] == "手册.docx"
    assert "not text" in agent.error("get_job", job=answer["job"], output=answer["outputs"][-1])
    assert "not_found" in agent.error("get_job", job=answer["job"], output="../../docs/手册.docx")


def test_a_section_from_the_outline_is_read_with_its_subsections(agent):
    outline = agent.call("outline", path="手册.docx")
    assert "\n    - [e4] Wiring 接线 (" in outline["text"]

    for name in ("e2", "setup"):
        answer = agent.call("read", path="手册.docx", section=name)
        assert answer["text"].startswith("## Setup") and answer["job"] == outline["job"]
        assert "蓝色" in answer["text"] and "Care" not in answer["text"]
    assert "Several headings" in agent.error("read", path="手册.docx", section="e")
    assert "not_found" in agent.error("read", path="手册.docx", section="Warranty")
    assert "no pages" in agent.error("read", path="手册.docx", pages="1")


def test_a_page_range_is_read(agent):
    text = agent.call("read", path="fruit.pdf", pages="2-")["text"]

    assert text == "<!-- page 2 -->\n\nPears fall.\n\n<!-- page 3 -->\n\nPlums ripen.\n"
    assert "Apples" in agent.call("read", path="fruit.pdf", pages=1)["text"]
    assert "has 3" in agent.error("read", path="fruit.pdf", pages="9")


def test_text_comes_within_the_limit_and_none_is_lost(agent):
    pieces, offset = [], 0
    while offset is not None:
        answer = agent.call("read", path="手册.docx", max_chars=40, offset=offset)
        pieces.append(answer["text"])
        offset = answer["next_offset"]

    assert max(map(len, pieces)) <= 40
    assert "".join(pieces) == agent.call("read", path="手册.docx")["text"]


def test_a_changed_file_is_read_again(agent, home):
    for text in ("First.", "Later."):
        (home / "docs/note.txt").write_text(text)
        assert agent.call("read", path="note.txt")["text"] == f"{text}\n"


def test_chunks_and_summaries(agent):
    lines = agent.call("chunk", path="fruit.pdf", chunk_chars=20)["text"].splitlines()
    summary = agent.call("summarize", path="手册.docx")["text"]

    assert [json.loads(line)["pages"] for line in lines] == [[1], [2], [3]]
    assert summary.startswith("About") and "Care:\nAbout" in summary


def test_a_translation_is_a_new_file(agent, home):
    document = docx.Document()
    document.add_paragraph("Open the red valve slowly.")
    document.save(home / "docs/valve.docx")

    answer = agent.call("translate", path="valve.docx", to="de")

    translated = docx.Document(Path(answer["folder"], "translated.docx"))
    assert translated.paragraphs[0].text == "Öffnen Sie das rote Ventil langsam."
    assert answer["text"].startswith("Translated 1 of 1 blocks from en into de.")


def test_nothing_outside_the_folders_is_read_or_listed(agent, home):
    diary = home / "docs-private/diary.txt"
    (home / "docs/link.txt").symlink_to(diary)
    (home / "docs/linked").symlink_to(diary.parent)
    (home / "docs/loop").symlink_to("loop")
    paths = [diary, diary.with_name("none"), "../docs-private/diary.txt"]
    paths += [home / "docs" / name for name in ("link.txt", "linked/diary.txt", "loop/../link.txt")]

    for path in map(str, paths):
        assert "forbidden" in agent.error("read", path=path), path
    for way in ({"glossary": str(diary)}, {"options": {"glossary": str(diary)}}):
        assert "forbidden" in agent.error("translate", path="手册.docx", to="de", **way)
    listed = agent.call("list_files")["text"]
    assert "fruit.pdf" in listed and "link" not in listed and "diary" not in listed
    assert agent.call("list_files", pattern="*.PDF")["text"] == f"{home}/more/fruit.pdf\n"


def test_what_is_no_file_is_refused(agent, home):
    os.mkfifo(home / "docs/pipe")

    for path in ("none.pdf", ".", "pipe", "a\0b", "x" * 5000):
        assert "source_not_found" in agent.error("convert", path=path)
    assert "did you mean 'ocr'" in agent.error("convert", path="fruit.pdf", options={"orc": 1})


def test_a_crash_fails_one_job_and_warnings_are_bounded(agent, home):
    (home / "docs/crash.txt").write_text("!segfault")
    (home / "docs/many.txt").write_text("!many 50")

    assert "corrupt_file" in agent.error("convert", path="crash.txt")
    answer = agent.call("convert", path="many.txt")
    assert (len(answer["warnings"]), answer["more_warnings"], len(answer["outputs"])) == (
        20,
        30,
        20,
    )


def test_a_slow_job_is_followed_with_progress(agent, home):
    (home / "docs/slow.txt").write_text(f"!pages 3 0.2 {os.devnull}")
    messages = []

    async def note(progress, total, message):
        messages.append(message)

    started = agent.call("convert", path="slow.txt", wait_seconds=0)
    ended = agent.call("get_job", job=started["job"], on_progress=note)

    assert started["state"] in ("pending", "running") and ended["state"] == "succeeded"
    assert ended["text"].count("assets/") == 3 and any("2/3" in message for message in messages)


def test_a_cancel_ends_the_child_and_a_repeat_starts_afresh(agent, home, tmp_path):
    (home / "docs/gate.txt").write_text(f"!gate {tmp_path}/log")
    job = agent.call("read", path="gate.txt", wait_seconds=0)["job"]
    [pid] = pids_in(tmp_path / "log")

    assert agent.call("cancel_job", job=job)["state"] == "canceled" and has_ended(pid)
    (tmp_path / "log.open").touch()
    assert agent.call("read", path="gate.txt")["text"] == "done\n"


@pytest.mark.parametrize("end", [subprocess.Popen.terminate, lambda server: server.stdin.close()])
def test_the_server_ends_cleanly_in_mid_job_and_prints_only_the_protocol(tmp_path, end):
    (tmp_path / "gate.txt").write_text(f"!gate {tmp_path}/log")
    (tmp_path / "tmp").mkdir()
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    call = {"name": "read", "arguments": {"path": "gate.txt"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    command = [
        sys.executable,
        "-m",
        "tests.support.faulty",
        "mcp",
        tmp_path,
        "-o",
        tmp_path / "out",
    ]
    env = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}

    with subprocess.Popen(command, cwd=ROOT, env=env, **pipes) as server:
        server.stdin.writelines(json.dumps({"jsonrpc": "2.0"} | m) + "\n" for m in messages)
        server.stdin.flush()
        [pid] = pids_in(tmp_path / "log")
        end(server)
        assert server.wait(20) in (0, 128 + signal.SIGINT)
        assert {json.loads(line)["jsonrpc"] for line in server.stdout} == {"2.0"}

    eventually(lambda: has_ended(pid))
    assert [*(tmp_path / "tmp").iterdir(), *(tmp_path / "out").iterdir()] == []
