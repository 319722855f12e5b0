"""Real Doclane processes that share one store, as a test's users would run them."""

import hashlib
import json
import os
import secrets
import subprocess
import sys
from pathlib import Path

import httpx

from tests.support.processes import Process, eventually, free_port, is_listening

ROOT = Path(__file__).parents[2]
SECRET = "whsec_" + "c2VjcmV0" * 4
FINAL = ("succeeded", "failed", "canceled")


class Deployment:
    """On a folder and embedded, or on the given servers. Settings are named without DOCLANE_."""

    def __init__(self, folder, s3=None, rabbitmq=None, module="tests.support.faulty", **settings):
        self.folder = folder
        self.s3 = s3
        self.bucket = s3.new_bucket() if s3 else None
        self.store = folder / "store"
        self.prefix = f"test{secrets.token_hex(4)}"
        self.command = [sys.executable, "-m", module]
        self.settings = {
            "store": f"s3://{self.bucket}/docs" if s3 else self.store,
            "webhook_secret": SECRET,
            "sweep_seconds": 0.5,
            "concurrency": 2,
            "sync_concurrency": 2,
            **({"broker_url": rabbitmq.url, "queue_prefix": self.prefix} if rabbitmq else {}),
            **settings,
        }
        self.processes = []
        (folder / "tmp").mkdir(exist_ok=True)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self.processes:
            process.kill()

    def env(self, **settings):
        chosen = (self.settings | settings).items()
        env = {
            name if name.isupper() else f"DOCLANE_{name.upper()}": str(value)
            for name, value in chosen
        }
        return {"TMPDIR": str(self.folder / "tmp"), **(self.s3.aws if self.s3 else {}), **env}

    def serve(self, *arguments, **settings):
        port = free_port()
        api = Api(
            self._command("serve", "--port", port, *arguments),
            self.env(**settings),
            self._log(),
            port,
        )
        self.processes.append(api)
        return api.start()

    def worker(self, *arguments, **settings):
        worker = self._process("worker", *arguments, **settings)
        worker.is_ready = lambda: "Working on" in worker.output()
        return worker.start()

    def sweeper(self, *arguments, **settings):
        return self.start("sweep", *arguments, **settings)

    def start(self, *arguments, **settings):
        return self._process(*arguments, **settings).start()

    def run(self, *arguments, **settings):
        """A command that ends by itself."""
        process = Process(self._command(*arguments), self.env(**settings), None)
        return subprocess.run(
            process.command, env=process.env, cwd=ROOT, capture_output=True, text=True, timeout=120
        )

    def put(self, key, data):
        data = data.encode() if isinstance(data, str) else data
        if self.s3:
            self.s3.client.put_object(Bucket=self.bucket, Key=f"docs/{key}", Body=data)
        else:
            (self.store / key).parent.mkdir(parents=True, exist_ok=True)
            (self.store / key).write_bytes(data)
        return key

    def get(self, key):
        if self.s3:
            return self.s3.client.get_object(Bucket=self.bucket, Key=f"docs/{key}")["Body"].read()
        return (self.store / key).read_bytes()

    def keys(self, folder):
        if self.s3:
            pages = self.s3.client.get_paginator("list_objects_v2")
            listed = pages.paginate(Bucket=self.bucket, Prefix=f"docs/{folder}")
            return [item["Key"].removeprefix("docs/") for item in listed.search("Contents") if item]
        walk = os.walk(self.store / folder)  # which, unlike rglob, lets folders vanish meanwhile
        found = (Path(parent, name) for parent, _, names in walk for name in names)
        return sorted(str(path.relative_to(self.store)) for path in found)

    def markers(self):
        return [
            key for name in ("unfinished", "due", "open") for key in self.keys(f".doclane/{name}/")
        ]

    def check_result(self, job, prefix=""):
        """The destination's manifest names exactly the job's outputs, and its hashes are true."""
        assert job["state"] == "succeeded", job
        files = json.loads(self.get(prefix + job["destination"] + "manifest.json"))["files"]
        assert {file["name"] for file in files} == job["outputs"].keys() - {"manifest.json"}
        for file in files:
            assert job["outputs"][file["name"]] == job["destination"] + file["path"]
            data = self.get(prefix + job["outputs"][file["name"]])
            assert (len(data), hashlib.sha256(data).hexdigest()) == (file["size"], file["sha256"])

    def _command(self, *arguments):
        return [*self.command, *arguments]

    def _process(self, *arguments, **settings):
        process = Process(self._command(*arguments), self.env(**settings), self._log(), cwd=ROOT)
        self.processes.append(process)
        return process

    def _log(self):
        return self.folder / f"process-{len(self.processes)}.log"


class Api(Process):
    def __init__(self, command, env, log, port):
        super().__init__(command, env, log, lambda: is_listening(port), cwd=ROOT)
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.http = Client(self.url, env.get("DOCLANE_API_KEY"))

    def client(self, key):
        return Client(self.url, key)


class Client(httpx.Client):
    def __init__(self, url, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        super().__init__(base_url=url, headers=headers, timeout=90, verify=False)

    def convert(self, source, **task):
        return self.post("/v1/convert", json={"source": source, **task})

    def submit(self, source, **task):
        reply = self.post("/v1/jobs", json={"source": source, **task})
        assert reply.status_code == 202, reply.text
        return reply.json()["id"]

    def job(self, id):
        return self.get(f"/v1/jobs/{id}").json()

    def finished(self, id):
        job = self.get(f"/v1/jobs/{id}", params={"wait": 80}).json()
        assert job.get("state") in FINAL, job
        return job

    def wait_until(self, id, condition):
        return eventually(lambda: (job := self.job(id)) and condition(job) and job)
