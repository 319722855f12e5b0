"""The example with real PostgreSQL and Doclane, and a relay between them that can lose messages."""

import json
from contextlib import contextmanager

import httpx
import psycopg

from doclane.callback.signing import signed_headers
from examples.knowledge_base import local
from tests.support.loopback import QuietHandler, serving
from tests.support.model_servers import model_server
from tests.support.processes import eventually, free_port


@contextmanager
def relay_to(doclane_url):
    """Passes the example's requests on to Doclane, unless `blocks(method, path)`."""
    client = httpx.Client(base_url=doclane_url, timeout=120)

    class Handler(QuietHandler):
        def forward(self):
            body = self.read_body()
            if relay.blocks(self.command, self.path):
                return
            reply = client.request(
                self.command, self.path, content=body, headers=self.headers.items()
            )
            self.reply(reply.status_code, reply.content)

        do_GET = do_POST = do_DELETE = forward

    with serving(Handler) as relay:
        relay.blocks = lambda method, path: False
        yield relay


class Stack:
    def __init__(self, folder, database, exits, **settings):
        self._exits = exits
        self.port, doclane_port = free_port(), free_port()
        self.database = database
        self.relay = exits.enter_context(relay_to(f"http://127.0.0.1:{doclane_port}"))
        self.model = None  # answers for the chat and rerank endpoints
        model_url, _ = exits.enter_context(model_server(lambda body: self.model(body)))
        self.store = folder / "store"
        self.settings = local.environment(folder, self.database, self.port, doclane_port) | {
            "KB_API_KEYS": '{"north": "north-key", "south": "south-key"}',
            "KB_DOCLANE_URL": self.relay.url,
            "KB_OFFER_AGAIN_SECONDS": "1",
            "KB_MAX_UPLOAD_MB": "1",
            "KB_RERANK_URL": f"{model_url}/rerank",
            "DOCLANE_LLM_URL": model_url,
            "DOCLANE_SWEEP_SECONDS": "0.5",
            "DOCLANE_CLAIM_AFTER_SECONDS": "1",
            "DOCLANE_CONCURRENCY": "1",
            "DOCLANE_SYNC_CONCURRENCY": "1",
            **settings,
        }
        self.north, self.south = (self._client(self.port, f"{t}-key") for t in ("north", "south"))
        self.doclane = self._client(doclane_port, self.settings["DOCLANE_API_KEY"])
        exits.enter_context(local.doclane(doclane_port, self.settings))
        self.start_api()

    def start_api(self):
        self.api = self._exits.enter_context(local.api(self.port, self.settings))

    def restart_api(self, **settings):
        self.api.kill()
        self.api.wait()
        self.settings |= settings
        self.start_api()

    def upload(self, name, content, client=None, **fields):
        files = {"file": (name, content)}
        response = (client or self.north).post("/documents", files=files, data=fields)
        return response.raise_for_status().json()["id"]

    def settled(self, id, client=None):
        def document():
            found = (client or self.north).get(f"/documents/{id}").json()
            return found["state"] != "indexing" and found

        return eventually(document, 120)

    def add(self, name, content, client=None, **fields):
        id = self.upload(name, content, client, **fields)
        document = self.settled(id, client)
        assert document["state"] == "indexed", document
        return id

    def search(self, query, client=None, **fields):
        response = (client or self.north).post("/search", json={"query": query, **fields})
        return response.raise_for_status().json()["results"]

    def signed(self, path, message, secret=None):
        body = json.dumps(message)
        headers = signed_headers("msg_1", body, secret or self.settings["DOCLANE_WEBHOOK_SECRET"])
        return self.north.post(path, content=body, headers=headers)

    def sql(self, query, *values):
        with psycopg.connect(self.database) as db:
            cursor = db.execute(query, values)
            return cursor.fetchall() if cursor.description else None

    def _client(self, port, key):
        headers = {"Authorization": f"Bearer {key}"}
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=120)
        return self._exits.enter_context(client)
