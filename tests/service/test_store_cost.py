"""What jobs, sweeps and polls ask of the store. `benchmarks/service/store_cost.py` times it."""

import socket
import threading
import time
from contextlib import ExitStack

from doclane.workers.lost_messages import HEAD
from tests.support.processes import eventually, free_port, pids_in


def test_a_small_file_takes_thirteen_requests_and_one_more_with_an_id(proxied):
    http, proxy, counts = proxied.serve(sweep_seconds=600).http, proxied.proxy, []
    for text, task in [("warm", "{}"), ("one", "{}"), ("two", '{"id": "mine"}')]:
        proxy.wait_until_quiet()
        proxy.reset()
        reply = http.post("/v1/convert", files={"file": ("a.txt", text), "task": (None, task)})
        assert reply.json()["markdown"] == f"{text}\n"
        proxy.wait_until_quiet()
        counts.append(len(proxy.requests))

    assert counts[1:] == [13, 14]
    assert proxy.continues == 0  # each would be another round trip


def test_the_cache_is_asked_while_the_job_is_stored(proxied):
    http, asked, overlaps = proxied.serve(sweep_seconds=600).http, threading.Event(), []

    def before(request):
        if "/cache/" in request:
            asked.set()
        elif request.startswith("PUT") and request.endswith("/a.txt"):
            overlaps.append(asked.wait(10))

    proxied.proxy.before = before
    jobs = [http.post("/v1/convert", files={"file": ("a.txt", "same")}).json() for _ in range(2)]

    assert overlaps == [True, True]
    assert [job["cached"] for job in jobs] == [False, True]


def test_only_the_oldest_waiting_records_are_read_and_all_run_after_a_restart(proxied, tmp_path):
    api, proxy = proxied.serve(concurrency=1, lease_seconds=4, drain_seconds=0), proxied.proxy
    running = api.http.submit(proxied.put("slow.txt", f"!gate {tmp_path}/log"))
    pids_in(tmp_path / "log")
    source = proxied.put("a.txt", "a")
    ids = [api.http.submit(source, id=f"waiting-{number}") for number in range(HEAD + 8)]

    assert [job["id"] for job in api.http.get("/v1/jobs?state=running").json()["jobs"]] == [running]
    assert 'doclane_queue_depth{queue="light"} 24.0' in api.http.get("/metrics").text
    eventually(lambda: any(f"/{ids[HEAD - 1]}.json" in r and "GET" in r for r in proxy.requests))
    proxy.reset()
    time.sleep(1.5)  # three sweeps
    api.http.submit(source)
    assert not [r for r in proxy.requests for id in ids[HEAD:] if f"/{id}.json" in r]

    api.stop()
    (tmp_path / "log.open").touch()
    http = proxied.serve(sweep_seconds=600).http  # so one sweep must send every lost message
    assert {http.finished(id)["state"] for id in ids} == {"succeeded"}


def test_long_polls_share_their_reads_and_stop_when_they_hang_up(proxied):
    down = f"amqp://127.0.0.1:{free_port()}"  # so that the job stays pending
    api, proxy = proxied.serve("--no-sweep", broker_url=down), proxied.proxy
    id = api.http.submit(proxied.put("a.txt", "a"))
    request = f"GET /v1/jobs/{id}?wait=60 HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
    with ExitStack() as polls:
        for _ in range(50):
            polls.enter_context(socket.create_connection(("127.0.0.1", api.port))).sendall(request)
        time.sleep(2)
        proxy.reset()
        time.sleep(2)
        assert 0 < len(proxy.requests) < 50

    time.sleep(1.5)
    proxy.reset()
    time.sleep(1)
    assert proxy.requests == []
