"""Run the manual's examples as written, with its addresses swapped for this test's own servers."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import xlsxwriter

import doclane
from benchmarks.translation_stand_in import stand_in
from doclane.engines.libreoffice import find_libreoffice
from doclane.settings import EngineSettings
from tests.manual.pages import PAGES, blocks
from tests.ofd import test_ofd as ofd
from tests.support import samples
from tests.support.deployment import ROOT, SECRET, Deployment
from tests.support.files import zipped
from tests.support.model_servers import chat_reply, model_server
from tests.support.needs import missing
from tests.support.receiver import Receiver

pytestmark = pytest.mark.xdist_group("manual")

# Blocks that install, measure or start something, or that need a program or model of the reader's.
# The one with npx runs in tests/client/test_typescript.py.
SET_UP = re.compile(
    r"pip install|scripts/|benchmarks|CORPUS|pytest|models pull|ogr2ogr|npx |doclane (serve|mcp)"
)


def runnable(page):
    if page == "CONTRIBUTING.md":  # test_contributing.py runs its examples
        return []
    return [block for block in blocks(page, "sh", "python") if not SET_UP.search(block[1])]


def any_model(request):
    """Stands in for the chat and embedding endpoints that the reader would have."""
    if "input" in request:
        vectors = [{"index": n, "embedding": [1.0, 0.0]} for n in range(len(request["input"]))]
        return {"data": vectors}
    instructions, text = request["messages"][0]["content"], request["messages"][-1]["content"]
    if "translator" in instructions and text.startswith("{"):
        return chat_reply({key: stand_in(one, "zh") for key, one in json.loads(text).items()})
    if "translator" in instructions:
        return chat_reply(stand_in(text, "zh"))
    if "two fence lines" in instructions:
        return chat_reply({"seller": {"quote": "short report", "value": "short report"}})
    if "entities" in json.dumps(request):
        return chat_reply({"entities": [{"name": "revenue", "type": "Topic"}], "relations": []})
    return chat_reply("A report about revenue.")


def write_files(folder):
    pdf, fax = samples.small_pdf(), samples.small_picture("tiff")
    files = dict.fromkeys(["report.pdf", "manual.pdf", "invoice.pdf"], pdf)
    files |= dict.fromkeys(["fax.tif", "archive/fax.tif"], fax)
    word = samples.small_docx()
    files |= dict.fromkeys(["report.docx", "inbox/report.docx", "contract.docx"], word)
    files["scan.pdf"] = samples.small_picture("pdf")
    files["tender.zip"] = zipped({"terms.pdf": pdf, "bid.docx": word})
    files["offer.eml"] = samples.small_mail()
    files["invoice.ofd"] = ofd.ofd(ofd.parts([ofd.page(ofd.text(20, 60, "甲方已经付款。"))]))
    files["schema.json"] = blocks("docs/operations/extract.md", "json")[0][1].encode()
    files["plan.dwg"] = samples.small_dxf()  # the bytes decide the format
    for name, data in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)
    with xlsxwriter.Workbook(folder / "terms.xlsx") as book:
        book.add_worksheet().write_row(0, 0, ["revenue", "收入"])
    (folder / "out/report.pdf").mkdir(parents=True)
    document = doclane.convert(folder / "report.pdf")
    (folder / "out/report.pdf/document.json").write_bytes(document.to_json())


class Reader:
    """Someone who follows the manual, in a folder with the files that it names."""

    def __init__(self, service, receiver, model_url):
        self.service, self.receiver, self.api = service, receiver, service.serve()
        self.addresses = {
            "http://127.0.0.1:8000": self.api.url,
            "http://127.0.0.1:8080/v1": model_url,
            "http://127.0.0.1:9000": f"http://127.0.0.1:{receiver.port}",
        }
        write_files(service.folder)
        command = service.folder / ".venv/bin/doclane"
        command.parent.mkdir(parents=True)
        command.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m doclane "$@"\n')
        command.chmod(0o755)
        path = os.pathsep.join([str(command.parent), str(Path(sys.executable).parent), os.defpath])
        self.env = os.environ | service.env(url=self.api.url, PATH=path, PYTHONPATH=ROOT)

    def run(self, language, code):
        for address in re.findall(r"https?://[\w.:-]+", code):
            assert any(known.startswith(address) for known in self.addresses), address
        for address, own in self.addresses.items():
            code = code.replace(address, own)
        program = ["sh", "-ec"] if language == "sh" else [sys.executable, "-c"]
        code = code.replace("curl ", "curl --silent --fail ")
        done = subprocess.run(
            [*program, code], cwd=self.service.folder, env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{code}\n{done.stderr}"
        return done.stdout


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    folder, receiver = tmp_path_factory.mktemp("manual"), Receiver().start()
    with (
        Deployment(folder, module="doclane", store=folder / "data", sync_seconds=60) as service,
        model_server(any_model) as (model_url, _),
    ):
        yield Reader(service, receiver, model_url)
    receiver.stop()


def test_the_readme_does_what_it_says(reader):
    sync, job, receiver, command, library = runnable("README.md")

    assert "# Quarterly report" in reader.run(*sync)
    assert '"state":"succeeded"' in reader.run(*job)
    exec(receiver[1], names := {})
    callback = reader.receiver.wait_for("report-v1")
    key = names["on_callback"](callback.body, callback.headers, SECRET)
    assert "Line 19 of a short report" in (reader.service.folder / "data" / key).read_text()
    assert "Line 19 of a short report" in reader.run(*command)
    assert (reader.service.folder / "out/report.docx/document.md").exists()
    assert reader.run(*library).startswith("paragraph 1 Box(left=72.0")


def test_the_readmes_cron_line_claims_a_lost_task(reader):
    ((_, line),) = blocks("README.md", "cron")
    (reader.service.folder / "data/lost.txt").write_text("Never submitted")
    task = {"id": "lost", "source": "lost.txt", "callback_url": reader.receiver.url}
    reader.receiver.answer = lambda request: (200, {"tasks": [task]}, {})

    claim_url = reader.receiver.claim_url
    (reader.service.folder / "doclane.env").write_text(f"export DOCLANE_CLAIM_URL={claim_url}")
    reader.run("sh", line.split(maxsplit=5)[5].replace("/srv/doclane", "."))

    assert reader.receiver.wait_for("lost").json["type"] == "job.succeeded"


@pytest.mark.parametrize("page", [p for p in PAGES if p.startswith("docs/") and runnable(p)])
def test_a_pages_examples_run(reader, page):
    if page == "docs/libreoffice.md" and not find_libreoffice(EngineSettings.read()):
        missing("LibreOffice is not installed")
    for block in runnable(page):
        reader.run(*block)
