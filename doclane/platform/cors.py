"""`CORS_ALLOW`: the origins whose pages may call the API from a browser."""

from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from doclane.callback.allow import LOOPBACK, is_loopback, origin_of
from doclane.errors import DoclaneError
from doclane.jobs.tenants import words


class AllowedPages:
    """Holds an `Origin` header if the setting lists it, however the setting spells it."""

    def __init__(self, setting: str) -> None:
        listed = words(setting)
        if any(one != LOOPBACK and (origin_of(one) is None or "*" in one) for one in listed):
            raise DoclaneError(
                "invalid_settings",
                "DOCLANE_CORS_ALLOW must list whole origins, such as https://app.example, or the"
                f" word {LOOPBACK}.",
            )
        self._loopback = LOOPBACK in listed
        self._origins = set(map(origin_of, listed))

    def __contains__(self, header: str) -> bool:
        if (origin := origin_of(header)) is None:
            return False
        return origin in self._origins or (self._loopback and is_loopback(origin[1]))


class Cors(CORSMiddleware):
    """Answers preflights, which carry no key, and lets the allowed pages read replies."""

    def __init__(self, app: ASGIApp, pages: AllowedPages) -> None:
        super().__init__(
            app,
            allow_methods=("GET", "HEAD", "POST", "PUT", "DELETE"),
            allow_headers=("*",),
            allow_private_network=True,
            expose_headers=("Content-Disposition", "Location", "Retry-After"),
        )
        self._pages = pages

    def is_allowed_origin(self, origin: str) -> bool:
        return origin in self._pages
