"""What is erased, canceled or expired leaves no copy in the store."""

import hashlib
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.support.deployment import Deployment
from tests.support.processes import eventually, free_port, pids_in
from tests.support.samples import small_pdf

TEXT = "the-merger-is-on-friday"


@pytest.fixture(scope="module", params=["folder", "versioned bucket"])
def service(request, tmp_path_factory):
    s3 = None if request.param == "folder" else request.getfixturevalue("s3")
    with Deployment(tmp_path_factory.mktemp("erasure"), s3, sync_seconds=60) as deployment:
        if s3:
            versioning = {"Status": "Enabled"}
            s3.client.put_bucket_versioning(
                Bucket=deployment.bucket, VersioningConfiguration=versioning
            )
        deployment.http = deployment.serve().http
        yield deployment


def versions(service):
    pages = service.s3.client.get_paginator("list_object_versions").paginate(Bucket=service.bucket)
    return [item for page in pages for item in page.get("Versions", [])]


def copies(service, text=TEXT):
    """The keys that hold the text, in any version."""

    def holds(key):
        with suppress(FileNotFoundError):  # a job's marker goes a moment after the job ends
            return text.encode() in service.get(key)

    if not service.s3:
        return list(filter(holds, service.keys("")))

    def read(item):
        address = {"Bucket": service.bucket, "Key": item["Key"], "VersionId": item["VersionId"]}
        return service.s3.client.get_object(**address)["Body"].read()

    return [v["Key"] for v in versions(service) if v["Size"] and text.encode() in read(v)]


def send(http, text, task="{}"):
    return http.post("/v1/convert", files={"file": ("a.txt", text), "task": (None, task)}).json()


def test_erasing_takes_the_file_the_result_the_cache_and_the_password(service):
    job = send(service.http, TEXT, '{"options": {"password": "hunter2"}}')
    assert len(copies(service)) >= 4  # the file, two outputs and the cache

    assert service.http.delete(f"/v1/jobs/{job['id']}?erase=true").status_code == 204

    assert copies(service) == copies(service, "hunter2") == service.keys(job["destination"]) == []


def test_erasing_spares_the_callers_files_and_other_jobs_results(service):
    http, source = service.http, service.put("both/mine.txt", "first")
    first = http.convert(source, destination="both").json()
    second = http.convert(service.put("both/other.txt", "second"), destination="both").json()

    http.delete(f"/v1/jobs/{first['id']}?erase=true")
    service.check_result(second)
    http.delete(f"/v1/jobs/{second['id']}?erase=true")

    assert service.keys("both/") == ["both/mine.txt", "both/other.txt"]
    service.check_result(http.convert(source, destination="both").json())


def test_erasing_takes_a_manifest_that_a_later_job_has_replaced(service):
    first = send(service.http, "!many 1", '{"destination": "replaced"}')
    second = send(service.http, "later", '{"destination": "replaced"}')

    service.http.delete(f"/v1/jobs/{first['id']}?erase=true")

    assert copies(service, first["warnings"][0]["message"]) == []  # which may quote the document
    service.check_result(second)


def test_erasing_just_after_a_cancel_leaves_no_checkpoint(service, tmp_path):
    http = service.http
    id = send(http, f"!pages 400 0.02 {tmp_path}/log")["id"]
    http.wait_until(id, lambda job: job["progress"]["done"] > 2)

    http.post(f"/v1/jobs/{id}/cancel")
    http.delete(f"/v1/jobs/{id}?erase=true")

    assert copies(service, "picture ") == []
    time.sleep(1)
    assert copies(service, "picture ") == []


def test_a_jobs_previews_are_erased_with_it(service):
    source = service.put("in/shown.pdf", small_pdf())
    job = service.http.convert(source).json()
    preview = service.http.finished(service.http.submit(source, operation="preview"))
    assert service.keys(preview["destination"])

    service.http.delete(f"/v1/jobs/{job['id']}?erase=true")

    assert service.keys(preview["destination"]) == []
    assert service.http.job(preview["id"])["code"] == "not_found"


def test_an_upload_is_erased_once_no_job_needs_it(service, tmp_path):
    http, data = service.http, f"!gate {tmp_path}/log\n{TEXT}".encode()
    declared = {"name": "a.txt", "size": len(data), "md5": hashlib.md5(data).hexdigest()}
    path = f"/v1/uploads/{http.post('/v1/uploads', json=declared).json()['id']}"
    http.put(f"{path}/parts/1", content=data)
    assert (http.delete(path).status_code, copies(service)) == (204, [])  # abandoned

    http.post("/v1/uploads", json=declared), http.put(f"{path}/parts/1", content=data)
    id = http.post(f"{path}/complete", json={"task": {}}).json()["job"]["id"]
    assert id in http.delete(path).json()["detail"]
    (tmp_path / "log.open").touch()
    http.finished(id)

    assert (http.delete(path).status_code, copies(service)) == (204, [])
    assert not service.keys(f".doclane/tenants/default/cache/{hashlib.sha256(data).hexdigest()}")
    assert http.get(path).status_code == http.delete(path).status_code == 404
    assert http.post("/v1/uploads", json=declared).json()["source"] is None


def test_erasing_an_upload_just_after_a_cancel_leaves_no_checkpoint(service, tmp_path):
    http, data = service.http, f"!pages 4000 0.01 {tmp_path}/log".encode()
    declared = {"name": "a.txt", "size": len(data), "md5": hashlib.md5(data).hexdigest()}
    path = f"/v1/uploads/{http.post('/v1/uploads', json=declared).json()['id']}"
    http.put(f"{path}/parts/1", content=data)
    id = http.post(f"{path}/complete", json={"task": {}}).json()["job"]["id"]
    http.wait_until(id, lambda job: job["progress"]["done"] > 2)

    http.post(f"/v1/jobs/{id}/cancel")
    assert http.delete(path).status_code == 204

    time.sleep(1)
    assert copies(service, "picture ") == []


def test_readiness_leaves_nothing_behind(service):
    assert service.http.get("/readyz").json()["status"] == "ok"
    if service.s3:
        listed = service.s3.client.list_object_versions(
            Bucket=service.bucket, Prefix="docs/.doclane/probes/"
        )
        assert not {"Versions", "DeleteMarkers"} & listed.keys()
    else:
        assert [key for key in service.keys("") if "probe" in key or ".doclane-" in key] == []


def test_a_run_that_is_canceled_as_it_finishes_writes_nothing(shared, tmp_path):
    http = shared.api.http
    id = http.submit(shared.put("late.txt", f"!gate {tmp_path}/log"), options={"password": "x7"})
    pids_in(tmp_path / "log")

    http.post(f"/v1/jobs/{id}/cancel")
    (tmp_path / "log.open").touch()

    http.wait_until(id, lambda job: job["usage"]["cpu_seconds"] > 0)  # the worker's last write
    assert shared.keys(f"results/{id}") == []
    assert b'"x7"' not in shared.get(f".doclane/tenants/default/jobs/{id}.json")


def test_previews_expire_with_their_jobs_unless_they_have_a_destination(embedded):
    http = embedded.serve(retention_days=3 / 86400, sync_seconds=60).http
    source = embedded.put("a.pdf", small_pdf())
    http.finished(http.submit(source, operation="preview"))
    kept = http.finished(http.submit(source, operation="preview", destination="kept"))

    eventually(lambda: not embedded.keys(".doclane/tenants"))

    assert embedded.keys("results") == []
    embedded.check_result(kept)


def hold_at(proxy, ending, method="PUT"):
    """Keep back the first request whose key ends so. Returns events for its arrival and release."""
    arrived, released = threading.Event(), threading.Event()

    def before(request):
        path = request.partition("?")[0]
        if request.startswith(method) and path.endswith(ending) and not arrived.is_set():
            arrived.set()
            released.wait(120)

    proxy.before = before
    return arrived, released


def test_what_a_frozen_worker_wrote_goes_with_the_cancel_and_what_it_writes_later_too(proxied):
    arrived, released = hold_at(proxied.proxy, "/document.md")
    frozen = proxied.serve(lease_seconds=2)
    id = frozen.http.submit(proxied.put("a.txt", TEXT), destination="out")
    arrived.wait(45)
    eventually(lambda: proxied.keys("out/"))
    assert "too late" in frozen.http.post(f"/v1/jobs/{id}/cancel").json()["detail"]
    frozen.signal(signal.SIGSTOP)
    http = proxied.serve(broker_url=f"amqp://127.0.0.1:{free_port()}").http  # it runs no job
    http.wait_until(id, lambda job: job["state"] == "pending")

    assert http.post(f"/v1/jobs/{id}/cancel").json()["state"] == "canceled"
    assert proxied.keys("out/") == []

    http.delete(f"/v1/jobs/{id}?erase=true")
    released.set()
    eventually(lambda: proxied.keys("out/"))
    frozen.signal(signal.SIGCONT)
    eventually(lambda: proxied.keys("") == ["a.txt"])


def test_a_whole_result_is_published_though_its_worker_died(proxied, tmp_path):
    arrived, _ = hold_at(proxied.proxy, "/out/manifest.json")
    api = proxied.serve(lease_seconds=2)
    id = api.http.submit(proxied.put("a.txt", f"!sleep 0 {tmp_path}/log"), destination="out")
    arrived.wait(45)
    api.kill()

    job = api.start().http.finished(id)

    proxied.check_result(job)
    assert (job["cached"], len(pids_in(tmp_path / "log"))) == (False, 1)


def test_the_manifest_of_a_slow_writer_never_replaces_a_later_one(proxied):
    arrived, released = hold_at(proxied.proxy, "/out/manifest.json")
    http = proxied.serve().http
    older = http.submit(proxied.put("old.txt", "old"), destination="out")
    arrived.wait(45)
    newer = http.convert(proxied.put("new.txt", "new"), destination="out").json()

    released.set()

    assert http.finished(older)["finished_at"] < newer["finished_at"]
    proxied.check_result(newer)


def test_erasing_an_equal_result_never_leaves_a_manifest_without_its_files(proxied):
    http, source = proxied.serve().http, proxied.put("a.txt", TEXT)
    first = http.convert(source, destination="out").json()
    arrived, released = hold_at(proxied.proxy, first["outputs"]["manifest.json"])
    second = http.submit(source, destination="out")
    arrived.wait(45)

    assert http.delete(f"/v1/jobs/{first['id']}?erase=true").status_code == 204
    released.set()

    proxied.check_result(http.finished(second))


@pytest.mark.parametrize("current", ["the erased result", "another result", "none"])
def test_an_erasure_between_an_equal_jobs_listing_and_its_manifest(proxied, current):
    http, source = proxied.serve().http, proxied.put("a.txt", TEXT)
    first = http.convert(source, destination="out").json()
    if current == "another result":
        http.convert(proxied.put("b.txt", "other"), destination="out")
    elif current == "none":
        proxied.s3.client.delete_object(Bucket=proxied.bucket, Key="docs/out/manifest.json")
    arrived, released, puts = threading.Event(), threading.Event(), []

    def before(request):  # the write that would succeed: the first guesses that the key is free
        if request.startswith("PUT") and request.endswith("/out/manifest.json"):
            puts.append(request)
            if len(puts) == (1 if current == "none" else 2):
                arrived.set()
                released.wait(120)

    proxied.proxy.before = before
    second = http.submit(source, destination="out")
    assert arrived.wait(45)
    assert http.delete(f"/v1/jobs/{first['id']}?erase=true").status_code == 204
    assert first["outputs"]["document.md"] not in proxied.keys("out/")
    released.set()

    proxied.check_result(job := http.finished(second))
    assert job["attempts"] == 2


def test_a_stalled_deletion_never_meets_a_new_job_with_its_id(proxied):
    http, task = proxied.serve().http, '{"id": "again"}'
    source = send(http, TEXT, task)["source"]
    arrived, released = hold_at(proxied.proxy, source, "DELETE")
    with ThreadPoolExecutor() as callers:
        stalled = callers.submit(http.delete, "/v1/jobs/again")
        assert arrived.wait(45)
        repeat = callers.submit(http.delete, "/v1/jobs/again")
        time.sleep(1)
        too_early, had_ended = send(http, TEXT, task), repeat.done()
        released.set()

    assert (too_early.get("code"), too_early.get("retryable"), had_ended) == (
        "conflict",
        True,
        False,
    )
    assert stalled.result().status_code == 204
    proxied.check_result(send(http, TEXT, task))
    assert http.get("/v1/jobs/again/source").text == TEXT


def test_a_stalled_deletion_never_meets_the_same_upload_again(proxied):
    http, data = proxied.serve().http, TEXT.encode()
    declared = {"name": "a.txt", "size": len(data), "md5": hashlib.md5(data).hexdigest()}
    path = f"/v1/uploads/{http.post('/v1/uploads', json=declared).json()['id']}"
    http.put(f"{path}/parts/1", content=data)
    arrived, released = hold_at(proxied.proxy, "/00001", "DELETE")
    with ThreadPoolExecutor() as callers:
        stalled = callers.submit(http.delete, path)
        assert arrived.wait(45)
        early = http.delete(path).status_code, http.post("/v1/uploads", json=declared).status_code
        released.set()

    assert (early, stalled.result().status_code) == ((503, 409), 204)
    assert http.post("/v1/uploads", json=declared).json()["received"] == []


@pytest.mark.parametrize("stalls_at", ["the file", "the record"])
def test_a_plain_deletion_never_swallows_an_erasure(proxied, stalls_at):
    http, nobody = proxied.serve().http, f"http://127.0.0.1:{free_port()}/"
    job = send(http, "!many 1", f'{{"callback_url": "{nobody}"}}')  # with a warning
    path = f"/v1/jobs/{job['id']}"
    key = job["source"] if stalls_at == "the file" else f"/jobs/{job['id']}.json"
    arrived, released = hold_at(proxied.proxy, key, "DELETE")
    with ThreadPoolExecutor() as callers:
        plain = callers.submit(http.delete, path)
        assert arrived.wait(45)
        erasure = callers.submit(http.delete, f"{path}?erase=true")
        record = f".doclane/tenants/default/jobs/{job['id']}.json"
        eventually(lambda: erasure.done() or b'"erasing":true' in proxied.get(record))
        released.set()

    assert plain.result().status_code == 204
    if stalls_at == "the file":
        assert erasure.result().status_code == 204 and proxied.keys(job["destination"]) == []
        owed = [proxied.get(key) for key in proxied.keys(".doclane/tenants") if ".json" in key]
        assert len(owed) == 1 and job["warnings"][0]["message"].encode() not in owed[0]
    else:  # too late, and it says so
        assert erasure.result().status_code == 404 and proxied.keys(job["destination"])


def test_a_preview_that_is_being_stored_is_erased_too(proxied):
    http, source = proxied.serve().http, proxied.put("a.pdf", small_pdf())
    job = http.convert(source).json()
    arrived, released = hold_at(proxied.proxy, "/results/shown/manifest.json")
    http.submit(source, operation="preview", id="shown")
    arrived.wait(45)
    threading.Timer(1.5, released.set).start()

    assert http.delete(f"/v1/jobs/{job['id']}?erase=true").status_code == 204

    assert proxied.keys("results/") == []


def test_slow_deletions_hold_up_no_other_request(proxied):
    http, released, held = proxied.serve().http, threading.Event(), []

    def before(request):
        if "/jobs/slow" in request:
            held.append(request)
            released.wait(60)

    proxied.proxy.before = before
    with ThreadPoolExecutor(40) as callers:
        for number in range(40):
            callers.submit(http.delete, f"/v1/jobs/slow{number}")
        eventually(lambda: len(held) >= 16)
        time.sleep(0.5)
        status = http.get("/v1/jobs/other").status_code
        released.set()

    assert status == 404
