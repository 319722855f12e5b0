"""People copy the example, so it must survive any change to Doclane's insides."""

import ast
import io
from pathlib import Path

from examples.knowledge_base.store import open_store

PUBLIC = {"doclane", "doclane.client", "doclane.callback"}


def test_it_imports_only_doclanes_public_modules():
    imported = set()
    for path in (Path(__file__).parents[2] / "examples").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                imported.add(node.module)

    assert {name for name in imported if name.startswith("doclane")} <= PUBLIC


def test_its_own_store_client_shares_a_bucket_with_doclane(s3, monkeypatch):
    from doclane.storage.opening import open_store as open_doclanes_store

    for name, value in s3.aws.items():
        monkeypatch.setenv(name, value)
    location = f"s3://{s3.new_bucket()}/shared/"
    ours, doclanes = open_store(location), open_doclanes_store(location)
    ours.put("a/in/source.txt", io.BytesIO(b"first"))
    ours.put("ab/in/source.txt", io.BytesIO(b"second"))
    ours.remove("a/")

    assert ours.read("a/in/source.txt") is None and list(ours.read("ab/in/source.txt")) == [
        b"second"
    ]
    assert doclanes.get("a/in/source.txt") is None
    assert doclanes.get("ab/in/source.txt").data == b"second"
