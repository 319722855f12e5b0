"""Save what this version leaves in a store: `python -m tests.compatibility.make_sample FILE`.

Run it when a stored format changes, into a new file of `samples/`. Old samples are never edited.
They are made on S3, whose ETags follow the bytes and so still pin the sources once restored.
"""

import hashlib
import json
import sys
from pathlib import Path

from benchmarks.service.rig import rig
from tests.support.processes import eventually
from tests.support.samples import PAGE

RECEIVER = "http://receiver.invalid/hook"  # stands for the address of a test's own receiver
SECRET_KEY = ".doclane/tenants/default/webhook-secret"
SECRET = "whsec_" + "c2FtcGxl" * 4
WHOLE_UPLOAD, OPEN_UPLOAD = b"A finished upload.", b"An upload that was never completed."


def declare(http, data):
    fields = {"name": "note.txt", "size": len(data), "sha256": hashlib.sha256(data).hexdigest()}
    return http.post("/v1/uploads", json=fields).json()


def fill(service):
    service.put(SECRET_KEY, SECRET)
    page, cut = service.put("in/报告.html", PAGE), service.put("in/cut.pdf", "%PDF-1.7\n")
    hook, api = service.receiver.url, service.serve()
    http = api.http
    http.convert(page, id="done", metadata={"row": 42})
    http.convert(cut, id="failed")
    http.convert(service.put("in/older.txt", "Older"), id="again")
    http.convert(page, id="chunks", operation="chunk")
    service.receiver.answer = lambda request: (503, {}, {"Retry-After": 1})
    http.convert(page, id="owed", callback_url=hook)
    http.wait_until("owed", lambda job: job["callback"]["attempts"])
    http.submit(page, id="pending", callback_url=hook)

    whole, opened = declare(http, WHOLE_UPLOAD), declare(http, OPEN_UPLOAD)
    http.put(f"/v1/uploads/{whole['id']}/parts/1", content=WHOLE_UPLOAD)
    http.put(f"/v1/uploads/{opened['id']}/parts/1", content=OPEN_UPLOAD)
    assert http.post(f"/v1/uploads/{whole['id']}/complete").json()["source"]
    eventually(lambda: len(service.markers()) == 2)
    api.stop()


def main():
    # With a broker and no worker, a submitted job stays pending.
    with rig(s3=True, rabbitmq=True, webhook_secret="", sync_seconds=60) as service:
        fill(service)
        # A new version starts with an empty cache, so that is no stored format.
        keys = [key for key in service.keys("") if "/cache/" not in key and "/probes/" not in key]
        sample = {k: service.get(k).decode().replace(service.receiver.url, RECEIVER) for k in keys}
    Path(sys.argv[1]).write_text(json.dumps(sample, ensure_ascii=False, indent=1) + "\n")


if __name__ == "__main__":
    main()
