"""`databases/` keeps a dump of each released schema, which every later release must open."""

import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.processes import free_port

psycopg = pytest.importorskip("psycopg")

KEPT = sorted(Path(__file__).with_name("databases").glob("*.sql"))


def connect(database):
    return psycopg.connect(database, row_factory=psycopg.rows.dict_row)


def restored(database, dump):
    with connect(database) as db:
        db.execute(dump.read_bytes())
    return database


def migrate(database, *folder):
    from examples.knowledge_base.database import migrate

    with connect(database) as db:
        migrate(db, lambda: ("a-model", [0.0] * 384), *folder)


def structure(database):
    with connect(database) as db:
        return db.execute(
            """SELECT concat_ws(' ', table_name, ordinal_position, column_name, udt_name,
                                is_nullable, column_default)
               FROM information_schema.columns WHERE table_schema = 'public'
               UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
               UNION SELECT 'version ' || version FROM schema_info ORDER BY 1"""
        ).fetchall()


@pytest.mark.parametrize("dump", KEPT, ids=lambda dump: dump.stem)
def test_a_kept_database_is_migrated_to_what_a_new_one_is(new_database, dump):
    kept, new = restored(new_database(), dump), new_database()
    migrate(kept)
    migrate(new)

    assert structure(kept) == structure(new)


def test_a_drawing_that_waited_for_two_tasks_waits_for_one(new_database):
    database = restored(new_database(), KEPT[0])
    with connect(database) as db:
        db.execute("UPDATE documents SET indexed_revision = NULL WHERE name = 'site.dxf'")
    migrate(database)

    with connect(database) as db:
        [task] = db.execute("SELECT * FROM tasks WHERE body->>'source' LIKE '%.dxf'")
    assert (task["state"], task["body"]["id"]) == ("pending", task["id"])
    assert task["body"]["options"] == {"strategy": "auto", "with_document": True}


def test_a_migration_runs_once_and_wholly_and_an_older_release_then_refuses(new_database, tmp_path):
    from examples.knowledge_base.database import MIGRATIONS

    database = restored(new_database(), KEPT[0])
    migrate(database)
    before = structure(database)
    later = shutil.copytree(MIGRATIONS, tmp_path / "later")
    number = len(list(later.iterdir())) + 1
    (later / f"{number:03}_tags.sql").write_text("ALTER TABLE documents ADD tags text[];")
    (broken := later / f"{number + 1:03}_broken.sql").write_text("DROP TABLE absent;")

    with pytest.raises(psycopg.errors.UndefinedTable):
        migrate(database, later)
    assert structure(database) == before

    broken.unlink()
    migrate(database, later)
    migrate(database, later)
    assert "tags" in str(structure(database))
    with pytest.raises(RuntimeError, match=f"has schema {number}"):
        migrate(database)


def test_the_one_command_serves_the_first_releases_database(
    new_database, default_model_files, tmp_path, monkeypatch
):
    def first(path, **body):
        [found] = api.post(path, json=body).raise_for_status().json().values()
        return found[0]

    monkeypatch.setenv("KB_DATABASE_URL", restored(new_database(), KEPT[0]))
    monkeypatch.setenv("DOCLANE_SYNC_CONCURRENCY", "1")
    port = free_port()
    flags = [f"--data={tmp_path}", f"--port={port}", f"--doclane-port={free_port()}"]
    command = [sys.executable, "-m", "examples.knowledge_base", *flags]
    headers = {"Authorization": "Bearer demo-key"}
    with (
        subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=60) as api,
    ):
        try:
            assert process.stdout.readline().startswith(b"Ready")
            ferry = first("/search", query="boat timetable", mode="vectors")
            assert (ferry["name"], ferry["regions"][0]["page"]) == ("notice.pdf", 1)
            assert "十五天" in first("/search", query="年假", mode="keywords")["text"]
            well = first("/drawings/search", bbox=[117, 0, 117.001, 0.001], srid=4326)
            assert well["properties"]["layer"] == "WELLS"
            states = [one["state"] for one in api.get("/documents").json()["documents"]]
            assert sorted(states) == ["failed"] + ["indexed"] * 4
            api.delete(f"/documents/{ferry['document']}").raise_for_status()
            assert first("/search", query="ferry")["name"] != "notice.pdf"

            second = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
            assert f"Port {port} cannot be used".encode() in second.stderr
        finally:
            process.terminate()
