import pytest

from doclane.errors import DoclaneError
from tests.cad.drawings import convert, new, read, texts, write
from tests.support.documents import codes

NOTES = ["一层平面图", "说明：墙体厚度均为240毫米"]


def chinese(version="R2000"):
    drawing, model = new(version)
    drawing.encoding = "gbk"
    for line, note in enumerate(NOTES):
        if line and version != "R12":
            model.add_mtext(note, {"insert": (0, -10)})
        else:
            write(model, note, 0, -10 * line)
    return drawing


def resaved(folder, change, drawing=None):
    path = folder / "plan.dxf"
    (drawing or chinese()).saveas(path)
    path.write_bytes(change(path.read_bytes()))
    return path


@pytest.mark.parametrize("fmt", ["asc", "bin"])
@pytest.mark.parametrize("version", ["R12", "R2000", "R2018"])
def test_every_version_and_form_gives_the_same_text(tmp_path, version, fmt):
    document = convert(chinese(version), tmp_path, fmt)
    assert (texts(document), codes(document)) == (NOTES, [])


@pytest.mark.parametrize(
    ("change", "warnings"),
    [
        (lambda data: data.replace(b"\n", b"\r\n"), []),
        (lambda data: data.replace(b"\n", b"\r"), []),
        (lambda data: data.replace(b"\n", b"  \n"), []),
        (lambda data: data.decode("gbk").encode("utf-8-sig"), []),
        (lambda data: data.decode("gbk").encode("utf-16"), []),
        (lambda data: data.replace(b"ANSI_936", b"ANSI_1252"), ["encoding_guessed"]),
        (lambda data: data.replace(b"  0\nTEXT", b"junk\n  0\nTEXT"), ["file_repaired"]),
        (lambda data: data.replace(b" 70\n0\n", b" 70\n?\n"), ["file_repaired"]),
        (lambda data: data.replace(b"  2\nStandard\n", b""), ["file_repaired"]),
        (lambda data: data[: data.index(b"OBJECTS") + 200], ["file_repaired"]),
    ],
    ids=[
        "crlf",
        "cr",
        "padded",
        "utf-8",
        "utf-16",
        "wrong code page",
        "stray lines",
        "bad numbers",
        "bad tables",
        "cut short",
    ],
)
def test_a_file_as_other_programs_leave_it_gives_the_same_text(tmp_path, change, warnings):
    document = read(resaved(tmp_path, change))
    assert (texts(document), codes(document)) == (NOTES, warnings)


@pytest.mark.parametrize("text", ["Größe", "Ø45,6"])
def test_western_text_is_read_as_western(tmp_path, text):
    drawing, model = new("R2000")
    write(model, text)
    document = convert(drawing, tmp_path)
    assert (texts(document), codes(document)) == ([text], ["encoding_guessed"])


def test_the_encoding_option_overrides_the_header(tmp_path):
    drawing, model = new("R2000")
    write(model, "LABEL")
    path = resaved(tmp_path, lambda data: data.replace(b"LABEL", "會議室".encode("big5")), drawing)
    assert texts(read(path, encoding="big5")) == ["會議室"]


def test_a_character_that_is_cut_between_two_chunks_is_whole(tmp_path):
    drawing, model = new("R2000")
    drawing.encoding = "gbk"
    model.add_mtext("LABEL")
    note = "1" + "墙体厚度" * 80
    data = note.encode("gbk")
    chunks = b"  3\n%b\n  3\n%b\n  1\n%b" % (data[:250], data[250:500], data[500:])
    path = resaved(tmp_path, lambda data: data.replace(b"  1\nLABEL", chunks), drawing)
    assert texts(read(path)) == [note]


@pytest.mark.parametrize("fmt", ["asc", "bin"])
def test_a_file_cut_among_its_entities_keeps_those_before_the_cut(tmp_path, fmt):
    path = tmp_path / "plan.dxf"
    chinese().saveas(path, fmt=fmt)
    data = path.read_bytes()
    path.write_bytes(data[: data.index(NOTES[1].encode("gbk")) + 3])
    document = read(path)
    cut_character = ["undecodable_bytes"] if fmt == "asc" else []
    assert (texts(document), codes(document)) == (NOTES[:1], [*cut_character, "file_repaired"])


def test_a_file_cut_before_its_entities_is_corrupt(tmp_path):
    with pytest.raises(DoclaneError, match="corrupt_file"):
        read(resaved(tmp_path, lambda data: data[:2000]))
