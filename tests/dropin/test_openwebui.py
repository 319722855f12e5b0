"""`PUT /process`, and what all the drop-in routes share: waiting, keys, limits and tidying up."""

import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import httpx
import pytest

from tests.dropin.files import manual, pdf
from tests.support.deployment import Deployment
from tests.support.processes import eventually, has_ended, pids_in

KEY = "open-sesame"


@pytest.fixture(scope="module")
def hurried(tmp_path_factory):
    """Its sync lane gives up almost at once."""
    settings = {"api_key": KEY, "sync_seconds": 1, "max_file_mb": 34, "lease_seconds": 2}
    with Deployment(tmp_path_factory.mktemp("hurried"), **settings) as deployment:
        deployment.api = deployment.serve()
        yield deployment


def process(deployment, data, name="a.txt", **more):
    headers = {"X-Filename": quote(name)}
    return deployment.api.http.put("/process", content=data, headers=headers, **more)


def test_a_document_without_pages_is_one_entry_with_no_dead_links(shared):
    [entry] = process(shared, manual(), "水泵 100%.docx").json()

    assert "## Setup" in entry["page_content"] and "蓝色" in entry["page_content"]
    assert "assets/" not in entry["page_content"]
    assert entry["metadata"]["source"] == "水泵 100%.docx"
    assert "page" not in entry["metadata"]


def test_pages_are_counted_from_zero_and_blank_ones_left_out(shared):
    entries = process(shared, pdf("Apples grow.", None, "Pears fall."), "a.pdf").json()

    assert [(e["metadata"]["page"], e["page_content"]) for e in entries] == [
        (0, "Apples grow.\n"),
        (2, "Pears fall.\n"),
    ]
    assert all(type(v) in (str, int) for entry in entries for v in entry["metadata"].values())


def test_a_document_without_text_is_still_an_entry(shared):
    assert [entry["page_content"] for entry in process(shared, pdf(None)).json()] == [""]


def test_warnings_reach_the_caller(shared):
    reply = process(shared, "!degraded")

    assert reply.headers["doclane-warnings"] == "engine_failed"
    assert reply.json()[0]["metadata"]["warnings"] == "engine_failed: The better engine failed."


@pytest.mark.parametrize(
    ("data", "code"),
    [(b"", "empty_file"), (b"PK\3\4", "corrupt_file"), (b"!segfault", "corrupt_file")],
)
def test_a_bad_file_is_an_error(shared, data, code):
    reply = process(shared, data)

    assert (reply.status_code, reply.json()["code"]) == (422, code)


def test_slow_large_and_bad_files_are_waited_for_and_leave_nothing_behind(hurried):
    large = b"!sleep 0\n" + b"padding\n" * (33 * 2**17)

    for data in (b"!sleep 1.5", large):
        assert process(hurried, data).json()[0]["page_content"] == "done\n"
    assert process(hurried, b"PK\3\4").status_code == 422

    def leftovers():
        folders = ("doclane-uploads", "doclane-answers", "results")
        folders += (".doclane/tenants/default/cache", ".doclane/tenants/default/jobs")
        return [key for folder in folders for key in hurried.keys(folder)]

    eventually(lambda: not leftovers(), 10)


def test_a_body_over_the_limit_is_refused_with_or_without_a_length(hurried):
    data = b"x" * (35 * 2**20)

    for body in (data, iter([data])):
        assert process(hurried, body).json()["code"] == "too_large"


def test_a_caller_that_hangs_up_stops_its_job_and_leaves_nothing(hurried, tmp_path):
    with pytest.raises(httpx.ReadTimeout):
        process(hurried, f"!gate {tmp_path}/log", timeout=1.5)

    eventually(lambda: has_ended(pids_in(tmp_path / "log")[-1]))
    eventually(lambda: not hurried.keys("doclane-uploads"))
    assert hurried.api.http.get("/v1/jobs").json()["jobs"] == []


def test_each_callers_way_to_send_a_key_is_checked(hurried):
    def statuses(**how):
        http = hurried.api.client(None)
        return {
            http.put("/process", content="a", **how).status_code,
            http.put("/tika/text", content="a", **how).status_code,
            http.post("/general/v0/general", files={"files": b"a"}, **how).status_code,
            http.post("/v1/convert/file", files={"files": b"a"}, **how).status_code,
            http.post("/file_parse", files={"files": b"a"}, **how).status_code,
        }

    for key, status in ((KEY, 200), ("wrong", 401)):
        assert statuses(headers={"Authorization": f"Bearer {key}"}) == {status}
        assert statuses(headers={"unstructured-api-key": key}) == {status}
        assert statuses(headers={"X-Api-Key": key}) == {status}
        assert statuses(auth=("doclane", key)) == {status}
    assert statuses() == statuses(headers={"Authorization": "Basic %%%"}) == {401}


def test_a_shutdown_tells_a_waiting_caller_to_send_again(embedded, tmp_path):
    embedded.api = embedded.serve(sync_seconds=1)

    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(process, embedded, f"!gate {tmp_path}/log")
        pids_in(tmp_path / "log")
        embedded.api.signal(signal.SIGTERM)
        reply = waiting.result()

    assert (reply.status_code, reply.json()["code"]) == (503, "service_unavailable")
    assert "retry-after" in reply.headers


def test_a_huge_result_never_enters_the_api_process(tmp_path):
    with Deployment(tmp_path, sync_seconds=60) as service:
        api = service.serve()
        status = Path(f"/proc/{api.popen.pid}/status")

        def peak_mb():
            return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024

        api.http.put("/process", content=b"warm")
        before = peak_mb()
        huge = b"!paragraphs 20000 1000"  # 60 MB of Markdown
        [page] = api.http.put("/process", content=huge).json()
        job = api.http.post("/v1/convert", files={"file": ("a.txt", huge)}).json()

        assert page["page_content"] == job["markdown"]
        assert job["markdown"].count("字" * 1000) == 20000
        assert peak_mb() - before < 40
        assert not list((tmp_path / "tmp").rglob("body"))
