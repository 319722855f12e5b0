"""Make a file that was cut short readable as far as it goes."""

import mmap
import re
import shutil
from pathlib import Path

TAIL_BYTES = 4096
_OBJECT_START = re.compile(rb"(\d{1,10})\s+(\d{1,5})\s+obj\b")
_OBJECT = re.compile(rb"obj(?<=\d\sobj)\b")
_PAGE = re.compile(rb"/Type\s*/Page\b")
_LOOK_BACK = 8192  # from a key to the start of its object
_NEW_OBJECT = 4_000_000  # above any number in use, and below PDFium's limit


def lacks_end(path: Path) -> bool:
    """Padding, or a web page that a server sent after the file, is no part that was cut short."""
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = data.rfind(b"%%EOF")
        return end < 0 or (len(data) - end > TAIL_BYTES and bool(_OBJECT.search(data, end)))


def with_new_trailer(path: Path, folder: Path) -> Path | None:
    """A copy that lists the pages still in it. PDFium finds objects itself, but needs a root."""
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        pages = list(dict.fromkeys(_references(data, _PAGE)))
        end = data.rfind(b"endobj")
    if not pages or end < 0:
        return None
    copy = Path(shutil.copyfile(path, folder / "repaired.pdf"))
    tree, root = _NEW_OBJECT, _NEW_OBJECT + 1
    with copy.open("r+b") as target:
        target.seek(end + len(b"endobj"))
        target.truncate()
        target.write(
            b"\n%d 0 obj\n<</Type/Pages/Count %d/Kids[%s]>>\nendobj\n"
            % (tree, len(pages), b" ".join(pages))
            + b"%d 0 obj\n<</Type/Catalog/Pages %d 0 R>>\nendobj\n" % (root, tree)
            + b"trailer\n<</Root %d 0 R>>\n%%%%EOF\n" % root
        )
    return copy


def _references(data: mmap.mmap, key: re.Pattern[bytes]) -> list[bytes]:
    references = []
    for found in key.finditer(data):
        if starts := _OBJECT_START.findall(
            data[max(found.start() - _LOOK_BACK, 0) : found.start()]
        ):
            references.append(b"%s %s R" % starts[-1])
    return references
