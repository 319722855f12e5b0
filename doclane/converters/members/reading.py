"""Convert a file's members one after another. One that fails costs only a warning."""

import hashlib
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from doclane.blame import Damage, parsing, rightly_blamed
from doclane.converters.base import InputFile
from doclane.converters.common import limits
from doclane.converters.common.members import Allowance, Member, shown_name
from doclane.converters.members.joining import Joiner
from doclane.converters.members.progress import MemberProgress
from doclane.document import Document, Source
from doclane.document.document import DEGRADED_CODES
from doclane.document.elements import Image
from doclane.errors import DoclaneError
from doclane.progress import Progress

MOST_QUICK_MEMBERS, MOST_QUICK_BYTES = 50, 32 << 20
ICON_SIDE, ICON_BYTES = 250, 200_000  # a picture within both is a logo, and not worth OCR

Convert = Callable[[Path, str, Progress], Document]


def read_members(file: InputFile, document: Document, convert: Convert, depth: int) -> None:
    """`depth` counts the files that `file` lies in as a member."""
    joiner, failures = Joiner(document), []
    is_only_a_wrapper = not document.elements
    if len(file.members) > MOST_QUICK_MEMBERS:
        file.progress.expect_slow()
    for done, member in enumerate(file.members):
        progress = MemberProgress(file.progress, file.allowance, done, len(file.members))
        progress.beat()
        name = joiner.open(shown_name(member.name))
        try:
            if depth >= limits.MAX_MEMBER_DEPTH:
                detail = f"It lies more than {limits.MAX_MEMBER_DEPTH} files deep."
                raise DoclaneError("too_large", detail)
            joiner.add(name, _converted(file, member, convert, progress))
        except DoclaneError as error:
            if (blamed := rightly_blamed(error, file.path, name)).retryable:
                raise blamed from None
            code = error.code if error.code in DEGRADED_CODES else "unreadable_part"
            joiner.warn(name, code, f"It was not read. {error.detail}")
            failures.append(error)
    file.progress.report("members", len(file.members), len(file.members))
    locked = [error for error in failures if error.code == "password_required"]
    if is_only_a_wrapper and len(locked) == len(file.members):
        raise locked[0]  # so that the job can be tried again with the password


def _converted(
    file: InputFile, member: Member, convert: Convert, progress: MemberProgress
) -> Document:
    file.allowance.spend(members=1)
    with TemporaryDirectory() as folder:
        path = Path(folder, "member")
        progress.digest = _unpack(member.content(), path, file.allowance, progress)
        name = shown_name(member.name) + member.extension
        return _as_icon(path, name, file.options.images) or convert(path, name, progress)


def _unpack(
    pieces: Iterable[bytes], path: Path, allowance: Allowance, progress: MemberProgress
) -> str:
    digest = hashlib.sha256()
    with path.open("wb") as stream:
        for piece in pieces:
            allowance.spend(size=len(piece))
            limits.check_member_size("It unpacks to at least", stream.tell() + len(piece))
            if allowance.size > MOST_QUICK_BYTES and not allowance.is_slow:
                progress.expect_slow()
            stream.write(piece)
            digest.update(piece)
    return digest.hexdigest()


def spend_on_package(path: Path, allowance: Allowance) -> None:
    """A member such as a docx unpacks in its turn."""
    with suppress(Damage), parsing(), zipfile.ZipFile(path) as package:
        allowance.spend(size=sum(part.file_size for part in package.infolist()))


def _as_icon(path: Path, name: str, is_kept: bool) -> Document | None:
    from doclane.scan.opening import open_image

    if path.stat().st_size > ICON_BYTES:
        return None
    with suppress(Damage), parsing(), open_image(path, name) as picture:
        if max(picture.size) <= ICON_SIDE and picture.format in ("PNG", "JPEG", "GIF"):
            document, image = Document(Source(name, "", 0, "")), Image()
            if is_kept:
                image.metadata["asset"] = document.add_asset(path.read_bytes(), picture.format)
            document.elements.append(image)
            return document
    return None
