"""A loopback proxy before an S3 server, which counts, delays and can hold requests."""

import re
import socket
import socketserver
import threading
import time
from contextlib import suppress
from urllib.parse import unquote


class StoreProxy(socketserver.ThreadingTCPServer):
    """`before(request)` is called with each "METHOD /path", before that is passed on.

    A request takes `delay` seconds more, and twice that if it waits for `100 Continue`.
    """

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, s3, delay=0):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.upstream = ("127.0.0.1", s3.port)
        self.delay = delay
        self.before = lambda request: None
        self.requests, self.answers = [], []  # the latter as sizes in bytes
        self.continues = 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def reset(self):
        self.requests, self.answers = [], []

    def wait_until_quiet(self, seconds=0.5):
        while True:
            count = len(self.requests)
            time.sleep(seconds)
            if len(self.requests) == count:
                return


class _Connection(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError), socket.create_connection(self.server.upstream) as upstream:
            upstream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._pass_answers, args=(upstream,), daemon=True).start()
            while request := self._read_request():
                upstream.sendall(request)
            upstream.shutdown(socket.SHUT_RDWR)

    def _read_request(self):
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            if not (line := self.rfile.readline()):
                return None
            head += line
        head, expects = re.subn(rb"(?im)^expect:.*\n", b"", head)
        if expects:
            self.server.continues += 1
            time.sleep(self.server.delay)
            self.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        length = re.search(rb"(?im)^content-length: *(\d+)", head)
        body = self.rfile.read(int(length[1])) if length else b""
        name = unquote(head.partition(b" HTTP/")[0].decode())
        self.server.requests.append(name)
        self.server.before(name)
        time.sleep(self.server.delay)
        return head + body

    def _pass_answers(self, upstream):
        with suppress(OSError):
            while data := upstream.recv(65536):
                self.server.answers.append(len(data))
                self.connection.sendall(data)
            self.connection.shutdown(socket.SHUT_RDWR)
