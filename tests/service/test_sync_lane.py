import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

import doclane
from tests.support.files import zipped
from tests.support.processes import eventually
from tests.support.samples import small_docx


def test_python_the_command_and_http_give_the_same_bytes(shared, tmp_path):
    key = shared.put("in/季度 报告.docx", small_docx())
    document = doclane.convert(shared.store / key)
    shared.run("convert", shared.store / key, "-o", tmp_path)

    job = shared.api.http.convert(key).json()

    shared.check_result(job)
    assert "| 华东 | 12 |" in job["markdown"]
    assert job["markdown"] == document.to_markdown()
    assert shared.get(job["outputs"]["document.json"]) == document.to_json()
    for name, output in job["outputs"].items():
        assert (tmp_path / "季度 报告.docx" / name).read_bytes() == shared.get(output)


def test_a_multipart_file_is_converted_and_its_repeat_is_the_same_job(shared):
    def post(data):
        parts = {"file": ("C:\\Users\\me\\笔记.txt", data), "task": (None, '{"id": "note"}')}
        return shared.api.http.post("/v1/convert", files=parts, headers={"Accept": "text/markdown"})

    first, again, other = post(b"hello"), post(b"hello"), post(b"changed")

    assert first.text == again.text == "hello\n"
    assert first.headers["content-type"] == "text/markdown; charset=utf-8"
    assert other.json()["code"] == "conflict"
    job = shared.api.http.job("note")
    assert (job["attempts"], job["source"].rpartition("/")[2]) == (1, "笔记.txt")


@pytest.mark.parametrize(
    ("name", "data", "code"),
    [
        ("missing.docx", None, "source_not_found"),
        ("empty.docx", b"", "empty_file"),
        ("cut.docx", small_docx()[:3000], "corrupt_file"),
        ("noise.bin", bytes(range(256)) * 9, "unsupported_format"),
        ("crash.txt", b"!segfault", "corrupt_file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_its_own_code_and_the_next_request_succeeds(shared, name, data, code):
    if data is not None:
        shared.put(name, data)

    reply = shared.api.http.convert(name)

    assert reply.headers["content-type"] == "application/problem+json"
    assert (reply.json()["code"], reply.status_code // 100) == (code, 4)
    assert name in reply.json()["detail"]
    assert shared.api.http.convert(shared.put("fine.txt", name)).status_code == 200


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("{", "not valid JSON"),
        ("[]", "JSON object"),
        ('{"source": "a", "metadata": {"a": ' + "[" * 210 + "]" * 210 + "}}", "32 deep"),
        ('{"source": "\\ud800"}', "not valid JSON"),
        ("{}", "'source'"),
        ('{"source": "a", "sorce": 1}', "'sorce' is unknown"),
        ('{"source": "a", "options": {"ocrr": "auto"}}', "'options.ocrr' is unknown; did you mean"),
        ('{"source": "a", "options": {"ocr": "yes"}}', "'options.ocr'"),
        ('{"source": "a", "operation": "shred"}', "'operation' is unknown"),
        ('{"source": "a", "id": "a/b"}', "'id'"),
        ('{"source": "a", "callback_url": "ftp://127.0.0.1/"}', "'callback_url'"),
        (json.dumps({"source": "a", "metadata": {"a": "x" * 5000}}), "4096 bytes"),
    ],
    ids=lambda value: value[:40],
)
@pytest.mark.parametrize("route", ["/v1/convert", "/v1/jobs"])
def test_a_bad_task_is_refused_by_name(shared, route, body, named):
    reply = shared.api.http.post(route, content=body)
    assert (reply.status_code, reply.json()["code"]) == (400, "invalid_task")
    assert named in reply.json()["detail"]


def test_a_bad_multipart_body_is_refused(shared):
    http = shared.api.http
    form = {"content-type": "multipart/form-data; boundary=x"}
    assert http.post("/v1/convert", content=b"junk", headers=form).json()["code"] == "invalid_task"
    assert http.post("/v1/convert", files={"upload": b"a"}).json()["code"] == "invalid_task"
    big = http.post("/v1/convert", files={"file": b"a" * (32 * 2**20 + 1)})
    assert (big.status_code, big.json()["code"]) == (413, "too_large")


def test_what_is_plainly_slow_is_promoted_without_waiting(shared, tmp_path):
    reply = shared.api.http.convert(shared.put("scan.txt", f"!pages 2 0.1 {tmp_path}/log"))

    assert reply.status_code == 202  # though it would have been done within the deadline
    job = shared.api.http.finished(reply.json()["id"])
    assert (job["state"], job["attempts"]) == ("succeeded", 1)


def test_an_archive_with_a_slow_member_is_promoted(shared, tmp_path):
    members = {"quick.txt": "First.", "slow.txt": f"!pages 2 0.1 {tmp_path}/log"}
    reply = shared.api.http.convert(shared.put("mixed.zip", zipped(members)))

    assert reply.status_code == 202
    job = shared.api.http.finished(reply.json()["id"])
    assert (job["state"], job["attempts"], job["warnings"]) == ("succeeded", 1, [])
    assert (job["progress"]["done"], job["progress"]["total"]) == (2, 2)


def test_a_promotion_leaves_the_lanes_child_warm(embedded, tmp_path):
    http = embedded.serve(sync_concurrency=1, sync_seconds=60).http
    quick = f"!sleep 0 {tmp_path}/pids"

    for number, text in enumerate([quick, f"!pages 1 0 {tmp_path}/log", quick]):
        http.convert(embedded.put(f"{number}.txt", text))

    before, after = (tmp_path / "pids").read_text().split()
    assert before == after


def test_a_client_that_hangs_up_leaves_a_job_that_finishes(shared, tmp_path):
    body = json.dumps({"id": "gone", "source": shared.put("gone.txt", f"!gate {tmp_path}/log")})
    with socket.create_connection(("127.0.0.1", shared.api.port)) as client:
        head = (
            f"POST /v1/convert HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        client.sendall((head + body).encode())
        eventually((tmp_path / "log").exists)
    (tmp_path / "log.open").touch()

    shared.check_result(shared.api.http.finished("gone"))


def test_overruns_keep_their_work_and_leave_the_lane_free(embedded, tmp_path):
    api = embedded.serve(sync_seconds=2, max_queued_jobs=4, concurrency=1, sweep_seconds=600)
    slow = [embedded.put(f"{n}.txt", f"!gate {tmp_path}/log\n{n}") for n in range(4)]

    with ThreadPoolExecutor() as threads:
        replies = list(threads.map(api.http.convert, slow[:2]))
    queued = [api.http.submit(source) for source in slow[2:]]

    assert [reply.status_code for reply in replies] == [202, 202]
    assert replies[0].headers["location"] == f"/v1/jobs/{replies[0].json()['id']}"
    refused = api.http.post("/v1/jobs", json={"source": slow[0]})
    assert (refused.status_code, refused.json()["code"]) == (429, "overloaded")
    assert refused.headers["retry-after"]
    # With the gate still shut. On a busy machine a try may overrun, and the queue is full.
    quick = embedded.put("quick.txt", "quick")
    eventually(lambda: api.http.convert(quick).status_code == 200)

    (tmp_path / "log.open").touch()
    for id in [reply.json()["id"] for reply in replies] + queued:
        embedded.check_result(api.http.finished(id))
    assert len((tmp_path / "log").read_text().splitlines()) == 4


def test_when_neither_lane_has_room_the_answer_is_429(embedded, tmp_path):
    api = embedded.serve(sync_seconds=60, sync_concurrency=1, max_queued_jobs=1, sweep_seconds=600)
    source = embedded.put("slow.txt", f"!gate {tmp_path}/log")
    with ThreadPoolExecutor() as threads:
        first = threads.submit(api.http.convert, source)
        eventually((tmp_path / "log").exists)
        second = api.http.convert(source)
        (tmp_path / "log.open").touch()

    assert (first.result().status_code, second.status_code) == (200, 429)
    assert second.headers["retry-after"]
