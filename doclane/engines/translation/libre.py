"""Translation by a LibreTranslate-compatible server."""

from typing import Any

from doclane.engines.chat import Reply
from doclane.engines.endpoint import Endpoint
from doclane.engines.translation.base import Request

# Newer servers list "zh-Hant" and still take this code; older ones take no other.
_CODES = {"zh-Hant": "zt"}


class LibreTranslator:
    """Translates through a LibreTranslate-compatible server."""

    name = "libretranslate"
    takes_terms = False
    concurrent = True
    batch_texts = 25
    batch_width = 2000

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    def translate(self, request: Request) -> list[Reply]:
        texts = list(request.texts)
        body: dict[str, Any] = {
            "q": texts if len(texts) > 1 else texts[0],
            "source": _CODES.get(request.source, request.source),
            "target": _CODES.get(request.target, request.target),
            "format": "text",
        }
        if self._endpoint.key:
            body["api_key"] = self._endpoint.key.get_secret_value()
        answer = self._endpoint.post("/translate", body)
        found = answer.get("translatedText") if isinstance(answer, dict) else None
        found = found if isinstance(found, list) else [found]
        if len(found) != len(texts):  # there is no telling which is which
            found = [""] * len(texts)
        return [Reply(text if isinstance(text, str) else "", False) for text in found]
