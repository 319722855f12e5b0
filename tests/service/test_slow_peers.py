"""Receivers that never finish an answer, and callers that never finish a request."""

import asyncio
import resource
import select
import socket
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from types import SimpleNamespace

import httpx
import psutil
import pytest
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from doclane.callback.claims import request_tasks
from doclane.callback.delivery import THREADS
from doclane.callback.posting import Poster
from doclane.errors import DoclaneError
from doclane.platform import connections, server
from tests.support.deployment import SECRET
from tests.support.loopback import QuietHandler, serving
from tests.support.processes import eventually

HEAD = b"POST /v1/jobs HTTP/1.1\r\nHost: 127.0.0.1\r\n"


@contextmanager
def dripping(start):
    """A receiver that sends `start`, and then a byte at a time for ever."""
    begun, ended = [], []

    class Handler(QuietHandler):
        def do_POST(self):
            begun.append(self.read_body())
            with suppress(OSError):
                self.wfile.write(start)
                while True:
                    self.wfile.write(b"a")
                    time.sleep(0.1)
            ended.append(True)

    with serving(Handler) as slow:
        yield SimpleNamespace(url=slow.url, begun=begun, ended=ended)


def test_a_try_ends_though_its_receiver_keeps_sending():
    poster = Poster(seconds=1)
    with dripping(b"HTTP/1.1 200 OK\r\nX: ") as slow:
        with pytest.raises(httpx.TimeoutException):
            poster.post(slow.url, "{}", {})
        eventually(lambda: len(slow.ended) == len(slow.begun))
    with dripping(b"HTTP/1.1 200 OK\r\n\r\n") as slow:
        assert Poster().post(slow.url, "{}", {}).status_code == 200  # the body is not waited for
        with pytest.raises(DoclaneError, match="TimeoutException"):
            request_tasks(poster, slow.url, SECRET, {})


def test_one_origin_does_not_starve_another(embedded, receiver):
    http, source = embedded.serve().http, embedded.put("a.txt", "a")
    with dripping(b"HTTP/1.1 200 OK\r\nX: ") as slow:
        for _ in range(THREADS + 1):
            http.submit(source, callback_url=slow.url)
        eventually(lambda: len(slow.begun) >= THREADS)

        receiver.wait_for(http.submit(source, callback_url=receiver.url))

        assert not slow.ended
        embedded.processes[0].kill()


def test_a_short_secret_is_refused_but_may_be_rotated_out(embedded):
    refused = embedded.run("secret", webhook_secret="test")

    assert refused.returncode == 1 and "at least 24 random bytes" in refused.stderr
    assert embedded.run("secret", webhook_secret=f"{SECRET} test").returncode == 0


@pytest.fixture
def impatient(monkeypatch):
    """The address of a server that waits a second for a client, and is itself slow on /slow."""

    async def app(scope, receive, send):
        if scope["path"] == "/slow":
            await asyncio.sleep(3)
        with suppress(ClientDisconnect):
            size = 0 if scope["path"] == "/early" else len(await Request(scope, receive).body())
            await Response(str(size))(scope, receive, send)

    started, run = [], server.uvicorn.Server.run
    monkeypatch.setattr(server.uvicorn.Server, "run", lambda s, a: (started.append(s), run(s, a)))
    monkeypatch.setattr(server, "KEEP_ALIVE_SECONDS", 1)
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 1)
    node = SimpleNamespace(settings=SimpleNamespace(sync_seconds=0))
    with server.listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.serve, args=(app, listener, node))
        thread.start()
        eventually(lambda: started)
        yield listener.getsockname()
        started[0].should_exit = True
        thread.join()


def test_half_sent_requests_are_dropped_though_they_drip(impatient):
    drips = {
        b"": b"",
        HEAD + b"X: ": b"a",
        HEAD + b"Content-Length: 9999\r\n\r\n": b"a",
        HEAD + b"Transfer-Encoding: chunked\r\n\r\n": b"1\r\na\r\n",
        b"POST /early HTTP/1.1\r\nContent-Length: 9999\r\n\r\n": b"a",
        HEAD + b"\r\n": b"\r\n",
    }
    clients = {}
    for start, drip in drips.items():
        clients[client := socket.create_connection(impatient)] = drip
        client.sendall(start)

    def is_open(client):
        with suppress(OSError):
            client.sendall(clients[client])
            return not select.select([client], [], [], 0)[0] or client.recv(4096)

    eventually(lambda: not [client for client in clients if is_open(client)], 20)
    for client in clients:
        client.close()


def test_a_slow_upload_and_a_slow_answer_are_not_dropped(impatient):
    def slowly():
        for _ in range(15):
            yield b"a" * 500
            time.sleep(0.2)

    url = f"http://127.0.0.1:{impatient[1]}"
    assert httpx.post(url, content=slowly(), timeout=30).text == "7500"
    assert httpx.post(f"{url}/slow", content=bytes(2**21), timeout=30).text == str(2**21)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_more_half_sent_requests_than_descriptors_neither_stop_the_api_nor_flood_its_log(embedded):
    api = embedded.serve()
    assert api.http.get("/healthz").is_success
    psutil.Process(api.popen.pid).rlimit(resource.RLIMIT_NOFILE, (200, 200))
    with ExitStack() as stack:
        for number in range(300):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", api.port)))
            client.sendall(HEAD + b"Content-Length: 9\r\n\r\n{" * (number % 2))

        assert httpx.get(f"{api.url}/healthz", timeout=connections.REQUEST_SECONDS - 2).is_success

    assert api.output().count("socket.accept()") <= 1 and len(api.output()) < 100_000
