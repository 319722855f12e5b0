import json
import signal
import subprocess
import sys

from tests.support.deployment import ROOT
from tests.support.processes import Process, eventually, has_ended, pids_in


def test_one_file_is_printed_and_nothing_else(embedded):
    result = embedded.run("convert", embedded.store / embedded.put("a.txt", "你好"))
    assert (result.returncode, result.stdout, result.stderr) == (0, "你好\n", "")


def test_a_bad_file_fails_the_batch_without_stopping_it(embedded, tmp_path):
    files = {
        "a.txt": "a",
        "sub/a.txt": "b",
        "empty.txt": "",
        "crash.txt": "!segfault",
        "~$a.docx": "x",
    }
    for name, text in files.items():
        embedded.put(name, text)

    result = embedded.run("convert", embedded.store, "-o", tmp_path / "out", "-j", "2")

    assert result.returncode == 1
    assert sorted(line.split(": ")[1] for line in result.stderr.splitlines()) == [
        "corrupt_file",
        "empty_file",
    ]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a.txt", "sub"]
    assert (tmp_path / "out/sub/a.txt/document.md").read_text() == "b\n"


def test_files_of_one_name_do_not_overwrite_each_other(embedded, tmp_path):
    paths = [embedded.store / embedded.put(f"{year}/a.txt", year) for year in ("2024", "2025")]
    embedded.run("convert", *paths, "-o", tmp_path / "out")
    assert sorted(p.read_text() for p in (tmp_path / "out").rglob("document.md")) == [
        "2024\n",
        "2025\n",
    ]


def test_a_second_run_replaces_its_own_files_and_keeps_the_users(embedded, tmp_path):
    result = tmp_path / "out/a.txt"
    embedded.run("convert", embedded.store / embedded.put("a.txt", "!many 1"), "-o", result.parent)
    (result / "notes.md").write_text("mine")

    embedded.run("convert", embedded.store / embedded.put("a.txt", "new"), "-o", result.parent)

    listed = {file["path"] for file in json.loads((result / "manifest.json").read_text())["files"]}
    present = {str(path.relative_to(result)) for path in result.rglob("*") if path.is_file()}
    assert present == listed | {"manifest.json", "notes.md"}


def test_ctrl_c_leaves_no_output_and_no_child(embedded, tmp_path):
    source = embedded.store / embedded.put("a.txt", f"!hang {tmp_path}/pids")
    command = [*embedded.command, "convert", source, "-o", tmp_path / "out"]
    process = Process(command, embedded.env(), tmp_path / "log", cwd=ROOT).start()
    embedded.processes.append(process)
    pids = pids_in(tmp_path / "pids")

    process.signal(signal.SIGINT)

    assert (process.popen.wait(30), process.output()) == (130, "")
    assert list((tmp_path / "out").iterdir()) == []
    eventually(lambda: all(map(has_ended, pids)))


def test_ctrl_c_is_ignored_while_the_fork_server_loads():
    program = (
        "import signal, doclane.converters.registry as registry\n"
        "registry.reader_for = lambda format: signal.raise_signal(signal.SIGINT)\n"
        "import doclane.pool.preload"
    )
    loaded = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True)
    assert (loaded.returncode, loaded.stderr) == (0, b"")


def test_children_share_the_tables_that_tell_encodings_apart():
    program = (
        "import doclane.pool.preload, tracemalloc\n"
        "from doclane.converters.common.encoding import decode\n"
        "tracemalloc.start()\n"
        "decode(b'plain'), decode('地区金额'.encode('gbk'))\n"
        "print(tracemalloc.get_traced_memory()[0])"
    )
    assert int(subprocess.check_output([sys.executable, "-c", program], cwd=ROOT)) < 5 * 2**20


def test_a_bad_setting_is_named_without_a_traceback(embedded):
    for command, setting in [
        ("sweep", "lease_seconds"),
        ("worker", "broker_url"),
        ("sweep", "claim_url"),
    ]:
        result = embedded.run(command, **{setting: "soon"})
        assert result.returncode == 1
        assert f"DOCLANE_{setting.upper()}" in result.stderr
        assert "Traceback" not in result.stderr


def test_a_single_sweep_fails_if_its_claim_does(embedded, receiver):
    receiver.answer = lambda request: (500, {}, {})
    result = embedded.run("sweep", "--once", claim_url=receiver.claim_url, log_level="WARNING")
    assert (result.returncode, "status 500" in result.stderr) == (1, True)


def test_a_sweep_logs_the_claims_that_it_rejects(embedded, receiver):
    task = {"id": "row-7", "source": "a.txt", "callback_url": receiver.url}
    receiver.answer = lambda request: (200, {"tasks": [task]}, {})
    result = embedded.run("sweep", "--once", claim_url=receiver.claim_url, callback_allow=",")
    assert "The task 'row-7' is rejected: forbidden" in result.stderr


def test_pipes_and_a_result_over_its_own_source_are_refused_before_any_work(embedded):
    source = embedded.store / embedded.put("a.txt", "a")
    assert "Choose another -o" in embedded.run("convert", source, "-o", embedded.store).stderr
    assert "pipe" in embedded.run("convert", "-").stderr
