import json
import sys

import pytest

from doclane.cli.main import main
from tests.support.processes import eventually, free_port


@pytest.fixture
def jobs(service, monkeypatch, capsys):
    monkeypatch.setenv("DOCLANE_URL", service.api.url)
    monkeypatch.setenv("DOCLANE_API_KEY", service.settings["api_key"])

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["doclane", "jobs", *arguments])
        with pytest.raises(SystemExit) as exit:
            main()
        return exit.value.code, *capsys.readouterr()

    return run


def test_a_job_is_listed_canceled_retried_and_followed(jobs, service, tmp_path):
    id = service.api.http.submit(service.put("in/慢\u009b2J.txt", f"!gate {tmp_path}/log"))

    status, listing, _ = jobs("list", "--limit", "1")
    assert status == 0 and listing.splitlines()[1].startswith(id) and "慢\\x9b2J.txt" in listing

    status, output, errors = jobs("cancel", "missing", id)
    assert status == 1 and "canceled" in output and "not_found" in errors
    assert id in jobs("list", "--state", "canceled")[1]
    assert jobs("show", id)[0] == 0 and jobs("show", id, "--wait")[0] == 1

    (tmp_path / "log.open").touch()
    assert jobs("retry", id)[0] == 0
    status, output, errors = jobs("show", id, "--wait")
    assert (status, errors) == (0, "") and "succeeded" in output and "/document.md" in output
    assert json.loads(jobs("show", id, "--json")[1]) == service.api.http.job(id)


def test_flags_beat_the_environment_before_or_after_the_action(jobs):
    url = f"http://127.0.0.1:{free_port()}"

    status, _, errors = jobs("--url", url, "list")

    assert status == 1 and f"No answer from {url}" in errors
    assert "set DOCLANE_API_KEY" in jobs("list", "--api-key", "wrong")[2]


def test_all_that_match_are_retried_or_erased(jobs, service):
    http, tag = service.api.http, {"suite": "bulk"}
    good = http.finished(http.submit(service.put("in/good.txt", "good"), metadata=tag))
    bad = [http.submit(service.put("in/empty.txt", ""), metadata=tag) for _ in range(2)]
    other = http.finished(http.submit("in/empty.txt"))
    assert [http.finished(id)["state"] for id in bad] == ["failed"] * 2

    assert jobs("retry", "--metadata", "suite=bulk", "--since", "2020-01-01")[0] == 0

    assert [http.finished(id)["run"] for id in (*bad, good["id"], other["id"])] == [2, 2, 1, 1]
    assert "run 1" in jobs("show", bad[0])[1]
    assert jobs("erase")[0] == 1  # never everything by accident
    assert "--batch is empty" in jobs("erase", "--metadata", "suite=bulk", "--batch", "")[2]
    assert "two values" in jobs("erase", "--metadata", "suite=a", "--metadata", "suite=bulk")[2]

    assert jobs("erase", "--metadata", "suite=bulk")[0] == 0

    assert jobs("list", "--metadata", "suite=bulk", "--json")[1] == ""
    assert (service.keys(good["destination"]), http.job(other["id"])) == ([], other)


def test_erasing_again_finishes_a_deletion_that_was_cut_short(jobs, service, embedded):
    api = embedded.serve(api_key=service.settings["api_key"])
    job = api.http.convert(embedded.put("in/a.txt", "secret")).json()
    key = f".doclane/tenants/default/jobs/{job['id']}.json"
    eventually(lambda: not embedded.markers())
    embedded.put(key, json.dumps(json.loads(embedded.get(key)) | {"deleted_at": 0}))
    assert api.http.job(job["id"])["code"] == "not_found" and embedded.keys(job["destination"])

    assert jobs("erase", job["id"], "--url", api.url) == (0, "", "")

    assert embedded.keys(job["destination"]) == []
    status, _, errors = jobs("erase", job["id"], "--url", api.url)
    assert status == 1 and "not_found" in errors
