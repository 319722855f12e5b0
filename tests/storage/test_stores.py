"""One suite for both stores."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from doclane.errors import DoclaneError
from doclane.storage.base import download
from doclane.storage.folder import FolderStore
from doclane.storage.locked import LockedWrites
from doclane.storage.opening import open_store, require_conditional_writes
from doclane.storage.s3 import s3_client
from doclane.storage.swap import swap


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path, monkeypatch):
    if request.param == "folder":
        return open_store(str(tmp_path / "store"))
    server = request.getfixturevalue("s3")
    for name, value in server.aws.items():
        monkeypatch.setenv(name, value)
    s3_client.cache_clear()
    return open_store(f"s3://{server.new_bucket()}/some/prefix")


def code_of(function, *arguments):
    with pytest.raises(DoclaneError) as caught:
        function(*arguments)
    return caught.value.code


@pytest.mark.parametrize("key", ["a.txt", "合同 2024/第一 版+%20#?.docx"])
def test_what_is_put_comes_back_every_way(store, tmp_path, key):
    (tmp_path / "sent").write_bytes(b"data")
    store.upload(key, tmp_path / "sent")
    download(store, key, tmp_path / "fetched", store.stat(key).etag)

    assert store.stat(key).size == 4
    assert store.get(key).data == b"".join(store.stream(key)) == b"data"
    assert (tmp_path / "fetched").read_bytes() == b"data"


def test_a_missing_key_is_missing_every_way(store, tmp_path):
    store.put("folder/file", b"x")
    store.delete("never-there")
    for key in ("nothing", "folder", "folder/file/below"):
        assert store.stat(key) is None
        assert store.get(key) is None
        assert code_of(store.stream, key) == "source_not_found"
        assert code_of(download, store, key, tmp_path / "copy") == "source_not_found"


def test_a_pinned_download_notices_a_change(store, tmp_path):
    store.put("a", b"one")
    etag = store.stat("a").etag
    store.put("a", b"two")
    assert code_of(download, store, "a", tmp_path / "copy", etag) == "source_changed"


def test_racing_writers_have_one_winner(store):
    version = None
    with ThreadPoolExecutor(8) as threads:
        for round in range(10):
            bodies = [f"{round} {writer}".encode() for writer in range(8)]
            won = list(threads.map(store.put_if, ["k"] * 8, bodies, [version] * 8))
            data, version = store.get("k")
            assert list(filter(None, won)) == [version]
            assert data == bodies[won.index(version)]


def test_listing_is_in_key_order_and_can_start_anywhere(store):
    keys = ["d/a-b", "d/a/x", "d/a/y", "d/b", "d/c/z"]
    for key in [*reversed(keys), "dd/other"]:
        store.put(key, b"")
    for start in range(len(keys)):
        assert [entry.key for entry in store.entries("d/", keys[start])] == keys[start + 1 :]
    store.delete("d/c/z")
    assert [entry.key for entry in store.entries("d/")] == keys[:-1]
    assert list(store.entries("none/")) == []


def test_the_probe_passes_and_leaves_nothing(store):
    require_conditional_writes(store)
    assert list(store.entries("probes/")) == []


@pytest.mark.parametrize("refuses", [True, False])
def test_a_store_without_conditional_writes_is_refused(tmp_path, refuses):
    class Careless(FolderStore):
        def put_if(self, key, data, version):
            if refuses:
                raise DoclaneError("invalid_settings", "NotImplemented")
            self.put(key, data)
            return True

    with pytest.raises(DoclaneError, match="DOCLANE_STATE_STORE"):
        require_conditional_writes(Careless(tmp_path))


def test_a_full_local_disk_is_not_taken_for_an_outage(store):
    store.put("a", b"data")
    with pytest.raises(OSError, match="No space"):
        download(store, "a", Path("/dev/full"))


def test_what_a_crash_left_unfinished_is_cleared_away(tmp_path):
    (store := FolderStore(tmp_path)).put("d/a", b"")
    (tmp_path / "d/.doclane-young").touch()
    (tmp_path / "d/.doclane-old").touch()
    os.utime(tmp_path / "d/.doclane-old", (0, 0))

    assert [entry.key for entry in store.entries("d/")] == ["d/a"]
    assert sorted(path.name for path in (tmp_path / "d").iterdir()) == [".doclane-young", "a"]


@pytest.mark.parametrize("location", ["s3://", "s3:/.doclane", "gs://bucket", "s3://bucket"])
def test_a_bad_location_or_endpoint_is_a_bad_setting(location, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "127.0.0.1:9")
    s3_client.cache_clear()
    assert code_of(open_store, location) == "invalid_settings"


def count_up(data, write_id):
    count, *ids = (data or b"0").decode().split()
    return " ".join([str(int(count) + 1), write_id, *ids[:7]]).encode()


@pytest.mark.parametrize("by_lock", [False, True])
def test_no_swap_is_lost(store, tmp_path, by_lock):
    target = LockedWrites(store, FolderStore(tmp_path / "locks")) if by_lock else store
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda _: swap(target, "n", count_up), range(12)))
    assert store.get("n").data.split()[0] == b"12"


def test_a_swap_whose_reply_was_lost_is_applied_once_though_another_followed(tmp_path):
    class Forgetful(FolderStore):
        def put_if(self, key, data, version):
            super().put_if(key, data, version)
            swap(FolderStore(tmp_path), key, count_up)

    assert swap(Forgetful(tmp_path), "n", count_up).data.split()[0] == b"2"


def test_a_writer_frozen_in_the_folders_lock_neither_blocks_nor_overwrites(tmp_path):
    frozen, thawed = threading.Event(), threading.Event()

    class Freezing(FolderStore):
        def get(self, key):
            found = super().get(key)
            frozen.set(), thawed.wait(30)
            return found

    with ThreadPoolExecutor() as threads:
        late = threads.submit(Freezing(tmp_path).put_if, "k", b"late", None)
        frozen.wait(30)
        assert FolderStore(tmp_path).put_if("k", b"prompt", None)
        thawed.set()

    assert (late.result(), (tmp_path / "k").read_bytes()) == (None, b"prompt")
    assert list(tmp_path.iterdir()) == [tmp_path / "k"]


def test_erasing_takes_a_key_or_a_folder_and_nothing_beside_it(store):
    for key in ("a", "ab", "d/x", "d/e/y", "dd/z"):
        store.put(f"top/{key}", b"text")

    for key in ("top/a", "top/d/", "top/nothing", "top/nothing/"):
        store.erase(key)

    assert [entry.key for entry in store.entries("top/", page=1)] == ["top/ab", "top/dd/z"]
