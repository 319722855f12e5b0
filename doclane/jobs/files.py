"""Turn the keys that a tenant names into places in a store that it may reach."""

import re
from typing import NamedTuple

from doclane.errors import DoclaneError
from doclane.jobs.tenants import Tenant, Tenants
from doclane.settings import ServiceSettings
from doclane.storage.base import Store
from doclane.storage.folder import FolderStore
from doclane.storage.locked import LockedWrites
from doclane.storage.opening import open_store
from doclane.storage.swap import Swappable

STATE_FOLDER = ".doclane"
UPLOADS = "doclane-uploads/"  # files sent through the API: tasks read there, and never write
UPLOADED_FILES = f"{UPLOADS}files/"

_UNFIT = re.compile(r"[\x00-\x1f\x7f\\]|//|(^|/)\.{1,2}(/|$)")


class Place(NamedTuple):
    """A key, and the store that it is in."""

    store: Store
    key: str


class Files:
    """A place belongs to whoever has the longest claim on it, after symlinks are followed."""

    def __init__(self, data: Store, state: Store, tenants: Tenants) -> None:
        self._data = data
        self._state = state
        claims: list[tuple[str, str | None]] = [
            (state.url(""), None),
            (data.url(STATE_FOLDER), None),
        ]
        for tenant in tenants:
            claims.append((data.url(tenant.prefix or ""), tenant.name))
            buckets = (bucket.removeprefix("s3://").strip("/") for bucket in tenant.buckets)
            claims.extend((f"s3://{bucket}", tenant.name) for bucket in buckets)
        self._uploads = {t.name: data.url((t.prefix or "") + UPLOADS) + "/" for t in tenants}
        self._owners: dict[str, str | None] = {}
        for url, owner in claims:
            if self._owners.setdefault(url, owner) != owner:
                detail = (
                    f"Two tenants, or a tenant and the state store, share {url}. Separate them."
                )
                raise DoclaneError("invalid_settings", detail)

    def readable(self, tenant: Tenant, key: str) -> Place:
        bucket, inner = _split(key)
        place = None if bucket else Place(self._data, (tenant.prefix or "") + inner)
        url = place.store.url(place.key) if place else key.rstrip("/")
        if self._owner(url) != tenant.name or f"/{STATE_FOLDER}" in f"/{inner}":
            raise DoclaneError(
                "forbidden",
                f"'{key}' is not in this caller's part of the store. Use a key of its own,"
                " or a bucket that DOCLANE_BUCKETS or the tenants file grants.",
            )
        return place or Place(open_store(f"s3://{bucket}"), inner)

    def folder(self, tenant: Tenant, prefix: str) -> Place:
        """Like `readable`, but it may be a whole bucket."""
        bucket = prefix.removesuffix("/")
        if re.fullmatch("s3://[^/]+", bucket) and self._owner(bucket) == tenant.name:
            return Place(open_store(bucket), "")
        return self.readable(tenant, prefix)

    def require_readable(self, tenant: Tenant, keys: list[str]) -> None:
        """Quick for many keys, since it follows the symlinks of one key in each folder."""
        for key in keys:
            _split(key)
        for key in {key.rpartition("/")[0]: key for key in keys}.values():
            self.readable(tenant, key)

    def owns(self, tenant: Tenant, place: Place) -> bool:
        """For what a listing has found, of which the tenant must not even learn another's names."""
        try:
            return self._owner(place.store.url(place.key)) == tenant.name
        except DoclaneError:  # a symlink out of the store
            return False

    def writable(self, tenant: Tenant, key: str) -> Place:
        place = self.readable(tenant, key)
        if f"{place.store.url(place.key)}/".startswith(self._uploads[tenant.name]):
            raise DoclaneError("forbidden", f"{UPLOADS} is kept for uploads. Write elsewhere.")
        return place

    def swappable(self, store: Store) -> Swappable:
        """Buckets share one endpoint, so they have conditional writes if the state is in one."""
        is_unproven = isinstance(self._state, FolderStore) and not isinstance(store, FolderStore)
        return LockedWrites(store, self._state) if is_unproven else store

    def _owner(self, url: str) -> str | None:
        while url and url not in self._owners:
            url = url.rpartition("/")[0]
        return self._owners.get(url)


def _split(key: str) -> tuple[str | None, str]:
    """The bucket, if the key names one, and the rest."""
    bucket, inner = None, key
    if key.startswith("s3://"):
        bucket, _, inner = key.removeprefix("s3://").partition("/")
    if not inner or inner.startswith("/") or bucket == "" or _UNFIT.search(inner):
        shown = key.partition("?")[0] if "://" in key else key  # a URL's query is a secret
        raise DoclaneError(
            "invalid_task",
            f"{shown!r} is not a key. Give a path inside the store, such as in/q3.pdf, or"
            " s3://bucket/key: no URL, leading slash, backslash, '.' or '..'.",
        )
    return bucket, inner


def open_state(settings: ServiceSettings) -> Store:
    return open_store(settings.state_store or f"{settings.store.rstrip('/')}/{STATE_FOLDER}")


def default_destination(job_id: str) -> str:
    return f"results/{job_id}/"


def attachment_folder(job_id: str) -> str:
    """Where a file that came in the request itself is kept, until its job is forgotten."""
    return f"{UPLOADS}jobs/{job_id}/"


def answer_folder(job_id: str) -> str:
    """For a result that is only wanted in the reply. It goes when its job is forgotten."""
    return f"doclane-answers/{job_id}/"


def safe_file_name(name: str | None) -> str:
    """The last part of a name that a client sent, fit to end a key."""
    last = re.split(r"[/\\]", name or "")[-1].replace(STATE_FOLDER, "doclane")
    last = re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", "", last).strip()
    return last.encode()[-200:].decode(errors="ignore") if last.strip(".") else "document"
