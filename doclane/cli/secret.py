"""`doclane secret`."""

import argparse

from doclane.callback.secret import signing_secret
from doclane.errors import DoclaneError
from doclane.jobs.files import open_state
from doclane.jobs.tenants import DEFAULT, Tenants
from doclane.settings import ServiceSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example:\n  doclane secret --tenant acme"
    parser.add_argument("--tenant", default=DEFAULT, help="default: %(default)s")


def run(arguments: argparse.Namespace) -> int:
    settings = ServiceSettings.read()
    tenants = Tenants(settings)
    if arguments.tenant not in tenants:
        names = ", ".join(tenant.name for tenant in tenants)
        raise DoclaneError("not_found", f"Give --tenant one of: {names}.")
    print(signing_secret(open_state(settings), tenants[arguments.tenant]))
    return 0
