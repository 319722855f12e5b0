"""Which files a command is given, and where each one's result goes."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from doclane.clutter import is_clutter
from doclane.errors import DoclaneError
from doclane.operations.manifest import MANIFEST, read_manifest

# What Office, Finder and Explorer leave beside people's documents.


class Item(NamedTuple):
    """One input file, and where its result goes."""

    path: Path
    name: Path  # of its result, under the output folder


def list_items(paths: Sequence[Path], output: Path | None) -> list[Item]:
    """A folder keeps its structure. Names that would collide get their folder's name in front."""
    items: dict[Path, Item] = {}
    taken: set[Path] = set()
    for given in paths:
        if str(given) == "-" or given.is_fifo() or given.is_char_device():
            raise DoclaneError(
                "source_not_found", "A pipe cannot be read. Save it as a file first."
            )
        for path in _files_under(given, output) if given.is_dir() else [given]:
            name = path.relative_to(given) if path != given else Path(path.name)
            if path.absolute() in items:
                continue
            while name in taken:
                name = Path(
                    given.resolve().parent.name if path == given else given.resolve().name, name
                )
                name = name if name not in taken else Path("_", name)
            if output and (output / name).is_file():
                detail = f"The result's folder would be '{output / name}', which is a file."
                raise DoclaneError("invalid_task", f"{detail} Choose another -o.")
            taken.add(name)
            items[path.absolute()] = Item(path, name)
    if not items:
        raise DoclaneError("source_not_found", "The folder holds no files. Check the path.")
    return list(items.values())


def _files_under(folder: Path, output: Path | None) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if is_clutter(path.name):
            continue
        if not path.is_dir():
            yield path
        elif not path.is_symlink() and not (output and path.resolve() == output.resolve()):
            yield from _files_under(path, output)


def move_result(staged: Path, target: Path) -> None:
    """Put a finished result in place, and keep what is there that no earlier run of it wrote."""
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(staged, target)
        return
    names = [file.name for file in read_manifest(staged).files]
    for stale in _earlier_outputs(target, names):
        (target / stale).unlink(missing_ok=True)
    (target / MANIFEST).unlink(missing_ok=True)
    for name in [*names, MANIFEST]:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(staged / name, os.fspath(target / name))


def _earlier_outputs(target: Path, names: list[str]) -> list[str]:
    """The files that an earlier run of this operation left here. Other operations' are kept."""
    try:
        earlier = [file.name for file in read_manifest(target).files]
    except (OSError, ValueError):
        return []
    inside = [
        name for name in earlier if (target / name).resolve().is_relative_to(target.resolve())
    ]
    return inside if set(earlier) & set(names) else []
