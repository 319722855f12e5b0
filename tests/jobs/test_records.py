import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from doclane.errors import DoclaneError
from doclane.jobs import transitions
from doclane.jobs.lease import Lease, start_job
from doclane.jobs.record import Record
from doclane.jobs.records import Records
from doclane.storage.folder import FolderStore


def new_record(**fields):
    task = {"operation": "convert", "source": "s", "destination": "d/"}
    return Record(tenant="t", id="j", created_at=time.time(), **task, **fields)


def marked(records):
    return [records.marked(marker) for marker in records.markers.unfinished("t")]


def test_a_writer_whose_reply_was_lost_knows_that_it_won(tmp_path):
    class Forgetful(FolderStore):
        def put_if(self, key, data, version):
            super().put_if(key, data, version)
            return None  # as boto3's own retry hears it

    records = Records(Forgetful(tmp_path))

    assert records.create(new_record()) is None
    assert Lease.take(records, "t", "j", "light", 60).record.attempts == 1
    assert [marker.shelf for marker in records.markers.unfinished("t")] == ["running"]


def test_racing_submitters_and_workers_have_one_winner_each(tmp_path):
    records = Records(FolderStore(tmp_path))
    with ThreadPoolExecutor(8) as threads:
        existing = list(threads.map(lambda _: records.create(new_record()), range(8)))
        leases = list(threads.map(lambda _: Lease.take(records, "t", "j", "light", 60), range(8)))

    assert (existing.count(None), leases.count(None)) == (1, 7)
    assert [job.state for job in marked(records)] == ["running"]


@pytest.mark.parametrize("writes", range(9))
def test_a_crash_at_any_write_leaves_an_open_job_its_marker(tmp_path, writes):
    class Crash(BaseException):
        pass

    class Crashing(FolderStore):
        left = writes

        def __getattribute__(self, name):
            if name in ("put", "put_if", "delete"):
                Crashing.left -= 1
                if Crashing.left < 0:
                    raise Crash
            return super().__getattribute__(name)

    crashing, records = Records(Crashing(tmp_path)), Records(FolderStore(tmp_path), 0)
    with pytest.raises(Crash):
        crashing.create(new_record())
        crashing.update("t", "j", partial(start_job, lease_seconds=60))
        crashing.update("t", "j", partial(transitions.hand_back, not_before=0, queue="heavy"))

    for shelf in ("light", "running", "heavy"):
        for marker in list(records.markers.on("t", shelf)):
            records.check_marker(marker)
    left = [entry.key for entry in FolderStore(tmp_path).entries("unfinished/")]
    assert left == ([job.marker] if (job := records.get("t", "j")) else [])


def test_a_write_that_lands_after_it_was_refused_is_found_by_the_sweep(tmp_path):
    late = []

    class Slow(FolderStore):
        def put_if(self, *write):
            late.append(write)
            raise DoclaneError("store_unavailable", "timed out")

    records = Records(store := Slow(tmp_path))
    with pytest.raises(DoclaneError):
        records.create(new_record())
    assert marked(records) == []
    FolderStore.put_if(store, *late[0])

    assert [records.check_marker(one).id for one in records.markers.on("t", "unsure")] == ["j"]
    assert [job.state for job in marked(records)] == ["pending"]


def test_fields_of_a_newer_release_survive_a_write(tmp_path):
    records = Records(FolderStore(tmp_path))
    records.create(new_record(priority=5))
    records.update("t", "j", partial(transitions.cancel, now=time.time()))
    assert records.get("t", "j").priority == 5


def test_an_unreadable_record_is_passed_over_and_keeps_its_marker(tmp_path):
    records = Records(store := FolderStore(tmp_path))
    records.create(new_record())
    store.put("tenants/t/jobs/j.json", b'{"schema": 99}')

    assert marked(records) == [None]
    with pytest.raises(DoclaneError, match="newer release"):
        records.get("t", "j")


@pytest.mark.parametrize("deleted", [True, False])
def test_a_slow_write_does_not_bring_a_deleted_job_back(tmp_path, monkeypatch, deleted):
    class OldMinio(FolderStore):
        def put_if(self, key, data, version):
            if deleted:
                records.remove(records.get("t", "j"))
            return super().put_if(key, data, version if self.stat(key) else None)

    monkeypatch.setattr("doclane.jobs.ledger.SLOW_WRITE_SECONDS", 0)
    (records := Records(store := FolderStore(tmp_path))).create(new_record())

    lease = Lease.take(Records(OldMinio(tmp_path)), "t", "j", "light", 60)

    assert (lease is None, list(store.entries("")) == []) == (deleted, deleted)
