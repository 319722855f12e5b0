"""Follow CONTRIBUTING.md in a copy of the source."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml

from tests.manual.pages import blocks
from tests.support.deployment import ROOT

CAPABILITIES = """
import json
from unittest.mock import Mock
from doclane.platform.description import _capabilities
from doclane.settings import ServiceSettings
print(json.dumps(_capabilities(ServiceSettings(), Mock(max_queued=1, max_running=1))))
"""
NAMING_READER = """
from doclane.document.elements import Paragraph
def read(file, document):
    document.elements.append(Paragraph(text=file.format))
"""


@pytest.fixture
def copy(tmp_path):
    for folder in ("doclane", "scripts", "docs/operations"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for file in ("pyproject.toml", "openapi.yaml"):
        shutil.copy(ROOT / file, tmp_path)
    return tmp_path


def run(copy, *command, status=0):
    environment = {**os.environ, "PYTHONPATH": str(copy)}
    done = subprocess.run(command, cwd=copy, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def python(copy, *arguments):
    return run(copy, sys.executable, *arguments)


def insert(path, line, before):
    text = path.read_text()
    assert before in text
    path.write_text(text.replace(before, f"\n    {line.strip()}{before}", 1))


def register_format(copy, line):
    insert(copy / "doclane/converters/registry.py", line, before="\n]\n")


def test_the_examples_add_a_format_and_an_operation(copy):
    for _, code in blocks("CONTRIBUTING.md", "python"):
        (copy / code.splitlines()[0].removeprefix("# ")).write_text(code)
    (_, format), (_, operation) = blocks("CONTRIBUTING.md", "text")
    register_format(copy, format)
    insert(copy / "doclane/operations/registry.py", operation, before="\n}\n")
    (copy / "list.todo").write_text("milk\nmore milk\n")

    markdown = python(copy, "-m", "doclane", "convert", "list.todo")
    count = python(copy, "-m", "doclane", "count", "list.todo", "--word", "milk")
    capabilities = json.loads(python(copy, "-c", CAPABILITIES))
    python(copy, "-m", "scripts.generate")

    assert (markdown, count) == ("To do: milk\n\nTo do: more milk\n", "2\n")
    assert "todo" in capabilities["formats"]
    assert capabilities["operations"]["count"]["options"]["required"] == ["word"]
    schemas = yaml.safe_load((copy / "openapi.yaml").read_text())["components"]["schemas"]
    assert "count" in schemas["Task"]["properties"]["operation"]["enum"]
    assert list(schemas["CountOptions"]["properties"]) == ["word"]
    assert "| `word` | required |" in (copy / "docs/operations/README.md").read_text()


def test_binary_and_zip_formats_are_found_in_a_folder_whatever_their_names(copy):
    (copy / "doclane/converters/toy.py").write_text(NAMING_READER)
    register_format(copy, r'Format("signed", "toy", None, "sig", signature=rb"TODO\0"),')
    register_format(copy, 'Format("packed", "toy", None, "pak", zip_member="todo.xml"),')
    (copy / "in").mkdir()
    (copy / "in/a").write_bytes(b"TODO\0\1\2")
    with zipfile.ZipFile(copy / "in/b", "w") as archive:
        archive.writestr("todo.xml", "<todo/>")

    python(copy, "-m", "doclane", "convert", "in", "-o", "out")

    assert (copy / "out/a/document.md").read_text() == "signed\n"
    assert (copy / "out/b/document.md").read_text() == "packed\n"


def test_the_import_contract_keeps_formats_apart_even_a_new_one(copy):
    converters = copy / "doclane/converters"
    (converters / "toy").mkdir()
    (converters / "toy/__init__.py").touch()
    imports = {
        "toy.reader": "csv.reader",
        "txt.stray": "rtf.reader",
        "common.stray": "epub.reader",
        "common.climbing": "convert",
    }
    for importer, imported in imports.items():
        path = converters / f"{importer.replace('.', '/')}.py"
        path.write_text(f"import doclane.converters.{imported}\n")

    report = run(copy, Path(sys.executable).with_name("lint-imports"), "--no-cache", status=1)

    report = " ".join(report.split())
    for importer, imported in imports.items():
        assert f"doclane.converters.{importer} -> doclane.converters.{imported}" in report
