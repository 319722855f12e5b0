"""`clients/python`, built as pip builds it, and run where the service's code cannot be imported."""

import json
import re
import subprocess
import sys
import tarfile
import tomllib
import zipfile

import pytest

import doclane.client
from doclane.callback.signing import signed_headers
from tests.client.conftest import KEY
from tests.support.deployment import ROOT, SECRET

PACKAGE = ROOT / "clients/python"
PROGRAM = """
import json, pkgutil, sys
sys.modules["doclane"] = None
folder, url, key, secret, headers = sys.argv[1:]
sys.path.insert(0, folder)
import doclane_client
from doclane_client import Client, ClientError, DoclaneError, verify

for module in pkgutil.walk_packages(doclane_client.__path__, "doclane_client."):
    __import__(module.name)
with Client(url, key) as client:
    job = client.convert(b"# Tides", name="tides.md")
    said = {"names": doclane_client.__all__, "markdown": client.document(job).to_markdown()}
    batch = client.submit_batch(sources=[client.upload(b"Ebb", name="ebb.txt")])
    said["succeeded"] = client.wait_for_batch(batch).counts["succeeded"]
    client.delete(job, erase=True)
    try:
        client.job(job)
    except ClientError as error:
        said["erased"] = error.code
said["claim"] = verify(b'{"limit": 1}', json.loads(headers), secret)
try:
    verify(b'{"limit": 2}', json.loads(headers), secret)
except DoclaneError as error:
    said["forged"] = error.code
print(json.dumps(said))
"""


def build(project, target, folder):
    command = [sys.executable, "-m", "hatchling", "build", "-t", target, "-d", folder]
    subprocess.run(command, cwd=project, check=True)
    [built] = folder.iterdir()
    return built


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist() if "dist-info" not in name}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build(PACKAGE, "wheel", tmp_path_factory.mktemp("wheel"))


def test_it_converts_runs_a_batch_erases_and_verifies(wheel, service):
    headers = json.dumps(signed_headers("msg_1", '{"limit": 1}', SECRET))
    command = [sys.executable, "-c", PROGRAM, wheel, service.api.url, KEY, SECRET, headers]
    said = json.loads(subprocess.check_output(command))

    assert set(doclane.client.__all__) <= set(said.pop("names"))
    assert said == {
        "markdown": "# Tides\n",
        "succeeded": 1,
        "erased": "not_found",
        "claim": {"limit": 1},
        "forged": "unauthorized",
    }


def test_it_imports_only_what_it_depends_on_and_shares_no_file_with_the_service(wheel):
    project = tomllib.loads((PACKAGE / "pyproject.toml").read_text())["project"]
    declared = {line.split(">=")[0].replace("-", "_") for line in project["dependencies"]}
    files = contents(wheel)
    code = b"\n".join(data for name, data in files.items() if name.endswith(".py")).decode()
    imported = set(re.findall(r"^ *(?:from|import) (\w+)[\w.]*(?: import |$)", code, re.MULTILINE))

    assert imported - sys.stdlib_module_names == declared | {"doclane_client"}
    assert {name.split("/")[0] for name in files} == {"doclane_client"}


def test_its_sdist_builds_the_same_wheel_outside_the_repository(wheel, tmp_path):
    with tarfile.open(build(PACKAGE, "sdist", tmp_path / "sdist")) as sdist:
        sdist.extraction_filter = getattr(tarfile, "data_filter", None)
        sdist.extractall(tmp_path / "source")
    [source] = (tmp_path / "source").iterdir()

    assert contents(build(source, "wheel", tmp_path / "wheel")) == contents(wheel)
