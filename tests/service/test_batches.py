"""Batches: one task for a list or a folder of files."""

import json
import os
import threading
from contextlib import suppress

import httpx
import pytest

from doclane.client import Client, verify_callback
from tests.service.test_erasure import copies
from tests.service.test_specification import SCHEMAS, validate
from tests.support.deployment import SECRET, Deployment
from tests.support.processes import eventually

TENANTS = """
[tenants.acme]
keys = ["acme-key"]
max_queued = 4
"""


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("batches")
    (folder / "tenants.toml").write_text(TENANTS)
    with Deployment(folder, tenants_file=folder / "tenants.toml", api_key="key") as deployment:
        deployment.api = deployment.serve()
        deployment.http = deployment.api.http
        yield deployment


def submit(http, **fields):
    reply = http.post("/v1/batches", json=fields)
    assert reply.status_code == 202, reply.text
    return reply.json()["id"]


def finished(http, id):
    batch = http.get(f"/v1/batches/{id}", params={"wait": 80}).json()
    assert batch.get("state") in ("finished", "canceled"), batch
    return batch


def counts(batch):
    return {state: count for state, count in batch["counts"].items() if count}


def jobs_of(http, id, **filters):
    found, after = [], ""
    while after is not None:
        page = http.get("/v1/jobs", params={"batch": id, "limit": 3, "after": after, **filters})
        found, after = found + page.json()["jobs"], page.json()["next"]
    return found


def test_a_folder_gives_a_job_for_each_file_and_a_bad_file_fails_one(service, receiver):
    good = ["a.txt", "报告 (1).md", "sub/a.txt"]
    for name in [*good, ".DS_Store", "~$a.docx", "out/old/document.md"]:
        service.put(f"one/{name}", f"Text of {name}")
    for name, data in [
        ("empty.txt", ""),
        ("back\\slash.txt", "a"),
        (os.fsdecode(b"\xff.txt"), "a"),
    ]:
        service.put(f"one/{name}", data)
    service.put("one-more/b.txt", "Beside the folder")
    task = {"id": "one", "prefix": "one", "destination": "one/out", "callback_url": receiver.url}
    task |= {"options": {"password": "hunter2"}, "metadata": {"row": 1}}

    batch = finished(service.http, submit(service.http, **task))

    validate(batch, SCHEMAS["Batch"])
    assert (batch["total"], counts(batch)) == (6, {"succeeded": 3, "failed": 3})
    succeeded = jobs_of(service.http, "one", state="succeeded")
    assert {job["destination"] for job in succeeded} == {f"one/out/{name}/" for name in good}
    for job in succeeded:
        service.check_result(job)
        assert (job["batch"], job["metadata"]) == ("one", {"row": 1})
    codes = sorted(job["error"]["code"] for job in jobs_of(service.http, "one", state="failed"))
    assert codes == ["empty_file", "invalid_task", "source_not_found"]
    callback = receiver.wait_for("one")
    validate(callback.json, SCHEMAS["Event"])
    event = verify_callback(callback.body, callback.headers, SECRET)
    assert (event.type, event.batch.counts) == ("batch.finished", batch["counts"])
    assert service.http.post("/v1/batches", json=task).status_code == 200
    assert service.http.post("/v1/batches", json=task | {"prefix": "one-more"}).status_code == 409
    eventually(lambda: not service.markers())
    assert len(receiver.requests) == 1
    assert copies(service, "hunter2") == service.keys(".doclane/tenants/default/batch-lists") == []


def test_a_missing_file_of_a_list_fails_its_job_and_a_retry_mends_the_counts(service, receiver):
    sources = [service.put("two/a/x.txt", "A"), service.put("two/b/x.txt", "B"), "two/late.txt"]
    with Client(service.api.url, "key") as client:
        batch = client.submit_batch(sources=sources * 2, id="two", callback_url=receiver.url)
        assert client.wait_for_batch(batch).counts["failed"] == 1
        [late] = client.jobs(batch=batch, error="source_not_found")
        assert service.http.post(f"/v1/jobs/{late.id}/retry").json()["code"] == "source_not_found"

        service.put("two/late.txt", "Late")
        client.retry(late)

        assert client.wait_for_batch(batch).counts["succeeded"] == 3
        names = [job.destination for job in client.jobs(batch="two")]
    assert names == [f"results/two/{name}/" for name in ("late.txt", "b/x.txt", "a/x.txt")]
    eventually(lambda: not service.markers())
    assert len(receiver.requests) == 1


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({}, "invalid_task"),
        ({"source": "a.txt"}, "invalid_task"),
        ({"sources": []}, "invalid_task"),
        ({"sources": ["a.txt"], "prefix": "in/"}, "invalid_task"),
        ({"sources": ["../a.txt", "b.txt"]}, "invalid_task"),
        ({"prefix": "in/", "options": {"orc": "auto"}}, "invalid_task"),
        ({"prefix": "in/", "destination": "in"}, "invalid_task"),
        ({"prefix": "in/2024-"}, "source_not_found"),
        ({"prefix": ".doclane/"}, "forbidden"),
        ({"prefix": "tenants/acme/"}, "forbidden"),
        ({"sources": ["tenants/acme/a.txt", "b.txt"]}, "forbidden"),
        ({"prefix": "in/", "callback_url": "https://app.example/"}, "forbidden"),
    ],
)
def test_a_bad_batch_is_refused_at_once(service, fields, code):
    assert service.http.post("/v1/batches", json=fields).json()["code"] == code


def test_a_tenant_keeps_its_files_its_batches_and_half_its_quota(service, tmp_path):
    acme, gate = service.api.client("acme-key"), tmp_path / "gate"
    for number in range(8):
        service.put(f"tenants/acme/in/{number}.txt", f"!gate {gate}\n{number}")

    id = submit(acme, prefix="in/")
    eventually(lambda: len(jobs_of(acme, id)) == 2)

    acme.submit(service.put("tenants/acme/a.txt", "A").removeprefix("tenants/acme/"))
    assert finished(service.http, submit(service.http, prefix="tenants/"))["total"] == 0
    assert service.http.get(f"/v1/batches/{id}").status_code == 404
    assert jobs_of(service.http, id) == []
    gate.with_suffix(".open").touch()
    assert counts(finished(acme, id)) == {"succeeded": 8}


def test_a_long_list_lets_other_work_in_and_a_cancel_stops_it(service, receiver):
    sources = [service.put(f"long/{n:05}.txt", f"!sleep 0.3\n{n}") for n in range(200)]
    sources += [f"long/{n:05}.txt" for n in range(200, 50_000)]
    id = submit(service.http, sources=sources, callback_url=receiver.url)
    eventually(lambda: jobs_of(service.http, id, state="succeeded"))

    other = service.http.finished(service.http.submit(service.put("other.txt", "Other")))
    assert service.http.delete(f"/v1/batches/{id}").status_code == 409
    assert service.http.post(f"/v1/batches/{id}/cancel").is_success

    batch, jobs = finished(service.http, id), jobs_of(service.http, id)
    assert (other["state"], batch["state"], len(jobs) < 200) == ("succeeded", "canceled", True)
    succeeded = sum(job["state"] == "succeeded" for job in jobs)
    assert counts(batch) == {"succeeded": succeeded, "canceled": 50_000 - succeeded}
    assert {job["state"] for job in jobs} == {"succeeded", "canceled"}
    assert receiver.wait_for(id).json["data"]["counts"] == batch["counts"]


def test_an_erased_job_is_counted_and_not_made_again_and_erasure_takes_the_rest(service, tmp_path):
    gate, text = tmp_path / "gate", "the-batch-is-secret"
    sources = [service.put(f"erase/{n}.txt", f"{text} {n}") for n in range(3)]
    sources.append(service.put("erase/slow.txt", f"!gate {gate}"))
    id = submit(service.http, sources=sources)
    first = eventually(lambda: jobs_of(service.http, id, state="succeeded"))[0]

    assert service.http.delete(f"/v1/jobs/{first['id']}?erase=true").status_code == 204
    gate.with_suffix(".open").touch()

    assert counts(finished(service.http, id)) == {"succeeded": 4}
    assert len(jobs_of(service.http, id)) == 3
    with Client(service.api.url, "key") as client:
        client.delete_batch(id, erase=True)
    assert service.http.get(f"/v1/batches/{id}").status_code == 404
    assert copies(service, text) == sources[:3]
    assert [key for key in service.keys("") if id in key] == []


def test_a_crash_in_the_listing_or_the_feeding_loses_and_doubles_nothing(proxied, receiver):
    reached, dead = threading.Event(), threading.Event()
    sources = [proxied.put(f"in/{number}.txt", f"Text {number}") for number in range(1, 6)]
    proxied.settings["lease_seconds"] = 1

    def kill_at(api, *words):
        def hold(request):
            if all(word in request for word in words) and not dead.is_set():
                reached.set()
                dead.wait(60)

        reached.clear(), dead.clear()
        proxied.proxy.before = hold
        return lambda: (reached.wait(60), api.kill(), dead.set())

    api = proxied.serve(TEST_PAGE_KEYS=2)
    crash = kill_at(api, "PUT", "000001.json")
    submit(api.http, id="b", prefix="in/", callback_url=receiver.url)
    assert crash()[0]
    proxied.put("in/0.txt", "Came after its page was listed")
    crash = kill_at(api, "PUT", "/jobs/b.")
    api.start()
    assert crash()[0]
    api.start()

    assert counts(finished(api.http, "b")) == {"succeeded": 5}
    listed = [job["source"] for job in reversed(jobs_of(api.http, "b"))]
    assert listed == sources
    assert receiver.wait_for("b").json["type"] == "batch.finished"


def test_a_crash_just_after_a_retry_leaves_no_count_stale(proxied):
    api = proxied.serve(lease_seconds=2)
    submit(api.http, id="b", sources=["late.txt"])
    assert counts(finished(api.http, "b")) == {"failed": 1}
    eventually(lambda: not proxied.markers())
    [job] = jobs_of(api.http, "b")
    proxied.put("late.txt", "Late")
    dead = threading.Event()
    proxied.proxy.before = lambda request: "/batches/b.json" in request and dead.wait(60)

    def retry():
        with suppress(httpx.HTTPError):
            api.http.post(f"/v1/jobs/{job['id']}/retry")

    threading.Thread(target=retry).start()
    api.http.wait_until(job["id"], lambda job: job["run"] == 2)
    api.kill()
    dead.set()

    assert api.start().http.finished(job["id"])["state"] == "succeeded"
    assert counts(finished(api.http, "b")) == {"succeeded": 1}


def test_a_batch_expires_and_its_results_stay(embedded):
    api = embedded.serve()
    finished(api.http, submit(api.http, id="b", sources=[embedded.put("a.txt", "A")]))
    eventually(lambda: not embedded.markers())
    api.stop()

    assert embedded.run("sweep", "--once", retention_days=1e-9).returncode == 0

    assert embedded.keys(".doclane/tenants") == []
    assert json.loads(embedded.get("results/b/a.txt/manifest.json"))["files"]


def test_a_whole_bucket_is_a_prefix_and_one_that_cannot_be_listed_fails(proxied, s3):
    bucket = s3.new_bucket()
    s3.client.put_object(Bucket=bucket, Key="folder/", Body=b"")
    s3.client.put_object(Bucket=bucket, Key="folder/a.txt", Body=b"A")
    http = proxied.serve(buckets=f"{bucket},no-such-bucket").http

    whole = finished(http, submit(http, prefix=f"s3://{bucket}/", destination="out/"))
    gone = http.get(f"/v1/batches/{submit(http, prefix='s3://no-such-bucket/')}?wait=80").json()

    assert counts(whole) == {"succeeded": 1}
    assert json.loads(proxied.get("out/folder/a.txt/manifest.json"))["files"]
    assert (gone["state"], gone["total"], gone["error"]["retryable"]) == ("failed", 0, False)
