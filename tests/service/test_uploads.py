import hashlib
import json
import os
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from doclane.uploads.record import PART_BYTES
from tests.support.deployment import Deployment
from tests.support.processes import eventually


@pytest.fixture(scope="module", params=["folder", "s3"])
def service(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("uploads")
    (folder / "tenants.toml").write_text('[tenants.other]\nkeys = ["other-key"]')
    s3 = request.getfixturevalue("s3") if request.param == "s3" else None
    settings = {"api_key": "key", "tenants_file": folder / "tenants.toml", "sync_seconds": 60}
    with Deployment(folder, s3, lease_seconds=2, **settings) as deployment:
        deployment.api = deployment.serve()
        yield deployment


def declare(http, data, name="报告.txt", kind="sha256"):
    fields = {"name": name, "size": len(data), kind: hashlib.new(kind, data).hexdigest()}
    return http.post("/v1/uploads", json=fields).json()


def send(http, upload, data, number):
    part = data[(number - 1) * PART_BYTES : number * PART_BYTES]
    return http.put(f"/v1/uploads/{upload['id']}/parts/{number}", content=part)


def complete(http, upload, **body):
    return http.post(f"/v1/uploads/{upload['id']}/complete", json=body or None)


def test_parts_come_in_any_order_and_across_a_restart(service):
    http, data = service.api.http, os.urandom(2 * PART_BYTES + 5)
    upload = declare(http, data)
    with ThreadPoolExecutor() as threads:
        assert all(
            r.is_success for r in threads.map(lambda n: send(http, upload, data, n), [3, 1, 3])
        )
    service.api.kill(), service.api.start()

    early = complete(http, upload)
    assert (early.status_code, "missing or of the wrong size: 2." in early.text) == (409, True)
    assert declare(http, data)["received"] == [1, 3]
    assert "wrong size" in send(http, upload, data[: PART_BYTES + 1], 2).json()["detail"]
    assert send(http, upload, data, 4).status_code == 400
    send(http, upload, data[::-1], 2)
    assert complete(http, upload).json()["code"] == "hash_mismatch"
    send(http, upload, data, 2)

    assert service.get(complete(http, upload).json()["source"]) == data
    eventually(lambda: not service.keys(f"doclane-uploads/parts/{upload['id']}"))


def test_only_the_tenants_own_verified_bytes_complete_at_once(service, receiver):
    http, other, data = service.api.http, service.api.client("other-key"), b"known bytes"
    upload = declare(http, data)
    assert declare(http, data, "early.txt")["source"] is None  # declared, but not yet verified
    send(http, upload, data, 1)
    done = complete(http, upload, task={"callback_url": receiver.url}).json()
    service.check_result(receiver.wait_for(done["job"]["id"]).json["data"])

    assert declare(http, data, kind="md5")["source"] == done["source"]
    renamed = declare(http, data, "renamed.txt")["source"]
    assert (renamed.rpartition("/")[2], service.get(renamed)) == ("renamed.txt", data)
    assert other.get(f"/v1/uploads/{upload['id']}").status_code == 404
    assert (declare(other, data)["source"], declare(other, data)["received"]) == (None, [])
    service.put(done["source"], b"other bytes"), service.put(renamed, b"other bytes")
    assert declare(http, data)["source"] is None


def test_a_completion_that_a_crash_cut_short_is_finished_by_the_sweeper(service, receiver):
    http, data = service.api.http, b"survivor"
    upload = declare(http, data)
    send(http, upload, data, 1)
    key = f".doclane/tenants/default/uploads/{upload['id']}.json"
    source = f"doclane-uploads/files/{upload['id']}/报告.txt"
    task = {"id": "late", "source": source, "callback_url": receiver.url}

    service.put(
        key, json.dumps(json.loads(service.get(key)) | {"state": "verifying", "tasks": [task]})
    )
    service.put(f".doclane/verifying/default/{upload['id']}", b"")

    service.check_result(receiver.wait_for("late").json["data"])


def test_on_s3_parts_can_go_straight_to_the_store(service):
    http, data = service.api.http, b"direct"
    upload = declare(http, data)
    if not service.s3:
        assert upload["part_urls"] == {}
        return
    assert httpx.put(upload["part_urls"]["1"], content=data * 2).status_code == 403
    assert httpx.put(
        upload["part_urls"]["1"], content=data, headers={"content-type": "a/b"}
    ).is_success
    assert service.get(complete(http, upload).json()["source"]) == data


def test_abandoned_and_finished_uploads_expire(embedded):
    http = embedded.serve(retention_days=3 / 86400, sync_seconds=60).http
    for data in (b"abandoned", b"finished"):
        send(http, upload := declare(http, data), data, 1)
    assert complete(http, upload).status_code == 200

    eventually(lambda: not embedded.keys("doclane-uploads") + embedded.keys(".doclane/tenants"))

    assert http.get(f"/v1/uploads/{upload['id']}").status_code == 404


def test_requests_that_share_an_upload_each_get_their_own_outcome(service):
    http, data = service.api.http, b"shared bytes"
    http.submit(service.put("other.txt", "other"), id="taken")
    send(http, upload := declare(http, data), data, 1)

    with ThreadPoolExecutor() as threads:
        good, bad = threads.map(
            lambda id: complete(http, upload, task={"id": id}), ["free", "taken"]
        )

    assert (good.json()["job"]["id"], bad.json()["code"]) == ("free", "conflict")
    assert (declare(http, data)["job"], declare(http, data)["error"]) == (None, None)
