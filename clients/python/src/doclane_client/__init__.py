"""All of `doclane.client`, and `doclane.callback.verify`, without the service."""

# `_doclane` is added when the package is built: see hatch_build.py.
from doclane_client._doclane.callback import verify
from doclane_client._doclane.client import (
    AsyncClient,
    Batch,
    Client,
    ClientError,
    Delivery,
    EarlierError,
    Event,
    Failure,
    Job,
    Progress,
    Usage,
    verify_callback,
)
from doclane_client._doclane.document import Document
from doclane_client._doclane.errors import DoclaneError
from doclane_client._doclane.version import __version__

__all__ = [
    "AsyncClient",
    "Batch",
    "Client",
    "ClientError",
    "Delivery",
    "DoclaneError",
    "Document",
    "EarlierError",
    "Event",
    "Failure",
    "Job",
    "Progress",
    "Usage",
    "__version__",
    "verify",
    "verify_callback",
]
