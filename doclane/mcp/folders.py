"""The folders that the server was given. It reads nothing outside them, even through a link."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from doclane.errors import DoclaneError


class Folders:
    """The folders that an agent may read. Refuses any path that leads outside them."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self._roots = [_real(folder) for folder in folders]
        for root in self._roots:
            if not root.is_dir():
                raise DoclaneError("invalid_settings", f"'{root}' is not a folder. Check the path.")

    def __str__(self) -> str:
        return ", ".join(map(str, self._roots))

    def file(self, path: str) -> Path:
        """Its real path. A relative one is looked for in each folder in turn."""
        if "\0" in path:
            raise DoclaneError("source_not_found", "A path has no NUL in it. See list_files.")
        candidates = [_real(path, root) for root in self._roots]
        allowed = [candidate for candidate in candidates if self._allows(candidate)]
        if not allowed:  # without revealing whether the file exists
            detail = f"{path[:300]!r} is outside the folders that may be read: {self}."
            raise DoclaneError("forbidden", detail)
        for candidate in allowed:
            if _is_file(candidate):
                return candidate
        raise DoclaneError("source_not_found", f"There is no file {path[:300]!r}. See list_files.")

    def files(self) -> Iterator[Path]:
        """In a stable order, without hidden files and Office's lock files."""
        for root in self._roots:
            for folder, folders, names in os.walk(root):
                folders[:] = sorted(name for name in folders if not name.startswith("."))
                for name in sorted(names):
                    path = Path(folder, name)
                    is_shown = not name.startswith((".", "~$")) and self._allows(_real(path))
                    if is_shown and _is_file(path):
                        yield path

    def _allows(self, real: Path) -> bool:
        # After a loop of links, `realpath` leaves the rest unresolved. A second pass shows that.
        return any(real.is_relative_to(root) for root in self._roots) and _real(real) == real


def _real(path: str | Path, root: Path = Path()) -> Path:
    """Unlike Path's own methods, these raise nothing for a loop of links or an unknown user."""
    return Path(os.path.realpath(root / os.path.expanduser(path)))  # noqa: PTH111


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False
