"""PostgreSQL, Doclane and this API on one machine, for trying it out. Not for production."""

import base64
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

from psycopg.conninfo import make_conninfo

PACKAGES = ("postgresql", "pgvector", "postgis")
START_SECONDS = 900  # the first start downloads the embedding model

# PostgreSQL refuses to run as root.
_USER = "nobody" if os.geteuid() == 0 else None


def install_postgres(folder: Path) -> Path:
    """The folder of PostgreSQL's programs, which are installed from conda-forge if need be."""
    if not (folder / "share/extension/postgis.control").exists():
        if not (conda := shutil.which("micromamba") or shutil.which("conda")):
            raise SystemExit(
                "Install micromamba, or set KB_DATABASE_URL to a PostgreSQL database"
                " that has pgvector 0.8 or later and PostGIS."
            )
        channel = ("--override-channels", "-c", "conda-forge")
        subprocess.run([conda, "create", "-qyp", folder, *channel, *PACKAGES], check=True)
    return folder / "bin"


@contextmanager
def postgres(programs: Path, folder: Path) -> Iterator[str]:
    """Yields its address, which is a socket in a private folder."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if _USER:
        shutil.chown(folder, _USER)
    data = folder / "data"
    if not data.exists():
        setup = ("-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        command = [str(programs / "initdb"), "-D", str(data), *setup]
        subprocess.run(command, user=_USER, cwd=folder, stdout=subprocess.DEVNULL, check=True)

    def is_ready() -> bool:
        command = [str(programs / "pg_isready"), "-q", "-U", "postgres", "-h", str(folder)]
        return subprocess.run(command).returncode == 0

    command = [str(programs / "postgres"), "-D", str(data), "-h", "", "-k", str(folder)]
    with _running(command, is_ready, os.environ, _USER):
        yield make_conninfo(host=str(folder), user="postgres")


def environment(folder: Path, database: str, port: int, doclane_port: int) -> dict[str, str]:
    """Settings for both programs. Those already in the environment win."""
    keys = folder / "keys.json"
    if not keys.exists():
        secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
        keys.touch(mode=0o600)
        keys.write_text(json.dumps({"webhook": secret, "doclane": secrets.token_urlsafe()}))
    kept = json.loads(keys.read_text())
    return {
        "KB_DATABASE_URL": database,
        "KB_API_KEYS": '{"demo": "demo-key"}',
        "KB_PUBLIC_URL": f"http://127.0.0.1:{port}",
        "KB_DOCLANE_URL": f"http://127.0.0.1:{doclane_port}",
        "DOCLANE_STORE": str(folder / "store"),
        "DOCLANE_API_KEY": kept["doclane"],
        "DOCLANE_WEBHOOK_SECRET": kept["webhook"],
        "DOCLANE_CLAIM_URL": f"http://127.0.0.1:{port}/doclane/claim",
        "DOCLANE_CLAIM_AFTER_SECONDS": "10",
        **os.environ,
    }


@contextmanager
def doclane(port: int, settings: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    command = [sys.executable, "-m", "doclane", "serve", "--port", str(port)]
    with _running(command, lambda: _answers(port, "/readyz"), settings) as process:
        yield process


@contextmanager
def api(port: int, settings: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    app = ("--factory", f"{__package__}.app:create_app")
    command = [sys.executable, "-m", "uvicorn", *app, "--port", str(port), "--no-access-log"]
    with _running(command, lambda: _answers(port, "/openapi.json"), settings) as process:
        yield process


def free_port(wanted: int = 0) -> int:
    """Another program on the port would answer in place of ours."""
    try:
        with socket.create_server(("127.0.0.1", wanted)) as server:
            return int(server.getsockname()[1])
    except (OSError, OverflowError):
        raise SystemExit(f"Port {wanted} cannot be used. See --help to choose another.") from None


def _answers(port: int, path: str) -> bool:
    try:
        with urlopen(f"http://127.0.0.1:{port}{path}", timeout=5):
            return True
    except OSError:
        return False


@contextmanager
def _running(
    command: Sequence[str],
    is_ready: Callable[[], bool],
    settings: Mapping[str, str],
    user: str | None = None,
) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, env=settings, user=user) as process:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not is_ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise SystemExit(f"'{' '.join(command)}' did not start. See its log above.")
                time.sleep(0.1)
            yield process
        finally:
            process.send_signal(signal.SIGINT)
