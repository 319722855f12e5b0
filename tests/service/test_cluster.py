"""Separate API, worker and sweeper processes on real RabbitMQ and a real S3 server."""

import json
import os
import signal

import httpx
import pika

from tests.support.processes import eventually, free_port, has_ended, is_listening, pids_in
from tests.support.samples import small_docx


def push(rabbitmq, exchange, task):
    with rabbitmq.connect() as connection:
        channel = connection.channel()
        channel.confirm_delivery()
        body = task if isinstance(task, str) else json.dumps(task)
        channel.basic_publish(exchange, "task.convert", body, pika.BasicProperties(delivery_mode=2))


def waiting(rabbitmq, queue):
    """How many messages the queue holds, or None if it has not been declared."""
    with rabbitmq.connect() as connection:
        try:
            return connection.channel().queue_declare(queue, passive=True).method.message_count
        except pika.exceptions.ChannelClosedByBroker:
            return None


def test_a_job_submitted_to_one_process_is_polled_on_another(cluster, receiver):
    one, other = cluster.serve("--no-sweep"), cluster.serve("--no-sweep")
    cluster.worker()
    source = cluster.put("in/年报 2025.docx", small_docx())

    job = other.http.finished(one.http.submit(source, callback_url=receiver.url))

    cluster.check_result(job)
    assert receiver.wait_for(job["id"]).json["data"]["outputs"] == job["outputs"]
    assert other.http.convert(f"s3://{cluster.bucket}/docs/{source}").json()["cached"]
    assert other.http.convert(f"s3://{cluster.bucket}/outside").json()["code"] == "forbidden"


def test_a_job_whose_worker_is_killed_finishes_once(cluster, receiver, tmp_path):
    api, worker = cluster.serve(), cluster.worker()
    id = api.http.submit(cluster.put("a.txt", f"!gate {tmp_path}/log"), callback_url=receiver.url)
    pids = pids_in(tmp_path / "log")

    worker.signal(signal.SIGKILL)
    eventually(lambda: has_ended(pids[0]))
    (tmp_path / "log.open").touch()
    worker.start()

    cluster.check_result(api.http.finished(id))
    eventually(lambda: not cluster.markers())
    assert len(receiver.callbacks(id)) == 1


def test_a_lost_message_is_sent_again_with_backoff(cluster, rabbitmq):
    api, queue = cluster.serve("--no-sweep"), f"{cluster.prefix}.light"
    id = api.http.submit(cluster.put("a.txt", "a"))
    eventually(lambda: waiting(rabbitmq, queue))
    with rabbitmq.connect() as connection:
        connection.channel().queue_purge(queue)

    for _ in range(2):
        assert cluster.run("sweep", "--once", sweep_seconds=600).returncode == 0

    assert waiting(rabbitmq, queue) == 1
    cluster.worker()
    cluster.check_result(api.http.finished(id))


def test_two_workers_with_doubled_messages_run_each_job_once(cluster, rabbitmq, receiver, tmp_path):
    api = cluster.serve("--no-sweep", lease_seconds=60)
    sources = [cluster.put(f"{n}.txt", f"!sleep 0.2 {tmp_path}/log\n{n}") for n in range(6)]
    ids = [api.http.submit(source, callback_url=receiver.url) for source in sources]
    cluster.worker("--queues", "heavy")
    queue = f"{cluster.prefix}.light"
    eventually(lambda: waiting(rabbitmq, queue) == 6)  # that worker takes another queue
    with rabbitmq.connect() as connection:
        channel = connection.channel()
        bodies = [channel.basic_get(queue, auto_ack=True)[2] for _ in ids]
        cluster.worker(lease_seconds=60), cluster.worker(lease_seconds=60)
        for body in sorted(bodies * 4):
            channel.basic_publish("", queue, body)

    jobs = [api.http.wait_until(id, lambda j: j["callback"]["state"] == "delivered") for id in ids]

    assert [(job["state"], job["attempts"]) for job in jobs] == [("succeeded", 1)] * 6
    assert len((tmp_path / "log").read_text().split()) == len(receiver.requests) == 6


def test_a_worker_frozen_past_its_lease_changes_nothing(cluster, receiver, tmp_path):
    api, frozen = cluster.serve(), cluster.worker("--concurrency", "1")
    id = api.http.submit(cluster.put("a.txt", f"!gate {tmp_path}/log"), callback_url=receiver.url)
    pids_in(tmp_path / "log")
    frozen.signal(signal.SIGSTOP)
    cluster.worker()
    (tmp_path / "log.open").touch()
    job = api.http.wait_until(id, lambda job: job["callback"]["state"] == "delivered")

    frozen.signal(signal.SIGCONT)

    assert frozen.stop() == 0
    assert api.http.job(id) == job
    assert len(receiver.callbacks(id)) == 1


def test_a_hang_a_crash_and_a_cancel_each_end_one_job(cluster, receiver, tmp_path):
    http = cluster.serve().http
    cluster.worker(job_seconds=4, concurrency=3)
    texts = [f"!hang {tmp_path}/hang", "!segfault", f"!hang {tmp_path}/cancel", "fine"]
    sources = [cluster.put(f"{n}.txt", text) for n, text in enumerate(texts)]
    ids = [http.submit(source, callback_url=receiver.url) for source in sources]
    pids = pids_in(tmp_path / "cancel")
    http.post(f"/v1/jobs/{ids[2]}/cancel")

    events = [receiver.wait_for(id).json for id in ids]

    outcomes = [(e["type"], (e["data"]["error"] or {}).get("code")) for e in events]
    assert outcomes == [
        ("job.failed", "timeout"),
        ("job.failed", "corrupt_file"),
        ("job.canceled", None),
        ("job.succeeded", None),
    ]
    eventually(lambda: all(map(has_ended, pids + pids_in(tmp_path / "hang"))))


def test_a_job_is_accepted_while_the_broker_is_down(cluster, rabbitmq):
    port = free_port()
    api, _ = cluster.serve(sync_seconds=60), cluster.worker("--port", port)
    eventually(lambda: is_listening(port))
    rabbitmq.kill()
    try:
        id = api.http.submit(cluster.put("a.txt", "a"))
        assert api.http.get("/readyz").json()["status"] == "degraded"
        assert httpx.get(f"http://127.0.0.1:{port}/readyz").status_code == 503
        assert 'doclane_queue_depth{queue="light"} 1.0' in api.http.get("/metrics").text
        assert api.http.convert("a.txt").json()["markdown"] == "a\n"
    finally:
        rabbitmq.start()

    cluster.check_result(api.http.finished(id))


def test_a_store_outage_is_answered_in_time_and_costs_no_attempt(cluster, s3, tmp_path):
    api = cluster.serve(sync_seconds=1)
    cluster.worker(lease_seconds=60)
    id = api.http.submit(cluster.put("a.txt", f"!gate {tmp_path}/log"))
    pids_in(tmp_path / "log")
    s3.signal(signal.SIGSTOP)
    try:
        assert api.http.convert("a.txt", id="b").json()["code"] == "store_unavailable"
        assert api.http.get("/readyz").status_code == 503
        s3.kill()
        (tmp_path / "log.open").touch()
        eventually(lambda: "The heartbeat failed" in cluster.processes[1].output())
    finally:
        s3.kill()
        s3.start()

    job = api.http.finished(id)
    cluster.check_result(job)
    assert job["attempts"] == 1


def test_a_callback_outlives_its_receiver_and_a_restart(cluster, receiver):
    receiver.stop()
    api, worker = cluster.serve(), cluster.worker()
    id = api.http.submit(cluster.put("a.txt", "a"), callback_url=receiver.url)
    api.http.wait_until(id, lambda job: job["callback"]["attempts"] >= 3)
    api.kill(), worker.kill()

    receiver.start()
    cluster.sweeper(), cluster.sweeper()

    cluster.check_result(receiver.wait_for(id).json["data"])


def test_a_task_is_claimed_though_a_reply_is_lost(cluster, receiver, tmp_path):
    source = cluster.put("a.txt", f"!sleep 0 {tmp_path}/log")
    offer = (200, {"tasks": [{"id": "row-7", "source": source, "callback_url": receiver.url}]}, {})
    receiver.answer = lambda request: None if len(receiver.requests) == 1 else offer
    cluster.worker()

    def sweep():
        cluster.run("sweep", "--once", claim_url=receiver.claim_url)

    sweep(), sweep()
    first = receiver.wait_for("row-7")
    eventually(lambda: not cluster.markers())
    sweep()  # offered again, as if the callback had been lost too

    second = receiver.wait_for("row-7", 2)
    assert (second.headers["webhook-id"], second.body) == (first.headers["webhook-id"], first.body)
    assert len((tmp_path / "log").read_text().split()) == 1


def test_pushed_tasks_run_or_are_rejected_or_are_dead_lettered(
    cluster, rabbitmq, receiver, tmp_path
):
    (tmp_path / "tenants.json").write_text('{"tenants": {"acme": {"keys": ["k"]}}}')
    cluster.worker(tenants_file=tmp_path / "tenants.json", api_key="root")
    exchange = f"{cluster.prefix}.tasks"
    eventually(lambda: "acme" in cluster.processes[0].output())
    task = {"id": "p", "source": cluster.put("a.txt", "a"), "callback_url": receiver.url}
    cluster.put("tenants/acme/a.txt", "acme's")

    for body in ("{not json", {"source": "a.txt"}, task, task, task | {"id": "q", "colour": 1}):
        push(rabbitmq, exchange, body)
    push(rabbitmq, f"{exchange}.acme", task | {"id": "r"})

    cluster.check_result(receiver.wait_for("p").json["data"])
    cluster.check_result(receiver.wait_for("r").json["data"], "tenants/acme/")
    rejection = receiver.wait_for("q").json
    assert (rejection["type"], rejection["data"]["error"]["code"]) == (
        "task.rejected",
        "invalid_task",
    )
    assert waiting(rabbitmq, f"{exchange}.dead") == 2
    assert len(receiver.callbacks("p")) == 1


def test_pages_are_shared_and_finished_ones_survive_a_crash(cluster, tmp_path):
    log = tmp_path / "log"
    source = cluster.put("scan.txt", f"!pages 30 0.25 {log}")
    http = cluster.serve().http
    workers = [cluster.worker("--concurrency", "1") for _ in range(2)]
    id = http.submit(source)
    eventually(lambda: log.exists() and len({*log.read_text().split()[1::2]}) == 2)  # both at work
    http.wait_until(id, lambda job: job["progress"]["done"] >= 6)
    small = http.finished(http.submit(cluster.put("small.txt", "small")))
    assert (small["state"], http.job(id)["state"]) == ("succeeded", "running")

    for worker in workers:
        worker.kill()
    workers[0].start()
    job = http.finished(id)

    cluster.check_result(job)
    assert len(log.read_text().splitlines()) <= 30 + len(workers)
    (tmp_path / "scan.txt").write_bytes(cluster.get(source))
    cluster.run("convert", tmp_path / "scan.txt", "-o", tmp_path / "whole")
    whole = (tmp_path / "whole/scan.txt/manifest.json").read_bytes()
    assert cluster.get(job["outputs"]["manifest.json"]) == whole


def test_a_frozen_broker_stops_neither_the_sweeper_nor_a_shutdown(cluster, rabbitmq, tmp_path):
    api, worker = cluster.serve(drain_seconds=0), cluster.worker(drain_seconds=0)
    id = api.http.submit(cluster.put("a.txt", f"!gate {tmp_path}/log"))
    pids_in(tmp_path / "log")
    os.killpg(rabbitmq.popen.pid, signal.SIGSTOP)
    try:
        api.http.submit("a.txt")  # its message holds up the sender
        worker.signal(signal.SIGSTOP)
        api.http.wait_until(id, lambda job: job["state"] == "pending")
        worker.signal(signal.SIGCONT)
        api.signal(signal.SIGTERM), worker.signal(signal.SIGTERM)
        assert (api.popen.wait(30), worker.popen.wait(30)) == (0, 0)
    finally:
        os.killpg(rabbitmq.popen.pid, signal.SIGCONT)


def test_a_frozen_store_stops_neither_an_answer_nor_a_shutdown(cluster, s3):
    api = cluster.serve(drain_seconds=0)
    id = api.http.submit(cluster.put("a.txt", "a"))
    s3.signal(signal.SIGSTOP)
    try:
        assert api.http.get(f"/v1/jobs/{id}", timeout=15).json()["code"] == "store_unavailable"
        api.signal(signal.SIGTERM)
        assert api.popen.wait(25) == 0
    finally:
        s3.signal(signal.SIGCONT)


def test_on_quorum_queues_a_pushed_task_waits_for_room(cluster, rabbitmq, receiver, tmp_path):
    host = rabbitmq.add_virtual_host("quorum", "--default-queue-type", "quorum")
    exchange = f"{cluster.prefix}.tasks"
    # RabbitMQ's own limit of 20 deliveries would take as many seconds to reach.
    rabbitmq.control("set_policy", "-p", "quorum", "limit", r"\.tasks$", '{"delivery-limit": 1}')
    worker = cluster.worker(broker_url=host.url, max_queued_jobs=1)
    eventually(lambda: "Taking tasks" in worker.output())
    source = cluster.put("a.txt", f"!gate {tmp_path}/log")
    for id in ("first", "second"):
        push(host, exchange, {"id": id, "source": source, "callback_url": receiver.url})
    eventually(lambda: worker.output().count("must wait") >= 4)

    (tmp_path / "log.open").touch()

    assert receiver.wait_for("second").json["type"] == "job.succeeded"
    assert waiting(host, f"{exchange}.dead") == 0
