"""A tenant's signing secret: the configured one, or one made once and kept in the state store."""

import base64
import re
import secrets

from doclane.errors import DoclaneError
from doclane.jobs.tenants import Tenant
from doclane.storage.base import Store
from doclane.storage.swap import ABSENT, swap

_SECRET = re.compile(r"(whsec_)?([A-Za-z0-9+/]{4})+([A-Za-z0-9+/]{2,3}={0,2})?")
LEAST_BYTES = 24  # as Standard Webhooks asks


def signing_secret(state: Store, tenant: Tenant) -> str:
    if tenant.webhook_secret:
        secret = tenant.webhook_secret.get_secret_value()
        parts = secret.split()
        if not (parts and all(map(_SECRET.fullmatch, parts)) and _is_long(parts[0])):
            raise DoclaneError(
                "invalid_settings",
                f"The webhook secret of tenant '{tenant.name}' (DOCLANE_WEBHOOK_SECRET) must be"
                f" whsec_ and at least {LEAST_BYTES} random bytes in base64, such as"
                " whsec_$(openssl rand -base64 32). A shorter one may follow it while you rotate.",
            )
        return secret
    key = f"tenants/{tenant.name}/webhook-secret"
    made = b"whsec_" + base64.b64encode(secrets.token_bytes(32))
    while (kept := state.get(key)) is None:
        swap(state, key, lambda stored, _: None if stored else made, ABSENT)
    return kept.data.decode()


def _is_long(secret: str) -> bool:
    return len(secret.removeprefix("whsec_").rstrip("=")) * 3 // 4 >= LEAST_BYTES
