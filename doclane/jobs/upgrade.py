"""Read a job record of schema 1. It is stored as schema 2 by its next write."""

from typing import Any

from doclane.jobs.markers import Marker
from doclane.operations.manifest import MANIFEST

REJECTION_PREFIX = "!"  # of the id of a record that only carried a `task.rejected`


def from_schema_1(old: dict[str, Any]) -> dict[str, Any]:
    fields = {k: v for k, v in old.items() if k not in ("pointed", "woken_at", "wakes")}
    try:
        milliseconds = int(old["created_at"] * 1000)
        marker = Marker(old["tenant"], "open", milliseconds, old["id"], old["marker"])
        result = old["outputs"].get(MANIFEST)
        if old["state"] == "succeeded" and not old["pointed"]:
            fields |= {"state": "publishing", "lease_until": 0}
    except (LookupError, TypeError, AttributeError):
        raise ValueError("not a whole record") from None
    digests = [result.split("/")[-2]] if result else []
    return fields | {"schema": 2, "marker": marker.key, "digests": digests, "digests_unknown": True}
