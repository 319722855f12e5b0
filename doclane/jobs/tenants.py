"""Who uses the service. Without a tenants file there is one tenant, called `default`."""

import hashlib
import json
import logging
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveInt, SecretStr, StringConstraints

from doclane.errors import DoclaneError
from doclane.settings import ServiceSettings
from doclane.validation import Input

log = logging.getLogger(__name__)

DEFAULT = "default"

_Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,62}$")]


class Tenant(Input):
    """One caller's keys, part of the store and quotas."""

    name: str = DEFAULT
    keys: list[SecretStr] = Field(default_factory=list)
    prefix: str | None = None  # its keys are relative to this; by default `tenants/NAME/`
    buckets: list[str] = Field(default_factory=list)  # each a bucket, or `bucket/prefix`
    callback_allow: list[str] = Field(default_factory=list)
    source_allow: list[str] = Field(default_factory=list)
    webhook_secret: SecretStr | None = None
    claim_url: str | None = None
    max_running: PositiveInt | None = 4
    max_queued: PositiveInt = 10_000


class _TenantsFile(Input):
    """The contents of DOCLANE_TENANTS_FILE."""

    tenants: dict[_Name, Tenant] = Field(min_length=1)


class Tenants:
    """All tenants, by name and by key."""

    def __init__(self, settings: ServiceSettings) -> None:
        self._by_name = _read_file(settings) if settings.tenants_file else {}
        if settings.api_key and DEFAULT in self._by_name:
            detail = "DOCLANE_API_KEY is the key of the tenant 'default'. Unset it, or rename that."
            raise DoclaneError("invalid_settings", detail)
        if settings.api_key or not settings.tenants_file:
            self._by_name[DEFAULT] = _default_tenant(settings)
        else:
            for name in sorted(
                settings.model_fields_set & {"buckets", "claim_url", "webhook_secret"}
            ):
                log.warning("DOCLANE_%s is ignored: set %s in the tenants file", name.upper(), name)
        self.need_keys = bool(settings.api_key or settings.tenants_file)
        keys = [(_digest(key.get_secret_value()), tenant) for tenant in self for key in tenant.keys]
        self._by_key = dict(keys)
        if len(self._by_key) < len(keys) or _digest("") in self._by_key:
            raise DoclaneError("invalid_settings", "Give every tenant keys of its own, none empty.")

    def __iter__(self) -> Iterator[Tenant]:
        return iter(self._by_name.values())

    def __len__(self) -> int:
        return len(self._by_name)

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Tenant:
        return self._by_name[name]

    def with_key(self, key: str) -> Tenant | None:
        """Looks up a digest, so the time taken says nothing of the key."""
        return self._by_key.get(_digest(key))


def words(setting: str) -> list[str]:
    return re.findall(r"[^\s,]+", setting)


def _default_tenant(settings: ServiceSettings) -> Tenant:
    return Tenant(
        keys=[settings.api_key] if settings.api_key else [],
        prefix="",
        buckets=words(settings.buckets),
        callback_allow=words(settings.callback_allow),
        source_allow=words(settings.source_allow),
        webhook_secret=settings.webhook_secret,
        claim_url=settings.claim_url,
        max_running=None,
        max_queued=settings.max_queued_jobs,
    )


def _read_file(settings: ServiceSettings) -> dict[str, Tenant]:
    try:
        text = Path(str(settings.tenants_file)).read_text("utf-8-sig")
        values = json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
        listed = _TenantsFile.parse(values).tenants
    except (OSError, ValueError, DoclaneError) as error:
        cause = error.detail if isinstance(error, DoclaneError) else error
        detail = f"DOCLANE_TENANTS_FILE must be TOML or JSON with a 'tenants' table: {cause}"
        raise DoclaneError("invalid_settings", detail) from None
    tenants = {}
    for name, tenant in listed.items():
        prefix = f"tenants/{name}" if tenant.prefix is None else tenant.prefix.strip("/")
        inherited = {
            "callback_allow": words(settings.callback_allow),
            "source_allow": words(settings.source_allow),
            "max_queued": settings.max_queued_jobs,
        }
        unset = {
            key: value for key, value in inherited.items() if key not in tenant.model_fields_set
        }
        own = {"name": name, "prefix": prefix and prefix + "/"}
        tenants[name] = tenant.model_copy(update=unset | own)
    return tenants


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.strip().encode(errors="replace")).digest()
