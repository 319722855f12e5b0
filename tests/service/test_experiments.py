"""Short forms of the experiments in `benchmarks/service`."""

import pytest

from benchmarks.service import api_fuzz, chaos, mutations, soak
from tests.support.samples import sample_files, small_picture


def test_no_job_is_lost_when_the_embedded_service_is_killed_again_and_again(embedded, receiver):
    embedded.receiver, embedded.rabbitmq = receiver, None
    embedded.settings["lease_seconds"] = chaos.SETTINGS["lease_seconds"]
    assert chaos.run(embedded, jobs=24, seconds=8, seed=1) == {}


def test_no_job_is_lost_when_parts_of_a_cluster_are_killed(cluster, rabbitmq, receiver):
    cluster.receiver, cluster.rabbitmq = receiver, rabbitmq
    assert chaos.run(cluster, jobs=36, seconds=15, seed=1, spare_broker=True) == {}


def test_conversions_leave_no_files_threads_or_connections_behind(embedded, receiver):
    embedded.receiver = receiver
    *_, middle, _, _, _, last = soak.run(embedded, list(sample_files().items()), conversions=100)
    for name in ("files", "threads", "connections", "temporary files"):
        assert last[name] < middle[name] + 15, name  # a leak of one a job would add 40


def test_a_damaged_file_of_any_format_gets_a_proper_answer(shared):
    files = sample_files() | {f"a.{format}": small_picture(format) for format in ("png", "tiff")}
    outcomes, faults = mutations.run(shared.api.http, files, rounds=6)
    assert faults == []
    assert outcomes["succeeded"] and outcomes["corrupt_file"]


@pytest.mark.timeout(600)
def test_generated_requests_get_answers_that_fit_the_specification(embedded):
    result = api_fuzz.run(embedded, examples=5, with_options=False)
    assert result.returncode == 0, result.stdout + result.stderr
