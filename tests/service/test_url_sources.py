"""Sources that are URLs. Every server here is the test's own."""

import gzip
import time
from contextlib import suppress

import pytest

from tests.service.test_erasure import copies
from tests.support.deployment import Deployment
from tests.support.loopback import QuietHandler, serving
from tests.support.processes import eventually

QUERY = "?X-Signature=hunter2&token=" + "t" * 2000
TEXT = b"name,size\nthe-fetched-text,2\n"


class Files(QuietHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        name = self.path[1:].partition("?")[0]
        with suppress(OSError):
            if name.isdecimal():
                self.reply(int(name), b"", {"Location": "/moved.txt"})
            elif name == "signed.csv":
                self.reply(200 if self.path.endswith("&fresh") else 403, TEXT)
            elif name == "download":
                disposition = "attachment; filename*=UTF-8''..%2F%E8%A1%A8.csv"
                self.reply(200, TEXT, {"Content-Disposition": disposition})
            elif name == "export":
                headers = {"Content-Type": "text/csv; charset=utf-8", "Content-Encoding": "gzip"}
                self.reply(200, gzip.compress(TEXT), headers)
            elif name == "unfolds.txt":
                self.reply(200, gzip.compress(bytes(2**21)), {"Content-Encoding": "gzip"})
            elif name == "cut.txt":
                self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nHalf")
            elif name == "drip.txt":
                self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
                while self.wfile.write(b"a"):
                    time.sleep(0.1)
            else:
                self.reply(200, self.server.files.get(name, TEXT))


@pytest.fixture(scope="module")
def service(tmp_path_factory, s3):
    with serving(Files) as origin:
        origin.requests, origin.files = [], {"large.txt": b"a" * 2**21}
        settings = {"max_file_mb": 1, "job_seconds": 5, "sync_seconds": 60, "log_level": "debug"}
        allowed = f"{origin.url},http://127.0.0.1:{s3.port}"
        with Deployment(tmp_path_factory.mktemp("urls"), source_allow=allowed, **settings) as made:
            made.origin, made.api = origin, made.serve()
            made.http = made.api.http
            yield made


def run(service, name, **task):
    return service.http.finished(service.http.submit(f"{service.origin.url}/{name}{QUERY}", **task))


def fetches(service, name):
    return [path for path in service.origin.requests if path.startswith(f"/{name}?")]


def test_a_presigned_link_is_converted_and_erased_and_its_query_shows_nowhere(
    service, s3, receiver
):
    address = {"Bucket": s3.new_bucket(), "Key": "季度 报告.txt"}
    s3.client.put_object(**address, Body=b"only-behind-the-link")
    link = s3.client.generate_presigned_url("get_object", address)
    shown, _, query = link.partition("?")

    reply = service.http.convert(link, id="link", callback_url=receiver.url)

    assert (reply.json()["source"], reply.json()["markdown"]) == (shown, "only-behind-the-link\n")
    document = service.http.get("/v1/jobs/link/files/document.json").json()
    assert document["source"]["name"] == address["Key"]
    assert service.http.convert(link, id="link", callback_url=receiver.url).status_code == 200
    seen = reply.text + receiver.wait_for("link").body.decode() + service.api.output()
    assert not [part for part in query.split("&") if part in seen or copies(service, part)]
    assert service.http.delete("/v1/jobs/link?erase=true").status_code == 204
    assert copies(service, "only-behind-the-link") == []


@pytest.mark.parametrize(("path", "name"), [("download", "表.csv"), ("export", "export.csv")])
def test_the_file_is_named_as_a_browser_would_name_it(service, path, name):
    source = service.http.get(f"/v1/jobs/{run(service, path)['id']}/files/document.json")
    assert (source.json()["source"]["name"], source.json()["source"]["format"]) == (name, "csv")


def test_it_is_fetched_once_for_all_attempts_and_runs(service, tmp_path):
    service.origin.files["once.txt"] = f"!fail_once {tmp_path}/log".encode()
    id = run(service, "once.txt")["id"]

    assert service.http.post(f"/v1/jobs/{id}/retry").status_code == 202

    assert service.http.finished(id)["state"] == "succeeded"
    assert fetches(service, "once.txt") == [f"/once.txt{QUERY}"]


@pytest.mark.parametrize(
    ("name", "code", "tries"),
    [
        ("404", "source_not_found", 1),
        ("302", "source_not_found", 1),
        ("cut.txt", "source_not_found", 3),
        ("large.txt", "too_large", 1),
        ("unfolds.txt", "too_large", 1),
        ("drip.txt", "timeout", 1),
    ],
)
def test_a_fetch_that_fails_says_why_without_the_query(service, name, code, tries):
    job = run(service, name)

    assert (job["error"]["code"], len(fetches(service, name))) == (code, tries)
    assert "hunter2" not in str(job) + service.api.output()
    assert copies(service, "hunter2") == []
    assert "/moved.txt" not in service.origin.requests


def test_a_retry_takes_a_fresh_link_to_the_same_file(service):
    job = run(service, "signed.csv")
    retry = f"/v1/jobs/{job['id']}/retry"

    assert job["error"]["code"] == "forbidden"
    assert "dropped the query" in service.http.post(retry).json()["detail"]
    assert service.http.post(retry, json={"source": f"{job['source']}x?a"}).status_code == 400
    assert service.http.post(retry, json={"source": f"{job['source']}?a&fresh"}).status_code == 202
    assert service.http.finished(job["id"])["state"] == "succeeded"


def test_a_cancel_stops_the_download(service):
    id = service.http.submit(f"{service.origin.url}/drip.txt?cancel")
    eventually(lambda: "/drip.txt?cancel" in service.origin.requests)

    assert service.http.post(f"/v1/jobs/{id}/cancel").json()["state"] == "canceled"
    assert service.http.delete(f"/v1/jobs/{id}?erase=true").status_code == 204
    assert [key for key in service.keys("") if id in key] == []


def test_only_listed_origins_are_fetched_from(service, shared):
    with serving(Files) as other:
        other.requests, own = [], service.origin.url
        for http, task, code in [
            (service.http, {"source": f"{other.url}/a.txt{QUERY}"}, "forbidden"),
            (shared.api.http, {"source": f"{other.url}/a.txt{QUERY}"}, "forbidden"),
            (service.http, {"source": f"{own}@{other.url[7:]}/a.txt{QUERY}"}, "invalid_task"),
            (service.http, {"source": f" {own}/a.txt?hunter2"}, "invalid_task"),
            (service.http, {"source": f"{own}/a.txt?hunter2\n"}, "invalid_task"),
        ]:
            reply = http.post("/v1/jobs", json=task)
            assert (reply.json()["code"], "hunter2" in reply.text) == (code, False)
    assert other.requests == []
