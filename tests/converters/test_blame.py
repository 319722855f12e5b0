"""A fault of the machine, or a bug of ours, is never blamed on the file."""

import errno
import io
import json
import os
import random
import resource
import struct
import subprocess
import sys
import zipfile
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import pytest

import doclane
from doclane.blame import Damage, parsing
from doclane.converters import convert as converting
from doclane.converters.dxf import reader as dxf_reader
from doclane.converters.txt import reader as txt_reader
from doclane.engines.libreoffice import keeper
from doclane.errors import damaged as damaged_error
from tests.converters.support import convert, refusal
from tests.support.files import unzipped, zipped
from tests.support.samples import (
    damaged,
    sample_files,
    small_docx,
    small_dxf,
    small_pdf,
    small_picture,
    with_wrong_values,
)

SAMPLES = sample_files()


def failure(folder, name, content):
    with pytest.raises(doclane.DoclaneError) as caught:
        convert(folder, name, content)
    return caught.value


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EMFILE, errno.EIO, errno.EROFS])
@pytest.mark.parametrize("disguised", [False, True])
def test_a_fault_of_the_machine_is_named_and_may_pass(tmp_path, monkeypatch, number, disguised):
    def read(file, document):
        try:
            raise OSError(number, os.strerror(number))
        except OSError:
            if disguised:
                raise damaged_error(file.name) from None
            raise

    monkeypatch.setattr(converting, "reader_for", lambda _: read)
    error = failure(tmp_path, "a.docx", small_docx())

    assert (error.code, error.retryable) == ("internal_error", True)
    assert os.strerror(number) in error.detail


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (OSError(errno.ENOMEM, "Cannot allocate memory"), "out_of_memory"),
        (RuntimeError("std::bad_alloc"), "out_of_memory"),
        (AttributeError("typo"), "internal_error"),
        (TypeError("wrong call"), "internal_error"),
        (RecursionError(), "too_large"),
        (ValueError("bad_alloc is no number"), "internal_error"),
        (struct.error("a wrong layout"), "internal_error"),
        (Damage("a record is cut short"), "corrupt_file"),
        (zipfile.BadZipFile(), "corrupt_file"),
    ],
)
def test_a_readers_exception_is_judged_by_its_kind(tmp_path, monkeypatch, error, code):
    monkeypatch.setattr(converting, "reader_for", lambda _: raising(error))

    assert refusal(tmp_path, "a.docx", small_docx()) == code


@pytest.mark.parametrize("error", [ValueError(), IndexError(), KeyError()])
@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("a.docx", "common.ooxml.package.Package.main_part"),
        ("a.xlsx", "xlsx.cells.column_index"),
        ("a.pptx", "common.ooxml.package.Package.main_part"),
        ("a.epub", "epub.reader._front_matter"),
        ("a.eml", "mail.reader.read_page"),
        ("a.dxf", "dxf.reader.write_drawing"),
        ("a.png", "picture.reader.decode"),
    ],
)
def test_a_slip_inside_a_reader_is_our_bug(tmp_path, monkeypatch, name, function, error):
    monkeypatch.setattr(f"doclane.converters.{function}", raising(error))
    content = small_picture("PNG") if name == "a.png" else SAMPLES[name]

    assert refusal(tmp_path, name, content, ocr="never") == "internal_error"


def test_only_a_librarys_failure_in_parsing_is_damage(tmp_path):
    with pytest.raises(Damage, match="JSONDecodeError"), parsing():
        json.loads("{")
    with pytest.raises(IndexError), parsing():
        json.loads("[]")[0]
    with pytest.raises(IsADirectoryError), parsing():
        zipfile.ZipFile(tmp_path)


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        (b't="s"><v>1<', b't="s"><v>99<', "names a string that is not there"),
        (b'<c r="A2"', b'<c r="A0"', "before the first"),
        (b'encoding="UTF-8"', b'encoding="UT"', "unknown encoding"),
        (b"<v>1</v>", b"<v>\xa0</v>", "not in the encoding"),
    ],
)
def test_a_reader_says_what_is_damaged(tmp_path, right, wrong, cause):
    parts, sheet = unzipped(io.BytesIO(SAMPLES["a.xlsx"])), "xl/worksheets/sheet1.xml"
    error = failure(tmp_path, "a.xlsx", zipped(parts | {sheet: parts[sheet].replace(right, wrong)}))

    assert error.code == "corrupt_file" and cause in error.detail


def test_control_characters_in_a_page_are_no_fault_at_all(tmp_path):
    page = '<div style="display:flex"><b>a</b>\x01b</div><q>c&#2;d</q>'

    assert [e.text for e in convert(tmp_path, "a.html", page).elements] == ["a b", "“c d”"]


def test_what_fails_on_text_or_after_reading_is_our_bug(tmp_path, monkeypatch):
    monkeypatch.setattr(converting, "link_elements", raising(KeyError("secret words")))
    error = failure(tmp_path, "a.docx", small_docx())
    assert (error.code, error.retryable) == ("internal_error", False)
    assert "secret" not in error.detail

    monkeypatch.setattr(converting, "reader_for", lambda _: raising(IndexError()))
    assert refusal(tmp_path, "a.md", "# Text") == "internal_error"


def test_a_fault_in_a_part_does_not_pass_for_a_bad_part(tmp_path, monkeypatch):
    monkeypatch.setattr(dxf_reader, "_origin", raising(MemoryError()))
    assert refusal(tmp_path, "a.dxf", small_dxf()) == "out_of_memory"

    monkeypatch.setattr(txt_reader, "read", raising(OSError(errno.ENOSPC, "No space")))
    assert "No space" in failure(tmp_path, "a.zip", zipped({"a.txt": "text", "b.md": "b"})).detail


@pytest.mark.parametrize("spare", [0, 1])
def test_a_lack_of_descriptors_is_not_a_missing_or_damaged_file(tmp_path, spare):
    convert(tmp_path, "a.pdf", small_pdf())
    limits, code = resource.getrlimit(resource.RLIMIT_NOFILE), None
    with ExitStack() as held:
        held.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
        taken = []
        with suppress(OSError):
            while True:
                taken.append(held.enter_context(open(os.devnull)))  # noqa: PTH123
        for file in taken[:spare]:
            file.close()
        try:
            doclane.convert(tmp_path / "a.pdf")
        except doclane.DoclaneError as error:
            code = error.code

    assert code == "internal_error" or (spare and code is None)


@pytest.mark.parametrize("room", [0, 1000])
def test_the_command_names_a_disk_without_room(tmp_path, room):
    (tmp_path / "a.txt").write_text("Sound text. " * 1000)
    done = subprocess.run(
        [sys.executable, "-B", "-m", "doclane", "convert", tmp_path / "a.txt"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )

    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "internal_error: The machine failed" in done.stderr and "TMPDIR" in done.stderr


@pytest.mark.parametrize("mutate", [damaged, with_wrong_values])
def test_damage_is_never_taken_for_a_bug(tmp_path, mutate):
    for name, data in SAMPLES.items():
        for seed in range(8):
            try:
                convert(tmp_path, name, mutate(data, random.Random(seed)), ocr="never")
            except doclane.DoclaneError as error:
                assert error.code != "internal_error", (name, seed, error)


def test_a_bus_error_is_the_machines(tmp_path):
    (tmp_path / "a.txt").write_text("!bus_error")
    command = [sys.executable, "-m", "tests.support.faulty", "convert", tmp_path / "a.txt"]

    assert b"internal_error: A disk failed" in subprocess.run(command, capture_output=True).stderr


def test_libreoffice_on_a_full_disk_does_not_blame_the_file(tmp_path, monkeypatch):
    def run(arguments, deadline):
        (tmp_path / "file/room").symlink_to("/dev/full")

    silent = SimpleNamespace(folder=tmp_path, run=run, cpu_seconds=float, kill=lambda: None)
    monkeypatch.setattr(keeper, "Process", lambda _: silent)
    (source := tmp_path / "a.docx").write_bytes(small_docx())

    with pytest.raises(OSError, match="No space"):
        keeper.Keeper().convert(tmp_path, source, "docx", tmp_path / "a.pdf", "", 9)
