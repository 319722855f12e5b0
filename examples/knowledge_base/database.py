"""Connections, and the schema. A `with pool.connection()` block is one transaction."""

from collections.abc import Callable
from pathlib import Path

import psycopg
from psycopg.rows import DictRow, dict_row
from psycopg_pool import ConnectionPool

from .queries import Embedding

# Each runs once, in the order of their numbers. Add a file to change the schema; never edit one.
MIGRATIONS = Path(__file__).with_name("migrations")

Connection = psycopg.Connection[DictRow]
Pool = ConnectionPool[Connection]


class OtherModel(Exception):
    pass


def new_pool(url: str) -> Pool:
    return ConnectionPool(
        url,
        connection_class=Connection,
        # A prepared plan could not tell which of a search's filters are in use.
        kwargs={"row_factory": dict_row, "prepare_threshold": None},
        min_size=1,
        max_size=16,
        check=ConnectionPool.check_connection,
        open=False,
    )


def migrate(db: Connection, sample: Callable[[], Embedding], folder: Path = MIGRATIONS) -> None:
    """Create the schema or bring it up to date, wholly or not at all.

    `sample` shows a new database which model its vectors will be from.
    """
    scripts = sorted(folder.glob("[0-9][0-9][0-9]_*.sql"))
    db.execute("SELECT pg_advisory_xact_lock(hashtext('knowledge base schema'))")
    if not db.execute("SELECT 1 WHERE to_regclass('schema_info') IS NOT NULL").fetchone():
        model, vector = sample()
        db.execute(scripts[0].read_bytes().replace(b"{dimension}", b"%d" % len(vector)))
        db.execute("INSERT INTO schema_info VALUES (1, %s)", [model])
    [found] = db.execute("SELECT version FROM schema_info")
    if found["version"] > len(scripts):
        raise RuntimeError(
            f"The database has schema {found['version']}, and this release knows only up to"
            f" {len(scripts)}. Run the release that migrated it, or a later one."
        )
    for version, script in enumerate(scripts[found["version"] :], found["version"] + 1):
        if int(script.name[:3]) != version:
            raise RuntimeError(f"Migration '{script.name}' should have the number {version:03}.")
        db.execute(script.read_bytes())
        db.execute("UPDATE schema_info SET version = %s", [version])


def dimension(db: Connection) -> int:
    [column] = db.execute(
        """SELECT atttypmod FROM pg_attribute
           WHERE attrelid = 'children'::regclass AND attname = 'embedding'"""
    )
    return int(column["atttypmod"])


def require_model(db: Connection, model: str) -> None:
    """Vectors of different models cannot be compared."""
    [found] = db.execute("SELECT model FROM schema_info")
    if model != found["model"]:
        raise OtherModel(
            f"Doclane embeds with '{model}', but the index holds vectors of '{found['model']}'."
            " Set DOCLANE_EMBED_MODEL back, or start on an empty database."
        )
