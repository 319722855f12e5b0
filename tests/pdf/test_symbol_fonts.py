"""Symbol and Wingdings signs come as private codes, whose meaning depends on the font."""

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from doclane.converters.pdf.symbol_codes import signs_of
from doclane.engines.libreoffice import find_libreoffice, save_as
from doclane.settings import EngineSettings
from tests.pdf.building import convert, texts
from tests.support.needs import missing

SHOWN = {
    "Symbol": {0x6C: "λ", 0xA3: "≤", 0x6D: "μ", 0xC7: "∩", 0xD8: "¬"},
    "Wingdings": {0x6C: "●", 0x6E: "■", 0x82: "②", 0xA8: "☐", 0xD8: "•", 0xFC: "✓", 0xFE: "☑"},
    "Wingdings 2": {
        0x52: "☑",
        0x6A: "①",
        0x73: "⑩",
        0x75: "❶",
        0x76: "❷",
        0x98: "●",
        0x99: "○",
        0xA3: "☐",
    },
}
SIGNS = [(font, code, sign) for font, signs in SHOWN.items() for code, sign in signs.items()]


@pytest.mark.parametrize(("font", "code", "sign"), SIGNS)
def test_a_font_that_keeps_its_name_gives_its_signs(font, code, sign):
    code += 0xF000

    assert signs_of(font.replace(" ", ""), {code}, None) == {code: sign}


@pytest.mark.parametrize("fonts", [["Symbol"], ["Wingdings", "Wingdings 2"], list(SHOWN)])
def test_the_glyphs_tell_which_font_libreoffice_stood_in_for(tmp_path, fonts):
    find_libreoffice(EngineSettings.read()) or missing("LibreOffice is not installed")
    written, chosen = docx.Document(), [entry for entry in SIGNS if entry[0] in fonts]
    for font, code, _ in chosen:
        paragraph = written.add_paragraph("The sign ")
        symbol = f'<w:sym {nsdecls("w")} w:font="{font}" w:char="F0{code:X}"/>'
        paragraph.add_run()._r.append(parse_xml(symbol))
        paragraph.add_run(" stands here.")
    written.save(tmp_path / "a.docx")

    document = convert(save_as(tmp_path / "a.docx", "docx", tmp_path / "a.pdf"))

    assert " ".join(texts(document)).split()[2::5] == [sign for _, _, sign in chosen]
