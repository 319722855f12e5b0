"""Serve an app until a signal, and start the drain the moment that it comes."""

import logging
import socket
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

from doclane.errors import DoclaneError
from doclane.platform.connections import (
    FewRepeats,
    WatchedConnection,
    allow_many_connections,
    drop_stalled,
)
from doclane.workers.node import Node

log = logging.getLogger(__name__)

KEEP_ALIVE_SECONDS = 75  # longer than the usual load balancer's, so that it closes first
TICKS_A_SECOND = 10  # of uvicorn's main loop


def listen(host: str, port: int) -> socket.socket:
    """Bind the socket before anything else starts, so that a busy port fails at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # Without the protocol named, asyncio would leave Nagle's algorithm on: 40 ms an answer.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except (OSError, OverflowError) as error:
        detail = f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port."
        raise DoclaneError("invalid_settings", detail) from None
    return listener


def serve(app: ASGIApp, listener: socket.socket, node: Node) -> None:
    class Server(uvicorn.Server):
        """Starts draining the process when it is told to exit."""

        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            node.drain()
            self.should_exit = True

        async def on_tick(self, counter: int) -> bool:
            if counter % TICKS_A_SECOND == 0:
                drop_stalled(self.server_state.connections)
            return await super().on_tick(counter)

    allow_many_connections()
    logging.getLogger("asyncio").addFilter(FewRepeats())
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="warning",
        access_log=False,
        lifespan="off",
        http=WatchedConnection,
        ws="none",
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=int(node.settings.sync_seconds) + 2,
    )
    listener.listen(config.backlog)
    host, port = listener.getsockname()[:2]
    log.info("Listening on http://%s:%s", f"[{host}]" if ":" in host else host, port)
    Server(config).run([listener])
