import base64
import hashlib
import io
import random
import sys
import zlib

import docx
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from msoffcrypto.format.ooxml import OOXMLFile

from doclane.converters.common import archive, limits
from doclane.converters.detect.identify import detect_format
from tests.converters.support import convert, refusal
from tests.members.outlook import compound_file
from tests.support.files import png, zipped

ODT = {"mimetype": "application/vnd.oasis.opendocument.text"}


def word_file():
    document, data = docx.Document(), io.BytesIO()
    document.add_paragraph("机密 text")
    document.save(data)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("a.PDF", word_file(), "docx"),
        ("a.xls", b"<table><tr><td>1</td></tr></table>", "html"),
        ("a.xls", "<html><body>中文</body></html>".encode("utf-16"), "html"),
        ("a.doc", rb"{\rtf1 a}", "rtf"),
        ("a.doc", b"MIME-Version: 1.0\r\nContent-Type: multipart/related\r\n\r\n", "mhtml"),
        ("a", b"From: a@example.com\nTo: b@example.com\nSubject: c\n\nd", "eml"),
        ("a.txt", b"From: Sales\nTo: All\nSubject: A memo\n\nText", "txt"),
        ("a.xls", "姓名\t年龄\r\n张三\t3\r\n".encode("gbk"), "tsv"),
        ("a.txt", "a\tb\r\n1\t2\r\n3\t4\r\n".encode("utf-16"), "tsv"),
        ("a.txt", b"\tAn indent.\n\tAnother.\n\tA third.\n", "txt"),
        ("a.xml", b"<document><Workbook/></document>", "txt"),
        ("a.csv", b"BMI,ID3\n1,2\n", "csv"),
        ("a.txt", b"A PDF starts with %PDF-1.7 and so on.", "txt"),
        ("a.txt", "plain text\n".encode("utf-16-le"), "txt"),
        ("a", b"a;b\n1;2\n3;4\n5;6\n", "csv"),
        ("a", b'{"a": 1,\n"b": 2,\n"c": 3}', "txt"),
        ("a.jpg", png(), "png"),
        ("a", b"  0\r\nSECTION\r\n  2\r\nHEADER\r\n", "dxf"),
        ("a", b"AC1027\0\0\0\0\0", "dwg"),
        ("a", b"RIFF\0\0\0\0WAVEfmt ", "audio"),
        ("a", b"\0\0\0\x20ftypisom", "video"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_bytes_decide_the_format(tmp_path, name, content, format):
    (tmp_path / "file").write_bytes(content)
    assert detect_format(tmp_path / "file", name) == format


def test_each_kind_of_bad_file_has_its_own_code(tmp_path):
    assert refusal(tmp_path, "a.docx", b"") == "empty_file"
    assert refusal(tmp_path, "a.docx", word_file()[:3000]) == "corrupt_file"
    assert refusal(tmp_path, "a.rtf", r"{\rtf1 {\b cut") == "corrupt_file"
    assert refusal(tmp_path, "a.docx", random.Random(1).randbytes(4000)) == "unsupported_format"
    assert refusal(tmp_path, "a.docx", zipped({"[Content_Types].xml": "a"})) == "unsupported_format"


def test_an_ole_file_that_is_cut_in_its_directory_is_damaged_not_of_another_kind(tmp_path):
    others = dict.fromkeys("abcde", b"x")
    cut = compound_file(others | {"__properties_version1.0": bytes(32)})[:-512]
    assert refusal(tmp_path, "a.msg", cut) == "corrupt_file"
    assert refusal(tmp_path, "a.vsd", compound_file(others)) == "unsupported_format"


@pytest.mark.parametrize(
    ("user", "code"),
    [
        (bytes(12) + b"\x5f\xc0\x91\xe3", "corrupt_file"),
        (b"", "corrupt_file"),
        (b"\4\0\0\0user", "unsupported_format"),
    ],
)
def test_a_ppt_without_its_slides_is_damaged_unless_it_is_old(tmp_path, monkeypatch, user, code):
    monkeypatch.setenv("DOCLANE_LIBREOFFICE", "off")
    deck = compound_file({"PowerPoint Document": bytes(64), "Current User": user})
    assert refusal(tmp_path, "a.ppt", deck) == code


def test_an_encrypted_file_opens_only_with_its_password(tmp_path):
    locked = io.BytesIO()
    OOXMLFile(io.BytesIO(word_file())).encrypt("口令", locked)
    assert refusal(tmp_path, "a.docx", locked.getvalue()) == "password_required"
    assert refusal(tmp_path, "a.docx", locked.getvalue(), password="no") == "password_required"
    document = convert(tmp_path, "a.docx", locked.getvalue(), password="口令")
    assert (document.source.format, document.to_markdown()) == ("docx", "机密 text\n")


def test_no_entity_is_expanded(tmp_path):
    doctype = '<!DOCTYPE html [<!ENTITY e "expanded">]>'
    package = zipped(ODT | {"content.xml": doctype + '<html a="&e;">&e;</html>'})
    assert refusal(tmp_path, "a.odt", package) == "corrupt_file"
    assert "expanded" not in convert(tmp_path, "a.html", doctype + "<p>&e;</p>").to_markdown()


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_MEMBER_BYTES", "MAX_XML_TAGS"])
def test_a_file_that_unfolds_past_a_limit_is_too_large(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(archive if hasattr(archive, limit) else limits, limit, 100)
    package = zipped(ODT | {"content.xml": f"<a>{'<b/>' * 200}</a>"})
    assert refusal(tmp_path, "a.odt", package) == "too_large"


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.html", "<div>" * 3000 + "a"), ("a.md", ">" * 300), ("a.rtf", r"{\rtf1" + "{" * 5000)],
    ids=["html", "md", "rtf"],
)
def test_endless_nesting_is_too_large(tmp_path, name, content):
    assert refusal(tmp_path, name, content) == "too_large"


def test_an_encrypted_opendocument_opens_only_with_its_password(tmp_path):
    odf = "urn:oasis:names:tc:opendocument:xmlns"
    content = (
        f'<o:document-content xmlns:o="{odf}:office:1.0" xmlns:t="{odf}:text:1.0">'
        "<o:body><o:text><t:p>secret</t:p></o:text></o:body></o:document-content>"
    ).encode()
    salt = vector = bytes(range(16))
    key = hashlib.pbkdf2_hmac("sha1", hashlib.sha256(b"word").digest(), salt, 10, 32)
    packed = zlib.compress(content, wbits=-15)
    padding = 16 - len(packed) % 16
    cipher = Cipher(algorithms.AES(key), modes.CBC(vector)).encryptor()
    encoded = base64.b64encode(salt).decode()
    manifest = (
        f'<manifest><file-entry full-path="content.xml" size="{len(content)}"><encryption-data>'
        f'<algorithm algorithm-name="xmlenc#aes256-cbc" initialisation-vector="{encoded}"/>'
        f'<key-derivation key-size="32" iteration-count="10" salt="{encoded}"/>'
        '<start-key-generation start-key-generation-name="xmldsig#sha256" key-size="32"/>'
        "</encryption-data></file-entry></manifest>"
    )
    locked = cipher.update(packed + bytes([padding]) * padding)
    package = zipped(ODT | {"META-INF/manifest.xml": manifest, "content.xml": locked})
    assert refusal(tmp_path, "a.odt", package, password="no") == "password_required"
    assert convert(tmp_path, "a.odt", package, password="word").to_markdown() == "secret\n"


def test_a_broken_install_is_not_blamed_on_the_file(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "doclane.converters.txt.reader", None)

    assert refusal(tmp_path, "a.txt", "Sound text") == "engine_unavailable"
