"""Callbacks that no job record carries: rejections, and those of deleted or retried runs."""

from typing import Literal

from pydantic import Field

from doclane.jobs.ledger import Ledger
from doclane.jobs.markers import Shelf
from doclane.jobs.stored import Tracked
from doclane.storage.base import Store


class Message(Tracked):
    """A callback with its body. The id is its `webhook-id`. It is deleted once it is settled."""

    version: Literal[1] = Field(default=1, alias="schema")

    def wanted_marker(self) -> tuple[Shelf, float]:
        return "outbox", max(self.callback.due if self.callback else 0, self.created_at)


class Outbox(Ledger[Message]):
    """Reads and writes messages."""

    def __init__(self, state: Store) -> None:
        super().__init__(state, Message, "outbox")
