import pytest

from doclane.converters.common.encoding import decode
from doclane.document import Document, Source


def decoded(data, **hints):
    document = Document(Source("a.txt", "txt", len(data), ""))
    return decode(data, document, **hints), [warning.code for warning in document.warnings]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["name,city\nZoë,Köln\n", "第一章开始\n", "no line end"])
def test_unicode_is_read_with_or_without_a_mark(text, encoding, mark):
    assert decoded((mark + text).encode(encoding)) == (text, [])


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gb18030", "姓名,年龄\n张三,30\n"),
        ("gb18030", "你好"),
        ("gb18030", "id,name\n1,𠮷祥商行\n"),
        ("cp950", "姓名,電話\n陳大文,123\n"),
        ("cp950", "許功蓋"),
        ("big5hkscs", "香港深水埗區的地址和電話\n"),
        ("cp932", "名前,住所\n髙橋,東京\n"),
        ("cp932", "こんにちは"),
        ("euc_jp", "これは日本語の文章です。"),
        ("iso2022_jp", "これは日本語です"),
        ("cp949", "이름,주소\n김민수,서울\n"),
        ("cp1251", "Имя,Город\nИван,Москва\n"),
        ("cp1252", "café"),
        ("cp1252", "Größe;Müller;Straße"),
        ("cp1252", "It’s John’s “best” – £5, €6, 20°C"),
        ("cp1252", "São João, ação, PEÑA"),
        ("cp1250", "jméno;město\nJiří Dvořák;České Budějovice\n"),
        ("iso8859-2", "Příští schůze se koná ve čtvrtek.\nPřineste prosím všechny účty.\n"),
        ("cp1254", "ad;şehir\nAyşe Yılmaz;İstanbul\n"),
        ("cp1255", "שם,עיר\nדוד כהן,ירושלים\n"),
        ("cp1257", "vardas;miestas\nŽydrūnas;Panevėžys\n"),
        ("cp1250", "Błąd połączenia z siecią"),
    ],
)
def test_a_short_text_in_a_legacy_encoding_is_read(encoding, text):
    assert decode(text.encode(encoding)) == text


def test_the_whole_file_is_judged_and_a_guess_is_named():
    text = "plain line\n" * 50_000 + "crème brûlée"
    assert decoded(text.encode("cp1252")) == (text, ["encoding_guessed"])


@pytest.mark.parametrize(("encoding", "shown"), [("utf-8", "\ufffd"), ("gb18030", "\ufffd")])
def test_a_file_that_ends_inside_a_character_keeps_its_encoding(encoding, shown):
    text, codes = decoded("这是一个没有写完的句子".encode(encoding)[:-1])
    assert text == "这是一个没有写完的句" + shown
    assert "undecodable_bytes" in codes


def test_a_stray_zero_byte_is_not_utf16():
    assert decode(b"one line\nand\0 another\n") == "one line\nand\0 another\n"


@pytest.mark.parametrize(
    ("text", "actual", "declared"),
    [
        ("朱镕基", "gbk", "gb2312"),
        ("“quoted”", "cp1252", "iso-8859-1"),
        ("中文内容", "gbk", "base64"),
        ("中文内容", "gbk", "no-such-thing"),
        ("Καλημέρα", "cp1253", "windows-1253"),
    ],
)
def test_a_declared_encoding_is_obeyed_if_it_is_one(text, actual, declared):
    assert decode(text.encode(actual), declared=declared) == text


def test_bytes_that_contradict_the_declaration_are_warned_of():
    assert decoded("中文内容".encode("gbk"), declared="utf-8")[1] == ["undecodable_bytes"]


@pytest.mark.parametrize(
    "head", ['<meta charset="gb2312">', '<?xml version="1.0" encoding="gbk"?>']
)
def test_markup_that_declares_its_encoding_is_no_guess(head):
    text = head + "<p>朱镕基</p>"
    assert decoded(text.encode("gbk")) == (text, [])


def test_a_chosen_encoding_is_obeyed():
    assert decoded("é".encode(), chosen="cp1252") == ("Ã©", [])
