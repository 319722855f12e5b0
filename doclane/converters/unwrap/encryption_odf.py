"""Decrypt an OpenDocument package (ODF 1.3 part 2, section 3.4, and LibreOffice's AES-GCM)."""

import hashlib
import zipfile
import zlib
from base64 import b64decode
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from doclane.blame import Damage
from doclane.converters.common.archive import Archive, Node, parse_xml
from doclane.converters.common.limits import MAX_MEMBER_BYTES
from doclane.errors import DoclaneError

MAX_ITERATIONS = 10_000_000  # LibreOffice asks for 600,000 of PBKDF2, or 3 of Argon2
MAX_ARGON_WORK = 4 * 1024**2  # passes times kB; LibreOffice asks for a twentieth of this
WHOLE_PACKAGE = "encrypted-package"


def decrypt_odf(path: Path, copy: Path, password: str) -> bool:
    """False if the password is wrong."""
    room = MAX_MEMBER_BYTES
    with Archive(path) as archive, zipfile.ZipFile(copy, "w") as plain:
        for entry in parse_xml(archive.read("META-INF/manifest.xml")):
            facts = _attributes(entry)
            name = facts.get("full-path", "")
            if name not in archive or name.endswith("/"):
                continue
            data = archive.read(name)
            if "initialisation-vector" in facts:
                try:
                    opened = _open_part(data, facts, password, room)
                except (KeyError, ValueError, OverflowError) as error:
                    raise Damage("its manifest describes no usable key") from error
                if opened is None:
                    return False
                data, room = opened, room - len(opened)
            if name == WHOLE_PACKAGE:
                break
            plain.writestr(name, data)
        else:
            plain.writestr("mimetype", archive.read("mimetype"))
            return True
    copy.write_bytes(data)
    return True


def _attributes(entry: Node) -> dict[str, str]:
    """Those of the entry and all below it, by local name. The key size is the derived key's."""
    return {
        name.rpartition("}")[2]: value
        for node in entry.iter()
        for name, value in node.items()
        if not (name.endswith("key-size") and str(node.tag).endswith("generation"))
    }


def _open_part(data: bytes, facts: dict[str, str], password: str, room: int) -> bytes | None:
    key, vector = _key(facts, password), b64decode(facts["initialisation-vector"])
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    try:
        plain = inflater.decompress(_decipher(data, facts["algorithm-name"], key, vector), room + 1)
    except (InvalidTag, zlib.error):
        return None
    if len(plain) > room:
        detail = f"The encrypted file unpacks to over {MAX_MEMBER_BYTES >> 20} MB. Split it."
        raise DoclaneError("too_large", detail)
    return plain if inflater.eof and len(plain) == int(facts.get("size", len(plain))) else None


def _key(facts: dict[str, str], password: str) -> bytes:
    digest = "sha256" if "sha256" in facts.get("start-key-generation-name", "") else "sha1"
    start = hashlib.new(digest, password.encode()).digest()
    salt, size = b64decode(facts["salt"]), int(facts.get("key-size", 16))
    if "argon2-memory" in facts:
        passes, memory, lanes = (
            int(facts[f"argon2-{n}"]) for n in ("iterations", "memory", "lanes")
        )
        if passes * memory > MAX_ARGON_WORK:
            raise Damage("the key would take too long to derive")
        argon = Argon2id(salt=salt, length=size, iterations=passes, lanes=lanes, memory_cost=memory)
        return argon.derive(start)
    if (iterations := int(facts["iteration-count"])) > MAX_ITERATIONS:
        raise Damage("the key would take too long to derive")
    return hashlib.pbkdf2_hmac("sha1", start, salt, iterations, size)


def _decipher(data: bytes, cipher: str, key: bytes, vector: bytes) -> bytes:
    if cipher.endswith("gcm"):
        return AESGCM(key).decrypt(vector, data[len(vector) :], None)
    if cipher.endswith("cbc"):
        return Cipher(algorithms.AES(key), modes.CBC(vector)).decryptor().update(data)
    raise DoclaneError(
        "unsupported_format",
        "The file is encrypted with Blowfish, as before ODF 1.2. Save it again in LibreOffice.",
    )
