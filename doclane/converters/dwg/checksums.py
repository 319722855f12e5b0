"""Find damage in a DWG by its checksums, which ezdwg does not look at."""

from ezdwg import raw
from ezdxf.addons.dwg.crc import crc8

from doclane.blame import suppress_damage

SEED = 0xC0C1
BATCH = 5000  # records that are in memory together
_INDEXES = ("ObjectMap", "AcDb:Handles")


def damaged_objects(path: str) -> set[int]:
    """The handles of those that are listed, and are not there or not as they were written."""
    handles = [handle for handle, _ in raw.list_object_map_entries(path)]
    damaged = set(handles)
    for start in range(0, len(handles), BATCH):
        with suppress_damage():
            records = raw.read_object_records_by_handle(path, handles[start : start + BATCH])
            # The checksum of bytes that end in their own checksum is 0.
            damaged -= {handle for handle, *_, data in records if not crc8(data, SEED)}
    return damaged


def has_damaged_index(path: str) -> bool:
    """An object that the index has lost is missed by no other check."""
    names = [name for name, _, _ in raw.list_section_locators(path)]
    at = next((at for at, name in enumerate(names) if name in _INDEXES), None)
    rest = b"" if at is None else bytes(raw.read_section_bytes(path, at))
    while (size := int.from_bytes(rest[:2])) > 2:  # an empty chunk ends it
        if crc8(rest[:size], SEED).to_bytes(2) != rest[size : size + 2]:
            return True
        rest = rest[size + 2 :]
    return False
