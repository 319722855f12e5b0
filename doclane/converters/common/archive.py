"""Read zip containers and their XML within limits, and without expanding any entity."""

import io
import re
import struct
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Self

from isal import isal_zlib
from lxml import etree

from doclane.blame import Damage, parsing
from doclane.converters.common.limits import (
    MAX_MEMBERS,
    MAX_UNPACKED_BYTES,
    MAX_XML_TAGS,
    check_member_size,
)
from doclane.errors import DoclaneError

Node = etree._Element

_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*>")
_LOCAL_HEADER = struct.Struct("<26xHH")  # the lengths of the name and the extras that follow it


class _Parsers(threading.local):
    """Making a parser costs as much as parsing a small part, so each thread keeps one."""

    def __init__(self) -> None:
        self.xml = etree.XMLParser(
            resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True
        )


_PARSERS = _Parsers()


class MissingPart(Damage, KeyError):
    """The package lacks a member that its format needs, or that another one names."""


def parse_xml(data: bytes) -> Node:
    if len(data) > MAX_XML_TAGS and data.count(b"<") > MAX_XML_TAGS:
        raise DoclaneError(
            "too_large", f"A part holds more than {MAX_XML_TAGS:,} XML tags. Split the document."
        )
    root = etree.fromstring(data, _PARSERS.xml)
    refuse_entities(root)
    return root


def refuse_entities(node: Node) -> None:
    """libxml2 would still expand them in attributes. No office program declares any."""
    doctype = node.getroottree().docinfo.internalDTD
    if doctype is not None and doctype.entities():
        raise DoclaneError(
            "corrupt_file",
            "The file declares XML entities, which are never expanded. Open it in its own program"
            " and save it again.",
        )


def parse_xml_text(text: str) -> Node:
    """For XML that is decoded already, whatever encoding it declares."""
    return parse_xml(_DECLARATION.sub("", text, count=1).encode())


def local_name(node: Node) -> str:
    return str(node.tag).rpartition("}")[2]


def read_whole(path: Path) -> bytes:
    """A file of XML that is no package, under the limit of a package's part."""
    check_member_size("The file has", path.stat().st_size)
    return path.read_bytes()


class Archive:
    """Member names are matched as Office matches them: in any case, with either slash."""

    def __init__(self, path: Path | IO[bytes]) -> None:
        with _unzipping():
            self._zip = zipfile.ZipFile(path)
        members = self._zip.infolist()
        # zipfile stops at a member's stated size, so the stated sizes can be trusted.
        unpacked = sum(member.file_size for member in members)
        if len(members) > MAX_MEMBERS or unpacked > MAX_UNPACKED_BYTES:
            self._zip.close()
            raise DoclaneError(
                "too_large",
                f"The file unpacks to {unpacked >> 20} MB in {len(members)} parts; the limits are"
                f" {MAX_UNPACKED_BYTES >> 20} MB and {MAX_MEMBERS} parts. Split it.",
            )
        self._members = {_normal(member.filename): member for member in members}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._zip.close()

    def __contains__(self, name: str) -> bool:
        return _normal(name) in self._members

    def needs_password(self) -> bool:
        return any(member.flag_bits & 1 for member in self._members.values())

    def size(self, name: str) -> int:
        return self._member(name).file_size

    def open(self, name: str) -> IO[bytes]:
        member = self._member(name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile unpacks the other methods without a bound, and no document format has them.
            raise zipfile.BadZipFile(f"{name} is neither stored nor deflated")
        with _unzipping():
            return self._zip.open(member)

    def read(self, name: str) -> bytes:
        member = self._member(name)
        check_member_size(f"The part '{name}' unpacks to", member.file_size)
        if (data := self._inflated(member)) is not None:
            return data
        with self.open(name) as stream:
            return stream.read(member.file_size + 1)  # unbounded, it inflates before it checks

    def _inflated(self, member: zipfile.ZipInfo) -> bytes | None:
        """In a third of zipfile's time, which is left to deal with anything odd."""
        file, size = self._zip.fp, member.file_size
        is_usual = (
            member.compress_type == zipfile.ZIP_DEFLATED and 0 <= member.header_offset < 2**40
        )
        if file is None or not is_usual or member.compress_size > 2 * size:
            return None
        try:
            file.seek(member.header_offset)
            file.seek(sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))), io.SEEK_CUR)
            data = isal_zlib.decompressobj(-15).decompress(
                file.read(member.compress_size), size + 1
            )
        except (struct.error, isal_zlib.error):  # type: ignore[misc]  # its stub is wrong
            return None
        return data if len(data) == size and isal_zlib.crc32(data) == member.CRC else None

    def _member(self, name: str) -> zipfile.ZipInfo:
        if (member := self._members.get(_normal(name))) is None:
            raise MissingPart("a part is missing")
        return member


@contextmanager
def _unzipping() -> Iterator[None]:
    """zipfile's other ways to fail on a bad header become the one that callers know."""
    try:
        with parsing():
            yield
    except Damage as damage:
        raise zipfile.BadZipFile(str(damage)) from damage


def _normal(name: str) -> str:
    return name.replace("\\", "/").lstrip("/").lower()
