"""Files whose pages do not hold all that they should: damaged content, and XFA forms."""

import logging

import pikepdf
import pytest

from tests.pdf.building import Pdf, convert, texts
from tests.pdf.test_files import handwritten
from tests.support.documents import codes

DAMAGE = {"zeros": bytes(60), "noise": bytes(range(130, 190)), "letters": b"x" * 60}


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("damage", DAMAGE)
def test_only_the_page_whose_content_was_overwritten_is_warned_of(tmp_path, damage, packed):
    pdf = Pdf(tmp_path, pageCompression=packed)
    for _ in range(2):
        pdf.lines(60, 200, [f"Berth {number**5} is free (for now)." for number in range(20)])
        pdf.next_page()
    assert codes(pdf.convert()) == []
    data = pdf.path.read_bytes()
    end = data.rindex(b"endstream") - 100

    pdf.path.write_bytes(data[: end - 60] + DAMAGE[damage] + data[end:])

    assert [(w.code, w.page) for w in convert(pdf.path).warnings] == [("damaged_page", 2)]


def test_odd_but_sound_content_is_no_damage(tmp_path):
    content = (
        b"% a (note\n/Span<</Lang(en)/A true>>BDC BT/F 10 Tf 60 600 Td[(a\\) (b (c)))-9<64>]TJ ET"
        b" EMC q BI/W 2/H 1/BPC 8/CS/G ID \xfe( EI Q BX later EX"
    )

    assert codes(convert(handwritten(tmp_path / "a.pdf", content))) == []


def test_plain_content_that_breaks_off_is_warned_of(tmp_path):
    path = handwritten(tmp_path / "a.pdf", b"BT/F 10 Tf 60 600 Td(Fuel)Tj 0 -12 Td(costs 4")

    assert codes(convert(path)) == ["damaged_page"]


@pytest.mark.parametrize("dynamic", [b"", b"/NeedsRendering true"])
def test_an_xfa_form_is_warned_of_in_the_result_and_not_in_the_log(tmp_path, caplog, dynamic):
    catalog = b"/AcroForm<</Fields[]/XFA 5 0 R>>" + dynamic
    packet = b"<</Length 6>>stream\n<xdp/>\nendstream"
    content = b"BT/F 10 Tf 60 600 Td(Please wait.)Tj ET"

    with caplog.at_level(logging.WARNING):
        document = convert(handwritten(tmp_path / "a.pdf", content, catalog=catalog, more=[packet]))

    assert (texts(document), codes(document)) == (["Please wait."], ["unread_form"])
    assert not caplog.records


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("revision", [3, 4, 6])
@pytest.mark.parametrize("password", ["", "quay"])
def test_damage_to_an_encrypted_file_is_warned_of(tmp_path, password, revision, packed):
    pdf = Pdf(tmp_path, pageCompression=False)
    for _ in range(2):
        pdf.lines(60, 200, [f"Berth {number**5} is free (for now)." for number in range(20)])
        pdf.next_page()
    path, aes = tmp_path / "locked.pdf", revision > 3
    with pikepdf.open(pdf.save()) as plain:
        lock = pikepdf.Encryption(owner="o", user=password, R=revision, aes=aes, metadata=aes)
        plain.save(path, encryption=lock, compress_streams=packed)
    assert codes(convert(path, password=password or None)) == []
    data = path.read_bytes()
    end = data.rindex(b"endstream") - 100

    path.write_bytes(data[: end - 60] + bytes(60) + data[end:])

    warnings = convert(path, password=password or None).warnings
    assert ("damaged_page", 2) in [(w.code, w.page) for w in warnings]
    assert all(w.page == 2 for w in warnings)
