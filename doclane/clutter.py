"""Files and folders that lie among people's documents and are none."""

_PREFIXES = (".", "~$")
_NAMES = {"thumbs.db", "desktop.ini", "__macosx"}


def is_clutter(name: str) -> bool:
    return name.startswith(_PREFIXES) or name.lower() in _NAMES
