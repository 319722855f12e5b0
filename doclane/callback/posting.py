"""POST to a business API, under one deadline for the whole exchange.

httpx's own limits hold for each read, so a receiver that sends a byte now and then never meets
them. Only an asynchronous request can be stopped at any point.
"""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx

TRY_SECONDS = 15
CONNECT_SECONDS = 5
LOOKUP_THREADS = 256  # so that a name that is slow to resolve delays no other


class Poster:
    """Sends the callbacks and claims of any thread, over shared connections."""

    def __init__(self, seconds: float = TRY_SECONDS) -> None:
        self._seconds = seconds
        self._client = httpx.AsyncClient(
            timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
            limits=httpx.Limits(max_connections=None, keepalive_expiry=2),
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),  # or they cross tenants
        )
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(ThreadPoolExecutor(LOOKUP_THREADS, "lookup"))
        threading.Thread(target=self._loop.run_forever, name="poster", daemon=True).start()

    def post(
        self, url: str, body: str, headers: dict[str, str], read: bool = False
    ) -> httpx.Response:
        """The reply has its body only with `read`. Raises `httpx.HTTPError`."""
        exchange = self._post(url, body, headers, read)
        return asyncio.run_coroutine_threadsafe(exchange, self._loop).result()

    async def _post(
        self, url: str, body: str, headers: dict[str, str], read: bool
    ) -> httpx.Response:
        try:
            async with (
                asyncio.timeout(self._seconds),
                self._client.stream("POST", url, content=body, headers=headers) as reply,
            ):
                if read:
                    await reply.aread()
        except TimeoutError:
            raise httpx.TimeoutException(f"No whole answer in {self._seconds:g} s.") from None
        return reply
