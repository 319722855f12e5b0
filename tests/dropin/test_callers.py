"""Other programs' own clients, each run by a script in an environment apart from Doclane's."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.dropin.files import manual, pdf, report
from tests.support.needs import missing

CALLERS = Path(os.environ.get("DOCLANE_TEST_CALLERS", "/var/tmp/doclane-test-callers"))


@pytest.fixture
def run(keyed, tmp_path):
    if not (CALLERS / "requirements.txt").exists():
        missing("Run scripts/install-test-callers.")
    (tmp_path / "fruit.pdf").write_bytes(pdf("Apples grow.", "Pears fall.", None, "Plums dry."))
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    (tmp_path / "report.pdf").write_bytes(report())
    (tmp_path / "manual.docx").write_bytes(manual())

    def run(name):
        script = Path(__file__).parent / "callers" / f"{name}.py"
        command = [CALLERS / "bin/python", "-I", script, keyed.api.url, "acme-key", tmp_path]
        env = {"HOME": tmp_path, "TMPDIR": tmp_path}
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=env)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def test_open_webui_gets_the_text_and_pages_through_each_of_its_engines(run):
    loaded = run("open_webui_loaders")

    pages = [[0, "Apples grow."], [1, "Pears fall."], [3, "Plums dry."]]
    assert loaded["docling"] == loaded["docling, no JSON"] == loaded["external"] == pages
    assert loaded["docling, a range"] == pages[1:]
    whole = [[None, "Apples grow.\n\nPears fall.\n\nPlums dry."]]
    assert loaded["mineru"] == loaded["tika 3"] == loaded["tika 4"] == whole
    assert "broken.pdf" in loaded["docling, broken"] and "broken.pdf" in loaded["mineru, broken"]


def test_doclings_client_gets_a_valid_document_with_its_boxes(run):
    seen = run("docling_client")

    assert seen["health"] == "healthy" and seen["trees"] == [True, True]
    title, *rest = seen["places"]
    assert title[1:] == pytest.approx([1, 78, 80, 215, 105], abs=8)
    assert [place[:2] for place in rest] == [["text", 1], ["text", 2], ["table", 2], ["table", 3]]
    assert seen["last row"] == ["Valve 50", "150"]
    for text in ("# Pump manual\n\n## Setup", "### Wiring 接线", "1. Connect the red", "| 蓝色"):
        assert text in seen["markdown"]
    assert seen["picture"] == [120, 80]
    assert seen["several"] == [["success", []], ["failure", ["corrupt_file"]]]


def test_minerus_client_gets_its_zip(run):
    endings = (".md", "_content_list.json", "_middle.json", "_model.json")

    assert run("mineru_client") == [f"fruit/auto/fruit{ending}" for ending in endings]
