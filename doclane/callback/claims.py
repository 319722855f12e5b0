"""Ask the business API for the tasks that it holds as pending."""

import json
import secrets
from typing import Any

import httpx

from doclane.callback.posting import Poster
from doclane.callback.signing import signed_headers
from doclane.errors import DoclaneError


def request_tasks(poster: Poster, url: str, secret: str, claim: dict[str, Any]) -> list[Any]:
    """The tasks offered, unchecked."""
    body = json.dumps(claim)
    headers = signed_headers(f"claim_{secrets.token_hex(16)}", body, secret)
    try:
        reply = poster.post(url, body, headers, read=True)
        fault = f"status {reply.status_code}"
        if reply.is_success:
            tasks = json.loads(reply.content)["tasks"] if reply.content else []
            if isinstance(tasks, list):
                return tasks
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError) as error:
        fault = type(error).__name__
    detail = f'The claim got no {{"tasks": [...]}} ({fault}). Check the claim URL and its server.'
    raise DoclaneError("service_unavailable", detail, retryable=True)
