"""The objects and controls of a doc file, each in a storage of its ObjectPool."""

import olefile

from doclane.blame import parsing
from doclane.converters.base import InputFile
from doclane.converters.common.ole.binary import number
from doclane.converters.common.ole.controls import control_text
from doclane.converters.common.ole.storage import compound_file

MAX_STREAMS = 100
_IS_ICON = 0x40


class Objects:
    """Gives each object once, by the number that its field states."""

    def __init__(self, file: InputFile) -> None:
        with parsing():
            self._container = olefile.OleFileIO(str(file.path))
        file.resources.callback(self._container.close)
        self._size = file.path.stat().st_size
        pools = (entry for entry in self._container.root.kids if entry.name == "ObjectPool")
        self._storages = {entry.name: entry for pool in pools for entry in pool.kids}

    def file(self, id: int) -> bytes:
        """Empty for one that is missing, or that the page shows only as an icon."""
        streams = self._take(id)[1]
        is_icon = number(streams.get("\x03ObjInfo", b""), 0, 2) & _IS_ICON
        if is_icon or not streams:
            return b""
        return streams.get("Package") or streams.get("package_stream") or compound_file(streams)

    def control(self, id: int) -> str:
        class_id, streams = self._take(id)
        return control_text(class_id, streams.get("contents", b""))

    def _take(self, id: int) -> tuple[str, dict[str, bytes]]:
        if (storage := self._storages.pop(f"_{id}", None)) is None:
            return "", {}
        entries = [e for e in storage.kids[:MAX_STREAMS] if e.entry_type == olefile.STGTY_STREAM]
        if sum(entry.size for entry in entries) > self._size:
            return "", {}
        paths = {entry.name: ["ObjectPool", storage.name, entry.name] for entry in entries}
        with parsing():
            streams = {n: self._container.openstream(p).read() for n, p in paths.items()}
        return storage.clsid, streams
