import json
from unittest.mock import Mock

import pytest

from doclane.errors import DoclaneError
from doclane.settings import ServiceSettings
from doclane.workers.node import Node
from tests.support.processes import eventually, has_ended, pids_in


def test_an_id_names_one_task_and_its_source_is_not_read_again(shared):
    http, task = shared.api.http, {"id": "doc:42", "source": shared.put("42.txt", "forty-two")}
    job = http.finished(http.submit(**task))
    (shared.store / "42.txt").unlink()

    repeat = http.post("/v1/jobs", json=task | {"options": {"ocr": "auto"}})
    other = http.post("/v1/jobs", json=task | {"destination": "elsewhere"})

    assert (repeat.status_code, repeat.json()["outputs"]) == (200, job["outputs"])
    assert (other.status_code, other.json()["code"]) == (409, "conflict")
    assert http.get("/v1/jobs/doc:42/files/document.md").text == "forty-two\n"
    assert http.get("/v1/jobs/doc:42/files/nothing").status_code == 404


def test_the_cache_has_its_own_copy_until_the_job_is_deleted(shared):
    http, source = shared.api.http, shared.put("cached.txt", "cache me")
    first = http.finished(http.submit(source))
    for key in first["outputs"].values():
        (shared.store / key).unlink()

    second = http.finished(http.submit(source))
    with_options = http.finished(http.submit(source, options={"images": False}))
    assert http.delete(f"/v1/jobs/{second['id']}").status_code == 204
    third = http.finished(http.submit(source))

    shared.check_result(second)
    assert [job["cached"] for job in (first, second, with_options, third)] == [
        False,
        True,
        False,
        False,
    ]
    assert http.job(second["id"])["code"] == "not_found"


def test_a_degraded_result_is_never_cached(shared):
    source = shared.put("degraded.txt", "!degraded")
    assert [shared.api.http.convert(source).json()["cached"] for _ in range(2)] == [False, False]


def test_a_new_version_leaves_the_old_result_whole(shared):
    http = shared.api.http
    old = http.convert(shared.put("v.txt", "one"), destination="out/v").json()
    new = http.convert(shared.put("v.txt", "two"), destination="out/v/").json()

    shared.check_result(new)
    assert shared.get(old["outputs"]["document.md"]) == b"one\n"


def test_a_transient_fault_gets_three_attempts_and_a_retry_gets_three_more(shared, tmp_path):
    http = shared.api.http
    id = http.submit(shared.put("flaky.txt", f"!flaky 4 {tmp_path}/log"))

    failed = http.finished(id)
    assert (failed["state"], failed["attempts"], failed["error"]["retryable"]) == (
        "failed",
        3,
        True,
    )
    assert http.post(f"/v1/jobs/{id}/retry").status_code == 202

    job = http.finished(id)
    assert (job["state"], job["run"], job["attempts"], job["error"]) == ("succeeded", 2, 2, None)
    assert http.post(f"/v1/jobs/{id}/retry").json()["code"] == "conflict"


def test_cancel_kills_the_child_and_a_retry_finds_the_source_changed(shared, tmp_path):
    http = shared.api.http
    id = http.submit(shared.put("hang.txt", f"!hang {tmp_path}/log"))
    pids = pids_in(tmp_path / "log")
    assert http.delete(f"/v1/jobs/{id}").json()["code"] == "conflict"
    assert id in [job["id"] for job in http.get("/v1/jobs?state=running").json()["jobs"]]

    assert http.post(f"/v1/jobs/{id}/cancel").json()["state"] == "canceled"

    eventually(lambda: all(map(has_ended, pids)))
    shared.put("hang.txt", "another file")
    http.post(f"/v1/jobs/{id}/retry")
    job = http.finished(id)
    assert (job["error"]["code"], job["attempts"]) == ("source_changed", 1)


def test_limits_kill_the_child_with_its_descendants(embedded, tmp_path):
    http = embedded.serve(job_seconds=3, job_memory_mb=300, max_file_mb=0.001).http
    hanging = http.submit(embedded.put("hang.txt", f"!hang {tmp_path}/log"))
    greedy = http.submit(embedded.put("eat.txt", "!eat"))

    jobs = [http.finished(hanging), http.finished(greedy)]

    assert [(j["error"]["code"], j["attempts"]) for j in jobs] == [
        ("timeout", 1),
        ("out_of_memory", 1),
    ]
    eventually(lambda: all(map(has_ended, pids_in(tmp_path / "log"))))
    assert http.convert(embedded.put("big.txt", "x" * 2000)).json()["code"] == "too_large"
    assert http.finished(http.submit(embedded.put("fine.txt", "fine")))["state"] == "succeeded"


def test_listing_pages_through_jobs_newest_first(embedded):
    http = embedded.serve().http
    embedded.put("good.txt", "good"), embedded.put("bad.txt", "")
    ids = [http.finished(http.submit("bad.txt" if n % 3 else "good.txt"))["id"] for n in range(7)]

    def listed(**query):
        page = http.get("/v1/jobs", params={"limit": 2, **query}).json()
        rest = listed(**query | {"after": page["next"]}) if page["next"] else []
        return [job["id"] for job in page["jobs"]] + rest

    assert listed() == ids[::-1]
    assert listed(state="succeeded") == ids[::-3]
    assert listed(state="pending") == []
    assert http.get("/v1/jobs?state=done").json()["code"] == "invalid_task"


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_running_and_queued_jobs_survive_a_restart(embedded, tmp_path, ending):
    api = embedded.serve(concurrency=1, lease_seconds=2, drain_seconds=0.2)
    ids = [
        api.http.submit(embedded.put(f"{n}.txt", f"!gate {tmp_path}/log\n{n}")) for n in range(3)
    ]
    pids = pids_in(tmp_path / "log")

    assert getattr(api, ending)() in (0, None)
    eventually(lambda: all(map(has_ended, pids)))
    (tmp_path / "log.open").touch()
    jobs = [api.start().http.finished(ids[0]), *map(api.http.finished, ids[1:])]

    for job in jobs:
        embedded.check_result(job)
    assert jobs[0]["attempts"] == 1  # neither a drain nor a lost lease costs one
    eventually(lambda: not embedded.markers())


def test_a_drain_lets_running_work_finish(embedded, tmp_path):
    api = embedded.serve(drain_seconds=60)
    id = api.http.submit(embedded.put("a.txt", f"!sleep 1 {tmp_path}/log"))
    pids_in(tmp_path / "log")

    assert api.stop() == 0

    assert json.loads(embedded.get(f"results/{id}/manifest.json"))["job"] == id
    assert list((tmp_path / "tmp").iterdir()) == []


def test_retention_forgets_what_is_doclanes_and_nothing_of_the_callers(embedded):
    http = embedded.serve(retention_days=2 / 86400, sync_seconds=60).http
    named = http.convert(embedded.put("mine.txt", "mine")).json()
    sent = http.post("/v1/convert", files={"file": ("sent.txt", b"sent")}).json()

    eventually(lambda: not embedded.keys(".doclane/tenants"))

    assert http.job(named["id"])["code"] == http.job(sent["id"])["code"] == "not_found"
    assert embedded.keys("doclane-uploads") == []
    assert embedded.get("mine.txt") == b"mine"
    embedded.check_result(named)


def test_a_message_is_kept_through_an_outage(tmp_path, monkeypatch):
    node = Node(ServiceSettings(store=str(tmp_path)))
    outcomes = [DoclaneError("store_unavailable", "down"), None]
    monkeypatch.setattr(node.records, "update", Mock(side_effect=outcomes))
    node.work(["heavy"], 1)
    try:
        node.queues.send("heavy", "run", "default", "a")
        eventually(lambda: node.records.update.call_count == 2)
    finally:
        node.close()


def test_a_callers_own_manifest_is_never_overwritten(shared):
    source = shared.put("site/manifest.json", '{"name": "my app"}')

    reply = shared.api.http.convert(source, destination="site")

    assert (reply.json()["code"], reply.json()["job"]["outputs"]) == ("conflict", {})
    assert shared.get(source) == b'{"name": "my app"}'
    assert shared.keys("site") == [source]
