import os
import subprocess
import sys
from argparse import Namespace

import pytest

from doclane.cli import models
from doclane.engines import hub, onnx
from doclane.engines.embedding.files import DEFAULT_MODEL, model_files
from doclane.engines.inventory import Fingerprint
from doclane.engines.ocr.published import FILES, OPTIONAL_MODELS, pulled_models
from doclane.errors import DoclaneError
from doclane.settings import EngineSettings
from tests.scan.pages import NOTICE_TEXT, notice
from tests.support.documents import codes, texts
from tests.support.loopback import QuietHandler, serving


class Hub(QuietHandler):
    """Each file holds its own path."""

    def do_HEAD(self):
        self.send_response(200)
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", '"1"')
        self.send_header("Content-Length", str(len(self.path)))
        self.end_headers()

    def do_GET(self):
        self.server.downloads.append(self.path)
        self.do_HEAD()
        self.wfile.write(self.path.encode())


def test_two_processes_that_pull_at_once_fetch_each_file_once(tmp_path):
    with serving(Hub) as server:
        server.downloads = []
        settings = os.environ | {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path / "hf")}
        settings["DOCLANE_EMBED_URL"] = server.url  # so no embedding model is needed
        command = [sys.executable, "-m", "doclane", "models", "pull"]
        pulls = [subprocess.Popen(command, env=settings, stdout=subprocess.DEVNULL) for _ in "ab"]
        assert [pull.wait() for pull in pulls] == [0, 0]
    paths = [f"/{name}/resolve/main/{file}" for name in OPTIONAL_MODELS for file in FILES]
    assert sorted(path for path in server.downloads if "/resolve/" in path) == sorted(paths)
    folder = hub.model_folder(OPTIONAL_MODELS[0], FILES)
    assert (folder / FILES[0]).read_text() == paths[0]


@pytest.mark.parametrize("fast", [False, True])
def test_a_scan_never_asks_the_hub(convert, monkeypatch, fast):
    asked = []
    monkeypatch.setattr(hub, "_fetch", lambda name, *_: asked.append(name))
    assert texts(convert(notice(), ocr_fast=fast)) == [NOTICE_TEXT]
    assert not asked


def test_models_that_lie_in_the_cache_count_only_once_pulled(convert, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCLANE_EMBED_URL", "http://127.0.0.1")  # so no embedding model is needed
    fingerprint = Fingerprint(EngineSettings.read())
    plain = fingerprint.current()
    for name in OPTIONAL_MODELS:
        (folder := tmp_path / "models" / name).mkdir(parents=True)
        for file in FILES:
            (folder / file).write_text("warned_of_if: loaded")
    assert (codes(convert(notice())), fingerprint.current()) == ([], plain)

    assert models.run(Namespace(paddleocr=False)) == 0
    assert pulled_models(tmp_path / "models") == list(OPTIONAL_MODELS)
    assert codes(convert(notice())) == ["engine_failed"]
    assert fingerprint.current() != plain


def test_a_pull_gets_the_embedding_model_despite_failures_before_it(monkeypatch, tmp_path, capsys):
    with pytest.raises(DoclaneError):
        model_files(DEFAULT_MODEL)

    def embedding_only(name, files, folder):
        if name != DEFAULT_MODEL:
            raise ConnectionError
        for file in files:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text("{}")

    monkeypatch.setattr(hub, "_fetch", embedding_only)
    assert models.run(Namespace(paddleocr=False)) == 1
    printed = capsys.readouterr()
    assert printed.out.strip() == str(tmp_path / "models" / DEFAULT_MODEL)
    assert all(name in printed.err for name in OPTIONAL_MODELS)


def test_a_failed_fetch_names_the_cure_and_is_not_repeated_at_once(monkeypatch, tmp_path):
    tries = []

    def offline(name, *_):
        tries.append(name)
        raise ConnectionError

    monkeypatch.setattr(hub, "_fetch", offline)
    for retry, expected in ((False, 1), (False, 1), (True, 2)):
        with pytest.raises(DoclaneError, match=r"engine_unavailable.*DOCLANE_MODEL_DIR"):
            hub.model_folder("some/model", ["model.onnx"], retry=retry)
        assert len(tries) == expected
    assert not (tmp_path / "models" / "some").exists()


def test_a_local_folder_is_used_as_it_is_and_a_wrong_one_is_not_fetched(tmp_path):
    (tmp_path / "model.onnx").touch()
    assert hub.model_folder(str(tmp_path), ["model.onnx"]) == tmp_path
    with pytest.raises(DoclaneError, match="neither a Hugging Face name nor a folder"):
        hub.model_folder("../elsewhere", ["model.onnx"])


def test_a_gpu_provider_comes_first_and_a_remote_one_is_never_used(monkeypatch):
    present = ["AzureExecutionProvider", "CPUExecutionProvider", "CUDAExecutionProvider"]
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: present)
    assert onnx.providers() == ["CUDAExecutionProvider", "CPUExecutionProvider"]
