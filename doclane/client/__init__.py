"""A client for a running Doclane service, in a sync and an async form."""

from doclane.client.callbacks import Event, verify_callback
from doclane.client.clients import AsyncClient, Client
from doclane.client.models import Batch, ClientError, Delivery, EarlierError, Failure, Job, Progress
from doclane.usage import Usage

__all__ = [
    "AsyncClient",
    "Batch",
    "Client",
    "ClientError",
    "Delivery",
    "EarlierError",
    "Event",
    "Failure",
    "Job",
    "Progress",
    "Usage",
    "verify_callback",
]
