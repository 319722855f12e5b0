import base64
import http.server
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import docx
import psutil
import pypdfium2 as pdfium
import pytest
import reportlab
from fontTools.ttLib import TTFont
from PIL import Image

from doclane.engines.libreoffice import save_as
from doclane.engines.libreoffice.keeper import KEEPER
from doclane.engines.libreoffice.profile import write_profile
from doclane.errors import DoclaneError

pytestmark = pytest.mark.usefixtures("libreoffice")
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def pdf_of(path):
    return save_as(path, path.suffix[1:], path.with_suffix(".pdf")).read_bytes()


def text_of(pdf):
    return pdfium.PdfDocument(pdf)[0].get_textpage().get_text_bounded()


def office():
    return KEEPER._process._office


@pytest.fixture
def letter(tmp_path):
    (path := tmp_path / "a, b.rtf").write_text(r"{\rtf1 Dear \u20013?\u25991?\par}")
    return path


def test_one_process_serves_many_files_with_the_same_bytes_and_keeps_none(letter):
    first, process = pdf_of(letter), office()
    assert text_of(first) == "Dear 中文"
    assert pdf_of(letter) == first
    assert office() == process
    assert not list(KEEPER._process.folder.rglob("document.*"))


def test_a_dead_or_hung_process_is_replaced(letter, monkeypatch):
    first = pdf_of(letter)
    office().kill()
    assert pdf_of(letter) == first
    (hung := office()).suspend()
    with monkeypatch.context() as patch, pytest.raises(DoclaneError, match="timeout"):
        patch.setattr("doclane.engines.libreoffice.SECONDS", 0.2)
        pdf_of(letter)
    assert has_ended(hung)
    assert pdf_of(letter) == first


def has_ended(process):
    for _ in range(100):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
            process.wait(0.1)
        except psutil.TimeoutExpired:
            pass
        except psutil.NoSuchProcess:
            return True
    return False


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere only the pool ends it")
def test_it_dies_with_a_caller_that_is_killed(letter):
    script = (
        "import sys, pathlib; from doclane.engines.libreoffice import save_as;"
        "path = pathlib.Path(sys.argv[1]); save_as(path, 'rtf', path.with_suffix('.pdf'));"
        "print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    variables = os.environ | {"TMPDIR": str(letter.parent)}
    with subprocess.Popen([sys.executable, "-c", script, letter], env=variables, **pipes) as caller:
        caller.stdout.readline()
        family = psutil.Process(caller.pid).children(recursive=True)
        caller.send_signal(signal.SIGKILL)
    assert family and all(map(has_ended, family))


@pytest.fixture
def server():
    class Handler(http.server.BaseHTTPRequestHandler):
        def log_message(self, *_):
            self.server.asked.append(self.requestline)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_no_linked_picture_is_loaded(tmp_path, server):
    Image.new("RGB", (77, 77), "red").save(picture := tmp_path / "red.png")
    for url in (picture.as_uri(), f"http://127.0.0.1:{server.server_port}/red.png"):
        word = docx.Document()
        word.add_picture(str(picture))
        blip = word.element.xpath("//a:blip")[0]
        blip.attrib.clear()
        link = word.part.relate_to(url, f"{RELATIONSHIPS}/image", is_external=True)
        blip.set(f"{{{RELATIONSHIPS}}}link", link)
        word.save(path := tmp_path / "a.docx")
        field = rf'{{\field{{\*\fldinst INCLUDEPICTURE "{url}" \\d}}{{\fldrslt x}}}}'
        (rtf := tmp_path / "a.rtf").write_text(rf"{{\rtf1 {field}\par}}")
        others = [save_as(path, "docx", tmp_path / name) for name in ("a.doc", "a.odt")]
        for linking in (path, rtf, *others):
            drawn = pdfium.PdfDocument(pdf_of(linking))[0].render(0.3).to_pil().convert("RGB")
            assert not any(r > 200 and g < 50 for _, (r, g, _) in drawn.getcolors(1 << 16)), linking
    assert server.asked == []


def test_fields_show_their_stored_text(tmp_path):
    word = docx.Document()
    paragraph = word.add_paragraph()._p
    for code, stored in ((r'DATE \@ "yyyy"', "1999"), (r"FILENAME \p", "plan.docx")):
        field = paragraph.makeelement(docx.oxml.ns.qn("w:fldSimple"))
        field.set(docx.oxml.ns.qn("w:instr"), code)
        field.append(word.add_paragraph().add_run(stored)._r)
        paragraph.append(field)
    word.save(path := tmp_path / "a.docx")
    assert text_of(pdf_of(path)) == "1999plan.docx"
    (path := tmp_path / "a.rtf").write_text(r"{\rtf1{\field{\*\fldinst {\b DATE}}{\fldrslt 1999}}}")
    assert text_of(pdf_of(path)) == "1999"


def test_the_profile_never_updates_links(tmp_path):
    write_profile(tmp_path)
    written = (tmp_path / "user/registrymodifications.xcu").read_text()

    # Writer counts never, ask, always. Calc counts always, never, ask.
    for program, never in (("Writer", 0), ("Calc", 1)):
        assert re.search(
            f'{program}/Content/Update"><prop oor:name="Link"[^>]*><value>{never}<', written
        )


def test_a_document_that_embeds_a_font_leaves_it_to_no_other(tmp_path, letter):
    embedding = (
        '<office:document xmlns:office="{0}office:1.0" xmlns:style="{0}style:1.0"'
        ' xmlns:svg="{0}svg-compatible:1.0" xmlns:text="{0}text:1.0" office:version="1.2"'
        ' office:mimetype="application/vnd.oasis.opendocument.text"><office:font-face-decls>'
        '<style:font-face style:name="Own" svg:font-family="Own"><svg:font-face-src>'
        "<svg:font-face-uri><office:binary-data>{1}</office:binary-data></svg:font-face-uri>"
        "</svg:font-face-src></style:font-face></office:font-face-decls>"
        "<office:body><office:text><text:p>a</text:p></office:text></office:body></office:document>"
    )
    face = TTFont(Path(reportlab.__file__).parent / "fonts/Vera.ttf")
    face["OS/2"].fsType = 0  # LibreOffice installs only a font that allows it
    face.save(tmp_path / "own.ttf")
    font = base64.b64encode((tmp_path / "own.ttf").read_bytes())
    text = embedding.format("urn:oasis:names:tc:opendocument:xmlns:", font.decode())
    (path := tmp_path / "a.fodt").write_text(f'<?xml version="1.0"?>{text}')
    pdf_of(letter)
    process = office()
    pdf_of(path)
    assert has_ended(process)
