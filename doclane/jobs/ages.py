"""An index in the store of names by time, newest first.

An entry's key is FOLDER/SHARD/AGE~NAME. AGE falls as time passes, so what is past its retention
is the tail of a listing, and finding it costs nothing for all that is younger.
"""

from collections.abc import Iterator

from doclane.storage.base import Store

POSITION = r"^([0-9]{13}~[!A-Za-z0-9_.:-]{1,128})?$"  # the empty one is before all others

_LAST_MILLISECOND = 10**13 - 1
_SHARD_DIGITS = 6  # a shard spans under three hours, which keeps a folder store's folders small


def reverse(milliseconds: int) -> int:
    """From a time to an age, or back."""
    return _LAST_MILLISECOND - milliseconds


def age_of(moment: float) -> str:
    return f"{reverse(int(max(moment, 0) * 1000)):013}"


def position(moment: float, name: str) -> str:
    return f"{age_of(moment)}~{name}"


def name_at(position: str) -> str:
    return position.partition("~")[2]


class AgeIndex:
    """Names in the store, ordered by a time, newest first."""

    def __init__(self, state: Store, folder: str) -> None:
        self._state = state
        self._folder = folder

    def add(self, position: str) -> None:
        self._state.put(self.key(position), b"")

    def drop(self, position: str) -> None:
        self._state.delete(self.key(position), tidy=True)

    def after(self, position: str) -> Iterator[str]:
        for entry in self._state.entries(self._folder, position and self.key(position)):
            yield entry.key.rpartition("/")[2]

    def older_than(self, moment: float) -> Iterator[str]:
        return self.after(age_of(moment))

    def key(self, position: str) -> str:
        return f"{self._folder}{position[:_SHARD_DIGITS]}/{position}"
