import io
import zipfile
import zlib

import ezdxf
import inflate64
import pytest
import pyzipper
from PIL import Image, ImageDraw, ImageFont
from reportlab.pdfgen.canvas import Canvas

from doclane.converters.common import limits
from doclane.converters.convert import convert_file
from doclane.converters.options import ConvertOptions
from doclane.document.loading import load_document
from doclane.progress import NoProgress
from tests.converters.support import convert, refusal
from tests.support.files import png, saved, zipped


def pdf(*pages):
    canvas = Canvas(stream := io.BytesIO())
    for text in pages:
        canvas.drawString(72, 400, text)
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


def parts(document):
    return [e.metadata["part"] for e in document.elements if e.metadata.get("role") == "part_name"]


def with_raw_names(names):
    """zipfile would write them as UTF-8, and say so."""
    stand_ins = [chr(ord("A") + index) * len(name) for index, name in enumerate(names)]
    data = zipped(dict.fromkeys(stand_ins, "text"))
    for stand_in, name in zip(stand_ins, names, strict=True):
        data = data.replace(stand_in.encode(), name)
    return data


def with_locked(files, name, password):
    """One member is encrypted in the classic way."""
    keys = [0x12345678, 0x23456789, 0x34567890]

    def update(byte):
        keys[0] = zlib.crc32(bytes([byte]), keys[0] ^ 0xFFFFFFFF) ^ 0xFFFFFFFF
        keys[1] = ((keys[1] + (keys[0] & 255)) * 134775813 + 1) & 0xFFFFFFFF
        keys[2] = zlib.crc32(bytes([keys[1] >> 24]), keys[2] ^ 0xFFFFFFFF) ^ 0xFFFFFFFF

    for byte in password:
        update(byte)
    plain, locked = files[name].encode(), bytearray()
    for byte in bytes(11) + bytes([zlib.crc32(plain) >> 24]) + plain:
        locked.append(byte ^ ((keys[2] | 2) * ((keys[2] | 2) ^ 1) >> 8) & 255)
        update(byte)
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for each, data in {**files, name: locked}.items():
            archive.writestr(each, data)
        entry = archive.getinfo(name)
        entry.flag_bits, entry.CRC, entry.file_size = 1, zlib.crc32(plain), len(plain)
    return stream.getvalue()


def test_each_member_stands_under_its_name(tmp_path):
    inner = zipped({"c.csv": "a,b\n1,2\n"})
    litter = ["__MACOSX/d/._a.md", "d/.DS_Store", "Thumbs.db", "d/~$a.docx", "d/"]
    files = {"d/a.md": "# One\n\ntext", **dict.fromkeys(litter, ""), "b.zip": inner}
    document = convert(tmp_path, "no extension", zipped(files))
    assert document.to_markdown().startswith("# d/a.md\n\n## One\n\ntext\n\n# b.zip\n\n## c.csv\n")
    names = [element.metadata["part"] for element in document.elements]
    assert names == ["d/a.md"] * 3 + ["b.zip"] + ["b.zip/c.csv"] * 2
    assert [element.parent for element in document.elements] == [None, "e1", "e2", None, "e4", "e5"]
    assert (document.source.format, document.warnings) == ("zip", [])
    only_listed = convert(tmp_path, "a.zip", zipped(files), attachments=False)
    assert only_listed.to_markdown() == "Attachment: d/a.md\n\nAttachment: b.zip\n"


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", ["合同.txt"]),
        ("gbk", ["投标文件/第一章 总则.txt", "投标文件/報價單.txt"]),
        ("gbk", ["朱镕基讲话.txt"]),
        ("utf-8", ["合同.txt", "Übersicht.txt"]),
        ("big5", ["會議記錄.txt", "報價單與合約.txt"]),
        ("cp932", ["見積書.txt", "お知らせ.txt"]),
        ("cp949", ["계약서 사본.txt", "회의록 정리.txt"]),
        ("cp866", ["Договор поставки.txt", "Приложение.txt"]),
        ("cp850", ["Übersicht März.txt", "Verträge.txt"]),
    ],
)
def test_names_in_a_code_page_are_read(tmp_path, encoding, names):
    data = with_raw_names([name.encode(encoding) for name in names])
    assert parts(convert(tmp_path, "a.zip", data)) == names


def test_a_name_is_never_a_path_and_never_twice(tmp_path):
    names = ["../../a.txt", "/a.txt", "C:\\x\\*b*\n.txt"]
    document = convert(tmp_path, "a.zip", zipped(dict.fromkeys(names, "text")))
    assert parts(document) == ["a.txt", "a (2).txt", "x/*b* .txt"]
    assert "# x/\\*b\\* .txt" in document.to_markdown()


def test_pages_are_numbered_on_and_know_their_member(tmp_path):
    files = {"a.pdf": pdf("First.", "Second."), "z.zip": zipped({"b.pdf": pdf("Third.")})}
    document = load_document(convert(tmp_path, "a.zip", zipped(files), pages="1").to_json())
    places = [(page.number, page.part, page.part_page) for page in document.pages]
    assert places == [(1, "a.pdf", 1), (2, "a.pdf", 2), (3, "z.zip/b.pdf", 1)]
    alone, last = convert(tmp_path, "b.pdf", pdf("Third.")).elements[0], document.elements[-1]
    assert (last.text, last.page, last.bbox) == ("Third.", 3, alone.bbox)
    assert [warning.code for warning in document.warnings] == ["pages_ignored"]


def test_footnotes_and_files_of_members_stay_apart(tmp_path):
    def drawing(length):
        dxf = ezdxf.new()
        dxf.modelspace().add_lwpolyline([(0, 0), (length, 5), (0, 9)])
        dxf.write(stream := io.StringIO())
        return stream.getvalue()

    notes = {f"{word}.md": f"{word}[^1]\n\n[^1]: Of {word}." for word in ("one", "two")}
    files = {**notes, "a.dxf": drawing(5), "b.dxf": drawing(50), "logo.png": png()}
    document = convert(tmp_path, "a.zip", zipped(files))
    assert "two[^2]\n\n[^2]: Of two." in document.to_markdown()
    assets = [e.metadata["asset"] for e in document.elements if e.type in ("drawing", "image")]
    assert len({document.assets[asset] for asset in assets}) == 3
    assert all(path.startswith("assets/") for path in document.assets)


def test_a_bad_member_is_a_warning_that_names_it(tmp_path):
    files = {"cut.pdf": b"%PDF-1.4", "x.exe": b"MZ" + bytes(range(256)), "bad.txt": "flipped"}
    data = with_locked({**files, "locked.txt": "secret", "good.txt": "fine"}, "locked.txt", b"pw")
    document = convert(tmp_path, "a.zip", data.replace(b"flipped", b"flopped"))
    named = [(warning.code, warning.message.split("'")[1]) for warning in document.warnings]
    assert named == [("unreadable_part", name) for name in (*files, "locked.txt")]
    assert document.elements[-1].text == "fine"


def test_a_locked_archive_asks_for_its_password(tmp_path):
    data = with_locked({"a.txt": "secret"}, "a.txt", "口令".encode("gbk"))
    assert refusal(tmp_path, "a.zip", data) == "password_required"
    assert refusal(tmp_path, "a.zip", data, password="no") == "password_required"
    assert convert(tmp_path, "a.zip", data, password="口令").elements[-1].text == "secret"


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_other_methods_of_packing_are_read(tmp_path, method):
    text = " ".join(map(str, range(2000)))
    assert convert(tmp_path, "a.zip", zipped({"a.txt": text}, method)).elements[-1].text == text


def test_an_archive_without_files_is_empty(tmp_path):
    assert refusal(tmp_path, "a.zip", zipped({})) == "empty_file"
    assert refusal(tmp_path, "a.zip", zipped({"a.txt": "text"})[:-30]) == "corrupt_file"


@pytest.mark.parametrize(("limit", "value"), [("MAX_INNER_FILES", 6), ("MAX_UNPACKED_BYTES", 9000)])
def test_limits_hold_across_nesting(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    inner = zipped({f"{number}.txt": "word " * 400 for number in range(3)})
    document = convert(tmp_path, "a.zip", zipped({"a.zip": inner, "b.zip": inner}))
    assert parts(document) == ["a.zip", "a.zip/0.txt", "a.zip/1.txt", "a.zip/2.txt", "b.zip"]
    assert [warning.message[:7] for warning in document.warnings] == ["'b.zip'"]
    flat = zipped({f"{number}.txt": "word " * 400 for number in range(7)})
    assert refusal(tmp_path, "a.zip", flat) == "too_large"


def test_what_lies_too_deep_is_named(tmp_path):
    data = zipped({"a.txt": "core"})
    for _ in range(20):
        data = zipped({"z.zip": data})
    document = convert(tmp_path, "a.zip", data)
    assert len(parts(document)) == limits.MAX_MEMBER_DEPTH + 1
    assert "more than 8 files deep" in document.warnings[0].message


class Watcher(NoProgress):
    def __init__(self):
        self.reports, self.kept, self.saves, self.is_slow = [], {}, 0, False

    def report(self, *report):
        self.reports.append(report)

    def expect_slow(self):
        self.is_slow = True

    def load(self, key):
        return self.kept.get(key)

    def save(self, key, data):
        self.kept[key], self.saves = data, self.saves + 1


def test_a_scanned_member_is_announced_counted_and_resumed(tmp_path):
    def scan(text):
        picture = Image.new("L", (500, 120), "white")
        ImageDraw.Draw(picture).text((30, 40), text, font=ImageFont.load_default(32))
        return saved(lambda stream: picture.save(stream, "PNG"))

    def run(files, watcher):
        (tmp_path / "a.zip").write_bytes(zipped(files))
        return convert_file(tmp_path / "a.zip", ConvertOptions(), progress=watcher)

    run({"a.pdf": pdf("Quick.")}, quick := Watcher())
    assert (quick.is_slow, quick.kept) == (False, {})
    files = {"a.png": scan("Harbour office"), "b.png": scan("Winter timetable")}
    document = run(files, watcher := Watcher())
    assert [element.text for element in document.elements[1::2]] == [
        "Harbour office",
        "Winter timetable",
    ]
    assert list(dict.fromkeys(watcher.reports)) == [("members", done, 2) for done in range(3)]
    assert run(files, watcher).elements == document.elements
    assert (watcher.is_slow, watcher.saves) == (True, 2)


def with_deflate64(text, checksum):
    deflater = inflate64.Deflater()
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", deflater.deflate(text) + deflater.flush())
        entry = archive.getinfo("a.txt")
        entry.compress_type, entry.CRC, entry.file_size = 9, checksum, len(text)
    return stream.getvalue()


def test_deflate64_is_unpacked_and_checked(tmp_path):
    text = " ".join(f"word{n * n}" for n in range(5000)).encode()

    whole = convert(tmp_path, "a.zip", with_deflate64(text, zlib.crc32(text)))
    broken = convert(tmp_path, "b.zip", with_deflate64(text, 1))

    assert whole.elements[-1].text == text.decode()
    assert [warning.code for warning in broken.warnings] == ["unreadable_part"]


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_LZMA])
def test_members_under_aes_open_with_their_password(tmp_path, method):
    with pyzipper.AESZipFile(stream := io.BytesIO(), "w", method, encryption="WZ_AES") as archive:
        archive.setpassword("口令".encode())
        archive.writestr("报告/a.txt", "secret")
        archive.writestr("b.txt", "second")
    data = stream.getvalue()
    assert refusal(tmp_path, "a.zip", data) == "password_required"
    assert refusal(tmp_path, "a.zip", data, password="no") == "password_required"
    document = convert(tmp_path, "a.zip", data, password="口令")
    assert {"报告/a.txt", "secret", "second"} <= {e.text for e in document.elements}
    at = data.index(b"PK\x01\x02") - 1  # in the code that vouches for the last member
    document = convert(
        tmp_path, "a.zip", data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :], password="口令"
    )
    assert "second" not in document.to_markdown()
    assert "b.txt" in document.warnings[0].message
