"""`manifest.json`: written last, it names every output and so confirms a whole result."""

import hashlib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from doclane.document import Notice

MANIFEST = "manifest.json"


class OutputFile(BaseModel):
    name: str
    path: str  # relative to the manifest
    size: int
    sha256: str


class Manifest(BaseModel):
    model_config = ConfigDict(serialize_by_alias=True)

    version: Literal[1] = Field(default=1, alias="schema")
    files: list[OutputFile]
    warnings: list[Notice]


def write_manifest(folder: Path, warnings: list[Notice]) -> None:
    files = []
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        name = path.relative_to(folder).as_posix()
        size = path.stat().st_size
        files.append(OutputFile(name=name, path=name, size=size, sha256=file_sha256(path)))
    manifest = Manifest(files=files, warnings=warnings)
    (folder / MANIFEST).write_bytes(manifest.model_dump_json(indent=1).encode())


def read_manifest(folder: Path) -> Manifest:
    return Manifest.model_validate_json((folder / MANIFEST).read_bytes())


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
