"""What operators ask of jobs, and the faults of machines that they meet."""

import io
import resource
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pypdfium2

from tests.service.test_observing import samples
from tests.support.model_servers import Status, chat_reply, model_server
from tests.support.processes import eventually
from tests.support.samples import small_pdf

NOTHING = {"pages": 0, "ocr_pages": 0, "cpu_seconds": 0, "input_tokens": 0, "output_tokens": 0}


def test_usage_and_the_endpoints_own_words_outlast_a_retry(embedded):
    balance = []

    def answer(body):
        if not balance:
            raise Status(402, "Insufficient Balance")
        return chat_reply("A summary.") | {"usage": {"prompt_tokens": 70, "completion_tokens": 5}}

    with model_server(answer) as (url, requests):
        http = embedded.serve(llm_url=url).http
        id = http.submit(embedded.put("a.pdf", small_pdf()), operation="summarize")
        error = http.finished(id)["error"]
        refused, _ = len(requests), balance.append(1)
        http.post(f"/v1/jobs/{id}/retry")
        job = http.finished(id)
        repeat = http.finished(http.submit("a.pdf", operation="summarize"))

    assert "402" in error["message"] and "Insufficient Balance" in error["message"]
    assert (job["state"], job["earlier_errors"]) == ("succeeded", [error | {"run": 1}])
    calls, cpu = len(requests) - refused, job["usage"]["cpu_seconds"]
    pages = len(pypdfium2.PdfDocument(io.BytesIO(small_pdf())))
    tokens = {"input_tokens": 70 * calls, "output_tokens": 5 * calls}
    assert calls and cpu > 0
    assert job["usage"] == NOTHING | tokens | {"pages": pages, "cpu_seconds": cpu}
    assert (repeat["cached"], repeat["usage"]) == (True, NOTHING)
    assert samples(http)["doclane_usage_total", "input_tokens"] == 70 * calls


def test_the_list_is_filtered(shared):
    http, good, bad = shared.api.http, shared.put("good.txt", "good"), shared.put("bad.txt", "")
    tag = {"suite": "filters"}
    a = http.convert(good, metadata=tag | {"row": 42}).json()
    b = http.convert(bad, metadata=tag | {"row": "43"}).json()["job"]
    c = http.convert(good, metadata=tag, operation="chunk").json()

    def listed(query):
        page = http.get("/v1/jobs", params={"metadata.suite": "filters", **query}).json()
        return [job["id"] for job in page["jobs"]]

    assert listed({}) == [c["id"], b["id"], a["id"]]
    assert listed({"operation": "chunk"}) == [c["id"]]
    assert listed({"error": "empty_file"}) == listed({"metadata.row": "43"}) == [b["id"]]
    assert listed({"metadata.row": "42", "state": "succeeded"}) == [a["id"]]
    assert listed({"since": b["created_at"]}) == [c["id"], b["id"]]
    for query in ("since=yesterday", "error=nonsense", "colour=red"):
        assert http.get(f"/v1/jobs?{query}").json()["code"] == "invalid_task"


def test_a_retry_takes_the_password_again(shared, tmp_path):
    http = shared.api.http
    id = http.submit(shared.put("locked.txt", f"!gate {tmp_path}/log"), options={"password": "one"})
    key = f".doclane/tenants/default/jobs/{id}.json"
    http.post(f"/v1/jobs/{id}/cancel")

    reply = http.post(f"/v1/jobs/{id}/retry", json={"password": "open sesame"})

    assert b"open sesame" in shared.get(key) and "open sesame" not in reply.text
    (tmp_path / "log.open").touch()
    assert http.finished(id)["state"] == "succeeded"
    assert b"open sesame" not in shared.get(key)


def test_of_a_delete_and_a_retry_one_wins_and_the_other_changes_nothing(shared, tmp_path):
    http = shared.api.http
    for number in range(12):
        (log := tmp_path / f"{number}").write_text("")
        sent = {"file": ("a.txt", f"!fail_once {log}")}
        path = f"/v1/jobs/{http.post('/v1/convert', files=sent).json()['job']['id']}"
        with ThreadPoolExecutor() as threads:
            deleting = threads.submit(http.delete, path)
            time.sleep(number / 1000)
            retried = http.post(f"{path}/retry")

        if deleting.result().status_code == 409:
            assert retried.status_code == 202
            assert http.get(f"{path}?wait=60").json()["state"] == "succeeded"
        else:
            assert (deleting.result().status_code, http.get(path).status_code) == (204, 404)


def test_a_callback_that_is_owed_outlives_a_retry_a_delete_and_a_restart(embedded, receiver):
    api = embedded.serve(lease_seconds=2)
    receiver.answer = lambda request: (503, {}, {"Retry-After": 1})
    id = api.http.submit(embedded.put("empty.txt", ""), callback_url=receiver.url)
    for method, path in [("POST", "/retry"), ("DELETE", "?erase=true")]:
        api.http.wait_until(id, lambda job: job["callback"]["attempts"])
        assert api.http.request(method, f"/v1/jobs/{id}{path}").is_success
    api.kill()
    refused = {(request.headers["webhook-id"], request.body) for request in receiver.requests}
    receiver.requests.clear()
    receiver.answer = lambda request: (200, {}, {})

    api.start()

    eventually(lambda: not embedded.keys(".doclane"))
    assert {request.json["data"]["run"] for request in receiver.requests} == {1, 2}
    assert {(r.headers["webhook-id"], r.body) for r in receiver.requests} == refused


def test_a_full_disk_is_not_ready_and_what_it_refuses_is_not_counted(embedded):
    api = embedded.serve(max_queued_jobs=2, sync_seconds=60)
    source, process = embedded.put("a.txt", "a"), psutil.Process(api.popen.pid)
    unlimited = process.rlimit(resource.RLIMIT_FSIZE)
    process.rlimit(resource.RLIMIT_FSIZE, (0, unlimited[1]))  # empty files can still be made

    ready = api.http.get("/readyz")
    codes = [api.http.post("/v1/jobs", json={"source": source}).json()["code"] for _ in range(4)]

    assert ready.status_code == 503
    assert not ready.json()["checks"]["store"] and not ready.json()["checks"]["disk"]
    assert codes == ["store_unavailable"] * 4
    assert samples(api.http)["doclane_queue_depth", "light"] == 0
    process.rlimit(resource.RLIMIT_FSIZE, unlimited)
    assert api.http.finished(api.http.submit(source))["state"] == "succeeded"
    assert api.http.get("/readyz").json()["status"] == "ok"
