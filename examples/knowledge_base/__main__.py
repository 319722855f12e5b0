"""Start PostgreSQL, Doclane and the knowledge base on this machine."""

import argparse
import os
import signal
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from . import local


def main() -> None:
    # Under root PostgreSQL runs as `nobody`, who cannot enter root's home.
    home = Path("/var/lib") if os.geteuid() == 0 else Path.home() / ".local/share"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=home / "doclane-knowledge-base")
    parser.add_argument("--port", type=int, default=8100)
    parser.add_argument("--doclane-port", type=int, default=8000)
    arguments = parser.parse_args()
    port, doclane_port = local.free_port(arguments.port), local.free_port(arguments.doclane_port)
    data = arguments.data.resolve()
    data.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())

    with suppress(KeyboardInterrupt), ExitStack() as stack:
        database = os.environ.get("KB_DATABASE_URL") or stack.enter_context(
            local.postgres(local.install_postgres(data / "programs"), data / "postgres")
        )
        settings = local.environment(data, database, port, doclane_port)
        stack.enter_context(local.doclane(doclane_port, settings))
        api = stack.enter_context(local.api(port, settings))
        print(f"Ready at {settings['KB_PUBLIC_URL']}, with its data in {data}", flush=True)
        sys.exit(api.wait())


if __name__ == "__main__":
    main()
