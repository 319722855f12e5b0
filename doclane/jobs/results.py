"""Write a result where it can never mix with another, then point the destination at it."""

import json
from pathlib import Path

from doclane.errors import DoclaneError
from doclane.jobs.files import Files
from doclane.jobs.record import Record, timestamp
from doclane.jobs.tenants import Tenant
from doclane.operations.manifest import MANIFEST, Manifest, file_sha256
from doclane.parallel import parallel_map

DIGEST_CHARACTERS = 32


def write_result(
    files: Files, tenant: Tenant, destination: str, folder: Path, manifest: Manifest
) -> dict[str, str]:
    """Copy the folder to DESTINATION/DIGEST/, the manifest last. Returns each file's key."""
    digest = file_sha256(folder / MANIFEST)[:DIGEST_CHARACTERS]
    # The main outputs lead, so that a list that has to be cut keeps them.
    names = sorted((file.name for file in manifest.files), key=lambda name: "/" in name)
    outputs = {name: f"{destination}{digest}/{name}" for name in [MANIFEST, *names]}

    def upload(name: str) -> None:
        store, key = files.writable(tenant, outputs[name])
        store.upload(key, folder / name)

    parallel_map(upload, names)
    upload(MANIFEST)
    return outputs


def publish_manifest(files: Files, tenant: Tenant, record: Record) -> None:
    """Make DESTINATION/manifest.json name this job's result, unless it names a later one."""
    store, key = files.writable(tenant, record.outputs[MANIFEST])
    manifest = json.loads(b"".join(store.stream(key)))
    digest = record.outputs[MANIFEST].split("/")[-2]
    for file in manifest["files"]:
        file["path"] = f"{digest}/{file['path']}"
    finished_at = timestamp(record.finished_at or 0)
    manifest |= {"digest": digest, "job": record.id, "finished_at": finished_at}
    store, key = files.writable(tenant, record.destination + MANIFEST)
    current = store.get(key)
    if not current or _finished_at(current.data, key) <= finished_at:
        store.put(key, json.dumps(manifest, ensure_ascii=False, indent=1).encode())


def _finished_at(manifest: bytes, key: str) -> str:
    try:
        fields = json.loads(manifest)
        if fields.keys() >= {"schema", "files", "warnings"}:
            return str(fields.get("finished_at", ""))
    except (ValueError, AttributeError):
        pass
    detail = f"'{key}' is not Doclane's and would be overwritten. Choose another destination."
    raise DoclaneError("conflict", detail)
