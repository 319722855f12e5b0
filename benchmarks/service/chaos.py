"""Submit jobs while parts of the system are killed at random, then audit every job.

With --cluster, tasks come by HTTP, AMQP and claims, and API processes, workers, the sweeper, the
broker, the store and the receiver are all killed; one worker, the broker and the store are frozen
past a lease. Without it, the embedded service is killed again and again. Some jobs share a
destination, and a batch of a tenth as many files runs beside them.
"""

import argparse
import hashlib
import json
import os
import random
import signal
import threading
import time
from collections import Counter, defaultdict
from contextlib import suppress
from functools import partial

import httpx
import pika

from benchmarks.service.rig import rig
from tests.support.processes import eventually
from tests.support.samples import small_docx

SETTINGS = {"module": "tests.support.faulty", "lease_seconds": 4, "sweep_seconds": 1}
OFFER_AGAIN_SECONDS = 20
SETTLE_SECONDS = 300
SHARING = (4, 5, 6, 8)  # of each twelve jobs, these have one destination


def make_file(number, folder):
    """Mostly good files, some slow, some split into pages, and some bad."""
    kinds = {
        3: f"!sleep 1\n{number}",
        7: f"!pages 4 0.2 {folder}/pages.log\n{number}",
        11: b"PK\x03\x04 cut short %d" % number,
    }
    return kinds.get(number % 12) or small_docx(f"Document {number}")


class BusinessApi:
    """Hands each task over until that is acknowledged. Only tasks left to claims are offered."""

    def __init__(self, service, apis, rng):
        self.service, self.apis, self.rng = service, apis, rng
        self.rows = {}  # id: [task, when it was last offered]
        self.lock = threading.Lock()
        service.receiver.answer = self.answer

    def answer(self, request):
        with self.lock:
            if request.path != "/claim":
                self.rows.pop(request.json["data"]["id"], None)
                return 200, {}, {}
            claim, now = request.json, time.monotonic()
            due = [row for id, row in self.rows.items() if id not in claim["active"]]
            due = [row for row in due if now - row[1] > OFFER_AGAIN_SECONDS][: claim["limit"]]
            for row in due:
                row[1] = now
            return 200, {"tasks": [task for task, _ in due]}, {}

    def by_http(self, route, task):
        with suppress(httpx.HTTPError):
            reply = self.rng.choice(self.apis).http.post(route, json=task, timeout=10)
            return reply.is_success or "job" in reply.json()

    def by_push(self, task):
        with suppress(pika.exceptions.AMQPError), self.service.rabbitmq.connect() as connection:
            channel = connection.channel()
            channel.confirm_delivery()
            persistent = pika.BasicProperties(delivery_mode=2)
            exchange = f"{self.service.prefix}.tasks"
            channel.basic_publish(exchange, "task.convert", json.dumps(task), persistent, True)
            return True

    def by_claim(self, task):
        with self.lock:
            self.rows[task["id"]] = [task, -OFFER_AGAIN_SECONDS]
        return True

    def submit(self, tasks, seconds):
        ways = [partial(self.by_http, "/v1/jobs"), partial(self.by_http, "/v1/convert")]
        ways += [self.by_push, self.by_claim] if self.service.rabbitmq else []
        started = time.monotonic()
        for number, task in enumerate(tasks):
            time.sleep(max(0, started + seconds * number / len(tasks) - time.monotonic()))
            eventually(partial(self.rng.choice(ways), task), SETTLE_SECONDS)


def restart(process):
    process.kill()
    time.sleep(0.5)
    process.start()


def freeze(process):
    os.killpg(process.popen.pid, signal.SIGSTOP)
    time.sleep(2.5 * SETTINGS["lease_seconds"])
    os.killpg(process.popen.pid, signal.SIGCONT)


def drop_receiver(receiver):
    receiver.stop()
    time.sleep(4)
    receiver.start()


def is_whole(service, job):
    """By the manifest in its own folder, since a later job may have taken the destination's."""
    with suppress(Exception):
        files = json.loads(service.get(job["outputs"]["manifest.json"]))["files"]
        stored = {name: service.get(key) for name, key in job["outputs"].items()}
        return len(files) == len(stored) - 1 and all(
            hashlib.sha256(stored[file["name"]]).hexdigest() == file["sha256"] for file in files
        )
    return False


def audit_destinations(service, jobs):
    faults, by_destination = Counter(), defaultdict(list)
    for job in jobs:
        by_destination[job["destination"]].append(job)
    for destination, sharing in by_destination.items():
        if not (succeeded := [job for job in sharing if job["state"] == "succeeded"]):
            faults["files of a failed run"] += bool(service.keys(destination))
            continue
        faults["half result"] += sum(not is_whole(service, job) for job in succeeded)
        current = json.loads(service.get(f"{destination}manifest.json"))
        faults["older result current"] += current["finished_at"] != max(
            job["finished_at"] for job in succeeded
        )
    return faults


def audit_batch(http, files, calls):
    """Returns its jobs, and the faults."""
    jobs, after = [], ""
    while after is not None:
        page = http.get("/v1/jobs", params={"batch": "batch", "after": after}).json()
        jobs, after = jobs + page["jobs"], page["next"]
    states = Counter(job["state"] for job in jobs)
    expected = Counter("failed" if n % 12 == 11 else "succeeded" for n in range(files))
    told = {call.body for call in calls}
    is_told = len(told) == 1 and Counter(calls[0].json["data"]["counts"]) == expected
    return jobs, {"wrong batch": int(states != expected or not is_told)}


def audit(service, http, tasks):
    def events():
        by_job = defaultdict(list)
        for request in service.receiver.requests:
            if request.path == "/hook":
                by_job[request.json["data"]["id"]].append(request)
        return by_job

    with suppress(AssertionError):
        eventually(lambda: time.sleep(1) or len(events()) > len(tasks), SETTLE_SECONDS + len(tasks))
    seen, called = Counter(), events()
    jobs, batch_faults = audit_batch(http, batch_size(len(tasks)), called["batch"])
    faults = Counter(batch_faults)
    for number, task in enumerate(tasks):
        job, calls = http.job(task["id"]), called[task["id"]]
        expected = "failed" if number % 12 == 11 else "succeeded"
        faults["lost"] += "state" not in job
        faults["stuck"] += job.get("state") in ("pending", "running")
        faults["wrong outcome"] += job.get("state") != expected
        faults["not called back"] += not calls
        faults["differing callbacks"] += len({(c.headers["webhook-id"], c.body) for c in calls}) > 1
        seen["called back more than once"] += len(calls) > 1
        faults["half result"] += any(c.json["data"]["outputs"] != job.get("outputs") for c in calls)
        jobs += [job] if "state" in job else []
    faults.update(audit_destinations(service, jobs))
    return faults, seen


def batch_size(jobs):
    return max(jobs // 10, 1)


def run(service, jobs, seconds, seed, spare_broker=False):
    """Returns what went wrong, by kind."""
    rng = random.Random(seed)
    harms = {"receiver": partial(drop_receiver, service.receiver)}
    if service.rabbitmq:
        apis = [service.serve("--no-sweep") for _ in range(2)]
        workers = [service.worker() for _ in range(2)]
        sweeper = service.sweeper(claim_url=service.receiver.claim_url)
        victims = {"sweeper": sweeper, "store": service.s3, "broker": service.rabbitmq}
        victims |= {f"api {n}": api for n, api in enumerate(apis)}
        victims |= {f"worker {n}": worker for n, worker in enumerate(workers)}
        if spare_broker:
            del victims["broker"]
        else:
            harms["frozen-broker"] = partial(freeze, service.rabbitmq)
            harms["frozen-store"] = partial(freeze, service.s3)
        harms["freeze"] = partial(freeze, workers[0])
    else:
        apis = [service.serve()]
        victims = dict.fromkeys(["service", "service again", "service once more"], apis[0])
    harms |= {name: partial(restart, victim) for name, victim in victims.items()}
    tasks = [
        {
            "id": f"job-{number}",
            "source": service.put(f"in/{number}", make_file(number, service.folder)),
            "destination": f"shared/{number // 12}/" if number % 12 in SHARING else None,
            "callback_url": service.receiver.url,
        }
        for number in range(jobs)
    ]
    for number in range(batch_size(jobs)):
        service.put(f"batch/{number}", make_file(12 * jobs + number, service.folder))
    batch = {"id": "batch", "prefix": "batch/", "callback_url": service.receiver.url}
    apis[0].http.post("/v1/batches", json=batch).raise_for_status()
    business = BusinessApi(service, apis, random.Random(seed + 1))
    submitting = threading.Thread(target=business.submit, args=(tasks, seconds), daemon=True)
    submitting.start()
    done, until = Counter(), time.monotonic() + 3 * seconds
    while not done or (submitting.is_alive() and time.monotonic() < until):
        for name in rng.sample(sorted(harms), len(harms)):  # each comes once in every round
            time.sleep(rng.uniform(0.5, 2.5))
            harms[name]()
            done[name.split()[0]] += 1
    submitting.join()
    faults, seen = audit(service, apis[0].http, tasks)
    print(f"{jobs} jobs; harm done: {dict(done)}; {dict(seen)}; faults: {dict(faults)}")
    return +faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cluster", action="store_true")
    parser.add_argument("--jobs", type=int, default=500)
    parser.add_argument("--seconds", type=float, default=180, help="over which they are submitted")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with rig(s3=arguments.cluster, rabbitmq=arguments.cluster, **SETTINGS) as service:
        raise SystemExit(bool(run(service, arguments.jobs, arguments.seconds, arguments.seed)))


if __name__ == "__main__":
    main()
